"""Recognising what there is to import."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

from git_pmem.entry.layout import OUR_BLOCK
from git_pmem.export.formats import is_generated, without_exports
from git_pmem.git.discover import common_directory
from git_pmem.rules.rule_files import AGENTS_BYTES
from git_pmem.store.layers import Layer

_INSTRUCTIONS = ("CLAUDE.md", "AGENTS.md", "GEMINI.md", ".cursorrules")
_LOADED_BY_HOSTS = (
    *_INSTRUCTIONS,
    *(".cursor/rules", ".claude/rules", ".kiro/steering"),
    *(".github/copilot-instructions.md", ".github/instructions"),
)
_HOST_FOLDERS = {".cursor", ".claude", ".kiro", ".github", ".windsurf", ".clinerules", ".serena"}
_RECORD_FOLDERS = {"adr", "adrs", "decisions", "solutions"}
_NOTES = (
    *("docs/adr", "doc/adr", "docs/decisions", "docs/architecture/decisions", "adr"),
    *("memory-bank", ".serena/memories", "docs/solutions", ".claude/memory", ".learnings"),
)
_LESSONS, _LESSON_FOLDERS = r"(?i)(?:lessons|learnings).*\.md", (".", "tasks", "docs", ".claude")
_HOST_SETTINGS = (".claude/settings.json", ".cursor/hooks.json", ".codex/hooks.json")
_MULCH_COMMAND = r"\b(?:mulch|ml) (?:prime|record|learn|search|query|sync)\b"
_STORES = {".mulch": "mulch", ".memory-book": "memory-book"}
_JSON_CUES = {
    "mcp-memory": r'"(?:entityType|relationType)"\s*:',
    "mulch": r'"(?:recorded_at|classification)"\s*:',
}
_START_CHARS, _FILES_LOOKED_AT = 20_000, 200
_CLAUDE_NAME_CHARS = 200  # it cuts a longer name there, and adds a digest


class FoundSource(NamedTuple):
    format: str
    path: str  # from the root
    is_loaded_by_host: bool = False


class Place(NamedTuple):
    """What a file's folder says of it."""

    package: str = ""  # the folder that a host applies its rules to, if that is not the root
    is_among_records: bool = False  # where each file is one decision or solved problem
    is_rule_file: bool = False  # a host gives it to its agent as instructions


def find_sources(root: Path) -> Iterator[FoundSource]:
    """Yield the sources that stand in the usual places of a repository."""
    for name, form in _STORES.items():
        if (root / name).is_dir():
            yield FoundSource(form, name)
    for name in ("memory.jsonl", "memory.json"):
        if (root / name).is_file() and format_of_file(root / name) == "mcp-memory":
            yield FoundSource("mcp-memory", name)
    lessons = []
    for folder in _LESSON_FOLDERS:
        for file in sorted((root / folder).glob("*.md")):
            if re.fullmatch(_LESSONS, file.name):
                lessons.append(file.relative_to(root).as_posix())
    for name in (*_NOTES, *lessons, *_LOADED_BY_HOSTS):
        if _has_notes(root / name):
            yield FoundSource("markdown", name, name in _LOADED_BY_HOSTS)


def claude_memories(root: str) -> list[Path]:
    """The folders in which Claude Code keeps notes on this repository, for all its worktrees."""
    first = common_directory(root).removesuffix(os.sep + ".git")
    memories = [folder / "memory" for folder in claude_folders([root, first])]
    return [memory for memory in memories if os.access(memory, os.R_OK) and _has_notes(memory)]


def claude_folders(roots: Iterable[str], *, with_subfolders: bool = False) -> list[Path]:
    """Claude Code's folders that are named after these paths. Other paths may give those names."""
    home = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.join("~", ".claude")
    projects = Path(os.path.abspath(os.path.expanduser(home)), "projects")
    folders = set()
    for root in roots:
        # It gives a dash for each UTF-16 unit.
        name = re.sub("[^A-Za-z0-9]", "-", re.sub("[\U00010000-\U0010ffff]", "--", root))
        start = name[:_CLAUDE_NAME_CHARS]
        longer = list(projects.glob(f"{start}-*"))
        if with_subfolders or (start != name and len(longer) == 1):
            folders.update(longer)
        if start == name:
            folders.add(projects / name)
    return sorted(filter(os.path.isdir, folders))


def files_sending_to_mulch(root: Path) -> list[str]:
    """The instructions and hooks that tell agents to run it."""
    sending = []
    for name in (*_LOADED_BY_HOSTS, *_HOST_SETTINGS):
        for file in (root / name, *(root / name).glob("*")):
            if file.is_file() and re.search(_MULCH_COMMAND, _start_of(file, 2 * AGENTS_BYTES)):
                sending.append(file.relative_to(root).as_posix())
    return sending


def place_of(file: Path, layer: Layer) -> Place:
    root, folder = Path(layer.git.directory), file.parent.resolve()
    is_inside = folder.is_relative_to(root)
    parts = folder.relative_to(root).parts if is_inside else folder.parts[-2:]
    package = list(takewhile(lambda part: part not in _HOST_FOLDERS, parts))
    is_for_hosts = len(package) < len(parts) or file.name.upper() in map(str.upper, _INSTRUCTIONS)
    if not is_for_hosts:
        return Place(is_among_records=not _RECORD_FOLDERS.isdisjoint(parts[-2:]))
    is_rule_file = len(package) == len(parts) or not {"rules", "steering"}.isdisjoint(parts)
    scope = "/".join(package) if is_inside and layer.is_about_this_code else ""
    return Place(scope, is_rule_file=is_rule_file)


def without_our_block(text: str) -> str:
    """Blank out our own instructions and exported rules. Every other line keeps its number."""
    text = without_exports(text)
    before, _, rest = text.partition(OUR_BLOCK[0])
    ours, is_closed, after = rest.partition(OUR_BLOCK[1])
    if is_closed:
        return before + "\n" * ours.count("\n") + after
    return text


def format_of_file(path: Path) -> str | None:
    """Guess a file's format. None for JSON that shows no sign of its kind."""
    start = _start_of(path)
    is_json = path.suffix.lower() in (".json", ".jsonl") or re.match(r'\s*(?:\[\s*)?\{\s*"', start)
    if not is_json or (
        path.suffix.lower() in (".md", ".mdc") and not start.lstrip().startswith("{")
    ):
        return "markdown"
    for form, cue in _JSON_CUES.items():
        if re.search(cue, start):
            return form
    return None


def format_of_folder(path: Path) -> str | None:
    for name, form in _STORES.items():
        if name == path.name or (path / name).is_dir():
            return form
    for file in islice(path.rglob("*.*"), _FILES_LOOKED_AT):
        if file.suffix in (".md", ".mdc", ".jsonl") and file.is_file():
            seeming = format_of_file(file)
            if seeming:
                return seeming
    return None


def _has_notes(path: Path) -> bool:
    if path.is_file():  # the start must reach the end of our blocks
        return bool(without_our_block(_start_of(path, 2 * AGENTS_BYTES)).strip())
    if format_of_folder(path) != "markdown":
        return False
    for file in path.rglob("*.*"):
        if file.suffix in (".md", ".mdc") and file.is_file() and not is_generated(_start_of(file)):
            return True
    return False


def _start_of(path: Path, chars: int = _START_CHARS) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(chars)
