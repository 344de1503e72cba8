"""Fetchers, and the functions that need none."""

from __future__ import annotations

import asyncio
import functools
import os
import weakref
from collections.abc import AsyncGenerator, AsyncIterable, Hashable, Iterable
from contextlib import aclosing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from . import _native, _options
from ._engine import Loader
from ._errors import UsageError
from ._options import AnyPath, FetchOptions, Settings
from ._result import FetchResult

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

URLs = Iterable[str] | AsyncIterable[str]

# URLs that `fetch_many` has taken from its input and not yet given back. The loader decides how many of them run.
_WINDOW = 256
# Different settings for which `fetch` keeps a Chrome warm.
_WARM_LOADERS = 4


class _Closing:
    """A loader that is closed once nothing uses it, or at exit."""

    def __init__(self, settings: str) -> None:
        self.loader = Loader(settings)
        weakref.finalize(self, self.loader.close)

    def wait_for(self, url: str, options: _native.Options) -> FetchResult:
        future = self.loader.start(url, options)
        try:
            return future.result()
        finally:
            future.cancel()


class Fetcher:
    """Fetches pages whole. Its fetches share one Chrome and its limits, and no cookies.

    It may be used from any thread or event loop, and again after it was closed. The keywords are those of `Settings`.
    """

    _tiers: ClassVar[str] = "waterfall"

    supports_browse: ClassVar[bool] = False
    """Yosoi asks whether it can have a live tab."""

    def __init__(self, seconds: float | None = None, /, **settings: Unpack[Settings]) -> None:
        """As in Yosoi, the timeout may come first, without its name."""
        shared, options = _options.split({"timeout": seconds, **settings})
        self._options = _options.apply(_native.Options(), {"fetcher": self._tiers, **options})
        self._closing = _Closing(shared)

    async def fetch(self, url: str, **options: Unpack[FetchOptions]) -> FetchResult:
        """Fetches one page. A page that could not be had is a result too, with `error` set."""
        return await self._start(url, _options.apply(self._options, options))

    def fetch_sync(self, url: str, **options: Unpack[FetchOptions]) -> FetchResult:
        """As `fetch`, but blocks. It needs no event loop, and does not mind one that is running."""
        return self._closing.wait_for(url, _options.apply(self._options, options))

    async def fetch_many(self, urls: URLs, **options: Unpack[FetchOptions]) -> AsyncGenerator[FetchResult, None]:
        """Yields a result for each URL as it finishes, taking URLs only as there is room for them."""
        if isinstance(urls, str):
            raise TypeError("fetch_many takes several URLs; for one, use fetch")
        resolved = _options.apply(self._options, options)
        room = asyncio.Semaphore(_WINDOW)
        unread: set[asyncio.Future[Any]] = set()
        finished: asyncio.Queue[asyncio.Future[Any]] = asyncio.Queue()

        def watch(future: asyncio.Future[Any]) -> None:
            unread.add(future)
            future.add_done_callback(finished.put_nowait)

        async def feed() -> None:
            async for url in urls if isinstance(urls, AsyncIterable) else _as_async(urls):
                await room.acquire()
                watch(self._start(url, resolved))

        watch(feeder := asyncio.ensure_future(feed()))
        try:
            while unread:
                unread.remove(future := await finished.get())
                if future is not feeder:
                    yield future.result()
                    room.release()
            # A fault in the input is raised last, so that it costs none of the pages before it.
            feeder.result()
        finally:
            for future in unread:
                future.cancel()

    def _start(self, url: str, options: _native.Options) -> asyncio.Future[FetchResult]:
        return asyncio.wrap_future(self._closing.loader.start(url, options))

    async def close(self) -> None:
        """Ends Chrome and saves the state. A fetch that is still under way raises `ClosedError`."""
        await asyncio.to_thread(self._closing.loader.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.loader.close()


class JSFetcher(Fetcher):
    """The waterfall: plain HTTP, then headless Chrome, then visible Chrome, as far as the page needs."""


class SimpleFetcher(Fetcher):
    """Plain HTTP only."""

    _tiers = "simple"


class HeadlessFetcher(Fetcher):
    """Headless Chrome only."""

    _tiers = "headless"


class HeadfulFetcher(Fetcher):
    """Visible Chrome only."""

    _tiers = "headful"


_FETCHERS: dict[str, type[Fetcher]] = {
    "waterfall": JSFetcher,
    "auto": JSFetcher,
    "simple": SimpleFetcher,
    "headless": HeadlessFetcher,
    "headful": HeadfulFetcher,
}


def create_fetcher(fetcher_type: str = "waterfall", **settings: Unpack[Settings]) -> Fetcher:
    """Makes a `waterfall` (or `auto`), `simple`, `headless` or `headful` fetcher."""
    if not (cls := _FETCHERS.get(fetcher_type.lower())):
        raise UsageError(f"there is no fetcher {fetcher_type!r}; the fetchers are {', '.join(_FETCHERS)}")
    return cls(**settings)


@functools.lru_cache(_WARM_LOADERS)
def _warm(settings: str, _surroundings: Hashable) -> _Closing:
    return _Closing(settings)


def _surroundings(rules: AnyPath | None) -> Hashable:
    """What a loader reads once besides its settings. After a change, a warm one would go around a new proxy."""
    variables = frozenset(pair for pair in os.environ.items() if pair[0].upper().endswith(("_PROXY", "CHROME")))
    # The loader says what is wrong with a file.
    with suppress(OSError):
        return variables, Path(rules).expanduser().read_bytes() if rules else None
    return variables


def fetch(url: str, **settings: Unpack[Settings]) -> FetchResult:
    """Fetches one page, and blocks until it is there. Chrome stays warm for the next call. It works in a notebook."""
    shared, options = _options.split(settings)
    warm = _warm(shared, _surroundings(settings.get("rules")))
    return warm.wait_for(url, _options.apply(_native.Options(), options))


async def fetch_many(urls: URLs, **settings: Unpack[Settings]) -> AsyncGenerator[FetchResult, None]:
    """`Fetcher.fetch_many`, with a fetcher that lasts as long as the iteration."""
    async with Fetcher(**settings) as fetcher, aclosing(fetcher.fetch_many(urls)) as results:
        async for result in results:
            yield result


async def _as_async(urls: Iterable[str]) -> AsyncGenerator[str, None]:
    for url in urls:
        yield url
