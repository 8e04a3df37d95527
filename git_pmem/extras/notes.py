"""The rolling notes by which parallel agents know of each other's work."""

from collections.abc import Callable
from typing import Any, NamedTuple

from git_pmem.entry.text import one_line
from git_pmem.errors import PmemError
from git_pmem.store import state
from git_pmem.store.disk import now
from git_pmem.store.layers import Layer
from git_pmem.store.settings import MAX_NOTES, NOTE_CHARS, NOTES_CHARS
from git_pmem.store.snapshot import Snapshot


class Note(NamedTuple):
    conversation: str
    time: str
    text: str


def share_note(layer: Layer, conversation: str, text: str) -> None:
    """Replace the conversation's note; empty text removes it. The oldest notes make room."""
    from git_pmem.rules.stored import admit_text  # a prompt only reads notes

    config, text = Snapshot(layer).config, one_line(text)
    admit_text(text, "the note")
    limit = min(config[NOTE_CHARS], config[NOTES_CHARS])
    if len(text) > limit:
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

    error = _update(_root(layer), rolled)
    if error:
        raise PmemError(f"the note cannot be saved: {error.strerror}", f"check {error.filename}")


def claim_note(root: str, conversation: str, has_written: Callable[[str], bool]) -> None:
    """Make the newest note that a conversation has written its own, in place of its last.

    The tool and the command seldom know which conversation called them, but the hook does.
    """

    def claimed(notes: list[Note]) -> list[Note]:
        for own in reversed(notes):
            if has_written(own.text):
                rest = [n for n in notes if n is not own and n.conversation != conversation]
                return [*rest, own._replace(conversation=conversation)]
        return notes

    for reach in (root, None):
        if load_notes(reach):
            _update(reach, claimed)


def notes_of(layer: Layer) -> list[Note]:
    return load_notes(_root(layer))


def load_notes(root: str | None) -> list[Note]:
    """Load a repository's notes, or with None those for all projects. The oldest come first."""
    return _parsed(state.load(root, "notes"))


def _update(root: str | None, change: Callable[[list[Note]], list[Note]]) -> OSError | None:
    def changed(stored: Any) -> object:
        return [note._asdict() for note in change(_parsed(stored))]

    return state.update(root, "notes", changed)


def _parsed(stored: Any) -> list[Note]:
    return [Note(**fields) for fields in stored or []]


def _root(layer: Layer) -> str | None:
    return None if layer.is_everywhere else layer.git.directory
