"""What can go wrong. Each class is also the built-in exception that a caller would expect, where there is one."""


class DomloaderError(Exception):
    """The base of them all. `kind` is the name that the command line and the service give the same error."""

    kind = "internal"

    @property
    def message(self) -> str:
        return str(self)


class UsageError(DomloaderError, ValueError):
    """An option is wrong, or names a file that cannot be read."""

    kind = "usage"


class InvalidURLError(DomloaderError, ValueError):
    """The text is not an http or https URL."""


class NetworkError(DomloaderError, ConnectionError):
    """The site or the proxy could not be reached, its certificate is bad, or it redirects in a loop."""


class FetchTimeoutError(DomloaderError, TimeoutError):
    """The deadline came before any of the page did."""


class RefusedError(DomloaderError):
    """A rule of ours forbids the fetch: robots.txt, the size limit, or a service's address guard."""


class BrowserError(DomloaderError):
    """Chrome or its tab failed."""


class NoChromeError(BrowserError):
    """Chrome, or the display that a visible one needs, is missing. The message says how to supply it."""


class StateError(DomloaderError, OSError):
    """A recipe or another file could not be read or written."""


class ClosedError(DomloaderError, RuntimeError):
    """The fetcher was closed while the fetch was under way."""

    kind = "closed"


class IncompleteError(DomloaderError):
    """The page is partial. `kind` is its `stop_reason`."""


class BlockedError(IncompleteError):
    """The site answered with a block, a check for robots or a sign-in page."""


_CLASSES: dict[str, type[DomloaderError]] = {
    "usage": UsageError,
    "invalid_url": InvalidURLError,
    "connection": NetworkError,
    "certificate": NetworkError,
    "redirect_loop": NetworkError,
    "proxy": NetworkError,
    "timeout": FetchTimeoutError,
    "too_large": RefusedError,
    "forbidden": RefusedError,
    "robots": RefusedError,
    "browser": BrowserError,
    "no_chrome": NoChromeError,
    "no_display": NoChromeError,
    "io": StateError,
}


def from_kind(kind: str, message: str) -> DomloaderError:
    error = _CLASSES.get(kind, DomloaderError)(message)
    error.kind = kind
    return error
