"""Judging a commit, a rebase and a push.

The commit check reads the index, so these are taken from the disk.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache, cached_property
from typing import NamedTuple

from git_pmem.check import memory
from git_pmem.check.changes import Changes, misplaced_edits, moves_against_changes, vanished_entries
from git_pmem.check.code import (
    RelatedEntries,
    findings_of,
    forbidden_lines,
    forbidden_on_branch,
    touched_entries,
)
from git_pmem.check.memory import (
    Report,
    check_revision,
    enforced_in,
    link_findings,
    report_of,
    shared_in,
)
from git_pmem.entry.collection import Difference
from git_pmem.entry.entry import Entry
from git_pmem.entry.layout import (
    CONFIG,
    FILE_PATHS,
    FILES,
    FOLDER,
    LIBRARY,
    LIBRARY_PATH,
    LOCAL,
    PAGES,
    holds_entries,
    is_library_file,
)
from git_pmem.entry.paths import FileSet
from git_pmem.entry.text import count, count_entries, some_of
from git_pmem.freshness.disk import Disk
from git_pmem.git.diff import (
    commits_before_push,
    folder_versions,
    push_changes_folder,
    pushed_commits,
)
from git_pmem.git.files import begin_ignored_memory
from git_pmem.git.history import begin_unstaged_files, merge_bases, staged_paths
from git_pmem.git.merge import current_replay
from git_pmem.git.objects import (
    Objects,
    find_commit,
    merge_heads,
    open_objects,
    require_commit,
)
from git_pmem.git.tracked import TrackedFiles
from git_pmem.recall.status import memory_among, unread_entries
from git_pmem.rules.bans import Violation, violations
from git_pmem.rules.findings import Finding
from git_pmem.rules.lines import Line
from git_pmem.store.snapshot import Snapshot, enforced_constraints, first_with, shared_memories
from git_pmem.store.workspace import Workspace

_NOTES = 3


class OutsideGit:
    def __init__(self, disk: Snapshot, staged: TrackedFiles, ignored: list[str]) -> None:
        self._disk = disk
        self._places = {path.rstrip("/") for path in memory_among(ignored)}
        for name in staged.submodules():
            if name.split("/")[0] in ("", LIBRARY):
                self._places.add(f"{FOLDER}/{name}".rstrip("/"))

    def has(self, path: str) -> bool:
        parts = path.split("/")
        return any("/".join(parts[: end + 1]) in self._places for end in range(len(parts)))

    def bans(self) -> Iterator[Entry]:
        if not self._places:
            return
        layers = [self._disk, *shared_memories(self._disk)]
        # Without that setting, the index's library and shared memories are not read.
        lacks_setting = self.has(f"{FOLDER}/{CONFIG}")
        for ban in enforced_constraints(layers):
            owner = first_with(layers, ban.id) or self._disk
            paths = [owner.layer.display(copy.file) for copy in owner.catalogue.copies(ban.id)]
            if any(self.has(path) or (lacks_setting and path not in FILE_PATHS) for path in paths):
                yield ban

    def unreadable(self) -> Iterator[Finding]:
        """Give a notice of each fault in these files, since it may hide a ban."""
        for fault in self._disk.skipped() if self._places else ():
            name = fault.file.removeprefix(f"{FOLDER}/")
            if self.has(fault.file) and (holds_entries(name) or name == CONFIG):
                message = f"a ban may go unenforced here: {fault.message}"
                yield Finding("ignored-memory", name, fault.line, message, fault.hint)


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
            findings += memory.in_project(f for each in commit.shared for f in each.skipped())
            if findings or forbidden:
                report = memory.report_of(commit.after, findings)
            else:
                report = None
        return CommitCheck(report and report.with_findings(forbidden), commit.touched())


def _check_in_framework_run(workspace: Workspace) -> Report:
    """Check the memory when `pre-commit run` calls the hook.

    `pre-commit run` tells a hook of `--from-ref` and `--to-ref`, and of no other option.
    """
    revision = os.environ.get("PRE_COMMIT_TO_REF")
    if not revision:
        report = memory.check_working_tree(workspace)
        if not workspace.is_checkout:
            return report
        with ExitStack() as stack:
            return report.with_findings(_Commit(workspace, stack).forbidden())
    report = memory.check_revision(workspace, revision)
    if start := os.environ.get("PRE_COMMIT_FROM_REF"):
        git = workspace.git_here
        base, tip = require_commit(git, start), require_commit(git, revision)
        with open_objects(git) as objects:
            constraints = enforced_in(_at(workspace, objects, tip))
        return report.with_findings(findings_of(forbidden_on_branch(git, constraints, base, tip)))
    return report


class _Commit:
    def __init__(self, workspace: Workspace, stack: ExitStack) -> None:
        """`stack` closes the git processes that this starts."""
        objects = stack.enter_context(open_objects(workspace.git))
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
        missing = memory.missing_paths(self.after.catalogue, Disk(self._workspace.root).has)
        odd = [*memory.tracked_local(self._staged), *memory.submodules(self._staged)]
        others = [*odd, *memory.unfinished_write(self.disk), *missing, *others]
        findings = memory.all_findings(self.after, others, self.shared)
        if self.disk.has_library:  # it is on already, and `unstaged` has the better hint
            findings = [f for f in findings if f.rule != "unread-library" or f in others]
        return memory.report_with_plan(self.after, findings)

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
            yield from memory.missing_paths(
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


def check_replay(workspace: Workspace) -> Report | None:
    """What git's merging of one file at a time got wrong in the index. None where nothing did."""
    workspace.require_checkout()
    if (replay := current_replay(workspace.git)) is None:
        return None
    with open_objects(workspace.git) as objects:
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
