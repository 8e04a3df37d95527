"""The recorded tools, in words."""

from collections.abc import Sequence

from git_pmem.memory.text import inert
from git_pmem.store.state.machine import Tool

MAX_CHARS = 500


def described(tool: Tool) -> str:
    remarks = [f"the project asks for {tool.asked}"] * bool(tool.asked)
    remarks += ["changed since"] * tool.has_changed
    state = (tool.version or "of unknown version") if tool.path else "not found"
    return f"{tool.name} {state}" + (f" ({'; '.join(remarks)})" if remarks else "")


def machine_text(tools: Sequence[Tool]) -> str:
    """What would surprise comes first. It looks at the recorded paths, and runs nothing."""
    if not tools:
        return ""
    parts = sorted((inert(described(tool)) for tool in tools), key=lambda part: "(" not in part)
    heading = f"## This machine, as `git pmem env` found it on {tools[0].date[:10]}\n"
    for shown in range(len(parts), -1, -1):
        more = [f"{len(parts) - shown} more"] * (shown < len(parts))
        if len(text := heading + ", ".join(parts[:shown] + more) + "\n") < MAX_CHARS:
            break
    return text
