"""The A3Node recipes in a state folder."""

import asyncio
import json
import warnings
from dataclasses import dataclass

from . import _native
from ._options import AnyPath, state_folder
from ._result import Act, known


@dataclass(frozen=True)
class A3Node:
    """What worked on a domain, to be tried first next time."""

    domain: str
    acts: list[Act]
    """The acts for the domain's first kind of page."""
    page_kinds: int
    replay_count: int
    battle_tested: bool
    discovered_at: str | None
    last_replayed_at: str | None

    @property
    def is_empty(self) -> bool:
        """Whether the page needed nothing done to it."""
        return not self.acts


def _read(text: str) -> A3Node:
    data = json.loads(text)
    return A3Node(**known(A3Node, data, acts=[Act.from_dict(act) for act in data["acts"]]))


class A3NodeStorage:
    """Recipes by domain. Wherever a domain is asked for, a URL or any letter case will do."""

    def __init__(self, state_dir: AnyPath | None = None) -> None:
        self._recipes = _native.Recipes(state_folder(state_dir))

    async def load(self, domain: str) -> A3Node | None:
        """Raises `StateError` for a file that cannot be used."""
        text = await asyncio.to_thread(self._recipes.load, domain)
        return None if text is None else _read(text)

    async def delete(self, domain: str) -> bool:
        """Whether there was one to delete."""
        return await asyncio.to_thread(self._recipes.delete, domain)

    async def load_all(self) -> dict[str, A3Node]:
        """Every recipe, by domain. A file that cannot be used gives a warning."""
        texts, faults = await asyncio.to_thread(self._recipes.load_all)
        for fault in faults:
            warnings.warn(fault, RuntimeWarning, stacklevel=2)
        return {node.domain: node for node in map(_read, texts)}

    async def list_domains(self) -> list[str]:
        return sorted(await self.load_all())
