"""Since when an entry has said what it says, and so which code it speaks of.

Git's history tells, so the entry stores nothing for it, and entries typed by hand are checked too.
"""

import os
from collections.abc import Callable, Iterator
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from git_pmem.errors import UnreadableFileError
from git_pmem.memory.citations import Citation, citations, renamed_citation
from git_pmem.memory.entry import Entry
from git_pmem.memory.labels import is_link
from git_pmem.memory.layout import FILES, FOLDER
from git_pmem.memory.paths import fixed_part, split_path
from git_pmem.memory.syntax.versions import VersionReader
from git_pmem.operations.freshness.checkout import Checkout, UnknownError, require_time
from git_pmem.operations.freshness.timeline import FileEdit, Timeline


class Origin(NamedTuple):
    commit: str  # empty if no commit has it yet
    time: int  # of that commit
    text: str  # the conclusion then, or the citation

    @property
    def citation(self) -> Citation:
        return Citation(*split_path(self.text))


class Origins(NamedTuple):
    statement: Origin  # of the conclusion and details as they are
    evidence: Origin  # of the newest
    citations: dict[str, Origin]


class _Version(NamedTuple):
    entry: Entry
    file: str
    edit: FileEdit | None  # None for the working tree


class OriginFinder:
    def __init__(self, checkout: Checkout, timeline: Timeline, *, has_history: bool) -> None:
        self._checkout, self._timeline, self._has_history = checkout, timeline, has_history
        self._reader = VersionReader()
        self._entries_in = lru_cache(20_000)(self._read)
        self._earlier_places = lru_cache(4)(self._places_before)

    def of(self, entry_id: str, file: str, checksum: int, entry: Callable[[], Entry]) -> Origins:
        """Find the commits from which an entry's statement, evidence and citations date.

        `entry` opens the file, which is spared where the answer is known.
        """
        if not self._has_history or not self._checkout.head:
            return self._traced(_Version(entry(), file, None), lambda _: [])

        def find() -> tuple[Any, ...]:
            require_time()
            statement, evidence, cited = self._traced(
                _Version(entry(), file, None), cache(self._before)
            )
            return tuple(statement), tuple(evidence), {k: tuple(v) for k, v in cited.items()}

        # The commit that last changed the file fixes all that came before.
        commit = self._checkout.at_head.remember(("edited", file), lambda: self._last_edited(file))
        memo = self._checkout.lasting if commit else self._checkout.at_head
        statement, evidence, cited = memo.remember(
            ("origins", commit, file, entry_id, checksum), find
        )
        return Origins(
            Origin(*statement), Origin(*evidence), {k: Origin(*v) for k, v in cited.items()}
        )

    def _traced(self, now: _Version, before: Callable[[_Version], list[_Version]]) -> Origins:

        def oldest(is_same: Callable[[Entry, Entry], bool]) -> Origin:
            version, seen = now, set()
            while older := [
                v for v in before(version) if is_same(v.entry, version.entry) and v not in seen
            ]:
                seen.add(version := older[0])
            return _origin(version, version.entry.conclusion)

        cited = {str(each): self._cited_since(now, each, before) for each in citations(now.entry)}
        if now.entry.is_verified:
            evidence = oldest(_has_the_evidence)
        else:
            evidence = _origin(now, "")
        return Origins(oldest(_says_as_much), evidence, cited)

    def _cited_since(
        self, version: _Version, citation: Citation, before: Callable[[_Version], list[_Version]]
    ) -> Origin:
        """Return the commit that added the citation.

        New evidence renews a citation. Following a renamed file does not.
        """
        seen = set()
        while True:
            alike = (v for v in before(version) if vouches_alike(v.entry, version.entry))
            steps = ((v, self._as_cited_in(v, version, citation)) for v in alike if v not in seen)
            step = next(((older, cited) for older, cited in steps if cited), None)
            if step is None:
                return _origin(version, str(citation))
            version, citation = step
            seen.add(version)

    def _as_cited_in(self, older: _Version, newer: _Version, citation: Citation) -> Citation | None:
        def is_gone(path: str) -> bool:
            if newer.edit is None:
                return not self._checkout.disk.has(path)
            return not self._checkout.object_id(newer.edit.commit, fixed_part(path))

        if citation in citations(older.entry):
            return citation
        return renamed_citation(citation, older.entry, newer.entry, is_gone)

    def _last_edited(self, file: str) -> str:
        blob = self._timeline.committed_files.get(file)
        edit = self._timeline.edit_that_made(file, blob) if blob else None
        return edit.commit if edit else ""

    def _before(self, version: _Version) -> list[_Version]:
        """The entry in each parent of the version's commit, or in HEAD."""
        entry_id, edit = version.entry.id, version.edit
        found = []
        for file, blob in self._places(version):
            made = self._timeline.edit_that_made(file, blob, edit.age if edit else -1)
            if made is None:
                raise UnknownError("this clone lacks the history to compare with")
            found.append(_Version(self._entries_in(blob)[entry_id], file, made))
        return found

    def _places(self, version: _Version) -> Iterator[tuple[str, str]]:
        """Where the entry was: in the same file, or else in one that changed at the same time."""
        entry_id, edit = version.entry.id, version.edit
        if edit is None:
            blob = self._timeline.committed_files.get(version.file, "")
            if entry_id in self._entries_in(blob):
                yield version.file, blob
            elif entry_id in self._places_in_head:
                yield self._places_in_head[entry_id]
            return
        for parent, blob in enumerate(edit.before):
            if entry_id in self._entries_in(blob):
                yield edit.file, blob
            elif place := self._earlier_places(edit.commit, parent).get(entry_id):
                yield place

    @cached_property
    def _places_in_head(self) -> dict[str, tuple[str, str]]:
        """Return where HEAD has the entries that may have moved since: those of the core, and of
        deleted files.
        """
        folder = os.path.join(self._checkout.root, FOLDER)
        return {
            entry_id: (file, blob)
            for file, blob in self._timeline.committed_files.items()
            if file in FILES or not os.path.lexists(os.path.join(folder, file))
            for entry_id in self._entries_in(blob)
        }

    def _places_before(self, commit: str, parent: int) -> dict[str, tuple[str, str]]:
        return {
            entry_id: (edit.file, edit.before[parent])
            for edit in self._timeline.edits_in(commit)
            for entry_id in self._entries_in(edit.before[parent])
        }

    def _read(self, blob: str) -> dict[str, Entry]:
        try:
            text = self._checkout.objects.blob(blob).decode() if blob else ""
        except (UnreadableFileError, UnicodeDecodeError):
            return {}  # as every reader saw it then
        return {entry.id: entry for entry in reversed(list(self._reader.entries(text)))}


def vouches_alike(older: Entry, newer: Entry) -> bool:
    """Whether two versions of an entry rest on the same evidence.

    With no evidence to date it, a new conclusion speaks of the code as it is now.
    """
    if newer.is_verified:
        return _has_the_evidence(older, newer)
    return older.conclusion == newer.conclusion


def _has_the_evidence(older: Entry, newer: Entry) -> bool:
    return set(newer.values("verified")) <= set(older.values("verified"))


def _says_as_much(older: Entry, newer: Entry) -> bool:
    """Whether the older version already said what the newer one says.

    Tagging it, mending its links or dropping a detail does not clear its stale mark.
    """
    added = set(newer.details) - set(older.details)
    is_same = older.conclusion == newer.conclusion and _has_the_evidence(older, newer)
    return is_same and all(map(is_link, added))


def _origin(version: _Version, text: str) -> Origin:
    edit = version.edit
    if edit:
        return Origin(edit.commit, edit.time, text)
    return Origin("", 0, text)
