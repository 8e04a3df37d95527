"""How the entries are used on this machine, and what conversations cost.

An event adds one line to a log. The lines are folded into the totals when someone asks for
those, or when the log is full.
"""

import json
import os
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple

from git_pmem.errors import PmemError
from git_pmem.memory.text import checksum
from git_pmem.store.clock import now
from git_pmem.store.layer import Layer
from git_pmem.store.lock import locked
from git_pmem.store.settings import AUDIT
from git_pmem.store.state import cache, logs
from git_pmem.store.state.places import repository_state

READ, CONFIRMED = "read", "confirmed"
_LOG_BYTES = 256 * 1024  # past which the next conversation's start folds it
_MAX_LOG_BYTES = 4 * _LOG_BYTES  # past which any event does
_KEPT_ENTRIES, _KEPT_CONVERSATIONS = 20_000, 500
_MAX_READ = 200  # entries of one read; more than that is an export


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
        from git_pmem.memory.rules.credentials import redact

        ids = redact("\n".join(ids)).split("\n")
    path = os.path.join(repository_state(layer.git.directory), "use.jsonl")
    if logs.append(path, {"time": now(), "ids": ids, **row}) > limit:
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
    for row in logs.rows(content[:end].splitlines()):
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
