"""Judging a rebase or a cherry-pick, for which git runs no hook that guards a commit."""

from contextlib import closing

from git_pmem.memory.rules.changes import misplaced_edits, moves_against_changes
from git_pmem.operations.checks.check import Report, report_of
from git_pmem.repo.objects import ProgramObjects
from git_pmem.repo.replay import current_replay
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace


def check_replay(workspace: Workspace) -> Report | None:
    """What git's merging of one file at a time got wrong in the index. None where nothing did."""
    workspace.require_checkout()
    if (replay := current_replay(workspace.git)) is None:
        return None
    with closing(ProgramObjects(workspace.git)) as objects:
        base, tip, onto = (objects.files(commit) for commit in replay)
        if base.items in (tip.items, onto.items):
            return None
        result = Snapshot(workspace.project, objects.staged())
        then = Snapshot(workspace.project, base).catalogue
        ours, theirs = (
            Snapshot(workspace.project, side).catalogue.changes_since(then) for side in (onto, tip)
        )
        findings = [
            *moves_against_changes(ours, theirs, result.catalogue.ids),
            *misplaced_edits(ours, theirs, result.catalogue.changes_since(then)).values(),
        ]
        return report_of(result, findings) if findings else None
