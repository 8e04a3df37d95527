"""Claude Code."""

import json
from typing import TYPE_CHECKING

from git_pmem.agents import EVENT_TOOL_NAME, PLUGIN_SCOPE, TOOL_NAME
from git_pmem.agents.event import Event
from git_pmem.agents.hosts.host import Host, Json, specific, tagged
from git_pmem.store.delivery import host_mark

if TYPE_CHECKING:
    from pathlib import Path

    from git_pmem.agents.wire import Hooks, Wiring

# A hook that calls a tool gets only the fields that it names.
_EVENT_FIELDS = (
    *("hook_event_name", "session_id", "cwd", "agent_id", "prompt_id", "prompt"),
    *("tool_name", "tool_use_id", "tool_input", "tool_response", "error"),
    *("stop_hook_active", "last_assistant_message"),
)


class Claude(Host):
    name = "claude"
    session_variable = "CLAUDE_CODE_SESSION_ID"
    plugin = "git-pmem"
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
        if attended := host_mark("CLAUDE_CODE_SESSION_ATTENDED"):
            return attended == "0"
        return host_mark("CLAUDE_CODE_ENTRYPOINT").startswith("sdk-")

    def context(self, event: Event, text: str) -> Json:
        return specific(event, additionalContext=text)  # it would show a block as a problem

    def redirection(self, event: Event, root: str) -> Json:
        return specific(event, updatedInput=event.arguments | {"cwd": root})

    def wiring(self, root: "Path | None") -> "Wiring":
        from functools import partial

        from git_pmem.agents import wire
        from git_pmem.agents.wire import shared_server

        starts = self._start_hooks()
        hooks = _by_event([wire.at_start(starts[0]), *starts[1:]], starts, wire.hook(self.name))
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

    def plugin_files(self) -> dict[str, Json]:
        """Return the plugin and its marketplace, by their paths in our own repository."""
        from git_pmem import __version__
        from git_pmem.agents import wire

        starts = self._start_hooks("--scope", PLUGIN_SCOPE)  # no server is up at the start
        call = {
            "type": "mcp_tool",
            "server": f"plugin:{self.plugin}:{wire.SERVER}",
            "tool": EVENT_TOOL_NAME,
            "timeout": starts[0]["timeout"],
            "input": {name: f"${{{name}}}" for name in _EVENT_FIELDS},
        }
        # Without `--host` it would equal the server in the settings, and the host would drop it.
        server = wire.server("--host", self.name, alwaysLoad=True)
        # The host sets this only for commands. A server would inherit an outer conversation's.
        server["env"] = {"CLAUDE_CODE_SESSION_ATTENDED": ""}
        folder, owner = f"plugins/{self.name}", {"name": self.plugin}
        about = {"name": self.plugin, "description": "Project memory, kept as Markdown in git."}
        listing = {"owner": owner, "plugins": [about | {"source": f"./{folder}"}]}
        manifest = {"version": __version__, "author": owner}
        return {
            ".claude-plugin/marketplace.json": about | listing,
            f"{folder}/.claude-plugin/plugin.json": about | manifest,
            f"{folder}/.mcp.json": {"mcpServers": {wire.SERVER: server}},
            f"{folder}/hooks/hooks.json": {"hooks": _by_event(starts, starts, call)},
        }

    def has_plugin(self, root: "Path") -> bool:
        from git_pmem.agents import wire

        own, shared = wire.home("CLAUDE_CONFIG_DIR", ".claude"), root / ".claude"
        enabled: Json = {}
        for path in (
            own / "settings.json",
            shared / "settings.json",
            shared / "settings.local.json",
        ):
            try:
                enabled |= json.loads(path.read_bytes())["enabledPlugins"]
            except (OSError, ValueError, LookupError, TypeError, RecursionError):
                continue
        return any(is_on and key.startswith(f"{self.plugin}@") for key, is_on in enabled.items())

    def _start_hooks(self, *options: str) -> list[Json]:
        from git_pmem.agents import wire

        parts = range(1, self.start_parts + 1)
        return [wire.hook(self.name, "--part", str(part), *options) for part in parts]


def _by_event(at_start: list[Json], at_subagent: list[Json], later: Json) -> "Hooks":
    acting = "Edit|Write|MultiEdit|NotebookEdit|Bash|PowerShell|mcp__.*"
    tools = f"Read|Grep|TodoWrite|TaskCreate|TaskUpdate|{acting}"
    return {
        "SessionStart": [{"hooks": at_start}],
        "SubagentStart": [{"hooks": at_subagent}],
        "UserPromptSubmit": [{"hooks": [later]}],
        "PreToolUse": [{"matcher": acting, "hooks": [later]}],
        "PostToolUse": [{"matcher": tools, "hooks": [later]}],
        "PostToolUseFailure": [{"hooks": [later]}],
        "Stop": [{"hooks": [later]}],
    }


HOST = Claude()
