"""What has happened on this machine: recalls, writes, the use of entries, and errors.

They share one table. An event that happens again adds to its row:

    kind             subject         context       amount         text
    audit                            action                       the event
    told             entry's id      occasion      times
    read, confirmed  entry's id                    times
    refused          entry's id                    times          the last call's digest
    cost             conversation                  characters
    error            error's digest  conversation  1 if answered  the symptom

`serial` orders a repository's rows of one kind, and the oldest make room. Texts are JSON.
Recording never fails, since the record matters less than what it records.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from git_pmem.entry.text import text_digest
from git_pmem.store import state
from git_pmem.store.database import Connection
from git_pmem.store.disk import now
from git_pmem.store.layers import Layer
from git_pmem.store.places import repository_key
from git_pmem.store.settings import AUDIT

READ, CONFIRMED, REFUSED = "read", "confirmed", "refused"

_AUDIT_BYTES = 512 * 1024
_KEPT_ROWS = {
    "told": 100_000,
    READ: 20_000,
    CONFIRMED: 20_000,
    REFUSED: 20_000,
    "cost": 500,
    "error": 2_000,
}
_PRUNE_EVERY = 50  # events of a kind
_MAX_NAMES = 50
_MAX_READ = 200  # entries of one read; more than that is an export

_OF_KIND = "repository = ? AND kind = ?"


class Totals(NamedTuple):
    """The counts for entries, and for conversations, of which the last used comes last."""

    entries: dict[str, dict[str, Any]]
    conversations: dict[str, dict[str, Any]]


class ErrorHistory:
    """In which conversations one error was seen."""

    def __init__(self) -> None:
        self.conversations: set[str] = set()
        self.answered: set[str] = set()  # the conversations that have had our response
        self.text = ""


def record(layer: Layer, action: str, /, **facts: object) -> None:
    """Add an event to the audit trail."""
    if not layer.personal()[AUDIT]:
        return
    repository, time = repository_key(layer.git.directory), now()
    text = json.dumps({"time": time, "action": action, **facts})

    def add(connection: Connection) -> None:
        # Here the serial counts bytes, so that the trail is bounded by its size.
        serial = _last_serial(connection, repository, "audit") + len(text)
        connection.execute(
            "INSERT INTO events VALUES (?, 'audit', NULL, ?, ?, ?, 0, ?)",
            (repository, action, serial, time, text),
        )
        connection.execute(
            f"DELETE FROM events WHERE {_OF_KIND} AND serial < ?",
            (repository, "audit", serial - _AUDIT_BYTES),
        )

    state.write(add)


def record_write(layer: Layer, action: str, ids: list[str], names: list[str]) -> None:
    """Add a write to the audit trail. `names` are those of pages and settings."""
    ids, names = _masked(ids[:_MAX_NAMES]), _masked(names[:_MAX_NAMES])
    record(layer, action, layer=layer.name, ids=ids, names=names)


def trail(layer: Layer, action: str | None = None) -> list[dict[str, Any]]:
    """Return the audit trail's events, the newest first."""
    rows = state.read(
        f"SELECT text FROM events WHERE {_OF_KIND} AND context = coalesce(?, context)"
        " ORDER BY serial DESC",
        repository_key(layer.git.directory),
        "audit",
        action,
    )
    events = [state.parsed(text) for (text,) in rows]
    return [event for event in events if event]


def conversation_key(session: str) -> str:
    return text_digest(session)


def note_told(layer: Layer, session: str, event: str, ids: list[str], chars: int) -> None:
    """Record that a conversation was told these entries, in a text of this size."""
    if not layer.personal()[AUDIT]:
        return
    repository, ids = repository_key(layer.git.directory), _masked(ids)

    def add(connection: Connection) -> None:
        _add(connection, repository, "cost", conversation_key(session), "", chars)
        for entry_id in ids:
            _add(connection, repository, "told", entry_id, event, 1)

    state.write(add)


def note_use(layer: Layer, use: str, ids: Iterable[str]) -> None:
    """Record a READ or CONFIRMED. It counts only for entries that were told before."""
    distinct = list(dict.fromkeys(ids))
    if len(distinct) <= _MAX_READ:
        _count_use(layer, use, distinct, 1)


def note_refused(layer: Layer, ids: Iterable[str], call: str = "") -> None:
    """Record one refused edit, command or commit, for each constraint that it broke.

    `call` is the host's id for a tool call, by which an event that comes again is known.
    """
    distinct = list(dict.fromkeys(ids))
    if not distinct or not layer.personal()[AUDIT]:
        return
    repository, masked = repository_key(layer.git.directory), _masked(distinct)
    key = conversation_key(call) if call else ""

    def add(connection: Connection) -> None:
        for entry_id in masked:
            is_repeated = connection.execute(
                f"SELECT 1 FROM events WHERE {_OF_KIND} AND subject = ? AND text = ?",
                (repository, REFUSED, entry_id, json.dumps(key)),
            ).fetchone()
            if not (key and is_repeated):
                _add(connection, repository, REFUSED, entry_id, "", 1, key)

    state.write(add)


def withdraw_use(layer: Layer, use: str, ids: list[str]) -> None:
    """Take back one `note_use`."""
    _count_use(layer, use, ids, -1)


def totals(layer: Layer) -> Totals:
    repository = repository_key(layer.git.directory)
    entries: dict[str, dict[str, Any]] = {}
    for kind, entry_id, occasion, time, times in state.read(
        "SELECT kind, subject, context, time, amount FROM events"
        " WHERE repository = ? AND kind IN ('told', 'read', 'confirmed', 'refused')"
        " ORDER BY rowid",
        repository,
    ):
        entry = entries.setdefault(entry_id, {"by_event": {}, READ: 0, CONFIRMED: 0})
        if kind == "told":
            entry["by_event"][occasion] = times
            entry["last_told"] = max(time, entry.get("last_told", ""))
        else:
            entry[kind] = times
    costs = state.read(
        f"SELECT subject, time, amount FROM events WHERE {_OF_KIND} ORDER BY serial DESC LIMIT ?",
        repository,
        "cost",
        _KEPT_ROWS["cost"],
    )
    conversations = {key: {"time": time, "chars": chars} for key, time, chars in reversed(costs)}
    return Totals(entries, conversations)


def record_error(
    root: str, conversation: str, errors: Mapping[str, str], *, is_answered: bool = False
) -> None:
    """Record that a conversation has met these errors: each digest's text, or an empty one."""
    repository = repository_key(root)

    def add(connection: Connection) -> None:
        for digest, text in errors.items():
            _add(connection, repository, "error", digest, conversation, is_answered, text.strip())

    state.write(add)


def sightings(root: str, digests: Iterable[str] | None = None) -> dict[str, ErrorHistory]:
    """Load the history of these errors, or of all, by digest."""
    query = f"SELECT subject, context, amount, text FROM events WHERE {_OF_KIND}"
    wanted = list(digests or ())
    if digests is not None:
        query += f" AND subject IN ({', '.join('?' * len(wanted))})"
    rows = state.read(f"{query} ORDER BY rowid", repository_key(root), "error", *wanted)
    found: dict[str, ErrorHistory] = {}
    for digest, conversation, is_answered, text in rows:
        seen = found.setdefault(digest, ErrorHistory())
        seen.conversations.add(conversation)
        seen.text = state.parsed(text) or seen.text
        if is_answered:
            seen.answered.add(conversation)
    return found


def replace_texts(root: str, replacement: Callable[[str], str]) -> None:
    """Rewrite each error's text, and leave no copy of what it said before."""
    key = repository_key(root), "error"
    changes = []
    for (text,) in state.read(f"SELECT DISTINCT text FROM events WHERE {_OF_KIND}", *key):
        changes.append((json.dumps(replacement(state.parsed(text) or "")), *key, text))
    statement = f"UPDATE events SET text = ? WHERE {_OF_KIND} AND text = ?"
    state.write(lambda connection: connection.executemany(statement, changes))
    state.erase_earlier_versions()


def _count_use(layer: Layer, use: str, ids: list[str], change: int) -> None:
    if not ids or not layer.personal()[AUDIT]:
        return
    repository = repository_key(layer.git.directory)
    query = f"SELECT 1 FROM events WHERE {_OF_KIND} AND subject = ?"
    told = [each for each in ids if state.read(query, repository, "told", each)]

    def add(connection: Connection) -> None:
        for entry_id in told:
            _add(connection, repository, use, entry_id, "", change)

    if told:
        state.write(add)


def _add(
    connection: Connection,
    repository: str,
    kind: str,
    subject: str,
    context: str,
    amount: int,
    text: str = "",
) -> None:
    """Add to an event's row. A cost keeps its first time, and an empty text replaces none."""
    serial = _last_serial(connection, repository, kind) + 1
    connection.execute(
        """
        INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, max(?, 0), ?)
        ON CONFLICT (repository, kind, subject, context) DO UPDATE SET
            serial = excluded.serial,
            time = CASE kind WHEN 'cost' THEN time ELSE excluded.time END,
            amount = max(amount + ?, 0),
            text = coalesce(nullif(excluded.text, '""'), text)
        """,
        (repository, kind, subject, context, serial, now(), amount, json.dumps(text), amount),
    )
    if serial % _PRUNE_EVERY == 0:
        connection.execute(
            "DELETE FROM events WHERE rowid IN"
            f" (SELECT rowid FROM events WHERE {_OF_KIND} ORDER BY serial DESC LIMIT -1 OFFSET ?)",
            (repository, kind, _KEPT_ROWS[kind]),
        )


def _last_serial(connection: Connection, repository: str, kind: str) -> int:
    query = f"SELECT max(serial) FROM events WHERE {_OF_KIND}"
    return connection.execute(query, (repository, kind)).fetchone()[0] or 0


def _masked(names: list[str]) -> list[str]:
    if not names:
        return []
    from git_pmem.rules.credentials import redact  # most hooks tell no entry

    return [redact(name) for name in names]
