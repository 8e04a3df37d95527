"""The rules about the lines that a change adds to the code.

They differ only in what they take to be before it. `rules/added.py` says which lines are added.
"""

from collections.abc import Sequence
from functools import cache, partial

from git_pmem.check.states import Change, InCommit
from git_pmem.entry.entry import Entry
from git_pmem.entry.layout import FOLDER
from git_pmem.git.diff import changed_files, commits_before_push, folder_versions, pushed_commits
from git_pmem.git.history import merge_bases
from git_pmem.git.objects import open_objects
from git_pmem.git.run import Git
from git_pmem.rules.added import FileChange, added_violations
from git_pmem.rules.bans import Bans, Violation, violations
from git_pmem.rules.findings import Finding
from git_pmem.rules.lines import Line

_MAX_VIOLATIONS = 200  # more would not be read


def forbidden_on_branch(change: Change) -> list[Finding]:
    """Find what a branch has added since it left the base, unless the base has the same change."""
    return findings_of(_added_on_branch(change, change.after.constraints()))


def allowed_by_branch(change: Change) -> list[Finding]:
    """Name the added lines that pass only because the change also lifts a ban of the base."""
    now = change.after.constraints()
    changed = [entry for entry in change.before.constraints() if entry not in now]
    found = _added_on_branch(change, changed)
    still_refused = {each.line for each in violations(now, [each.line for each in found])}
    findings = []
    for line, entry, ban in found:
        if line not in still_refused:
            message = f"the base's '{entry.id}' would have refused this line, for `{ban}`"
            findings.append(Finding("constraint-changed", line.file, line.number, message))
    return findings[:_MAX_VIOLATIONS]


def _added_on_branch(change: Change, constraints: Sequence[Entry]) -> list[Violation]:
    git, base, tip = change.git, change.before.commit, change.after.commit
    if not constraints:
        return []
    forks = merge_bases(git, base, tip) or [base]
    found = forbidden_lines(git, constraints, forks, tip)
    if found and base not in forks:
        found = _in_both(found, _added(git, Bans(constraints), base, tip, only_in_place=True))
    return found


def forbidden_in_push(change: Change) -> list[Finding]:
    """Find what a push adds to all that the server has.

    A line that is older than its constraint passes, even if the server gets both at once.
    """
    git, tip = change.git, change.after.commit
    constraints = change.after.constraints()
    known = commits_before_push(git, tip) if constraints else None
    if known is None:
        return []
    found = forbidden_lines(git, constraints, known, tip)
    if not found:
        return []
    allowing = _last_allowing(change, known, [each.line for each in found])

    @cache
    def new_since(commit: str) -> set[Line]:
        return {each.line for each in forbidden_lines(git, constraints, [commit], tip)}

    younger = []
    for violation in found:
        line = violation.line
        if all(line in new_since(commit) for commit in allowing.get(line, ())):
            younger.append(violation)
    return findings_of(younger)


def forbidden_lines(
    git: Git, constraints: Sequence[Entry], parents: Sequence[str], new: str | None
) -> list[Violation]:
    """Find the forbidden lines that a commit adds, or with None git's index.

    A line must be new to every parent.
    """
    if not constraints:
        return []
    bans = Bans(constraints)
    olds: Sequence[str | None] = parents or (None,)
    first, *others = olds
    found = _added(git, bans, first, new)
    for parent in others:
        if found:
            found = _in_both(found, _added(git, bans, parent, new))
    return found


def findings_of(found: Sequence[Violation]) -> list[Finding]:
    return [violation.finding for violation in found[:_MAX_VIOLATIONS]]


def _added(
    git: Git, bans: Bans, old: str | None, new: str | None, only_in_place: bool = False
) -> list[Violation]:
    with open_objects(git) as reader:
        changes = []
        for path, old_id, new_id in changed_files(git, old, new):
            before = partial(reader.chunks, old_id) if old_id else None
            after = partial(reader.chunks, new_id) if new_id else None
            if old_id != new_id:
                changes.append(FileChange(path, before, after, old_id, new_id))
        return added_violations(bans, changes, only_in_place)


def _in_both(some: list[Violation], others: list[Violation]) -> list[Violation]:
    lines = {violation.line for violation in others}
    return [violation for violation in some if violation.line in lines]


def _last_allowing(change: Change, known: list[str], lines: list[Line]) -> dict[Line, set[str]]:
    """For each line, the pushed commits that allow it and have a child that forbids it."""
    git, tip = change.git, change.after.commit
    parents = pushed_commits(git, tip)
    versions = folder_versions(git, [*parents, *known], FOLDER)
    by_version: dict[str, set[Line]] = {}

    @cache
    def forbidden_by(constraints: tuple[Entry, ...]) -> set[Line]:
        return {each.line for each in violations(constraints, lines)}

    def forbidden_at(commit: str) -> set[Line]:
        if versions[commit] not in by_version:
            constraints = tuple(InCommit(change.repository, commit).constraints())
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
