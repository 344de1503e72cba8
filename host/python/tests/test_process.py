"""How the package behaves in a process: threads, signals, forks and its end."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import pytest
from conftest import COMMAND, EXAMPLES, eventually, rows, run, running, upto

import domloader


def test_the_gil_is_released(echo):
    """The server is a Python thread of this process, and answers only once every caller is waiting."""
    with ThreadPoolExecutor(8) as pool:
        results = pool.map(domloader.fetch, [f"{echo.origin}/held/{number}" for number in range(8)])
        eventually(lambda: len(echo.asked) == 8)
        echo.release.set()
    assert all(result.complete for result in results)


@pytest.mark.parametrize("call", ["domloader.fetch(URL, **HOW)", "asyncio.run(domloader.JSFetcher(**HOW).fetch(URL))"])
def test_ctrl_c_interrupts_and_leaves_no_chrome(echo, call):
    script = f"import asyncio, domloader; URL = '{echo.origin}/held'; HOW = dict(fetcher='headless'); {call}"
    # Chrome needs a short path for its sockets.
    with (
        tempfile.TemporaryDirectory() as scratch,
        running(sys.executable, "-c", script, stderr=subprocess.PIPE, env=os.environ | {"TMPDIR": scratch}) as python,
    ):
        eventually(lambda: echo.asked)
        assert list(Path(scratch).iterdir())
        python.send_signal(signal.SIGINT)
        assert python.communicate(timeout=50)[1].endswith("KeyboardInterrupt\n")
        eventually(lambda: echo.abandoned)
        assert not list(Path(scratch).iterdir())


def test_ctrl_c_ends_the_command_as_it_ends_the_binary(echo):
    with running(COMMAND, "fetch", f"{echo.origin}/held", stderr=subprocess.PIPE) as command:
        eventually(lambda: echo.asked)
        command.send_signal(signal.SIGINT)
        assert (command.communicate(timeout=50)[1], command.returncode) == ("", 130)


def test_a_forked_child_fetches_and_leaves_its_parent_alone(site):
    script = f"""
import os, sys, domloader
def fetch():
    print(domloader.fetch("{site}/shared/catalogue.html", fetcher="headless", retries=0).complete, flush=True)
fetch()
if os.fork() == 0:
    sys.exit(fetch())
assert os.wait()[1] == 0
fetch()
"""
    done = run(sys.executable, "-W", "ignore::DeprecationWarning", "-c", script)
    assert (done.stdout, done.stderr) == ("True\n" * 3, "")


def test_the_stubs_match_the_native_module():
    run(sys.executable, "-m", "mypy.stubtest", "domloader._native")


def test_yosoi_s_pipeline_takes_its_html_from_us(site):
    printed = run(sys.executable, EXAMPLES / "yosoi_pipeline.py", f"{site}/shared/catalogue.html").stdout
    assert [int(json.loads(line)["name"].split()[1]) for line in printed.splitlines()] == upto(30)


async def test_yosoi_s_discovery_gets_the_whole_page_before_it_asks_for_a_model(site):
    import yosoi

    class Item(yosoi.Contract):
        name: str = yosoi.Field(description="The product's name")

    pipeline = yosoi.Pipeline(contract=Item, quiet=True)
    clean = pipeline.cleaner.clean_html = Mock(wraps=pipeline.cleaner.clean_html)
    async with pipeline, domloader.create_fetcher() as fetcher:
        with pytest.raises(RuntimeError, match=r"(?i)model"):
            await pipeline.process_url(f"{site}/shared/catalogue.html", fetcher=fetcher)
    assert rows(clean.call_args.args[0]) == upto(30)
