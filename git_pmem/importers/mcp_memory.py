"""The MCP memory server's knowledge graph: JSON Lines of entities and relations."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from git_pmem.importers.files import as_list, as_text, each_file, find_files, json_object
from git_pmem.importers.items import Item, Record, Skipped, SourceContent, made_entry
from git_pmem.memory.draft import stable_id
from git_pmem.memory.syntax.markdown import split_lines
from git_pmem.store.clock import today
from git_pmem.store.layer import Layer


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
