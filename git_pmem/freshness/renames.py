"""What digests cannot tell: where a missing file went, and since when an entry has said a thing."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import closing, suppress
from functools import cached_property, lru_cache
from posixpath import join, split, splitext
from typing import NamedTuple

from git_pmem.entry.claims import Citation
from git_pmem.entry.entry import Entry
from git_pmem.entry.layout import FILES, FOLDER, holds_entries
from git_pmem.entry.parse import VersionReader
from git_pmem.entry.paths import FileSet, covers, fixed_part
from git_pmem.entry.text import checksum
from git_pmem.errors import PmemError, UnreadableFileError
from git_pmem.freshness.code import Checkout, require_time
from git_pmem.freshness.disk import Disk
from git_pmem.git import history
from git_pmem.git.discover import find_root, head_commit, ignore_rules
from git_pmem.git.files import index_stamp, tracked_files
from git_pmem.git.history import Commit
from git_pmem.git.objects import object_ids
from git_pmem.git.run import Git
from git_pmem.store.cache import Memo

# Each file of entries that a commit changed, with its ids in each parent and after; and the other
# files that it deleted.
_Summary = tuple[list[tuple[str, tuple[str, ...], str]], list[str]]


class _Edit(NamedTuple):
    """What one commit did to one file of entries."""

    age: int  # how many commits are newer
    commit: str
    file: str
    before: tuple[str, ...]  # the file's id in each parent; empty where that lacks it


class Timeline:
    """It goes back to where the memory began. Only commits that are new are looked at again."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._reader = VersionReader()
        self._entries_in = lru_cache(2_000)(self._read)

    def first_commit(self, entry_id: str, file: str, is_same: Callable[[Entry], bool]) -> str:
        """The oldest commit since which the entry has passed the test. Empty if HEAD's does not."""
        commit, age = "", -1
        places = [(file, self._committed_files.get(file, ""))]
        if entry_id not in self._entries_in(places[0][1]):  # it has moved since
            places = [each for each in self._committed_files.items() if self._has_left(each[0])]
        while True:
            for file, blob in places:
                entry = self._entries_in(blob).get(entry_id)
                edit = next((e for e in self._edits.get((file, blob), ()) if e.age > age), None)
                if entry and edit and is_same(entry):
                    break
            else:
                return commit
            commit, age = edit.commit, edit.age
            places = [(file, blob) for blob in edit.before]
            if not any(entry_id in self._entries_in(blob) for blob in edit.before):
                edited = self._summaries[commit][0]
                places = [(name, blob) for name, blobs, _ in edited for blob in blobs if blob]

    def age(self, commit: str) -> int:
        return self._ages[commit]

    @cached_property
    def deletions(self) -> dict[str, list[tuple[int, str]]]:
        """For each path, the age and the id of the commits that deleted it, the newest first."""
        found: dict[str, list[tuple[int, str]]] = {}
        for age, (commit, (_, deleted)) in enumerate(self._summaries.items()):
            for path in deleted:
                found.setdefault(path, []).append((age, commit))
        return found

    def _has_left(self, file: str) -> bool:
        return file in FILES or not os.path.lexists(os.path.join(self._checkout.root, FOLDER, file))

    def _read(self, blob: str) -> dict[str, Entry]:
        try:
            text = self._checkout.objects.blob(blob).decode() if blob else ""
        except (UnreadableFileError, UnicodeDecodeError):
            return {}  # as every reader saw it then
        return {entry.id: entry for entry in reversed(self._reader.entries(text))}

    @cached_property
    def _committed_files(self) -> dict[str, str]:
        items = self._checkout.objects.files(self._checkout.head).items
        return {name: blob.oid for name, blob in items.items() if holds_entries(name)}

    @cached_property
    def _ages(self) -> dict[str, int]:
        return {commit: age for age, commit in enumerate(self._summaries)}

    @cached_property
    def _edits(self) -> dict[tuple[str, str], list[_Edit]]:
        """The edits that gave a file each content, the newest first."""
        found: dict[tuple[str, str], list[_Edit]] = {}
        for age, (commit, (files, _)) in enumerate(self._summaries.items()):
            for file, before, after in files:
                found.setdefault((file, after), []).append(_Edit(age, commit, file, before))
        return found

    @cached_property
    def _summaries(self) -> dict[str, _Summary]:
        """What each commit changed, the newest first."""
        checkout = self._checkout
        # The ends of a shallow clone change what a first commit adds.
        memo = Memo(checkout.root, "timeline", " ".join(sorted(checkout.shallow_ends)))
        tip, walked, known = memo.get("commits") or ("", [], {})
        if tip != checkout.head:
            known = dict(known)
            try:
                tip, walked = checkout.head, self._walk(known)
            finally:  # a walk that is cut off has still made progress
                memo.put("commits", (tip, walked, known))
                memo.save()
        return {commit: known[commit] for commit in walked}

    def _walk(self, known: dict[str, _Summary]) -> list[str]:
        git, walked = self._checkout.git, []
        with closing(history.stretches(git, self._checkout.head)) as stretches:
            for commits in stretches:
                if new := [commit for commit in commits if commit not in known]:
                    require_time()
                    known.update((each.id, _summary(each)) for each in history.changes_in(git, new))
                walked += commits
                is_quiet = not any(known[commit][0] for commit in commits)
                if is_quiet and not any(object_ids(git, [f"{c}:{FOLDER}" for c in commits])):
                    break
        return walked


def _summary(commit: Commit) -> _Summary:
    files, deleted = [], []
    for path, before, after, _ in commit.touches:
        name = path.removeprefix(f"{FOLDER}/")
        if name != path and holds_entries(name):
            ids = [blob.oid if blob and blob.is_regular else "" for blob in (*before, after)]
            files.append((name, tuple(ids[:-1]), ids[-1]))
        elif after is None and len(before) == 1:
            deleted.append(path)
    return files, deleted


class Renames:
    def __init__(self, checkout: Checkout, timeline: Timeline) -> None:
        self._checkout, self._timeline = checkout, timeline

    def destination(self, path: str) -> str:
        """Return where a missing path has moved to, or an empty string if it was deleted or never
        there.
        """
        found = self.last_place(path)
        if found and self._checkout.has(found):
            return found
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
        """Return where a folder has moved to.

        A folder, or a glob's, has moved to where most of its files went.
        """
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


def _departures(commit: Commit) -> dict[str, str]:
    """Each file that left its path, and where it went, if anywhere."""
    touches = (touch for touch in commit.touches if touch.renamed_to or touch.after is None)
    return {touch.path: touch.renamed_to or "" for touch in touches}


def moved_paths(git: Git, paths: Collection[str], files: Sequence[str]) -> dict[str, str]:
    """Return the new place of each linked path that has moved, for a reader of `files`."""
    disk, found = Disk(git.directory), dict(_renamed(git, paths))
    stems = tuple(f"{splitext(file)[0]}." for file in files)
    for path in paths:
        is_candidate = path.startswith(stems) and path not in found and not disk.has(path)
        if is_candidate and (new := _with_other_suffix(git, path)):
            found[path] = new
    return {old: new for old, new in found.items() if not disk.has(old)}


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
