"""Codex's transcripts."""

import re
from collections.abc import Iterator
from pathlib import Path

from git_pmem.agents import wire
from git_pmem.agents.hosts.codex import HOST
from git_pmem.learn.transcripts import (
    OpenCalls,
    Record,
    Reply,
    Repository,
    Run,
    Step,
    Turn,
    as_record,
    as_text,
    parsed,
    records,
    words_in,
)

_EDITOR_CONTEXT = r"(?s)\A\s*# (?:Context from my IDE|Files mentioned).*?## My request[^\n]*:"
_OUTPUT_HEADER = r"\A(?:[A-Z][^\n]*\n){1,6}?Output:\n"
_FAILURE = r"(?m)^(?:Process exited with code|Exit code:) -?[1-9]"


def files(_: Repository) -> Iterator[Path]:
    """Every transcript, since only its first line says whose it is."""
    for name in ("sessions", "archived_sessions"):
        yield from sorted((wire.home("CODEX_HOME", ".codex") / name).rglob("*.jsonl"))


def steps(file: Path, repository: Repository) -> Iterator[Step]:
    lines = records(file)
    start = as_record(next(lines, {}).get("payload"))
    is_delegated = isinstance(start.get("source"), dict) and "custom" not in start["source"]
    if is_delegated or not repository.has(as_text(start.get("cwd"))):
        return
    calls, is_here = OpenCalls(), True
    for record in lines:
        payload = as_record(record.get("payload"))
        if record.get("type") == "turn_context" and "cwd" in payload:  # it may resume elsewhere
            is_here = repository.has(as_text(payload["cwd"]))
        elif is_here and record.get("type") == "event_msg":
            yield from _turn(payload, as_text(record.get("timestamp")))
        elif is_here and record.get("type") == "response_item":
            yield from _work(payload, calls)


def _turn(event: Record, time: str) -> Iterator[Turn]:
    """The events have what the user typed. The model's messages mix that with the host's own."""
    item = as_record(event.get("item"))
    if event.get("type") == "user_message":
        text = as_text(event.get("message"))
    elif event.get("type") == "item_completed" and item.get("type") == "UserMessage":
        text = words_in(item.get("content"))
    else:
        return
    for pattern in (HOST.own_traffic, _EDITOR_CONTEXT):
        text = re.sub(pattern, "", text)
    yield Turn(as_text(item.get("id")), time, text)


def _work(item: Record, calls: OpenCalls) -> Iterator[Step]:
    call = as_text(item.get("call_id"))
    if item.get("role") == "assistant":
        yield Reply()
    elif item.get("type") == "function_call":
        arguments = parsed(as_text(item.get("arguments")))
        calls.add(call, arguments.get("cmd") or arguments.get("command"))
        yield Reply()
    elif item.get("type") == "function_call_output" and (command := calls.pop(call, None)):
        output, name = words_in(item.get("output")), as_text(item.get("id"))
        if header := re.match(_OUTPUT_HEADER, output):
            yield Run(name, command, output[header.end() :], bool(re.search(_FAILURE, header[0])))
        elif result := parsed(output):  # as its earlier versions wrote it
            has_failed = bool(as_record(result.get("metadata")).get("exit_code"))
            yield Run(name, command, as_text(result.get("output")), has_failed)
