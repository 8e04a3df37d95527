"""What the memory's use puts in the queue: recurring errors, and entries told in vain."""

import time
from collections.abc import Iterator, Sequence

from git_pmem.memory.layout import FILES
from git_pmem.operations.lookup.usage import usage
from git_pmem.operations.review.items import (
    FIRST_USE_MARK,
    RECURRING,
    UNUSED,
    Item,
    mark_of,
    use_mark,
)
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.state.reviewed import load_steps

_TOLD_IN_VAIN = 5
_OF_A_REASON, _IN_A_WEEK = 3, 6
_WEEK_NANOSECONDS = 7 * 24 * 3600 * 10**9


def use_items(snapshots: Sequence[Snapshot]) -> Iterator[Item]:
    """The most frequent errors, and then the entries that were told most often."""
    used = usage(snapshots)
    live = {
        card.id: (snapshot, card)
        for snapshot in reversed(snapshots)
        for card in snapshot.catalogue.cards
        if card.is_live and not snapshot.layer.is_read_only
    }
    for error in used.errors:
        mark = use_mark(RECURRING, error.text)
        if error.id is None:
            yield Item(RECURRING, snapshots[0].layer.name, (), mark=mark, error=error)
        elif error.id in live:
            snapshot, card = live[error.id]
            if card.file not in FILES:
                name = snapshot.layer.name
                yield Item(RECURRING, name, (card.id,), (mark_of(card),), mark, error=error)
    lessons = {error.id for error in used.errors}
    # The start text tells an entry whatever its paths are, so that does not count against it.
    told = {
        each.id: each.told - each.by_event.get("start", 0)
        for each in used.entries
        if not each.read and not each.confirmed and each.id not in lessons
    }
    for entry_id in sorted(told, key=lambda each: -told[each]):
        if told[entry_id] >= _TOLD_IN_VAIN and entry_id in live:
            snapshot, card = live[entry_id]
            name, mark = snapshot.layer.name, use_mark(UNUSED, entry_id)
            yield Item(UNUSED, name, (entry_id,), (mark_of(card),), mark, told=told[entry_id])


def within_the_week(root: str, items: Sequence[Item]) -> list[Item]:
    """Limit the items about use to what is left of this week's allowance, since there are always
    more.
    """
    since = time.time_ns() - _WEEK_NANOSECONDS
    marks = [mark for step in load_steps(root) if step.time > since for mark in step.marks]
    decided = len([mark for mark in marks if mark >= FIRST_USE_MARK])
    errors = [item for item in items if item.reason == RECURRING][:_OF_A_REASON]
    unused = [item for item in items if item.reason == UNUSED][:_OF_A_REASON]
    others = [item for item in items if item.reason not in (RECURRING, UNUSED)]
    return others + [*errors, *unused][: max(_IN_A_WEEK - decided, 0)]
