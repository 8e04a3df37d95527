"""What hosts build their wiring from."""

import os
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

from git_pmem.agents.wiring.edits import HOOK_COMMAND, Edit

# A shell reads the target as /dev/null, and PowerShell as an unset variable, which discards too.
# With `:-`, hosts that expand variables in their settings would put the path in for both.
_QUIET = "2>${null-/dev/null}"


class Wiring(NamedTuple):
    """The edits that set up one host: its hooks and its tool.

    Each part can be installed without the other. A file may have an edit in both.
    """

    hooks: dict[Path, Edit]
    tool: dict[Path, Edit]
    to_approve: str = ""

    @property
    def files(self) -> dict[Path, Edit]:
        """Return the files with their edits, in the order of adding.

        They are removed in the reverse order.
        """
        shared = self.hooks.keys() & self.tool.keys()
        both = {path: self.hooks[path].then(self.tool[path]) for path in shared}
        return self.hooks | self.tool | both

    @property
    def parts(self) -> dict[str, dict[Path, Edit]]:
        """Return the names of the parts that the host has."""
        parts = {"hooks": self.hooks, "tool": self.tool}
        return {name: edits for name, edits in parts.items() if edits}

    def without(self, part: str) -> "Wiring":
        """Return a wiring that installs the other part, and takes this one out."""
        edits = reversed(self.parts.get(part, {}).items())
        removals = {path: Edit(edit.remove, edit.remove) for path, edit in edits}
        if part == "hooks":
            return self._replace(hooks=removals)
        return self._replace(tool=removals)


def hook(host: str, *options: str, timeout: int = 10, **more: Any) -> dict[str, Any]:
    """Return a hook's settings.

    The command is guarded in sh and PowerShell, so that a teammate without git-pmem is not
    disturbed.
    """
    command = " ".join([HOOK_COMMAND, "--host", host, *options, f"{_QUIET}; exit 0"])
    return {"type": "command", "command": command, "timeout": timeout, **more}


def at_start(hook: dict[str, Any], key: str = "systemMessage") -> dict[str, Any]:
    """The hook, which also says so if git-pmem is broken. `key` is where the host reads that.

    Only `install` sets the alias `pmem-failed`, so a teammate without git-pmem hears nothing.
    """
    command = hook["command"].replace("; exit 0", f"; git pmem-failed {key} $? {_QUIET}; exit 0")
    command = command.replace("|| true", f"|| git pmem-failed {key} 2>/dev/null || true")
    return hook | {"command": command}


def unix_command(host: str) -> str:
    """Return the hook's command for a host that runs it in the login shell, which may be fish."""
    return f"{HOOK_COMMAND} --host {host} 2>/dev/null || true"


def windows_command(host: str) -> str:
    """Return the hook's command for Windows.

    For cmd and PowerShell, which passes on all after `--%`. Hosts mangle quotes for cmd.
    """
    return f"cmd --% /d /c {HOOK_COMMAND} --host {host} 2>nul & exit 0"


def server(*options: str, **more: Any) -> dict[str, Any]:
    return {"command": "git", "args": ["pmem", "mcp", *options], **more}


def home(variable: str = "", default: str = "") -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).expanduser().absolute()


def shipped(name: str) -> str:
    return (resources.files("git_pmem.agents.hosts") / name).read_text(encoding="utf-8")
