"""What is new to a conversation, at a prompt or after a tool. Nothing is told twice."""

import os
from functools import cached_property
from typing import TYPE_CHECKING

from git_pmem.agents.hook import use
from git_pmem.agents.hook.conversation import Conversation
from git_pmem.agents.hook.news import News
from git_pmem.agents.hook.whereabouts import home_checkout, is_same_repository
from git_pmem.agents.hosts.event import Event
from git_pmem.agents.hosts.host import HOOK_LIMIT, units
from git_pmem.memory.text import checksum, escape
from git_pmem.operations.lookup.hidden import hidden_entries_notice, hidden_private_ids
from git_pmem.operations.lookup.told import Task
from git_pmem.store.snapshot import Snapshot, every_layer, shared_memories
from git_pmem.store.state.notes import Note, load_notes, update_notes
from git_pmem.store.workspace import Workspace, memory_root

if TYPE_CHECKING:
    from git_pmem.operations.lookup.telling import Selector

_VISIT_CHARS, _REQUEST_CHARS = 2_000, 400
_USE_CWD = "To use the memory there, give the tool that folder as cwd."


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
            use.note_reads(self._snapshots, files)
        is_in_use = any(s.is_started and not s.layer.is_everywhere for s in self._snapshots)
        if is_in_use and self._room > _REQUEST_CHARS:
            may_ask = self._workspace.agents.may_write and not event.agent
            self._add(use.lesson_request(self._snapshots, event, may_ask=may_ask))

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
            from git_pmem.operations.lookup.summary import summary  # seldom needed after the start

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
        from git_pmem.operations.lookup.telling import ToolCall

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
        from git_pmem.operations.lookup.telling import Selector  # the other events do without it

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
