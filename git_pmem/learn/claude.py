"""Claude Code's transcripts."""

import re
from collections.abc import Iterator
from pathlib import Path

from git_pmem.agents.hosts.claude import HOST
from git_pmem.agents.hosts.host import tagged
from git_pmem.importers.sources import claude_folders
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
    blocks,
    records,
    words_in,
)

# What only a transcript has, beside the traffic that a hook sees too.
_TYPED_COMMAND = tagged(
    *("command-name", "command-message", "command-args", "local-command-caveat", "bash-input")
)
_NOTICE = r"(?m)^\[Request interrupted by user.*\]$|\A\w+ hook feedback:(?s:.*)"
_NEVER_RAN = r"<tool_use_error>|\w+:\w+ hook |Permission (?:to|for) |The user doesn't want"


def files(repository: Repository) -> Iterator[Path]:
    """The transcripts that may be this repository's. Those of subagents lie deeper."""
    for folder in claude_folders(repository.roots, with_subfolders=True):
        yield from sorted(folder.glob("*.jsonl"))


def steps(file: Path, repository: Repository) -> Iterator[Step]:
    calls, has_begun = OpenCalls(), False
    for record in records(file):
        folder = as_text(record.get("cwd"))
        if not folder or record.get("isSidechain"):
            continue
        if repository.has(folder):
            has_begun = True
            yield from _steps_in(record, calls)
        elif not has_begun:  # several paths give the same name of a folder
            return


def _steps_in(record: Record, calls: OpenCalls) -> Iterator[Step]:
    content = as_record(record.get("message")).get("content")
    attachment = as_record(record.get("attachment"))
    if record.get("type") == "assistant" or record.get("isCompactSummary"):
        yield Reply()
        for block in blocks(content):
            if block.get("name") in ("Bash", "PowerShell"):
                calls.add(as_text(block.get("id")), as_record(block.get("input")).get("command"))
    elif attachment.get("type") == "queued_command":  # typed while the agent was at work
        if attachment.get("commandMode", "prompt") == "prompt":
            yield from _turn(record | attachment, attachment.get("prompt"))
    elif record.get("type") == "user":
        results = [block for block in blocks(content) if block.get("type") == "tool_result"]
        if not results:
            yield from _turn(record, content)
        for result in results:
            command = calls.pop(as_text(result.get("tool_use_id")), None)
            output, has_failed = words_in(result.get("content")), bool(result.get("is_error"))
            if command and not (has_failed and re.match(_NEVER_RAN, output)):
                yield Run(as_text(record.get("uuid")), command, output, has_failed)


def _turn(record: Record, content: object) -> Iterator[Turn]:
    if record.get("isMeta") or as_record(record.get("origin")).get("kind", "human") != "human":
        return
    text = words_in(content)
    for pattern in (HOST.own_traffic, _TYPED_COMMAND, _NOTICE):
        text = re.sub(pattern, "", text)
    yield Turn(as_text(record.get("uuid")), as_text(record.get("timestamp")), text)
