"""GitHub Copilot, in its CLI and in VS Code. Both run the same hooks."""

import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from git_pmem.agents.event import AFTER_TOOL, COMPACTING, STOP, Event
from git_pmem.agents.hosts.host import Host, Json, specific, tagged
from git_pmem.store.delivery import host_mark

if TYPE_CHECKING:
    from pathlib import Path

    from git_pmem.agents.wire import Wiring

_FIELDS = {"hookEventName": "hook_event_name", "sessionId": "session_id"}  # as its manual has them
_EDIT = {"filePath": "file_path", "oldString": "old_string", "newString": "new_string"}
_CELL = {"newCode": "new_source", "cellId": "cell_id", "editType": "edit_mode"}
_TOOLS = {
    "read_file": ("Read", _EDIT),
    "create_file": ("Write", _EDIT),
    # Its text is new lines among old ones, so compared as a whole file it adds the right lines.
    "insert_edit_into_file": ("Write", _EDIT | {"code": "content"}),
    "replace_string_in_file": ("Edit", _EDIT),
    "multi_replace_string_in_file": ("MultiEdit", {"replacements": "edits"}),
    "edit_notebook_file": ("NotebookEdit", _EDIT | _CELL),
    "apply_patch": ("apply_patch", {"input": "command"}),
}

_FAILED_COMMAND = r"with exit code (?!0>)-?\d+>\s*\Z"  # which it reports as a success
_AFTER_TOOL_BYTES = 10_000


def is_from_vs_code(payload: Json) -> bool:
    """Whether VS Code sent this payload.

    It keeps transcripts in the storage folder of its chat extension.
    """
    return "github.copilot-chat" in str(payload.get("transcript_path")).lower()


def in_usual_words(payload: Json) -> Json:
    payload = _renamed(payload, _FIELDS)
    tool, given = str(payload.get("tool_name")), payload.get("tool_input")
    if tool not in _TOOLS or not isinstance(given, dict):
        return payload
    name, keys = _TOOLS[tool]
    arguments = _renamed(given, keys)
    steps = arguments.get("edits")
    if isinstance(steps, list):
        arguments["edits"] = [_renamed(step, _EDIT) for step in steps if isinstance(step, dict)]
    lines = arguments.get("new_source")
    if isinstance(lines, list):
        arguments["new_source"] = "\n".join(map(str, lines))
    return payload | {"tool_name": name, "tool_input": arguments}


def _renamed(fields: Json, names: dict[str, str]) -> Json:
    return {names.get(key, key): value for key, value in fields.items()}


class Copilot(Host):
    name = "copilot"
    events: Mapping[str, int] = {**Host.events, "PreCompact": COMPACTING}
    session_variable = "COPILOT_AGENT_SESSION_ID"
    own_traffic = tagged("system_notification", "system_reminder")

    def has_sent(self, payload: Json) -> bool:
        return "timestamp" in payload and bool(host_mark("COPILOT_CLI") or is_from_vs_code(payload))

    def hook_file(self, root: str | None) -> str:
        folder = os.path.join(root, ".github") if root else _home()
        return os.path.join(folder, "hooks", "git-pmem.json")

    def event(self, payload: Json) -> Event:
        payload = in_usual_words(payload)
        usual: Json = {}
        if "agentName" in payload and "hook_event_name" not in payload:
            usual["hook_event_name"] = "SubagentStart"
        elif parent := payload.get("parent_agent_id"):
            usual["session_id"] = parent
        result = payload.get("tool_result")
        if isinstance(result, dict):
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

        from git_pmem.agents import wire
        from git_pmem.agents.wire import flat_hooks, shared_server

        if root:
            hook = wire.hook(self.name)
        else:
            hook = wire.hook(self.name, "--scope", "user")
        hooks = dict.fromkeys(self.events, hook) | {
            "SessionStart": wire.at_start(hook, "additionalContext"),
            "PreToolUse": hook | {"matcher": "Edit|Write|Bash|.+-.+"},
            "PostToolUse": hook | {"matcher": "Read|Grep|Edit|Write|Bash|TodoWrite|.+-.+"},
        }
        # It would not read .github/mcp.json beside a .mcp.json.
        servers = root / ".mcp.json" if root else Path(_home(), "mcp-config.json")
        return wire.Wiring(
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
