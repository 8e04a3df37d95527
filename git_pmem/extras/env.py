"""What is installed on this machine, as `git pmem env` found it."""

import json
import os
from collections.abc import Sequence
from typing import NamedTuple

from git_pmem.entry.text import escape
from git_pmem.store import disk
from git_pmem.store.places import make_private_directory, repository_state

MAX_CHARS = 500


class Tool(NamedTuple):
    name: str
    version: str  # empty if it gave none
    path: str  # empty if it is not installed
    date: str
    asked: str = ""  # what a manifest asks for, where the version differs from that
    stamp: str = ""

    @property
    def has_changed(self) -> bool:
        return bool(self.path) and stamp_of(self.path) != self.stamp


def stamp_of(path: str) -> str:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"


def load_tools(root: str) -> list[Tool]:
    try:
        with open(_path(root), "rb") as file:
            return [Tool(*map(str, fields)) for fields in json.load(file)]
    except (OSError, ValueError, TypeError):
        return []


def save_tools(root: str, tools: Sequence[Tool]) -> None:
    make_private_directory(repository_state(root))
    disk.replace(_path(root), json.dumps(tools))


def _path(root: str) -> str:
    return os.path.join(repository_state(root), "machine.json")


def described(tool: Tool) -> str:
    remarks = []
    if tool.asked:
        remarks.append(f"the project asks for {tool.asked}")
    if tool.has_changed:
        remarks.append("changed since")
    state = (tool.version or "of unknown version") if tool.path else "not found"
    return f"{tool.name} {state}" + (f" ({'; '.join(remarks)})" if remarks else "")


def machine_text(tools: Sequence[Tool]) -> str:
    """Format the list of this machine's tools, the surprising ones first. It runs nothing."""
    if not tools:
        return ""
    parts = sorted((escape(described(tool)) for tool in tools), key=lambda part: "(" not in part)
    heading = f"## This machine, as `git pmem env` found it on {tools[0].date[:10]}\n"
    for shown in range(len(parts), -1, -1):
        more = []
        if shown < len(parts):
            more.append(f"{len(parts) - shown} more")
        if len(text := heading + ", ".join(parts[:shown] + more) + "\n") < MAX_CHARS:
            break
    return text
