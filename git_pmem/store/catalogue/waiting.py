"""Entries in the order in which they wait for a place in a summary."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property
from itertools import filterfalse

from git_pmem.memory.collection import Card
from git_pmem.memory.paths import covers
from git_pmem.memory.prompt.priority import CONSTRAINTS, FINISHED, Queue, near_paths, recency
from git_pmem.store.catalogue.catalogue import IndexSegment


class SummaryQueue:
    """Hands out entries in the order in which a summary takes them.

    A library's card is unpacked only when its turn comes. `folder` is where the reader works.
    """

    def __init__(self, layers: Sequence[Sequence[IndexSegment]], folder: str) -> None:
        self._cores = [segments[0] for segments in layers]
        self._library = [segment for segments in layers for segment in segments[1:]]
        self._folder = folder

    def core(self) -> list[Card]:
        return [card for core in self._cores for card in core.cards(range(len(core.batch.ids)))]

    def areas(self) -> Counter[str]:
        """How many of the library's active entries each has."""
        areas = Counter[str]()
        for batch, _, absent in self._library:
            areas.update(batch.areas)
            areas.subtract(card.area for card in map(batch.card, absent) if card.status == "active")
        return +areas

    def finished(self) -> int:
        return sum(len({*_rows(segment, FINISHED)} - segment.absent) for segment in self._library)

    def of_rank(self, rank: int) -> Iterator[Card]:
        """Yield a rank's entries: those tied to the folder, the untied ones, and last those tied
        elsewhere.
        """
        yield from self._merged((rank, True), self._near, are_wanted=True)
        yield from self._merged((rank, False), self._near, are_wanted=False)
        yield from self._merged((rank, True), self._near, are_wanted=False)

    def names_in_rules(self) -> set[str]:
        """What looks like a file's name in the constraints that have no path."""
        keys = (key for segment in self._library for key in segment.batch.queues)
        return {key for key in keys if isinstance(key, str)}

    def standing_rules(self, files: Set[str]) -> Iterator[Card]:
        """The constraints that cover the folder, and then those that name none of `files`."""
        for card in self._merged((CONSTRAINTS, True), self._near, are_wanted=True):
            if any(covers(path, self._folder) for path in card.paths):
                yield card
        brought = [_rules_naming(segment, files) for segment in self._library]
        yield from self._merged((CONSTRAINTS, False), brought, are_wanted=False)

    @cached_property
    def _near(self) -> list[set[int]]:
        return [
            segment.rows_tied_to(near_paths(segment.batch.paths, self._folder))
            for segment in self._library
        ]

    def _merged(self, queue: Queue, marked: list[set[int]], *, are_wanted: bool) -> Iterator[Card]:
        """Yield a queue's cards, the newest first: only the rows marked for each segment, or only
        the others.
        """
        choose = filter if are_wanted else filterfalse
        queues = [
            _cards(segment, choose(rows.__contains__, _rows(segment, queue)))
            for segment, rows in zip(self._library, marked, strict=True)
        ]
        return heapq.merge(*queues, key=recency)


def _rows(segment: IndexSegment, queue: Queue) -> Sequence[int]:
    return segment.batch.queues.get(queue, ())


def _cards(segment: IndexSegment, rows: Iterable[int]) -> Iterator[Card]:
    return (segment.batch.card(row) for row in rows if row not in segment.absent)


def _rules_naming(segment: IndexSegment, files: Set[str]) -> set[int]:
    return {row for name in files for row in segment.batch.queues.get(name, ())}
