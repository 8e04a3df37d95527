"""Which entries a model is told first."""

from collections.abc import Iterable
from typing import TypeVar

from git_pmem.memory.collection import Card
from git_pmem.memory.entry import Entry
from git_pmem.memory.paths import overlapping

_ACTIVE_RANKS = {"constraint": 0, "task": 1, "bug": 1, "decision": 2, "fact": 3, "history": 4}
RANKS = range(5)
CONSTRAINTS, OPEN_WORK = RANKS[:2]

Ranked = TypeVar("Ranked", Entry, Card)
Queue = tuple[int, bool]  # a rank, and whether its entries are tied to paths
FINISHED: Queue = (-1, False)


def by_priority(entries: Iterable[Ranked]) -> list[Ranked]:
    """The live entries, the most binding first; then the newest; then by id."""
    return sorted((e for e in entries if e.is_live), key=lambda e: (rank_of(e), recency(e)))


def rank_of(entry: Entry | Card) -> int:
    if entry.status == "active":
        return _ACTIVE_RANKS[entry.kind]
    return RANKS[-1]


def recency(entry: Entry | Card) -> tuple[int, str, str]:
    return -int(entry.date.replace("-", "")), entry.id, entry.conclusion


def queue_of(card: Card) -> Queue:
    if card.status == "active":
        return (rank_of(card), bool(card.paths))
    return FINISHED


def near_paths(tied: Iterable[str], folder: str) -> list[str]:
    """Return the tied paths that are near the reader's folder.

    At the root every tie would count, and crowd out the entries that no file will bring.
    """
    return overlapping(tied, [folder]) if folder != "." else ["."]
