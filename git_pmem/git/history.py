"""What commits changed. The git program walks, since libgit2 cannot limit a walk to paths."""

from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from itertools import islice, pairwise
from typing import TYPE_CHECKING, NamedTuple

from git_pmem.entry.layout import FOLDER
from git_pmem.git.objects import list_tree, object_ids
from git_pmem.git.run import Git, GitError, decode, records
from git_pmem.git.tracked import Blob

if TYPE_CHECKING:
    from datetime import datetime

RAW = ("--raw", "-z", "--no-abbrev", "--no-relative")
# Spelled out, so that no `log.*` setting of the user's changes what we parse.
_LOG = ("log", *RAW, "--root", "--no-show-signature", "--no-color")
_HEADER = ("--encoding=UTF-8", "--format=%H %aI %aN")

_STRETCH, _STEPS = 500, 50  # commits at a time


class Touch(NamedTuple):
    path: str
    before: list[Blob | None]  # one for each parent
    after: Blob | None
    renamed_to: str | None


class Commit(NamedTuple):
    id: str
    date: str
    author: str
    touches: list[Touch]

    @property
    def time(self) -> "datetime":
        from datetime import UTC, datetime  # a hook never needs it

        try:
            return datetime.fromisoformat(self.date)
        except ValueError:  # git lets a commit have a date that no calendar has
            return datetime.fromtimestamp(0, UTC)


def commits_touching(
    git: Git, tip: str, paths: Collection[str], walk: str = "--full-history"
) -> list[Commit]:
    """Return the commits that change these paths, the newest first.

    A merge counts only for files that differ from those of every parent.
    """
    options = (walk, "--date-order", "--no-renames", "-c")
    return list(_parse_raw(git.text(*_LOG, *_HEADER, *options, tip, "--", *_literal(paths))))


def commits_since(git: Git, tip: str, day: str, earlier_tip: str | None) -> set[str]:
    """Return the commits from that day on, and older ones that came in after the earlier tip."""
    commits = git.text("rev-list", f"--since={day} 00:00", tip, "--").split()
    if earlier_tip:
        commits += git.text("rev-list", tip, f"^{earlier_tip}", "--").split()
    return set(commits)


def author_name(git: Git) -> str:
    """The name that a commit made now would have in the log, which applies `.mailmap`."""
    contact = git.text("var", "GIT_AUTHOR_IDENT").rpartition(">")[0] + ">"
    return git.text("check-mailmap", "--", contact).partition(" <")[0]


def staged_paths(git: Git) -> list[str]:
    return records(git.text("diff", "--cached", "--name-only", "-z", "--no-renames"))


def files_in(git: Git, commit: str, paths: Collection[str]) -> list[str]:
    return list(list_tree(git, commit, _literal(paths)))


def files_checked_out(git: Git, paths: Collection[str]) -> list[str]:
    """List the files at these paths that are tracked or not ignored.

    Some may be absent from the disk.
    """
    arguments = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--")
    return records(git.text(*arguments, *_literal(paths)))


def untracked_files(git: Git) -> list[str]:
    return records(git.text("ls-files", "-z", "--others", "--exclude-standard"))


def begin_unstaged_files(git: Git, folder: str) -> Callable[[], list[str]]:
    """Start listing the files that git's index lacks or has otherwise, even ignored ones.

    The result waits for the list.
    """
    answer = git.begin("ls-files", "-z", "--others", "--modified", "--", *_literal([folder]))
    return lambda: sorted(set(records(answer())))


def skipped_by_checkout(git: Git, folder: str) -> list[str]:
    rows = records(git.text("ls-files", "-z", "-t", "--", *_literal([folder])))
    return [row.removeprefix("S ") for row in rows if row.startswith("S ")]


def merges_between(git: Git, base: str, tip: str, at_most: int) -> list[list[str]]:
    """Each merge and its parents, the newest first."""
    listing = git.text("rev-list", "--merges", "--parents", f"-{at_most}", f"{base}..{tip}", "--")
    return [line.split() for line in listing.splitlines()]


def merge_bases(git: Git, one: str, other: str) -> list[str]:
    return (git.ask("merge-base", "--all", one, other) or "").split()


def is_shallow(git: Git) -> bool:
    return git.text("rev-parse", "--is-shallow-repository") == "true"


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
    """Return what each commit changed. A merge has what differs from every parent."""
    options = ("--stdin", "--root", "--always", "-r", "--format=%H")
    kind = "-M" if with_renames else "--no-renames"
    merges = () if with_renames else ("-c",)
    requests = "".join(f"{commit}\n" for commit in commits).encode()
    return list(_parse_raw(git.text("diff-tree", *options, kind, *merges, *RAW, stdin=requests)))


def steps_between(git: Git, commits: Sequence[str]) -> Iterator[Commit]:
    """How the code of each commit differs from that of the one before it in the list."""
    options = ("--stdin", "--always", "-r", "--no-renames", *RAW, "--", f":(top,exclude){FOLDER}")
    for start in range(0, len(commits) - 1, _STEPS):
        pairs = pairwise(commits[start : start + _STEPS + 1])
        requests = "".join(f"{new} {old}\n" for old, new in pairs).encode()  # as commit and parent
        yield from _parse_raw(git.text("diff-tree", *options, stdin=requests))


def uncommitted_changes(git: Git, head: str) -> Commit:
    """Return the changes since HEAD, staged or not.

    A file that differs from its staged version has no id yet.
    """
    return _as_commit(git.text("diff", "--no-renames", *RAW, head, "--", f":(top,exclude){FOLDER}"))


def staged_changes(git: Git, head: str) -> Commit:
    return _as_commit(git.text("diff-index", "--cached", "-M", *RAW, head, "--"))


def present_when_added(git: Git, path: str, others: Sequence[str]) -> set[str]:
    """Those of `others` that the commit which added `path` has too."""
    options = ("-1", "--format=%H", "--diff-filter=A", "--no-renames")
    commit = git.text("log", *options, "--", f":(top,literal){path}")
    if not commit:
        return set()
    ids = object_ids(git, [f"{commit}:{other}" for other in others])
    return {other for other, found in zip(others, ids, strict=True) if found}


def _as_commit(listing: str) -> Commit:
    return next(_parse_raw(f"-\0{listing}"))


def _literal(paths: Collection[str]) -> list[str]:
    """Return the paths as literal pathspecs, or none if they are too many for a command line.

    The callers match them again.
    """
    is_unlimited = "." in paths or sum(map(len, paths)) > 20_000
    if is_unlimited:
        return []
    return [f":(top,literal){path}" for path in paths]


def _parse_raw(listing: str) -> Iterator[Commit]:
    # An iterator, since a change takes its paths from the fields that follow it.
    fields = (field.lstrip("\n") for field in records(listing))
    commit = None
    for field in fields:
        if commit and field.startswith(":"):
            *columns, status = field.lstrip(":").split()
            half = len(columns) // 2
            items = []
            for mode, oid in zip(columns[:half], columns[half:], strict=True):
                items.append(Blob(int(mode, 8), oid) if int(mode, 8) else None)
            path = next(fields)
            renamed_to = next(fields) if status.startswith("R") else None
            commit.touches.append(Touch(path, items[:-1], items[-1], renamed_to))
        elif field:
            if commit:
                yield commit
            commit_id, date, author = f"{field}  ".split(" ", 2)
            commit = Commit(commit_id, date, author.strip(), [])
    if commit:
        yield commit
