"""Going back through history a stretch at a time, and reading what commits hold."""

from collections.abc import Collection, Generator, Iterator, Sequence
from itertools import islice, pairwise

from git_pmem.memory.layout import FOLDER
from git_pmem.repo.history import RAW, Commit, parse_raw
from git_pmem.repo.program import Git, GitError, decode

_STRETCH, _STEPS = 500, 50  # commits at a time


def stretches(git: Git, tip: str) -> Generator[list[str], None, None]:
    """The commits, the newest first. Git stops when the caller does."""
    with git.start("rev-list", tip, "--") as listing:
        assert listing.stdout
        try:
            while commits := [decode(line).strip() for line in islice(listing.stdout, _STRETCH)]:
                yield commits
            if listing.wait():
                raise GitError("git could not walk the history", "run `git fsck`")
        finally:
            listing.kill()


def changes_in(git: Git, commits: Collection[str], *, with_renames: bool = False) -> list[Commit]:
    """Yield what each commit changed.

    A merge has what differs from every parent.
    """
    options = ("--stdin", "--root", "--always", "-r", "--format=%H")
    kind = "-M" if with_renames else "--no-renames"
    merges = () if with_renames else ("-c",)
    requests = "".join(f"{commit}\n" for commit in commits).encode()
    return list(parse_raw(git.text("diff-tree", *options, kind, *merges, *RAW, stdin=requests)))


def steps_between(git: Git, commits: Sequence[str]) -> Iterator[Commit]:
    """How the code of each commit differs from that of the one before it in the list."""
    options = ("--stdin", "--always", "-r", "--no-renames", *RAW, "--", f":(top,exclude){FOLDER}")
    for start in range(0, len(commits) - 1, _STEPS):
        pairs = pairwise(commits[start : start + _STEPS + 1])
        requests = "".join(f"{new} {old}\n" for old, new in pairs).encode()  # as commit and parent
        yield from parse_raw(git.text("diff-tree", *options, stdin=requests))


def uncommitted_changes(git: Git, head: str) -> Commit:
    """Return the changes since HEAD, staged or not.

    A file that differs from its staged version has no id yet.
    """
    return _as_commit(git.text("diff", "--no-renames", *RAW, head, "--", f":(top,exclude){FOLDER}"))


def staged_changes(git: Git, head: str) -> Commit:
    return _as_commit(git.text("diff-index", "--cached", "-M", *RAW, head, "--"))


def object_ids(git: Git, names: Sequence[str]) -> list[str]:
    """Resolve names such as `COMMIT:PATH` to ids, with an empty one where there
    is no such object.
    """
    requests = "".join(f"{name}\n" for name in names).encode(errors="surrogateescape")
    replies = git.text("cat-file", "--batch-check=%(objectname)", stdin=requests).split("\n")
    return ["" if " " in reply else reply for reply in replies[: len(names)]]


def present_when_added(git: Git, path: str, others: Sequence[str]) -> set[str]:
    """Those of `others` that the commit which added `path` has too."""
    options = ("-1", "--format=%H", "--diff-filter=A", "--no-renames")
    commit = git.text("log", *options, "--", f":(top,literal){path}")
    if not commit:
        return set()
    ids = object_ids(git, [f"{commit}:{other}" for other in others])
    return {other for other, found in zip(others, ids, strict=True) if found}


def _as_commit(listing: str) -> Commit:
    return next(parse_raw(f"-\0{listing}"))
