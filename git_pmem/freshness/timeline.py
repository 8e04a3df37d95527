"""The history of entries in git: what a commit did to them, and since when one has said a thing.

`entry_edits` and `EntryReader` are the one way from a commit to its entries. The log and `restore`
go through every commit with `changes_of`. A `Timeline` follows a single entry, on a hook's time.
"""

import os
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import cached_property, lru_cache
from typing import NamedTuple

from git_pmem.entry.collection import NO_LINE, Difference, Located, differences
from git_pmem.entry.entry import Entry
from git_pmem.entry.layout import FILES, FOLDER, holds_entries
from git_pmem.entry.parse import VersionReader
from git_pmem.errors import UnreadableFileError
from git_pmem.freshness.code import Checkout, require_time
from git_pmem.git.history import Commit, changes_in, stretches
from git_pmem.git.objects import Objects, object_ids
from git_pmem.git.tracked import Blob
from git_pmem.store.cache import Memo

# What a commit did to a file of entries: its name, its id in each parent, and its id after. An id
# is empty where there is no such file. These are plain tuples, so that a memo can keep them.
Edit = tuple[str, tuple[str, ...], str]
_Summary = tuple[list[Edit], list[str]]  # of a commit: its edits, and the other files it deleted
_Place = tuple[str, str]  # a file's name and id


def _file_id(blob: Blob | None) -> str:
    return blob.oid if blob and blob.is_regular else ""


def entry_edits(commit: Commit) -> list[Edit]:
    edits = []
    for path, before, after, _ in commit.touches:
        if _holds_entries(path):
            name = path.removeprefix(f"{FOLDER}/")
            old_ids = tuple(_file_id(blob) for blob in before)
            edits.append((name, old_ids, _file_id(after)))
    return edits


class EntryReader:
    """Reads committed files of entries. With `only`, a file that lacks that id counts as empty."""

    def __init__(self, objects: Objects, only: str | None = None) -> None:
        self._objects, self._only = objects, only
        self._parser = VersionReader()
        self._located = lru_cache(32)(self._locate)  # one commit's parent is the next one read

    def entries(self, oid: str) -> list[Entry]:
        try:
            text = self._objects.blob(oid).decode() if oid else ""
        except (UnreadableFileError, UnicodeDecodeError):
            return []  # as every reader saw it then
        if self._only and self._only not in text and "\\[" not in text:  # or it may be escaped
            return []
        return self._parser.entries(text)

    def changes_of(self, commit: Commit) -> list[Difference]:
        """Return a commit's changes to entries. A merge has those that none of its parents had."""
        edits = entry_edits(commit)
        if not edits:
            return []
        after = self._state([(file, oid) for file, _, oid in edits])
        parents = []
        for number in range(len(edits[0][1])):
            parents.append(self._state([(file, before[number]) for file, before, _ in edits]))
        first, *others = parents
        changes = []
        for difference in differences(first, after):
            is_own = all(other.get(difference.id) != difference.new for other in others)
            if is_own and self._only in (None, difference.id):
                changes.append(difference)
        return changes

    def _state(self, places: list[_Place]) -> dict[str, Located]:
        state: dict[str, Located] = {}
        for file, oid in places:
            if oid:
                state |= self._located(file, oid)
        return state

    def _locate(self, file: str, oid: str) -> dict[str, Located]:
        return {entry.id: Located(entry, file, NO_LINE) for entry in self.entries(oid)}


class _Origin(NamedTuple):
    """A commit that gave a file of entries some content."""

    age: int  # how many commits are newer
    commit: str
    before: tuple[str, ...]  # the file's id in each parent


class Timeline:
    """HEAD's commits, back to where the memory began. Only new ones are looked at again."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._reader = EntryReader(checkout.objects)
        self._entries_in = lru_cache(2_000)(self._first_copies)
        self._places_before = lru_cache(32)(self._earlier_places)  # an import is one large commit

    def first_commit(self, entry_id: str, file: str, is_same: Callable[[Entry], bool]) -> str:
        """The oldest commit since which the entry has passed the test. Empty if HEAD's does not."""
        commit, age = "", -1
        places = [(file, _file_id(self._committed_files.get(file)))]
        if entry_id not in self._entries_in(places[0][1]):  # it has moved since
            places = []
            for name, blob in self._committed_files.items():
                if holds_entries(name) and self._has_left(name):
                    places.append((name, blob.oid))
        while True:
            for file, oid in places:
                entry = self._entries_in(oid).get(entry_id)
                origin = self._origin((file, oid), older_than=age)
                if entry and origin and is_same(entry):
                    break
            else:
                return commit
            commit, age = origin.commit, origin.age
            places = [(file, oid) for oid in origin.before]
            if not any(entry_id in self._entries_in(oid) for oid in origin.before):
                places = self._places_before(commit)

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

    def _earlier_places(self, commit: str) -> list[_Place]:
        places = []
        for file, before, _ in self._summaries[commit][0]:
            places += [(file, oid) for oid in before if oid]
        return places

    def _first_copies(self, oid: str) -> dict[str, Entry]:
        return {entry.id: entry for entry in reversed(self._reader.entries(oid))}

    def _origin(self, place: _Place, older_than: int) -> _Origin | None:
        for origin in self._origins.get(place, ()):
            if origin.age > older_than:
                return origin
        return None

    @cached_property
    def _committed_files(self) -> Mapping[str, Blob]:
        return self._checkout.objects.files(self._checkout.head).items

    @cached_property
    def _ages(self) -> dict[str, int]:
        return {commit: age for age, commit in enumerate(self._summaries)}

    @cached_property
    def _origins(self) -> dict[_Place, list[_Origin]]:
        """The commits that gave a file each content, the newest first."""
        found: dict[_Place, list[_Origin]] = {}
        for age, (commit, (edits, _)) in enumerate(self._summaries.items()):
            for file, before, after in edits:
                found.setdefault((file, after), []).append(_Origin(age, commit, before))
        return found

    @cached_property
    def _summaries(self) -> dict[str, _Summary]:
        """What each commit changed, the newest first."""
        checkout = self._checkout
        scope = " ".join(sorted(checkout.shallow_ends))  # which change what a first commit adds
        memo = Memo(checkout.root, "timeline", scope)
        tip, walked, known = memo.get("walk") or ("", [], {})
        if tip != checkout.head:
            known = dict(known)  # or the memo would see no change
            try:
                tip, walked = checkout.head, self._walk(known)
            finally:  # a walk that is cut off has still made progress
                memo.put("walk", (tip, walked, known))
                memo.save()
        return {commit: known[commit] for commit in walked}

    def _walk(self, known: dict[str, _Summary]) -> list[str]:
        """Return the commits since the memory began, and add to `known` those that it lacks."""
        git, walked = self._checkout.git, []
        with closing(stretches(git, self._checkout.head)) as history:
            for commits in history:
                new = [commit for commit in commits if commit not in known]
                if new:
                    require_time()
                    for each in changes_in(git, new):
                        known[each.id] = entry_edits(each), _deleted_code(each)
                walked += commits
                if any(known[commit][0] for commit in commits):
                    continue
                if not any(object_ids(git, [f"{commit}:{FOLDER}" for commit in commits])):
                    break
        return walked


def _holds_entries(path: str) -> bool:
    name = path.removeprefix(f"{FOLDER}/")
    return name != path and holds_entries(name)


def _deleted_code(commit: Commit) -> list[str]:
    deleted = []
    for path, before, after, _ in commit.touches:
        if after is None and len(before) == 1 and not _holds_entries(path):
            deleted.append(path)
    return deleted
