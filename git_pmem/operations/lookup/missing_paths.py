"""Entries whose files are gone, found without asking git."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress

from git_pmem.memory.braces import choice_start
from git_pmem.memory.paths import covers, fixed_part, is_glob, readings
from git_pmem.repo.discovery import is_sparse
from git_pmem.store.snapshot import Snapshot


def missing_path_finder(snapshot: Snapshot) -> Callable[[Iterable[str]], str | None]:
    """It gives the first of an entry's paths that is missing. Only a working tree has any."""
    if snapshot.layer.is_everywhere or snapshot.source is not snapshot.layer.folder:
        return lambda _: None
    disk = Disk(snapshot.layer.git.directory)
    return lambda paths: next((path for path in paths if not disk.has(path)), None)


class Disk:
    """The working tree. In a sparse checkout, nothing counts as missing."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._known: dict[str, bool] = {}
        self._is_sparse: bool | None = None

    def has(self, path: str) -> bool:
        if path not in self._known:
            self._known[path] = any(map(self._exists, readings(path))) or self._may_be_elsewhere()
        return self._known[path]

    def _exists(self, path: str) -> bool:
        if os.path.lexists(os.path.join(self._root, path)):
            return True
        if not is_glob(path) or choice_start(path) is not None:  # its alternatives are tried apart
            return False
        if "/" not in path or "**" in path or is_glob(os.path.dirname(path)):
            return os.path.isdir(os.path.join(self._root, fixed_part(path)))  # never walk a tree
        folder = os.path.dirname(path)
        with suppress(OSError):
            names = os.listdir(os.path.join(self._root, folder))
            return any(covers(path, f"{folder}/{name}") for name in names)
        return False

    def _may_be_elsewhere(self) -> bool:
        if self._is_sparse is None:
            self._is_sparse = is_sparse(self._root)
        return self._is_sparse
