"""`git pmem hook`: one event in, at most one JSON object out, and always exit status 0.

Any other status can make a host drop the user's prompt.
"""

import _thread
import json
import os
import sys
import time

from git_pmem.agents.event import BEFORE_TOOL, STOP, Event

_DEADLINE = 5  # seconds, half of what hosts are told to wait
_MAX_PAYLOAD_BYTES = 16 * 1024 * 1024


def run_hook(arguments: list[str]) -> int:
    if "PMEM_SUMMARIZING" in os.environ or sys.stdin is None or sys.stdin.isatty():
        return 0
    _thread.start_new_thread(_give_up_in_time, ())  # `threading` is slow to import
    try:
        words = [word for argument in arguments for word in argument.split("=")]
        options = dict(zip(words[::2], words[1::2], strict=False))
        part = int(options.get("--part", 0))
        if output := _answer(options.get("--host", "claude" if part else ""), part):
            print(json.dumps(output, ensure_ascii=False), flush=True)
    except Exception as error:
        print(f"warning: git pmem hook failed: {type(error).__name__}", file=sys.stderr)
    return 0


def _give_up_in_time() -> None:
    time.sleep(_DEADLINE)
    os._exit(0)


def _answer(host: str, part: int) -> dict[str, object] | None:
    """Codex drops output that has a key which it does not know."""
    payload = sys.stdin.buffer.read(_MAX_PAYLOAD_BYTES).decode(errors="replace")
    event = Event(json.loads(payload.removeprefix("\ufeff")))
    if event.kind == BEFORE_TOOL:
        return _denial(event) if event.agent else None
    from git_pmem.agents.respond import respond  # the lead's tool calls need not wait for this

    text = respond(event, host, part)
    if not text:
        return None
    if event.kind == STOP and host != "claude":  # which would show a block as a problem
        return {"decision": "block", "reason": text}
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}


def _denial(event: Event) -> dict[str, object] | None:
    from git_pmem.agents.lead_only import refusal

    if not (reason := refusal(event)):
        return None
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": event.name, **decision}}
