"""Judging a memory: on disk, in the index, or in a commit."""

import os
from collections.abc import Iterable
from contextlib import closing
from typing import NamedTuple

from git_pmem.memory.capacity import Limits, Size
from git_pmem.memory.credentials import redact
from git_pmem.memory.findings import ERROR, Finding
from git_pmem.memory.layout import LOCAL, is_guarded
from git_pmem.memory.rules import check_memory, vanished_entries
from git_pmem.memory.tidy import Step, tidy_plan
from git_pmem.repo.objects import ProgramObjects, find_commit, open_objects, require_commit
from git_pmem.repo.tracked import Item, TrackedFiles
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace, today


class Verdict(NamedTuple):
    findings: list[Finding]
    plan: list[Step]  # where the memory is above its target
    size: Size
    limits: Limits

    def passes(self, *, strict: bool = False) -> bool:
        return not any(strict or finding.severity == ERROR for finding in self.findings)


def check_working_tree(workspace: Workspace, *, is_global: bool = False) -> Verdict:
    snapshot = Snapshot(workspace.layer(is_global))
    if is_global or not workspace.is_checkout:
        return judge(snapshot)
    with closing(ProgramObjects(workspace.git)) as objects:
        return judge(snapshot, tracked_local(objects.staged()))


def check_staged(workspace: Workspace) -> Verdict:
    workspace.require_checkout()
    with closing(ProgramObjects(workspace.git)) as objects:
        staged = objects.staged()
        return judge(Snapshot(workspace.project, staged), tracked_local(staged))


def check_revision(workspace: Workspace, revision: str) -> Verdict:
    commit = require_commit(workspace.git_here, revision)
    with open_objects(workspace.git_here) as objects:
        files = objects.files(commit)
        return judge(Snapshot(workspace.project, files), tracked_local(files))


def check_in_hook(workspace: Workspace) -> Verdict | None:
    """Judge whatever the calling hook is about. None for a commit that leaves the memory alone."""
    if "GIT_INDEX_FILE" not in os.environ:  # git sets it for every commit
        revision = os.environ.get("PRE_COMMIT_TO_REF")
        return check_revision(workspace, revision) if revision else check_working_tree(workspace)
    with closing(ProgramObjects(workspace.git)) as objects:
        staged, head = objects.staged(), objects.files(find_commit(workspace.git, "HEAD"))
        if _ours(staged) == _ours(head):
            return None
        before, after = Snapshot(workspace.project, head), Snapshot(workspace.project, staged)
        vanished = vanished_entries(before.memory, after.memory)
        return judge(after, [*tracked_local(staged), *vanished])


def judge(snapshot: Snapshot, others: Iterable[Finding] = ()) -> Verdict:
    memory, limits = snapshot.memory, snapshot.config.limits
    findings = [*check_memory(memory, limits), *snapshot.config.findings, *others]
    findings += snapshot.unreadable.values()
    findings = [
        finding._replace(message=redact(finding.message), remedy=redact(finding.remedy))
        for finding in snapshot.placed(findings)
    ]
    findings.sort(key=lambda finding: (finding.severity, finding.file, finding.line))
    is_roomy = memory.size.fits(limits.target)
    plan = [] if is_roomy else tidy_plan(memory, limits, today(), flags=snapshot.layer.flag)
    plan = [step._replace(action=redact(step.action)) for step in plan]
    return Verdict(findings, plan, memory.size, limits)


def tracked_local(files: TrackedFiles) -> list[Finding]:
    message = "this is tracked, but belongs to one checkout"
    return [Finding("tracked-local", name, 1, message) for name in files.names(LOCAL)[:1]]


def _ours(files: TrackedFiles) -> dict[str, Item]:
    """The tracked paths that can change a verdict. `git add -N` leaves empty ones in the index."""
    local = set(files.names(LOCAL))
    return {
        name: item
        for name, item in files.items.items()
        if (not name or name in local or is_guarded(name)) and not item.is_empty
    }
