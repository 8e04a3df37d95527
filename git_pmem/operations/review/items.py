"""The reasons for a review, and the marks that record them as seen."""

from typing import NamedTuple

from git_pmem.memory.collection import Card
from git_pmem.memory.entry import Entry
from git_pmem.memory.text import checksum
from git_pmem.operations.history.log import Logged
from git_pmem.operations.lookup.recurring import RecurringError
from git_pmem.operations.review.outdated import Outdated

REASONS = STALE, ALIKE, CHANGED, RECURRING, UNUSED, NEW = (
    "stale",
    "alike",
    "changed",
    "recurring",
    "unused",
    "new",
)
FIRST_USE_MARK = 2**32  # above every checksum, so that a week's marks of use can be counted


class Item(NamedTuple):
    """One reason to look at an entry, at a pair, or at an error that has no entry."""

    reason: str
    layer: str
    ids: tuple[str, ...]  # two if they are alike, the newer first
    marks: tuple[int, ...] = ()  # what each said when it was surveyed
    mark: int = 0  # stands for it in the record of what was seen, unless it is outdated
    outdated: Outdated | None = None
    is_opposite: bool = False
    change: Logged | None = None
    error: RecurringError | None = None
    told: int = 0


class Case(NamedTuple):
    """One card of the queue: an entry or a pair, with all its reasons."""

    layer: str
    ids: tuple[str, ...]
    items: list[Item]

    def of(self, reason: str) -> list[Item]:
        return [item for item in self.items if item.reason == reason]

    def about(self, entry_id: str) -> "Case":
        """Return the case with the reasons of one entry alone."""
        own = [item for item in self.items if item.ids == (entry_id,)]
        return Case(self.layer, (entry_id,), own)

    @property
    def marks(self) -> list[int]:
        """What a decision on it settles. Staleness goes only when the entry is mended."""
        return list(dict.fromkeys(item.mark for item in self.items if item.reason != STALE))


def mark_of(entry: Entry | Card) -> int:
    """Return the number by which a reviewed entry is remembered.

    An entry with another conclusion is new again.
    """
    return checksum(f"{entry.id} {entry.conclusion}")


def use_mark(reason: str, subject: str) -> int:
    return FIRST_USE_MARK + checksum(f"{reason} {subject}")
