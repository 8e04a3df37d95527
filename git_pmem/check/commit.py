"""A commit that is being made, and the rules that only it needs.

Its memory is read from git's index. These rules also look at the disk, for what it leaves out.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

from git_pmem.check.changes import misplaced_by_merge
from git_pmem.check.forbidden import findings_of, forbidden_lines
from git_pmem.check.memory import in_project, ties_to_nothing
from git_pmem.check.states import Change, Changes, InCommit, Merge, Repository, Staged
from git_pmem.check.touched import RelatedEntries, touched_entries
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
from git_pmem.git.files import begin_ignored_memory
from git_pmem.git.history import begin_unstaged_files, merge_bases, staged_paths
from git_pmem.git.objects import find_commit, merge_heads
from git_pmem.git.tracked import TrackedFiles
from git_pmem.recall.status import library_off, memory_among, unread_entries
from git_pmem.rules.findings import Finding
from git_pmem.store.snapshot import Snapshot, enforced_constraints, first_with, shared_memories

_NOTES = 3


class Commit(Change):
    """The change from HEAD to git's index."""

    def __init__(self, repository: Repository) -> None:
        git = repository.git
        self.disk = Snapshot(repository.workspace.project)
        # These two listings run beside the rest.
        self.unstaged_files: Callable[[], list[str]] = list
        if self.disk.reads(LIBRARY):
            self.unstaged_files = begin_unstaged_files(git, LIBRARY_PATH)
        ignored = begin_ignored_memory(git)

        after = Staged(repository)
        before = InCommit(repository, find_commit(git, "HEAD"))
        # The few differences are quicker to list than all that HEAD has.
        if before.commit:
            self._differing = repository.objects.before_staging(before.commit)
        else:
            self._differing = dict.fromkeys(after.files.items)
        before.files = after.files.with_items(self._differing)
        super().__init__(before, after)

        self._outside_git = {path.rstrip("/") for path in memory_among(ignored())}
        for name in after.files.submodules():
            if name.split("/")[0] in ("", LIBRARY):
                self._outside_git.add(f"{FOLDER}/{name}".rstrip("/"))

    def merge_under_way(self) -> Merge | None:
        heads = merge_heads(self.git)
        if not heads:
            return None
        ancestors = merge_bases(self.git, "HEAD", heads[0])
        base = self.repository.memory_at(ancestors[0] if ancestors else None)
        return Merge.of(base, self.before.memory, self.repository.memory_at(heads[0]))

    @property
    def names(self) -> list[str]:
        """What the commit changes in the memory's folder."""
        return list(self._differing)

    @property
    def changes_memory(self) -> bool:
        for name in self._differing:
            if self._counts(name, self.after.files) or self._counts(name, self.before.files):
                return True
        return False

    @cached_property
    def entries(self) -> Changes:
        return super().entries if self.changes_memory else {}

    @cached_property
    def paths(self) -> list[str]:
        """What the commit changes, where there are entries that could be tied to it."""
        return staged_paths(self.git) if self.after.memory.catalogue.ids else []

    @property
    def has_memory_outside_git(self) -> bool:
        return bool(self._outside_git)

    def is_outside_git(self, path: str) -> bool:
        """Whether git ignores this part of the memory, or has it as a submodule."""
        while path and path not in self._outside_git:
            path = path.rpartition("/")[0]
        return bool(path)

    def touched(self) -> RelatedEntries:
        """Return the constraints and bugs that the changed files have."""
        changed, kinds = dict.fromkeys(self.paths, ""), ("constraint", "bug")
        return touched_entries(self.git, self.after.memory, changed, _NOTES, kinds)

    def _counts(self, name: str, side: TrackedFiles) -> bool:
        """Whether the path can change a report. `git add -N` leaves empty ones in the index."""
        if name not in side.items or side.items[name].is_empty or not self.after.memory.reads(name):
            return False
        folder = name.partition("/")[0]
        if folder in (PAGES, LIBRARY):
            return not side.items[name].is_regular or name.lower().endswith(".md")
        return folder in ("", LOCAL) or name in (*FILES, CONFIG)


def forbidden_in_commit(commit: Commit) -> list[Finding]:
    constraints = commit.after.constraints()
    for ban in _bans_outside_git(commit):
        if ban not in constraints:
            constraints.append(ban)
    if not constraints:
        return []
    parents = [commit.before.commit] if commit.before.commit else []
    parents += merge_heads(commit.git)
    return findings_of(forbidden_lines(commit.git, constraints, parents, None))


def library_never_turned_on(commit: Commit) -> Iterator[Finding]:
    """Tell of an unread library. If it is on in the working tree, `unstaged_library` tells."""
    if not commit.disk.reads(LIBRARY):
        yield from library_off(commit.after.memory)


def unstaged_library(commit: Commit) -> Iterator[Finding]:
    """Give a notice of library files and settings that the commit leaves out.

    New files are untracked, so `git commit -a` leaves them behind.
    """
    paths = commit.unstaged_files()
    if commit.is_outside_git(f"{FOLDER}/{CONFIG}") and not commit.after.files.items:
        return  # the whole memory is kept out of git
    files = []
    for path in paths:
        name = path.removeprefix(f"{FOLDER}/")
        if is_library_file(name):
            files.append(name.removeprefix(f"{LIBRARY}/"))
    if files:
        message = f"this commit leaves out {count(len(files), 'library file')}"
        yield Finding("unstaged-entry", LIBRARY, 1, f"{message}: {some_of(files, 5)}")
    unread = unread_entries(commit.after.memory) if commit.disk.reads(LIBRARY) else 0
    if unread:
        message = "this commit leaves out the setting that turns the library on, "
        message += f"so no clone reads its {count_entries(unread)}"
        remedy = f"run `git add --force {FOLDER}/{CONFIG}`, and commit that too"
        yield Finding("unread-library", CONFIG, 1, message, remedy, amount=unread)


def unstaged_moves(commit: Commit) -> Iterator[Finding]:
    """Find entries that leave a file in this commit, and whose new file stays out of it."""
    if not commit.disk.reads(LIBRARY):
        return
    for old, new in commit.entries.values():
        if new or not old:
            continue
        copies = commit.disk.catalogue.copies(old.entry.id)
        if copies and copies[0].file != old.file:
            message = f"this commit takes '{old.entry.id}' out of {old.file}, and would "
            message += "lose it: its move to this file is not staged"
            yield Finding("unstaged-move", copies[0].file, copies[0].line, message)


def misplaced_in_library(commit: Commit) -> Iterator[Finding]:
    """Look for misplaced edits where git can cause them: the core's files are never renamed."""
    if commit.merge and commit.after.memory.reads(LIBRARY):
        yield from misplaced_by_merge(commit)


def faults_outside_git(commit: Commit) -> Iterator[Finding]:
    """Give a notice of each fault in memory that git does not track, since it may hide a ban."""
    if not commit.has_memory_outside_git:
        return
    for fault in commit.disk.skipped():
        name = fault.file.removeprefix(f"{FOLDER}/")
        if commit.is_outside_git(fault.file) and (holds_entries(name) or name == CONFIG):
            message = f"a ban may go unenforced here: {fault.message}"
            yield Finding("ignored-memory", name, fault.line, message, fault.hint)


def broken_ties(commit: Commit) -> Iterator[Finding]:
    """Warn of the tied paths that this commit deletes or renames."""
    is_there = commit.after.has_tied_path
    gone = [path for path in commit.paths if not is_there(path)]
    if gone:
        leaves = FileSet(gone).has
        catalogue = commit.after.memory.catalogue
        yield from ties_to_nothing(catalogue, lambda path: not leaves(path) or is_there(path))


def unread_shared(commit: Commit) -> Iterator[Finding]:
    for memory in commit.after.shared:
        yield from in_project(memory.skipped())


def _bans_outside_git(commit: Commit) -> Iterator[Entry]:
    if not commit.has_memory_outside_git:
        return
    layers = [commit.disk, *shared_memories(commit.disk)]
    # Without that setting, the index's library and shared memories are not read.
    lacks_setting = commit.is_outside_git(f"{FOLDER}/{CONFIG}")
    for ban in enforced_constraints(layers):
        owner = first_with(layers, ban.id) or commit.disk
        for copy in owner.catalogue.copies(ban.id):
            path = owner.layer.display(copy.file)
            if commit.is_outside_git(path) or (lacks_setting and path not in FILE_PATHS):
                yield ban
                break
