"""What is known of an entry's freshness, as data for each way of showing it."""

from typing import NamedTuple

from git_pmem.memory.citations import Citation, CitedLines
from git_pmem.memory.entry import Entry
from git_pmem.memory.prompt.briefing import AnnotatedEntry, line_marks

MOVED = "moved"  # a file or cited lines, which are otherwise as they were
TOUCHED = "touched"  # a linked file changed, which says nothing against the entry
AGED = "aged"  # a linked file changed after the evidence, or the conclusion did
CHANGED = "changed"  # cited lines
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
    name: str = ""  # what is gone; or why it is unchecked
    then: CitedLines | None = None  # where cited lines changed

    def __str__(self) -> str:
        if self.kind == MOVED:
            return f"{self.citation} is now {self.now}"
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

    def of(self, *kinds: str) -> list[Sign]:
        return [sign for sign in self.signs if sign.kind in kinds]

    @property
    def marks(self) -> list[str]:
        """What follows the conclusion in the entry's line."""
        return line_marks(self._said(*STALE), self._said(MOVED, UNCHECKED))

    def annotated(self, entry: Entry, *, is_whole: bool) -> AnnotatedEntry:
        """Return the entry with its marks, as an agent is told.

        With all its code gone, it gets one line at most.
        """
        doubts, notes = self._said(*STALE), self._said(MOVED, UNCHECKED)
        return AnnotatedEntry(
            entry, doubts, notes, is_whole and not self.is_all_gone, self.is_verified
        )

    def _said(self, *kinds: str) -> list[str]:
        return list(dict.fromkeys(map(str, self.of(*kinds))))[:_MAX_MARKS]
