"""The small stores: two of DeepSeek Harness, and the MCP memory server's."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from git_pmem.entry.draft import stable_id
from git_pmem.entry.parse import split_lines
from git_pmem.entry.paths import MAX_PATH_CHARS
from git_pmem.entry.text import visible
from git_pmem.git.run import true_path
from git_pmem.importers.items import (
    Item,
    Linked,
    Record,
    Skipped,
    SourceContent,
    SourcePage,
    as_list,
    as_text,
    each_file,
    find_files,
    json_object,
    made_entry,
    resolved,
    utc_date,
    with_label,
)
from git_pmem.importers.markdown.reader import notes_in
from git_pmem.store.disk import today
from git_pmem.store.layers import Layer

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

_FIXED = {"策划": "design", "计划": "plan", "状态": "status", "交接": "handoff"}
_DECISIONS = "决策历史"


def read_dsh_records(path: Path, layer: Layer) -> SourceContent:
    folder, files = find_files(path, "*.json", _INNER)

    def read(name: str, text: str) -> Iterator[Linked | Item]:
        yield _dsh_item(name, (json_object(text) or {}).get("record"), layer)

    items = list(resolved(list(each_file(folder, files, read))))
    return SourceContent("dsh-records", items, folder=folder)


def read_mcp_memory(path: Path, _: Layer) -> SourceContent:
    return SourceContent(
        "mcp-memory", list(each_file(*find_files(path, "memory.json*"), _graph_items))
    )


def read_memory_book(path: Path, _: Layer) -> SourceContent:
    folder, files = find_files(path, "**/*.md", [".memory-book"])
    newest = {file.parent.name: file.name for file in sorted(files, key=_version)}

    def read(name: str, text: str) -> Iterator[Item]:
        file = PurePosixPath(name)
        series = file.parent.name if file.parts[0] == "project" else ""
        if series in (*_FIXED, _DECISIONS) and newest[series] != file.name:
            yield Skipped(name, f"{newest[series]} is a later version of it")
        elif not text.strip():
            yield Skipped(name, "it is empty")
        elif file.parts[0] == "core":
            yield from notes_in(name, text, "constraint")
        elif series == _DECISIONS:
            day = re.match(r"([0-9]{4})([0-9]{2})([0-9]{2})", file.name)
            yield from notes_in(name, text, "decision", day and "-".join(day.groups()))
        else:
            yield SourcePage(name, _FIXED.get(series) or _page_name(name), text)

    return SourceContent("memory-book", list(each_file(folder, files, read)), folder=folder)


def _dsh_item(source: str, record: Any, layer: Layer) -> Linked | Skipped:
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
    return Linked(Record(source, entry, key=key), key, date, supersedes, superseded_by)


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


def _graph_items(name: str, text: str) -> Iterator[Item]:
    is_array = text.lstrip().startswith("[")
    graph = json_object(f'{{"entities": {text}}}' if is_array else text) or {}  # as tools export it
    objects = [*as_list(graph.get("entities")), *as_list(graph.get("relations"))]
    numbered = dict(enumerate(objects, 1))
    if not numbered:
        for number, line in enumerate(split_lines(text), 1):
            if line.strip():
                numbered[number] = json_object(line)
    for number, fields in numbered.items():
        statements = _statements(fields) if isinstance(fields, dict) else []
        if not statements:
            yield Skipped(f"{name}:{number}", "it is neither an entity nor a relation")
        for statement, names in statements:
            tags = [f"tag: {each}" for each in names]
            entry = made_entry(
                stable_id(statement, statement), today(), "active", "fact", statement, tags
            )
            yield Record(f"{name}:{number}", entry, key=" ".join(names))


def _statements(fields: dict[str, Any]) -> list[tuple[str, list[str]]]:
    """Make a statement of each observation, so that a later import adds only the new ones."""
    start, end = as_text(fields.get("from")), as_text(fields.get("to"))
    verb = as_text(fields.get("relationType"))
    if start and verb and end:
        return [(f"{start} {verb.replace('_', ' ')} {end}", [start, end])]
    name, sort = as_text(fields.get("name")), as_text(fields.get("entityType"))
    if not name:
        return []
    subject = f"{name} ({sort})" if sort else name
    statements = []
    for observation in as_list(fields.get("observations")):
        statements.append((f"{subject}: {as_text(observation)}", [name]))
    if sort and not statements:
        statements.append((f"{name} is of the type {sort}", [name]))
    return statements


def _page_name(name: str) -> str:
    if name == "project/说明及目标.md":
        return "brief"
    name = name.removesuffix(".md").replace("project/经验/", "lessons/").removeprefix("wiki/")
    return re.sub(r'[<>:"|?*]', "-", name)


def _version(file: Path) -> list[int]:
    """Return a key that sorts files by version.

    `20260318-1200-10` comes after `20260318-1200-2`, and that after `20260318-1200`.
    """
    return [int(digits) for digits in re.findall(r"[0-9]+", file.stem)]
