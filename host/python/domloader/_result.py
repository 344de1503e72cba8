"""What a fetch returns."""

import base64
import copy
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, ClassVar, Literal

from ._errors import BlockedError, DomloaderError, IncompleteError, from_kind


def known(cls: type[Any], data: Mapping[str, Any], **converted: object) -> dict[str, Any]:
    """A dataclass's arguments: the entries that it has fields for, since a newer service may send more."""
    return {each.name: data[each.name] for each in fields(cls) if each.name in data} | converted


@dataclass(frozen=True)
class Target:
    """How a control is found again: by its role and name, or by a CSS selector."""

    type: Literal["role", "css"]
    value: str
    name: str | None = None
    nth: int | None = None


@dataclass(frozen=True)
class Act:
    """Something that was done to the page `cycles` times, and the rows that it brought."""

    kind: str
    cycles: int
    target: Target | None = None
    rows: int = 0

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Act":
        target = data.get("target")
        return cls(**known(cls, data, target=target and Target(**known(Target, target))))


@dataclass(frozen=True)
class Refusal:
    """A request that was not let out, since it might have changed something. `url` has no query."""

    method: str
    url: str
    control: str


@dataclass(frozen=True)
class Lead:
    """A sign of more content that is left unexplained: what was seen, where, and what you can do."""

    reason: str
    seen: str
    url: str
    selector: str | None
    advice: str


@dataclass
class FetchResult:
    """A page and an honest word on whether it is whole, or the reason that there is none."""

    url: str
    final_url: str | None = None
    status: int | None = None
    content_type: str | None = None
    tier: Literal["simple", "headless", "headful"] | None = None
    complete: bool = False
    """True only when no lead is open."""
    stop_reason: str | None = None
    """`exhausted`, or why the page is partial."""
    detail: str | None = None
    """For a partial page, a sentence on what was left."""
    error: DomloaderError | None = None
    """Set only when there is no page."""
    acts: list[Act] = field(default_factory=list)
    pages: int = 0
    abandoned: list[str] = field(default_factory=list)
    replayed: bool = False
    assumed_static: bool = False
    warnings: list[str] = field(default_factory=list)
    elapsed_ms: int = 0
    content: Literal["html", "clean", "markdown", "csv"] | None = None
    """The form of `html`; None when the answer was not a web page."""
    html: str | None = field(default=None, repr=False)
    """The page, or the text of an answer such as JSON."""
    body: bytes | None = field(default=None, repr=False)
    """An answer that is not text."""
    refused: list[Refusal] = field(default_factory=list)
    leads: list[Lead] = field(default_factory=list)
    title: str | None = None
    lang: str | None = None
    description: str | None = None
    canonical: str | None = None
    published: str | None = None
    modified: str | None = None
    author: str | None = None
    links: list[str] = field(default_factory=list, repr=False)
    rows: list[dict[str, str]] | None = field(default=None, repr=False)
    """With `rows=True`, the page's main list, as `pandas.DataFrame` takes it."""
    lists: list[dict[str, Any]] = field(default_factory=list)
    """The lists that `list=` chooses from."""

    # Yosoi's pipeline reads these. They hold what only its own fetchers gather.
    js_outputs: ClassVar[None] = None
    downloads: ClassVar[None] = None
    ax_snapshot: ClassVar[None] = None

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "FetchResult":
        """Reads the JSON of `--format jsonl` and of the service."""
        error, body = data.get("error"), data.get("body_base64")
        read = {
            "error": error and from_kind(error["kind"], error["message"]),
            "acts": [Act.from_dict(act) for act in data.get("acts", ())],
            "refused": [Refusal(**known(Refusal, each)) for each in data.get("refused", ())],
            "leads": [Lead(**known(Lead, each)) for each in data.get("leads", ())],
            "body": None if body is None else base64.b64decode(body),
        }
        return cls(**known(cls, data, **read))

    def to_dict(self) -> dict[str, Any]:
        """The same JSON, ready for `json.dumps`."""
        data = {each.name: getattr(self, each.name) for each in fields(self) if each.name != "body"}
        data["error"] = self.error and {"kind": self.error.kind, "message": self.error.message}
        data["acts"] = [asdict(act, dict_factory=_without_none) for act in self.acts]
        data["refused"] = [asdict(each) for each in self.refused]
        data["leads"] = [asdict(each) for each in self.leads]
        if self.rows is None:
            del data["rows"]
        if not self.lists:
            del data["lists"]
        if self.body is not None:
            data["body_base64"] = base64.b64encode(self.body).decode()
        return data

    def raise_for_error(self) -> "FetchResult":
        """Raises `error` if there is no page."""
        if self.error:
            raise copy.copy(self.error)
        return self

    def raise_if_incomplete(self) -> "FetchResult":
        """Raises `error` if there is no page, and `IncompleteError` if it is partial."""
        if self.raise_for_error().complete:
            return self
        error = (BlockedError if self.is_blocked else IncompleteError)(f"{self.url} is partial: {self.detail}")
        error.kind = self.stop_reason or error.kind
        raise error

    @property
    def status_code(self) -> int | None:
        return self.status

    @property
    def success(self) -> bool:
        """As in Yosoi: there is text, and it is not a block. It may still be partial, or an error page."""
        return self.html is not None and not self.is_blocked

    @property
    def is_blocked(self) -> bool:
        return self.stop_reason == "blocked"

    @property
    def block_reason(self) -> str | None:
        """As in Yosoi: why `success` is false, whether or not that was a block."""
        if self.error:
            return self.error.message
        if self.is_blocked:
            return self.detail
        return None if self.success else f"the answer is {self.content_type}, which is not text"

    @property
    def fetch_time(self) -> float:
        """Seconds."""
        return self.elapsed_ms / 1000


def _without_none(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: value for name, value in pairs if value is not None}
