"""What a tool call is about to do to files."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any

from git_pmem.agents.hosts.event import real_path
from git_pmem.memory.layout import MAX_FILE_BYTES
from git_pmem.memory.rules.added import Content, FileChange
from git_pmem.memory.rules.file_lines import decoded

_PATCH_PART = r"(?m)^\*\*\* (Update|Add|Delete) File: "
_MOVE = "*** Move to: "
_CHUNK_BYTES = 256 * 1024


def file_edits(directory: str, arguments: dict[str, Any]) -> Iterator[FileChange]:
    """Return the changes that a tool call would make.

    Hosts name the arguments of their editing tools in a few ways, and patches in one. The paths are
    absolute. No file is read until its content is asked for.
    """
    patch = _first(arguments, "command", "cmd", "patch", "patchText", "input") or ""
    parts = re.split(_PATCH_PART, patch)[1:]
    for action, part in zip(parts[::2], parts[1::2], strict=True):
        name, *lines = part.split("\n")
        if lines and lines[0].startswith(_MOVE):
            name = lines[0].removeprefix(_MOVE)
        if path := real_path(directory, name.strip()):
            yield _patched(action, path, lines)
    name = _first(arguments, "file_path", "filePath", "notebook_path", "path") or ""
    if path := real_path(directory, name):
        yield _edited(path, arguments)
    elif isinstance(steps := arguments.get("edits"), list):
        yield from _edited_in_several_files(directory, steps)


def _edited_in_several_files(directory: str, steps: list[Any]) -> Iterator[FileChange]:
    by_path: dict[str, list[dict[str, Any]]] = {}
    for step in steps:
        if isinstance(step, dict) and (
            path := real_path(directory, _first(step, "file_path") or "")
        ):
            by_path.setdefault(path, []).append(step)
    for path, own in by_path.items():
        yield _edited(path, {"edits": own})


def _patched(action: str, path: str, lines: list[str]) -> FileChange:
    if action == "Delete":
        return FileChange(path, _on_disk(path), None)
    old = "\n".join(text[1:] for text in lines if text.startswith((" ", "-")))
    new = "\n".join(text[1:] for text in lines if text.startswith((" ", "+")))
    if action == "Add":
        return FileChange(path, _on_disk(path), partial(_encoded, new))
    return FileChange(
        path, lambda: _encoded(_piece(path, old)), lambda: _encoded(_piece(path, new))
    )


def _edited(path: str, arguments: dict[str, Any]) -> FileChange:
    if (whole := _first(arguments, "content", "file_text")) is not None:
        return FileChange(path, _on_disk(path), partial(_encoded, whole))
    if (source := _first(arguments, "new_source")) is not None:
        new = "" if arguments.get("edit_mode") == "delete" else _cell(source)
        return FileChange(path, lambda: _replaced_cell(path, arguments), partial(_encoded, new))

    @cache
    def texts() -> tuple[str, str]:
        before = after = _text_on_disk(path)
        steps = arguments.get("edits")
        for step in steps if isinstance(steps, list) else [arguments]:
            if isinstance(step, dict):
                before, after = _applied(path, step, before, after)
        return before, after

    return FileChange(path, lambda: _encoded(texts()[0]), lambda: _encoded(texts()[1]))


def _applied(path: str, step: dict[str, Any], before: str, after: str) -> tuple[str, str]:
    if (whole := _first(step, "content", "file_text")) is not None:
        return before, whole
    old = (_first(step, "old_string", "old_str", "oldString") or "").replace("\r\n", "\n")
    new = _first(step, "new_string", "new_str", "newString", "new_source")
    if new is None:
        return before, after
    if not old or old not in after:  # some hosts match loosely, so the pieces are all we know
        return f"{before}\n{_piece(path, old)}", f"{after}\n{_piece(path, new)}"
    is_everywhere = any(step.get(key) for key in ("replace_all", "replaceAll", "allow_multiple"))
    return before, after.replace(old, new, -1 if is_everywhere else 1)


def _replaced_cell(path: str, arguments: dict[str, Any]) -> Iterator[bytes]:
    """Return the text of the cell that an edit replaces, or of the whole notebook if that is
    unknown.
    """
    if arguments.get("edit_mode") == "insert":
        return _encoded("")
    wanted = arguments.get("cell_id")
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        for index, cell in enumerate(json.loads(_text_on_disk(path))["cells"]):
            if wanted and wanted in (cell.get("id"), f"cell-{index}"):
                return _encoded(_cell("".join(cell["source"])))
    return _chunks(path)


def _piece(path: str, text: str) -> str:
    """Some lines of a file. Those of a notebook's JSON are taken to be from a cell."""
    if path.lower().endswith(".ipynb"):
        return f'"source": [{text}]'
    return text


def _cell(source: str) -> str:
    return json.dumps({"source": source})


def _on_disk(path: str) -> Content | None:
    return partial(_chunks, path) if os.path.isfile(path) else None


def _chunks(path: str) -> Iterator[bytes]:
    if not os.path.isfile(path):  # opening a pipe would wait
        return
    with suppress(OSError), open(path, "rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk


def _text_on_disk(path: str) -> str:
    """Read a file. A large one reads as empty, so that only the text in the call is judged."""
    with suppress(OSError):
        if os.path.getsize(path) <= MAX_FILE_BYTES:
            return "".join(decoded(_chunks(path)))
    return ""


def _encoded(text: str) -> Iterator[bytes]:
    try:
        data = text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        data = text.encode(errors="replace")
    for start in range(0, len(data), _CHUNK_BYTES):
        yield data[start : start + _CHUNK_BYTES]


def _first(arguments: dict[str, Any], *keys: str) -> str | None:
    return next((value for key in keys if isinstance(value := arguments.get(key), str)), None)
