"""Objects read in this process, by pygit2. Only `objects.py` uses this."""

from collections.abc import Iterator
from typing import Self

import pygit2

from git_pmem.entry.layout import FOLDER, MAX_DEPTH, MAX_FILE_BYTES, too_large_error
from git_pmem.git.tracked import Blob

_FAILURES = (pygit2.GitError, KeyError, ValueError, OSError)


class Library:
    """Each answer is None where libgit2 fails. The git program then answers, or says why not."""

    def __init__(self, repository: pygit2.Repository) -> None:
        self._repository = repository

    @classmethod
    def open(cls, directory: str) -> Self | None:
        """Open a repository.

        None for SHA-256, reftable and partial clones, and where another user owns it.
        """
        try:
            repository = pygit2.Repository(directory)
        except (pygit2.GitError, ValueError):
            return None
        keys = [entry.name for entry in repository.config]
        is_partial = any(key.endswith((".promisor", ".partialclone")) for key in keys)
        return None if is_partial else cls(repository)

    def memory_in(self, commit: str) -> dict[str, Blob] | None:
        """Return `.ai` and what is below it."""
        try:
            tree = self._repository[commit].peel(pygit2.Tree)
            return dict(_walk(FOLDER, tree[FOLDER])) if FOLDER in tree else {}
        except _FAILURES:
            return None

    def blob(self, oid: str) -> bytes | None:
        try:
            _, size = self._repository.odb.read_header(oid)
            if size > MAX_FILE_BYTES:
                raise too_large_error(size)
            return self._repository[oid].read_raw()
        except _FAILURES:
            return None

    def close(self) -> None:
        self._repository.free()


def _walk(path: str, node: pygit2.Object) -> Iterator[tuple[str, Blob]]:
    if isinstance(node, pygit2.Tree) and path.count("/") <= MAX_DEPTH:
        for child in node:
            yield from _walk(f"{path}/{child.name}", child)
    else:
        yield path, Blob(node.filemode, str(node.id))
