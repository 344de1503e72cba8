"""Give it a URL and get the whole page: every batch, tab and page of it, in one document.

>>> result = domloader.fetch("https://example.com/shop")
>>> result.complete, result.html

>>> async with domloader.create_fetcher() as fetcher:
...     async for result in fetcher.fetch_many(urls):
...         ...
"""

from ._errors import (
    BlockedError,
    BrowserError,
    ClosedError,
    DomloaderError,
    FetchTimeoutError,
    IncompleteError,
    InvalidURLError,
    NetworkError,
    NoChromeError,
    RefusedError,
    StateError,
    UsageError,
)
from ._fetcher import (
    Fetcher,
    HeadfulFetcher,
    HeadlessFetcher,
    JSFetcher,
    SimpleFetcher,
    create_fetcher,
    fetch,
    fetch_many,
)
from ._native import VERSION
from ._options import FetchOptions, Settings
from ._recipes import A3Node, A3NodeStorage
from ._result import Act, FetchResult, Lead, Refusal, Target

__version__ = VERSION

__all__ = [
    "A3Node",
    "A3NodeStorage",
    "Act",
    "BlockedError",
    "BrowserError",
    "ClosedError",
    "DomloaderError",
    "FetchOptions",
    "FetchResult",
    "FetchTimeoutError",
    "Fetcher",
    "HeadfulFetcher",
    "HeadlessFetcher",
    "IncompleteError",
    "InvalidURLError",
    "JSFetcher",
    "Lead",
    "NetworkError",
    "NoChromeError",
    "Refusal",
    "RefusedError",
    "Settings",
    "SimpleFetcher",
    "StateError",
    "Target",
    "UsageError",
    "create_fetcher",
    "fetch",
    "fetch_many",
]
