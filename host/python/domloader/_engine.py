"""From the library's threads to Python's futures, which give us waiting, cancellation and Ctrl-C in any event loop."""

import json
import os
import threading
import warnings
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress

from . import _native
from ._errors import ClosedError
from ._result import FetchResult

# By process, since a forked child has none of its parent's threads.
_engines: dict[int, _native.Engine] = {}


def _engine() -> _native.Engine:
    if os.getpid() not in _engines:
        new = _native.Engine()
        if _engines.setdefault(os.getpid(), new) is new:
            threading.Thread(target=_deliver_forever, args=(new,), name="domloader", daemon=True).start()
    return _engines[os.getpid()]


def _deliver_forever(engine: _native.Engine) -> None:
    while True:
        _deliver(*engine.next_finished())


def _deliver(future: "Future[FetchResult]", verdict: str, html: str | None, body: bytes | None) -> None:
    result = FetchResult.from_dict(json.loads(verdict))
    result.html, result.body = html, body
    # It may have been cancelled at the last moment.
    with suppress(InvalidStateError):
        future.set_result(result)


class Loader:
    """The library's loader in whichever process uses it."""

    def __init__(self, settings: str) -> None:
        self._settings = settings
        self._by_process: dict[int, tuple[_native.Loader, set[Future[FetchResult]]]] = {}
        # Wrong settings are reported now, and not at the first fetch.
        self._here()

    def _here(self) -> "tuple[_native.Loader, set[Future[FetchResult]]]":
        process = os.getpid()
        if process not in self._by_process:
            self._by_process.setdefault(process, (_native.Loader(_engine(), self._settings), set()))
        return self._by_process[process]

    def start(self, url: str, options: _native.Options) -> "Future[FetchResult]":
        """Cancelling the future cancels the fetch."""
        native, pending = self._here()
        future: Future[FetchResult] = Future()
        # Pending before it starts, and failed after it ends: a fetch that `close` cuts off is always told so.
        pending.add(future)
        future.add_done_callback(pending.discard)
        try:
            job = native.start(url, options, future)
        except BaseException:
            future.cancel()
            raise
        future.add_done_callback(lambda _: job.cancel())
        return future

    def close(self) -> None:
        if os.getpid() not in self._by_process:
            return
        native, pending = self._here()
        warning = native.close()
        for future in pending.copy():
            with suppress(InvalidStateError):
                future.set_exception(ClosedError("the fetcher was closed before this fetch had finished"))
        if warning:
            warnings.warn(warning, RuntimeWarning, stacklevel=2)
