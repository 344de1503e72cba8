"""The fixture site and the service, as the processes that users would run. `scripts/test` installs the wheel."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from parsel import Selector

PROJECT = Path(__file__).parents[3]
EXAMPLES = Path(__file__).parents[1] / "examples"
COMMAND = Path(sys.executable).with_name("domloader")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test has its own state, and no display, proxy or key that Yosoi could reach a model with."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.upper().endswith(("_PROXY", "DISPLAY", "_KEY")) or name.startswith("YOSOI_"):
            monkeypatch.delenv(name)


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def run(*command, timeout=240, **options):
    done = subprocess.run(command, text=True, capture_output=True, timeout=timeout, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="session")
def built():
    """The files of the fixture site and its crates, by name. They are those of `cargo test`, so its work is reused."""
    build = ["cargo", "build", "--locked", "--workspace", "--exclude=domloader-python", "--example=site"]
    messages = map(json.loads, run(*build, "--message-format=json", cwd=PROJECT, timeout=None).stdout.splitlines())
    return {each["target"]["name"]: Path(each["filenames"][0]) for each in messages if "filenames" in each}


@pytest.fixture(scope="session")
def site(built):
    """The origin of the site that serves tests/pages."""
    with running(built["site"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield f"http://{urlsplit(process.stdout.readline()).netloc}"


class Echo(ThreadingHTTPServer):
    """Answers with the request's headers as JSON. It holds `/held...` until `release` is set or the client leaves."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), EchoHandler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.asked, self.abandoned, self.release = [], [], threading.Event()


class EchoHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.connection.settimeout(0.02)
        while self.path.startswith("/held") and not self.server.release.is_set():
            try:
                self.connection.recv(1)
            except TimeoutError:
                continue
            except ConnectionError:
                pass
            self.server.abandoned.append(self.path)
            return
        self.connection.settimeout(None)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({name.lower(): value for name, value in self.headers.items()}).encode())

    def do_CONNECT(self):
        self.server.asked.append(self.path)
        self.send_error(403)

    def log_message(self, *_):
        pass


@pytest.fixture
def echo():
    with Echo() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.release.set()
        server.shutdown()


@pytest.fixture
def serve():
    """Starts the wheel's own `domloader serve`, which may contact these origins alone, and gives its origin."""
    with ExitStack() as stack:

        def start(origins, *flags):
            allowed = [f"--allow-address={urlsplit(origin).netloc}" for origin in origins]
            process = stack.enter_context(
                running(COMMAND, "serve", "--listen=127.0.0.1:0", *allowed, *flags, stderr=subprocess.PIPE)
            )
            return process.stderr.readline().removeprefix("listening: ").strip()

        yield start


@pytest.fixture
def redis_url():
    assert shutil.which("redis-server"), "run: apt-get install redis-server"
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder, "redis")
        with running("redis-server", "--port", "0", "--unixsocket", socket, "--save", "", stdout=subprocess.DEVNULL):
            eventually(socket.exists)
            yield f"unix://{socket}"


def rows(html, css=".item"):
    """The first number in each match."""
    return [int(row.xpath("string()").re_first(r"\d+")) for row in Selector(html).css(css)]


def upto(last):
    return list(range(1, last + 1))


def eventually(holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
