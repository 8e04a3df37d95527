"""When to ask, at the end of a turn, for what was learned to be written down."""

import os
import re

from git_pmem.agents import shell
from git_pmem.agents.conversation import Conversation, DuePages, Turns, is_same_repository
from git_pmem.agents.event import Event
from git_pmem.agents.news import entries_checksum
from git_pmem.entry.layout import FIXED_PAGES
from git_pmem.entry.text import checksum
from git_pmem.store.settings import REMIND
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import is_member, memory_root

PREFIX = "[git pmem] "  # some hosts hand our reminder back as a prompt
_LIGHT_TURNS, _QUIET_TURNS = 3, 5
_STRUGGLE = 2  # tool failures in a row

_AFTER_CHANGES = (
    "Files have changed and nothing was written to project memory. Record any lasting decision, "
    "constraint, cause or open task now."
)
_AFTER_FAILURES = (
    "Tools failed repeatedly. Record the lesson in project memory: the cause, and what you tried."
)
_AFTER_REQUEST = "The user asked you to remember something. Write it to project memory now."
_WAY_OUT = "If nothing is worth keeping, write nothing."
# A host may show, or hand to a program, nothing but the last message.
_ANSWER_LAST = "Then end with your full answer to the user again."
_AFTER_QUIET = "Several turns changed nothing. Consider asking the user if anything should be kept."
_HANDOFF_TURNS = 5

# Looking for these first spares most prompts the pattern.
_CUES = ("remember", "memor", "forget", "mind", "note", "记", "忘")
# A request opens a clause and is no question, unlike "I remember" or "do you remember".
_REQUEST = (
    r"(?im)(?:(?:^|[.!?,;:—。]|[-*] )[ \t]{0,8}(?<![\w.])"
    r"(?:(?:and|also|always|just|so|ok|okay|now|but|from now on|you (?:should|must)) ){0,3}"
    r"|\b(?:please|(?:want|need|like) you to) (?:also |always |just )?|\band (?=\w+ th(?:is|at)\b))"
    r"(?:remember|memori[sz]e|(?:don['’]?t|do not|never) forget|(?:keep|bear) (?:\w+ )?in mind"
    r"|make a note|note (?:\w+ )?(?:down|for)"
    r"|(?:save|add|write|put|commit) (?:this|that|it) (?:to|in) (?:\w+ )?memory)"
    r"(?=[\s.,:!]|$)(?! (?:when|me)\b)(?![^.,:!?\n]{0,200}\?)"
    r"|\b(?:can|could|will|would) you (?:please )?remember (?:this|that|to)\b"
    r"|(?:(?<![我没不能会])|(?<=[帮给替]我))"
    r"(?:记住|牢记|记下来|记一下|(?:请|要|(?<!\w))记得|别忘[了记]|不要忘[了记]|[写存记][入到进]记忆)"
    r"(?!了|密码|登录|我[”\"」]|[^。！，\n]{0,40}[吗？])"
)


def begin(state: Conversation, snapshots: list[Snapshot]) -> None:
    state.turns.memory_checksum = _memory_checksum(snapshots)
    _note_written_pages(state.pages, snapshots[0])


def observe_prompt(turns: Turns, event: Event, prompt: str) -> None:
    _begin_turn(turns, event)
    lowered = prompt.lower()
    if any(cue in lowered for cue in _CUES) and re.search(_REQUEST, prompt):
        turns.is_asked_to_remember = True


def observe_tool(state: Conversation, event: Event) -> None:
    turns, pages, has_failed = state.turns, state.pages, event.has_failed
    if not has_failed:
        turns.failures = 0
    elif not _found_nothing(event):
        turns.failures += 1
    turns.has_struggled |= turns.failures >= _STRUGGLE
    turns.has_changed_files |= not has_failed and _changes_project(state, event)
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
    has_changed, has_struggled = turns.has_changed_files, turns.has_struggled
    if has_changed and not turns.was_reminded:
        state.pages.turns_since_handoff += 1
    if has_changed:
        turns.quiet_turns = 0
    elif turns.is_turn_open:
        turns.quiet_turns += 1
    turns.has_changed_files = turns.has_struggled = turns.is_turn_open = False
    was_asked, turns.is_asked_to_remember = turns.is_asked_to_remember, False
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
    due = _due(state, project, has_changed, has_struggled, was_asked)
    if due:
        turns.was_reminded, turns.unrecorded_turns, turns.failures = True, 0, 0
        turns.is_aware = True
    return PREFIX + " ".join([*due, _ANSWER_LAST]) if due else ""


def _begin_turn(turns: Turns, event: Event) -> None:
    turns.turn, turns.was_reminded, turns.is_turn_open = event.turn, False, True


def _found_nothing(event: Event) -> bool:
    """Whether the command is a search that failed only because nothing matched."""
    command = event.command
    if not (shell.searches(command) and shell.only_displays(command)):
        return False
    return not shell.complaints(command, event.output)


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


def _due(
    state: Conversation, project: Snapshot, has_changed: bool, has_struggled: bool, was_asked: bool
) -> list[str]:
    is_strict = project.settings_for(REMIND)[REMIND] == "strict"
    is_overdue = not state.turns.is_aware or state.turns.unrecorded_turns >= _LIGHT_TURNS
    due = [_AFTER_REQUEST] if was_asked else []
    if has_struggled:
        due.append(_AFTER_FAILURES)
    if has_changed and (is_strict or is_overdue):
        due.append(_AFTER_CHANGES)
    if is_strict:
        due += _due_pages(state.pages, project, has_changed)
        if not due and state.turns.quiet_turns >= _QUIET_TURNS:
            state.turns.quiet_turns = 0
            return [_AFTER_QUIET]
    return [*due, _WAY_OUT] if due else []


def _memory_checksum(snapshots: list[Snapshot]) -> int:
    parts = [str(entries_checksum(snapshots))]
    for snapshot in snapshots:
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
