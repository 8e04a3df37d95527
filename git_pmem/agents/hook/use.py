"""Noting what an event shows of the memory's use, and asking for a missing lesson."""

import os
from collections.abc import Sequence

from git_pmem.agents.hosts import shell
from git_pmem.agents.hosts.event import AFTER_TOOL, START, Event
from git_pmem.memory.layout import FILES, is_library_file
from git_pmem.memory.prompt.briefing import headline_ids
from git_pmem.memory.text import escape
from git_pmem.store.layer import Layer
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.state.use import READ, note_told, note_use


def note_text(layer: Layer, event: Event, text: str) -> None:
    """Record which entries a hook has told.

    A subagent has its parent's session, and so counts with it.
    """
    if text:
        note_told(layer, event.session, _occasion(event), headline_ids(text), len(text))


def note_reads(snapshots: Sequence[Snapshot], files: Sequence[str]) -> None:
    """Record a read of the entries in each memory file that the agent has opened."""
    for snapshot in snapshots:
        inside = os.path.join(snapshot.layer.folder.path, "")
        names = [f.removeprefix(inside).replace(os.sep, "/") for f in files if f.startswith(inside)]
        for name in names:
            if name in FILES or is_library_file(name):
                entries = snapshot.catalogue.entries_in([name])
                note_use(snapshot.layer, READ, (each.entry.id for each in entries))


def lesson_request(snapshots: Sequence[Snapshot], event: Event, *, may_ask: bool) -> str:
    """Record a command's errors, and ask for a lesson if they keep coming back and have none."""
    if not (event.session and event.command and event.own_output):
        return ""
    if event.may_edit or event.uses_memory:
        return ""
    from git_pmem.memory.output import preventable_errors

    found = preventable_errors(event.own_output, has_failed=event.has_failed)
    errors = {error: line for error, line in found.items() if not _is_from_looking(line)}
    if not errors:
        return ""
    from git_pmem.operations.lookup.recurring import note_failure

    error = note_failure(snapshots, event.session, errors, may_ask=may_ask)
    if error is None:
        return ""
    request = (
        f"This error has come up in {error.conversations} conversations, and the memory has no "
        f"entry for it. Once you know the fix, write the lesson with this symptom: {error.text}"
    )
    return escape(request) + "\n"


def _is_from_looking(line: str) -> bool:
    """Whether the error only says that `ls`, `cat` or the like found no such file."""
    program, colon, _ = line.partition(": ")
    return bool(colon) and program.isalpha() and shell.only_displays(program)


def _occasion(event: Event) -> str:
    if event.kind == START:
        return "start"
    if event.kind != AFTER_TOOL:
        return "prompt"
    if event.own_output:
        from git_pmem.memory.output import error_lines

        if event.has_failed or error_lines(event.own_output, has_failed=False):
            return "error"
    return "edit" if event.changes_files else "tool"
