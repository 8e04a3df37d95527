"""Judging a push, on the server that receives it."""

from functools import cache

from git_pmem.memory.entry import Entry
from git_pmem.memory.layout import FOLDER
from git_pmem.memory.rules.forbidden import Line, Violation, violations
from git_pmem.operations.checks.check import Report, check_revision, report_of
from git_pmem.operations.checks.code import findings_of, forbidden_lines
from git_pmem.operations.checks.shared import enforced_in
from git_pmem.repo.objects import find_commit, open_objects
from git_pmem.repo.patches import (
    commits_before_push,
    folder_versions,
    push_changes_folder,
    pushed_commits,
)
from git_pmem.repo.tracked import Objects
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace


def check_push(workspace: Workspace, old: str, new: str) -> Report | None:
    """Check what a push would put on a ref.

    `old` is where the ref stood, or zeros. None where there is nothing to say.
    """
    git = workspace.git_here
    if (tip := find_commit(git, new)) is None:  # a deletion, or a tag of something else
        return None
    report = None
    if push_changes_folder(git, find_commit(git, old), tip, FOLDER):
        report = check_revision(workspace, tip)
    with open_objects(git) as objects:
        if findings := findings_of(_forbidden(workspace, objects, tip)):
            report = report or report_of(Snapshot(workspace.project, objects.files(tip)), [])
            report = report.with_findings(findings)
    return report


def _forbidden(workspace: Workspace, objects: Objects, tip: str) -> list[Violation]:
    """Find the forbidden lines that the push adds.

    A line that is older than its constraint passes, even if the server gets both at once.
    """
    git = workspace.git_here
    constraints = _enforced(workspace, objects, tip)
    if not constraints or (known := commits_before_push(git, tip)) is None:
        return []
    found = forbidden_lines(git, constraints, known, tip)
    if not found:
        return []
    allowing = _last_allowing(workspace, objects, tip, known, [each.line for each in found])

    @cache
    def new_since(commit: str) -> set[Line]:
        return {each.line for each in forbidden_lines(git, constraints, [commit], tip)}

    return [
        each
        for each in found
        if all(each.line in new_since(commit) for commit in allowing.get(each.line, ()))
    ]


def _enforced(workspace: Workspace, objects: Objects, commit: str) -> list[Entry]:
    return enforced_in(Snapshot(workspace.project, objects.files(commit)))


def _last_allowing(
    workspace: Workspace, objects: Objects, tip: str, known: list[str], lines: list[Line]
) -> dict[Line, set[str]]:
    """For each line, the pushed commits that allow it and have a child that forbids it."""
    git = workspace.git_here
    parents = pushed_commits(git, tip)
    versions = folder_versions(git, [*parents, *known], FOLDER)
    by_version: dict[str, set[Line]] = {}

    @cache
    def forbidden_by(constraints: tuple[Entry, ...]) -> set[Line]:
        return {each.line for each in violations(constraints, lines)}

    def forbidden_at(commit: str) -> set[Line]:
        if versions[commit] not in by_version:
            constraints = tuple(_enforced(workspace, objects, commit))
            by_version[versions[commit]] = forbidden_by(constraints)
        return by_version[versions[commit]]

    # What the server already forbids is not excused by a branch that lacks the constraint.
    undecided = set(lines).difference(*map(forbidden_at, known))
    allowing: dict[Line, set[str]] = {}
    reaching = {tip: undecided}  # the lines that are forbidden from a commit up to the tip
    for commit, its_parents in parents.items():
        pending = reaching.pop(commit, set())
        for parent in its_parents:
            if pending and parent in parents:
                still = pending & forbidden_at(parent)
                reaching.setdefault(parent, set()).update(still)
                for line in pending - still:
                    allowing.setdefault(line, set()).add(parent)
    return allowing
