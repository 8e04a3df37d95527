"""What to tell the model about one event. Nothing is told twice."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from git_pmem.agents import conversation, reminder, shell
from git_pmem.agents.conversation import (
    Conversation,
    home_checkout,
    is_known,
    is_same_repository,
    prune,
    resumed,
)
from git_pmem.agents.event import AFTER_TOOL, COMPACTING, START, STOP, Event
from git_pmem.agents.hosts.host import HOOK_LIMIT, Host, units
from git_pmem.agents.news import News
from git_pmem.entry.briefing import headline_ids
from git_pmem.entry.layout import FILES, is_library_file
from git_pmem.entry.text import checksum, escape
from git_pmem.extras.notes import Note, load_notes, update_notes
from git_pmem.recall.read import hidden_entries_notice, hidden_private_ids
from git_pmem.recall.select import Task, Told
from git_pmem.store.events import READ, note_told, note_use
from git_pmem.store.layers import Layer
from git_pmem.store.places import hook_mark, touch
from git_pmem.store.settings import SUMMARIZER
from git_pmem.store.snapshot import Snapshot, every_layer, shared_memories
from git_pmem.store.workspace import Workspace, memory_root

if TYPE_CHECKING:
    from git_pmem.recall.select import Selector

_VISIT_CHARS, _REQUEST_CHARS = 2_000, 400
_USE_CWD = "To use the memory there, give the tool that folder as cwd."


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
    from git_pmem.words.output import preventable_errors

    found = preventable_errors(event.own_output, has_failed=event.has_failed)
    errors = {error: line for error, line in found.items() if not _is_from_looking(line)}
    if not errors:
        return ""
    from git_pmem.recall.usage import note_failure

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
        from git_pmem.words.output import error_lines

        if event.has_failed or error_lines(event.own_output, has_failed=False):
            return "error"
    return "edit" if event.changes_files else "tool"


class HookOutput:
    """Collects one hook's output. What does not fit stays unseen, and comes next time."""

    def __init__(
        self,
        workspace: Workspace,
        snapshots: list[Snapshot],
        state: Conversation,
        max_bytes: int | None = None,
    ) -> None:
        self.text = ""
        self._workspace = workspace
        self._snapshots = snapshots
        self._state = state
        self._max_bytes = max_bytes

    def at_prompt(self, prompt: str, session: str) -> None:
        self._visit(self._workspace.root)
        self._state.told.begin_turn()
        for root in dict.fromkeys([self._workspace.root, self._home]):
            self._add_from(root, self._selector(root).at_prompt(prompt))
        self._add(self._news().tell(self._room))
        self._hiding()
        self._notes(session, self._workspace.root, "in this repository")
        self._notes(session, None, "for all projects")

    def after_tool(self, event: Event) -> None:
        files = event.touched_files()
        if event.uses_memory or any(f"{os.sep}.ai{os.sep}" in file for file in files):
            self._news().learn(event.mentions)
            self._claim_note(event)
        roots = [root for root in dict.fromkeys(map(memory_root, files)) if root]
        roots = [r for r in roots if r == self._workspace.root or Workspace(r).agents.may_read]
        for root in dict.fromkeys([self._workspace.root, *roots]):
            self._visit(root)
        # Without room, recall would count the files as dealt with for this turn.
        if self._room > _REQUEST_CHARS and (files or event.code or event.own_output):
            for root in dict.fromkeys([self._workspace.root, self._home, *roots]):
                self._recall_for_tool(root, event, files)
        if files and not event.changes_files:
            note_reads(self._snapshots, files)
        is_in_use = any(s.is_started and not s.layer.is_everywhere for s in self._snapshots)
        if is_in_use and self._room > _REQUEST_CHARS:
            may_ask = self._workspace.agents.may_write and not event.agent
            self._add(lesson_request(self._snapshots, event, may_ask=may_ask))

    @cached_property
    def _home(self) -> str:
        return home_checkout(self._workspace.root, self._state.root)

    def _news(self) -> News:
        is_here = self._home == self._workspace.root
        return News(self._snapshots if is_here else every_layer(Workspace(self._home)), self._state)

    @property
    def _room(self) -> int:
        """Return how many more characters fit. One may take two UTF-16 units, or four bytes."""
        if self._max_bytes is not None:
            return max(0, self._max_bytes - len(self.text.encode(errors="replace")) - 200) // 4
        return (HOOK_LIMIT - units(self.text) - 200) // 2

    def _add(self, text: str) -> None:
        self.text += "\n" + text if self.text and text else text

    def _visit(self, root: str) -> None:
        told, home = self._state.told, self._state.root
        if root == home or root in told.visited or self._room < _VISIT_CHARS:
            return
        if is_same_repository(root, home):
            text = escape(f"{root} is a worktree of this project. {_USE_CWD}") + "\n"
        else:
            from git_pmem.recall.summary import summary  # seldom needed after the start

            heading = escape(f"# Another repository's memory, which holds only in {root}") + "\n"
            heading += escape(f"{_USE_CWD} For your own project's, give {home}") + "\n"
            text = summary(_team_memory(root), _VISIT_CHARS - len(heading)).text
            text = text and heading + text
        if text:
            told.visited.append(root)
        self._add(text)

    def _recall_for_tool(self, root: str, event: Event, files: list[str]) -> None:
        """Add the entries that a tool call brings from one repository.

        A repository where the agent only touches a file answers for that file alone.
        """
        from git_pmem.recall.select import ToolCall

        inside = os.path.join(root, "")
        paths = [f.removeprefix(inside).replace(os.sep, "/") for f in files if f.startswith(inside)]
        call = ToolCall(paths, written=event.written if paths else None)
        if root in (self._workspace.root, self._home):
            call = call._replace(
                code=event.code,
                is_search=event.searches,
                output=event.own_output,
                has_failed=event.has_failed,
            )
        self._add_from(root, self._selector(root).after_tool(call))

    def _selector(self, root: str) -> "Selector":
        from git_pmem.recall.select import Selector  # the other events do without it

        state = self._state
        if root == self._workspace.root:
            return Selector(self._snapshots, state.task, state.told, self._room)
        # The task keeps the terms of one memory, so any other gets a copy.
        task = Task()
        vars(task).update(vars(state.task))
        return Selector(_team_memory(root), task, state.told, self._room - len(root))

    def _add_from(self, root: str, text: str) -> None:
        if text and root != self._workspace.root:
            text = escape(f"In {root}:") + "\n" + text
        self._add(text)

    def _hiding(self) -> None:
        """Tell the agent once about private entries that the team's entries hide.

        A pull may have brought an entry with a private one's id.
        """
        hidden = hidden_private_ids(self._snapshots)
        if not hidden:
            return
        notice, told = escape(hidden_entries_notice(hidden)), self._state.told
        is_told = checksum(notice) in told.shown or notice in "".join(told.start)
        if not is_told and len(notice) <= self._room:
            told.shown.append(checksum(notice))
            self._add(f"Tell the user: {notice}.\n")

    def _notes(self, session: str, root: str | None, reach: str) -> None:
        lines = ""
        for note in reversed(load_notes(root)):
            line = escape(f"- {note.time}: {note.text}") + "\n"
            is_new = note.conversation != session and checksum(line) not in self._state.told.shown
            if is_new and units(lines + line) <= 2 * self._room:
                self._state.told.shown.append(checksum(line))
                lines = line + lines
        self._add(lines and f"## Notes from other agents {reach}\n" + lines)

    def _claim_note(self, event: Event) -> None:
        """Mark a note that this event wrote as the conversation's own.

        The tool and the command seldom know which conversation called them.
        """
        owner = f"{event.session}/{event.agent}" if event.agent else event.session

        def claimed(notes: list[Note]) -> list[Note]:
            own = next((note for note in reversed(notes) if event.mentions(note.text)), None)
            rest = [note for note in notes if note is not own and note.conversation != owner]
            if own:
                return [*rest, own._replace(conversation=owner)]
            return notes

        if event.mentions("note"):
            for root in (self._workspace.root, None):
                if load_notes(root):
                    update_notes(root, claimed)


def _team_memory(root: str) -> list[Snapshot]:
    project = Snapshot(Workspace(root).project)
    return [project, *shared_memories(project)]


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
        note_text(workspace.project, event, text)
    return text


def _has_anything_else(event: Event, workspace: Workspace) -> bool:
    """Whether there is an earlier conversation, tools, a note or unread memory to tell of."""
    from git_pmem.extras.env import load_tools

    if event.kind == START:
        from git_pmem.recall.status import unread_memory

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
        conversation.note_work(state, event)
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
    from git_pmem.agents.start import start_parts  # which no prompt should wait for

    state.told.start = start_parts(snapshots, host, workspace.folder, max_bytes)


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
        from git_pmem.extras.summarizer import start_summarizer

        start_summarizer(workspace.root, event.session, state.prompt, event.reply)
    state.prompt = ""
    return reminder.end_turn(state, event, snapshots, is_unattended=host.is_unattended(event))
