"""Bans that no commit can hold, because git ignores their files or has them in a submodule.

The commit check reads the index, so these are taken from the disk.
"""

from collections.abc import Iterator

from git_pmem.memory.entry import Entry
from git_pmem.memory.layout import CONFIG, FILE_PATHS, FOLDER, LIBRARY, holds_entries
from git_pmem.memory.rules.findings import Finding
from git_pmem.operations.lookup.unread import memory_among
from git_pmem.repo.tracked import TrackedFiles
from git_pmem.store.snapshot import Snapshot, enforced_constraints, first_with, shared_memories


class OutsideGit:
    def __init__(self, disk: Snapshot, staged: TrackedFiles, ignored: list[str]) -> None:
        self._disk = disk
        self._places = {path.rstrip("/") for path in memory_among(ignored)}
        for name in staged.submodules():
            if name.split("/")[0] in ("", LIBRARY):
                self._places.add(f"{FOLDER}/{name}".rstrip("/"))

    def has(self, path: str) -> bool:
        parts = path.split("/")
        return any("/".join(parts[: end + 1]) in self._places for end in range(len(parts)))

    def bans(self) -> Iterator[Entry]:
        if not self._places:
            return
        layers = [self._disk, *shared_memories(self._disk)]
        # Without that setting, the index's library and shared memories are not read.
        lacks_setting = self.has(f"{FOLDER}/{CONFIG}")
        for ban in enforced_constraints(layers):
            owner = first_with(layers, ban.id) or self._disk
            paths = [owner.layer.display(copy.file) for copy in owner.catalogue.copies(ban.id)]
            if any(self.has(path) or (lacks_setting and path not in FILE_PATHS) for path in paths):
                yield ban

    def unreadable(self) -> Iterator[Finding]:
        """Give a notice of each fault in these files, since it may hide a ban."""
        for fault in self._disk.skipped() if self._places else ():
            name = fault.file.removeprefix(f"{FOLDER}/")
            if self.has(fault.file) and (holds_entries(name) or name == CONFIG):
                message = f"a ban may go unenforced here: {fault.message}"
                yield Finding("ignored-memory", name, fault.line, message, fault.hint)
