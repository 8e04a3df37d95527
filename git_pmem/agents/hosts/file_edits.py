"""The lines that a tool call is about to put in files."""

import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from git_pmem.agents.hosts.event import real_path
from git_pmem.repo.code import text_on_disk

_PATCH_PART = r"(?m)^\*\*\* (?:Update|Add|Delete) File: "


class FileEdit(NamedTuple):
    path: str  # absolute
    old: list[str]
    new: list[str]


def file_edits(directory: str, arguments: dict[str, Any]) -> Iterator[FileEdit]:
    """Hosts name the arguments of their editing tools in a few ways, and patches in one."""
    patch = _first(arguments, "command", "cmd", "patch", "patchText", "input") or ""
    for part in re.split(_PATCH_PART, patch)[1:]:
        name, *lines = part.split("\n")
        name = next((t[13:] for t in lines[:1] if t.startswith("*** Move to: ")), name)
        old, new = ([text[1:] for text in lines if text[:1] == sign] for sign in "-+")
        if path := real_path(directory, name.strip()):
            yield FileEdit(path, old, new)
    name = _first(arguments, "file_path", "filePath", "notebook_path", "path") or ""
    if path := real_path(directory, name):
        before = after = (text_on_disk(*os.path.split(path)) or "").replace("\r\n", "\n")
        steps = arguments.get("edits")
        for step in steps if isinstance(steps, list) else [arguments]:
            if isinstance(step, dict):
                before, after = _applied(step, before, after)
        yield FileEdit(path, before.split("\n"), after.split("\n"))


def _applied(step: dict[str, Any], before: str, after: str) -> tuple[str, str]:
    if (whole := _first(step, "content", "file_text")) is not None:
        return before, whole
    old = _first(step, "old_string", "old_str", "oldString") or ""
    new = _first(step, "new_string", "new_str", "newString", "new_source")
    if new is None:
        return before, after
    if not old or old not in after:  # some hosts match loosely, so the pieces are all we know
        return f"{before}\n{old}", f"{after}\n{new}"
    is_everywhere = any(step.get(key) for key in ("replace_all", "replaceAll", "allow_multiple"))
    return before, after.replace(old, new, -1 if is_everywhere else 1)


def _first(arguments: dict[str, Any], *keys: str) -> str | None:
    return next((value for key in keys if isinstance(value := arguments.get(key), str)), None)
