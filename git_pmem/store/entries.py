"""The entries of one layer or of several, to look things up in. A file is opened only on demand.

An entry is known by its position, a number that means nothing outside this corpus.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, TypeVar

from git_pmem.entry.collection import Card, Difference, Located, located_in, unknown_id
from git_pmem.entry.entry import Entry
from git_pmem.entry.hints import Wording, command
from git_pmem.entry.layout import FILES, reading_order
from git_pmem.entry.parse import Document, Problem
from git_pmem.entry.paths import is_left_out, overlapping
from git_pmem.errors import PmemError
from git_pmem.rules.findings import Finding
from git_pmem.store.batch import Batch, Segment

if TYPE_CHECKING:
    from git_pmem.entry.claims import Claims
    from git_pmem.words.ranking import Part

Value = TypeVar("Value")

Position = int
Phrases = list[tuple[Position, list[str]]]  # each with its entry and its terms


class Catalogue:
    """The entries of one layer."""

    def __init__(self, segments: list[Segment], document_of: Callable[[str], Document]) -> None:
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
    def wording_checksums(self) -> list[int]:
        return self._column(attrgetter("wording_checksums"))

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
        entries = []
        for segment in self.segments:
            for row in segment.present(segment.batch.enforced):
                located = self.at(segment.batch, row)
                if located:
                    entries.append(located.entry)
        return sorted(entries)

    def tied_paths(self) -> set[str]:
        """Return all paths that entries are tied to.

        It may have a few more, of entries that have changed.
        """
        paths: set[str] = set()
        for segment in self.segments:
            paths.update(segment.batch.paths)
        return paths

    @cached_property
    def problems(self) -> list[tuple[str, Problem]]:
        found = []
        for batch, outdated, _ in self.segments:
            for file, fields in batch.problems:
                if file not in outdated:
                    found.append((file, Problem(*fields)))
        return sorted(found, key=lambda each: reading_order(each[0], 0))

    @cached_property
    def unreadable(self) -> dict[str, str]:
        """`file:line` for each id that stands in a near miss, a conflict or an open fence."""
        places = {}
        for file, problem in self.problems:
            for entry_id in problem.hidden_ids:
                places[entry_id] = f"{file}:{problem.line}"
        return places

    def findings(self) -> Iterator[Finding]:
        """Yield the findings that depend on one file alone."""
        for batch, outdated, _ in self.segments:
            for finding in map(Finding._make, batch.findings):
                if finding.file not in outdated:
                    yield finding

    def library_sizes(self) -> Iterator[tuple[str, int]]:
        """The characters in each file."""
        for batch, outdated, _ in self.segments:
            for file, chars in batch.sizes.items():
                if file not in outdated and file not in FILES:
                    yield file, chars

    def changes_since(self, earlier: "Catalogue") -> dict[str, Difference]:
        """Return the entries that differ from an earlier catalogue, by id.

        One that can no longer be read does not count as removed.
        """
        old = set(zip(earlier.ids, earlier._files, earlier.checksums, strict=True))
        new = set(zip(self.ids, self._files, self.checksums, strict=True))
        changes = {}
        for entry_id in sorted({entry_id for entry_id, _, _ in old ^ new}):
            before, after = earlier._first_copy(entry_id), self._first_copy(entry_id)
            if after or (before and entry_id not in self.unreadable):
                changes[entry_id] = Difference(before, after)
        return changes

    def visible_segments(self, above: Sequence["Catalogue"]) -> list[Segment]:
        """Return the segments without the entries whose ids a catalogue above has."""
        if not above:
            return self.segments
        segments = []
        for segment in self.segments:
            hidden = []
            for other in above:
                hidden += [row for row, each in enumerate(segment.batch.ids) if each in other]
            segments.append(segment.without_rows(hidden))
        return segments

    def live_segments(self, above: Sequence["Catalogue"]) -> list[Segment]:
        """Return the visible segments without retired entries, and without later copies of ids."""
        firsts: dict[str, Card] = {}
        later_copies = set()
        for card in self.cards_sharing_ids():
            if firsts.setdefault(card.id, card) != card:
                later_copies.add(card)
        segments = []
        for segment in self.visible_segments(above):
            batch = segment.batch
            doubled = []
            for entry_id in firsts:
                doubled += [
                    row for row in batch.rows_of(entry_id) if batch.card(row) in later_copies
                ]
            segments.append(segment.without_rows([*batch.retired, *doubled]))
        return segments

    def entries_in(self, files: Iterable[str]) -> list[Located]:
        return located_in({file: self._document_of(file) for file in files})

    def everything(self) -> list[Located]:
        """Return all entries in reading order. This opens every file."""
        return self.entries_in(dict.fromkeys(card.file for card in self.cards))

    def copies(self, entry_id: str) -> list[Located]:
        """Return every entry with this id. A hand edit or a text merge can leave more than one."""
        files = sorted(self._files_of(entry_id), key=lambda file: reading_order(file, 0))
        copies = []
        for file in files:
            copies += self._in_file(file).get(entry_id, [])
        return copies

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
        files = set()
        for batch, _, absent in self.segments:
            for row in batch.rows_of(entry_id):
                if row not in absent:
                    files.add(batch.files[row])
        return files

    def _cards(self, rows_in: Callable[[Segment], Iterable[int]]) -> list[Card]:
        core, *others = self.segments
        library = []
        for segment in others:
            library += segment.cards(sorted(rows_in(segment)))
        return core.cards(sorted(rows_in(core))) + sorted(library, key=attrgetter("file"))

    def _in_file(self, file: str) -> dict[str, list[Located]]:
        if file not in self._opened:
            by_id = self._opened[file] = {}
            for located in self.entries_in([file]):
                by_id.setdefault(located.entry.id, []).append(located)
        return self._opened[file]

    def _first_copy(self, entry_id: str) -> Located | None:
        return next(iter(self.copies(entry_id)), None)

    def _column(self, of: Callable[[Batch], list[Value]]) -> list[Value]:
        values = []
        for segment in self.segments:
            values += segment.values(of(segment.batch))
        return values


class Corpus:
    """Several catalogues as one numbered list, to rank."""

    def __init__(self, catalogues: Sequence[Catalogue], *, live_only: bool) -> None:
        """`live_only` leaves out what no agent gets: retired, hidden and doubled entries."""
        self._catalogues = catalogues
        self._segments: dict[Position, Segment] = {}  # by the position of their first row
        self._layers: dict[Position, int] = {}
        self.end = 0  # the position that a text after the last entry would have
        for layer, catalogue in enumerate(catalogues):
            segments = catalogue.segments
            if live_only:
                segments = catalogue.live_segments(catalogues[:layer])
            for segment in segments:
                if segment.batch.files:
                    self._segments[self.end] = segment
                    self._layers[self.end] = layer
                    self.end += len(segment.batch.files)
        self._starts = list(self._segments)

    def __len__(self) -> int:
        return self.end - sum(len(segment.absent) for segment in self._segments.values())

    @property
    def parts(self) -> "list[Part]":
        """What a `Ranking` takes. It numbers the texts as this corpus numbers its entries."""
        from git_pmem.words.ranking import Part  # looking up ties needs no stemmer

        return [Part(segment.batch, segment.absent) for segment in self._segments.values()]

    def positions(self) -> list[Position]:
        return self._collect(lambda batch: range(len(batch.files)))

    def constraints(self, among: Collection[Position]) -> set[Position]:
        """Return the active constraints among the positions."""
        return {position for position in among if self._precedence(position)[0] == 0}

    def traps(self) -> list[Position]:
        return self._collect(lambda batch: batch.traps)

    def linked_to(self, path: str, unwanted: Sequence[str] = ()) -> dict[str, list[Position]]:
        """The entries of each `path` link that covers this path, or lies below it."""
        found: dict[str, list[Position]] = {}
        for start, segment in self._segments.items():
            batch = segment.batch
            for link in overlapping(batch.paths, [path], unwanted):
                rows = set(batch.paths[link])
                for row, patterns in batch.exclusions.items():
                    if is_left_out(path, patterns):
                        rows.discard(row)
                found.setdefault(link, []).extend(self._positions(start, rows))
        return found

    def with_symbols(self, is_wanted: Callable[[str], bool]) -> dict[str, list[Position]]:
        """The entries of each wanted `symbol` link."""
        found: dict[str, list[Position]] = {}
        for start, segment in self._segments.items():
            for name in filter(is_wanted, segment.batch.symbols):
                found.setdefault(name, []).extend(
                    self._positions(start, segment.batch.symbols[name])
                )
        return found

    def naming(self, names: Set[str]) -> dict[str, list[Position]]:
        """The entries whose text names each of these files or identifiers."""
        found: dict[str, list[Position]] = {}
        for start, segment in self._segments.items():
            for name, rows in segment.batch.mentioning(names).items():
                found.setdefault(name, []).extend(self._positions(start, rows))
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
        batch, row = self._place(position)
        return self._layers[position - row], reading_order(batch.files[row], row)

    def layer(self, position: Position) -> int:
        """The number of the entry's catalogue."""
        _, row = self._place(position)
        return self._layers[position - row]

    def card(self, position: Position) -> Card:
        batch, row = self._place(position)
        return batch.card(row)

    def checksum(self, position: Position) -> int:
        batch, row = self._place(position)
        return batch.checksums[row]

    def file_count(self, position: Position) -> int:
        batch, row = self._place(position)
        return batch.file_counts[row]

    def detail_chars(self, position: Position) -> int:
        batch, row = self._place(position)
        return batch.detail_chars[row]

    def located(self, position: Position) -> Located | None:
        """Opens the entry's file. None if someone has just changed that."""
        batch, row = self._place(position)
        return self._catalogues[self.layer(position)].at(batch, row)

    def _place(self, position: Position) -> tuple[Batch, int]:
        start = self._starts[bisect_right(self._starts, position) - 1]
        return self._segments[start].batch, position - start

    def _precedence(self, position: Position) -> tuple[int, int]:
        batch, row = self._place(position)
        return batch.ranks[row], -batch.dates[row]

    def _positions(self, start: Position, rows: Iterable[int]) -> list[Position]:
        absent = self._segments[start].absent
        return [start + row for row in rows if row not in absent]

    def _collect(self, rows_in: Callable[[Batch], Iterable[int]]) -> list[Position]:
        positions = []
        for start, segment in self._segments.items():
            positions += self._positions(start, rows_in(segment.batch))
        return positions

    def _phrases(self, phrases_in: Callable[[Batch], Phrases]) -> Phrases:
        phrases = []
        for start, segment in self._segments.items():
            for row, terms in phrases_in(segment.batch):
                if row not in segment.absent:
                    phrases.append((start + row, terms))
        return phrases
