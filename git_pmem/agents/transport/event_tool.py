"""The tool that a plugin's hooks call in place of the command. No model is offered it."""

import asyncio
import json
import os
from concurrent.futures import Future
from contextlib import suppress
from functools import partial

from git_pmem.agents import PLUGIN_SCOPE
from git_pmem.agents.event import BEFORE_TOOL
from git_pmem.agents.hosts.host import Host, Json
from git_pmem.agents.transport.resident import Resident, printed_reply
from git_pmem.store import delivery
from git_pmem.store.crashes import report_hook_error

_DEADLINE = 5  # seconds, as for the command


class EventTool:
    def __init__(self, resident: Resident, host: Host) -> None:
        self._host = host
        self._resident = resident
        self._before_tools = Resident()  # so that no slow event makes a refusal late

    async def answer(self, fields: Json) -> str:
        """Return what the command would print for this event."""
        if "PMEM_SUMMARIZING" in os.environ:
            return ""
        payload, reply = _payload(fields), Future[str]()
        is_before_tool = self._host.event(payload).kind == BEFORE_TOOL
        resident = self._before_tools if is_before_tool else self._resident
        resident.submit(partial(self._answer, payload, reply))
        coming = asyncio.wrap_future(reply)
        try:
            await asyncio.wait([coming], timeout=_DEADLINE)
        finally:  # also when the host gives up
            is_late = reply.cancel()
        if is_late:
            resident.report_timeout(f"{self._host.name} hook", _DEADLINE)
            return ""
        return await coming

    def _answer(self, payload: Json, reply: Future[str]) -> None:
        """What comes too late is not recorded as told, so that a later event tells it."""
        if reply.cancelled():
            return
        with delivery.awaiting() as awaited:
            text = printed_reply(payload, self._host.name, 0, PLUGIN_SCOPE, os.sep)
            if not reply.set_running_or_notify_cancel():
                return
            try:
                awaited.confirm()
            except Exception as error:
                report_hook_error("hook", error)
            finally:
                reply.set_result(text)


def _payload(fields: Json) -> Json:
    """The event as a command gets it. Here each field comes as text, and an absent one empty."""
    payload = {name: value for name, value in fields.items() if value != ""}
    for name in ("tool_input", "tool_response", "stop_hook_active"):
        with suppress(KeyError, TypeError, ValueError, RecursionError):  # a response may be text
            value = json.loads(payload[name])
            if isinstance(value, dict | list | bool):
                payload[name] = value
    return payload
