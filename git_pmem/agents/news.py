"""What has changed in the memory since a conversation last looked."""

import re
from functools import cached_property

from git_pmem.agents.conversation import Conversation, load_baseline, save_baseline
from git_pmem.agents.event import Event
from git_pmem.entry.briefing import brief
from git_pmem.entry.collection import by_priority
from git_pmem.entry.entry import Entry
from git_pmem.entry.text import checksum, count_entries, escape
from git_pmem.recall.read import Found, checked
from git_pmem.recall.select import Telling
from git_pmem.store.snapshot import Snapshot, first_with

_HEADING = "## Changed in the memory since this conversation began\n"
NEWS_CHARS = 2_000
_NEVER_SAVED = -1
_REMOVALS_NAMED, _MOST_THAT_FIT = 5, 60
_WRITTEN = r"(?m)^(?:added|updated) (\S+)"  # as a write reports it

Key = tuple[str, str]  # a layer's name, and an id


class News:
    """Finds what has changed in the memory since the conversation last saw it.

    A library is too large to save with each conversation, so it is compared with a shared baseline.
    """

    def __init__(self, snapshots: list[Snapshot], state: Conversation) -> None:
        self._snapshots = {snapshot.layer.name: snapshot for snapshot in snapshots}
        self._state = state
        self._has_library = any(snapshot.has_library for snapshot in snapshots)

    def learn_all(self) -> None:
        state, layers = self._state, self._snapshots.items()
        known = {}
        for name, snapshot in layers:
            for entry in snapshot.core.entries:
                known[f"{name} {entry.id}"] = _stamp(entry)
        state.knowledge.known = known
        state.knowledge.known_checksum = entries_checksum(list(self._snapshots.values()))
        state.knowledge.baseline = state.knowledge.known_checksum if self._has_library else 0
        if any(snapshot.is_partly_read for snapshot in self._snapshots.values()):
            # Without a saved baseline, the rest of the library will not pass for news.
            state.knowledge.baseline, state.knowledge.known_checksum = _NEVER_SAVED, 0
        elif state.knowledge.baseline:
            columns = {name: (s.catalogue.ids, s.catalogue.checksums) for name, s in layers}
            save_baseline(state.knowledge.baseline, columns)

    def learn(self, event: Event) -> None:
        """Count the entries that this call wrote as told, so that they are not told back."""
        reported = set(re.findall(_WRITTEN, event.output)) if event.uses_memory else set()
        own = [key for key in self._differing if key[1] in reported or self._is_in(event, key)]
        for key in own:
            self._note(key)
            now = self._differing[key]
            if now:
                self._state.told.shown.append(now)
        if own and len(own) == len(self._differing):
            self.learn_all()

    def tell(self, room: int) -> Telling:
        """Return the text that reports the changes.

        What does not fit comes next time, except in a library, where it is only counted.
        """
        shown = set(self._state.told.shown)
        fresh = [key for key, now in self._differing.items() if now and now not in shown]
        fresh = self._most_binding_first([key for key in fresh if not self._is_coarsened(key)])
        gone = sorted(key for key, now in self._differing.items() if now is None)
        removals = "".join(escape(f"- [removed] {key[1]}") + "\n" for key in gone[:_REMOVALS_NAMED])
        if not fresh and not gone:
            if self._differing:
                self.learn_all()
            return Telling()
        if room - len(removals) < NEWS_CHARS:
            return Telling()

        found = []
        for layer_name, entry_id in fresh[:_MOST_THAT_FIT]:
            snapshot = self._snapshots[layer_name]
            copies = snapshot.catalogue.copies(entry_id)
            if copies:
                found.append(Found(copies[0], snapshot.layer))
        items = checked(found)
        text, held = brief(_HEADING, items, NEWS_CHARS)
        for item in items[:held]:
            self._state.told.shown.append(checksum(item.entry.without_digests.text))
        left_out = len(fresh) - held
        if self._has_library:
            left_out += len(gone[_REMOVALS_NAMED:])
            self.learn_all()
        else:  # one that never fits blocks none
            for key in [*fresh[: max(held, 1)], *gone[:_REMOVALS_NAMED]]:
                self._note(key)
        more = f"({count_entries(left_out)} more: `git pmem diff`)\n" if left_out else ""
        ids = [item.entry.id for item in items[:held]] + [key[1] for key in gone[:_REMOVALS_NAMED]]
        return Telling((text or _HEADING) + removals + more, ids)

    @cached_property
    def _differing(self) -> dict[Key, int | None]:
        """The checksum now of each entry that is new or changed; None for one that is gone."""
        state, differing = self._state, dict[Key, int | None]()
        if state.knowledge.known_checksum == entries_checksum(list(self._snapshots.values())):
            return {}
        baseline = load_baseline(state.knowledge.baseline) if state.knowledge.baseline else {}
        if baseline is None:  # pruned, so there is no telling what is new
            self.learn_all()
            return {}
        for name, snapshot in self._snapshots.items():
            then = dict(zip(*baseline.get(name, ((), ())), strict=True))
            for key, stamp in state.knowledge.known.items():
                layer_name, _, entry_id = key.rpartition(" ")
                if layer_name == name:
                    then[entry_id] = stamp[0] if stamp else None
            now = dict(zip(snapshot.catalogue.ids, snapshot.catalogue.checksums, strict=True))
            changed = sorted({entry_id for entry_id, _ in then.items() ^ now.items()})
            if snapshot.layer.is_read_only:  # what the project overrides is nothing to tell
                changed = [each for each in changed if not self._is_hidden(name, each)]
            for entry_id in changed:
                if then.get(entry_id) != now.get(entry_id):
                    differing[name, entry_id] = now.get(entry_id)
        return differing

    def _is_in(self, event: Event, key: Key) -> bool:
        """Whether the call gives the entry's id, or else its conclusion, from which one is made."""
        if event.mentions(key[1]):
            return True
        conclusion = self._conclusions.get(key)
        return bool(conclusion and event.mentions(conclusion))

    @cached_property
    def _conclusions(self) -> dict[Key, str]:
        """Those of the changed entries. After a large pull, none is opened."""
        conclusions = {}
        if len(self._differing) <= _MOST_THAT_FIT:
            for key in self._differing:
                entry = self._entry(key)
                if entry:
                    conclusions[key] = entry.conclusion
        return conclusions

    def _is_hidden(self, layer_name: str, entry_id: str) -> bool:
        layers = list(self._snapshots.values())
        earlier = layers[: layers.index(self._snapshots[layer_name])]
        return first_with(earlier, entry_id) is not None

    def _most_binding_first(self, keys: list[Key]) -> list[Key]:
        if len(keys) < 2:
            return list(keys)
        ranks = {}
        for name, snapshot in self._snapshots.items():
            for rank, card in enumerate(by_priority(snapshot.catalogue.cards)):
                ranks[name, card.id] = rank
        return sorted(keys, key=lambda key: ranks.get(key, -1))  # a retirement is the most urgent

    def _is_coarsened(self, key: Key) -> bool:
        """Whether the entry has only lost details to coarsening, which is not worth reporting."""
        then = self._state.knowledge.known.get(" ".join(key))
        entry = self._entry(key) if then else None
        return bool(then and entry and set(_stamp(entry)[1:]) <= set(then))

    def _note(self, key: Key) -> None:
        entry = self._entry(key)
        self._state.knowledge.known[" ".join(key)] = _stamp(entry) if entry else []
        self._state.knowledge.known_checksum = 0

    def _entry(self, key: Key) -> Entry | None:
        copies = self._snapshots[key[0]].catalogue.copies(key[1])
        return copies[0].entry if copies else None


def entries_checksum(snapshots: list[Snapshot]) -> int:
    """Return a number that changes when any entry does."""
    return checksum(repr([sum(snapshot.catalogue.checksums) for snapshot in snapshots]))


def _stamp(entry: Entry) -> list[int]:
    entry = entry.without_digests
    return list(map(checksum, [entry.text, *entry.lines]))
