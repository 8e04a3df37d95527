"""The entries of one layer or of several, to look things up in. A file is opened only on demand.

An entry is known by its position, a number that means nothing outside this corpus.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from itertools import chain, groupby
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from git_pmem.entry.collection import Card, Difference, Located, located_in, unknown_id
from git_pmem.entry.entry import Entry
from git_pmem.entry.hints import Wording, command
from git_pmem.entry.layout import FILES, reading_order
from git_pmem.entry.parse import Document, Problem
from git_pmem.entry.paths import is_left_out, overlapping
from git_pmem.errors import PmemError
from git_pmem.rules.findings import Finding
from git_pmem.store.index import Batch

if TYPE_CHECKING:
    from git_pmem.entry.claims import Claims
    from git_pmem.words.ranking import Part

Value = TypeVar("Value")

Position = int
Phrases = list[tuple[Position, list[str]]]  # each with its entry and its terms


class IndexSegment(NamedTuple):
    """One batch of the index, with the files and rows in it that are out of date."""

    batch: Batch
    outdated: Set[str]
    absent: Set[int]  # their rows

    @classmethod
    def of(cls, batch: Batch, outdated: Set[str] = frozenset()) -> "IndexSegment":
        rows = enumerate(batch.files if outdated else ())
        return cls(batch, outdated, {row for row, file in rows if file in outdated})

    def excluding(self, above: Iterable["Catalogue"]) -> "IndexSegment":
        """Return the segment without the entries that those catalogues hide."""
        rows = (r for other in above for r, each in enumerate(self.batch.ids) if each in other)
        return self._replace(absent={*self.absent, *rows})

    def cards(self, rows: Iterable[int]) -> list[Card]:
        return [self.batch.card(row) for row in rows if row not in self.absent]

    def rows_tied_to(self, paths: Iterable[str]) -> set[int]:
        return {row for path in paths for row in self.batch.paths.get(path, ())}

    def present(self, column: list[Value]) -> list[Value]:
        if not self.absent:
            return column
        return [value for row, value in enumerate(column) if row not in self.absent]


class Catalogue:
    def __init__(
        self, segments: list[IndexSegment], document_of: Callable[[str], Document]
    ) -> None:
        self.segments = segments  # the core first
        self._document_of = document_of
        self._opened: dict[str, dict[str, list[Located]]] = {}  # by file, and then by id

    def __contains__(self, entry_id: str) -> bool:
        return bool(self._files_of(entry_id))

    def mentions(self, entry_id: str) -> bool:
        """Whether the id is in a file, even if its entry cannot be read."""
        return entry_id in self or entry_id in self.unreadable

    @cached_property
    def ids(self) -> list[str]:
        """The id of each entry, in no fixed order."""
        return self._column(attrgetter("ids"))

    @cached_property
    def checksums(self) -> list[int]:
        """The checksum of each entry, in the order of `ids`."""
        return self._column(attrgetter("checksums"))

    @cached_property
    def cards(self) -> list[Card]:
        """The card of each entry, in reading order."""
        return self._cards(lambda segment: range(len(segment.batch.ids)))

    def claims(self, card: Card) -> tuple[int, "Claims"]:
        """An entry's checksum, and what it says about the code."""
        for batch, _, absent in self.segments:
            for row in batch.rows_of(card.id):
                if row not in absent and batch.files[row] == card.file and row not in batch.retired:
                    return batch.checksums[row], batch.claims(row)
        raise unknown_id(card.id, ())

    def cards_tied_to(self, paths: Collection[str]) -> list[Card]:
        return self._cards(lambda segment: segment.rows_tied_to(paths))

    def cards_with_successors(self) -> list[Card]:
        return self._cards(lambda segment: segment.batch.superseded)

    def pointers(self) -> Iterator[tuple[Card, list[str], list[str]]]:
        """Each entry that points to pages or to other entries, with their names and ids."""
        for batch, _, absent in self.segments:
            for row, (pages, entries) in batch.pointers.items():
                if row not in absent:
                    yield batch.card(row), pages, entries

    def cards_sharing_ids(self) -> list[Card]:
        if len(set(self.ids)) == len(self.ids):
            return []
        shared = {entry_id for entry_id, copies in Counter(self.ids).items() if copies > 1}
        return self._cards(lambda s: [r for r, each in enumerate(s.batch.ids) if each in shared])

    def enforced(self) -> list[Entry]:
        """The constraints that forbid something."""
        rows = (
            (s.batch, row) for s in self.segments for row in s.batch.enforced if row not in s.absent
        )
        return sorted(located.entry for batch, row in rows if (located := self.at(batch, row)))

    def tied_paths(self) -> set[str]:
        """Return all paths that entries are tied to.

        It may have a few more, of entries that have changed.
        """
        return {path for segment in self.segments for path in segment.batch.paths}

    @cached_property
    def problems(self) -> list[tuple[str, Problem]]:
        found = [
            (file, Problem(*fields))
            for batch, outdated, _ in self.segments
            for file, fields in batch.problems
            if file not in outdated
        ]
        return sorted(found, key=lambda each: reading_order(each[0], 0))

    @cached_property
    def unreadable(self) -> dict[str, str]:
        """`file:line` for each id that stands in a near miss, a conflict or an open fence."""
        return {
            entry_id: f"{file}:{problem.line}"
            for file, problem in self.problems
            for entry_id in problem.hidden_ids
        }

    def findings(self) -> Iterator[Finding]:
        """Yield the findings that depend on one file alone."""
        for batch, outdated, _ in self.segments:
            yield from (f for f in map(Finding._make, batch.findings) if f.file not in outdated)

    def library_sizes(self) -> Iterator[tuple[str, int]]:
        """The characters in each file."""
        for batch, outdated, _ in self.segments:
            yield from (
                (file, chars)
                for file, chars in batch.sizes.items()
                if file not in outdated and file not in FILES
            )

    def changes_since(self, earlier: "Catalogue") -> dict[str, Difference]:
        """Return the entries that differ from an earlier catalogue, by id.

        One that can no longer be read does not count as removed.
        """
        old, new = (set(zip(c.ids, c._files, c.checksums, strict=True)) for c in (earlier, self))
        ids = {entry_id for entry_id, _, _ in old ^ new}
        found = (
            Difference(earlier._first_copy(each), self._first_copy(each)) for each in sorted(ids)
        )
        return {d.id: d for d in found if d.new or (d.old and d.id not in self.unreadable)}

    def entries_in(self, files: Iterable[str]) -> list[Located]:
        return located_in({file: self._document_of(file) for file in files})

    def everything(self) -> list[Located]:
        """Return all entries in reading order. This opens every file."""
        return self.entries_in(dict.fromkeys(card.file for card in self.cards))

    def copies(self, entry_id: str) -> list[Located]:
        """Return every entry with this id. A hand edit or a text merge can leave more than one."""
        files = sorted(self._files_of(entry_id), key=lambda file: reading_order(file, 0))
        return [each for file in files for each in self._in_file(file).get(entry_id, ())]

    def find(self, entry_id: str) -> Located | None:
        """The entry with this id, if any. Refuses to guess between copies."""
        copies = self.copies(entry_id)
        if len(copies) > 1:
            places = " and ".join(f"{copy.file}:{copy.line}" for copy in copies[:2])
            raise PmemError(
                f"the id '{entry_id}' is used twice, in {places}",
                Wording(
                    "rename or delete one of them; ",
                    command("forget", id="ID", in_="FILE"),
                    " deletes one",
                    in_browser="rename or delete one of them; "
                    "the entry's page has a Forget for each",
                ),
            )
        if not copies and entry_id in self.unreadable:
            raise PmemError(
                f"the entry '{entry_id}' at {self.unreadable[entry_id]} cannot be read",
                Wording("run ", command("check"), " for the cause, and mend it in an editor"),
            )
        return copies[0] if copies else None

    def require(self, entry_id: str) -> Located:
        if located := self.find(entry_id):
            return located
        raise unknown_id(entry_id, sorted(self.ids))

    def at(self, batch: Batch, row: int) -> Located | None:
        """Load the entry in a row. None if someone has just changed its file."""
        file, entry_id, first = batch.files[row], batch.ids[row], row
        while first and batch.files[first - 1] == file:
            first -= 1
        earlier = batch.ids[first:row].count(entry_id)
        return next(iter(self._in_file(file).get(entry_id, [])[earlier:]), None)

    @cached_property
    def _files(self) -> list[str]:
        return self._column(attrgetter("files"))

    def _files_of(self, entry_id: str) -> set[str]:
        return {
            batch.files[row]
            for batch, _, absent in self.segments
            for row in batch.rows_of(entry_id)
            if row not in absent
        }

    def _cards(self, rows_in: Callable[[IndexSegment], Iterable[int]]) -> list[Card]:
        core, *library = (segment.cards(sorted(rows_in(segment))) for segment in self.segments)
        return core + sorted(chain.from_iterable(library), key=attrgetter("file"))

    def _in_file(self, file: str) -> dict[str, list[Located]]:
        if file not in self._opened:
            by_id = self._opened[file] = {}
            for located in self.entries_in([file]):
                by_id.setdefault(located.entry.id, []).append(located)
        return self._opened[file]

    def _first_copy(self, entry_id: str) -> Located | None:
        return next(iter(self.copies(entry_id)), None)

    def _column(self, of: Callable[[Batch], list[Value]]) -> list[Value]:
        return list(chain.from_iterable(each.present(of(each.batch)) for each in self.segments))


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
        from git_pmem.words.ranking import Part  # looking up ties needs no stemmer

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
