"""Reading entries."""

from collections.abc import Sequence
from typing import NamedTuple

from git_pmem.memory.collection import Located, unknown_id
from git_pmem.memory.entry import Entry
from git_pmem.memory.selection import Selection
from git_pmem.store.layer import Layer
from git_pmem.store.snapshot import Snapshot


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


def read(snapshot: Snapshot, selection: Selection, fallback: Snapshot | None = None) -> list[Found]:
    """The selected entries. An id that `snapshot` lacks is looked for in `fallback`."""
    memory = snapshot.memory
    found = select(snapshot, selection)
    for entry_id in dict.fromkeys(selection.ids):
        if entry_id in memory.by_id:
            continue
        memory.find(entry_id)  # raises if it is there and cannot be read
        known = fallback.memory.by_id if fallback else {}
        if fallback is None or entry_id not in known:
            snapshot.refuse(snapshot.unreadable.values())
            raise unknown_id(entry_id, [*memory.by_id, *known])
        found += select(fallback, selection._replace(ids=(entry_id,)))
    return found


def select(snapshot: Snapshot, selection: Selection) -> list[Found]:
    chosen = filter(selection.matches, snapshot.memory.located)
    return [Found(located, snapshot.layer) for located in chosen]
