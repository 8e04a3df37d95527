"""How full a layer is."""

from typing import NamedTuple

from git_pmem.memory.layout import QUOTAS
from git_pmem.store.snapshot import Snapshot


class FileStatus(NamedTuple):
    file: str
    chars: int
    bytes: int
    quota: int
    entries: int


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

    def as_json(self) -> dict[str, object]:
        return {**self._asdict(), "files": [file._asdict() for file in self.files]}


def status(snapshot: Snapshot) -> Status:
    memory, limits, layer = snapshot.memory, snapshot.config.limits, snapshot.layer
    files = [
        FileStatus(layer.display(name), *memory.sizes[name], QUOTAS[name], len(document.entries))
        for name, document in memory.documents.items()
    ]
    return Status(
        layer.name,
        *memory.size,
        *limits.ceiling,
        limits.target_chars,
        len(memory.located),
        files,
        len(snapshot.page_files),
    )
