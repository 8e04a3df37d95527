"""Where a missing file or folder went."""

import os
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from functools import cached_property
from posixpath import join, split, splitext

from git_pmem.entry.claims import Citation
from git_pmem.entry.paths import FileSet, covers, fixed_part
from git_pmem.entry.text import checksum
from git_pmem.errors import PmemError
from git_pmem.freshness.code import Checkout, require_time
from git_pmem.freshness.disk import Disk
from git_pmem.freshness.timeline import Timeline
from git_pmem.freshness.unstaged import UnstagedMoves
from git_pmem.git import history
from git_pmem.git.discover import find_root, head_commit, ignore_rules
from git_pmem.git.files import index_stamp, tracked_files
from git_pmem.git.history import Commit
from git_pmem.git.run import Git
from git_pmem.store.cache import Memo


class Renames:
    """Follows paths through the commits of a timeline, through git's index, and onto the disk."""

    def __init__(self, checkout: Checkout, timeline: Timeline) -> None:
        self._checkout, self._timeline = checkout, timeline
        self._unstaged = UnstagedMoves(checkout)

    def destination(self, path: str) -> str:
        """Return where a missing path has moved to. Empty if it was deleted, or never there."""
        found = self.last_place(path)
        if found and self._checkout.has(found):
            return found
        for committed in filter(None, [path, found]):
            moved = self._unstaged.destination(committed)
            if moved and self._checkout.has(moved):
                return moved
        return _with_other_suffix(self._checkout.git, path)

    def by_content(self, citation: Citation, digests: list[str]) -> str:
        """Where git has no history to ask: the one file of the same type with the cited content."""
        checkout, found = self._checkout, []
        if checkout.is_repository and not checkout.shallow_ends:
            return ""
        for file in checkout.files:
            require_time()
            if splitext(file)[1] != splitext(citation.path)[1]:
                continue
            if citation.lines:
                lines = checkout.lines(file)
                is_there = bool(lines and lines.find(citation.lines, digests))
            else:
                is_there = checkout.digest(Citation(file, "")) in digests
            if is_there:
                found.append(file)
        return found[0] if len(found) == 1 else ""

    def last_place(self, path: str) -> str:
        """Return where git's history last has the path, whatever is on the disk."""
        if not self._checkout.head:
            return ""
        key = "last place", path, index_stamp(self._checkout.root)
        return self._checkout.at_head.remember(
            key, lambda: self._of_file(path) or self._of_folder(path)
        )

    def _of_file(self, path: str) -> str:
        deletions, start = self._timeline.deletions, path
        steps = [] if path in self._staged else deletions.get(path, [])[:1]
        while steps:
            age, commit = steps[-1]
            path = self._renames_in(commit).get(path, "")
            steps = [step for step in deletions.get(path, []) if step[0] < age]
        path = self._staged.get(path, path)
        return "" if path == start else path

    def _of_folder(self, pattern: str) -> str:
        """A folder, or a glob's, has moved to where most of its files went."""
        folder, votes = fixed_part(pattern), Counter[str]()
        for old in sorted({*self._timeline.deletions, *self._staged}):
            if old.startswith(f"{folder}/") and covers(pattern, old):
                new, ending = self._of_file(old), old.removeprefix(folder)
                votes[new.removesuffix(ending) if new.endswith(ending) else ""] += 1
        for destination, count in votes.most_common(1):
            if destination and count * 2 > votes.total():
                return destination + pattern.removeprefix(folder)
        return ""

    @cached_property
    def _staged(self) -> dict[str, str]:
        return _departures(history.staged_changes(self._checkout.git, self._checkout.head))

    def _renames_in(self, commit: str) -> dict[str, str]:
        def find() -> dict[str, str]:
            require_time()
            return _departures(*history.changes_in(self._checkout.git, [commit], with_renames=True))

        return self._checkout.lasting.remember(("renames", commit), find)


def moved_paths(git: Git, paths: Collection[str], files: Sequence[str]) -> dict[str, str]:
    """Return the new place of each linked path that has moved, for a reader of `files`."""
    disk, found = Disk(git.directory), dict(_renamed(git, paths))
    stems = tuple(f"{splitext(file)[0]}." for file in files)
    for path in paths:
        if not path.startswith(stems) or path in found or disk.has(path):
            continue
        new = _with_other_suffix(git, path)
        if new:
            found[path] = new
    return {old: new for old, new in found.items() if not disk.has(old)}


def _departures(commit: Commit) -> dict[str, str]:
    """Each file that left its path, and where it went, if anywhere."""
    departures = {}
    for touch in commit.touches:
        if touch.renamed_to or touch.after is None:
            departures[touch.path] = touch.renamed_to or ""
    return departures


def _renamed(git: Git, paths: Collection[str]) -> dict[str, str]:
    """Every read of a file asks, so the answer is kept until git's index or HEAD changes."""

    def find() -> dict[str, str]:
        tracked = FileSet(tracked_files(git))
        with closing(Checkout(git)) as checkout:
            renames = Renames(checkout, Timeline(checkout))
            places = {path: renames.last_place(path) for path in paths if not tracked.has(path)}
        return {old: new for old, new in places.items() if new}

    root = git.directory
    with suppress(PmemError):  # then they come with their old paths, as far as we know
        if paths and find_root(root):
            memo = Memo(root, "moved", f"{head_commit(git)} {index_stamp(root)}")
            found = memo.remember(checksum("\n".join(sorted(paths))), find)
            memo.save()
            return found
    return {}


def _with_other_suffix(git: Git, path: str) -> str:
    """The one file beside a missing one that has its name with another suffix."""
    folder, name = split(path)
    stem, suffix = splitext(name)
    try:
        names = os.listdir(os.path.join(git.directory, folder)) if suffix else []
    except (OSError, ValueError):
        return ""
    others = [join(folder, each) for each in names if splitext(each)[0] == stem != each]
    others = [each for each in others if os.path.isfile(os.path.join(git.directory, each))]
    if others and find_root(git.directory):
        # What a build left is no successor, nor is a header that was there from the start.
        unrelated = set[str]()
        with suppress(PmemError):  # git will not look beyond a symbolic link
            unrelated.update(ignore_rules(git, others))
        if head_commit(git):
            unrelated.update(history.present_when_added(git, path, others))
        others = [each for each in others if each not in unrelated]
    return others[0] if len(others) == 1 else ""
