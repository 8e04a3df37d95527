"""What has happened on this machine: recalls, writes, the use of entries, and errors.

An event adds one line to a log. The lines are folded into the totals when someone asks for
those, or when the log is full.
"""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple

from git_pmem.entry.text import checksum
from git_pmem.errors import PmemError
from git_pmem.store import cache
from git_pmem.store.disk import locked, now
from git_pmem.store.layers import Layer
from git_pmem.store.places import make_private_directory, repository_state
from git_pmem.store.settings import AUDIT

_MAX_NAMES = 50
_FILE_BYTES = 256 * 1024  # and one earlier file is kept

READ, CONFIRMED = "read", "confirmed"
_LOG_BYTES = 256 * 1024  # past which the next conversation's start folds it
_MAX_LOG_BYTES = 4 * _LOG_BYTES  # past which any event does
_KEPT_ENTRIES, _KEPT_CONVERSATIONS = 20_000, 500
_MAX_READ = 200  # entries of one read; more than that is an export

_ERROR_FILE_BYTES = 64 * 1024  # and one earlier file is kept, so an error that has stopped fades


def append(path: str, row: object) -> int:
    """Add a row in one write, so that writers never interleave.

    Return the file's size, or 0 if it failed.
    """
    with suppress(OSError):
        if not os.path.exists(path):
            make_private_directory(os.path.dirname(path))
        with open(path, "ab", buffering=0) as file:
            # The first line break ends a row that a full disk has cut short.
            file.write(f"\n{json.dumps(row)}\n".encode())
            return file.tell()
    return 0


def log_rows(lines: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    """Parse the rows of a log. Damaged lines are passed over."""
    filled = list(filter(None, lines))
    try:
        values = json.loads(b"[%b]" % b",".join(filled))  # far quicker than line by line
    except ValueError:
        values = []
        for line in filled:
            with suppress(ValueError):
                values.append(json.loads(line))
    return (value for value in values if isinstance(value, dict))


def record(layer: Layer, action: str, /, **facts: object) -> None:
    """Add an event to the audit trail.

    It never fails, since the trail matters less than what it records.
    """
    if not layer.personal()[AUDIT]:
        return
    event = {"time": now(), "action": action, **facts}
    earlier, path = _files(layer)
    if append(path, event) > _FILE_BYTES:
        with suppress(OSError):
            os.replace(path, earlier)


def record_write(layer: Layer, action: str, ids: list[str], names: list[str]) -> None:
    """Add a write to the audit trail. `names` are those of pages and settings."""
    from git_pmem.rules.credentials import redact

    ids, names = (list(map(redact, each[:_MAX_NAMES])) for each in (ids, names))
    record(layer, action, layer=layer.name, ids=ids, names=names)


def trail(layer: Layer, action: str | None = None) -> list[dict[str, Any]]:
    """Return the audit trail's events, the newest first."""
    events: list[dict[str, Any]] = []
    for path in _files(layer):
        with suppress(FileNotFoundError, NotADirectoryError), open(path, "rb") as file:
            events += log_rows(file.read().splitlines())
    return [event for event in reversed(events) if action in (None, event["action"])]


def _files(layer: Layer) -> list[str]:
    folder = repository_state(layer.git.directory)
    return [os.path.join(folder, name) for name in ("audit.1.jsonl", "audit.jsonl")]


class Totals(NamedTuple):
    """The counts for entries and conversations. In both, what was last used comes last."""

    entries: dict[str, dict[str, Any]]
    conversations: dict[str, dict[str, Any]]
    offsets: dict[str, int]  # how far each log is counted, by its file's number


def conversation_key(session: str) -> str:
    return f"{checksum(session):08x}"


def note_told(layer: Layer, session: str, event: str, ids: list[str], chars: int) -> None:
    if layer.personal()[AUDIT]:
        row = {"conversation": conversation_key(session), "event": event, "chars": chars}
        _note(layer, row, ids, _LOG_BYTES if event == "start" else _MAX_LOG_BYTES)


def note_use(layer: Layer, use: str, ids: Iterable[str]) -> None:
    """Record that entries were used. `use` is READ or CONFIRMED."""
    distinct = list(dict.fromkeys(ids))
    if 0 < len(distinct) <= _MAX_READ and layer.personal()[AUDIT]:
        _note(layer, {"use": use}, distinct, _MAX_LOG_BYTES)


def withdraw_use(layer: Layer, use: str, ids: list[str]) -> None:
    """Takes back one `note_use`."""
    is_recorded = layer.personal()[AUDIT]
    if ids and is_recorded:
        _note(layer, {"use": use, "change": -1}, ids, _MAX_LOG_BYTES)


def totals(layer: Layer, patience: float = 3) -> Totals:
    """Add up the log of use. Without the lock they are still counted, but not saved."""
    folder = repository_state(layer.git.directory)
    saved, earlier, log = (
        os.path.join(folder, name) for name in ("use.json", "use.1.jsonl", "use.jsonl")
    )
    with ExitStack() as stack:
        is_locked = False
        with suppress(OSError, PmemError):
            stack.enter_context(locked(f"{saved}.lock", lambda: patience))
            is_locked = True
        counted = _load(saved)
        _fold(counted, earlier)  # a writer may have had it open when it was set aside
        number = _fold(counted, log)
        _keep_last(counted.entries, _KEPT_ENTRIES)
        _keep_last(counted.conversations, _KEPT_CONVERSATIONS)
        if is_locked and counted.offsets.get(number, 0) > _LOG_BYTES:
            with suppress(OSError):
                with open(f"{saved}.tmp", "w", encoding="utf-8") as scratch:
                    offsets = {number: counted.offsets[number]}
                    scratch.write(json.dumps(counted._replace(offsets=offsets)))
                cache.discard(earlier)
                os.replace(f"{saved}.tmp", saved)
                os.replace(log, earlier)
    return counted


def _note(layer: Layer, row: dict[str, object], ids: list[str], limit: int) -> None:
    if ids:
        from git_pmem.rules.credentials import redact

        ids = redact("\n".join(ids)).split("\n")
    path = os.path.join(repository_state(layer.git.directory), "use.jsonl")
    if append(path, {"time": now(), "ids": ids, **row}) > limit:
        totals(layer, patience=0)


def _load(path: str) -> Totals:
    with suppress(OSError, ValueError, TypeError), open(path, "rb") as file:
        return Totals(*map(dict, json.load(file)))
    return Totals({}, {}, {})


def _fold(counted: Totals, path: str) -> str:
    """Counts the whole lines that are new, and gives the file's number."""
    try:
        with open(path, "rb") as file:
            number = str(os.fstat(file.fileno()).st_ino)
            offset = file.seek(counted.offsets.get(number, 0))
            content = file.read()
    except OSError:
        return ""
    end = content.rfind(b"\n") + 1
    counted.offsets[number] = offset + end
    for row in log_rows(content[:end].splitlines()):
        with suppress(KeyError, TypeError):
            _count(counted, row)
    return number


def _count(counted: Totals, row: dict[str, Any]) -> None:
    if "use" in row:
        for entry_id in counted.entries.keys() & row["ids"]:  # only what was told before
            uses = counted.entries[entry_id]
            uses[row["use"]] = max(uses[row["use"]] + row.get("change", 1), 0)
        return
    time, event, key, chars = row["time"], row["event"], row["conversation"], int(row["chars"])
    conversation = counted.conversations.pop(key, {"time": time, "chars": 0})
    conversation["chars"] += chars
    counted.conversations[key] = conversation
    for entry_id in row["ids"]:
        entry = counted.entries.pop(entry_id, {"by_event": {}, READ: 0, CONFIRMED: 0})
        entry["by_event"][event] = entry["by_event"].get(event, 0) + 1
        entry["last_told"] = time
        counted.entries[entry_id] = entry


def _keep_last(items: dict[str, Any], at_most: int) -> None:
    for key in list(items)[:-at_most]:
        del items[key]


class ErrorHistory:
    """When and in which conversations one error was seen."""

    def __init__(self) -> None:
        self.conversations: set[str] = set()
        self.answered: set[str] = set()  # the conversations that have had our response
        self.text = ""


def record_error(
    root: str, conversation: str, errors: Mapping[str, str], *, is_answered: bool = False
) -> None:
    """Record that a conversation has met these errors.

    `errors` has each digest's text, or an empty one.
    """
    earlier, path = _error_files(root)
    row = {"in": conversation, "errors": errors, "answered": is_answered}
    if append(path, row) > _ERROR_FILE_BYTES:
        with suppress(OSError, PmemError), locked(f"{path}.lock", lambda: 0):
            if os.path.getsize(path) > _ERROR_FILE_BYTES:  # or another writer was first
                os.replace(path, earlier)


def sightings(root: str, digests: Iterable[str] | None = None) -> dict[str, ErrorHistory]:
    """Load the history of errors, by digest. Asking for a few spares parsing the rest."""
    lines: list[bytes] = []
    for path in _error_files(root):
        with suppress(OSError), open(path, "rb") as file:
            lines += file.read().splitlines()
    if digests is not None:
        wanted = [digest.encode() for digest in digests]
        lines = list(dict.fromkeys(line for each in wanted for line in lines if each in line))
    found: dict[str, ErrorHistory] = defaultdict(ErrorHistory)
    for row in log_rows(lines):
        with suppress(KeyError, TypeError, AttributeError):
            for digest, text in row["errors"].items():
                seen = found[digest]
                seen.conversations.add(row["in"])
                seen.text = text.strip() or seen.text
                if row["answered"]:
                    seen.answered.add(row["in"])
    return dict(found)


def replace_texts(root: str, replacement: Callable[[str], str]) -> None:
    """Rewrite each stored text. A sighting that is added meanwhile may go uncounted."""
    earlier, latest = _error_files(root)
    for path in (earlier, latest):
        with suppress(OSError, PmemError), locked(f"{latest}.lock", lambda: 0):
            with open(path, "rb") as file:
                rows = list(log_rows(file.read().splitlines()))
            with open(f"{path}.tmp", "w", encoding="utf-8") as scratch:
                for row in rows:
                    with suppress(KeyError, TypeError, AttributeError):
                        errors = {key: replacement(text) for key, text in row["errors"].items()}
                        print(json.dumps(row | {"errors": errors}), file=scratch)
            os.replace(f"{path}.tmp", path)


def _error_files(root: str) -> list[str]:
    folder = repository_state(root)
    return [os.path.join(folder, name) for name in ("errors.1.jsonl", "errors.jsonl")]
