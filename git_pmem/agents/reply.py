"""The reply to a prompt or a finished tool call: recalled entries, news, notes and requests."""

import os
from collections.abc import Sequence
from functools import cached_property, partial

from git_pmem.agents import reminder, shell
from git_pmem.agents.conversation import (
    Conversation,
    home_checkout,
    is_same_repository,
)
from git_pmem.agents.event import Event
from git_pmem.agents.hosts.host import HOOK_LIMIT, units
from git_pmem.agents.news import News
from git_pmem.entry.layout import FILES, is_library_file
from git_pmem.entry.text import checksum, escape
from git_pmem.extras.notes import claim_note, load_notes
from git_pmem.recall.read import hidden_entries_notice, hidden_private_ids
from git_pmem.recall.render import Audit
from git_pmem.recall.select import Selector, Task, Telling, ToolCall
from git_pmem.recall.ties import FEW
from git_pmem.store.delivery import once_delivered
from git_pmem.store.events import READ, note_use
from git_pmem.store.settings import REMIND
from git_pmem.store.snapshot import Snapshot, every_layer, shared_memories
from git_pmem.store.workspace import Workspace, memory_root

_VISIT_CHARS, _REQUEST_CHARS = 2_000, 400
_USE_CWD = "To use the memory there, give the tool that folder as cwd."


class Reply:
    """Collects one reply. What does not fit stays unseen, and comes next time."""

    def __init__(
        self,
        workspace: Workspace,
        snapshots: list[Snapshot],
        state: Conversation,
        max_bytes: int | None = None,
    ) -> None:
        self._text = ""
        self._ids: list[str] = []
        self._audits: list[Audit] = []
        self._workspace = workspace
        self._snapshots = snapshots
        self._state = state
        self._max_bytes = max_bytes

    def at_prompt(self, event: Event, prompt: str, request: str) -> Telling:
        self._visit(self._workspace.root)
        self._remind(event, request)  # early, so that a full reply still has it
        self._state.told.begin_turn()
        for root in dict.fromkeys([self._workspace.root, self._home]):
            self._add_from(root, self._selector(root).at_prompt(prompt))
        if "@" in prompt:
            self._recall_for_attached(prompt)
        self._add(self._news().tell(self._room))
        self._hiding()
        self._notes(event.session, self._workspace.root, "in this repository")
        self._notes(event.session, None, "for all projects")
        return Telling(self._text, self._ids, self._audits)

    def after_tool(self, event: Event) -> Telling:
        files = event.touched_files()
        if event.uses_memory or any(f"{os.sep}.ai{os.sep}" in file for file in files):
            self._news().learn(event)
            if event.mentions("note"):
                owner = f"{event.session}/{event.agent}" if event.agent else event.session
                claim_note(self._workspace.root, owner, event.mentions)
        roots = self._readable_roots(files)
        for root in dict.fromkeys([self._workspace.root, *roots]):
            self._visit(root)
        # Without room, recall would count the files as dealt with for this turn.
        if self._room > _REQUEST_CHARS and (files or event.code or event.own_output):
            for root in dict.fromkeys([self._workspace.root, self._home, *roots]):
                self._recall_for_tool(root, event, files)
        if files and not event.changes_files:
            _note_reads(self._snapshots, files)
        if self._is_in_use and self._room > _REQUEST_CHARS:
            may_ask = self._workspace.agents.may_write and not event.agent
            self._add(Telling(_lesson_request(self._snapshots, event, may_ask=may_ask)))
        if self._is_in_use:
            self._remind(event, reminder.observe_command(self._state.turns, event, self._snapshots))
        return Telling(self._text, self._ids, self._audits)

    @property
    def _is_in_use(self) -> bool:
        return any(each.is_started and not each.layer.is_everywhere for each in self._snapshots)

    def _remind(self, event: Event, request: str) -> None:
        """Add a request to write, where the agent may write and its user wants reminders."""
        if not request or event.agent or not self._state.is_saved:
            return
        if not (self._is_in_use and self._workspace.agents.may_write):
            return
        if len(request) <= self._room and self._snapshots[0].settings_for(REMIND)[REMIND] != "off":
            self._add(Telling(request + "\n"))

    def _readable_roots(self, files: list[str]) -> list[str]:
        roots = []
        for root in dict.fromkeys(map(memory_root, files)):
            if root and (root == self._workspace.root or Workspace(root).agents.may_read):
                roots.append(root)
        return roots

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
            return max(0, self._max_bytes - len(self._text.encode(errors="replace")) - 200) // 4
        return (HOOK_LIMIT - units(self._text) - 200) // 2

    def _add(self, piece: Telling) -> None:
        if self._text and piece.text:
            self._text += "\n"
        self._text += piece.text
        self._ids += piece.ids
        self._audits += piece.audits

    def _visit(self, root: str) -> None:
        told, home = self._state.told, self._state.root
        if root == home or root in told.visited or self._room < _VISIT_CHARS:
            return
        if is_same_repository(root, home):
            piece = Telling(escape(f"{root} is a worktree of this project. {_USE_CWD}") + "\n")
        else:
            from git_pmem.recall.summary import summary  # seldom needed after the start

            heading = escape(f"# Another repository's memory, which holds only in {root}") + "\n"
            heading += escape(f"{_USE_CWD} For your own project's, give {home}") + "\n"
            brief = summary(_team_memory(root), _VISIT_CHARS - len(heading))
            piece = Telling(brief.text and heading + brief.text, brief.included)
        if piece.text:
            told.visited.append(root)
        self._add(piece)

    def _recall_for_attached(self, prompt: str) -> None:
        """Add what reading each attached file would bring."""
        from git_pmem.recall.attached import attached_files

        files = attached_files(self._workspace, prompt)
        for root in self._readable_roots(files):
            self._visit(root)
            paths = _paths_within(root, files)
            for first in range(0, len(paths), FEW):  # more at once would count as a glance
                if self._room > _REQUEST_CHARS:
                    call = ToolCall(paths[first : first + FEW])
                    self._add_from(root, self._selector(root).after_tool(call))

    def _recall_for_tool(self, root: str, event: Event, files: list[str]) -> None:
        """Add the entries that a tool call brings from one repository.

        A repository where the agent only touches a file answers for that file alone.
        """
        paths = _paths_within(root, files)
        call = ToolCall(paths, written=event.written if paths else None)
        if root in (self._workspace.root, self._home):
            call = call._replace(
                code=event.code,
                is_search=event.searches,
                output=event.own_output,
                has_failed=event.has_failed,
            )
        self._add_from(root, self._selector(root).after_tool(call))

    def _selector(self, root: str) -> Selector:
        state = self._state
        if root == self._workspace.root:
            return Selector(self._snapshots, state.task, state.told, self._room)
        # The task keeps the terms of one memory, so any other gets a copy.
        task = Task()
        vars(task).update(vars(state.task))
        return Selector(_team_memory(root), task, state.told, self._room - len(root))

    def _add_from(self, root: str, piece: Telling) -> None:
        if piece.text and root != self._workspace.root:
            piece = piece._replace(text=escape(f"In {root}:") + "\n" + piece.text)
        self._add(piece)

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
            self._add(Telling(f"Tell the user: {notice}.\n"))

    def _notes(self, session: str, root: str | None, reach: str) -> None:
        lines = ""
        for note in reversed(load_notes(root)):
            line = escape(f"- {note.time}: {note.text}") + "\n"
            is_new = note.conversation != session and checksum(line) not in self._state.told.shown
            if is_new and units(lines + line) <= 2 * self._room:
                self._state.told.shown.append(checksum(line))
                lines = line + lines
        if lines:
            self._add(Telling(f"## Notes from other agents {reach}\n" + lines))


def _team_memory(root: str) -> list[Snapshot]:
    project = Snapshot(Workspace(root).project)
    return [project, *shared_memories(project)]


def _paths_within(folder: str, files: Sequence[str]) -> list[str]:
    inside, paths = os.path.join(folder, ""), []
    for file in files:
        if file.startswith(inside):
            paths.append(file.removeprefix(inside).replace(os.sep, "/"))
    return paths


def _note_reads(snapshots: Sequence[Snapshot], files: Sequence[str]) -> None:
    """Record a read of the entries in each memory file that the agent has opened."""
    for snapshot in snapshots:
        for name in _paths_within(snapshot.layer.folder.path, files):
            if name in FILES or is_library_file(name):
                entries = snapshot.catalogue.entries_in([name])
                once_delivered(
                    partial(note_use, snapshot.layer, READ, [each.entry.id for each in entries])
                )


def _lesson_request(snapshots: Sequence[Snapshot], event: Event, *, may_ask: bool) -> str:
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
