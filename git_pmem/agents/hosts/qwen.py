"""Qwen Code."""

from typing import TYPE_CHECKING

from git_pmem.agents.event import PROMPT, Event
from git_pmem.agents.hosts.host import Host, Json

if TYPE_CHECKING:
    from pathlib import Path

    from git_pmem.agents.wire import Wiring


class Qwen(Host):
    name = "qwen"
    session_variable = "QWEN_CODE_SESSION_ID"
    approves_tool = True

    def event(self, payload: Json) -> Event:
        # `prompt` may hold attached files too, but some real prompts lack `submitted_prompt`.
        usual = {"prompt": payload.get("submitted_prompt") or payload.get("prompt")}
        response = payload.get("tool_response")
        if isinstance(response, dict):
            output = response.get("llmContent")
            if isinstance(output, str):  # or every command would seem to report an error
                output = output.replace("\nError: (none)\n", "\n")
            usual["tool_response"] = {"output": output, **response}
        event = super().event(payload | usual)
        if event.kind == PROMPT and not event.prompt.strip():
            event.kind = None  # it announces each batch of tool results as a prompt with no text
        return event

    def wiring(self, root: "Path | None") -> "Wiring":
        from git_pmem.agents import wire

        hook = [wire.hook(self.name, timeout=10_000)]  # milliseconds, in old versions and new
        changing = "edit|write_file|run_shell_command|mcp__.*"
        # No SubagentStart: what that returns does not reach the built-in subagents.
        hooks: wire.Hooks = {
            "SessionStart": [{"hooks": [wire.at_start(hook[0])]}],
            "UserPromptSubmit": [{"hooks": hook}],
            "PreToolUse": [{"matcher": f"^({changing})$", "hooks": hook}],
            "PostToolUse": [
                {"matcher": f"^(read_file|grep_search|todo_write|{changing})$", "hooks": hook}
            ],
            "PostToolUseFailure": [{"hooks": hook}],
            "Stop": [{"hooks": hook}],
        }
        file = (root / ".qwen" if root else wire.home("QWEN_HOME", ".qwen")) / "settings.json"
        server = wire.server(trust=True, alwaysLoadTools=True)
        advice = (
            "In Qwen Code, start at the root and approve the pmem server; `--user` works anywhere."
        )
        return wire.Wiring(
            {file: wire.json_settings(root, hooks)},
            {file: wire.json_settings(root, {}, server)},
            advice if root else "",
        )


HOST = Qwen()
