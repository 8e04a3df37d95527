"""Commits and blobs, through libgit2 where it can and the git program where it cannot."""

import os
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress

from git_pmem.entry.layout import FOLDER, MAX_FILE_BYTES, MEMORY_NAMES, too_large_error
from git_pmem.errors import PmemError
from git_pmem.git.discover import find_root, git_directory
from git_pmem.git.run import Git, GitError, records
from git_pmem.git.tracked import UNMERGED, Blob, Objects, TrackedFiles

# With any of these set, git looks for objects where libgit2 does not.
_REDIRECTIONS = ("GIT_DIR", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES")
_EARLIER_VERSIONS = 50


class ProgramObjects(Objects):
    def __init__(self, git: Git) -> None:
        self._git = git
        self._reader = git.start("cat-file", "--batch")

    def items(self, commit: str) -> dict[str, Blob]:
        return self.items_at(commit, FOLDER)

    def items_at(self, commit: str, *paths: str) -> dict[str, Blob]:
        listing = self._git.text("ls-tree", "-r", "-z", "--full-tree", commit, "--", *paths)
        rows = [row.split("\t", 1) for row in records(listing)]
        return {path: Blob(int(meta[:6], 8), meta.split()[2]) for meta, path in rows}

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
        options = (
            "--cached",
            "--raw",
            "-z",
            "--no-abbrev",
            "--no-renames",
            "--ita-visible-in-index",
        )
        fields = records(self._git.text("diff-index", *options, head, "--", FOLDER))
        earlier: dict[str, Blob | None] = {}
        for meta, path in zip(fields[::2], fields[1::2], strict=True):
            mode, _, oid, *_ = meta.removeprefix(":").split()
            earlier[path[len(FOLDER) + 1 :]] = Blob(int(mode, 8), oid) if int(mode, 8) else None
        return earlier

    def blob(self, oid: str) -> bytes:
        requests, replies = self._reader.stdin, self._reader.stdout
        assert requests
        assert replies
        requests.write(f"{oid}\n".encode())
        requests.flush()
        header = replies.readline().split()
        if len(header) != 3:
            raise GitError(f"the object {oid} is missing", "run `git fetch`, or `git fsck`")
        size = int(header[2])
        if size > MAX_FILE_BYTES:
            self._reader.kill()  # the only way not to receive it
            self.close()
            self._reader = self._git.start("cat-file", "--batch")
            raise too_large_error(size)
        return replies.read(size + 1)[:-1]

    def close(self) -> None:
        self._reader.communicate()


@contextmanager
def open_objects(git: Git) -> Iterator[Objects]:
    from git_pmem.git.libgit2 import Libgit2Objects  # as slow to import as all the rest

    is_redirected = any(name in os.environ for name in _REDIRECTIONS)
    library = None if is_redirected else Libgit2Objects.open(git.directory)
    with closing(library or ProgramObjects(git)) as objects:
        yield objects


@contextmanager
def submodule_files(folder: str, commit: str) -> Iterator[TrackedFiles | None]:
    """A memory's files in a commit of the submodule that is checked out there, from its top.

    None if this clone does not have that commit.
    """
    git = Git(folder, "--git-dir=.git")  # in a hook, the environment names the outer repository
    try:
        is_checked_out = os.path.realpath(folder) == folder and find_root(folder) == folder
        has_commit = is_checked_out and find_commit(git, commit)
    except GitError:
        has_commit = False
    if not has_commit:
        yield None
        return
    with closing(ProgramObjects(git)) as objects:
        items = objects.items_at(commit, FOLDER, *MEMORY_NAMES)
        yield TrackedFiles({f"{FOLDER}/{path}": item for path, item in items.items()}, objects.blob)


def earlier_versions(git: Git, path: str) -> Generator[bytes, None, None]:
    """A file's staged version and its last committed ones, the newest first."""
    if find_root(git.directory) is None:
        return
    with suppress(PmemError), closing(ProgramObjects(git)) as objects:
        literal = f":(top,literal){path}"
        for row in records(git.text("ls-files", "--stage", "-z", "--", literal)):
            yield objects.blob(row.split()[1])
        for commit in git.text("rev-list", f"-{_EARLIER_VERSIONS}", "HEAD", "--", literal).split():
            for item in objects.items_at(commit, literal).values():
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
    return [commit for name in dict.fromkeys(named) if (commit := find_commit(git, name))]


def require_commit(git: Git, revision: str) -> str:
    if commit := find_commit(git, revision):
        return commit
    raise PmemError(
        f"'{revision}' names no commit in this clone",
        "check the spelling, or get it with `git fetch`; a shallow clone may need `--unshallow`",
    )
