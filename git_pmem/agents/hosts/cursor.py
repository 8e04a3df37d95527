"""Cursor."""

import json
import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from git_pmem.agents.event import AFTER_TOOL, BEFORE_TOOL, COMPACTING, PROMPT, START, STOP, Event
from git_pmem.agents.hosts.host import Host, Json

if TYPE_CHECKING:
    from pathlib import Path

    from git_pmem.agents.wire import Wiring


class Cursor(Host):
    name = "cursor"
    may_omit_start = True  # as its cloud agents do
    events: Mapping[str, int] = {
        "sessionStart": START,
        "beforeSubmitPrompt": PROMPT,
        "preToolUse": BEFORE_TOOL,
        "postToolUse": AFTER_TOOL,
        "postToolUseFailure": AFTER_TOOL,
        "preCompact": COMPACTING,
        "stop": STOP,
    }

    def has_sent(self, payload: Json) -> bool:
        return "conversation_id" in payload and "workspace_roots" in payload

    def hook_file(self, root: str | None) -> str:
        return os.path.join(root or os.path.expanduser("~"), ".cursor", "hooks.json")

    def event(self, payload: Json) -> Event:
        usual = {
            "session_id": payload.get("conversation_id") or payload.get("session_id"),
            "cwd": payload.get("cwd") or _first_root(payload.get("workspace_roots")),
            "tool_response": _response(payload),
            "trigger": "manual",  # it announces only a compaction that happens
            # A reminder would restart a turn that the user has just stopped.
            "stop_hook_active": payload.get("status") in ("aborted", "error"),
        }
        given = payload.get("tool_input")
        if isinstance(given, dict) and "contents" in given:
            usual["tool_input"] = given | {"content": given["contents"]}
        return super().event(payload | usual)

    def context(self, event: Event, text: str) -> Json:
        if event.kind == PROMPT:
            return {"continue": True, "additional_context": text}
        return {"followup_message" if event.kind == STOP else "additional_context": text}

    def refusal(self, event: Event, reason: str) -> Json:
        return {"permission": "deny", "user_message": reason, "agent_message": reason}

    def question(self, event: Event, reason: str) -> Json | None:
        return self.no_objection()  # it ignores `ask` here, and we leave its own prompt in place

    def no_objection(self) -> Json:
        """Return an empty reply.

        Some versions block a call unless the reply is JSON, and `allow` might skip a prompt.
        """
        return {}

    def wiring(self, root: "Path | None") -> "Wiring":
        from pathlib import Path

        from git_pmem.agents import wire
        from git_pmem.agents.wire import flat_hooks

        if root:
            hook = wire.hook(self.name)
        else:
            hook = wire.hook(self.name, "--scope", "user")
        hooks = dict.fromkeys(self.events, hook) | {
            "preToolUse": hook | {"matcher": "Write|Shell|Delete|MCP:.*"}
        }
        hooks["sessionStart"] = wire.at_start(hook, "additional_context")
        server = wire.server(type="stdio")
        if not root:  # the user's own servers do not start in the project
            server["args"] = ["-C", "${workspaceFolder}", *server["args"]]
        file = Path(self.hook_file(str(root) if root else None))
        return wire.Wiring(
            {file: flat_hooks(root, hooks)},
            {file.with_name("mcp.json"): wire.json_settings(root, {}, server)},
            "In Cursor, trust the workspace and enable the pmem server.",
        )


def _first_root(roots: object) -> str:
    first = roots[0] if isinstance(roots, list) and roots else ""
    return re.sub(r"^/(?=[A-Za-z]:)", "", str(first))  # on Windows it writes /c:/folder


def _response(payload: Json) -> Json:
    """Decode a tool's result, which comes as JSON in a string."""
    if payload.get("hook_event_name") == "postToolUseFailure":
        return {"error": payload.get("error_message"), "is_error": True}
    output = payload.get("tool_output")
    try:
        fields = json.loads(output) if isinstance(output, str) else output
    except ValueError:
        fields = None
    if not isinstance(fields, dict):
        return {"output": output}
    return fields | {"exit_code": fields.get("exitCode")}


HOST = Cursor()
