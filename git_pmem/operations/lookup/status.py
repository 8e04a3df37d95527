"""What a layer holds, and how full it is."""

from collections import Counter
from typing import NamedTuple

from git_pmem.memory.layout import QUOTAS
from git_pmem.memory.text import count
from git_pmem.store.gate.change import library_count
from git_pmem.store.settings import MAX_ENTRIES
from git_pmem.store.snapshot import Snapshot

_KIND_NAMES = {
    "constraint": ("constraint", "constraints"),
    "decision": ("decision", "decisions"),
    "bug": ("open bug", "open bugs"),
    "task": ("open task", "open tasks"),
    "fact": ("fact", "facts"),
    "history": ("history entry", "history entries"),
}


class FileStatus(NamedTuple):
    file: str
    chars: int
    bytes: int
    quota: int
    entries: int


class LibraryStatus(NamedTuple):
    entries: int
    chars: int
    max_entries: int


class Status(NamedTuple):
    layer: str
    chars: int
    bytes: int
    max_chars: int
    max_bytes: int
    target_chars: int
    entries: int
    files: list[FileStatus]
    pages: int
    library: LibraryStatus | None

    def as_json(self) -> dict[str, object]:
        files, library = [file._asdict() for file in self.files], self.library
        return {**self._asdict(), "files": files, "library": library and library._asdict()}


def status(snapshot: Snapshot) -> Status:
    core, limits, layer = snapshot.core, snapshot.config.limits, snapshot.layer
    files = [
        FileStatus(layer.display(name), *core.sizes[name], QUOTAS[name], len(document.entries))
        for name, document in core.documents.items()
    ]
    return Status(
        layer.name,
        *core.size,
        *limits.ceiling,
        limits.target_chars,
        len(snapshot.catalogue.ids),
        files,
        len(snapshot.page_files),
        _library(snapshot) if snapshot.has_library else None,
    )


def holdings(snapshot: Snapshot) -> list[str]:
    """Count the active entries by kind, such as "2 open bugs", and then all the others."""
    cards = snapshot.catalogue.cards
    active = Counter(card.kind for card in cards if card.status == "active")
    parts = []
    for kind, names in _KIND_NAMES.items():
        if active[kind]:
            parts.append(count(active[kind], *names))
        if kind == "constraint" and parts and (bans := len(snapshot.catalogue.enforced())):
            parts[-1] += f" ({bans:,} with a ban)"
    if rest := len(cards) - active.total():
        parts.append(f"{rest:,} finished or retired")
    return parts


def _library(snapshot: Snapshot) -> LibraryStatus:
    chars = sum(chars for _, chars in snapshot.catalogue.library_sizes())
    return LibraryStatus(library_count(snapshot), chars, snapshot.config[MAX_ENTRIES])
