"""The tool that a plugin's hooks call in place of the command. No model is offered it."""

import asyncio
import json
import os
from contextlib import suppress

from git_pmem.agents import PLUGIN_SCOPE
from git_pmem.agents.hosts.host import Host, Json
from git_pmem.agents.resident import Resident

_DEADLINE = 5  # seconds, as for the command


async def answer_event(resident: Resident, host: Host, fields: Json) -> str:
    """Return what the command would print for this event."""
    if "PMEM_SUMMARIZING" in os.environ:
        return ""
    reply = resident.reply(_payload(fields), host.name, scope=PLUGIN_SCOPE)
    try:
        return await asyncio.wait_for(asyncio.wrap_future(reply), _DEADLINE)
    except TimeoutError:
        resident.report_timeout(f"{host.name} hook", _DEADLINE)
        return ""


def _payload(fields: Json) -> Json:
    """The event as a command gets it. Here each field comes as text, and an absent one empty."""
    payload = {name: value for name, value in fields.items() if value != ""}
    for name in ("tool_input", "tool_response", "stop_hook_active"):
        with suppress(KeyError, TypeError, ValueError, RecursionError):  # a response may be text
            value = json.loads(payload[name])
            if isinstance(value, dict | list | bool):
                payload[name] = value
    return payload
