"""What the memory has been used for on this machine."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from git_pmem.operations.lookup.recurring import RecurringError, recurring_errors
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.state.use import CONFIRMED, READ, totals


class EntryUse(NamedTuple):
    id: str
    told: int
    last_told: str | None
    by_event: dict[str, int]  # start, prompt, edit, error or tool
    read: int  # after it was first told
    confirmed: int


class ConversationCost(NamedTuple):
    time: str  # when it was first told something
    chars: int


class Usage(NamedTuple):
    entries: list[EntryUse]  # every live one, the most told first
    errors: list[RecurringError]  # the most frequent first
    conversations: list[ConversationCost]  # the newest first

    @property
    def median_chars(self) -> int:
        return round(median([each.chars for each in self.conversations] or [0]))

    def as_json(self) -> dict[str, object]:
        return {name: [each._asdict() for each in part] for name, part in self._asdict().items()}


def usage(snapshots: Sequence[Snapshot]) -> Usage:
    """Count how each entry has been used. `snapshots` starts with the project's."""
    counted = totals(snapshots[0].layer)
    live = {card.id for each in snapshots for card in each.catalogue.cards if card.is_live}
    entries = []
    for entry_id in live:
        use = counted.entries.get(entry_id, {})
        by_event = use.get("by_event", {})
        told, read, confirmed = sum(by_event.values()), use.get(READ, 0), use.get(CONFIRMED, 0)
        entries.append(EntryUse(entry_id, told, use.get("last_told"), by_event, read, confirmed))
    entries.sort(key=lambda entry: (-entry.told, entry.id))
    costs = [ConversationCost(**each) for each in reversed(counted.conversations.values())]
    costs.sort(key=lambda cost: cost.time, reverse=True)
    return Usage(entries, recurring_errors(snapshots), costs)
