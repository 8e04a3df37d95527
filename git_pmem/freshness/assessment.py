"""What is known of an entry's freshness, as data for each way of showing it."""

from collections.abc import Mapping
from typing import NamedTuple

from git_pmem.entry.briefing import AnnotatedEntry, line_marks
from git_pmem.entry.claims import Citation
from git_pmem.entry.entry import Entry

MOVED = "moved"  # a file or cited lines, which are otherwise as they were
AGED = "aged"  # the evidence no longer vouches for it, and nothing speaks against it
CHANGED = "changed"  # cited lines, or a symbol's definition
MISSING = "missing"  # a linked path
GONE = "gone"  # a symbol, or an identifier or a file that the text names
UNCHECKED = "unchecked"
STALE = (CHANGED, MISSING, GONE)
_MAX_MARKS = 3


class Sign(NamedTuple):
    """One thing that has happened since the entry was written."""

    kind: str
    citation: Citation | None = None
    now: Citation | None = None  # where that is today
    name: str = ""  # the symbol, or the name that is gone; or why it is unchecked

    def __str__(self) -> str:
        if self.kind == MOVED:
            return f"{self.citation} is now {self.now}"
        if self.kind == CHANGED and self.name:
            return f"the definition of {self.name} has changed, so it may have been fixed"
        if self.kind == CHANGED:
            return f"the lines cited at {self.citation} have changed"
        if self.kind == MISSING and self.citation:
            return f"{self.citation.path} is missing"
        if self.kind == GONE:
            return f"{self.name} is not in the code"
        return f"{self.kind}: {self.name}"


class Assessment(NamedTuple):
    signs: list[Sign]
    is_verified: bool = False  # it has evidence, which still vouches for it
    is_all_gone: bool = False  # all that it links or names
    is_standing_ban: bool = False  # which may have done away with what it names
    is_finished: bool = False  # and so needs no review
    recovered: Mapping[str, str] = {}  # the digests that it lacks, as its commit had the code

    def of(self, *kinds: str) -> list[Sign]:
        return [sign for sign in self.signs if sign.kind in kinds]

    @property
    def marks(self) -> list[str]:
        """What follows the conclusion in the entry's line."""
        return line_marks(self._doubts, self._said(MOVED, UNCHECKED))

    def annotated(self, entry: Entry) -> AnnotatedEntry:
        """Return the entry as an agent is told it. With all its code gone, that is one line."""
        notes, is_whole = self._said(MOVED, UNCHECKED), not self.is_all_gone
        return AnnotatedEntry(entry, self._doubts, notes, is_whole, self.is_verified)

    @property
    def _doubts(self) -> list[str]:
        return [] if self.is_finished else self._said(*STALE)

    def _said(self, *kinds: str) -> list[str]:
        return list(dict.fromkeys(map(str, self.of(*kinds))))[:_MAX_MARKS]


class Stale(NamedTuple):
    """A row that `git pmem stale` lists."""

    id: str
    path: str  # empty where it is about a name
    state: str  # missing, moved, changed or gone
    moved_to: str | None = None
    name: str | None = None  # the symbol or identifier
    needs_review: bool = True  # not where a file merely changed, or the entry is finished


def stale_rows(assessments: Mapping[str, Assessment]) -> list[Stale]:
    """Return the rows of the paths of all entries, and then those of the names."""
    rows = []
    for entry_id, assessment in assessments.items():
        rows += rows_of(entry_id, assessment)
    return sorted(rows, key=lambda row: not row.path)


def rows_of(entry_id: str, assessment: Assessment) -> list[Stale]:
    by_path: dict[str, list[Sign]] = {}
    for sign in assessment.signs:
        if sign.citation:
            by_path.setdefault(sign.citation.path, []).append(sign)
    rows = []
    for path, signs in by_path.items():
        kinds = {sign.kind for sign in signs}
        moved_to = next((s.now.path for s in signs if s.now and s.now.path != path), None)
        if moved_to:
            rows.append(Stale(entry_id, path, MOVED, moved_to))
        if MISSING in kinds:
            rows.append(Stale(entry_id, path, MISSING))
        elif CHANGED in kinds or not moved_to:
            rows.append(Stale(entry_id, path, CHANGED, needs_review=CHANGED in kinds))
    for sign in assessment.of(CHANGED, GONE):
        if sign.name:
            rows.append(Stale(entry_id, "", sign.kind, name=sign.name))
    if assessment.is_finished:
        return [row._replace(needs_review=False) for row in rows]
    return rows
