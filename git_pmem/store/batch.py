"""What is known of some files' entries, as a table with a row for each entry.

A column costs nothing until it is used, so a prompt pays only for the few that it needs. That is
also why the index keeps columns: reading 10,000 entries one by one would take longer than a prompt.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from git_pmem.entry.collection import (
    CONSTRAINTS,
    Card,
    Located,
    Queue,
    card_of,
    located_in,
    measure,
    queue_of,
    rank_of,
    recency,
)
from git_pmem.entry.entry import Entry
from git_pmem.entry.mentions import is_trap, mentions, named_files, prose_of, quoted_phrases
from git_pmem.entry.parse import Document
from git_pmem.entry.paths import excluded_paths, tied_paths, tied_symbols
from git_pmem.entry.text import checksum

if TYPE_CHECKING:
    from git_pmem.entry.claims import Claims
    from git_pmem.words.ranking import Occurrences, Texts

Value = TypeVar("Value")
Fields = tuple[Any, ...]  # a named tuple as `marshal` takes it


class Column(Generic[Value]):
    """Like `cached_property`, but a saved value is used if there is one."""

    def __init__(self, work_out: Callable[["Batch"], Value]) -> None:
        self._work_out = work_out

    def __get__(self, batch: "Batch", _: type) -> Value:
        name = self._work_out.__name__
        value: Value | None = batch.saved_column(name)
        if value is None:
            value = self._work_out(batch)
        vars(batch)[name] = value
        return value


class Batch:
    def __init__(self, documents: Mapping[str, Document]) -> None:
        self._parsed = documents

    @Column
    def ids(self) -> list[str]:
        return [located.entry.id for located in self.located]

    @Column
    def files(self) -> list[str]:
        return [located.file for located in self.located]

    @Column
    def checksums(self) -> list[int]:
        return [checksum(located.entry.without_digests.text) for located in self.located]

    @Column
    def wording_checksums(self) -> list[int]:
        """Of what each entry says, whatever its date and status."""
        entries = [located.entry.without_digests for located in self.located]
        return [checksum(entry._replace(date="", status="").text) for entry in entries]

    @Column
    def retired(self) -> set[int]:
        return {row for row, located in enumerate(self.located) if not located.entry.is_live}

    @Column
    def superseded(self) -> list[int]:
        """The rows that name a successor."""
        return [row for row, card in enumerate(self._cards) if card.successors]

    @Column
    def queues(self) -> dict[Queue | str, list[int]]:
        """The live rows, in the order in which they wait for a place in the summary.

        A constraint without paths also stands under each file name in its text.
        """
        queues: dict[Queue | str, list[int]] = {}
        for row, card in sorted(enumerate(self._cards), key=lambda each: recency(each[1])):
            if card.is_live:
                queues.setdefault(queue_of(card), []).append(row)
        for row in queues.get((CONSTRAINTS, False), ()):
            for name in sorted(named_files(prose_of(self.located[row].entry))):
                queues.setdefault(name, []).append(row)
        return queues

    @Column
    def areas(self) -> dict[str, list[int]]:
        """The active rows of each."""
        rows: dict[str, list[int]] = {}
        for row, card in enumerate(self._cards):
            if card.status == "active":
                rows.setdefault(card.area, []).append(row)
        return rows

    @Column
    def paths(self) -> dict[str, list[int]]:
        return self._rows_by(tied_paths)

    @Column
    def symbols(self) -> dict[str, list[int]]:
        return self._rows_by(tied_symbols)

    @Column
    def enforced(self) -> list[int]:
        return [row for row, located in enumerate(self.located) if located.entry.is_enforced]

    @Column
    def exclusions(self) -> dict[int, list[str]]:
        """The patterns that a row's paths leave out, for the rows that have any."""
        found = {}
        for row, located in enumerate(self.located):
            patterns = excluded_paths(located.entry)
            if patterns:
                found[row] = patterns
        return found

    @Column
    def pointers(self) -> dict[int, tuple[list[str], list[str]]]:
        """The pages and the entries that a row points to, for the rows that have any."""
        from git_pmem.entry.pages import pointers  # only `check` follows them

        found = {}
        for row, located in enumerate(self.located):
            targets = pointers(located.entry)
            if any(targets):
                found[row] = targets.pages, targets.entries
        return found

    @Column
    def file_counts(self) -> list[int]:
        """How many files each entry links to, or else names."""
        counts = []
        for located in self.located:
            counts.append(len(tied_paths(located.entry) or named_files(prose_of(located.entry))))
        return counts

    @Column
    def detail_chars(self) -> list[int]:
        return [sum(map(len, located.entry.without_digests.details)) for located in self.located]

    @Column
    def ranks(self) -> list[int]:
        """How binding each entry is; 0 is an active constraint."""
        return [rank_of(card) for card in self._cards]

    @Column
    def dates(self) -> list[int]:
        return [int(card.date.replace("-", "")) for card in self._cards]

    @Column
    def traps(self) -> set[int]:
        return {row for row, located in enumerate(self.located) if is_trap(located.entry)}

    @Column
    def symptoms(self) -> list[tuple[int, list[str]]]:
        """The terms of each `symptom` detail."""
        return self._terms_by_row(lambda entry: entry.values("symptom"))

    @Column
    def quotations(self) -> list[tuple[int, list[str]]]:
        """The terms of each phrase that may be an error message."""
        return self._terms_by_row(quoted_phrases)

    @Column
    def sizes(self) -> dict[str, int]:
        return {name: measure(document.text).chars for name, document in self.documents.items()}

    @Column
    def problems(self) -> list[tuple[str, Fields]]:
        found: list[tuple[str, Fields]] = []
        for name, document in self.documents.items():
            found += [(name, tuple(problem)) for problem in document.problems]
        return found

    @Column
    def findings(self) -> list[Fields]:
        from git_pmem.rules.stored import check_document  # readers never need it

        found: list[Fields] = []
        for name, document in self.documents.items():
            found += map(tuple, check_document(name, document))
        return found

    @Column
    def lengths(self) -> list[int]:
        """How many terms each entry has."""
        return self.texts.lengths

    @Column
    def chinese(self) -> dict[int, str]:
        """The script of each row that is in Chinese."""
        return self.texts.chinese

    def card(self, row: int) -> Card:
        return self._cards[row]

    def claims(self, row: int) -> "Claims":
        from git_pmem.entry.claims import claims_of  # only an assessment needs them

        return claims_of(self.located[row].entry)

    def rows_of(self, entry_id: str) -> list[int]:
        row = self._last_rows.get(entry_id)
        if row is None:
            return []
        return [*self._earlier_rows.get(entry_id, ()), row]

    def occurrences(self, wanted: Set[str]) -> Mapping[str, "Occurrences"]:
        return self.texts.occurrences(wanted)

    def mentioning(self, names: Set[str] | None = None) -> Mapping[str, Sequence[int]]:
        """The rows whose text names each file or identifier, or only each of these."""
        found: dict[str, list[int]] = {}
        for row, located in enumerate(self.located):
            if names is None:
                named = mentions(located.entry)
            elif names and _has_any(prose_of(located.entry), names):
                named = mentions(located.entry) & names
            else:
                continue
            for name in named:
                found.setdefault(name, []).append(row)
        return found

    def saved_column(self, name: str) -> Any:
        """Return a column as the index has it. A batch of parsed files has none."""
        return None

    @cached_property
    def documents(self) -> Mapping[str, Document]:
        return self._parsed

    @cached_property
    def located(self) -> list[Located]:
        return located_in(self.documents)

    @cached_property
    def texts(self) -> "Texts":
        from git_pmem.words.ranking import Texts, entry_text  # most commands need no stemmer

        return Texts([entry_text(located.entry) for located in self.located])

    @cached_property
    def _cards(self) -> list[Card]:
        return list(map(card_of, self.located))

    @cached_property
    def _last_rows(self) -> dict[str, int]:
        return dict(zip(self.ids, range(len(self.ids)), strict=True))

    @cached_property
    def _earlier_rows(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row in sorted(set(range(len(self.ids))) - set(self._last_rows.values())):
            rows.setdefault(self.ids[row], []).append(row)
        return rows

    def _terms_by_row(self, texts_of: Callable[[Entry], list[str]]) -> list[tuple[int, list[str]]]:
        found = []
        for row, located in enumerate(self.located):
            for text in texts_of(located.entry):
                found.append((row, text))
        if not found:
            return []
        from git_pmem.words.terms import telling_terms  # most commands need no stemmer

        return [(row, telling_terms(text)) for row, text in found]

    def _rows_by(self, keys_of: Callable[[Entry], list[str]]) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, located in enumerate(self.located):
            for key in keys_of(located.entry):
                rows.setdefault(key, []).append(row)
        return rows


COLUMNS = [name for name, member in vars(Batch).items() if isinstance(member, Column)]


class Segment(NamedTuple):
    """A batch as one reader sees it: without the files and rows that do not count."""

    batch: Batch
    outdated: Set[str] = frozenset()  # files that have changed since
    absent: Set[int] = frozenset()  # their rows, and any others that are left out

    def without_files(self, names: Set[str]) -> "Segment":
        if not names:
            return self
        rows = {row for row, file in enumerate(self.batch.files) if file in names}
        return Segment(self.batch, self.outdated | names, self.absent | rows)

    def without_rows(self, rows: Iterable[int]) -> "Segment":
        return self._replace(absent={*self.absent, *rows})

    def present(self, rows: Iterable[int]) -> list[int]:
        return [row for row in rows if row not in self.absent]

    def values(self, column: list[Value]) -> list[Value]:
        if not self.absent:
            return column
        return [value for row, value in enumerate(column) if row not in self.absent]

    def cards(self, rows: Iterable[int]) -> list[Card]:
        return [self.batch.card(row) for row in self.present(rows)]

    def rows_tied_to(self, paths: Iterable[str]) -> set[int]:
        rows: set[int] = set()
        for path in paths:
            rows.update(self.batch.paths.get(path, ()))
        return rows


def _has_any(text: str, names: Set[str]) -> bool:
    return any(name in text for name in names)
