"""What commits changed. The git program walks, since libgit2 cannot limit a walk to paths."""

from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING, NamedTuple

from git_pmem.repo.program import Git, records
from git_pmem.repo.tracked import Blob

if TYPE_CHECKING:
    from datetime import datetime

RAW = ("--raw", "-z", "--no-abbrev", "--no-relative")
# Spelled out, so that no `log.*` setting of the user's changes what we parse.
_LOG = ("log", *RAW, "--root", "--no-show-signature", "--no-color")
_HEADER = ("--encoding=UTF-8", "--format=%H %aI %aN")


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
    """Yield the commits that change these paths, the newest first.

    A merge counts only for files that differ from those of every parent.
    """
    options = (walk, "--date-order", "--no-renames", "-c")
    return list(parse_raw(git.text(*_LOG, *_HEADER, *options, tip, "--", *_literal(paths))))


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
    arguments = ("ls-tree", "-r", "-z", "--name-only", "--full-tree", commit, "--")
    return records(git.text(*arguments, *_literal(paths)))


def files_checked_out(git: Git, paths: Collection[str]) -> list[str]:
    """List the files at these paths that are tracked or not ignored.

    Some may be absent from the disk.
    """
    arguments = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--")
    return records(git.text(*arguments, *_literal(paths)))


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


def _literal(paths: Collection[str]) -> list[str]:
    """Return the paths as literal pathspecs, or none if they are too many for a command line.

    The callers match them again.
    """
    is_unlimited = "." in paths or sum(map(len, paths)) > 20_000
    if is_unlimited:
        return []
    return [f":(top,literal){path}" for path in paths]


def parse_raw(listing: str) -> Iterator[Commit]:
    fields = (field.lstrip("\n") for field in records(listing))
    commit = None
    for field in fields:
        if commit and field.startswith(":"):
            *columns, status = field.lstrip(":").split()
            half = len(columns) // 2
            modes = [int(mode, 8) for mode in columns[:half]]
            items = [
                Blob(m, oid) if m else None for m, oid in zip(modes, columns[half:], strict=True)
            ]
            path, renamed_to = next(fields), next(fields) if status.startswith("R") else None
            commit.touches.append(Touch(path, items[:-1], items[-1], renamed_to))
        elif field:
            if commit:
                yield commit
            commit_id, date, author = f"{field}  ".split(" ", 2)
            commit = Commit(commit_id, date, author.strip(), [])
    if commit:
        yield commit
