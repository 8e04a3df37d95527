"""The one walk through history: what each commit did to the memory, and which files it deleted."""

import marshal
import os
from contextlib import closing, suppress
from functools import cached_property
from typing import NamedTuple

from git_pmem.memory.layout import FOLDER, holds_entries
from git_pmem.operations.freshness.checkout import Checkout, require_time
from git_pmem.repo import walk
from git_pmem.repo.history import Commit
from git_pmem.store.state import cache
from git_pmem.store.state.places import checkout_cache

# A commit's time; each file of entries that it changed, with its ids in each parent and after; and
# the other files that it deleted.
_Summary = tuple[int, list[tuple[str, tuple[str, ...], str]], list[str]]


class FileEdit(NamedTuple):
    """What one commit did to one file of entries."""

    age: int  # how many commits are newer
    commit: str
    time: int
    file: str
    before: tuple[str, ...]  # the file's id in each parent; empty where that lacks it
    after: str


class Timeline:
    """What each commit did to the memory's files.

    It goes back to where the memory began. Only commits that are new are looked at again.
    """

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout

    @cached_property
    def committed_files(self) -> dict[str, str]:
        """The id of each file of entries in HEAD. This needs no walk."""
        git, head = self._checkout.git, self._checkout.head
        found = walk.objects_below(git, head, FOLDER).items() if head else ()
        named = ((path.removeprefix(f"{FOLDER}/"), blob) for path, blob in found)
        return {name: blob for name, blob in named if holds_entries(name)}

    def edit_that_made(self, file: str, blob: str, older_than: int = -1) -> FileEdit | None:
        """Return the newest edit that gave the file this content."""
        edits = self._edits_by_result.get((file, blob), [])
        return next((edit for edit in edits if edit.age > older_than), next(iter(edits), None))

    def edits_in(self, commit: str) -> list[FileEdit]:
        return self._edits[commit]

    @cached_property
    def deletions(self) -> dict[str, list[tuple[int, str]]]:
        """For each path, the age and the id of the commits that deleted it, the newest first."""
        found: dict[str, list[tuple[int, str]]] = {}
        for age, (commit, (_, _, deleted)) in enumerate(self._summaries.items()):
            for path in deleted:
                found.setdefault(path, []).append((age, commit))
        return found

    @cached_property
    def _edits(self) -> dict[str, list[FileEdit]]:
        return {
            commit: [FileEdit(age, commit, time, *each) for each in files]
            for age, (commit, (time, files, _)) in enumerate(self._summaries.items())
            if files
        }

    @cached_property
    def _edits_by_result(self) -> dict[tuple[str, str], list[FileEdit]]:
        found: dict[tuple[str, str], list[FileEdit]] = {}
        for edits in self._edits.values():
            for edit in edits:
                found.setdefault((edit.file, edit.after), []).append(edit)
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
                is_quiet = not any(known[commit][1] for commit in commits)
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
    return int(commit.date), files, deleted
