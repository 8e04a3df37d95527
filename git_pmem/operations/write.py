"""Adding and updating entries."""

from collections.abc import Sequence
from typing import NamedTuple

from git_pmem.errors import StaleWriteError
from git_pmem.memory.admission import admit_text
from git_pmem.memory.collection import Located, Memory, unknown_id
from git_pmem.memory.draft import Draft, revise
from git_pmem.memory.entry import Entry
from git_pmem.memory.layout import DEFAULT_FILES, memory_file
from git_pmem.memory.text import count_entries, shell_word
from git_pmem.operations.found import Found
from git_pmem.store.change import Change, Outcome
from git_pmem.store.gate import transact
from git_pmem.store.layer import Layer
from git_pmem.store.workspace import today

ABSENT = "absent"  # in place of a hash: write only if there is no such entry
_MAX_COMPARED = 200  # each costs a pass over the memory


class Written(NamedTuple):
    found: Found
    action: str  # added, updated or unchanged


class WriteReport(NamedTuple):
    written: list[Written]
    outcome: Outcome

    def outdated_evidence(self) -> list[str]:
        """The ids whose conclusion changed while their evidence did not."""
        earlier = self.outcome.before.memory.by_id
        return [
            new.id
            for new in (each.found.entry for each in self.written)
            for old, _, _ in earlier.get(new.id, ())
            if old.conclusion != new.conclusion
            and old.values("verified") == new.values("verified") != []
        ]

    def repeats(self) -> dict[str, str]:
        """For each new entry that nearly repeats an earlier one, the id of that."""
        added = [found.entry for found, action in self.written if action == "added"]
        if not 0 < len(added) <= _MAX_COMPARED:
            return {}
        from git_pmem.search.similar import near_repeats  # an update never needs the stemmer

        still_live = {entry.id for entry in self.outcome.after.memory.entries if entry.is_live}
        known = [entry for entry in self.outcome.before.memory.entries if entry.id in still_live]
        return {new: old.id for new, old in near_repeats(added, known).items()}


def write(layer: Layer, drafts: Sequence[Draft]) -> WriteReport:
    """All of the drafts, or none."""
    ids = list(dict.fromkeys(draft.id for draft in drafts))
    description = f"write {ids[0] if len(ids) == 1 else count_entries(len(ids))}"
    outcome = transact(layer, description, lambda now: drafted(now.memory, drafts))
    return WriteReport([written(outcome, entry_id) for entry_id in ids], outcome)


def drafted(memory: Memory, drafts: Sequence[Draft]) -> Change:
    wanted: dict[str, tuple[str, Entry]] = {}
    for draft in drafts:
        admit_text(draft.id, "the id")  # before any message quotes it
        stored = memory.find(draft.id)
        file, current = wanted.get(draft.id) or (
            (stored.file, stored.entry) if stored else (None, None)
        )
        _check_hash(draft, current)
        if current is None and draft.conclusion is None:
            raise unknown_id(draft.id, memory.by_id, "give a conclusion to add it")
        entry = revise(current, draft, today())
        file = memory_file(draft.file) if draft.file else file or DEFAULT_FILES[entry.kind]
        wanted[draft.id] = file, entry
    return placed(memory, list(wanted.values()))


def placed(memory: Memory, wanted: Sequence[tuple[str, Entry]]) -> Change:
    """Each entry in the file named: in its old place if it has one there."""
    replace: dict[Located, Entry | None] = {}
    add = []
    for file, entry in wanted:
        stored = memory.find(entry.id)
        if stored is None or stored.file != file:
            add.append((file, entry))
        if stored and (stored.file, stored.entry) != (file, entry):
            replace[stored] = entry if stored.file == file else None
    return Change(memory.edited(replace, add), written={entry.id for _, entry in wanted})


def written(outcome: Outcome, entry_id: str) -> Written:
    old, new = outcome.before.memory.find(entry_id), outcome.after.memory.require(entry_id)
    found = Found(new, outcome.after.layer)
    if old is None:
        return Written(found, "added")
    return Written(found, "unchanged" if old[:2] == new[:2] else "updated")


def _check_hash(draft: Draft, current: Entry | None) -> None:
    if draft.if_hash is None or draft.if_hash.strip().lower() == (
        current.hash if current else ABSENT
    ):
        return
    if draft.if_hash == ABSENT:
        raise StaleWriteError(f"there is already an entry '{draft.id}'", "choose another id")
    raise StaleWriteError(
        f"the entry '{draft.id}' has {'changed' if current else 'gone'} since that hash was read",
        f"run `git pmem read {shell_word(draft.id)} --json`, and write again with its hash",
    )
