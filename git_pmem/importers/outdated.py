"""Entries that an earlier release imported, and that this one would import differently."""

import re
from collections import Counter
from collections.abc import Sequence, Set
from functools import cached_property, lru_cache
from itertools import compress
from pathlib import Path

from git_pmem.entry.capacity import fits_library
from git_pmem.entry.collection import Located
from git_pmem.entry.entry import label_of
from git_pmem.entry.layout import FILES, IMPORTED, PAGES
from git_pmem.entry.text import count, some_of
from git_pmem.errors import PmemError
from git_pmem.history.versions import Past, Subject, pasts
from git_pmem.importers.items import Record
from git_pmem.importers.mulch import read_mulch
from git_pmem.store.settings import ENTRY_CHARS
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

# What an import adds to the words of its source.
_OUR_WORDS = (
    "path tag for from rules on and more code in its page a table of html proposed not decided "
    "rejected chosen considered symptom cause tried change status superseded by"
)


ALREADY = "it is already imported"
_OF_ANOTHER_SOURCE = 0.5  # the share of an entry's words that a file lacks, if it never had it

_Key = tuple[str, frozenset[str]]  # of a record, since several may start on one line


class EarlierImports:
    """The entries that an earlier release made of a source's notes, which it cut up otherwise."""

    def __init__(self, now: Snapshot, records: Sequence[Record], known: Set[str]) -> None:
        """`known` has every id that is in the memory or waits in its pages."""
        self._now = now
        self._ids = self._earlier_ids(records, known - {record.entry.id for record in records})
        self._claims = Counter(entry_id for ids in self._ids.values() for entry_id in ids)
        self._edited: dict[str, str] = {}  # each id that must stay, with the one that was edited
        for record in records:
            ids = self._ids_of(record)
            if ids and not self._is_same(record):
                for edited in (each for each in ids if not self._is_untouched(each, record)):
                    self._edited |= dict.fromkeys(ids, edited)

    def reason_to_skip(self, record: Record) -> str:
        ids = self._ids_of(record)
        if ids and (self._is_same(record) or not all(e in self._now.catalogue for e in ids)):
            return ALREADY
        for edited in filter(None, map(self._edited.get, ids)):
            stored = f"an earlier import stored it as {some_of(ids, 5)}"
            changed = f"'{edited}' or its source has changed since"
            if edited in self._linked_ids:
                changed = f"another entry links to '{edited}'"
            return f"{stored}, and {changed}; forget those to import it anew"
        return ""

    def leftovers(self, record: Record) -> str:
        """Return a remark on the earlier entries of a note that is already here in its new form."""
        if ids := self._ids_of(record):
            return f"; an earlier import also stored it as {some_of(ids, 5)}, which you can forget"
        return ""

    def replaced_by(self, record: Record) -> list[Located]:
        return [self._now.catalogue.require(each) for each in self._ids_of(record)]

    def pages_replaced_by(self, record: Record) -> list[str]:
        """Return the pages that the replaced entries point to, unless someone has added to them."""
        names = (name for old in self.replaced_by(record) for name in old.entry.values("page"))
        texts = {
            name: self._now.text(f"{PAGES}/{name}.md")
            for name in names
            if name.startswith(IMPORTED)
        }
        return [name for name, text in texts.items() if _words(text) <= _words(record.file_text)]

    def _ids_of(self, record: Record) -> list[str]:
        return self._ids.get((record.source, record.other_ids), [])

    def _earlier_ids(self, records: Sequence[Record], known: Set[str]) -> dict[_Key, list[str]]:
        """Find the earlier entries of each record.

        Notes with the same heading shared an id, with a number added, so such an id goes to the
        file that has most of its words.
        """
        claimants: dict[str, list[Record]] = {}
        for record in records:
            for entry_id in record.other_ids:
                claimants.setdefault(entry_id, []).append(record)
        found: dict[_Key, list[str]] = {}
        for entry_id in sorted(known):
            among = claimants.get(entry_id) or claimants.get(entry_id.rpartition("-")[0], [])
            shares = [self._share_not_in(record, entry_id) for record in among]
            least = min(shares, default=0)
            if least < _OF_ANOTHER_SOURCE or self._has_other_versions(entry_id):
                for record in compress(among, (share == least for share in shares)):
                    found.setdefault((record.source, record.other_ids), []).append(entry_id)
        return found

    def _is_same(self, record: Record) -> bool:
        first, *others = self._ids_of(record)
        copies = self._now.catalogue.copies(first)
        is_alone = not others and self._claims[first] == 1
        return is_alone and bool(copies) and copies[0].entry.says_same_as(record.entry)

    def _is_untouched(self, entry_id: str, record: Record) -> bool:
        """Whether an entry is still as it was imported.

        It is not pinned or linked to, has no word that its source lacks, and has had no other
        version.
        """
        if entry_id in self._linked_ids:
            return False
        copies = self._now.catalogue.copies(entry_id)
        if len(copies) != 1 or (self._now.has_library and copies[0].file in FILES):
            return False
        return not self._share_not_in(record, entry_id) and not self._has_other_versions(entry_id)

    def _share_not_in(self, record: Record, entry_id: str) -> float:
        """Return the share of an entry's words that the record's file does not have."""
        entries = [copy.entry for copy in self._now.catalogue.copies(entry_id)]
        lines = (line for entry in entries for line in (entry.conclusion, *entry.details))
        own = _words(" ".join(line for line in lines if label_of(line) != "page"))
        added = _words(f"{_OUR_WORDS} {record.source.rpartition(':')[0]}")
        return len(own - added - _words(record.file_text)) / max(len(own), 1)

    def _has_other_versions(self, entry_id: str) -> bool:
        past = self._pasts.get(Subject(entry_id, True), Past([], []))
        steps = [*past.local, *past.committed]
        versions = {each.entry for step in steps for each in step.change if each}
        return len(versions | {copy.entry for copy in self._now.catalogue.copies(entry_id)}) > 1

    @cached_property
    def _linked_ids(self) -> set[str]:
        catalogue = self._now.catalogue
        successors = {each for card in catalogue.cards for each in card.successors}
        return successors.union(*(ids for _, _, ids in catalogue.pointers()))

    @cached_property
    def _pasts(self) -> dict[Subject, Past]:
        return pasts(Workspace(self._now.layer.git.directory), self._now.layer)


@lru_cache(8)
def _words(text: str) -> frozenset[str]:
    """Return the words of a text.

    Numbers are left out, since an import numbers the steps of a list.
    """
    return frozenset(re.findall(r"[^\W\d_]+", text.lower()))


def is_outdated(now: Snapshot, record: Record) -> bool:
    """Whether it stands as an earlier release imported it: not edited, and not pinned."""
    if record.earlier is None:
        return False
    copies = now.catalogue.copies(record.entry.id)
    if [copy.entry for copy in copies] != [record.earlier]:
        return False
    if not now.has_library:
        return True
    return copies[0].file not in FILES and fits_library(record.entry, now.config[ENTRY_CHARS])


def reimport_advice(project: Snapshot) -> str:
    """Return a hint if importing the repository's Mulch store again would update entries."""
    store = Path(project.layer.git.directory, ".mulch")
    if not store.is_dir():
        return ""
    try:
        items = read_mulch(store, project.layer).items
        outdated = [i for i in items if isinstance(i, Record) and is_outdated(project, i)]
    except PmemError:  # `import` and `check` say what is wrong
        return ""
    if not outdated:
        return ""
    return (
        f"{count(len(outdated), 'constraint')} from an earlier import would now be facts; "
        "`git pmem import mulch .` at the repository's root previews the change"
    )
