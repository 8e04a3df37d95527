"""Commits, trees and blobs: the one way to read git's objects.

pygit2 answers without starting a process, but is as slow to import as all the rest of the program.
So `_library_for` chooses between it and the git program, and callers never know which one answered.
"""

import os
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from git_pmem.entry.layout import FOLDER, MAX_FILE_BYTES, too_large_error
from git_pmem.errors import PmemError
from git_pmem.git.discover import find_root, git_directory
from git_pmem.git.run import Git, GitError, records
from git_pmem.git.tracked import UNMERGED, Blob, TrackedFiles

if TYPE_CHECKING:
    import subprocess

    from git_pmem.git.libgit2 import Library

# With any of these set, git looks for objects where libgit2 does not.
_REDIRECTIONS = ("GIT_DIR", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES")
# Without these, git holds a whole blob or a whole pack in memory.
_STREAMING = (
    *("-c", "core.bigFileThreshold=1m"),
    *("-c", "core.packedGitWindowSize=16m"),
    *("-c", "core.packedGitLimit=64m"),
)
_CHUNK_BYTES = 256 * 1024
_EARLIER_VERSIONS = 50


def open_objects(git: Git, *, walks_history: bool = False) -> "closing[Objects]":
    """Open a repository's objects, for a `with` block. A walk through history reads thousands."""
    return closing(Objects(git, walks_history=walks_history))


class Objects:
    """The objects of one repository. Nothing is loaded or started before the first question."""

    def __init__(self, git: Git, *, walks_history: bool = False) -> None:
        self._git = git
        self._walks_history = walks_history
        self._reader: subprocess.Popen[bytes] | None = None
        self._is_midway = False  # through a blob

    def files(self, commit: str | None) -> TrackedFiles:
        """Return the memory's files in a commit, or with None before the first commit."""
        if not commit:
            return TrackedFiles({}, self.blob)
        items = self._library.memory_in(commit) if self._library else None
        if items is None:
            items = list_tree(self._git, commit, [FOLDER])
        return TrackedFiles(items, self.blob)

    def staged(self) -> TrackedFiles:
        """Return the memory in the index that is being committed.

        libgit2 would read the wrong index, or none.
        """
        items = {}
        for row in records(self._git.text("ls-files", "--stage", "-z", "--", FOLDER)):
            meta, path = row.split("\t", 1)
            mode, oid, stage = meta.split()
            items[path] = Blob(int(mode, 8) if stage == "0" else UNMERGED, oid)
        return TrackedFiles(items, self.blob)

    def before_staging(self, head: str) -> dict[str, Blob | None]:
        """How `head` has each name in `.ai/` that differs in the index."""
        form = ("--raw", "-z", "--no-abbrev", "--no-renames", "--ita-visible-in-index")
        fields = records(self._git.text("diff-index", "--cached", *form, head, "--", FOLDER))
        earlier: dict[str, Blob | None] = {}
        for meta, path in zip(fields[::2], fields[1::2], strict=True):
            mode, _, oid, *_ = meta.removeprefix(":").split()
            earlier[path[len(FOLDER) + 1 :]] = Blob(int(mode, 8), oid) if int(mode, 8) else None
        return earlier

    def blob(self, oid: str) -> bytes:
        """Return a blob's content. One that is too large is refused without being loaded."""
        content = self._library.blob(oid) if self._library else None
        if content is not None:
            return content
        size = self._request(oid)
        if size > MAX_FILE_BYTES:
            raise too_large_error(size)
        return b"".join(self._receive(oid, size))

    def chunks(self, oid: str) -> Iterator[bytes]:
        """Yield a blob of any size, which libgit2 would load whole. Read one blob at a time."""
        yield from self._receive(oid, self._request(oid))

    def close(self) -> None:
        self._stop_reader()
        library = vars(self).pop("_library", None)
        if library:
            library.close()

    @cached_property
    def _library(self) -> "Library | None":
        return _library_for(self._git, self._walks_history)

    def _request(self, oid: str) -> int:
        """Ask the git program for a blob, and return its size."""
        if self._is_midway:  # the only way not to receive the rest of the last one
            self._stop_reader()
        if self._reader is None:
            self._reader = self._git.start(*_STREAMING, "cat-file", "--batch")
        requests, replies = self._reader.stdin, self._reader.stdout
        assert requests
        assert replies
        requests.write(f"{oid}\n".encode())
        requests.flush()
        header = replies.readline().split()
        if len(header) != 3:
            raise GitError(f"the object {oid} is missing", "run `git fetch`, or `git fsck`")
        self._is_midway = True
        return int(header[2])

    def _receive(self, oid: str, size: int) -> Iterator[bytes]:
        assert self._reader
        replies = self._reader.stdout
        assert replies
        left = size
        while True:
            chunk = replies.read(min(left, _CHUNK_BYTES))
            if left and not chunk:
                raise GitError(f"git could not read the object {oid}", "run `git fsck`")
            left -= len(chunk)
            if not left:
                break
            yield chunk
        replies.readline()  # before the last chunk, since the caller may stop at that
        self._is_midway = False
        if chunk:
            yield chunk

    def _stop_reader(self) -> None:
        if self._reader:
            with self._reader as process:
                process.kill()
        self._reader, self._is_midway = None, False


def _library_for(git: Git, walks_history: bool) -> "Library | None":
    """Return pygit2's view of the repository, or None where the git program is to answer."""
    if not walks_history and "pygit2" not in sys.modules:
        return None
    if any(name in os.environ for name in _REDIRECTIONS):
        return None
    from git_pmem.git.libgit2 import Library

    return Library.open(git.directory)


def list_tree(git: Git, tree: str, pathspecs: Sequence[str] = ()) -> dict[str, Blob]:
    """Return the files of a commit or a tree, by their paths from its top."""
    items = {}
    for row in records(git.text("ls-tree", "-r", "-z", "--full-tree", tree, "--", *pathspecs)):
        meta, path = row.split("\t", 1)
        mode, _, oid = meta.split()
        items[path] = Blob(int(mode, 8), oid)
    return items


def object_ids(git: Git, names: Sequence[str]) -> list[str]:
    """Resolve names such as `COMMIT:PATH` to ids. That of a missing object is empty."""
    return _describe(git, "%(objectname)", names)


def object_sizes(git: Git, ids: Sequence[str]) -> list[int]:
    """Return the size of each object. That of a missing one is 0."""
    return [int(size or 0) for size in _describe(git, "%(objectsize)", ids)]


def _describe(git: Git, field: str, names: Sequence[str]) -> list[str]:
    requests = "".join(f"{name}\n" for name in names).encode(errors="surrogateescape")
    replies = git.text("cat-file", f"--batch-check={field}", stdin=requests).split("\n")
    return ["" if " " in reply else reply for reply in replies[: len(names)]]


def earlier_versions(git: Git, path: str) -> Generator[bytes, None, None]:
    """A file's staged version and its last committed ones, the newest first."""
    if find_root(git.directory) is None:
        return
    with suppress(PmemError), open_objects(git) as objects:
        literal = f":(top,literal){path}"
        for row in records(git.text("ls-files", "--stage", "-z", "--", literal)):
            yield objects.blob(row.split()[1])
        for commit in git.text("rev-list", f"-{_EARLIER_VERSIONS}", "HEAD", "--", literal).split():
            for item in list_tree(git, commit, [literal]).values():
                yield objects.blob(item.oid)


def find_commit(git: Git, revision: str) -> str | None:
    """Resolve a revision to a commit's id, or None.

    Only git knows every spelling and every ref store.
    """
    # Two steps, since a suffix would become part of a `:/text` search.
    found = git.ask("rev-parse", "--quiet", "--verify", "--end-of-options", revision)
    return found and git.ask("rev-parse", "--quiet", "--verify", f"{found}^{{commit}}")


def merge_heads(git: Git) -> list[str]:
    """What is being merged in. Before a clean merge's commit, only the environment tells."""
    named = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    with suppress(OSError), open(os.path.join(git_directory(git.directory), "MERGE_HEAD")) as file:
        named += file.read().split()
    commits = [find_commit(git, name) for name in dict.fromkeys(named)]
    return [commit for commit in commits if commit]


def require_commit(git: Git, revision: str) -> str:
    commit = find_commit(git, revision)
    if commit:
        return commit
    raise PmemError(
        f"'{revision}' names no commit in this clone",
        "check the spelling, or get it with `git fetch`; a shallow clone may need `--unshallow`",
    )
