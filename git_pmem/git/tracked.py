"""The files under `.ai/` in the index or in a commit."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from git_pmem.entry.layout import FOLDER, Stamps, not_a_file_error, symlink_error
from git_pmem.errors import UnreadableFileError

SYMLINK, SUBMODULE, UNMERGED = 0o120000, 0o160000, 0
_REGULAR = (0o100644, 0o100755)
_EMPTY_BLOBS = ("e69de29bb2d1d6434b8b29ae", "473a0f4c3be8a93681a267e3")  # in SHA-1 and SHA-256


class Blob(NamedTuple):
    mode: int
    oid: str

    @property
    def is_regular(self) -> bool:
        return self.mode in _REGULAR

    @property
    def is_empty(self) -> bool:
        return self.oid.startswith(_EMPTY_BLOBS)


class TrackedFiles:
    """The memory's files in git's index or a commit.

    The constructor takes them by path from the repository's root.
    """

    def __init__(self, items: Mapping[str, Blob], read_blob: Callable[[str], bytes]) -> None:
        self.items = {path[len(FOLDER) + 1 :]: item for path, item in items.items()}
        self._read_blob = read_blob

    def with_items(self, changes: Mapping[str, Blob | None]) -> "TrackedFiles":
        files = TrackedFiles({}, self._read_blob)
        files.items = self.items.copy()
        for name, item in changes.items():
            files.items.pop(name, None)
            if item:
                files.items[name] = item
        return files

    def read(self, name: str, at_most: int = -1) -> bytes | None:
        parts = name.split("/")
        for depth in range(len(parts)):  # depth 0 is `.ai` itself
            folder = self.items.get("/".join(parts[:depth]))
            if folder and folder.mode == SYMLINK:
                raise symlink_error()
        item = self.items.get(name)
        if item is None:
            return None
        if item.mode == UNMERGED:
            raise UnreadableFileError("unreadable", "the file is unmerged", "resolve and stage it")
        if not item.is_regular:
            raise symlink_error() if item.mode == SYMLINK else not_a_file_error()
        content = self._read_blob(item.oid)
        return content if at_most < 0 else content[:at_most]

    def names(self, folder: str) -> list[str]:
        """The files at or below `folder`."""
        below = f"{folder}/"
        return sorted([name for name in self.items if name.startswith(below) or name == folder])

    def submodules(self) -> list[str]:
        return [name for name, item in self.items.items() if item.mode == SUBMODULE]

    def pinned_commit(self, name: str) -> str | None:
        item = self.items.get(name)
        if item and item.mode == SUBMODULE:
            return item.oid
        return None

    def is_link(self, name: str) -> bool:
        return name in self.items and self.items[name].mode == SYMLINK

    def stamps(self, folder: str) -> Stamps:
        stamps: dict[str, int | str] = {}
        for name in self.names(folder):
            mode, oid = self.items[name]
            stamps[name] = oid if mode in _REGULAR else mode
        return Stamps(stamps)


NO_FILES = TrackedFiles({}, lambda _: b"")
