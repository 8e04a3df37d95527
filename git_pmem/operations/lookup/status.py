"""How full a layer is."""

from typing import NamedTuple

from git_pmem.memory.layout import LIBRARY, QUOTAS
from git_pmem.store.gate.change import library_count
from git_pmem.store.settings import MAX_ENTRIES
from git_pmem.store.snapshot import Snapshot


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


def unread_entries(snapshot: Snapshot) -> int:
    """Count the entries in a library that is off.

    The folder may be another tool's, so nothing else is done with it.
    """
    if snapshot.has_library or not snapshot.source.names(LIBRARY):
        return 0
    scratch = Snapshot(snapshot.layer, snapshot.source)  # what it cannot read is no finding
    return len(scratch.catalogue_of([], with_library=True).ids)


def _library(snapshot: Snapshot) -> LibraryStatus:
    chars = sum(chars for _, chars in snapshot.catalogue.library_sizes())
    return LibraryStatus(library_count(snapshot), chars, snapshot.config[MAX_ENTRIES])
