"""What is new to a conversation, at a prompt or after a tool. Nothing is told twice."""

import os
from collections.abc import Callable

from git_pmem.agents.conversation import Conversation, mark
from git_pmem.agents.event import Event
from git_pmem.agents.limits import HOOK_LIMIT, units
from git_pmem.memory.briefing import Item, brief
from git_pmem.memory.entry import Entry
from git_pmem.memory.text import count_entries, inert
from git_pmem.repo.discovery import find_root
from git_pmem.store.notes import Note, load_notes, update_notes
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

_NEWS_CHARS = _VISIT_CHARS = 2_000
_RECENT_FILES = 5


class Briefer:
    """Collects one hook's output. What does not fit stays unseen, and comes next time."""

    def __init__(
        self, workspace: Workspace, snapshots: list[Snapshot], state: Conversation
    ) -> None:
        self.text = ""
        self._workspace = workspace
        self._snapshots = snapshots
        self._state = state

    def at_prompt(self, event: Event) -> None:
        self._visit(self._workspace.root)
        self._recall(event.prompt, self._state.recent_files)
        self._news()
        self._notes(event.session)

    def after_tool(self, event: Event) -> None:
        files = event.touched_files()
        if event.uses_memory or any(f"{os.sep}.ai{os.sep}" in file for file in files):
            self.learn(event.mentions)
            self._claim_note(event)
        for root in dict.fromkeys([self._workspace.root, *map(find_root, files)]):
            if root:
                self._visit(root)
        newest_first = list(dict.fromkeys(files + self._state.recent_files))
        self._state.recent_files = newest_first[:_RECENT_FILES]
        if files:
            self._recall("", files)

    def learn(self, is_own: Callable[[str], bool] = lambda _: True) -> None:
        """Take these entries, as they are now, for known."""
        if self._is_at_home:
            now = {key: _stamp(entry) for key, entry in self._entries().items() if is_own(entry.id)}
            others = {k: v for k, v in self._state.known.items() if not is_own(k.partition(" ")[2])}
            self._state.known = others | now

    @property
    def _is_at_home(self) -> bool:
        return self._workspace.root == self._state.root

    @property
    def _room(self) -> int:
        """In characters, each of which may count twice."""
        return (HOOK_LIMIT - units(self.text) - 200) // 2

    def _add(self, text: str) -> None:
        self.text += "\n" + text if self.text and text else text

    def _entries(self) -> dict[str, Entry]:
        return {f"{s.layer.name} {e.id}": e for s in self._snapshots for e in s.memory.entries}

    def _visit(self, root: str) -> None:
        if root == self._state.root or root in self._state.visited or self._room < _VISIT_CHARS:
            return
        from git_pmem.operations.summary import summary  # seldom needed after the start

        heading = inert(f"# Another repository's memory, which holds only in {root}") + "\n"
        if text := summary([Snapshot(Workspace(root).project)], _VISIT_CHARS - len(heading)).text:
            self._state.visited.append(root)
            self._add(heading + text)

    def _recall(self, prompt: str, files: list[str]) -> None:
        from git_pmem.operations.recall import recall  # the other events need no stemmer

        inside = os.path.join(self._workspace.root, "")
        paths = [f.removeprefix(inside).replace(os.sep, "/") for f in files if f.startswith(inside)]
        shown = set(self._state.shown)
        text, hits, left_out = recall(
            self._snapshots, prompt, paths, lambda e: mark(e.text) not in shown, self._room
        )
        self._state.shown += [mark(hit.found.entry.text) for hit in hits]
        if text and left_out and not prompt:
            text += f"(Left out: {count_entries(left_out)} more with these paths.)\n"
        self._add(text)

    def _news(self) -> None:
        if not self._is_at_home:
            return
        known, shown, entries = self._state.known, set(self._state.shown), self._entries()
        fresh = {
            key: entry
            for key, entry in entries.items()
            if _is_news(_stamp(entry), known.get(key)) and mark(entry.text) not in shown
        }
        gone = sorted(known.keys() - entries.keys())[:5]
        removals = "".join(inert(f"- [removed] {key.partition(' ')[2]}") + "\n" for key in gone)
        heading = "## Changed in the memory since this conversation began\n"
        room = min(_NEWS_CHARS, self._room - len(removals))
        if room < _NEWS_CHARS or not (fresh or gone):
            return
        text, held = brief(heading, list(map(Item, fresh.values())), room)
        for key, entry in list(fresh.items())[: max(held, 1)]:  # one that never fits blocks none
            known[key] = _stamp(entry)
            if held:
                self._state.shown.append(mark(entry.text))
        for key in gone:
            del known[key]
        left_out = len(fresh) - held
        more = f"({count_entries(left_out)} more: `git pmem diff`)\n" if left_out else ""
        self._add((text or heading) + removals + more)

    def _notes(self, session: str) -> None:
        lines = ""
        for note in reversed(load_notes(self._workspace.root)):
            line = inert(f"- {note.time}: {note.text}") + "\n"
            is_new = note.conversation != session and mark(line) not in self._state.shown
            if is_new and units(lines + line) <= 2 * self._room:
                self._state.shown.append(mark(line))
                lines = line + lines
        self._add(lines and "## Notes from other agents in this repository\n" + lines)

    def _claim_note(self, event: Event) -> None:
        """The tool and the command seldom know which conversation called them. We do."""
        owner = f"{event.session}/{event.agent}" if event.agent else event.session

        def claimed(notes: list[Note]) -> list[Note]:
            own = next((note for note in reversed(notes) if event.mentions(note.text)), None)
            rest = [note for note in notes if note is not own and note.conversation != owner]
            return [*rest, own._replace(conversation=owner)] if own else notes

        if event.mentions("note") and load_notes(self._workspace.root):
            update_notes(self._workspace.root, claimed)


def _stamp(entry: Entry) -> list[int]:
    return list(map(mark, entry.lines))


def _is_news(now: list[int], then: list[int] | None) -> bool:
    """Losing details to coarsening is none."""
    return then is None or not set(now) <= set(then)
