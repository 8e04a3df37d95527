"""Entries that an earlier release imported, and that this one would import differently."""

from pathlib import Path

from git_pmem.errors import PmemError
from git_pmem.importers.items import Record
from git_pmem.importers.mulch import read_mulch
from git_pmem.memory.capacity.library import fits_library
from git_pmem.memory.layout import FILES
from git_pmem.memory.text import count
from git_pmem.store.settings import ENTRY_CHARS
from git_pmem.store.snapshot import Snapshot


def is_outdated(now: Snapshot, record: Record) -> bool:
    """Whether it stands as an earlier release imported it: not edited, and not pinned."""
    if record.earlier is None:
        return False
    copies = now.catalogue.copies(record.entry.id)
    if [copy.entry for copy in copies] != [record.earlier]:
        return False
    if not now.has_library:
        return True
    return copies[0].file not in FILES and fits_library(record.entry, now.config[ENTRY_CHARS])


def reimport_advice(project: Snapshot) -> str:
    """Empty unless importing the repository's own Mulch store again would update entries."""
    store = Path(project.layer.git.directory, ".mulch")
    if not store.is_dir():
        return ""
    try:
        items = read_mulch(store, project.layer).items
        outdated = [i for i in items if isinstance(i, Record) and is_outdated(project, i)]
    except PmemError:  # `import` and `check` say what is wrong
        return ""
    if not outdated:
        return ""
    return (
        f"{count(len(outdated), 'constraint')} from an earlier import would now be facts; "
        "`git pmem import mulch .` at the repository's root previews the change"
    )
