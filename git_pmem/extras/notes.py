"""The rolling notes by which parallel agents know of each other's work."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from git_pmem.entry.text import one_line
from git_pmem.errors import PmemError
from git_pmem.rules.stored import admit_text
from git_pmem.store import disk
from git_pmem.store.disk import locked, now
from git_pmem.store.layers import Layer
from git_pmem.store.places import make_private_directory, repository_state, state_home
from git_pmem.store.settings import MAX_NOTES, NOTE_CHARS, NOTES_CHARS
from git_pmem.store.snapshot import Snapshot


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
        disk.replace(path, json.dumps([note._asdict() for note in change(load_notes(root))]))


def record_summarizer_failure(root: str, cause: str) -> None:
    """Keep why the summarizer failed. An empty cause says that it has worked since."""
    with suppress(OSError):
        make_private_directory(repository_state(root))
        disk.replace(_failure_path(root), cause and f"at {now()}, {cause}")


def summarizer_failure(root: str) -> str:
    with suppress(OSError), open(_failure_path(root), encoding="utf-8") as file:
        return file.read()
    return ""


def _failure_path(root: str) -> str:
    return os.path.join(repository_state(root), "summarizer-failure")


def _path(root: str | None) -> str:
    return os.path.join(repository_state(root) if root else state_home(), "notes.json")


def notes_of(layer: Layer) -> list[Note]:
    return load_notes(_root(layer))


def share_note(layer: Layer, conversation: str, text: str) -> None:
    """Replaces the conversation's note; empty text removes it. The oldest notes make room."""
    config, text = Snapshot(layer).config, one_line(text)
    admit_text(text, "the note")
    if len(text) > (limit := min(config[NOTE_CHARS], config[NOTES_CHARS])):
        message = f"the note has {len(text):,} characters, and the limit is {limit:,}"
        raise PmemError(message, "say only what you are doing, and in which files")

    def rolled(notes: list[Note]) -> list[Note]:
        notes = [note for note in notes if note.conversation != conversation]
        if text:
            notes.append(Note(conversation, now(), text))
        notes = notes[-config[MAX_NOTES] :]
        while sum(len(note.text) for note in notes) > config[NOTES_CHARS]:
            del notes[0]
        return notes

    update_notes(_root(layer), rolled)


def _root(layer: Layer) -> str | None:
    return None if layer.is_everywhere else layer.git.directory
