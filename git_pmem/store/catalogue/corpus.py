"""The entries of several layers, as one body to look things up in.

An entry is known by its position, a number that means nothing outside this corpus.
"""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from itertools import groupby
from typing import TYPE_CHECKING

from git_pmem.memory.collection import Card, Located
from git_pmem.memory.layout import reading_order
from git_pmem.memory.paths import is_left_out, overlapping
from git_pmem.store.catalogue.batch import Batch
from git_pmem.store.catalogue.catalogue import Catalogue

if TYPE_CHECKING:
    from git_pmem.search.ranking import Part

Position = int
Phrases = list[tuple[Position, list[str]]]  # each with its entry and its terms


class _Span:
    """One batch's entries, less those that are skipped."""

    def __init__(self, batch: Batch, layer: int, start: Position, skipped: set[int]) -> None:
        self.batch = batch
        self.layer = layer
        self.start = start
        self.skipped = skipped

    def positions(self, rows: Iterable[int]) -> list[Position]:
        return [self.start + row for row in rows if row not in self.skipped]


class Corpus:
    def __init__(self, catalogues: Sequence[Catalogue], *, live_only: bool) -> None:
        """`live_only` leaves out what no agent gets: retired, hidden and doubled entries."""
        self._catalogues = catalogues
        self._spans: list[_Span] = []
        self._end = 0
        for layer, catalogue in enumerate(catalogues):
            for segment in catalogue.segments:
                skipped = set(segment.absent)
                if live_only:
                    skipped = {
                        *segment.excluding(catalogues[:layer]).absent,
                        *segment.batch.retired,
                    }
                self._spans.append(_Span(segment.batch, layer, self._end, skipped))
                self._end += len(segment.batch.ids)
            if live_only:
                self._skip_later_copies(layer)
        self._starts = [span.start for span in self._spans]

    def __len__(self) -> int:
        return self._end - sum(len(span.skipped) for span in self._spans)

    @property
    def parts(self) -> "list[Part]":
        """What a `Ranking` takes. It numbers the texts as this corpus numbers its entries."""
        from git_pmem.search.ranking import Part  # looking up ties needs no stemmer

        return [Part(span.batch, span.skipped) for span in self._spans]

    def positions(self) -> list[Position]:
        return self._collect(lambda batch: range(len(batch.ids)))

    def constraints(self, among: Collection[Position]) -> set[Position]:
        """Return the active constraints among the positions."""
        return {position for position in among if self._precedence(position)[0] == 0}

    def traps(self) -> list[Position]:
        return self._collect(lambda batch: batch.traps)

    def linked_to(self, path: str, unwanted: Sequence[str] = ()) -> dict[str, list[Position]]:
        """The entries of each `path` link that covers this path, or lies below it."""
        found: dict[str, list[Position]] = {}
        for span in self._spans:
            batch = span.batch
            for link in overlapping(batch.paths, [path], unwanted):
                excluding = (r for r, each in batch.exclusions.items() if is_left_out(path, each))
                rows = set(batch.paths[link]).difference(excluding)
                found.setdefault(link, []).extend(span.positions(rows))
        return found

    def with_symbols(self, is_wanted: Callable[[str], bool]) -> dict[str, list[Position]]:
        """The entries of each wanted `symbol` link."""
        found: dict[str, list[Position]] = {}
        for span in self._spans:
            for name in filter(is_wanted, span.batch.symbols):
                found.setdefault(name, []).extend(span.positions(span.batch.symbols[name]))
        return found

    def naming(self, names: Set[str]) -> dict[str, list[Position]]:
        """The entries whose text names each of these files or identifiers."""
        found: dict[str, list[Position]] = {}
        for span in self._spans:
            for name, rows in span.batch.mentioning(names).items():
                found.setdefault(name, []).extend(span.positions(rows))
        return found

    def symptoms(self) -> Phrases:
        return self._phrases(lambda batch: batch.symptoms)

    def quotations(self) -> Phrases:
        return self._phrases(lambda batch: batch.quotations)

    def best_first(self, scores: Mapping[Position, float]) -> Iterator[Position]:
        """Yield positions by score, the best first.

        Of equal scores, the most binding entry comes first, and then the newest.
        """
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        for _, equal in groupby(ranked, scores.__getitem__):
            by_precedence = sorted(equal, key=self._precedence)
            for _, alike in groupby(by_precedence, self._precedence):
                yield from sorted(alike, key=self.reading_order)

    def reading_order(self, position: Position) -> tuple[int, tuple[int, str, int]]:
        span, row = self._place(position)
        return span.layer, reading_order(span.batch.files[row], row)

    def layer(self, position: Position) -> int:
        """The number of the entry's catalogue."""
        return self._place(position)[0].layer

    def card(self, position: Position) -> Card:
        span, row = self._place(position)
        return span.batch.card(row)

    def checksum(self, position: Position) -> int:
        span, row = self._place(position)
        return span.batch.checksums[row]

    def file_count(self, position: Position) -> int:
        span, row = self._place(position)
        return span.batch.file_counts[row]

    def detail_chars(self, position: Position) -> int:
        span, row = self._place(position)
        return span.batch.detail_chars[row]

    def located(self, position: Position) -> Located | None:
        """Opens the entry's file. None if someone has just changed that."""
        span, row = self._place(position)
        return self._catalogues[span.layer].at(span.batch, row)

    @property
    def end(self) -> Position:
        """The position that a text after the last entry would have."""
        return self._end

    def _place(self, position: Position) -> tuple[_Span, int]:
        span = self._spans[bisect_right(self._starts, position) - 1]
        return span, position - span.start

    def _precedence(self, position: Position) -> tuple[int, int]:
        span, row = self._place(position)
        return span.batch.ranks[row], -span.batch.dates[row]

    def _collect(self, rows_in: Callable[[Batch], Iterable[int]]) -> list[Position]:
        return [at for each in self._spans for at in each.positions(rows_in(each.batch))]

    def _phrases(self, phrases_in: Callable[[Batch], Phrases]) -> Phrases:
        return [
            (span.start + row, terms)
            for span in self._spans
            for row, terms in phrases_in(span.batch)
            if row not in span.skipped
        ]

    def _skip_later_copies(self, layer: int) -> None:
        firsts: dict[str, Card] = {}
        cards = self._catalogues[layer].cards_sharing_ids()
        later = {card for card in cards if firsts.setdefault(card.id, card) != card}
        doubled = {card.id for card in later}
        for span in self._spans:
            if span.layer == layer:
                rows = (row for entry_id in doubled for row in span.batch.rows_of(entry_id))
                span.skipped.update(row for row in rows if span.batch.card(row) in later)
