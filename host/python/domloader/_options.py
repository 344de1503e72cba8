"""The keywords that fetchers take, under our names and Yosoi's. The library checks their values."""

import difflib
import json
import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict

from . import _native
from ._errors import UsageError

AnyPath = str | os.PathLike[str]


class FetchOptions(TypedDict, total=False):
    """What may differ from one fetch to the next. None keeps the default."""

    fetcher: Literal["waterfall", "simple", "headless", "headful"] | None
    content: Literal["html", "clean", "markdown", "csv"] | None
    main: bool | None
    select: str | None
    drop: str | None
    rows: bool | None
    list: int | None
    front_matter: bool | None
    timeout: float | None
    max_click_cycles: int | None
    max_scroll_cycles: int | None
    max_pages: int | None
    max_cycles: int | None
    settle: Literal["cause", "quiet"] | None
    quiet_ms: int | None
    skip: str | Sequence[str] | None
    a3node: bool | None
    retries: int | None
    max_body_mb: int | None
    user_agent: str | None
    lang: str | None
    headers: Mapping[str, str] | None
    cookies: AnyPath | Sequence[Mapping[str, Any]] | Mapping[str, Any] | None


class _Shared(TypedDict, total=False):
    state_dir: AnyPath | None
    chrome: AnyPath | None
    cdp: str | None
    proxy: str | None
    concurrency: int | None
    host_concurrency: int | None
    host_rate: float | None
    respect_robots: bool | None
    rules: AnyPath | None


class _Yosoi(TypedDict, total=False):
    experimental_a3node: bool
    max_concurrent: int
    browser_executable_path: str | None
    accept_language: str | None
    voidcrawl_accept_language: str | None
    voidcrawl_user_agent: str | None
    chrome_ws_urls: Sequence[str]
    min_delay: float


class Settings(FetchOptions, _Shared, _Yosoi, total=False):
    """What a fetcher takes: the defaults of its fetches, and what they share."""


_RENAMED = {
    "experimental_a3node": "a3node",
    "max_concurrent": "concurrency",
    "browser_executable_path": "chrome",
    "accept_language": "lang",
    "voidcrawl_accept_language": "lang",
    "voidcrawl_user_agent": "user_agent",
}

# These tune Yosoi's own machinery, or its disguise, and do not change which page is asked for.
_WITHOUT_EFFECT = {
    "a3node_intent",
    "accept_simple_requires_js",
    "console",
    "crawl_frontier_only",
    "cross_origin_dom",
    "download_dir",
    "experimental_replay_plan",
    "force",
    "lightweight_fetch",
    "max_delay",
    "max_live_identities",
    "min_content_length",
    "no_sandbox",
    "randomize_headers",
    "rotate_user_agent",
    "simple_first",
    "use_session",
}

# To ignore one of these when it is set would give another result than the one that was asked for.
_UNSUPPORTED = {
    "identity": "give `cookies`, `proxy` or `cdp` instead",
    "identity_cascade": "give `cookies`, `proxy` or `cdp` instead",
    "allow_downloads": "fetch the file's URL, and read `result.body`",
    "download_specs": "fetch the file's URL, and read `result.body`",
    "action_scripts": "domloader runs no scripts of yours in the page",
}


def split(settings: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """A fetcher's keywords as the JSON of what its fetches share, and the rest."""
    rest = _from_yosoi(settings)
    _check_names(rest, Settings.__optional_keys__)
    shared = {name: rest.pop(name) for name in _Shared.__optional_keys__ if name in rest}
    # Fixed now, so that a later change of folder does not move the state or the rules.
    shared["state_dir"] = state_folder(shared.get("state_dir"))
    if isinstance(shared.get("rules"), str | os.PathLike):
        shared["rules"] = Path(shared["rules"]).expanduser().absolute()
    return to_json(shared), rest


def apply(base: _native.Options, options: Mapping[str, Any]) -> _native.Options:
    given = {name: value for name, value in options.items() if _is_ours(name, value)}
    _check_names(given, FetchOptions.__optional_keys__)
    if isinstance(given.get("cookies"), str | os.PathLike):
        base = base.with_cookie_file(Path(given.pop("cookies")).expanduser())
    return base.with_overrides(to_json(given)) if given else base


def joined_cookies(*sources: object) -> Any:
    """The cookies of several files or lists, as one list or storage state."""
    options = _native.Options()
    for source in sources:
        options = apply(options, {"cookies": source})
    return json.loads(options.cookies())


def state_folder(folder: AnyPath | None) -> Path:
    return Path(folder or _native.DEFAULT_STATE_DIR).expanduser().absolute()


def to_json(options: Mapping[str, Any]) -> str:
    def plain(value: object) -> object:
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        raise UsageError(f"an option cannot be a {type(value).__name__}")

    return json.dumps(options, default=plain)


def _from_yosoi(settings: Mapping[str, Any]) -> dict[str, Any]:
    ours = {}
    for name, value in settings.items():
        if value is None and name in Settings.__optional_keys__:
            continue
        if name == "min_delay":
            ours["host_rate"] = 1 / value if value else 0
        elif name == "chrome_ws_urls":
            if len(value) > 1:
                raise UsageError("chrome_ws_urls: a fetcher uses one Chrome, so make a fetcher for each")
            ours.update({"cdp": value[0]} if value else {})
        elif name not in _WITHOUT_EFFECT and _is_ours(name, value):
            ours[_RENAMED.get(name, name)] = value
    return ours


def _is_ours(name: str, value: object) -> bool:
    """False for a keyword of Yosoi's that asks for nothing, and an error for one that asks for what we cannot do."""
    if name == "allow_redirects" and not value:
        raise UsageError("allow_redirects=False is not supported: compare `result.final_url` with the URL instead")
    if name in _UNSUPPORTED and value:
        raise UsageError(f"{name} is not supported: {_UNSUPPORTED[name]}")
    return name != "allow_redirects" and name not in _UNSUPPORTED


def _check_names(given: Mapping[str, Any], names: Collection[str]) -> None:
    for name in given.keys() - names:
        if name in Settings.__optional_keys__:
            raise TypeError(f"{name!r} is a setting of the fetcher, not of one fetch")
        guesses = difflib.get_close_matches(name, names, 1)
        raise TypeError(f"there is no option {name!r}" + "".join(f"; did you mean {guess!r}?" for guess in guesses))
