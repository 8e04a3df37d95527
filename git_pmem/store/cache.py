"""`cache.db`: what only saves time. If it is missing, damaged or unwritable, no answer changes.

SQLite notices a broken structure, but not a changed byte. So each value is sealed with a checksum,
which also covers what it is the answer to.
"""

import marshal
import os
import zlib
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any, TypeVar

from git_pmem.store.database import Connection, Database, kept_open
from git_pmem.store.places import checkout_cache, expired

Answer = TypeVar("Answer")

_SCHEMA = """
CREATE TABLE IF NOT EXISTS batches (id INTEGER PRIMARY KEY, stamps BLOB);
CREATE TABLE IF NOT EXISTS columns (batch INTEGER, name TEXT, value BLOB, UNIQUE (batch, name));
CREATE TABLE IF NOT EXISTS postings (
    batch INTEGER, term BLOB, value BLOB, PRIMARY KEY (batch, term)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS memos (name TEXT, key TEXT, value BLOB, UNIQUE (name, key))
"""
_CHECKSUM_BYTES = 4
_MAX_ANSWERS = 500_000
_ROWS_PER_QUERY = 10  # that can be read in the time that one more query takes


class Cache(Database):
    """The cache of a checkout, or of a layer that is kept outside one."""

    max_log_bytes = 0  # an answer that was replaced may hold a secret, and must not stay in the log

    @staticmethod
    def of(folder: str) -> "Cache":
        path = os.path.join(checkout_cache(folder), "cache.db")
        return kept_open(path, lambda path: Cache(path, _SCHEMA))

    def write(self, change: Callable[[Connection], object]) -> bool:
        if not os.path.exists(self.path):
            self._remove_unused_caches()
        return super().write(change)

    def _remove_unused_caches(self) -> None:
        import shutil  # once for each checkout

        home = os.path.dirname(os.path.dirname(self.path))
        with suppress(OSError):
            os.makedirs(home, mode=0o700, exist_ok=True)
        for folder in expired(home, days=30, at_most=150):
            shutil.rmtree(folder, ignore_errors=True)


class Memo:
    """Answers about one repository, kept between runs.

    An answer is whatever `marshal` takes. One that was put under another `scope`, such as a commit,
    is not found.
    """

    def __init__(self, root: str, name: str, scope: str = "") -> None:
        self._cache = Cache.of(root)
        self._name = name
        self._scope = scope
        self._answers: dict[Hashable, Any] = {}
        self._changed: dict[Hashable, Any] = {}
        self._all_rows: dict[str, bytes] | None = None
        self._size: int | None = None

    def get(self, key: Hashable) -> Any:
        """Return the answer, or None."""
        if key not in self._answers:
            text = repr(key)
            self._answers[key] = unseal(self._read(text), self._scope + text)
        return self._answers[key]

    def put(self, key: Hashable, answer: Any) -> None:
        if self.get(key) != answer:
            self._answers[key] = self._changed[key] = answer

    def remember(self, key: Hashable, find: Callable[[], Answer]) -> Answer:
        answer: Answer | None = self.get(key)
        if answer is None:
            answer = find()
            self.put(key, answer)
        return answer

    def save(self) -> None:
        """Write the changed answers, and drop the oldest if there are too many."""
        rows = []
        for key, answer in self._changed.items():
            text = repr(key)
            rows.append((self._name, text, seal(answer, self._scope + text)))
        self._changed.clear()

        def insert(connection: Connection) -> None:
            connection.executemany("REPLACE INTO memos VALUES (?, ?, ?)", rows)
            connection.execute(
                "DELETE FROM memos WHERE rowid <= (SELECT max(rowid) FROM memos) - ?",
                [_MAX_ANSWERS],
            )

        if rows:
            self._cache.write(insert)

    def _read(self, key: str) -> bytes | None:
        """Ask for rows one by one, until reading the whole memo would have been as quick."""
        asked = len(self._answers)
        if self._size is None and asked >= _ROWS_PER_QUERY:
            rows = self._cache.read("SELECT count(*) FROM memos WHERE name = ?", [self._name])
            self._size = rows[0][0] if rows else 0
        if self._size is None or asked * _ROWS_PER_QUERY < self._size:
            query = "SELECT value FROM memos WHERE name = ? AND key = ?"
            rows = self._cache.read(query, [self._name, key])
            return rows[0][0] if rows else None
        if self._all_rows is None:
            query = "SELECT key, value FROM memos WHERE name = ?"
            self._all_rows = dict(self._cache.read(query, [self._name]))
        return self._all_rows.get(key)


def seal(value: Any, subject: str) -> bytes:
    content = marshal.dumps(value)
    return _checksum(content, subject) + content


def unseal(sealed: object, subject: str) -> Any:
    """Return the value, or None if it is missing, damaged or about another subject."""
    if not isinstance(sealed, bytes):
        return None
    content = memoryview(sealed)[_CHECKSUM_BYTES:]
    if sealed[:_CHECKSUM_BYTES] != _checksum(content, subject):
        return None
    return marshal.loads(content)


def _checksum(content: bytes | memoryview, subject: str) -> bytes:
    start = zlib.crc32(subject.encode(errors="surrogatepass"))
    return zlib.crc32(content, start).to_bytes(_CHECKSUM_BYTES)
