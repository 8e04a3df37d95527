"""Judging a memory: on disk, in the index, or in a commit."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

from git_pmem.memory.capacity import Limits, Size
from git_pmem.memory.collection import Memory
from git_pmem.memory.credentials import redact
from git_pmem.memory.findings import ERROR, Finding
from git_pmem.memory.layout import LOCAL, SOUL
from git_pmem.memory.paths import covers, fixed_part, tied_paths
from git_pmem.memory.rules import check_memory, check_text, missing_paths
from git_pmem.memory.tidy import Step, tidy_plan
from git_pmem.operations.free_form import import_hint
from git_pmem.operations.missing_paths import Disk
from git_pmem.repo.history import files_in
from git_pmem.repo.objects import ProgramObjects, open_objects, require_commit
from git_pmem.repo.program import Git
from git_pmem.store.page_rules import check_pages
from git_pmem.store.snapshot import Snapshot, Source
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
    if is_global:
        return judge(snapshot)
    findings = list(missing_paths(snapshot.memory, Disk(workspace.root).has))
    if workspace.is_checkout:
        with closing(ProgramObjects(workspace.git)) as objects:
            findings += tracked_local(objects.staged())
    return judge(snapshot, findings)


def check_staged(workspace: Workspace) -> Verdict:
    workspace.require_checkout()
    with closing(ProgramObjects(workspace.git)) as objects:
        return judge_staged(workspace, Snapshot(workspace.project, objects.staged()))


def check_revision(workspace: Workspace, revision: str) -> Verdict:
    commit = require_commit(workspace.git_here, revision)
    with open_objects(workspace.git_here) as objects:
        snapshot = Snapshot(workspace.project, objects.files(commit))
        missing = missing_in_commit(workspace.git_here, snapshot.memory, [commit])
        return judge(snapshot, [*tracked_local(snapshot.source), *missing])


def judge(snapshot: Snapshot, others: Iterable[Finding] = ()) -> Verdict:
    memory, limits = snapshot.memory, snapshot.config.limits
    remedy = "" if memory.size.fits(limits.ceiling) else import_hint(snapshot)
    findings = [*check_memory(memory, limits, remedy), *snapshot.config.findings, *others]
    findings += check_pages(snapshot)
    if snapshot.layer.is_global:
        findings += check_text(SOUL, snapshot.text(SOUL))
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


def missing_in_commit(git: Git, memory: Memory, commits: list[str]) -> Iterator[Finding]:
    """The paths that none of the commits has."""
    folders = {fixed_part(path) for entry in memory.entries for path in tied_paths(entry)}
    files = {file for commit in commits if folders for file in files_in(git, commit, folders)}
    return missing_paths(memory, lambda path: path in files or any(covers(path, f) for f in files))


def judge_staged(workspace: Workspace, staged: Snapshot, others: Iterable[Finding] = ()) -> Verdict:
    missing = missing_paths(staged.memory, Disk(workspace.root).has)
    return judge(staged, [*tracked_local(staged.source), *missing, *others])


def tracked_local(files: Source) -> list[Finding]:
    message = "this is tracked, but belongs to one checkout"
    return [Finding("tracked-local", name, 1, message) for name in files.names(LOCAL)[:1]]
