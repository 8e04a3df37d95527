"""The tool and the prompt, served over stdio by the official MCP SDK."""

import gc
from collections.abc import Callable
from functools import partial
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from git_pmem import __version__
from git_pmem.agents import EVENT_TOOL_NAME, TOOL_NAME
from git_pmem.agents.hosts.host import Host
from git_pmem.agents.schema import DESCRIPTIONS, schema_with
from git_pmem.agents.tool import call_tool
from git_pmem.agents.transport.event_tool import EventTool
from git_pmem.agents.transport.listener import listening
from git_pmem.agents.transport.resident import Resident
from git_pmem.errors import PmemError
from git_pmem.install.gaps import gaps_text
from git_pmem.recall.summary import summary
from git_pmem.store.layers import shared_layers
from git_pmem.store.snapshot import Snapshot, every_layer
from git_pmem.store.workspace import Workspace

_LEARN = types.Prompt(
    name="learn",
    description="Propose project memory from this repository's past conversations and imports.",
)


def serve(host: Host, brief: Callable[[], str]) -> None:
    """`brief` reads conversations. So only the prompt has it, which a user invokes."""
    resident = Resident()
    server = Server(
        "pmem",
        version=__version__,
        instructions=_instructions(host) or None,
        on_list_tools=_list_tools,
        on_call_tool=partial(_call_tool, EventTool(resident, host) if host.plugin else None),
        on_list_prompts=_list_prompts,
        on_get_prompt=partial(_get_prompt, brief),
    )

    async def run() -> None:
        async with stdio_server() as (requests, replies):
            await server.run(requests, replies, server.create_initialization_options())

    with listening(resident):
        anyio.run(run)


def _instructions(host: Host) -> str:
    """What a host should know that may have no hooks, or may lose what they told."""
    if host.name and not host.digest_chars:
        return ""
    workspace = Workspace()
    if not workspace.agents.may_read:
        return ""
    gaps = gaps_text(Snapshot(workspace.project))
    if not host.digest_chars:
        return gaps
    room = max(host.digest_chars - len(gaps), 1)
    text = summary(every_layer(workspace), room, workspace.folder).text + gaps
    advice = (
        f"After your history is compressed, call {TOOL_NAME} with action list for all entries.\n\n"
    )
    return advice + text if text else ""


async def _list_tools(_: Any, __: Any) -> types.ListToolsResult:
    workspace = Workspace()
    shared = [layer.name for layer in shared_layers(workspace.project)]
    may_write = workspace.agents.may_write  # and a write can replace or delete
    tool = types.Tool(
        name=TOOL_NAME,
        description=DESCRIPTIONS[workspace.agents.mode],
        input_schema=schema_with(shared),
        annotations=types.ToolAnnotations(
            read_only_hint=not may_write, destructive_hint=may_write, open_world_hint=False
        ),
    )
    return types.ListToolsResult(tools=[tool])


async def _call_tool(
    event_tool: EventTool | None, _: Any, call: types.CallToolRequestParams
) -> types.CallToolResult:
    if call.name == EVENT_TOOL_NAME and event_tool:
        reply = await event_tool.answer(call.arguments or {})
        return types.CallToolResult(content=[types.TextContent(text=reply)])
    if call.name != TOOL_NAME:
        raise MCPError(types.INVALID_PARAMS, f"the only tool is {TOOL_NAME}")
    # In a thread, since a write may wait for the lock.
    text, is_error = await anyio.to_thread.run_sync(call_tool, call.arguments or {})
    gc.collect(0)  # the call's snapshots are cycles, and the program seldom collects
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)


async def _list_prompts(_: Any, __: Any) -> types.ListPromptsResult:
    return types.ListPromptsResult(prompts=[_LEARN])


async def _get_prompt(
    brief: Callable[[], str], _: Any, request: types.GetPromptRequestParams
) -> types.GetPromptResult:
    if request.name != _LEARN.name:
        raise MCPError(types.INVALID_PARAMS, f"the only prompt is {_LEARN.name}")
    access = Workspace().agents
    if not access.may_read:
        raise MCPError(types.INVALID_REQUEST, access.reason)
    try:
        text = await anyio.to_thread.run_sync(brief)
    except PmemError as error:
        raise MCPError(types.INVALID_REQUEST, f"{error.message}; {error.hint}") from None
    message = types.PromptMessage(role="user", content=types.TextContent(text=text))
    return types.GetPromptResult(messages=[message])
