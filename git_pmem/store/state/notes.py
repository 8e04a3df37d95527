"""The rolling notes by which parallel agents know of each other's work."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from git_pmem.store import durable
from git_pmem.store.clock import now
from git_pmem.store.lock import locked
from git_pmem.store.state.places import make_private_directory, repository_state, state_home


class Note(NamedTuple):
    conversation: str
    time: str
    text: str


def load_notes(root: str | None) -> list[Note]:
    """Load a repository's notes, or with None those for all projects. The oldest come first."""
    try:
        with open(_path(root), "rb") as file:
            return [Note(**fields) for fields in json.load(file)]
    except (OSError, ValueError, TypeError):
        return []


def update_notes(root: str | None, change: Callable[[list[Note]], list[Note]]) -> None:
    path = _path(root)
    make_private_directory(os.path.dirname(path))
    with locked(f"{path}.lock", lambda: 3):
        durable.replace(path, json.dumps([note._asdict() for note in change(load_notes(root))]))


def record_summarizer_failure(root: str, cause: str) -> None:
    """Keep why the summarizer failed. An empty cause says that it has worked since."""
    with suppress(OSError):
        make_private_directory(repository_state(root))
        durable.replace(_failure_path(root), cause and f"at {now()}, {cause}")


def summarizer_failure(root: str) -> str:
    with suppress(OSError), open(_failure_path(root), encoding="utf-8") as file:
        return file.read()
    return ""


def _failure_path(root: str) -> str:
    return os.path.join(repository_state(root), "summarizer-failure")


def _path(root: str | None) -> str:
    return os.path.join(repository_state(root) if root else state_home(), "notes.json")
