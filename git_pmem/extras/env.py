"""What is installed on this machine, as `git pmem env` found it.

The start of a conversation reads this list. Making it runs programs, and is in `env_probes`.
"""

import os
from collections.abc import Sequence
from typing import NamedTuple

from git_pmem.entry.text import escape
from git_pmem.errors import PmemError
from git_pmem.store import state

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
    return [Tool(*fields) for fields in state.load(root, "machine") or []]


def save_tools(root: str, tools: Sequence[Tool]) -> None:
    error = state.save(root, "machine", tools)
    if error:
        raise PmemError(f"the list cannot be saved: {error.strerror}", f"check {error.filename}")


def described(tool: Tool) -> str:
    remarks = []
    if tool.asked:
        remarks.append(f"the project asks for {tool.asked}")
    if tool.has_changed:
        remarks.append("changed since")
    version = (tool.version or "of unknown version") if tool.path else "not found"
    return f"{tool.name} {version}" + (f" ({'; '.join(remarks)})" if remarks else "")


def machine_text(tools: Sequence[Tool]) -> str:
    """Format the list of this machine's tools, the surprising ones first. It runs nothing."""
    if not tools:
        return ""
    parts = [escape(described(tool)) for tool in tools]
    parts.sort(key=lambda part: "(" not in part)
    heading = f"## This machine, as `git pmem env` found it on {tools[0].date[:10]}\n"
    text = heading + ", ".join(parts) + "\n"
    while parts and len(text) >= MAX_CHARS:
        parts.pop()
        text = heading + ", ".join([*parts, f"{len(tools) - len(parts)} more"]) + "\n"
    return text
