"""A crawl that any number of workers share through Redis, and that loses no URL when one of them dies.

    redis-cli sadd shop:todo https://shop.example.com/a https://shop.example.com/b
    scrapy runspider shared_crawl.py -s REDIS_URL=redis://localhost:6379      # on each machine
    redis-cli hgetall shop:done

scrapy-redis takes a request off its queue before fetching it, and has no acknowledgement, so whatever a worker holds
dies with it. Here a URL stays in the set `todo` until its outcome is in `done`, and a worker with nothing to do queues
again each URL whose lease has run out.
"""

import json
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any

import redis
import scrapy
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider
from scrapy.http import Response
from twisted.python.failure import Failure

from domloader import FetchResult

BATCH = 1000
# A page that kills its worker must not do so for ever.
MAX_LEASES = 5


class ShopSpider(scrapy.Spider):
    name = "shop"
    custom_settings = {  # noqa: RUF012 - Scrapy declares it so
        "ADDONS": {"domloader.scrapy.Addon": 0},
        "SCHEDULER": "scrapy_redis.scheduler.Scheduler",
        "DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter",
        "REDIS_URL": "redis://localhost:6379",
        # Otherwise the first worker to stop empties the queue of them all.
        "SCHEDULER_PERSIST": True,
        # What a worker has taken, the others cannot; about twice what domloader runs at once is enough.
        "CONCURRENT_REQUESTS": 12,
        # Above the time that a fetch may take. Too short a lease only costs a second fetch.
        "LEASE_SECONDS": 180,
    }

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> "ShopSpider":
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.signals.connect(spider.refill, signals.spider_idle)
        return spider

    @cached_property
    def server(self) -> redis.Redis:
        return redis.Redis.from_url(self.settings["REDIS_URL"], decode_responses=True)

    def refill(self) -> None:
        """Called when the shared queue is empty. The worker ends only once `todo` is."""
        for url in islice(self.unleased(), BATCH):
            if self.server.hincrby("shop:leases", url) > MAX_LEASES:
                self.finish(url, {"error": f"given up after {MAX_LEASES} tries"})
                continue
            # The duplicate filter has seen a lost URL, and would drop it.
            request = scrapy.Request(url, errback=self.failed, meta={"domloader": True, "todo": url}, dont_filter=True)
            self.crawler.engine.crawl(request)
        if self.server.scard("shop:todo"):
            raise DontCloseSpider

    def unleased(self) -> Iterator[str]:
        seconds = self.settings.getint("LEASE_SECONDS")
        for url in self.server.sscan_iter("shop:todo", count=BATCH):
            if self.server.set(f"shop:lease:{url}", 1, nx=True, ex=seconds):
                yield url

    def parse(self, response: Response, **_: Any) -> None:
        result: FetchResult = response.meta["domloader_result"]
        items = response.css(".item") if result.content else []
        rows = [" ".join(item.xpath("string()").get("").split()) for item in items]
        self.finish(response.meta["todo"], {"complete": result.complete, "rows": rows})

    def failed(self, failure: Failure) -> None:
        self.finish(failure.request.meta["todo"], {"error": failure.getErrorMessage()})  # type: ignore[attr-defined]

    def finish(self, url: str, outcome: dict[str, Any]) -> None:
        """One transaction, keyed by URL, so that a page fetched twice is stored once."""
        with self.server.pipeline() as transaction:
            transaction.hset("shop:done", url, json.dumps(outcome))
            transaction.srem("shop:todo", url)
            transaction.hdel("shop:leases", url)
            transaction.execute()
