"""Conversations for `benchmarks/replay.py`, taken from a project's history.

One is either rebuilt from what a commit changed, or read from a transcript that the commit added.
"""

import json
import re
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

PROMPT_CHARS = 600
NEIGHBOURS = 4
EDITS_PER_FILE = 3
SOURCE_SUFFIXES = {".go", ".js", ".mjs", ".py", ".rs", ".sh", ".sql", ".ts", ".tsx"}
ISSUE_FILES = (".beads/issues.jsonl", ".seeds/issues.jsonl")
# Trackers and package managers write these, so they say nothing of the task.
TOOL_FOLDERS = {".beads", ".canopy", ".mulch", ".overstory", ".plot", ".seeds", ".warren"}
LOCK_FILES = (".lock", ".lockb", "lock.json", "lock.yaml")

TRANSCRIPTS = ".pi/sessions"
RECORDED_ROOT = "/workspace"
RECORD_ID = re.compile(r"\bmx-[0-9a-f]{6}\b")
MULCH_COMMAND = re.compile(r"(?<![^ ;&])ml ")


class Call(NamedTuple):
    tool: str
    arguments: dict[str, str]
    output: str = ""
    has_failed: bool = False


class Conversation(NamedTuple):
    commit: str  # its outcome; the work starts from the parent
    prompt: str
    calls: list[Call]


def git(clone: Path, *arguments: str) -> str:
    """A history may hold files that are not UTF-8."""
    command = ["git", "-c", "core.quotePath=false", *arguments]
    return subprocess.check_output(command, cwd=clone, encoding="utf-8", errors="replace")


def files_at(clone: Path, commit: str, *places: str) -> list[str]:
    return git(clone, "ls-tree", "-r", "--name-only", commit, "--", *places).splitlines()


def json_rows(clone: Path, commit: str, path: str) -> list[Any]:
    lines = git(clone, "show", f"{commit}:{path}").split("\n")
    return [json.loads(line) for line in lines if line.startswith("{")]


@cache
def issue_texts(clone: Path) -> dict[str, str]:
    texts = {}
    for path in files_at(clone, "HEAD", *ISSUE_FILES):
        for issue in json_rows(clone, "HEAD", path):
            if issue.get("title"):
                texts[issue["id"]] = issue["title"] + "\n" + (issue.get("description") or "")
    return texts


def request_behind(clone: Path, commit: str) -> str:
    """The first issue that the message names, or else the message."""
    message = git(clone, "show", "--no-patch", "--format=%B", commit)
    issues = issue_texts(clone)
    named = (issues[word] for word in re.findall(r"\w[\w-]*\w", message) if word in issues)
    lines = next(named, message).split("\n")
    request = "\n".join(line for line in lines if not line.lower().startswith("co-authored-by:"))
    # The id of a record would give the answer away.
    return RECORD_ID.sub("", request).strip()[:PROMPT_CHARS]


def is_written_by_tool(path: str) -> bool:
    parts = PurePosixPath(path).parts
    return parts[0] in TOOL_FOLDERS or path.endswith(LOCK_FILES) or "CHANGELOG" in parts[-1]


def changed_files(clone: Path, commit: str) -> dict[str, str]:
    """Git's status letter, by path."""
    listing = git(clone, "diff", "--name-status", "--no-renames", f"{commit}^", commit)
    rows = (line.split("\t") for line in listing.splitlines())
    return {path: status for status, path in rows if not is_written_by_tool(path)}


def neighbours(clone: Path, commit: str, changes: dict[str, str]) -> list[str]:
    """An even sample of the other source files in the folders where the source changed."""
    changed = map(PurePosixPath, changes)
    folders = {path.parent for path in changed if path.suffix in SOURCE_SUFFIXES}
    candidates = [
        str(path)
        for path in map(PurePosixPath, files_at(clone, f"{commit}^"))
        if path.parent in folders
        and path.suffix in SOURCE_SUFFIXES
        and changes.get(str(path)) != "M"
    ]
    step = max(len(candidates) // NEIGHBOURS, 1)
    return candidates[::step][:NEIGHBOURS]


def edit_call(path: str, before: list[str], after: list[str]) -> Call:
    texts = {"old_string": "\n".join(before), "new_string": "\n".join(after)}
    return Call("Edit", {"file_path": path, **texts})


def edits_of(clone: Path, commit: str, path: str) -> Iterator[Call]:
    """One for each of the first hunks."""
    patch = git(clone, "diff", "--unified=2", f"{commit}^", commit, "--", path)
    _header, *hunks = re.split(r"(?m)^@@.*\n", patch)
    for hunk in hunks[:EDITS_PER_FILE]:
        lines = hunk.split("\n")
        before = [line[1:] for line in lines if line.startswith((" ", "-"))]
        after = [line[1:] for line in lines if line.startswith((" ", "+"))]
        yield edit_call(path, before, after)


def rebuilt(clone: Path, commit: str) -> Conversation:
    """The agent reads some neighbours and the files that it will change, and then changes them."""
    changes = changed_files(clone, commit)
    read = neighbours(clone, commit, changes)
    read += [path for path, status in changes.items() if status == "M"]
    calls = [Call("Read", {"file_path": path}) for path in read]
    for path, status in changes.items():
        if status == "M":
            calls += edits_of(clone, commit, path)
        elif status == "A":
            content = git(clone, "show", f"{commit}:{path}")
            calls.append(Call("Write", {"file_path": path, "content": content}))
    return Conversation(commit, request_behind(clone, commit), calls)


def transcripts_after(clone: Path, start: str) -> list[tuple[str, str]]:
    """Each later commit that adds a transcript, with that file's path. The oldest is first."""
    options = ["--reverse", "--diff-filter=A", "--name-only", "--format=%x00%H"]
    log = git(clone, "log", *options, f"{start}..HEAD", "--", TRANSCRIPTS)
    blocks = (block.split() for block in log.split("\0")[1:])
    return [(commit, path) for commit, path, *_ in blocks]


def as_host_call(name: str, given: dict[str, Any]) -> Call | None:
    """One of Pi's tool calls, in the names of the hook's protocol."""
    if name == "bash" and not MULCH_COMMAND.search(given["command"]):  # it would print the records
        return Call("Bash", {"command": given["command"]})
    if name == "read":
        return Call("Read", {"file_path": given["path"]})
    if name == "write":
        return Call("Write", {"file_path": given["path"], "content": given["content"]})
    edits = given.get("edits") or [given]
    if name == "edit" and isinstance(edits, list):  # a model sometimes sends malformed arguments
        before = [edit.get("oldText", "") for edit in edits]
        after = [edit.get("newText", "") for edit in edits]
        return edit_call(given.get("path", ""), before, after)
    return None


def recorded(clone: Path, commit: str, path: str, root: Path) -> Conversation:
    """The transcript's calls with their real output, as if they had been made in `root`."""
    requests, calls = {}, []
    for row in json_rows(clone, commit, path):
        moved = json.dumps(row.get("message", {})).replace(RECORDED_ROOT, root.as_posix())
        message = json.loads(moved)
        if message.get("role") == "assistant":
            for part in message["content"]:
                if part["type"] == "toolCall":
                    requests[part["id"]] = as_host_call(part["name"], part["arguments"])
        elif message.get("role") == "toolResult" and (call := requests[message["toolCallId"]]):
            output = "".join(part.get("text", "") for part in message["content"])
            calls.append(call._replace(output=output, has_failed=bool(message.get("isError"))))
    return Conversation(commit, request_behind(clone, commit), calls)
