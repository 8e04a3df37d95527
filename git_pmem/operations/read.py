"""Reading entries."""

from git_pmem.memory.collection import unknown_id
from git_pmem.memory.selection import Selection
from git_pmem.operations.found import Found
from git_pmem.store.snapshot import Snapshot


def read(snapshot: Snapshot, selection: Selection, fallback: Snapshot | None = None) -> list[Found]:
    """The selected entries. An id that `snapshot` lacks is looked for in `fallback`."""
    memory = snapshot.memory
    found = select(snapshot, selection)
    for entry_id in dict.fromkeys(selection.ids):
        if entry_id in memory.by_id:
            continue
        memory.find(entry_id)  # raises if it is there and cannot be read
        known = fallback.memory.by_id if fallback else {}
        if fallback is None or entry_id not in known:
            snapshot.refuse(snapshot.unreadable.values())
            raise unknown_id(entry_id, [*memory.by_id, *known])
        found += select(fallback, selection._replace(ids=(entry_id,)))
    return found


def select(snapshot: Snapshot, selection: Selection) -> list[Found]:
    chosen = filter(selection.matches, snapshot.memory.located)
    return [Found(located, snapshot.layer) for located in chosen]
