"""How the memory differs between two revisions."""

from typing import NamedTuple

from git_pmem.errors import UsageError
from git_pmem.memory.difference import CHANGES, Difference
from git_pmem.memory.pages import page_name
from git_pmem.memory.rules.findings import Finding
from git_pmem.operations.history.log import difference_json
from git_pmem.operations.history.revisions import common_ancestors
from git_pmem.repo.objects import find_commit, open_objects, require_commit
from git_pmem.repo.program import Git
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace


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
        entries = {name: [each for each in found if each.change == name] for name in CHANGES}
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
    ends = old.split("..." if "..." in old else "..", 1)
    left, right = (require_commit(git, end or "HEAD") for end in ends)
    return next(iter(common_ancestors(git, left, right)), None) if "..." in old else left, right


def _page_changes(before: Snapshot, after: Snapshot) -> dict[str, str]:
    changes = {}
    for file in sorted({*before.page_files, *after.page_files}):
        old, new = (state.text(file).replace("\r\n", "\n") for state in (before, after))
        if not before.exists(file) or not after.exists(file):
            changes[page_name(file)] = "added" if after.exists(file) else "removed"
        elif old != new:
            changes[page_name(file)] = "changed"
    return changes


def _capacity(snapshot: Snapshot) -> Capacity:
    return Capacity(*snapshot.core.size, *snapshot.config.limits.ceiling)
