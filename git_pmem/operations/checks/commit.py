"""Judging the commit that is being made."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import cached_property
from typing import NamedTuple

from git_pmem.memory.difference import Difference
from git_pmem.memory.layout import (
    CONFIG,
    FILES,
    FOLDER,
    LIBRARY,
    LIBRARY_PATH,
    LOCAL,
    PAGES,
    is_library_file,
)
from git_pmem.memory.paths import FileSet
from git_pmem.memory.rules.changes import (
    Changes,
    misplaced_edits,
    moves_against_changes,
    vanished_entries,
)
from git_pmem.memory.rules.findings import Finding
from git_pmem.memory.text import count, count_entries, some_of
from git_pmem.operations.checks import check
from git_pmem.operations.checks.check import Report
from git_pmem.operations.checks.code import (
    RelatedEntries,
    findings_of,
    forbidden_lines,
    forbidden_on_branch,
    touched_entries,
)
from git_pmem.operations.checks.links import link_findings
from git_pmem.operations.checks.outside_git import OutsideGit
from git_pmem.operations.checks.shared import enforced_in, shared_in
from git_pmem.operations.freshness.disk import Disk
from git_pmem.operations.lookup.unread import unread_entries
from git_pmem.repo.code import begin_ignored_memory
from git_pmem.repo.history import begin_unstaged_files, merge_bases, staged_paths
from git_pmem.repo.objects import ProgramObjects, find_commit, merge_heads, require_commit
from git_pmem.repo.tracked import Objects, TrackedFiles
from git_pmem.store.snapshot import Snapshot, enforced_constraints
from git_pmem.store.workspace import Workspace

_NOTES = 3


class CommitCheck(NamedTuple):
    report: Report | None  # None where there is nothing to say
    touched: RelatedEntries = (
        RelatedEntries()
    )  # the constraints and bugs that the changed files have


def check_staged(workspace: Workspace) -> Report:
    workspace.require_checkout()
    with ExitStack() as stack:
        commit = _Commit(workspace, stack)
        others = link_findings(commit.after, commit.shared, Disk(workspace.root).has)
        others += commit.outside.unreadable()
        if commit.disk.has_library:
            others += [*commit.left_behind(), *commit.unstaged()]
        return commit.judged(others).with_findings(commit.forbidden())


def check_in_hook(workspace: Workspace) -> CommitCheck:
    if "GIT_INDEX_FILE" not in os.environ:  # git sets it for a commit; `pre-commit run` does not
        return CommitCheck(_check_in_framework_run(workspace))
    with ExitStack() as stack:
        commit = _Commit(workspace, stack)
        findings = [*commit.merge_findings(), *commit.unstaged(), *commit.outside.unreadable()]
        forbidden = commit.forbidden()
        if commit.changes_memory:
            lost = [*vanished_entries(commit.changes.values()), *commit.left_behind()]
            report: Report | None = commit.judged([*lost, *findings])
        else:  # only a forbidden line can stop it: our side's memory stays as it was
            findings += commit.broken_ties()
            findings += check.in_project(f for each in commit.shared for f in each.skipped())
            if findings or forbidden:
                report = check.report_of(commit.after, findings)
            else:
                report = None
        return CommitCheck(report and report.with_findings(forbidden), commit.touched())


def _check_in_framework_run(workspace: Workspace) -> Report:
    """Check the memory when `pre-commit run` calls the hook.

    `pre-commit run` tells a hook of `--from-ref` and `--to-ref`, and of no other option.
    """
    revision = os.environ.get("PRE_COMMIT_TO_REF")
    if not revision:
        report = check.check_working_tree(workspace)
        if not workspace.is_checkout:
            return report
        with ExitStack() as stack:
            return report.with_findings(_Commit(workspace, stack).forbidden())
    report = check.check_revision(workspace, revision)
    if start := os.environ.get("PRE_COMMIT_FROM_REF"):
        git = workspace.git_here
        base, tip = require_commit(git, start), require_commit(git, revision)
        with closing(ProgramObjects(git)) as objects:
            constraints = enforced_in(_at(workspace, objects, tip))
        return report.with_findings(findings_of(forbidden_on_branch(git, constraints, base, tip)))
    return report


class _Commit:
    def __init__(self, workspace: Workspace, stack: ExitStack) -> None:
        """`stack` closes the git processes that this starts."""
        objects = stack.enter_context(closing(ProgramObjects(workspace.git)))
        self._workspace, self._objects = workspace, objects
        self.disk = Snapshot(workspace.project)
        git, has_library = workspace.git, self.disk.has_library
        self._unstaged = begin_unstaged_files(git, LIBRARY_PATH) if has_library else list
        ignored = begin_ignored_memory(git)
        self._staged = objects.staged()
        self._tip = head = find_commit(git, "HEAD")
        if head:
            self._differing = objects.before_staging(head)
        else:
            self._differing = dict.fromkeys(self._staged.items)
        self._head = self._staged.with_items(self._differing)
        self.before = Snapshot(workspace.project, self._head)
        self.after = Snapshot(workspace.project, self._staged)
        self.shared = stack.enter_context(shared_in(self.after))
        self.outside = OutsideGit(self.disk, self._staged, ignored())

    @property
    def changes_memory(self) -> bool:
        sides = (self._staged, self._head)
        return any(self._counts(name, side) for name in self._differing for side in sides)

    @cached_property
    def changes(self) -> Changes:
        if not self.changes_memory:
            return {}
        return self.after.catalogue.changes_since(self.before.catalogue)

    def judged(self, others: list[Finding]) -> Report:
        missing = check.missing_paths(self.after.catalogue, Disk(self._workspace.root).has)
        odd = [*check.tracked_local(self._staged), *check.submodules(self._staged)]
        others = [*odd, *check.unfinished_write(self.disk), *missing, *others]
        findings = check.all_findings(self.after, others, self.shared)
        if self.disk.has_library:  # it is on already, and `unstaged` has the better hint
            findings = [f for f in findings if f.rule != "unread-library" or f in others]
        return check.report_with_plan(self.after, findings)

    def forbidden(self) -> list[Finding]:
        git, constraints = self._workspace.git, enforced_constraints([self.after, *self.shared])
        constraints += [ban for ban in self.outside.bans() if ban not in constraints]
        parents = [*filter(None, [self._tip]), *(merge_heads(git) if constraints else ())]
        return findings_of(forbidden_lines(git, constraints, parents, None))

    @cached_property
    def _paths(self) -> list[str]:
        """What the commit changes, where there are entries that could be tied to it."""
        if self.after.catalogue.ids:
            return staged_paths(self._workspace.git)
        return []

    def broken_ties(self) -> Iterator[Finding]:
        """Warn of the tied paths that this commit deletes or renames."""
        disk = Disk(self._workspace.root)
        if gone := [path for path in self._paths if not disk.has(path)]:
            leaves = FileSet(gone).has
            yield from check.missing_paths(
                self.after.catalogue, lambda path: not leaves(path) or disk.has(path)
            )

    def touched(self) -> RelatedEntries:
        git, changed = self._workspace.git, dict.fromkeys(self._paths, "")
        return touched_entries(git, self.after, changed, _NOTES, kinds=("constraint", "bug"))

    def left_behind(self) -> Iterator[Finding]:
        """Entries that leave a file in this commit, and whose new file stays out of it."""
        gone = [old for old, new in self.changes.values() if old and not new]
        if not gone or not self.disk.has_library:
            return
        for old in gone:
            copies = self.disk.catalogue.copies(old.entry.id)
            if copies and copies[0].file != old.file:
                message = f"this commit takes '{old.entry.id}' out of {old.file}, and would "
                message += "lose it: its move to this file is not staged"
                yield Finding("unstaged-move", copies[0].file, copies[0].line, message)

    def unstaged(self) -> Iterator[Finding]:
        """Give a notice of library files and settings that the commit leaves out.

        New files are untracked, so `git commit -a` leaves them behind.
        """
        paths = self._unstaged()
        if self.outside.has(f"{FOLDER}/{CONFIG}") and not self._staged.items:
            return  # the whole memory is kept out of git
        names = filter(is_library_file, (path.removeprefix(f"{FOLDER}/") for path in paths))
        if files := [name.removeprefix(f"{LIBRARY}/") for name in names]:
            message = f"this commit leaves out {count(len(files), 'library file')}"
            yield Finding("unstaged-entry", LIBRARY, 1, f"{message}: {some_of(files, 5)}")
        if self.disk.has_library and (unread := unread_entries(self.after)):
            message = "this commit leaves out the setting that turns the library on, "
            message += f"so no clone reads its {count_entries(unread)}"
            remedy = f"run `git add --force {FOLDER}/{CONFIG}`, and commit that too"
            yield Finding("unread-library", CONFIG, 1, message, remedy)

    def merge_findings(self) -> Iterator[Finding]:
        git = self._workspace.git
        if (other := next(iter(merge_heads(git)), None)) is None:
            return
        ancestor = next(iter(merge_bases(git, "HEAD", other)), None)
        base, theirs = (_at(self._workspace, self._objects, c) for c in (ancestor, other))
        result, brought = self.after.catalogue, theirs.catalogue.changes_since(base.catalogue)
        # Those that the other branch added, as after `git checkout --ours`.
        yield from vanished_entries(
            Difference(new, None)
            for entry_id, (old, new) in brought.items()
            if not old and entry_id not in result and entry_id not in result.unreadable
        )
        ours = self.before.catalogue.changes_since(base.catalogue)
        yield from moves_against_changes(ours, brought, result.ids)
        if self.after.has_library:
            yield from misplaced_edits(ours, brought, result.changes_since(base.catalogue)).values()

    def _counts(self, name: str, side: TrackedFiles) -> bool:
        """Whether the path can change a report. `git add -N` leaves empty ones in the index."""
        if name not in side.items or side.items[name].is_empty:
            return False
        folder = name.partition("/")[0]
        if folder == LIBRARY and not self.after.has_library:
            return False
        if folder in (PAGES, LIBRARY):
            return not side.items[name].is_regular or name.lower().endswith(".md")
        return folder in ("", LOCAL) or name in (*FILES, CONFIG)


def _at(workspace: Workspace, objects: Objects, commit: str | None) -> Snapshot:
    return Snapshot(workspace.project, objects.files(commit))
