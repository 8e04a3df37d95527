"""The formats by name, and the small ones: two of DeepSeek Harness, and the MCP memory server's."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from git_pmem.entry.draft import stable_id
from git_pmem.entry.parse import split_lines
from git_pmem.entry.paths import MAX_PATH_CHARS
from git_pmem.entry.text import shell_word, visible
from git_pmem.errors import PmemError
from git_pmem.git.discover import find_root
from git_pmem.git.run import is_link, true_path
from git_pmem.importers.items import (
    Item,
    Linked,
    NoFilesError,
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
from git_pmem.importers.markdown.reader import notes_in, read_markdown
from git_pmem.importers.mulch import read_mulch
from git_pmem.importers.sources import format_of_file, format_of_folder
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


def read_mcp_memory(path: Path, _: Layer) -> SourceContent:
    return SourceContent("mcp-memory", list(each_file(*find_files(path, "memory.json*"), _items)))


def _items(name: str, text: str) -> Iterator[Item]:
    is_array = text.lstrip().startswith("[")
    graph = json_object(f'{{"entities": {text}}}' if is_array else text) or {}  # as tools export it
    objects = [*as_list(graph.get("entities")), *as_list(graph.get("relations"))]
    lines = {number: line for number, line in enumerate(split_lines(text), 1) if line.strip()}
    numbered = dict(enumerate(objects, 1)) or {n: json_object(line) for n, line in lines.items()}
    for number, fields in numbered.items():
        statements = _statements(fields) if isinstance(fields, dict) else []
        if not statements:
            yield Skipped(f"{name}:{number}", "it is neither an entity nor a relation")
        for statement, names in statements:
            tags = [f"tag: {each}" for each in names]
            entry = made_entry(
                stable_id(statement, statement), today(), "active", "fact", statement, tags
            )
            yield Record(f"{name}:{number}", entry)


def _statements(fields: dict[str, Any]) -> list[tuple[str, list[str]]]:
    """Make a statement of each observation, so that a later import adds only the new ones."""
    name, sort, start, verb, end = (
        as_text(fields.get(key)) for key in ("name", "entityType", "from", "relationType", "to")
    )
    if start and verb and end:
        return [(f"{start} {verb.replace('_', ' ')} {end}", [start, end])]
    subject = f"{name} ({sort})" if sort else name
    observed = [f"{subject}: {as_text(each)}" for each in as_list(fields.get("observations"))]
    bare = [f"{name} is of the type {sort}"] if sort else []
    if name:
        return [(text, [name]) for text in observed or bare]
    return []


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

    return SourceContent("memory-book", list(each_file(folder, files, read)))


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


FORMATS: dict[str, Callable[[Path, Layer], SourceContent]] = {
    "markdown": read_markdown,
    "mulch": read_mulch,
    "dsh-records": read_dsh_records,
    "memory-book": read_memory_book,
    "mcp-memory": read_mcp_memory,
}


def read_source(name: str, path: Path, layer: Layer) -> SourceContent:
    if not path.exists():
        raise PmemError(f"there is nothing at {path}", "check the path")
    _refuse_link_out_of_clone(path)
    seeming = format_of_file(path) if path.is_file() else name
    if seeming not in (name, None) or (seeming is None and name == "markdown"):
        raise _wrong_format(path, name, seeming)
    try:
        return FORMATS[name](path, layer)
    except NoFilesError:
        if seeming := format_of_folder(path):
            raise _wrong_format(path, name, seeming) from None
        raise


def _wrong_format(path: Path, named: str, seeming: str | None) -> PmemError:
    if seeming is None:
        return PmemError(f"{path} is JSON, not {named}", f"the formats are {', '.join(FORMATS)}")
    command = f"git pmem import {seeming} {shell_word(str(path))}"
    return PmemError(f"{path} is in the format {seeming}, not {named}", f"run `{command}`")


def _refuse_link_out_of_clone(path: Path) -> None:
    """Refuse a path that leads out of its repository through a symlink.

    A clone is untrusted: its link could have a private file copied into what is committed.
    """
    for part in (path.absolute(), *path.absolute().parents):
        root = is_link(part) and find_root(str(part.parent.resolve()))
        target = part.resolve()
        if root and (not target.is_relative_to(root) or target.is_relative_to(Path(root, ".git"))):
            message = f"{part.name} is a link out of its repository, to {target}"
            raise PmemError(message, "if you mean to import that, give its own path")
