"""What the readers of hosts' transcripts share. Nothing in such a file is taken on trust."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from git_pmem.git.discover import common_directory, find_working_copy, known_worktrees
from git_pmem.git.run import true_path
from git_pmem.importers.items import json_value
from git_pmem.store.workspace import Workspace

Record = dict[str, Any]
_MAX_LINE_BYTES = 16 * 1024 * 1024  # room for a turn with a picture
_MAX_OPEN_CALLS = 1000


class Turn(NamedTuple):
    """What the host sent as the user's words."""

    id: str  # which a fork of the conversation keeps
    time: str
    text: str


class Run(NamedTuple):
    """A command that the agent ran."""

    id: str
    command: object
    output: str
    has_failed: bool


class Reply(NamedTuple):
    """The agent has spoken, so the next turn is a later one."""


Step = Turn | Run | Reply


class Repository:
    """Tells this repository's folders from all others."""

    def __init__(self, workspace: Workspace) -> None:
        self.roots = [workspace.root]
        if workspace.is_checkout:
            self.roots += known_worktrees(workspace.git)
        self._common = common_directory(workspace.root)
        self._answers: dict[str, bool] = {}

    def has(self, folder: str) -> bool:
        if folder not in self._answers:
            try:
                self._answers[folder] = os.path.isabs(folder) and self._has(true_path(folder))
            except (OSError, ValueError):
                self._answers[folder] = False
        return self._answers[folder]

    def _has(self, folder: str) -> bool:
        for root in self.roots:
            if Path(folder).is_relative_to(root) and not os.path.exists(root):
                return True  # a worktree that was deleted, and that git still lists
        return common_directory(find_working_copy(folder) or folder) == self._common


class OpenCalls(dict[str, object]):
    """The commands whose output has not come yet, by the id of their call."""

    def add(self, call: str, command: object) -> None:
        self[call] = command
        if len(self) > _MAX_OPEN_CALLS:
            del self[next(iter(self))]


def records(file: Path) -> Iterator[Record]:
    """Yield a file's objects, one line in memory at a time. What cannot be read is passed over."""
    try:
        if not file.is_file():  # a pipe would never end
            return
        with file.open("rb") as stream:
            while line := stream.readline(_MAX_LINE_BYTES):
                if len(line) < _MAX_LINE_BYTES:
                    yield parsed(line.decode(errors="replace").removeprefix("\ufeff"))
                    continue
                while line and not line.endswith(b"\n"):
                    line = stream.readline(_MAX_LINE_BYTES)
    except OSError:
        return


def parsed(text: str) -> Record:
    return as_record(json_value(text))


def as_record(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def blocks(content: object) -> list[Record]:
    return list(map(as_record, content)) if isinstance(content, list) else []


def words_in(content: object) -> str:
    """The text of a message, which is a string or a list of blocks."""
    texts = [as_text(block.get("text")) for block in blocks(content)]
    return as_text(content) or "\n".join(filter(None, texts))
