"""dsh-project-memory's structured records: one JSON file each, of all projects in one folder."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from git_pmem.importers.files import (
    as_list,
    as_text,
    each_file,
    find_files,
    json_object,
    utc_date,
    with_label,
)
from git_pmem.importers.items import Item, Record, Skipped, SourceContent, made_entry
from git_pmem.importers.linked import Linked, resolved
from git_pmem.memory.draft import stable_id
from git_pmem.memory.paths import MAX_PATH_CHARS
from git_pmem.memory.text import visible
from git_pmem.repo.places import true_path
from git_pmem.store.layer import Layer

_INNER = ("storages/dsh_project_memory/records", "dsh_project_memory/records", "records")
_LABELS = {
    "symptoms": "symptom",
    "failed_attempts": "tried",
    "root_cause": "cause",
    "changes": "change",
    "constraints": "constraint",
    "verification": "verified",
    "related_symbols": "symbol",
    "tags": "tag",
}
_LIVE = ("active", "confirmed")
_RETIRED = ("superseded", "corrected", "invalidated")


def read_dsh_records(path: Path, layer: Layer) -> SourceContent:
    folder, files = find_files(path, "*.json", _INNER)

    def read(name: str, text: str) -> Iterator[Linked | Item]:
        yield _item(name, (json_object(text) or {}).get("record"), layer)

    return SourceContent("dsh-records", list(resolved(list(each_file(folder, files, read)))))


def _item(source: str, record: Any, layer: Layer) -> Linked | Skipped:
    """Turn one record into an entry, with its links to the records that it replaces."""
    if not isinstance(record, dict):
        return Skipped(source, "it is not JSON with a record in it")
    root = Path(layer.git.directory)
    named_project = visible(as_text(record.get("project_path"))[:MAX_PATH_CHARS])
    project = Path(true_path(named_project or root))
    if not layer.is_everywhere and not project.is_relative_to(root):
        return Skipped(source, f"it belongs to another project, {project}")
    try:
        date = utc_date(record.get("revised_at") or record.get("created_at"))
        status, kind = _status_and_kind(record)
    except ValueError as cause:
        return Skipped(source, str(cause))

    details = list(_details(record))
    for file in map(as_text, as_list(record.get("related_files"))):
        path = Path(os.path.normpath(project / file))
        is_inside = path.is_relative_to(root)
        details.append(f"path: {path.relative_to(root).as_posix() if is_inside else file}")
    problem, key = as_text(record.get("problem")), as_text(record.get("id")) or source
    entry = made_entry(stable_id(problem, key), date, status, kind, problem, details)
    supersedes = list(map(as_text, as_list(record.get("supersedes"))))
    superseded_by = list(map(as_text, as_list(record.get("superseded_by"))))
    return Linked(Record(source, entry), key, date, supersedes, superseded_by)


def _status_and_kind(record: dict[str, Any]) -> tuple[str, str]:
    is_fault = any(record.get(key) for key in ("symptoms", "root_cause", "failed_attempts"))
    kind = "fact"
    if record.get("conclusion") == "decision":
        kind = "decision"
    elif is_fault:
        kind = "bug"
    status = as_text(record.get("status")).lower() or "active"
    if status in _RETIRED:
        return "superseded", kind
    if status not in _LIVE:
        raise ValueError(f"its status is not one of {', '.join(_LIVE + _RETIRED)}")
    if kind == "bug" and record.get("changes") and record.get("verification"):
        return "resolved", kind
    return "active", kind


def _details(record: dict[str, Any]) -> Iterator[str]:
    for fact in _objects(record, "facts"):
        yield from with_label("observed", _noted(fact, "statement", "source"))
    for guess in _objects(record, "hypotheses"):
        labels = {"rejected": "ruled-out", "confirmed": "observed"}
        label = labels.get(as_text(guess.get("status")), "hypothesis")
        yield from with_label(label, guess.get("statement"))
    for attempt in _objects(record, "attempts"):
        label = "change" if attempt.get("outcome") == "succeeded" else "tried"
        yield from with_label(label, _noted(attempt, "action", "outcome", "why"))
    for key, label in _LABELS.items():
        yield from with_label(label, record.get(key))


def _objects(record: dict[str, Any], key: str) -> list[dict[str, Any]]:
    items = as_list(record.get(key))
    return [i if isinstance(i, dict) else {"statement": i, "action": i} for i in items]


def _noted(fields: dict[str, Any], main: str, *others: str) -> str:
    note = ": ".join(filter(None, (as_text(fields.get(key)) for key in others)))
    return as_text(fields.get(main)) + (f" ({note})" if note else "")
