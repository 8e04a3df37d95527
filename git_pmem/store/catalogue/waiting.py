"""Entries in the order in which they wait for a place in a summary."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property
from itertools import filterfalse

from git_pmem.memory.collection import Card
from git_pmem.memory.paths import covers
from git_pmem.memory.prompt.priority import CONSTRAINTS, FINISHED, Queue, near_paths, recency
from git_pmem.store.catalogue.catalogue import Shelf


class Waiting:
    """A library's card is unpacked only when its turn comes. `folder` is where the reader works."""

    def __init__(self, layers: Sequence[Sequence[Shelf]], folder: str) -> None:
        self._cores = [shelves[0] for shelves in layers]
        self._library = [shelf for shelves in layers for shelf in shelves[1:]]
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
        return sum(len({*_rows(shelf, FINISHED)} - shelf.absent) for shelf in self._library)

    def of_rank(self, rank: int) -> Iterator[Card]:
        """Tied to the folder; untied; and tied elsewhere, which arrive with their files."""
        yield from self._merged((rank, True), self._near, are_wanted=True)
        yield from self._merged((rank, False), self._near, are_wanted=False)
        yield from self._merged((rank, True), self._near, are_wanted=False)

    def names_in_rules(self) -> set[str]:
        """What looks like a file's name in the constraints that have no path."""
        keys = (key for shelf in self._library for key in shelf.batch.queues)
        return {key for key in keys if isinstance(key, str)}

    def standing_rules(self, files: Set[str]) -> Iterator[Card]:
        """The constraints that cover the folder, and then those that name none of `files`."""
        for card in self._merged((CONSTRAINTS, True), self._near, are_wanted=True):
            if any(covers(path, self._folder) for path in card.paths):
                yield card
        brought = [_rules_naming(shelf, files) for shelf in self._library]
        yield from self._merged((CONSTRAINTS, False), brought, are_wanted=False)

    @cached_property
    def _near(self) -> list[set[int]]:
        return [
            shelf.rows_tied_to(near_paths(shelf.batch.paths, self._folder))
            for shelf in self._library
        ]

    def _merged(self, queue: Queue, marked: list[set[int]], *, are_wanted: bool) -> Iterator[Card]:
        """Only the rows that are marked for each shelf, or only the others. The newest first."""
        choose = filter if are_wanted else filterfalse
        queues = [
            _cards(shelf, choose(rows.__contains__, _rows(shelf, queue)))
            for shelf, rows in zip(self._library, marked, strict=True)
        ]
        return heapq.merge(*queues, key=recency)


def _rows(shelf: Shelf, queue: Queue) -> Sequence[int]:
    return shelf.batch.queues.get(queue, ())


def _cards(shelf: Shelf, rows: Iterable[int]) -> Iterator[Card]:
    return (shelf.batch.card(row) for row in rows if row not in shelf.absent)


def _rules_naming(shelf: Shelf, files: Set[str]) -> set[int]:
    return {row for name in files for row in shelf.batch.queues.get(name, ())}
