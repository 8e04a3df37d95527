"""What to tell the model about one event."""

import os

from git_pmem.agents.hook import consent, reminder, use
from git_pmem.agents.hook.briefer import HookOutput
from git_pmem.agents.hook.conversation import Conversation, is_known, prune, resumed
from git_pmem.agents.hook.news import News
from git_pmem.agents.hook.whereabouts import home_checkout
from git_pmem.agents.hosts.event import AFTER_TOOL, COMPACTING, START, STOP, Event
from git_pmem.agents.hosts.host import Host
from git_pmem.operations.lookup.told import Told
from git_pmem.store.settings import SUMMARIZER
from git_pmem.store.snapshot import Snapshot, every_layer
from git_pmem.store.state.notes import load_notes
from git_pmem.store.state.places import hook_mark, touch
from git_pmem.store.workspace import Workspace


def respond(event: Event, host: Host, part: int) -> str:
    """Return the text for an event. `part` is the part of the start text, from 1, or 0 for all."""
    if event.kind is None or not os.path.isdir(event.directory):
        return ""
    workspace = Workspace(event.directory)
    snapshots = every_layer(workspace)
    has_memory = any(snapshot.is_started for snapshot in snapshots)
    if not has_memory and not _has_anything_else(event, workspace):
        return ""
    if not workspace.agents.may_read:
        return ""
    if host.name:
        touch(hook_mark(workspace.root, host.name))
    text = _text(event, host, part, workspace, snapshots)
    if has_memory:
        use.note_text(workspace.project, event, text)
    return text


def _has_anything_else(event: Event, workspace: Workspace) -> bool:
    """Whether there is an earlier conversation, tools, a note or unread memory to tell of."""
    from git_pmem.store.state.machine import load_tools

    if event.kind == START:
        from git_pmem.operations.lookup.unread import unread_memory

        if unread_memory(Snapshot(workspace.project)):
            return True
    return bool(is_known(event.session) or load_tools(workspace.root) or load_notes(None))


def _text(
    event: Event, host: Host, part: int, workspace: Workspace, snapshots: list[Snapshot]
) -> str:
    if event.kind == START:
        parts = _start(event, host, workspace, snapshots)
        return "".join(parts[part - 1 : part] if part else parts)

    with resumed(event.session, event.agent) as state:
        if host.may_omit_start and state.is_saved and not state.root:
            state.told.has_lost_start = True
        _begin(state, workspace, snapshots)
        if event.kind == STOP:
            return _stop(event, host, state, workspace, snapshots)
        if event.kind == COMPACTING:  # an automatic one may be announced before every request
            state.told.has_lost_start |= event.text("trigger") == "manual"
            return ""
        consent.note_work(state, event)
        start, max_bytes = [], host.max_bytes(event)
        if state.told.has_lost_start:
            start = _rebuild_start(state, host, workspace, snapshots, max_bytes)
        if max_bytes is not None:
            max_bytes -= len("".join(start).encode(errors="replace"))
        briefer = HookOutput(workspace, snapshots, state, max_bytes)
        if event.kind == AFTER_TOOL:
            reminder.observe_tool(state, event)
            briefer.after_tool(event)
        elif (prompt := _user_prompt(event, host)) is not None:
            reminder.observe_prompt(state.turns, event, prompt)
            _keep_prompt(prompt, state, workspace)
            briefer.at_prompt(prompt, event.session)
        return "\n".join(filter(None, [*start, briefer.text]))


def _user_prompt(event: Event, host: Host) -> str | None:
    """Return what the user typed.

    None for the host's own messages, and for our reminder, which some hosts send back as a prompt.
    """
    asked = host.asked(event).strip()
    is_traffic = asked.startswith(reminder.PREFIX) or (event.prompt.strip() and not asked)
    return None if is_traffic else asked


def _start(event: Event, host: Host, workspace: Workspace, snapshots: list[Snapshot]) -> list[str]:
    """Return the parts of the start text.

    A subagent gets its parent's text, until its own history is compacted.
    """
    source = event.text("source")
    with resumed(event.session, event.agent if source == "compact" else "") as state:
        if source == "clear":
            state.load(Conversation().fields())
        if source == "compact" or (state.told.has_lost_start and not event.agent):
            _begin(state, workspace, snapshots)
            return _rebuild_start(state, host, workspace, snapshots)
        if not state.told.start:
            _begin(state, workspace, snapshots)
            _freeze_start(state, host, workspace, snapshots)
            prune()
    if event.agent:
        with resumed(event.session, event.agent) as own:
            if not own.root:
                own.root, own.knowledge = state.root, state.knowledge
    return state.told.start


def _rebuild_start(
    state: Conversation,
    host: Host,
    workspace: Workspace,
    snapshots: list[Snapshot],
    max_bytes: int | None = None,
) -> list[str]:
    """Build the start text again, for a model that has lost its history."""
    if (home := home_checkout(workspace.root, state.root)) != workspace.root:
        workspace = Workspace(home)
        snapshots = every_layer(workspace)
    state.told = Told()
    News(snapshots, state).learn_all()
    _freeze_start(state, host, workspace, snapshots, max_bytes)
    return state.told.start


def _freeze_start(
    state: Conversation,
    host: Host,
    workspace: Workspace,
    snapshots: list[Snapshot],
    max_bytes: int | None = None,
) -> None:
    from git_pmem.agents.hook.start import start_parts  # which no prompt should wait for

    state.told.start = start_parts(snapshots, host, workspace.folder, max_bytes)


def _begin(state: Conversation, workspace: Workspace, snapshots: list[Snapshot]) -> None:
    if not state.root:
        state.root = workspace.root
        reminder.begin(state, snapshots)
        News(snapshots, state).learn_all()


def _keep_prompt(prompt: str, state: Conversation, workspace: Workspace) -> None:
    if workspace.personal[SUMMARIZER] and workspace.agents.may_write:
        from git_pmem.agents.hook.summarizer import MAX_CHARS
        from git_pmem.memory.rules.credentials import redact

        state.prompt = redact(prompt)[:MAX_CHARS]


def _stop(
    event: Event, host: Host, state: Conversation, workspace: Workspace, snapshots: list[Snapshot]
) -> str:
    if event.agent or not state.is_saved or not workspace.agents.may_write:
        return ""
    is_first_stop = not state.turns.was_reminded and not event.follows_reminder
    if is_first_stop and (state.prompt or event.reply) and workspace.personal[SUMMARIZER]:
        from git_pmem.agents.hook.summarizer import start_summarizer

        start_summarizer(workspace.root, event.session, state.prompt, event.reply)
    state.prompt = ""
    return reminder.end_turn(state, event, snapshots, is_unattended=host.is_unattended(event))
