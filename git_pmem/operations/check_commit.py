"""What a git hook says about the commit that is being made."""

import os
from contextlib import closing
from typing import NamedTuple

from git_pmem.memory.collection import Memory
from git_pmem.memory.entry import Entry
from git_pmem.memory.findings import Finding
from git_pmem.memory.layout import LOCAL, PAGES, SOUL, is_guarded
from git_pmem.memory.paths import covers, tied_paths
from git_pmem.memory.rules import vanished_entries
from git_pmem.operations.check import Verdict, check_revision, check_working_tree, judge_staged
from git_pmem.repo.history import merge_bases, staged_paths
from git_pmem.repo.objects import Objects, ProgramObjects, find_commit
from git_pmem.repo.tracked import SYMLINK, Item, TrackedFiles
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace


class CommitReport(NamedTuple):
    verdict: Verdict | None  # None for a commit that leaves the memory alone
    concerned: list[tuple[str, Entry]]  # a changed file, and a constraint or bug that is tied to it


def check_in_hook(workspace: Workspace) -> CommitReport:
    if "GIT_INDEX_FILE" not in os.environ:  # git sets it for a commit; `pre-commit run` does not
        if revision := os.environ.get("PRE_COMMIT_TO_REF"):
            return CommitReport(check_revision(workspace, revision), [])
        return CommitReport(check_working_tree(workspace), [])
    with closing(ProgramObjects(workspace.git)) as objects:
        staged, head = objects.staged(), objects.files(find_commit(workspace.git, "HEAD"))
        before, after = Snapshot(workspace.project, head), Snapshot(workspace.project, staged)
        verdict, dropped = None, _dropped_by_merge(workspace, objects, after.memory)
        if _ours(staged) != _ours(head):
            vanished = vanished_entries(before.memory, after.memory)
            verdict = judge_staged(workspace, after, [*vanished, *dropped])
        elif dropped:  # a warning only: our side's memory stays as it was
            verdict = Verdict(after.placed(dropped), [], after.memory.size, after.config.limits)
        return CommitReport(verdict, _concerned(workspace, after.memory))


def _dropped_by_merge(workspace: Workspace, objects: Objects, result: Memory) -> list[Finding]:
    """Entries that the other branch added, as after `git checkout --ours`."""
    other = find_commit(workspace.git, "MERGE_HEAD")
    if other is None:
        return []
    ancestor = next(iter(merge_bases(workspace.git, "HEAD", other)), None)
    base, theirs = (Snapshot(workspace.project, objects.files(c)).memory for c in (ancestor, other))
    return list(vanished_entries(theirs, result, ignored=base.by_id))


def _concerned(workspace: Workspace, memory: Memory) -> list[tuple[str, Entry]]:
    watching = {
        entry: paths
        for entry in memory.entries
        if entry.is_protected and entry.kind != "task" and (paths := tied_paths(entry))
    }
    changed = staged_paths(workspace.git) if watching else []
    return [
        (file, entry)
        for entry, paths in watching.items()
        if (file := next((f for f in changed if any(covers(path, f) for path in paths)), None))
    ]


def _ours(files: TrackedFiles) -> dict[str, Item]:
    """The tracked paths that can change a verdict. `git add -N` leaves empty ones in the index."""
    links = (name for name in files.names(PAGES) if files.items[name].mode == SYMLINK)
    others = {"", *files.names(LOCAL), *links}
    return {
        name: item
        for name, item in files.items.items()
        if (name in others or (is_guarded(name) and name != SOUL)) and not item.is_empty
    }
