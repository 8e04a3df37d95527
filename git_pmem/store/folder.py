"""A layer's files on disk. A clone is untrusted, so no path here passes through a symlink."""

import os
import stat
from typing import Protocol

from git_pmem.entry.layout import (
    MAX_DEPTH,
    MAX_FILE_BYTES,
    Stamps,
    not_a_file_error,
    symlink_error,
    too_large_error,
)
from git_pmem.errors import UnreadableFileError
from git_pmem.git.run import is_link
from git_pmem.store.disk import NO_FOLLOW, retry
from git_pmem.store.stamps import is_older, take_stamps


class Source(Protocol):
    """A layer's files: on disk, in git's index, in a commit, or as a merge would leave them."""

    def read(self, name: str, at_most: int = -1) -> bytes | None: ...

    def names(self, folder: str) -> list[str]: ...

    def is_link(self, name: str) -> bool: ...

    def stamps(self, folder: str) -> Stamps:
        """Return the stamps of the files at or below `folder`."""

    def pinned_commit(self, name: str) -> str | None:
        """The commit that git records for the submodule at `name`, if there is one."""


class Folder:
    def __init__(self, path: str) -> None:
        self.path = path

    def locate(self, name: str) -> str:
        """The path of `name`, which need not exist."""
        path = self.path
        for part in name.split("/"):
            if is_link(path):
                raise symlink_error()
            if os.path.basename(part) != part:  # on Windows, a backslash or a drive leads elsewhere
                raise not_a_file_error()
            path = os.path.join(path, part)
        if is_link(path):
            raise symlink_error()
        return path

    def read(self, name: str, at_most: int = -1) -> bytes | None:
        path = self.locate(name)
        try:
            status = os.lstat(path)
            if not stat.S_ISREG(status.st_mode):
                raise not_a_file_error()
            if status.st_size > MAX_FILE_BYTES:
                raise too_large_error(status.st_size)
            with open(path, "rb", opener=_open_plain) as file:
                return file.read(at_most)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            message = f"the file cannot be read: {error.strerror}"
            raise UnreadableFileError("unreadable", message, "check its permissions") from None

    def modified(self, name: str) -> int:
        try:
            return os.lstat(os.path.join(self.path, name)).st_mtime_ns
        except OSError:
            return 0

    def names(self, folder: str) -> list[str]:
        """The files at or below `folder`. A symlink counts as one, as does too deep a folder."""
        path = os.path.join(self.path, folder)
        if is_link(self.path) or not os.path.lexists(path):
            return []
        if is_link(path) or not os.path.isdir(path) or folder.count("/") >= MAX_DEPTH:
            return [folder]
        names = []
        with os.scandir(path) as children:
            for child in children:
                name = f"{folder}/{child.name}"
                names += self.names(name) if child.is_dir(follow_symlinks=False) else [name]
        return sorted(names)

    def is_link(self, name: str) -> bool:
        return is_link(os.path.join(self.path, name))

    def pinned_commit(self, name: str) -> None:
        """On disk, a submodule is a folder like any other."""

    def stamps(self, folder: str) -> Stamps:
        path = os.path.join(self.path, folder)
        if is_link(self.path) or is_link(path) or not os.path.isdir(path):
            return Stamps(dict.fromkeys(self.names(folder), 0))
        by_name, taken = take_stamps(self.path, folder)
        return Stamps(by_name, lambda name: is_older(os.path.join(self.path, name), taken))


class Subfolder:
    """The files below one folder of a source."""

    def __init__(self, source: Source, folder: str) -> None:
        self._source, self._prefix = source, f"{folder}/"

    def read(self, name: str, at_most: int = -1) -> bytes | None:
        return self._source.read(self._prefix + name, at_most)

    def names(self, folder: str) -> list[str]:
        names = self._source.names(self._prefix + folder)
        return [name.removeprefix(self._prefix) for name in names]

    def is_link(self, name: str) -> bool:
        return self._source.is_link(self._prefix + name)

    def pinned_commit(self, name: str) -> str | None:
        return self._source.pinned_commit(self._prefix + name)

    def stamps(self, folder: str) -> Stamps:
        by_name, can_be_kept = self._source.stamps(self._prefix + folder)
        return Stamps(
            {name.removeprefix(self._prefix): stamp for name, stamp in by_name.items()},
            lambda name: can_be_kept(self._prefix + name),
        )


def _open_plain(path: str, flags: int) -> int:
    return retry(lambda: os.open(path, flags | NO_FOLLOW))
