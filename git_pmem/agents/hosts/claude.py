"""Claude Code."""

import os
from typing import TYPE_CHECKING

from git_pmem.agents import TOOL_NAME
from git_pmem.agents.event import Event
from git_pmem.agents.hosts.host import Host, Json, specific, tagged

if TYPE_CHECKING:
    from pathlib import Path

    from git_pmem.agents.wire import Wiring


class Claude(Host):
    name = "claude"
    session_variable = "CLAUDE_CODE_SESSION_ID"
    approves_tool = True
    start_parts = 2  # it replaces one hook's longer output with a preview
    foreign_keys = ("timestamp", "conversation_id")
    own_traffic = (
        tagged(
            *("task-notification", "system-reminder", "teammate-message", "cross-session-message"),
            *("ide_opened_file", "ide_selection", "local-command-stdout", "local-command-stderr"),
            *("bash-stdout", "bash-stderr"),
        )
        + r"|\A\[SYSTEM NOTIFICATION.*"
    )

    def is_unattended(self, event: Event) -> bool:
        if attended := os.environ.get("CLAUDE_CODE_SESSION_ATTENDED"):
            return attended == "0"
        return os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk-")

    def context(self, event: Event, text: str) -> Json:
        return specific(event, additionalContext=text)  # it would show a block as a problem

    def redirection(self, event: Event, root: str) -> Json:
        return specific(event, updatedInput=event.arguments | {"cwd": root})

    def wiring(self, root: "Path | None") -> "Wiring":
        from functools import partial

        from git_pmem.agents import wire
        from git_pmem.agents.wire import shared_server

        hook = [wire.hook(self.name)]
        starts = [wire.hook(self.name, "--part", str(part + 1)) for part in range(self.start_parts)]
        acting = "Edit|Write|MultiEdit|NotebookEdit|Bash|PowerShell|mcp__.*"
        tools = f"Read|Grep|TodoWrite|TaskCreate|TaskUpdate|{acting}"
        hooks: wire.Hooks = {
            "SessionStart": [{"hooks": [wire.at_start(starts[0]), *starts[1:]]}],
            "SubagentStart": [{"hooks": starts}],
            "UserPromptSubmit": [{"hooks": hook}],
            "PreToolUse": [{"matcher": acting, "hooks": hook}],
            "PostToolUse": [{"matcher": tools, "hooks": hook}],
            "PostToolUseFailure": [{"hooks": hook}],
            "Stop": [{"hooks": hook}],
        }
        if root:
            folder = root / ".claude"
        else:
            folder = wire.home("CLAUDE_CONFIG_DIR", ".claude")
        if root:
            servers = root / ".mcp.json"
        else:
            servers = wire.home("CLAUDE_CONFIG_DIR", "") / ".claude.json"
        settings = folder / "settings.json"
        edit = partial(wire.json_settings, root, is_strict=True)
        tool = {
            settings: edit({}, permission=f"mcp__pmem__{TOOL_NAME}"),
            servers: shared_server(root, "alwaysLoad"),
        }
        advice = (
            "In Claude Code, trust the folder and approve the pmem server. "
            "It reads these hooks only when started at the root; "
            "`git pmem install claude --user` works anywhere."
        )
        return wire.Wiring({settings: edit(hooks)}, tool, advice if root else "")


HOST = Claude()
