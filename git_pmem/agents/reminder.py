"""When to ask, at the end of a turn, for what was learned to be written down."""

from git_pmem.agents.conversation import Conversation, mark
from git_pmem.agents.event import Event
from git_pmem.store.settings import REMIND
from git_pmem.store.snapshot import Snapshot

PREFIX = "[git pmem] "  # some hosts hand our reminder back as a prompt
_LIGHT_TURNS = 3
_STRUGGLE = 2  # tool failures in a row

_AFTER_CHANGES = (
    "Files have changed and nothing was written to project memory. Record any lasting decision, "
    "constraint, cause or open task now."
)
_AFTER_FAILURES = (
    "Tools failed repeatedly. Record the cause and what you tried, as a bug in project memory."
)
_WAY_OUT = " If nothing is worth keeping, just finish."


def memory_mark(snapshots: list[Snapshot]) -> int:
    return mark("".join(entry.text for each in snapshots for entry in each.memory.entries))


def begin_turn(state: Conversation, event: Event) -> None:
    state.turn, state.was_reminded = event.turn, False


def observe_tool(state: Conversation, event: Event) -> None:
    has_failed = event.has_failed
    state.failures = state.failures + 1 if has_failed else 0
    state.has_struggled |= state.failures >= _STRUGGLE
    state.has_changed_files |= event.changes_files and not has_failed


def end_turn(state: Conversation, event: Event, snapshots: list[Snapshot]) -> str:
    """The reminder, if one is due. We keep count ourselves: not every host says that it looped."""
    if event.turn and state.turn and event.turn != state.turn:
        begin_turn(state, event)
    has_changed, has_struggled = state.has_changed_files, state.has_struggled
    state.has_changed_files = state.has_struggled = False
    previous, state.memory_mark = state.memory_mark, memory_mark(snapshots)
    if previous != state.memory_mark or state.was_reminded:
        state.unrecorded_turns = 0
        return ""
    state.unrecorded_turns += has_changed

    project = snapshots[0]
    if event.follows_reminder or not project.is_started or not (has_changed or has_struggled):
        return ""
    mode = project.layer.personal()[REMIND]
    is_due = has_struggled or mode == "strict" or state.unrecorded_turns >= _LIGHT_TURNS
    if mode == "off" or not is_due:
        return ""
    state.was_reminded, state.unrecorded_turns, state.failures = True, 0, 0
    return PREFIX + (_AFTER_FAILURES if has_struggled else _AFTER_CHANGES) + _WAY_OUT
