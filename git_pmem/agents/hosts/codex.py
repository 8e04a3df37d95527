"""Codex."""

import json
from typing import TYPE_CHECKING

from git_pmem.agents.event import Event
from git_pmem.agents.hosts.host import Host, Json, tagged

if TYPE_CHECKING:
    from pathlib import Path

    from git_pmem.agents.wire import Wiring

# It gives a server only the variables that it is told to. These are the ones that we read.
_ENVIRONMENT = ["PMEM_HOME", "PMEM_ROLE", "DSH_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"]
_ENVIRONMENT += ["GIT_CONFIG_GLOBAL", "PMEM_AGENTS", "XDG_CACHE_HOME"]
_FIRST_LINE_BYTES = 1024 * 1024


class Codex(Host):
    name = "codex"
    session_variable = "CODEX_THREAD_ID"
    approves_tool = True
    filters_environment = True
    own_traffic = tagged(
        "subagent_notification", "hook_prompt", "turn_aborted", "environment_context"
    )

    def is_unattended(self, event: Event) -> bool:
        """Only the first line of the transcript says that `codex exec` began the conversation."""
        try:
            with open(event.text("transcript_path"), "rb") as file:
                source = json.loads(file.readline(_FIRST_LINE_BYTES))["payload"]["source"]
        except (OSError, ValueError, LookupError, TypeError):
            return False
        return bool(source == "exec")

    def question(self, event: Event, reason: str) -> Json | None:
        return None  # it would report `ask` as a failed hook, and run the call

    def wiring(self, root: "Path | None") -> "Wiring":
        from git_pmem.agents import wire

        commands = {
            "command": wire.unix_command(self.name),
            "commandWindows": wire.windows_command(self.name),
        }
        plain = wire.hook(self.name) | commands
        # Its default limit would cut out the middle. Changing a hook revokes the user's trust.
        hook = [plain | {"additionalContextLimit": 0}]
        hooks: wire.Hooks = {
            "SessionStart": [{"hooks": [wire.at_start(hook[0])]}],
            "SubagentStart": [{"hooks": hook}],
            "UserPromptSubmit": [{"hooks": hook}],
            "PreToolUse": [{"matcher": "Bash|apply_patch|mcp__.*", "hooks": [plain]}],
            "PostToolUse": [{"matcher": "Bash|apply_patch|update_plan|mcp__.*", "hooks": hook}],
            "Stop": [{"hooks": [plain]}],
        }
        server = wire.server(
            env_vars=_ENVIRONMENT,
            default_tools_approval_mode="approve",
            omit_tools_from=["deferred"],
        )
        folder = root / ".codex" if root else wire.home("CODEX_HOME", ".codex")
        return wire.Wiring(
            {folder / "hooks.json": wire.json_settings(root, hooks, is_strict=True)},
            {folder / "config.toml": wire.toml_server(server)},
            "Start Codex, trust the project and review the hooks, or it skips them silently.",
        )


HOST = Codex()
