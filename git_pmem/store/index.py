"""The library's index: batches of its files, saved in `cache.db`.

A saved batch is never changed. Where a file's stamp differs, its rows are passed over and the file
is read instead, so an index that is old, partial or gone gives the same answers. Once enough files
are read that way, they are saved as a new batch.

A batch that was made from the disk also has each file's blob id, so it serves commits too.
"""

import marshal
import time
from collections.abc import Callable, Mapping, Sequence, Set
from functools import cached_property, lru_cache
from itertools import repeat
from typing import TYPE_CHECKING, Any

from git_pmem import progress
from git_pmem.entry.collection import Card, Located, located_in
from git_pmem.entry.entry import blob_id
from git_pmem.entry.layout import LIBRARY, is_library_file
from git_pmem.entry.parse import Document, parse
from git_pmem.errors import UnreadableFileError
from git_pmem.store.batch import COLUMNS, Batch, Segment
from git_pmem.store.cache import Cache, seal, unseal
from git_pmem.store.database import Connection
from git_pmem.store.folder import Folder, Source
from git_pmem.store.stamps import Stamp

if TYPE_CHECKING:
    from git_pmem.entry.claims import Claims
    from git_pmem.words.ranking import Occurrences

# The files among these that can be read, parsed.
Reader = Callable[[list[str]], dict[str, Document]]

WORTH_SAVING = 8  # files
_BATCH_FILES = 2_000  # so that a first run that is cut off has still made progress
_PIECE_ROWS = 50  # cards and claims are large and few are wanted, so they are saved in pieces
_TERMS_PER_QUERY = 400
_LOADED_BATCHES, _LOADED_TERMS = 24, 4_000  # that a process holds, and the terms of each
_MENTION = "@"  # sets a mention apart from a term
_AFTER_ALL_TERMS = b"\xff"
_STAND_IN = "- 1970-01-01 [id=gone] [status=superseded] [kind=fact]: gone\n"


class Index:
    """The library of one snapshot: its saved batches, and the files that are in none."""

    def __init__(self, folder: Folder, source: Source, read: Reader) -> None:
        self._read = read
        self._source = source
        self._is_disk = source is folder
        self._cache = Cache.of(folder.path)
        self._own: list[SavedBatch] = []  # the batches that this kind of source may replace
        batches = self._load()  # first, since the stamps may still be on their way
        self.stamps, self._can_be_kept = source.stamps(LIBRARY)

        self.saved: list[Segment] = []
        unclaimed = dict(self.stamps)
        for batch, stamps in batches:
            outdated = _claim(unclaimed, batch.names, stamps)
            self.saved.append(Segment(batch).without_files(outdated))
        self.unindexed = sorted(filter(is_library_file, unclaimed))  # the files to read
        self.foreign_files = sorted(unclaimed.keys() - self.unindexed)
        self.is_partial = False  # whether a hook ran out of time, and left files unread
        if len(self.unindexed) >= WORTH_SAVING:
            self._renew()

    def _load(self) -> list[tuple["SavedBatch", list[Stamp]]]:
        """Load the batches with their stamps.

        The largest come first, since two runs at once can each save the same files.
        """
        batches = []
        for number, sealed in self._cache.read("SELECT * FROM batches WHERE stamps NOT NULL"):
            loaded = _loaded(self._cache.path, number)
            if loaded.sealed_head != sealed:
                loaded.sealed_head, loaded.head = sealed, unseal(sealed, f"{number} stamps")
            found = loaded.head
            if found is None:
                self._cache.start_afresh()
                return []
            names, files, disk_stamps, blob_ids = found
            if self._is_disk and not disk_stamps:
                continue
            batch = SavedBatch(self._cache, number, names, files, self._read)
            if self._is_disk:
                batches.append((batch, disk_stamps))
            else:
                batches.append((batch, marshal.loads(blob_ids)))
            if self._is_disk or not disk_stamps:
                self._own.append(batch)
        return sorted(batches, key=lambda each: -len(each[1]))

    def _renew(self) -> None:
        """Save the unindexed files, for as long as there is time."""
        names = list(filter(self._can_be_kept, self.unindexed))
        if len(names) < WORTH_SAVING:
            return
        if not self._cache.write(_delete_retired) and not self._cache.was_busy:
            return
        self._take_in_small_batches(names)
        names.sort()
        unindexed = {*self.unindexed, *names}
        start = 0
        with progress.doing(lambda: f"indexing the library: {start:,} of {len(names):,}"):
            while start < len(names) and not self.is_partial:
                began = time.monotonic()
                documents = self._read(names[start : start + _BATCH_FILES])
                start += _BATCH_FILES
                unindexed.difference_update(documents)
                if documents and not self._save(documents) and not self._cache.was_busy:
                    start = len(names)  # no later run would get further, so read the rest
                next_would_end = 2 * time.monotonic() - began
                is_late = next_would_end > progress.deadline.get(next_would_end)
                self.is_partial = is_late and start < len(names)
        postponed = [name for name in names[start:] if not self._may_hold_ban(name)]
        self.unindexed = sorted(unindexed.difference(postponed))

    def _may_hold_ban(self, name: str) -> bool:
        """A ban is read however late it is. This look costs far less than indexing the file."""
        try:
            return b"forbid" in (self._source.read(name) or b"").lower()
        except UnreadableFileError:
            return True  # so that it is reported

    def _take_in_small_batches(self, names: list[str]) -> None:
        """Retire the batches that are outgrown or mostly outdated, and add their files to `names`.

        This keeps the number of batches logarithmic.
        """
        candidates = []
        for segment in self.saved:
            batch = segment.batch
            if isinstance(batch, SavedBatch) and batch in self._own:
                current = [name for name in batch.names if name not in segment.outdated]
                candidates.append((current, batch.number, segment))
        retired = []
        for current, number, segment in sorted(candidates, key=lambda each: len(each[0])):
            is_outgrown = len(current) <= len(names) <= _BATCH_FILES - len(current)
            if is_outgrown or len(current) < len(segment.outdated):
                names += current
                self.saved.remove(segment)
                retired.append([number])
        if retired:
            query = "UPDATE batches SET stamps = NULL WHERE id = ?"
            self._cache.write(lambda connection: connection.executemany(query, retired))

    def _save(self, documents: dict[str, Document]) -> bool:
        """Add a batch of these files, and return whether it could be saved."""
        batch, names = Batch(documents), list(documents)
        stamps = [self.stamps[name] for name in names]
        number = int(blob_id(repr((names, stamps)).encode())[:15], 16)
        disk_stamps, blob_ids = [], stamps
        if self._is_disk:
            disk_stamps = stamps
            blob_ids = [blob_id(document.text.encode()) for document in documents.values()]
        head = seal((names, batch.files, disk_stamps, marshal.dumps(blob_ids)), f"{number} stamps")
        columns = _column_rows(batch, number, with_terms=self._is_disk)  # commits are never ranked
        postings = _posting_rows(batch, number, with_terms=self._is_disk)

        def insert(connection: Connection) -> None:
            connection.execute("REPLACE INTO batches VALUES (?, ?)", [number, head])
            connection.executemany("INSERT OR IGNORE INTO columns VALUES (?, ?, ?)", columns)
            connection.executemany("INSERT OR IGNORE INTO postings VALUES (?, ?, ?)", postings)

        is_saved = self._cache.write(insert)
        if is_saved:  # which takes no memory until it is used
            batch = SavedBatch(self._cache, number, names, batch.files, self._read)
        self.saved.append(Segment(batch))
        return is_saved


class _Loaded:
    """What this process has read of a saved batch. That never changes, so it serves any request."""

    def __init__(self) -> None:
        self.sealed_head = b""
        self.head: Any = None
        self.columns: dict[str, Any] = {}
        self.postings: dict[str, Any] = {}  # None for a term that has none


@lru_cache(_LOADED_BATCHES)
def _loaded(cache_path: str, number: int) -> _Loaded:
    return _Loaded()


class SavedBatch(Batch):
    """A batch that is read from the cache. What proves damaged is worked out from the files."""

    def __init__(
        self, cache: Cache, number: int, names: list[str], files: list[str], read: Reader
    ) -> None:
        self.number = number
        self.names = names
        self.files = files
        self._cache = cache
        self._read = read
        self._unpacked_cards: dict[int, Card] = {}
        self._pieces: dict[tuple[str, int], list[bytes] | None] = {}
        self._loaded = _loaded(cache.path, number)

    def saved_column(self, name: str) -> Any:
        columns = self._loaded.columns
        if columns.get(name) is None:
            query = "SELECT value FROM columns WHERE batch = ? AND name = ?"
            rows = self._cache.read(query, [self.number, name])
            columns[name] = unseal(rows[0][0] if rows else None, f"{self.number} {name}")
        return columns[name]

    def card(self, row: int) -> Card:
        if row not in self._unpacked_cards:
            fields = self._fields("cards", row)
            self._unpacked_cards[row] = Card(*fields) if fields else super().card(row)
        return self._unpacked_cards[row]

    def claims(self, row: int) -> "Claims":
        from git_pmem.entry.claims import Claims  # only an assessment needs them

        fields = self._fields("claims", row)
        return Claims(*fields) if fields else super().claims(row)

    def occurrences(self, wanted: Set[str]) -> Mapping[str, "Occurrences"]:
        postings = self._postings(list(wanted))
        if postings is None:
            return super().occurrences(wanted)
        code = _row_code(self)
        found: dict[str, Occurrences] = {}
        for term, (heads, bodies) in postings.items():
            found[term] = memoryview(heads).cast(code), memoryview(bodies).cast(code)
        return found

    def mentioning(self, names: Set[str] | None = None) -> Mapping[str, Sequence[int]]:
        postings = None if names is None else self._postings([_MENTION + name for name in names])
        if postings is None:
            return super().mentioning(names)
        return {term.removeprefix(_MENTION): rows for term, rows in postings.items()}

    @cached_property
    def documents(self) -> Mapping[str, Document]:
        """Read the files after all, and have the next run save them anew."""
        self._cache.write(self._delete)
        return self._read(self.names)

    @cached_property
    def located(self) -> list[Located]:
        """The entries in their saved rows. A file that has changed is passed over anyway."""
        by_file: dict[str, list[Located]] = {}
        for located in reversed(located_in(self.documents)):
            by_file.setdefault(located.file, []).append(located)
        rows = []
        for file in self.files:
            remaining = by_file.get(file) or located_in({file: parse(_STAND_IN)})
            rows.append(remaining.pop())
        return rows

    def _fields(self, column: str, row: int) -> Any:
        """Return one row of a column that is saved in pieces, or None if that is damaged."""
        start = row - row % _PIECE_ROWS
        if (column, start) not in self._pieces:
            self._pieces[column, start] = self.saved_column(f"{column} {start}")
        piece = self._pieces[column, start]
        return piece and marshal.loads(piece[row - start])

    def _delete(self, connection: Connection) -> None:
        connection.execute("UPDATE batches SET stamps = NULL WHERE id = ?", [self.number])
        _delete_retired(connection)

    def _postings(self, terms: list[str]) -> dict[str, Any] | None:
        """Return the postings of those terms that have any, or None if the table is damaged.

        Each row names the next term. So the row before a missing term shows that none was lost.
        """
        if len(self._loaded.postings) > _LOADED_TERMS:
            self._loaded.postings = {}
        known = self._loaded.postings
        new = [term for term in terms if term not in known]
        for start in range(0, len(new), _TERMS_PER_QUERY):
            wanted = {_key(term): term for term in new[start : start + _TERMS_PER_QUERY]}
            query = f"""
                SELECT column1, (
                    SELECT value FROM postings WHERE batch = ? AND term <= column1
                    ORDER BY term DESC LIMIT 1
                ) FROM (VALUES {", ".join(["(?)"] * len(wanted))})
            """
            rows = dict(self._cache.read(query, [self.number, *wanted]))
            for key, term in wanted.items():
                row = unseal(rows.get(key), f"{self.number} postings")
                if row is None:
                    return None
                own_key, next_key, postings = row
                if not own_key <= key < next_key:
                    return None
                known[term] = postings if own_key == key else None
        return {term: known[term] for term in terms if known[term]}


def _claim(unclaimed: dict[str, Stamp], names: list[str], stamps: list[Stamp]) -> set[str]:
    """Take a batch's unchanged files out of `unclaimed`, and return its other files."""
    now = list(map(unclaimed.pop, names, repeat(None)))
    outdated = set()
    if now != stamps:
        for name, old, new in zip(names, stamps, now, strict=True):
            if old != new:
                outdated.add(name)
                if new is not None:
                    unclaimed[name] = new
    return outdated


def _delete_retired(connection: Connection) -> None:
    """A retired batch stays until the next is saved, since another process may be reading it."""
    retired = "(SELECT id FROM batches WHERE stamps IS NULL)"
    connection.execute(f"DELETE FROM columns WHERE batch IN {retired}")
    connection.execute(f"DELETE FROM postings WHERE batch IN {retired}")
    connection.execute("DELETE FROM batches WHERE stamps IS NULL")


def _column_rows(batch: Batch, number: int, *, with_terms: bool) -> list[tuple[int, str, bytes]]:
    values = {}
    for name in COLUMNS:
        if name != "files" and (with_terms or name not in ("lengths", "chinese")):
            values[name] = getattr(batch, name)
    for start in range(0, len(batch.files), _PIECE_ROWS):
        piece = range(start, min(start + _PIECE_ROWS, len(batch.files)))
        values[f"cards {start}"] = [marshal.dumps(tuple(batch.card(row))) for row in piece]
        values[f"claims {start}"] = [marshal.dumps(tuple(batch.claims(row))) for row in piece]
    return [(number, name, seal(value, f"{number} {name}")) for name, value in values.items()]


def _posting_rows(batch: Batch, number: int, *, with_terms: bool) -> list[tuple[int, bytes, bytes]]:
    from array import array

    postings: dict[bytes, object] = {b"": None}  # so that every term has a row at or before it
    for name, mentioning in batch.mentioning().items():
        postings[_key(_MENTION + name)] = mentioning
    if with_terms:
        code = _row_code(batch)
        for term, (heads, bodies) in batch.texts.occurrences().items():
            postings[_key(term)] = array(code, heads).tobytes(), array(code, bodies).tobytes()
    keys = sorted(postings)
    subject = f"{number} postings"
    rows = []
    for key, next_key in zip(keys, [*keys[1:], _AFTER_ALL_TERMS], strict=True):
        rows.append((number, key, seal((key, next_key, postings[key]), subject)))
    return rows


def _key(term: str) -> bytes:
    return term.encode(errors="surrogatepass")


def _row_code(batch: Batch) -> Any:
    """The type of array that holds the numbers of a batch's rows."""
    return "H" if len(batch.files) < 1 << 16 else "I"
