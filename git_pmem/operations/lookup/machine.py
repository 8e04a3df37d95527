"""The recorded tools, in words."""

from collections.abc import Sequence

from git_pmem.memory.text import escape
from git_pmem.store.state.machine import Tool

MAX_CHARS = 500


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
