"""Having entries' links follow the files and lines that moved."""

from collections.abc import Collection

from git_pmem.operations.editing.placing import Placement, placed
from git_pmem.operations.freshness.assess import assess
from git_pmem.operations.freshness.mending import followed
from git_pmem.store.gate.change import Change, Outcome
from git_pmem.store.gate.transaction import transact
from git_pmem.store.layer import Layer
from git_pmem.store.snapshot import Snapshot


def follow_moves(
    layer: Layer, ids: Collection[str], *, action: str = "stale --apply", apply: bool = True
) -> Outcome:
    """Point the entries' links at where their files and lines have moved, and add lacking digests.

    The entries keep their dates, since they say nothing new.
    """

    def plan(now: Snapshot) -> Change:
        entries = [now.catalogue.require(entry_id) for entry_id in ids]
        updates = []
        for (entry, _, _), assessment in zip(entries, assess(layer, entries), strict=True):
            updates.append(Placement(followed(entry, assessment, layer.git)))
        return placed(now, updates)._replace(may_make_room=False)

    return transact(layer, action, plan, apply=apply)
