"""The memory in git: as a commit has it, and how it changed."""

import math
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple, TypeVar, TypeVarTuple

from git_pmem.entry.collection import (
    CHANGES,
    Difference,
    measure,
    unknown_id,
)
from git_pmem.entry.hints import SEE_THE_LOG
from git_pmem.entry.layout import FILE_PATHS, FILES, FOLDER, LIBRARY_PATH
from git_pmem.entry.pages import page_name
from git_pmem.errors import PmemError, UsageError
from git_pmem.freshness.timeline import EntryReader
from git_pmem.git.history import Commit, commits_touching, is_shallow, merge_bases
from git_pmem.git.objects import find_commit, open_objects, require_commit
from git_pmem.git.run import Git
from git_pmem.rules.findings import Finding
from git_pmem.store.disk import today
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

_Arguments = TypeVarTuple("_Arguments")
_Found = TypeVar("_Found")

_SAMPLES = 60


@contextmanager
def project_at(workspace: Workspace, revision: str) -> Iterator[Snapshot]:
    commit = require_commit(workspace.git_here, revision)
    with open_objects(workspace.git_here) as objects:
        yield Snapshot(workspace.project, objects.files(commit))


def common_ancestors(git: Git, one: str, other: str) -> list[str]:
    """Return the merge bases of two commits. Unrelated histories have none."""
    ancestors = merge_bases(git, one, other)
    if not ancestors and is_shallow(git):
        raise PmemError(
            "this clone is too shallow to hold the point where the branches part",
            "run `git fetch --unshallow`, or in CI check out with a depth of 0",
        )
    return ancestors


def cached_by_tip(
    walk: Callable[[Workspace, *_Arguments], _Found],
) -> Callable[[Workspace, *_Arguments], _Found]:
    """Keeps what a walk found, since the web page asks again at every visit.

    What lies behind a tip changes only in a shallow clone.
    """

    @lru_cache(4)
    def by_root(root: str, *arguments: *_Arguments) -> _Found:
        return walk(Workspace(root), *arguments)

    def ask(workspace: Workspace, *arguments: *_Arguments) -> _Found:
        if is_shallow(workspace.git):
            return walk(workspace, *arguments)
        return by_root(workspace.root, *arguments)

    return ask


class Logged(NamedTuple):
    commit: Commit
    difference: Difference

    @property
    def id(self) -> str:
        return self.difference.id

    def as_json(self) -> dict[str, object]:
        return {
            "commit": self.commit.id,
            "author": self.commit.author,
            "date": self.commit.date,
            **difference_json(self.difference),
        }


def difference_json(difference: Difference) -> dict[str, object]:
    entry, file, _ = difference.latest
    return {
        "id": entry.id,
        "change": difference.change,
        "entry": {**entry._asdict(), "file": f"{FOLDER}/{file}"},
        "particulars": difference.particulars,
    }


def log(workspace: Workspace, entry_id: str | None = None) -> list[Logged]:
    found = list(events(workspace, only=entry_id))
    catalogue = Snapshot(workspace.project).catalogue
    if entry_id is not None and not found and entry_id not in catalogue:
        known = sorted({event.id for event in events(workspace)}.union(catalogue.ids))
        raise unknown_id(entry_id, known, partial_history(workspace) or SEE_THE_LOG)
    return found


def partial_history(workspace: Workspace) -> str | None:
    """What to do about a shallow clone, if this is one."""
    if is_shallow(workspace.git_here):
        return "run `git fetch --unshallow`: this clone is shallow, so its history is partial"
    return None


def events(
    workspace: Workspace,
    tip: str | None = None,
    only: str | None = None,
    among: Container[str] | None = None,
) -> Iterator[Logged]:
    """Yield the changes to entries, the newest first.

    A merge has those that none of its parents had.
    """
    git = workspace.git_here
    tip = tip or find_commit(git, "HEAD")
    if tip is None:
        return
    with open_objects(git, walks_history=True) as objects:
        reader = EntryReader(objects, only)
        now, at_tip = Snapshot(workspace.project), Snapshot(workspace.project, objects.files(tip))
        library = [LIBRARY_PATH] if now.has_library or at_tip.has_library else []
        for commit in commits_touching(git, tip, [*FILE_PATHS, *library]):
            if among is None or commit.id in among:
                for difference in reader.changes_of(commit):
                    yield Logged(commit, difference)


class Capacity(NamedTuple):
    chars: int
    bytes: int
    max_chars: int
    max_bytes: int


class Comparison(NamedTuple):
    entries: dict[str, list[Difference]]  # by kind of change
    pages: dict[str, str]  # added, changed or removed, by name
    before: Capacity
    after: Capacity
    skipped: list[Finding]
    commits: tuple[str | None, str | None]  # None for before the first, and for the working tree

    def as_json(self) -> dict[str, object]:
        entries = {name: list(map(difference_json, found)) for name, found in self.entries.items()}
        pages = [{"name": name, "change": change} for name, change in self.pages.items()]
        return {
            **entries,
            "pages": pages,
            "before": self.before._asdict(),
            "after": self.after._asdict(),
        }


def diff(workspace: Workspace, old: str | None = None, new: str | None = None) -> Comparison:
    """Compare the memory in two states.

    The revisions mean what they do to `git diff`; by default, HEAD and the working tree.
    """
    git = workspace.git_here
    old_commit, new_commit = _commits(git, old, new)
    with open_objects(git) as objects:
        before = Snapshot(workspace.project, objects.files(old_commit))
        after = Snapshot(workspace.project, objects.files(new_commit) if new_commit else None)
        found = after.catalogue.changes_since(before.catalogue).values()
        entries = {}
        for name in CHANGES:
            entries[name] = [each for each in found if each.change == name]
        pages = _page_changes(before, after)
        return Comparison(
            entries,
            pages,
            _capacity(before),
            _capacity(after),
            after.skipped(),
            (old_commit, new_commit),
        )


def _commits(git: Git, old: str | None, new: str | None) -> tuple[str | None, str | None]:
    if old is None:
        return find_commit(git, "HEAD"), None
    if ".." not in old:
        return require_commit(git, old), None if new is None else require_commit(git, new)
    if new is not None:
        raise UsageError("a range already names two revisions", "give a range or two revisions")
    start, end = old.split("..." if "..." in old else "..", 1)
    left = require_commit(git, start or "HEAD")
    right = require_commit(git, end or "HEAD")
    if "..." not in old:
        return left, right
    ancestors = common_ancestors(git, left, right)
    return (ancestors[0] if ancestors else None), right


def _page_changes(before: Snapshot, after: Snapshot) -> dict[str, str]:
    changes = {}
    for file in sorted({*before.page_files, *after.page_files}):
        old = before.text(file).replace("\r\n", "\n")
        new = after.text(file).replace("\r\n", "\n")
        if not before.exists(file) or not after.exists(file):
            changes[page_name(file)] = "added" if after.exists(file) else "removed"
        elif old != new:
            changes[page_name(file)] = "changed"
    return changes


def _capacity(snapshot: Snapshot) -> Capacity:
    return Capacity(*snapshot.core.size, *snapshot.config.limits.ceiling)


class Sample(NamedTuple):
    label: str
    date: str
    chars: int


def growth(workspace: Workspace) -> list[Sample]:
    """Evenly spread commits of this branch, the oldest first, and then the working tree."""
    tip = find_commit(workspace.git, "HEAD") if workspace.is_checkout else None
    now = Sample("working tree", today(), _chars(Snapshot(workspace.project)))
    return [*_committed(workspace, tip), now] if tip else [now]


@cached_by_tip
def _committed(workspace: Workspace, tip: str) -> list[Sample]:
    commits = commits_touching(workspace.git, tip, FILE_PATHS, "--first-parent")
    stride = max(math.ceil(len(commits) / _SAMPLES), 1)
    samples = []
    with open_objects(workspace.git, walks_history=True) as objects:
        for commit in reversed(commits[::stride]):
            then = Snapshot(workspace.project, objects.files(commit.id))
            samples.append(Sample(commit.id[:10], commit.date[:10], _chars(then)))
    return samples


def _chars(snapshot: Snapshot) -> int:
    return sum(measure(snapshot.text(name)).chars for name in FILES)
