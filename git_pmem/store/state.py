"""`state.db`: what lasts on this machine and is never shared. It holds no entry.

Every transaction is a few statements, so that no hook waits for another's work.
"""

import _thread
import json
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from git_pmem.store.database import Connection, Database
from git_pmem.store.disk import now
from git_pmem.store.places import repository_key, state_home

_SCHEMA = """
CREATE TABLE IF NOT EXISTS events (  -- see events.py
    repository TEXT, kind TEXT, subject TEXT, context TEXT,
    serial INTEGER, time TEXT, amount INTEGER, text TEXT,
    UNIQUE (repository, kind, subject, context)
);
CREATE INDEX IF NOT EXISTS events_in_order ON events (repository, kind, serial);
CREATE TABLE IF NOT EXISTS named_values (
    repository TEXT, name TEXT, value TEXT, PRIMARY KEY (repository, name)
);
CREATE TABLE IF NOT EXISTS conversations (key TEXT PRIMARY KEY, used REAL, content TEXT);
CREATE TABLE IF NOT EXISTS baselines (key INTEGER PRIMARY KEY, used REAL, content TEXT)
"""
_SELECT_VALUE = "SELECT CAST(value AS BLOB) FROM named_values WHERE repository = ? AND name = ?"
_OLD_FILES = ("conversations", "repositories", "notes.json")

# Closing a connection waits for the disk, so each thread keeps its own. It holds no answers.
_connections = _thread._local()  # `threading` is slow to import


def read(query: str, *values: object) -> list[Any]:
    """Return the rows of a query, or none if the state cannot be read."""
    return _database().read(query, values)


def write(change: Callable[[Connection], object]) -> OSError | None:
    """Run `change` in one transaction. Return why it was not saved, for callers that care."""
    database = _database()
    if database.write(change):
        return None
    database.close()  # the next connection may find the disk writable
    reason = getattr(database.error, "strerror", None) or str(database.error)
    return OSError(None, reason, database.path)


def execute(statement: str, *values: object) -> OSError | None:
    return write(lambda connection: connection.execute(statement, values))


def parsed(text: str | bytes) -> Any:
    """Parse stored JSON, or return None: SQLite does not notice damage inside a value."""
    try:
        return json.loads(text)
    except ValueError:
        return None


def load(root: str | None, name: str) -> Any:
    """Return a repository's value, or None. Without a root it is the value for all of them."""
    rows = read(_SELECT_VALUE, repository_key(root), name)
    return parsed(rows[0][0]) if rows else None


def save(root: str | None, name: str, value: object) -> OSError | None:
    return update(root, name, lambda _: value)


def update(root: str | None, name: str, change: Callable[[Any], object]) -> OSError | None:
    """Replace a value by what `change` makes of it, with no other writer in between."""
    key = repository_key(root), name

    def replace(connection: Connection) -> None:
        row = connection.execute(_SELECT_VALUE, key).fetchone()
        value = change(parsed(row[0]) if row else None)
        connection.execute("REPLACE INTO named_values VALUES (?, ?, ?)", (*key, json.dumps(value)))

    return write(replace)


def note_hook_run(root: str, host: str) -> None:
    save(root, f"{host}.ran", now())


def last_hook_run(root: str, host: str) -> str:
    """Return when the host last ran our hook in the repository, or an empty string."""
    return load(root, f"{host}.ran") or ""


def erase_earlier_versions() -> None:
    """Empty the write-ahead log and delete damaged copies, where replaced text would linger."""
    read("PRAGMA wal_checkpoint(TRUNCATE)")
    with suppress(OSError):
        for name in os.listdir(state_home()):
            if name.startswith("state.db.damaged-"):
                os.unlink(os.path.join(state_home(), name))


def _database() -> Database:
    folder = state_home()
    path = os.path.join(folder, "state.db")
    database: Database | None = getattr(_connections, "database", None)
    if database and database.path == path:
        database.close_if_replaced()
        return database
    _connections.database = database = Database(path, _SCHEMA, is_lasting=True)
    has_old_files = any(os.path.exists(os.path.join(folder, name)) for name in _OLD_FILES)
    if has_old_files and not load(None, "converted"):
        from git_pmem.store import old_state  # needed once

        if write(old_state.convert) is None:
            old_state.remove()
    return database
