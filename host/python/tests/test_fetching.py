import asyncio
import itertools
import json
import pickle
from contextlib import aclosing
from pathlib import Path

import pytest
from conftest import COMMAND, eventually, rows, run, upto

import domloader


async def test_a_yosoi_user_changes_only_the_import(site):
    url, storage = f"{site}/shared/catalogue.html", domloader.A3NodeStorage()
    async with domloader.create_fetcher("waterfall", experimental_a3node=True) as fetcher:
        results = [await fetcher.fetch(url) for _ in range(4)]
    for result in results:
        assert (result.complete, result.stop_reason, rows(result.html)) == (True, "exhausted", upto(30))
        assert (result.status_code, result.success, result.is_blocked, result.block_reason) == (200, True, False, None)
        assert result.fetch_time == result.elapsed_ms / 1000 > 0
    assert [result.replayed for result in results] == [False, True, True, True]

    node = await storage.load(site)
    assert [(act.kind, act.cycles, act.target.name) for act in node.acts] == [("load_more", 2, "Load more")]
    assert (node.replay_count, node.battle_tested, await storage.list_domains()) == (3, True, [node.domain])
    assert [await storage.delete(node.domain) for _ in range(2)] == [True, False]
    assert await storage.load(node.domain) is None


async def test_an_unusable_recipe_is_reported():
    Path("state/a3nodes").mkdir(parents=True)
    Path("state/a3nodes/a3node_shop_example.json").write_text("{")
    storage = domloader.A3NodeStorage("state")
    with pytest.warns(RuntimeWarning, match="shop_example"):
        assert await storage.load_all() == {}
    with pytest.raises(domloader.StateError):
        await storage.load("shop.example")
    with pytest.raises(domloader.UsageError):
        await storage.load("not a domain")


@pytest.mark.parametrize(
    "page", ["demo.html", "api/download", "effects/sections.html?by=fetch", "blocks/refusal.html?status=403"]
)
def test_the_result_is_that_of_the_command(site, page):
    command = [COMMAND, "fetch", f"{site}/{page}", "--format=jsonl", "--state-dir=other"]
    theirs = json.loads(run("sh", "-c", '"$@"; test $? != 2', "sh", *command).stdout)
    ours = domloader.fetch(f"{site}/{page}")
    ours.elapsed_ms = theirs["elapsed_ms"]
    assert ours.to_dict() == theirs
    assert ours == domloader.FetchResult.from_dict(theirs) == pickle.loads(pickle.dumps(ours))


async def test_each_fetcher_keeps_to_its_tier_and_its_tuning(site):
    url = f"{site}/shared/catalogue.html"
    tuning = {"max_cycles": 5, "quiet_ms": 300, "max_click_cycles": 1, "max_scroll_cycles": 2}
    async with domloader.HeadlessFetcher(**tuning) as headless:
        capped, whole = await asyncio.gather(headless.fetch(url), headless.fetch(url, max_click_cycles=9))
    assert (capped.tier, capped.stop_reason, rows(capped.html)) == ("headless", "max_click_cycles", upto(20))
    assert rows(whole.raise_if_incomplete().html) == upto(30)
    with pytest.raises(domloader.IncompleteError) as raised:
        capped.raise_if_incomplete()
    assert raised.value.kind == "max_click_cycles"

    plain = await domloader.SimpleFetcher(30, **tuning).fetch(url)
    assert (plain.tier, plain.complete, rows(plain.html)) == ("simple", False, upto(10))
    assert (await domloader.HeadfulFetcher(**tuning).fetch(url)).error.kind == "no_display"
    assert isinstance(domloader.create_fetcher("auto"), domloader.JSFetcher)


def test_refusals_are_listed_and_kinds_can_be_skipped(site):
    url = f"{site}/effects/sections.html?by=fetch"
    assert domloader.fetch(url).refused[0] == domloader.Refusal(
        "POST", f"{site}/trap/1/mark-read", "About the Birch kettle"
    )
    skipped = domloader.fetch(url, skip=["accordion"])
    assert (skipped.complete, skipped.acts, skipped.refused) == (True, [], [])
    with pytest.raises(domloader.UsageError, match="skip"):
        domloader.fetch(url, skip="tabs")


def test_a_block_is_no_success(site):
    result = domloader.fetch(f"{site}/blocks/refusal.html?status=403", fetcher="simple")
    assert (result.success, result.is_blocked, result.error) == (False, True, None)
    assert "refused" in result.block_reason
    with pytest.raises(domloader.BlockedError):
        result.raise_if_incomplete()


def test_a_failure_is_a_result_that_can_be_raised(site):
    for url, options, expected, builtin in [
        ("not a url", {}, domloader.InvalidURLError, ValueError),
        (f"{site}/api/hang", {"timeout": 0.2, "fetcher": "simple"}, domloader.FetchTimeoutError, TimeoutError),
        (f"{site}/demo.html", {"chrome": "no-such", "fetcher": "headless"}, domloader.NoChromeError, Exception),
    ]:
        result = domloader.fetch(url, **options)
        assert (result.html, result.success, result.block_reason) == (None, False, result.error.message)
        with pytest.raises(expected) as raised:
            pickle.loads(pickle.dumps(result)).raise_for_error()
        assert isinstance(raised.value, builtin)
        assert (raised.value.kind, str(raised.value)) == (result.error.kind, result.error.message)


@pytest.mark.parametrize(
    ("settings", "error", "words"),
    [
        ({"max_cycle": 1}, TypeError, "did you mean 'max_cycles'"),
        ({"max_cycles": -1}, domloader.UsageError, "max_cycles"),
        ({"timeout": "soon"}, domloader.UsageError, "timeout"),
        ({"concurrency": 0}, domloader.UsageError, "concurrency"),
        ({"cookies": "missing.txt"}, domloader.UsageError, "missing.txt"),
        ({"rules": Path("missing.toml")}, domloader.UsageError, "missing.toml"),
        ({"allow_redirects": False}, domloader.UsageError, "not supported"),
        ({"identity": object()}, domloader.UsageError, "`cookies`"),
        ({"fetcher_type": "fast"}, ValueError, "waterfall"),
    ],
)
def test_wrong_settings_fail_at_once(settings, error, words):
    with pytest.raises(error, match=words):
        domloader.create_fetcher(**settings)


def test_a_fetch_adds_to_the_session_of_its_fetcher(echo):
    Path("cookies.txt").write_text("\ufeff127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\tann\r\n")
    yosoi = {"console": object(), "identity": None, "allow_downloads": False, "accept_language": "de"}
    with domloader.SimpleFetcher(cookies="cookies.txt", headers={"X-A": "1", "X-B": "1"}, **yosoi) as fetcher:
        more = [{"name": "sid", "value": "bob", "url": echo.origin}]
        sent = json.loads(fetcher.fetch_sync(echo.origin, headers={"x-b": "2"}, cookies=more).html)
        assert [sent[name] for name in ("x-a", "x-b", "cookie", "accept-language")] == ["1", "2", "sid=bob", "de"]
        assert json.loads(fetcher.fetch_sync(echo.origin).html)["cookie"] == "sid=ann"
        with pytest.raises(TypeError, match="setting of the fetcher"):
            fetcher.fetch_sync(echo.origin, proxy="")


async def test_the_blocking_call_works_under_a_running_loop_as_in_a_notebook(site):
    assert rows(domloader.fetch(f"{site}/shared/catalogue.html").html) == upto(30)


async def test_many_come_as_they_finish(echo):
    async def urls():
        for path in ("held", "a", "b"):
            yield f"{echo.origin}/{path}"
        yield "not a url"
        raise LookupError

    order = []
    with pytest.raises(LookupError):
        async for result in domloader.fetch_many(urls()):
            order.append(result.url)
            if len(order) == 3:
                echo.release.set()
    assert (len(order), order[-1]) == (4, f"{echo.origin}/held")


async def test_an_endless_input_is_read_only_as_far_as_needed(site):
    numbers, seen = itertools.count(), set()
    async with aclosing(domloader.fetch_many(f"{site}/api/ok?{number}" for number in numbers)) as results:
        async for result in results:
            seen.add(result.raise_if_incomplete().url)
            if len(seen) == 400:
                break
    assert next(numbers) < 700


async def test_cancelling_and_closing_end_the_request(echo):
    async with domloader.SimpleFetcher(timeout=300) as fetcher:
        cancelled, closed = (asyncio.create_task(fetcher.fetch(f"{echo.origin}/held/{name}")) for name in "ab")
        many = asyncio.ensure_future(anext(fetcher.fetch_many([f"{echo.origin}/held/c"])))
        await asyncio.to_thread(eventually, lambda: len(echo.asked) == 3)
        cancelled.cancel()
        many.cancel()
        await asyncio.to_thread(eventually, lambda: sorted(echo.abandoned) == ["/held/a", "/held/c"])
    with pytest.raises(domloader.ClosedError):
        await closed
    await asyncio.to_thread(eventually, lambda: "/held/b" in echo.abandoned)
    assert (await fetcher.fetch(echo.origin)).complete


def test_a_fetch_that_begins_while_its_fetcher_closes_is_not_left_waiting(echo):
    """As when another thread tries again the moment that it is told of the closing."""
    fetcher, again = domloader.SimpleFetcher(), []
    loader, options = fetcher._closing.loader, fetcher._options
    with fetcher:
        held = loader.start(f"{echo.origin}/held", options)
        held.add_done_callback(lambda _: again.append(loader.start(echo.origin, options)))
    assert again[0].result(timeout=50).complete


def test_the_blocking_call_follows_a_change_of_proxy_or_rules(site, echo, monkeypatch):
    url = f"{site}/shared/list.html"
    assert "Stock list" in domloader.fetch(url).html
    monkeypatch.setenv("HTTP_PROXY", echo.origin)
    assert (domloader.fetch(url).content, echo.asked) == (None, [url])

    Path("rules.toml").write_text("")
    assert domloader.fetch(url, rules="rules.toml").complete
    Path("rules.toml").write_text("[[[")
    with pytest.raises(domloader.UsageError, match="line 1"):
        domloader.fetch(url, rules="rules.toml")
