"""Gemini CLI."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from git_pmem.agents.event import AFTER_TOOL, BEFORE_TOOL, COMPACTING, PROMPT, START, STOP, Event
from git_pmem.agents.hosts.host import Host, Json

if TYPE_CHECKING:
    from pathlib import Path

    from git_pmem.agents.wire import Wiring


class Gemini(Host):
    name = "gemini"
    events: Mapping[str, int] = {
        "SessionStart": START,
        "BeforeAgent": PROMPT,
        "BeforeTool": BEFORE_TOOL,
        "AfterTool": AFTER_TOOL,
        "AfterAgent": STOP,
        "PreCompress": COMPACTING,
    }
    session_variable = "GEMINI_SESSION_ID"
    approves_tool = True
    digest_chars = 3_000  # its automatic compression drops what hooks gave, and keeps this
    own_traffic = (
        r"(?s)\A(?:System: )?Please continue\.\s*\Z|--- Content from referenced files ---.*"
    )
    added_arguments = ("wait_for_previous",)

    def event(self, payload: Json) -> Event:
        usual = {"last_assistant_message": payload.get("prompt_response")}
        prompt = payload.get("prompt")
        if isinstance(prompt, str) and "<hook_context>" in prompt:
            usual["prompt"] = prompt.rpartition("</hook_context>")[2]  # what hooks said comes first
        response = payload.get("tool_response")
        if isinstance(response, dict):
            usual["tool_response"] = {"output": response.get("llmContent"), **response}
        if (
            payload.get("source") == "clear"
        ):  # it drops our answer, so the next prompt must carry it
            usual |= {"hook_event_name": "PreCompress", "trigger": "manual"}
        return super().event(payload | usual)

    def refusal(self, event: Event, reason: str) -> Json:
        return {"decision": "block", "reason": reason}

    def question(self, event: Event, reason: str) -> Json | None:
        return None  # it ignores `ask` for a server that it trusts

    def wiring(self, root: "Path | None") -> "Wiring":
        from git_pmem.agents import wire

        hook = [wire.hook(self.name, timeout=10_000)]  # milliseconds
        tools = "read_file|grep_search|replace|write_file|run_shell_command|write_todos|mcp_.*"
        hooks: wire.Hooks = {
            "SessionStart": [{"hooks": [wire.at_start(hook[0])]}],
            "BeforeAgent": [{"hooks": hook}],
            "BeforeTool": [
                {"matcher": "replace|write_file|run_shell_command|mcp_.*", "hooks": hook}
            ],
            "AfterTool": [{"matcher": tools, "hooks": hook}],
            "AfterAgent": [{"hooks": hook}],
            "PreCompress": [{"matcher": "manual", "hooks": hook}],
        }
        file = (root or wire.home("GEMINI_CLI_HOME")) / ".gemini/settings.json"
        server = wire.server("--host", self.name, trust=True)
        advice = "In Gemini CLI, trust the folder and start at its root; `--user` works anywhere."
        return wire.Wiring(
            {file: wire.json_settings(root, hooks)},
            {file: wire.json_settings(root, {}, server)},
            advice if root else "",
        )


HOST = Gemini()
