"""One event, straight through: load the memory and the conversation, build the text, record it."""

import os
from functools import partial

from git_pmem.agents import consent, reminder
from git_pmem.agents.conversation import (
    Conversation,
    home_checkout,
    is_known,
    prune,
    resumed,
)
from git_pmem.agents.event import AFTER_TOOL, COMPACTING, START, STOP, Event
from git_pmem.agents.hosts.host import Host
from git_pmem.agents.news import News
from git_pmem.agents.reply import Reply
from git_pmem.extras.notes import load_notes
from git_pmem.recall.select import Telling, Told
from git_pmem.store.delivery import leave_to_hook, once_delivered
from git_pmem.store.events import note_told
from git_pmem.store.settings import SUMMARIZER
from git_pmem.store.snapshot import Snapshot, every_layer
from git_pmem.store.state import note_hook_run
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
        note_hook_run(workspace.root, host.name)

    if event.kind == START:
        telling = _start(event, host, part, workspace, snapshots)
    else:
        telling = _during_conversation(event, host, workspace, snapshots)

    for audit in telling.audits:
        once_delivered(audit.record)
    if has_memory and telling.text:  # a subagent has its parent's session, and counts with it
        ids = list(dict.fromkeys(telling.ids))
        told = event.session, _occasion(event), ids, len(telling.text)
        once_delivered(partial(note_told, workspace.project, *told))
    return telling.text


def _has_anything_else(event: Event, workspace: Workspace) -> bool:
    """Whether there is an earlier conversation, tools, a note or unread memory to tell of."""
    from git_pmem.extras.env import load_tools

    if event.kind == START:
        from git_pmem.recall.status import unread_memory

        if unread_memory(Snapshot(workspace.project)):
            return True
    return bool(is_known(event.session) or load_tools(workspace.root) or load_notes(None))


def _during_conversation(
    event: Event, host: Host, workspace: Workspace, snapshots: list[Snapshot]
) -> Telling:
    with resumed(event.session, event.agent) as state:
        if host.may_omit_start and state.is_saved and not state.root:
            state.told.has_lost_start = True
        _begin(state, workspace, snapshots)
        if event.kind == STOP:
            return Telling(_stop(event, host, state, workspace, snapshots))
        if event.kind == COMPACTING:  # an automatic one may be announced before every request
            state.told.has_lost_start |= event.text("trigger") == "manual"
            return Telling()
        consent.note_work(state, event)

        start, start_ids, max_bytes = [], [], host.max_bytes(event)
        if state.told.has_lost_start:
            _rebuild_start(state, host, workspace, snapshots, max_bytes)
            start, start_ids = state.told.start, state.told.start_ids
        if max_bytes is not None:
            max_bytes -= len("".join(start).encode(errors="replace"))

        reply, telling = Reply(workspace, snapshots, state, max_bytes), Telling()
        if event.kind == AFTER_TOOL:
            reminder.observe_tool(state, event)
            telling = reply.after_tool(event)
        else:
            prompt = _user_prompt(event, host)
            if prompt is not None:
                request = reminder.observe_prompt(state.turns, event, prompt)
                _keep_prompt(prompt, state, workspace)
                telling = reply.at_prompt(event, prompt, request)
    text = "\n".join(filter(None, [*start, telling.text]))
    return Telling(text, [*start_ids, *telling.ids], telling.audits)


def _user_prompt(event: Event, host: Host) -> str | None:
    """Return what the user typed.

    None for the host's own messages, and for our reminder, which some hosts send back as a prompt.
    """
    asked = host.asked(event).strip()
    is_traffic = asked.startswith(reminder.PREFIX) or (event.prompt.strip() and not asked)
    return None if is_traffic else asked


def _start(
    event: Event, host: Host, part: int, workspace: Workspace, snapshots: list[Snapshot]
) -> Telling:
    """Return a part of the start text. The entries of all parts count as told with the first.

    A subagent gets its parent's text, until its own history is compacted.
    """
    source = event.text("source")
    with resumed(event.session, event.agent if source == "compact" else "") as state:
        if source == "clear":
            state.load(Conversation().fields())
        is_lost = source == "compact" or (state.told.has_lost_start and not event.agent)
        if is_lost:
            _begin(state, workspace, snapshots)
            _rebuild_start(state, host, workspace, snapshots)
        elif not state.told.start:
            _begin(state, workspace, snapshots)
            _freeze_start(state, host, workspace, snapshots)
            prune()
    if event.agent and not is_lost:
        with resumed(event.session, event.agent) as own:
            if not own.root:
                own.root, own.knowledge = state.root, state.knowledge
                own.told.start, own.told.start_ids = state.told.start, state.told.start_ids
    parts = state.told.start[part - 1 : part] if part else state.told.start
    return Telling("".join(parts), state.told.start_ids if part <= 1 else [])


def _rebuild_start(
    state: Conversation,
    host: Host,
    workspace: Workspace,
    snapshots: list[Snapshot],
    max_bytes: int | None = None,
) -> None:
    """Build the start text again, for a model that has lost its history."""
    home = home_checkout(workspace.root, state.root)
    if home != workspace.root:
        workspace = Workspace(home)
        snapshots = every_layer(workspace)
    state.told = Told()
    News(snapshots, state).learn_all()
    _freeze_start(state, host, workspace, snapshots, max_bytes)


def _freeze_start(
    state: Conversation,
    host: Host,
    workspace: Workspace,
    snapshots: list[Snapshot],
    max_bytes: int | None = None,
) -> None:
    from git_pmem.agents.start import start_parts  # which no prompt should wait for

    told = state.told
    told.start, told.start_ids = start_parts(snapshots, host, workspace.folder, max_bytes)


def _begin(state: Conversation, workspace: Workspace, snapshots: list[Snapshot]) -> None:
    if not state.root:
        state.root = workspace.root
        reminder.begin(state, snapshots)
        News(snapshots, state).learn_all()


def _keep_prompt(prompt: str, state: Conversation, workspace: Workspace) -> None:
    if workspace.personal[SUMMARIZER] and workspace.agents.may_write:
        from git_pmem.extras.summarizer import MAX_CHARS
        from git_pmem.rules.credentials import redact

        state.prompt = redact(prompt)[:MAX_CHARS]


def _stop(
    event: Event, host: Host, state: Conversation, workspace: Workspace, snapshots: list[Snapshot]
) -> str:
    if event.agent or not state.is_saved or not workspace.agents.may_write:
        return ""
    is_first_stop = not state.turns.was_reminded and not event.follows_reminder
    if is_first_stop and (state.prompt or event.reply) and workspace.personal[SUMMARIZER]:
        leave_to_hook()  # the user's command needs the hook's whole environment
        from git_pmem.extras.summarizer import start_summarizer

        turn = event.session, state.prompt, event.reply
        once_delivered(partial(start_summarizer, workspace.root, *turn))
    state.prompt = ""
    return reminder.end_turn(state, event, snapshots, is_unattended=host.is_unattended(event))


def _occasion(event: Event) -> str:
    if event.kind == START:
        return "start"
    if event.kind != AFTER_TOOL:
        return "prompt"
    if event.own_output:
        from git_pmem.words.output import error_lines

        if event.has_failed or error_lines(event.own_output, has_failed=False):
            return "error"
    return "edit" if event.changes_files else "tool"
