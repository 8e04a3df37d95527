"""Recognising what there is to import."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from git_pmem.memory.export.wording import is_generated, without_exports
from git_pmem.memory.layout import OUR_BLOCK
from git_pmem.memory.rule_files import AGENTS_BYTES

_LOADED_BY_HOSTS = (
    *("CLAUDE.md", "AGENTS.md", "GEMINI.md", ".cursorrules", ".cursor/rules", ".claude/rules"),
    *(".github/copilot-instructions.md", ".github/instructions"),
)
_NOTES = (
    "docs/adr",
    "doc/adr",
    "docs/decisions",
    "docs/architecture/decisions",
    "adr",
    "memory-bank",
)
_STORES = {".mulch": "mulch", ".memory-book": "memory-book"}
_JSON_CUES = {
    "mcp-memory": r'"(?:entityType|relationType)"\s*:',
    "mulch": r'"(?:recorded_at|classification)"\s*:',
}
_START_CHARS, _FILES_LOOKED_AT = 20_000, 200


class Source(NamedTuple):
    format: str
    path: str  # from the root
    is_loaded_by_host: bool = False


def find_sources(root: Path) -> Iterator[Source]:
    """In the usual places of a repository."""
    yield from (Source(form, name) for name, form in _STORES.items() if (root / name).is_dir())
    for name in ("memory.jsonl", "memory.json"):
        if (root / name).is_file() and format_of_file(root / name) == "mcp-memory":
            yield Source("mcp-memory", name)
    for name in (*_NOTES, *_LOADED_BY_HOSTS):
        if _has_notes(root / name):
            yield Source("markdown", name, name in _LOADED_BY_HOSTS)


def _has_notes(path: Path) -> bool:
    if path.is_file():  # the start must reach the end of our blocks
        return bool(without_our_block(_start_of(path, 2 * AGENTS_BYTES)).strip())
    if format_of_folder(path) != "markdown":
        return False
    files = (file for file in path.rglob("*.*") if file.suffix in (".md", ".mdc"))
    return any(file.is_file() and not is_generated(_start_of(file)) for file in files)


def without_our_block(text: str) -> str:
    """Our instructions and exported rules are no notes. Every other line keeps its number."""
    text = without_exports(text)
    before, _, rest = text.partition(OUR_BLOCK[0])
    ours, is_closed, after = rest.partition(OUR_BLOCK[1])
    return before + "\n" * ours.count("\n") + after if is_closed else text


def format_of_file(path: Path) -> str | None:
    """None for JSON that shows no sign of its kind."""
    start = _start_of(path)
    is_json = path.suffix.lower() in (".json", ".jsonl") or re.match(r'\s*(?:\[\s*)?\{\s*"', start)
    if not is_json or (
        path.suffix.lower() in (".md", ".mdc") and not start.lstrip().startswith("{")
    ):
        return "markdown"
    return next((form for form, cue in _JSON_CUES.items() if re.search(cue, start)), None)


def format_of_folder(path: Path) -> str | None:
    stores = (form for name, form in _STORES.items() if name == path.name or (path / name).is_dir())
    files = islice(path.rglob("*.*"), _FILES_LOOKED_AT)
    readable = (f for f in files if f.suffix in (".md", ".mdc", ".jsonl") and f.is_file())
    return next(stores, None) or next(filter(None, map(format_of_file, readable)), None)


def _start_of(path: Path, chars: int = _START_CHARS) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(chars)
