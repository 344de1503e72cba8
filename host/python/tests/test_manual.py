"""Every fenced block of the README and of docs/ is run, or read by the product. One that cannot be fails.

Example hosts become the fixture site, and default ports become servers of the test's own. A request for any other host
ends at a proxy on loopback, and fails the block that names it.
"""

import json
import os
import re
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from conftest import COMMAND, EXAMPLES, PROJECT, run
from markdown_it import MarkdownIt

# A command that starts any other program has to be in NOT_RUN.
PROGRAMS = {"domloader", "curl", "head", "mkdir", "redis-cli", "scrapy"}
NOT_RUN = {
    "scripts/test": "it is what runs this test",
    "scripts/demo": "it builds a release; the test `service::the_result_is_that_of_the_command_line` fetches its page",
    "scripts/pack": "the test `package::` runs it",
    "npm install path/to/domloader-0.1.0.tgz playwright-core": "the test `package::` installs that file",
    "rustup target add wasm32-unknown-unknown": "it installs; scripts/setup.sh does the same",
    "sudo apt-get install build-essential chromium": "it installs; scripts/setup.sh does the same",
    "pip install scrapy scrapy-redis": "it installs; requirements-dev.txt has both",
}
EXAMPLE_HOST = r"(?:https?://)?(?:[\w-]+\.)*example\.(?:com|ie)\b"
PAGE = "shared/catalogue.html"
WHOLE = re.compile(r"(№|\\u2116) 30\b|exhausted", re.IGNORECASE)


@dataclass
class Block:
    page: str
    line: int
    language: str
    text: str

    def commands(self):
        lines = (re.sub(r"(^|\s+)#.*", "", line) for line in self.text.replace("\\\n", "").splitlines())
        return [line for line in lines if line and self.language == "sh"]


BLOCKS = [
    Block(page.name, token.map[0] + 1, token.info.strip(), token.content)
    for page in [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
    for token in MarkdownIt().parse(page.read_text())
    if token.type in ("fence", "code_block")
]


def shown(page, language):
    return next(block.text for block in BLOCKS if (block.page, block.language) == (page, language))


class Reader:
    """Someone who types in the examples, in an empty folder. Each method gives what was printed."""

    def __init__(self, fixture):
        self.fixture, self.site = fixture, fixture("site")
        self.places = {
            EXAMPLE_HOST + "/sitemap.xml": f"{self.site}/shared/sitemap.html",
            EXAMPLE_HOST + "/": f"{self.site}/{PAGE}?at=",
            EXAMPLE_HOST: urlsplit(self.site).netloc,
        }

    def local(self, text):
        unmapped = re.sub("|".join(self.places), "", text)
        assert not re.search(r"localhost|://|\[::|\d+(\.\d+){3}", unmapped), f"the test has no server for: {text}"
        for pattern, place in self.places.items():
            text = re.sub(pattern, place, text)
        return text

    def sh(self, block):
        Path("urls.txt").write_text(self.local("example.com/shop\nexample.com/docs\n"))
        Path("irish.toml").write_text(shown("rules.md", "toml"))
        Path("a3node_shop_example_com.json").write_text(shown("recipes.md", "json"))
        shutil.copy(EXAMPLES / "shared_crawl.py", ".")
        return "".join(self.command(line) for line in block.commands() if line not in NOT_RUN)

    def command(self, line):
        words = shlex.shlex(line, posix=True, punctuation_chars=True)
        words.whitespace_split = True
        words = list(words)
        programs = {word for before, word in zip([";", *words], words, strict=False) if not before.strip("|&;(")}
        assert programs <= PROGRAMS, f"add this to NOT_RUN, or its programs to PROGRAMS: {line}"
        if words[:2] == ["domloader", "serve"]:
            self.places[r"(http://)?localhost:8642"] = self.fixture("serve")([self.site], *words[2:])
            return ""
        if programs & {"redis-cli", "scrapy"}:
            redis = self.fixture("redis_url")
            self.places |= {"redis://localhost:6379": redis, "redis-cli": f"redis-cli -s {urlsplit(redis).path}"}
        line = self.local(line)
        assert "scrapy" not in programs or "REDIS_URL=" in line, "it would look for a Redis that is not the test's"
        return run("bash", "-o", "pipefail", "-c", line, env=os.environ | {"HOME": os.getcwd()}).stdout

    def python(self, block):
        Path("example.py").write_text(self.local(block.text))
        is_spider = "scrapy.Spider" in block.text
        return run(sys.executable, *["-m", "scrapy", "runspider", "-o-:jsonl"] * is_spider, "example.py").stdout

    def rust(self, block):
        built = self.fixture("built")
        Path("example.rs").write_text(self.local(block.text))
        flags = [f"--extern={name}={built[name]}" for name in ("domloader", "domloader_tests", "tokio")]
        flags += ["--edition=2024", "-Cstrip=debuginfo", "-Dwarnings"]
        # Cargo gives each crate a folder of its own.
        folders = {folder for folder in (PROJECT / "target/debug/build").glob("*/*/out") if any(folder.glob("lib*"))}
        flags += [f"-Ldependency={folder}" for folder in folders]
        # From the project's folder, so that rustup picks the compiler that built the crates.
        here = Path.cwd()
        run(
            "rustc",
            here / "example.rs",
            f"--out-dir={here}",
            *flags,
            *["--test"] * ("#[test]" in block.text),
            cwd=PROJECT,
        )
        return run("./example", env=os.environ | {"DOMLOADER": str(COMMAND)}).stdout

    def js(self, block):
        assert block.text == (PROJECT / "npm/example.mjs").read_text(), "the test `package::` runs that file alone"

    def toml(self, block):
        Path("rules.toml").write_text(block.text)
        run(COMMAND, "fetch", f"{self.site}/shared/list.html", "--rules", "rules.toml")

    def json(self, block):
        Path("recipe.json").write_text(block.text)
        run(COMMAND, "recipes", "import", "recipe.json")
        recipe = json.loads(block.text)
        acts = json.loads(run(COMMAND, "recipes", "list", "--json").stdout)[0]["acts"]
        assert [act["target"] for act in acts] == [act["target"] for act in recipe["acts"]]

    def jsonc(self, block):
        """A file of the tier cache, under a comment with its path."""
        comment, text = block.text.split("\n", 1)
        file, entry = Path(".yosoi", comment.removeprefix("// .yosoi/")), json.loads(text)
        file.parent.mkdir(parents=True)
        file.write_text(text)
        listed = run(COMMAND, "tiers", "list").stdout
        assert all(word in listed for word in [entry["domain"], entry["fetcher"], *entry["http_shapes"]])
        assert "forgot 1" in run(COMMAND, "tiers", "clear", entry["domain"]).stdout

    def sse(self, block):
        """The service sends each of these events, with at least these keys."""
        service, request = self.fixture("serve")([self.site]), json.dumps({"url": f"{self.site}/{PAGE}"})
        stream = run("curl", f"{service}/v1/fetch", "--json", request, "-H", "Accept: text/event-stream").stdout
        sent, examples = (dict(re.findall(r"event: (.*)\ndata: (.*)", text)) for text in (stream, block.text))
        assert examples.keys() == sent.keys()
        assert all(json.loads(data).keys() <= json.loads(sent[name]).keys() for name, data in examples.items())


def is_diagram(block):
    return not block.language and "│" in block.text


@pytest.mark.parametrize(
    "block", [block for block in BLOCKS if not is_diagram(block)], ids=lambda block: f"{block.page}:{block.line}"
)
def test_the_example_works(block, request, echo, monkeypatch):
    assert block.language in ("sh", "python", "rust", "js", "toml", "json", "jsonc", "sse"), "nothing runs this block"
    reader = Reader(request.getfixturevalue)
    for name in ("http_proxy", "https_proxy"):
        monkeypatch.setenv(name, echo.origin)
    # Python does not read a range of addresses there.
    monkeypatch.setenv("no_proxy", f"127.0.0.0/8,{urlsplit(reader.site).hostname}")
    monkeypatch.setenv("PATH", str(COMMAND.parent), prepend=os.pathsep)
    printed = getattr(reader, block.language)(block)
    # Chrome asks for some of Google's hosts by itself.
    strays = {urlsplit(target if "/" in target else f"//{target}").hostname for target in echo.asked}
    assert not [host for host in strays if host in block.text]
    if printed is not None and re.search(EXAMPLE_HOST + "/", block.text):
        saved = "".join(file.read_text() for file in Path().glob("*.html"))
        assert WHOLE.search(printed + saved), f"the example never shows a whole page: {printed}"


def test_what_is_not_run_is_still_in_the_manual():
    assert NOT_RUN.keys() <= {line for block in BLOCKS for line in block.commands()}
