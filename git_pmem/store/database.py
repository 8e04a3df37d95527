"""An SQLite file that many processes share, and whose failure never stops a command.

A read that fails finds nothing, and a write that fails returns False. A damaged file is replaced
by an empty one: a cache is deleted, and a lasting database is set aside as `NAME.damaged-TIME`.
"""

import _sqlite3 as sqlite3  # the same, without loading `datetime` at every prompt
import _thread
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar, cast

Connection = sqlite3.Connection

_BUSY_SECONDS = 1.0
# A hook writes several times. Behind a stopped process, full waits would outlast its deadline.
_IMPATIENT_SECONDS, _SHORT_BUSY_SECONDS = 5.0, 0.05
# SQLite's message about a damaged schema quotes it, and so may not be UTF-8.
_FAILURES = (sqlite3.DatabaseError, OSError, UnicodeDecodeError)
_KEPT_OPEN = 8

_Kind = TypeVar("_Kind", bound="Database")
_open_in_thread = _thread._local()  # `threading` is slow to import


def kept_open(path: str, make: Callable[[str], _Kind]) -> _Kind:
    """Return this thread's connection to a file. Opening one costs more than most queries."""
    databases: dict[str, Database] = vars(_open_in_thread)
    database = databases.pop(path, None) or make(path)
    database.close_if_replaced()
    databases[path] = database
    if len(databases) > _KEPT_OPEN:
        del databases[next(iter(databases))]
    return cast(_Kind, database)


class Database:
    """One connection, opened on first use.

    `schema` is a script of `CREATE ... IF NOT EXISTS`. It is run when the file's version is
    below `version`.
    """

    max_log_bytes = 256 * 1024

    def __init__(
        self, path: str, schema: str, *, version: int = 1, is_lasting: bool = False
    ) -> None:
        self.path = path
        self.error: Exception | None = None  # why the last read or write failed, if it did
        self._schema = schema
        self._version = version
        self._is_lasting = is_lasting
        self._connection: Connection | None = None
        self._inode: int | None = None
        self._is_frozen = False  # opened as a file that nobody changes
        self._impatient_until = 0.0

    def read(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        """Return the rows of a query. Reading creates no file."""
        self.error = None
        if self._connection is None and not os.path.isfile(self.path):
            return []
        try:
            return self._connect().execute(query, values).fetchall()
        except _FAILURES as error:
            self._note_failure(error)
            return []

    def write(self, change: Callable[[Connection], object]) -> bool:
        """Run `change` in one transaction, and return whether it was saved.

        If the file proves damaged, `change` is run again on the new one.
        """
        for _ in range(2):
            self.error = None
            try:
                connection = self._connect()
                is_impatient = time.monotonic() < self._impatient_until
                _set_wait(connection, _SHORT_BUSY_SECONDS if is_impatient else _BUSY_SECONDS)
                with connection:
                    connection.execute("BEGIN IMMEDIATE")
                    change(connection)
            except _FAILURES as error:
                self._note_failure(error)
                if self._is_lasting and self.was_busy:  # a cache's writes are long, and may queue
                    self._impatient_until = time.monotonic() + _IMPATIENT_SECONDS
                if not self._is_damage(error):
                    break
            else:
                self._shorten_log(connection)
                return True
        return False

    @property
    def was_busy(self) -> bool:
        """Whether the last write failed only because others were writing."""
        return self.error is not None and _is_busy(self.error)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def close_if_replaced(self) -> None:
        """Let a connection that outlives a request follow a file that was deleted or set aside."""
        with suppress(OSError):
            if os.stat(self.path).st_ino == self._inode and not self._is_frozen:
                return
        self.close()

    def start_afresh(self) -> None:
        """Put a damaged file out of the way, unless another process has done so already."""
        self.close()
        aside = f"{self.path}.damaged-{time.time_ns()}"
        with suppress(OSError):
            if os.stat(self.path).st_ino != self._inode:
                return
            for suffix in ("-wal", "-shm", ""):
                with suppress(FileNotFoundError):
                    if self._is_lasting:
                        os.rename(self.path + suffix, aside + suffix)
                    else:
                        os.unlink(self.path + suffix)

    def __del__(self) -> None:
        self.close()

    def _connect(self) -> Connection:
        if self._connection:
            return self._connection
        if not os.path.exists(self.path):
            _create_privately(self.path)
        self._inode, self._is_frozen = os.stat(self.path).st_ino, False
        try:
            self._connection = connection = _open(self.path)
            connection.execute("PRAGMA secure_delete = ON")
            # A prompt must not wait for the disk, and a cache can be made again.
            connection.execute(f"PRAGMA synchronous = {'NORMAL' if self._is_lasting else 'OFF'}")
            if connection.execute("PRAGMA user_version").fetchone()[0] < self._version:
                self._create_tables(connection)
        except sqlite3.OperationalError as error:
            self.close()
            if _is_busy(error) or self._is_damage(error):
                raise
            # A full or read-only disk has no room for the log's index, but can still be read.
            from pathlib import Path

            self._connection = _open(f"{Path(self.path).absolute().as_uri()}?immutable=1")
            self._is_frozen = True
        return self._connection

    def _create_tables(self, connection: Connection) -> None:
        deadline = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                connection.execute("PRAGMA journal_mode = WAL")
                break
            except sqlite3.OperationalError as error:  # here SQLite does not wait by itself
                if not _is_busy(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.005)
        connection.executescript(
            f"BEGIN IMMEDIATE; {self._schema}; PRAGMA user_version = {self._version}; COMMIT"
        )

    def _shorten_log(self, connection: Connection) -> None:
        """Our processes exit without closing, and each new one would read the whole log."""
        with suppress(sqlite3.DatabaseError, OSError):
            if os.path.getsize(f"{self.path}-wal") > self.max_log_bytes:
                _set_wait(connection, 0)  # or the next writer will do it
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                _set_wait(connection, _BUSY_SECONDS)

    def _note_failure(self, error: Exception) -> None:
        if isinstance(error, sqlite3.ProgrammingError):  # our mistake, and not the disk's
            raise error
        self.error = error
        if self._is_damage(error):
            self.start_afresh()

    def _is_damage(self, error: Exception) -> bool:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_ERROR:  # such as a missing column: not worth a lasting file
            return not self._is_lasting
        is_broken = code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
        return is_broken or isinstance(error, UnicodeDecodeError)


def _open(name: str) -> Connection:
    return sqlite3.connect(
        name, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )


def _set_wait(connection: Connection, seconds: float) -> None:
    connection.execute(f"PRAGMA busy_timeout = {seconds * 1000:.0f}")


def _create_privately(path: str) -> None:
    """SQLite gives its other files the permissions of this one."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))


def _is_busy(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
