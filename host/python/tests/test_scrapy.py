import json
import sys
from pathlib import Path

import pytest
import redis
from conftest import EXAMPLES, eventually, rows, run, running, upto
from scrapy import Request
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware

from domloader.scrapy import _options_for

RUNSPIDER = [sys.executable, "-m", "scrapy", "runspider"]


def crawl(requests, *settings):
    """What came of each request, and the log."""
    spider = Path(__file__).with_name("spider.py")
    done = run(*RUNSPIDER, spider, "-a", f"requests={json.dumps(requests)}", "-o-:jsonl", *(f"-s{s}" for s in settings))
    return {item["name"]: item for item in map(json.loads, done.stdout.splitlines())}, done.stderr


@pytest.mark.parametrize("where", ["in process", "through the service"])
def test_the_handler(site, echo, serve, where):
    shop, whole = f"{site}/shared/catalogue.html", {"domloader": True}
    requests = {
        "plain": {"url": shop},
        "whole": {"url": shop, "meta": whole},
        "capped": {"url": shop, "meta": {"domloader": {"max_click_cycles": 1}}},
        "file": {"url": f"{site}/api/download", "meta": whole},
        "missing": {"url": f"{site}/missing.html", "meta": whole},
        "session": {"url": echo.origin, "meta": whole, "cookies": {"sid": "a=b"}, "headers": {"X-Key": "k"}},
        "late": {"url": f"{site}/api/hang", "meta": {"domloader": {"timeout": 0.2, "fetcher": "simple"}}},
        "post": {"url": echo.origin, "meta": whole, "method": "POST"},
        "proxied": {"url": shop, "meta": whole | {"proxy": echo.origin}},
    }
    Path("cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tlogin\tann\n")
    options = {"lang": "de", "headers": {"X-Job": "7"}, "cookies": "cookies.txt"}
    settings = [f"DOMLOADER_OPTIONS={json.dumps(options)}", "RETRY_TIMES=1"]
    if where == "through the service":
        # Its queue is shorter than the crawl, so some requests have to wait.
        service = serve([site, echo.origin], "--token=sesame", "--max-pending=2")
        settings += [f"DOMLOADER_SERVICE={service}", "DOMLOADER_TOKEN=sesame"]
    got, log = crawl(requests, *settings)

    assert [(rows(got[name]["text"]), got[name]["stop"]) for name in ("plain", "whole", "capped")] == [
        (upto(10), None),
        (upto(30), "exhausted"),
        (upto(20), "max_click_cycles"),
    ], log
    assert "is partial (max_click_cycles)" in log
    assert {name: item["class"] for name, item in got.items()} == {
        **dict.fromkeys(["plain", "whole", "capped"], "HtmlResponse"),
        **dict.fromkeys(["post", "proxied"], "UsageError"),
        "file": "Response",
        "missing": "HttpError",
        "session": "JsonResponse",
        "late": "FetchTimeoutError",
    }
    assert (got["file"]["text"], got["late"]["retries"], echo.asked) == ("PK", 1, ["/"])
    sent = json.loads(got["session"]["text"])
    assert [sent[name] for name in ("x-key", "x-job", "accept-language")] == ["k", "7", "de"]
    assert set(sent["cookie"].split("; ")) == {"login=ann", "sid=a=b"}
    assert "Scrapy" not in sent["user-agent"]


def test_a_cookie_for_a_whole_domain_stays_one():
    request = Request("https://shop.example/", cookies=[{"name": "all", "value": "1", "domain": ".shop.example"}])
    request.cookies.append({"name": "own", "value": "2"})
    middleware = CookiesMiddleware()
    middleware.process_request(request)
    cookies = _options_for(request, list(middleware.jars[None]))["cookies"]
    assert {cookie["name"]: cookie["hostOnly"] for cookie in cookies} == {"all": False, "own": True}


def test_a_project_s_own_handler_cache_and_size_limit_are_for_its_other_requests(site, serve):
    plain = {"url": f"{site}/shared/catalogue.html"}
    settings = ["HTTPCACHE_ENABLED=1", 'DOWNLOAD_HANDLERS={"http": "spider.OwnHandler"}', "DOWNLOAD_MAXSIZE=100"]
    assert crawl({"plain": plain}, *settings)[0]["plain"]["text"] == "the project's own"
    settings += [f"DOMLOADER_SERVICE={serve([site])}", "TWISTED_REACTOR_ENABLED=0"]
    got, log = crawl({"whole": plain | {"meta": {"domloader": True}}}, *settings)
    assert rows(got["whole"].get("text", "")) == upto(30), log


def test_every_url_is_fetched_although_a_worker_is_killed(site, echo, redis_url):
    server = redis.Redis.from_url(redis_url, decode_responses=True)
    pages = {f"{site}/shared/catalogue.html?shelf={number}" for number in range(6)}
    held = {f"{echo.origin}/held/{number}" for number in range(6)}
    server.sadd("shop:todo", *held)
    settings = [f"REDIS_URL={redis_url}", "LEASE_SECONDS=3600", "TELNETCONSOLE_ENABLED=0", "LOG_LEVEL=WARNING"]
    worker = [*RUNSPIDER, EXAMPLES / "shared_crawl.py", *(f"-s{s}" for s in [*settings, "CONCURRENT_REQUESTS=3"])]

    # Three of the held URLs fill the first worker, so the second must take the others from the shared queue.
    with running(*worker) as doomed:
        eventually(lambda: len(echo.asked) == 3)
        lost = list(echo.asked)
        with running(*worker) as survivor:
            eventually(lambda: len(echo.asked) == 6)
            doomed.kill()
            eventually(lambda: len(echo.abandoned) == 3)
            server.sadd("shop:todo", *pages)
            echo.release.set()

            # This is where scrapy-redis alone would leave the crawl: its queue empty, and three URLs gone.
            eventually(lambda: server.hlen("shop:done") == 9)
            assert server.zcard("shop:requests") == 0
            assert server.smembers("shop:todo") == {echo.origin + path for path in lost}

            for lease in server.keys("shop:lease:*"):
                server.pexpire(lease, 1)
            assert survivor.wait(120) == 0

    done = {url: json.loads(outcome) for url, outcome in server.hgetall("shop:done").items()}
    assert done.keys() == pages | held
    assert all(outcome["complete"] for outcome in done.values())
    assert all(len(done[url]["rows"]) == 30 for url in pages)
