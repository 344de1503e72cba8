"""Makes the requests in its argument, and writes what came of each."""

import json

import scrapy
from scrapy.core.downloader.handlers.base import BaseDownloadHandler


class OwnHandler(BaseDownloadHandler):
    async def download_request(self, request):
        return scrapy.http.Response(request.url, body=b"the project's own")


class Reporter(scrapy.Spider):
    name = "reporter"
    custom_settings = {"ADDONS": {"domloader.scrapy.Addon": 0}, "TELNETCONSOLE_ENABLED": False}  # noqa: RUF012

    async def start(self):
        for name, request in json.loads(self.requests).items():
            yield scrapy.Request(**request, errback=self.failed, cb_kwargs={"name": name}, dont_filter=True)

    def parse(self, response, name):
        result = response.meta.get("domloader_result")
        text = response.body.decode()
        yield {"name": name, "class": type(response).__name__, "text": text, "stop": result and result.stop_reason}

    def failed(self, failure):
        request = failure.request
        yield {
            "name": request.cb_kwargs["name"],
            "class": failure.type.__name__,
            "retries": request.meta.get("retry_times"),
        }
