"""What a write asks for, and what the gate allows of it. Nothing here writes."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from git_pmem.errors import PmemError
from git_pmem.memory.admission import admit_entries
from git_pmem.memory.capacity import Size
from git_pmem.memory.coarsen import coarsen, lost_details
from git_pmem.memory.collection import Memory
from git_pmem.memory.layout import CONFIG, FILES, SOUL, is_page
from git_pmem.memory.tidy import tidy_plan
from git_pmem.store.page_rules import admit_page, refuse_member
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import today


class Change(NamedTuple):
    memory: Memory | None = None
    files: Mapping[str, str | None] = {}  # whole files; None deletes one
    written: Collection[str] = ()  # ids that making room must not thin
    may_coarsen: bool = True
    back_to: Size | None = None  # for an undo, which may bring back whatever was there


class Outcome(NamedTuple):
    before: Snapshot
    after: Snapshot
    texts: dict[str, str | None]  # the files that change, in the order to replace them
    thinned: dict[str, int]  # details lost to make room, by id


def decide(before: Snapshot, change: Change) -> Outcome:
    """Raises PmemError if the change is refused."""
    needed = {*FILES, CONFIG, *change.files}
    for name in needed:
        before.text(name)
    before.refuse(f for name, f in before.unreadable.items() if name in needed)
    proposed = before.with_changes(change.files, change.memory)
    for name in change.files:
        refuse_member(name)
        if change.back_to is None and (is_page(name) or name == SOUL):
            admit_page(before, proposed, name)
    if change.back_to is None:
        # A bad config stops every write but those that mend it, one value at a time.
        known = {finding.message for finding in before.config.findings if CONFIG in change.files}
        proposed.refuse(f for f in proposed.config.findings if f.message not in known)
        admit_entries(before.memory, proposed.memory)
    memory = _fitted(before, proposed, change)

    texts = dict(change.files)
    for name, document in memory.documents.items():
        if document.text != (texts.get(name, before.texts[name]) or ""):
            texts[name] = document.text
    changed = [name for name, text in texts.items() if text != before.texts[name]]
    changed.sort(key=lambda name: _turn_of(name, before.memory, memory))
    texts = {name: texts[name] for name in changed}
    thinned = lost_details(proposed.memory, memory)
    return Outcome(before, before.with_changes(texts, memory), texts, thinned)


def _fitted(before: Snapshot, proposed: Snapshot, change: Change) -> Memory:
    memory, limits = proposed.memory, proposed.config.limits
    allowed = limits.ceiling.at_least(before.memory.size).at_least(change.back_to or Size(0, 0))
    if memory.size.fits(allowed):
        return memory
    if change.may_coarsen:
        memory = coarsen(memory, limits.target, today(), change.written)
    if memory.size.fits(limits.ceiling):
        return memory
    plan = tidy_plan(
        proposed.memory, limits, today(), flags=before.layer.flag, spare=change.written
    )
    steps = [str(step) for step in plan if "compact" not in step.action or not change.may_coarsen]
    raise PmemError(
        f"the memory would have {memory.size.excess_over(limits.ceiling)}, so nothing was written",
        "make room: " + "; ".join(steps) if steps else "write less",
    )


def _turn_of(name: str, before: Memory, after: Memory) -> tuple[bool, int]:
    """Shrinking files go first, to keep to the ceiling, but an entry arrives before it leaves."""
    if name not in FILES:
        return False, -1 << 62
    leaving = (after.by_id.get(entry.id) for entry in before.documents[name].entries)
    gives_away = any(copies and all(c.file != name for c in copies) for copies in leaving)
    return gives_away, after.sizes[name].chars - before.sizes[name].chars
