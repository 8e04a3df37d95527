"""An entry as commands give it back: with its place, and from a search with its score."""

from collections.abc import Sequence
from typing import NamedTuple

from git_pmem.memory.collection import Located
from git_pmem.memory.entry import Entry
from git_pmem.store.layer import Layer


class Found(NamedTuple):
    located: Located
    layer: Layer
    page_hash: str | None = None  # for a passage of a page, which search shows as an entry

    @property
    def entry(self) -> Entry:
        return self.located.entry

    @property
    def file(self) -> str:
        return self.layer.display(self.located.file)

    @property
    def hash(self) -> str:
        return self.page_hash or self.entry.hash

    def as_json(self) -> dict[str, object]:
        place = {"file": self.file, "line": self.located.line, "layer": self.layer.name}
        return {**self.entry._asdict(), **place, "hash": self.hash}


class Past(NamedTuple):
    commit: str
    restore: str  # the command


class Hit(NamedTuple):
    found: Found
    score: float = 0
    reasons: Sequence[str] = ()
    past: Past | None = None  # for what only git still has

    def as_json(self) -> dict[str, object]:
        ranking = {"score": round(self.score, 3), "reasons": self.reasons}
        return {**self.found.as_json(), **ranking, **(self.past._asdict() if self.past else {})}
