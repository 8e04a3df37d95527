"""What is known of each entry without opening its file, and the index that keeps it.

A batch is worked out from parsed files, or unpacked from the index. Either way a column costs
nothing until it is used, so a prompt pays only for the few that it needs.

A saved batch is never changed. Where a file's stamp differs, its rows are passed over and the file
is read instead, so an index that is old, partial or gone gives the same answers. Once enough files
are read that way, they are saved as a new batch.
"""

import marshal
import os
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import accumulate, repeat
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from git_pmem import progress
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
from git_pmem.entry.layout import LIBRARY, is_library_file
from git_pmem.entry.mentions import is_trap, mentions, named_files, prose_of, quoted_phrases
from git_pmem.entry.parse import Document
from git_pmem.entry.paths import excluded_paths, tied_paths, tied_symbols
from git_pmem.entry.text import checksum
from git_pmem.store import cache
from git_pmem.store.cache import Parts
from git_pmem.store.folder import Folder, Source
from git_pmem.store.places import checkout_cache
from git_pmem.store.stamps import Stamp

if TYPE_CHECKING:
    from git_pmem.entry.claims import Claims
    from git_pmem.words.ranking import Occurrences, Texts

Value = TypeVar("Value")
Row = tuple[Any, ...]  # a named tuple as `marshal` takes it
_TERM_BUCKETS = 256
_MENTION = "@"  # sets a mention apart from a term

WORTH_SAVING = 8  # files
_BATCH_FILES = 2_000  # so that a first run that is cut off has still made progress
_SUFFIX = ".batch"

# The files among these that can be read, parsed.
Reader = Callable[[list[str]], dict[str, Document]]


def pack_table(values: Mapping[str, Any]) -> bytes:
    """Pack a mapping for `look_up`. No key may have a line break."""
    from array import array

    packed = [marshal.dumps(value) for value in values.values()]
    starts = array("I", accumulate(map(len, packed), initial=0))
    return marshal.dumps(("\n".join(["", *values, ""]), starts.tobytes(), b"".join(packed)))


def look_up(table: bytes | memoryview, key: str) -> Any:
    """Return one value of a packed mapping, or None if it lacks the key."""
    keys, packed_starts, values = marshal.loads(table)
    place = keys.find(f"\n{key}\n")
    if place < 0 or "\n" in key:
        return None
    number, starts = keys.count("\n", 0, place), memoryview(packed_starts).cast("I")
    return marshal.loads(values[starts[number] : starts[number + 1]])


class Column(Generic[Value]):
    def __init__(self, work_out: Callable[["Batch"], Value]) -> None:
        self._work_out = work_out

    def __get__(self, batch: "Batch", _: type) -> Value:
        name = self._work_out.__name__
        value: Value = marshal.loads(batch.packed[name]) if batch.packed else self._work_out(batch)
        vars(batch)[name] = value
        return value


class Batch:
    def __init__(self, documents: Mapping[str, Document], packed: Parts | None = None) -> None:
        self.packed = packed or {}
        self._documents = documents
        self._unpacked_cards: dict[int, Card] = {}

    @Column
    def ids(self) -> list[str]:
        return [located.entry.id for located in self._located]

    @Column
    def files(self) -> list[str]:
        return [located.file for located in self._located]

    @Column
    def checksums(self) -> list[int]:
        return [checksum(located.entry.without_digests.text) for located in self._located]

    @Column
    def retired(self) -> set[int]:
        return {row for row, located in enumerate(self._located) if not located.entry.is_live}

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
            for name in sorted(named_files(prose_of(self._located[row].entry))):
                queues.setdefault(name, []).append(row)
        return queues

    @Column
    def areas(self) -> dict[str, int]:
        """How many active entries each has."""
        return dict(Counter(card.area for card in self._cards if card.status == "active"))

    @Column
    def _packed_cards(self) -> list[bytes]:
        return [marshal.dumps(tuple(card)) for card in self._cards]

    @Column
    def _packed_claims(self) -> list[bytes]:
        return [marshal.dumps(tuple(self.claims(row))) for row in range(len(self.ids))]

    @Column
    def paths(self) -> dict[str, list[int]]:
        return self._rows_by(tied_paths)

    @Column
    def symbols(self) -> dict[str, list[int]]:
        return self._rows_by(tied_symbols)

    @Column
    def enforced(self) -> list[int]:
        return [row for row, located in enumerate(self._located) if located.entry.is_enforced]

    @Column
    def exclusions(self) -> dict[int, list[str]]:
        """The patterns that a row's paths leave out, for the rows that have any."""
        found = (excluded_paths(located.entry) for located in self._located)
        return {row: patterns for row, patterns in enumerate(found) if patterns}

    @Column
    def pointers(self) -> dict[int, tuple[list[str], list[str]]]:
        """The pages and the entries that a row points to, for the rows that have any."""
        from git_pmem.entry.pages import pointers  # only `check` follows them

        found = (pointers(located.entry) for located in self._located)
        return {row: (each.pages, each.entries) for row, each in enumerate(found) if any(each)}

    @Column
    def file_counts(self) -> list[int]:
        """How many files each entry links to, or else names."""
        entries = (located.entry for located in self._located)
        return [len(tied_paths(entry) or named_files(prose_of(entry))) for entry in entries]

    @Column
    def detail_chars(self) -> list[int]:
        return [sum(map(len, located.entry.without_digests.details)) for located in self._located]

    @Column
    def ranks(self) -> list[int]:
        """How binding each entry is; 0 is an active constraint."""
        return [rank_of(card) for card in self._cards]

    @Column
    def dates(self) -> list[int]:
        return [int(card.date.replace("-", "")) for card in self._cards]

    @Column
    def traps(self) -> set[int]:
        return {row for row, located in enumerate(self._located) if is_trap(located.entry)}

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
        return {name: measure(document.text).chars for name, document in self._documents.items()}

    @Column
    def problems(self) -> list[tuple[str, Row]]:
        return [(name, tuple(p)) for name, each in self._documents.items() for p in each.problems]

    @Column
    def findings(self) -> list[Row]:
        from git_pmem.rules.stored import check_document  # readers never need it

        return [tuple(f) for item in self._documents.items() for f in check_document(*item)]

    def card(self, row: int) -> Card:
        if not self.packed:
            return self._cards[row]
        if row not in self._unpacked_cards:
            self._unpacked_cards[row] = Card(*marshal.loads(self._packed_cards[row]))
        return self._unpacked_cards[row]

    def claims(self, row: int) -> "Claims":
        from git_pmem.entry.claims import (
            Claims,  # only an assessment needs them
            claims_of,
        )

        if self.packed:
            return Claims(*marshal.loads(self._packed_claims[row]))
        return claims_of(self._located[row].entry)

    def rows_of(self, entry_id: str) -> list[int]:
        row = self._last_rows.get(entry_id)
        if row is None:
            return []
        return [*self._earlier_rows.get(entry_id, ()), row]

    @cached_property
    def lengths(self) -> list[int]:
        if self.packed:
            lengths: list[int] = marshal.loads(self.packed["lengths"])
            return lengths
        return self._texts.lengths

    def occurrences(self, wanted: Set[str]) -> Mapping[str, "Occurrences"]:
        if not self.packed:
            return self._texts.occurrences(wanted)
        found = self._in_buckets(wanted).items()
        return {term: (self._rows(heads), self._rows(bodies)) for term, (heads, bodies) in found}

    def mentioning(self, names: Set[str]) -> dict[str, Sequence[int]]:
        """The rows whose text names each of these files or identifiers."""
        if self.packed:
            wanted = {_MENTION + name for name in names}
            return {key[1:]: rows for key, rows in self._in_buckets(wanted).items()}
        prose = (prose_of(located.entry) for located in self._located if names)
        likely = (row for row, text in enumerate(prose) if any(name in text for name in names))
        return self._mentions(likely, names)

    def pack(self, *, with_terms: bool) -> dict[str, bytes]:
        columns = [name for name, each in vars(Batch).items() if isinstance(each, Column)]
        values = {name: getattr(self, name) for name in columns}
        buckets: dict[str, dict[str, object]] = {f"terms {n}": {} for n in range(_TERM_BUCKETS)}
        for name, mentioning in self._mentions(range(len(self.ids))).items():
            buckets[_bucket(_MENTION + name)][_MENTION + name] = mentioning
        if with_terms:
            from array import array

            values["lengths"] = self.lengths
            for term, fields in self._texts.occurrences().items():
                rows = [array(self._row_type, each).tobytes() for each in fields]
                buckets[_bucket(term)][term] = rows
        tables = {name: pack_table(bucket) for name, bucket in buckets.items()}
        return {name: marshal.dumps(value) for name, value in values.items()} | tables

    @cached_property
    def _located(self) -> list[Located]:
        return located_in(self._documents)

    @cached_property
    def _cards(self) -> list[Card]:
        return list(map(card_of, self._located))

    @cached_property
    def _last_rows(self) -> dict[str, int]:
        return dict(zip(self.ids, range(len(self.ids)), strict=True))

    @cached_property
    def _earlier_rows(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row in sorted(set(range(len(self.ids))) - set(self._last_rows.values())):
            rows.setdefault(self.ids[row], []).append(row)
        return rows

    @cached_property
    def _texts(self) -> "Texts":
        from git_pmem.words.ranking import (
            Texts,  # most commands need no stemmer
            entry_text,
        )

        return Texts([entry_text(located.entry) for located in self._located])

    @property
    def _row_type(self) -> Any:
        return "H" if len(self.lengths) < 1 << 16 else "I"

    def _rows(self, packed: bytes) -> Sequence[int]:
        rows: Sequence[int] = memoryview(packed).cast(self._row_type)
        return rows

    def _in_buckets(self, keys: Set[str]) -> dict[str, Any]:
        return {key: found for key in keys if (found := look_up(self.packed[_bucket(key)], key))}

    def _mentions(
        self, rows: Iterable[int], only: Set[str] | None = None
    ) -> dict[str, Sequence[int]]:
        found: dict[str, list[int]] = {}
        for row in rows:
            named = mentions(self._located[row].entry)
            for name in named if only is None else named & only:
                found.setdefault(name, []).append(row)
        return dict(found)

    def _terms_by_row(self, texts_of: Callable[[Entry], list[str]]) -> list[tuple[int, list[str]]]:
        found = [(row, t) for row, each in enumerate(self._located) for t in texts_of(each.entry)]
        if not found:
            return []
        from git_pmem.words.terms import telling_terms  # most commands need no stemmer

        return [(row, telling_terms(text)) for row, text in found]

    def _rows_by(self, keys_of: Callable[[Entry], list[str]]) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, located in enumerate(self._located):
            for key in keys_of(located.entry):
                rows.setdefault(key, []).append(row)
        return rows


def _bucket(term: str) -> str:
    return f"terms {zlib.crc32(term.encode(errors='replace')) % _TERM_BUCKETS}"


_Loaded = tuple[str, list[str], list[Stamp], Batch]


class Saved(NamedTuple):
    batch: Batch
    names: list[str]
    outdated: Set[str]
    path: str

    @property
    def current(self) -> int:
        return len(self.names) - len(self.outdated)


class Index:
    def __init__(self, folder: Folder, source: Source, read: Reader) -> None:
        self._read = read
        self._is_searched = source is folder  # commits are never ranked
        self._directory = checkout_cache(folder.path, "disk" if self._is_searched else "git")
        loaded = self._load()  # first, since the stamps may still be on their way
        self.stamps, self._can_be_kept = source.stamps(LIBRARY)

        unclaimed = dict(self.stamps)
        self.saved = [self._claim(unclaimed, *each) for each in loaded]
        self.unindexed = sorted(filter(is_library_file, unclaimed))  # the files to read
        self.foreign_files = sorted(
            unclaimed.keys() - self.unindexed
        )  # and those that are not ours
        self.is_partial = False  # whether a hook ran out of time, and left files unread
        self._renew()

    def _load(self) -> list[_Loaded]:
        """Load the saved batches.

        The largest come first, since two runs at once can each save the same files.
        """
        loaded: list[_Loaded] = []
        with suppress(OSError):
            for name in sorted(os.listdir(self._directory)):
                path = os.path.join(self._directory, name)
                if name.endswith(_SUFFIX) and (batch := _batch_at(path)):
                    loaded.append(batch)
                elif name.endswith(_SUFFIX):
                    cache.discard(path)
        return sorted(loaded, key=lambda each: -len(each[1]))

    @staticmethod
    def _claim(
        unclaimed: dict[str, Stamp],
        path: str,
        names: list[str],
        stamps: list[Stamp],
        batch: Batch,
    ) -> Saved:
        now, outdated = list(map(unclaimed.pop, names, repeat(None))), set()
        if now != stamps:
            for name, old, new in zip(names, stamps, now, strict=True):
                if old != new:
                    outdated.add(name)
                    if new is not None:
                        unclaimed[name] = new
        return Saved(batch, names, outdated, path)

    def _renew(self) -> None:
        if len(self.unindexed) < WORTH_SAVING:
            return
        names = list(filter(self._can_be_kept, self.unindexed))
        if len(names) < WORTH_SAVING or not self._prepare_directory():
            return
        # Small batches are taken in as they are outgrown, which keeps their number logarithmic.
        for saved in sorted(self.saved, key=lambda saved: saved.current):
            is_outgrown = saved.current <= len(names) <= _BATCH_FILES - saved.current
            if is_outgrown or saved.current < len(saved.outdated):
                names += [name for name in saved.names if name not in saved.outdated]
                self.saved.remove(saved)
                cache.discard(saved.path)
        unindexed = {*self.unindexed, *names}
        names.sort()
        start = 0
        with progress.doing(lambda: f"indexing the library: {start:,} of {len(names):,}"):
            while start < len(names) and not self.is_partial:
                began = time.monotonic()
                unindexed.difference_update(self._save(names[start : start + _BATCH_FILES]))
                start += _BATCH_FILES
                next_would_end = 2 * time.monotonic() - began
                is_late = next_would_end > progress.deadline.get(next_would_end)
                self.is_partial = is_late and start < len(names)
        self.unindexed = sorted(unindexed.difference(names[start:]))

    def _save(self, names: list[str]) -> list[str]:
        documents = self._read(names)
        names, stamps = list(documents), [self.stamps[name] for name in documents]
        if names:
            packed: cache.Parts = Batch(documents).pack(with_terms=self._is_searched)
            path = os.path.join(self._directory, f"{checksum(repr(stamps)):08x}{_SUFFIX}")
            cache.save_parts(path, {**packed, "stamps": marshal.dumps((names, stamps))})
            packed = cache.load(path) or packed  # mapped, it takes no memory until it is used
            self.saved.append(Saved(Batch({}, packed), names, frozenset(), path))
        return names

    def _prepare_directory(self) -> bool:
        with suppress(OSError):
            cache.make_folder(self._directory)
        return os.access(self._directory, os.W_OK)


def _batch_at(path: str) -> _Loaded | None:
    with suppress(OSError):
        status = os.stat(path)
        return _unpacked(path, (status.st_ino, status.st_size, status.st_ctime_ns))
    return None


@lru_cache(32)  # a server asks again at every request
def _unpacked(path: str, _version: object) -> _Loaded | None:
    if not (packed := cache.load(path)):
        return None
    names, stamps = marshal.loads(packed["stamps"])
    return path, names, stamps, Batch({}, packed)
