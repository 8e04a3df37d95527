"""GitHub Copilot, in its CLI and in VS Code. Both run the same hooks."""

import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from git_pmem.agents.hosts import vs_code
from git_pmem.agents.hosts.event import AFTER_TOOL, COMPACTING, STOP, Event
from git_pmem.agents.hosts.host import Host, Json, specific, tagged

if TYPE_CHECKING:
    from pathlib import Path

    from git_pmem.agents.wiring.parts import Wiring

_FAILED_COMMAND = r"with exit code (?!0>)-?\d+>\s*\Z"  # which it reports as a success
_AFTER_TOOL_BYTES = 10_000


class Copilot(Host):
    name = "copilot"
    events: Mapping[str, int] = {**Host.events, "PreCompact": COMPACTING}
    session_variable = "COPILOT_AGENT_SESSION_ID"
    own_traffic = tagged("system_notification", "system_reminder")

    def has_sent(self, payload: Json) -> bool:
        return "timestamp" in payload and ("COPILOT_CLI" in os.environ or vs_code.has_sent(payload))

    def hook_file(self, root: str | None) -> str:
        folder = os.path.join(root, ".github") if root else _home()
        return os.path.join(folder, "hooks", "git-pmem.json")

    def event(self, payload: Json) -> Event:
        payload = vs_code.in_usual_words(payload)
        usual: Json = {}
        if "agentName" in payload and "hook_event_name" not in payload:
            usual["hook_event_name"] = "SubagentStart"
        elif parent := payload.get("parent_agent_id"):
            usual["session_id"] = parent
        if isinstance(result := payload.get("tool_result"), dict):
            output = result.get("text_result_for_llm")
            has_failed = isinstance(output, str) and re.search(_FAILED_COMMAND, output[-100:])
            usual["tool_response"] = {"output": output, "is_error": bool(has_failed)}
        if payload.get("hook_event_name") == "PreCompact":
            usual["trigger"] = "manual"  # it announces only a compaction that happens
        return super().event(payload | usual)

    def asked(self, event: Event) -> str:
        return "" if event.agent else super().asked(event)  # a subagent's has our start text in it

    def context(self, event: Event, text: str) -> Json:
        if event.kind == STOP:
            return _for_both(event, decision="block", reason=text)
        return _for_both(event, additionalContext=text)

    def refusal(self, event: Event, reason: str) -> Json:
        return _for_both(event, permissionDecision="deny", permissionDecisionReason=reason)

    def question(self, event: Event, reason: str) -> Json:
        return _for_both(event, permissionDecision="ask", permissionDecisionReason=reason)

    def max_bytes(self, event: Event) -> int | None:
        if event.kind == AFTER_TOOL:
            return _AFTER_TOOL_BYTES
        return None

    def wiring(self, root: "Path | None") -> "Wiring":
        from pathlib import Path

        from git_pmem.agents.wiring import parts
        from git_pmem.agents.wiring.flat_hooks import flat_hooks
        from git_pmem.agents.wiring.shared_server import shared_server

        if root:
            hook = parts.hook(self.name)
        else:
            hook = parts.hook(self.name, "--scope", "user")
        hooks = dict.fromkeys(self.events, hook) | {
            "SessionStart": parts.at_start(hook, "additionalContext"),
            "PreToolUse": hook | {"matcher": "Edit|Write|Bash|pmem-.*"},
            "PostToolUse": hook | {"matcher": "Read|Grep|Edit|Write|Bash|TodoWrite|pmem-.*"},
        }
        # It would not read .github/mcp.json beside a .mcp.json.
        servers = root / ".mcp.json" if root else Path(_home(), "mcp-config.json")
        return parts.Wiring(
            {Path(self.hook_file(str(root) if root else None)): flat_hooks(root, hooks)},
            {servers: shared_server(root, "tools")},
            "In Copilot CLI, trust the folder and approve the pmem tool." if root else "",
        )


def _for_both(event: Event, **fields: str) -> Json:
    """Build a reply that both Copilot CLI and VS Code understand.

    The CLI reads the fields at the top, and VS Code reads them nested.
    """
    return fields | specific(event, **fields)


def _home() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("COPILOT_HOME") or "~/.copilot"))


HOST = Copilot()
