"""Moving the state files of release 0.3 into `state.db`, once. What is damaged is passed over."""

import json
import marshal
import shutil
import zlib
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection, ProgrammingError
from typing import Any

from git_pmem.store.disk import timestamp
from git_pmem.store.places import repository_key, state_home

_DAMAGE = (OSError, ValueError, TypeError, LookupError, AttributeError, EOFError)
_JSON_VALUES = ("notes", "machine", "reviewed", "review-steps", "review-start")

EventRow = tuple[str, str | None, str, str, int, str]  # kind, subject, context, time, amount, text
Counts = dict[str, dict[str, Any]]


def convert(connection: Connection) -> None:
    home, everywhere = Path(state_home()), repository_key(None)
    if not _add_value(connection, everywhere, "converted", True):
        return  # another process was first
    _convert_values(connection, everywhere, home)
    _convert_conversations(connection, home / "conversations")
    for folder in home.glob("repositories/*"):
        repository = folder.name.encode(errors="replace").decode()
        _convert_values(connection, repository, folder)
        for events in (_audit_events(folder), _error_events(folder), _use_events(folder)):
            _add_events(connection, repository, events)


def remove() -> None:
    home = Path(state_home())
    for name in ("conversations", "repositories"):
        shutil.rmtree(home / name, ignore_errors=True)
    for name in ("notes.json", "notes.json.lock"):
        with suppress(OSError):
            (home / name).unlink()


def _add_value(connection: Connection, repository: str, name: str, value: object) -> bool:
    row = repository, name, json.dumps(value)
    return connection.execute("INSERT OR IGNORE INTO named_values VALUES (?,?,?)", row).rowcount > 0


def _add_events(connection: Connection, repository: str, events: list[EventRow]) -> None:
    """Add events, the oldest first. Their serials are negative, so that new ones come later."""
    sizes = [len(text) if kind == "audit" else 1 for kind, *_, text in events]
    serial = -sum(sizes)
    for size, (kind, subject, context, time, amount, text) in zip(sizes, events, strict=True):
        serial += size
        row = repository, kind, subject, context, serial, time, amount, text
        with suppress(ProgrammingError, *_DAMAGE):  # a damaged field may be of any type
            connection.execute("INSERT OR IGNORE INTO events VALUES (?,?,?,?,?,?,?,?)", row)


def _convert_values(connection: Connection, repository: str, folder: Path) -> None:
    for name in _JSON_VALUES:
        with suppress(*_DAMAGE):
            value = json.loads((folder / f"{name}.json").read_bytes())
            if isinstance(value, list):
                _add_value(connection, repository, name, _with_plain_marks(name, value))
    with suppress(*_DAMAGE):
        failure = (folder / "summarizer-failure").read_text(encoding="utf-8")
        _add_value(connection, repository, "summarizer-failure", failure)
    for mark in folder.glob("*.ran"):
        _add_value(connection, repository, mark.name, timestamp(mark.stat().st_mtime))


def _with_plain_marks(name: str, value: list[Any]) -> list[Any]:
    """A review's mark is a checksum, to which 0.3 added 2**32 for errors and unused entries."""
    if name == "reviewed":
        return [mark % 2**32 for mark in value]
    if name == "review-steps":
        for step in value:
            step[2] = _with_plain_marks("reviewed", step[2])
    return value


def _convert_conversations(connection: Connection, folder: Path) -> None:
    for path in folder.glob("*.json"):
        with suppress(*_DAMAGE):
            row = path.stem, path.stat().st_mtime, json.dumps(dict(json.loads(path.read_bytes())))
            connection.execute("INSERT OR IGNORE INTO conversations VALUES (?,?,?)", row)
    for path in folder.glob("*.known"):
        with suppress(*_DAMAGE):
            framed = path.read_bytes()  # a checksum, a header's size, the header, the content
            if int.from_bytes(framed[:4]) == zlib.crc32(framed[4:]):
                content = json.dumps(marshal.loads(framed[8 + int.from_bytes(framed[4:8]) :]))
                baseline = int(path.stem, 16), path.stat().st_mtime, content
                connection.execute("INSERT OR IGNORE INTO baselines VALUES (?,?,?)", baseline)


def _audit_events(folder: Path) -> list[EventRow]:
    events: list[EventRow] = []
    for row in _log_rows(folder, "audit", {}):
        if "action" in row:
            events.append(("audit", None, str(row["action"]), "", 0, json.dumps(row)))
    return events


def _error_events(folder: Path) -> list[EventRow]:
    events: list[EventRow] = []
    errors: dict[tuple[str, str], tuple[int, str]] = {}
    for row in _log_rows(folder, "errors", {}):
        with suppress(*_DAMAGE):
            for digest, text in row["errors"].items():
                answered, earlier = errors.get((digest, row["in"]), (0, ""))
                errors[digest, row["in"]] = answered or row["answered"], text.strip() or earlier
    for (digest, conversation), (answered, text) in errors.items():
        events.append(("error", digest, conversation, "", answered, json.dumps(text)))
    return events


def _use_events(folder: Path) -> list[EventRow]:
    events: list[EventRow] = []
    entries, conversations = _totals(folder)
    with suppress(*_DAMAGE):
        for entry_id, entry in entries.items():
            for occasion, times in entry["by_event"].items():
                events.append(("told", entry_id, occasion, entry["last_told"], times, ""))
            for use in ("read", "confirmed"):
                if entry[use]:
                    events.append((use, entry_id, "", "", entry[use], ""))
        for key, conversation_cost in conversations.items():
            time, chars = conversation_cost["time"], conversation_cost["chars"]
            events.append(("cost", key, "", time, chars, ""))
    return events


def _totals(folder: Path) -> tuple[Counts, Counts]:
    """Return the saved counts of entries and conversations, with the log's newer lines added."""
    entries: Counts = {}
    conversations: Counts = {}
    offsets: dict[str, int] = {}
    with suppress(*_DAMAGE):
        entries, conversations, offsets = map(dict, json.loads((folder / "use.json").read_bytes()))
    for row in _log_rows(folder, "use", offsets):
        with suppress(*_DAMAGE):
            if "use" in row:
                for entry_id in entries.keys() & row["ids"]:
                    times = entries[entry_id][row["use"]] + row.get("change", 1)
                    entries[entry_id][row["use"]] = max(times, 0)
                continue
            cost = conversations.pop(row["conversation"], {"time": row["time"], "chars": 0})
            cost["chars"] += row["chars"]
            conversations[row["conversation"]] = cost
            for entry_id in row["ids"]:
                entry = entries.setdefault(entry_id, {"by_event": {}, "read": 0, "confirmed": 0})
                entry["by_event"][row["event"]] = entry["by_event"].get(row["event"], 0) + 1
                entry["last_told"] = row["time"]
    return entries, conversations


def _log_rows(folder: Path, name: str, offsets: dict[str, int]) -> list[dict[str, Any]]:
    """Parse a log and its earlier part. `offsets` has how much is counted, by a file's inode."""
    lines: list[bytes] = []
    for path in (folder / f"{name}.1.jsonl", folder / f"{name}.jsonl"):
        with suppress(*_DAMAGE):
            is_folded = bool(offsets) and path.name.endswith(".1.jsonl")
            size = path.stat().st_size
            counted = offsets.get(str(path.stat().st_ino), size if is_folded else 0)
            lines += path.read_bytes()[counted:].splitlines()
    rows = []
    for line in filter(None, lines):
        with suppress(*_DAMAGE):
            rows.append(dict(json.loads(line)))
    return rows
