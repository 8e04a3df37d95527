"""Which paths the working tree has, found without asking git."""

import os
import stat
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property

from git_pmem.entry.paths import choice_start, covers, fixed_part, is_glob, readings
from git_pmem.git.discover import is_sparse
from git_pmem.git.files import submodule_paths
from git_pmem.store.snapshot import Snapshot


def missing_path_finder(snapshot: Snapshot) -> Callable[[Iterable[str]], str | None]:
    """Return a function that gives the first of an entry's paths that is missing from the working
    tree.
    """
    if not snapshot.layer.is_about_this_code or snapshot.source is not snapshot.layer.folder:
        return lambda _: None
    disk = Disk(snapshot.layer.git.directory)
    return lambda paths: next((path for path in paths if not disk.has(path)), None)


class Disk:
    """Tells whether paths exist in the working tree.

    What may only be left out of this checkout does not count as missing.
    """

    def __init__(self, root: str) -> None:
        self._root = root
        self._known: dict[str, bool] = {}

    def has(self, path: str) -> bool:
        if path not in self._known:
            self._known[path] = any(map(self._exists, readings(path))) or self.may_lack(path)
        return self._known[path]

    def may_lack(self, path: str) -> bool:
        """Whether a sparse checkout or an absent submodule may hide files there."""
        if self._is_sparse:
            return True
        for submodule in self.submodules:
            is_absent = not self._exists(f"{submodule}/.git")
            if is_absent and (covers(submodule, path) or covers(path, submodule)):
                return True
        return False

    @cached_property
    def submodules(self) -> list[str]:
        return submodule_paths(self._root)

    @cached_property
    def _is_sparse(self) -> bool:
        return is_sparse(self._root)

    def _exists(self, path: str) -> bool:
        with suppress(OSError, ValueError):
            place = os.path.join(self._root, path)
            if not stat.S_ISDIR(os.lstat(place).st_mode):
                return True
            with os.scandir(place) as children:
                return any(children)  # `git mv` leaves empty folders behind
        if not is_glob(path) or choice_start(path) is not None:  # its alternatives are tried apart
            return False
        if "/" not in path or "**" in path or is_glob(os.path.dirname(path)):
            return os.path.isdir(os.path.join(self._root, fixed_part(path)))  # never walk a tree
        folder = os.path.dirname(path)
        with suppress(OSError):
            names = os.listdir(os.path.join(self._root, folder))
            return any(covers(path, f"{folder}/{name}") for name in names)
        return False
