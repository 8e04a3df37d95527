"""A bounded local trail of recalls and writes."""

import os
from contextlib import suppress
from typing import Any

from git_pmem.store.clock import now
from git_pmem.store.layer import Layer
from git_pmem.store.settings import AUDIT
from git_pmem.store.state import logs
from git_pmem.store.state.places import repository_state

_MAX_NAMES = 50
_FILE_BYTES = 256 * 1024  # and one earlier file is kept


def record(layer: Layer, action: str, /, **facts: object) -> None:
    """Add an event to the audit trail.

    It never fails, since the trail matters less than what it records.
    """
    if not layer.personal()[AUDIT]:
        return
    event = {"time": now(), "action": action, **facts}
    earlier, path = _files(layer)
    if logs.append(path, event) > _FILE_BYTES:
        with suppress(OSError):
            os.replace(path, earlier)


def record_write(layer: Layer, action: str, ids: list[str], names: list[str]) -> None:
    """Add a write to the audit trail. `names` are those of pages and settings."""
    from git_pmem.memory.rules.credentials import redact

    ids, names = (list(map(redact, each[:_MAX_NAMES])) for each in (ids, names))
    record(layer, action, layer=layer.name, ids=ids, names=names)


def trail(layer: Layer, action: str | None = None) -> list[dict[str, Any]]:
    """Return the audit trail's events, the newest first."""
    events: list[dict[str, Any]] = []
    for path in _files(layer):
        with suppress(FileNotFoundError, NotADirectoryError), open(path, "rb") as file:
            events += logs.rows(file.read().splitlines())
    return [event for event in reversed(events) if action in (None, event["action"])]


def _files(layer: Layer) -> list[str]:
    folder = repository_state(layer.git.directory)
    return [os.path.join(folder, name) for name in ("audit.1.jsonl", "audit.jsonl")]
