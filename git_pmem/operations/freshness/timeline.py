"""What digests cannot tell: where a deleted file went, and since when an entry has said a thing."""

import marshal
import os
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from git_pmem.errors import UnreadableFileError
from git_pmem.memory.entry import Entry
from git_pmem.memory.layout import FILES, FOLDER, holds_entries
from git_pmem.memory.syntax.versions import VersionReader
from git_pmem.operations.freshness.checkout import Checkout, require_time
from git_pmem.repo import walk
from git_pmem.repo.history import Commit
from git_pmem.store.state import cache
from git_pmem.store.state.places import checkout_cache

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
        path = os.path.join(checkout_cache(checkout.root, "memo"), "timeline")
        scope = " ".join(sorted(checkout.shallow_ends))  # which change what a first commit adds
        packed = (cache.load(path) or {}).get(scope)
        tip, walked, known = marshal.loads(packed) if packed else ("", [], {})
        if tip != checkout.head:
            try:
                tip, walked = checkout.head, self._walk(known)
            finally:  # a walk that is cut off has still made progress
                with suppress(OSError):
                    cache.make_folder(os.path.dirname(path))
                cache.save(path, {scope: marshal.dumps((tip, walked, known))})
        return {commit: known[commit] for commit in walked}

    def _walk(self, known: dict[str, _Summary]) -> list[str]:
        git, walked = self._checkout.git, []
        with closing(walk.stretches(git, self._checkout.head)) as stretches:
            for commits in stretches:
                if new := [commit for commit in commits if commit not in known]:
                    require_time()
                    known.update((each.id, _summary(each)) for each in walk.changes_in(git, new))
                walked += commits
                is_quiet = not any(known[commit][0] for commit in commits)
                if is_quiet and not any(walk.object_ids(git, [f"{c}:{FOLDER}" for c in commits])):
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
