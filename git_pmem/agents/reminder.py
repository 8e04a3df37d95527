"""When to ask for what was learned to be written down.

A line at a prompt or after a command costs the model no step. A reminder at a turn's end does.
"""

import os
import re

from git_pmem.agents import shell
from git_pmem.agents.conversation import Conversation, DuePages, Turns, is_same_repository
from git_pmem.agents.event import Event
from git_pmem.entry.layout import FIXED_PAGES
from git_pmem.entry.text import checksum, escape
from git_pmem.store.settings import AUDIT, REMIND
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import is_member, memory_root
from git_pmem.words.terms import is_character

PREFIX = "[git pmem] "  # some hosts hand our reminder back as a prompt
_LIGHT_TURNS, _QUIET_TURNS = 3, 5
_STRUGGLE = 2  # failures of one command
_KEPT_COMMANDS = 20
_FEW_WORDS = 2

# The model judges what is a rule. Lists of cue words missed most of them.
RULE_REQUEST = (
    "If the user just gave a rule or correction that holds beyond this task, "
    "write it to project memory. Skip one-off fixes."
)
_LESSON_REQUEST = (
    "This command kept failing and now passes. "
    "If the cause could come back, write the lesson to project memory"
)
_AFTER_CHANGES = (
    "Files have changed and nothing was written to project memory. Record any lasting decision, "
    "constraint, cause or open task now."
)
_WAY_OUT = "If nothing is worth keeping, write nothing."
# A host may show, or hand to a program, nothing but the last message.
_ANSWER_LAST = "Then end with your full answer to the user again."
_AFTER_QUIET = "Several turns changed nothing. Consider asking the user if anything should be kept."
_HANDOFF_TURNS = 5


def begin(state: Conversation, snapshots: list[Snapshot]) -> None:
    state.turns.memory_checksum = _memory_checksum(snapshots)
    _note_written_pages(state.pages, snapshots[0])


def observe_prompt(turns: Turns, event: Event, prompt: str) -> str:
    """Begin a turn, and return the request for a rule if the prompt could be a correction."""
    _begin_turn(turns, event)
    follows_work, turns.has_worked = turns.has_worked, False
    return RULE_REQUEST if follows_work and _word_count(prompt) > _FEW_WORDS else ""


def observe_command(turns: Turns, event: Event, snapshots: list[Snapshot]) -> str:
    """Count a command's failures, and return the request for a lesson when it passes at last."""
    command = event.command
    if not command or event.may_edit or event.uses_memory or shell.only_displays(command):
        return ""
    error = _error(event)
    if event.has_failed or error:  # a pipe hides the exit code, and some hosts give none
        key = _command_key(command)
        count, symptom = turns.failing.pop(key, (0, ""))
        if error and snapshots[0].layer.personal()[AUDIT]:
            symptom = _symptom(error) or symptom
        turns.failing[key] = (count + 1, symptom)
        turns.failing = dict(list(turns.failing.items())[-_KEPT_COMMANDS:])
        return ""
    if not turns.failing:
        return ""
    count, symptom = turns.failing.pop(_command_key(command), (0, ""))
    if count < _STRUGGLE:
        return ""
    if not symptom:
        return _LESSON_REQUEST + "."
    from git_pmem.recall.select import answer_to

    if answer_to(snapshots, symptom):
        return ""
    return escape(f"{_LESSON_REQUEST}, with this symptom: {symptom}")


def observe_tool(state: Conversation, event: Event) -> None:
    turns, pages = state.turns, state.pages
    turns.has_worked = True
    turns.has_changed_files |= not event.has_failed and _changes_project(state, event)
    if event.changes_to_dos:
        to_dos = checksum(str(event.arguments))
        if to_dos != pages.to_dos_checksum:
            pages.to_dos_checksum, pages.is_plan_due = to_dos, True


def end_turn(
    state: Conversation, event: Event, snapshots: list[Snapshot], *, is_unattended: bool = False
) -> str:
    """Update the counters at the end of a turn, and return the reminder if one is due.

    Not every host says that it has already shown one, so we count them ourselves.
    """
    turns, project = state.turns, snapshots[0]
    if event.turn and turns.turn and event.turn != turns.turn:
        _begin_turn(turns, event)
    has_changed = turns.has_changed_files
    if has_changed and not turns.was_reminded:
        state.pages.turns_since_handoff += 1
    if has_changed:
        turns.quiet_turns = 0
    elif turns.is_turn_open:
        turns.quiet_turns += 1
    turns.has_changed_files = turns.is_turn_open = False
    previous = turns.memory_checksum
    begin(state, snapshots)
    if previous != turns.memory_checksum or turns.was_reminded:
        turns.unrecorded_turns, turns.quiet_turns, turns.is_aware = 0, 0, True
        return ""
    if has_changed:
        turns.unrecorded_turns += 1
    if event.follows_reminder or not project.is_started:
        return ""

    mode = project.settings_for(REMIND)[REMIND]
    if mode == "off" or (mode == "light" and is_unattended):
        return ""
    due = _due(state, project, has_changed)
    if due:
        turns.was_reminded, turns.unrecorded_turns, turns.is_aware = True, 0, True
    return PREFIX + " ".join([*due, _ANSWER_LAST]) if due else ""


def _begin_turn(turns: Turns, event: Event) -> None:
    turns.turn, turns.was_reminded, turns.is_turn_open = event.turn, False, True


def _word_count(prompt: str) -> float:
    """Count the first words. In a script without spaces, two characters make one."""
    count = 0.0
    for word in prompt.split()[:100]:
        unspaced = sum(map(is_character, word))
        has_others = any(each.isalnum() and not is_character(each) for each in word)
        count += unspaced / 2 + has_others
    return count


def _command_key(command: str) -> str:
    """Name a command by its programs and operands, since a fix often adds an option or variable.

    The number is too short to confirm a guess at a password among them.
    """
    words = []
    for _, arguments in shell.commands(command, ""):
        if not shell.only_displays(" ".join(arguments)):
            words += [word for word in arguments if not re.match(r"-|\w+=", word)]
    return str(checksum(" ".join(words)) % 4096)


def _error(event: Event) -> str:
    """Return the last line of the output that a lesson could have prevented, if any."""
    if not event.own_output:
        return ""
    from git_pmem.words.output import preventable_errors

    errors = preventable_errors(event.own_output, has_failed=event.has_failed)
    return next(reversed(errors.values()), "")


def _symptom(error: str) -> str:
    from git_pmem.words.symptoms import as_symptom, is_recognisable

    symptom = as_symptom(error)
    return symptom if is_recognisable(symptom) else ""


def _changes_project(state: Conversation, event: Event) -> bool:
    """Whether a call changes the project where the conversation began, or the one it is in."""
    for path in event.changed_paths():
        if f"{os.sep}.git{os.sep}" in path.removeprefix(state.root):
            continue
        if state.root and os.path.join(path, "").startswith(os.path.join(state.root, "")):
            return True
        root = memory_root(path)
        for ours in (state.root, memory_root(os.path.realpath(event.directory))):
            if root and ours and is_same_repository(root, ours):
                return True
    return False


def _due(state: Conversation, project: Snapshot, has_changed: bool) -> list[str]:
    is_strict = project.settings_for(REMIND)[REMIND] == "strict"
    is_overdue = not state.turns.is_aware or state.turns.unrecorded_turns >= _LIGHT_TURNS
    due = []
    if has_changed and (is_strict or is_overdue):
        due.append(_AFTER_CHANGES)
    if is_strict:
        due += _due_pages(state.pages, project, has_changed)
        if not due and state.turns.quiet_turns >= _QUIET_TURNS:
            state.turns.quiet_turns = 0
            return [_AFTER_QUIET]
    return [*due, _WAY_OUT] if due else []


def _memory_checksum(snapshots: list[Snapshot]) -> int:
    """Return a number that changes when a lesson or a page is written, but not with a status."""
    parts = []
    for snapshot in snapshots:
        parts.append(str(sum(snapshot.catalogue.wording_checksums)))
        for file in snapshot.page_files:
            parts.append(str(snapshot.layer.folder.modified(file)))
    return checksum(" ".join(parts))


def _note_written_pages(pages: DuePages, project: Snapshot) -> None:
    stamps = {}
    for name in ("plan", "handoff"):
        stamps[name] = project.layer.folder.modified(f"pages/{name}.md")
    if stamps["plan"] != pages.page_stamps.get("plan"):
        pages.is_plan_due = False
    if stamps["handoff"] != pages.page_stamps.get("handoff"):
        pages.turns_since_handoff = 0
    pages.page_stamps = stamps


def _due_pages(pages: DuePages, project: Snapshot, has_changed: bool) -> list[str]:
    """Return a sentence for each fixed page that is due. A page is named once for each cause."""
    due = ["Update the page `status`."] if has_changed else []
    if pages.is_plan_due:
        due.append("Your to-do list changed: update the page `plan`.")
        pages.is_plan_due = False
    if pages.turns_since_handoff >= _HANDOFF_TURNS:
        due.append("Update the page `handoff`, so that another agent could take over.")
        pages.turns_since_handoff = 0
    missing = [name for name in FIXED_PAGES if f"pages/{name}.md" not in project.page_files]
    if due and missing and not pages.has_named_missing_pages:
        due.append(f"These fixed pages are missing: {', '.join(missing)}.")
        pages.has_named_missing_pages = True
    return [] if is_member() else due
