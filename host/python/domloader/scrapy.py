"""A Scrapy download handler: a request with `meta={"domloader": True}`, or with options, is fetched whole.

Turn it on with `ADDONS = {"domloader.scrapy.Addon": 0}`. Other requests are left alone.
"""

import asyncio
import json
import logging
import random
import time
from collections.abc import Mapping
from dataclasses import replace
from http.cookiejar import Cookie
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import HtmlResponse, Response, TextResponse
from scrapy.responsetypes import responsetypes
from scrapy.settings import Settings, default_settings
from scrapy.utils.misc import build_from_crawler, load_object

from ._errors import DomloaderError, NetworkError, UsageError, from_kind
from ._fetcher import Fetcher
from ._options import joined_cookies, to_json
from ._result import FetchResult

__all__ = ["Addon"]

logger = logging.getLogger(__name__)

_HANDLER = "domloader"

# Each tier has its own, and Scrapy's would be wrong for a browser.
_NOT_PASSED_ON = {"accept-encoding", "connection", "content-length", "host", "proxy-authorization"}
_SCRAPYS_OWN = {"User-Agent": default_settings.USER_AGENT, **default_settings.DEFAULT_REQUEST_HEADERS}


class Addon:
    """Installs the handler beside the project's own, and has Scrapy retry a fetch whose Chrome crashed."""

    def update_settings(self, settings: Settings) -> None:
        settings["DOWNLOAD_HANDLERS_BY_NAME"][_HANDLER] = DownloadHandler
        # Ahead of the HTTP cache, at 900.
        settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", Router, 890)
        settings.add_to_list("RETRY_EXCEPTIONS", "domloader.BrowserError")


class Router:
    """A downloader middleware that sends the requests that ask for it to the handler."""

    def process_request(self, request: Request) -> None:
        asked = request.meta.get("domloader")
        if asked is not None and asked is not False:
            request.meta["download_handler"] = _HANDLER
            # The cache would answer with the page as a plain request saw it, and without a verdict.
            request.meta["dont_cache"] = True
        elif request.meta.get("download_handler") == _HANDLER:
            # It came with the meta of an earlier request.
            del request.meta["download_handler"]


class DownloadHandler(BaseDownloadHandler):
    """Fetches in this process, or through the service that `DOMLOADER_SERVICE` names."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._settings = crawler.settings.getdict("DOMLOADER_OPTIONS")
        self._service: str | None = crawler.settings.get("DOMLOADER_SERVICE")
        self._fetcher: Fetcher | None = None
        # Scrapy's stock handler, which depends on the reactor, calls the service. The project's own is for sites.
        stock = load_object(crawler.settings["DOWNLOAD_HANDLERS_BASE"]["https"])
        self._client: BaseDownloadHandler = build_from_crawler(stock, crawler)

    async def download_request(self, request: Request) -> Response:
        options = _options_for(request, self._stored_cookies(request))
        if self._service:
            result = await self._ask_service(self._service, request, options)
        else:
            # Made here, so that a wrong setting reaches the errback as itself.
            self._fetcher = self._fetcher or Fetcher(**self._settings)
            result = await self._fetcher.fetch(request.url, **options)
        self._report(result)
        # Without the page, which the response has: meta is copied into retries and written to queues.
        request.meta["domloader_result"] = replace(result.raise_for_error(), html=None, body=None)
        request.meta["download_latency"] = result.fetch_time
        return _response(request, result)

    def _stored_cookies(self, request: Request) -> list[Cookie]:
        """Those of the jar that the request's Cookie header was made from."""
        middleware = self.crawler.get_downloader_middleware(CookiesMiddleware)
        if middleware is None or request.meta.get("dont_merge_cookies"):
            return []
        return list(middleware.jars[request.meta.get("cookiejar")])

    async def _ask_service(self, service: str, request: Request, options: dict[str, Any]) -> FetchResult:
        settings = self.crawler.settings
        fields = {**self._settings, **options, "url": request.url}
        fields["headers"] = {**(self._settings.get("headers") or {}), **options["headers"]}
        fields["cookies"] = joined_cookies(self._settings.get("cookies"), options["cookies"])
        token = settings.get("DOMLOADER_TOKEN")
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        patience = settings.getfloat("DOMLOADER_SERVICE_TIMEOUT", 600)
        post = Request(
            f"{service.rstrip('/')}/v1/fetch",
            method="POST",
            headers=headers,
            body=to_json(fields),
            meta={"download_timeout": patience, "download_maxsize": 0},
        )
        deadline = time.monotonic() + patience
        # A full queue is no fault of this URL, so waiting for room uses up none of its retries.
        while (answer := await self._client.download_request(post)).status in (429, 503):
            if time.monotonic() > deadline:
                raise NetworkError(f"{service} had no room for {patience:.0f} seconds")
            delay = answer.headers.get("Retry-After") or b""
            await asyncio.sleep((int(delay) if delay.isdigit() else 1) * random.uniform(1, 1.5))
        return _read_answer(service, answer)

    def _report(self, result: FetchResult) -> None:
        outcome = "failed" if result.error else "complete" if result.complete else "partial"
        self.crawler.stats.inc_value(f"domloader/{outcome}")
        if outcome == "partial":
            logger.warning("%s is partial (%s): %s", result.url, result.stop_reason, result.detail)
        for warning in result.warnings:
            logger.warning("%s: %s", result.url, warning)

    async def close(self) -> None:
        await self._client.close()
        if self._fetcher:
            await self._fetcher.close()


def _options_for(request: Request, stored: list[Cookie]) -> dict[str, Any]:
    """The request's own options, with the headers that the spider and the middlewares gave it."""
    asked = request.meta.get("domloader", True)
    asked = {} if asked is True else asked
    if not isinstance(asked, Mapping):
        raise UsageError('meta["domloader"] is True, or a dict of options')
    if request.method != "GET":
        raise UsageError(f"domloader fetches with GET only, so it cannot send this {request.method}")
    # To ignore it would show the site the address that the proxy was meant to hide.
    if request.meta.get("proxy") and not request.meta.get("_scheme_proxy"):
        raise UsageError('meta["proxy"] is not supported: set "proxy" in DOMLOADER_OPTIONS, or --proxy on the service')
    headers: dict[str, str] = {}
    for name, value in request.headers.to_tuple_list():
        if name.lower() not in _NOT_PASSED_ON and _SCRAPYS_OWN.get(name) != value:
            headers[name] = f"{headers[name]}{'; ' if name == 'Cookie' else ', '}{value}" if name in headers else value
    options = dict(asked)
    for name, option in (("User-Agent", "user_agent"), ("Accept-Language", "lang")):
        if name in headers:
            options.setdefault(option, headers.pop(name))
    # As cookies and not a header, so that the page's scripts see them and the site can renew them.
    pairs = (pair.strip().partition("=") for pair in headers.pop("Cookie", "").split(";") if pair.strip())
    jar = [{"name": name, "value": value, **_scope(name, value, request.url, stored)} for name, _, value in pairs]
    options["cookies"] = joined_cookies(jar, options.get("cookies"))
    options["headers"] = headers | dict(options.get("headers") or {})
    return options


def _scope(name: str, value: str, url: str, stored: list[Cookie]) -> dict[str, Any]:
    """Where a cookie is sent: to the whole domain that it was set for, or else to the request's host alone."""
    host = f".{urlsplit(url).hostname}"
    for cookie in stored:
        if (cookie.name, cookie.value) == (name, value) and cookie.domain_specified and host.endswith(cookie.domain):
            return {"domain": cookie.domain, "hostOnly": False, "secure": url.startswith("https:")}
    return {"url": url, "secure": url.startswith("https:")}


def _read_answer(service: str, answer: Response) -> FetchResult:
    try:
        data = json.loads(answer.body)
        if "url" in data:
            return FetchResult.from_dict(data)
        refusal: DomloaderError = from_kind(data["error"]["kind"], f"{service}: {data['error']['message']}")
    except (ValueError, KeyError, TypeError):
        refusal = NetworkError(f"{service} answered {answer.status}, and not as a domloader service does")
    raise refusal


def _response(request: Request, result: FetchResult) -> Response:
    media = (result.content_type or "").partition(";")[0]
    parts: dict[str, Any] = {
        "url": result.final_url,
        "status": result.status,
        "request": request,
        "flags": ["domloader"],
    }
    if result.html is None:
        return Response(**parts, headers={"Content-Type": media}, body=result.body or b"")
    if result.content:
        media = "text/markdown" if result.content == "markdown" else "text/html"
    guessed = HtmlResponse if media == "text/html" else responsetypes.from_mimetype(media)
    cls = guessed if issubclass(guessed, TextResponse) else TextResponse
    if result.body is not None:
        return cls(**parts, headers={"Content-Type": result.content_type}, body=result.body)
    return cls(**parts, headers={"Content-Type": f"{media}; charset=utf-8"}, body=result.html, encoding="utf-8")
