"""What a layer's summary holds, and what it leaves out."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from git_pmem.memory.prompt.sections import Budget, estimate_tokens
from git_pmem.operations.lookup.summary import layer_summary
from git_pmem.store.settings import SUMMARY_CHARS, SUMMARY_TOKENS
from git_pmem.store.snapshot import Snapshot


class Spending(NamedTuple):
    used: Budget
    budget: Budget
    held: Counter[str]  # live entries, by kind
    left_out: Counter[str]
    areas: Counter[str]  # those left out, by folder or tag


def spending(snapshots: Sequence[Snapshot]) -> Spending:
    """For the last of these layers."""
    told, config = layer_summary(snapshots), snapshots[-1].config
    held, live = set(told.included), [c for c in snapshots[-1].catalogue.cards if c.is_live]
    left_out = [card for card in live if card.id not in held]
    return Spending(
        Budget(len(told.text), round(estimate_tokens(told.text))),
        Budget(config[SUMMARY_CHARS], config[SUMMARY_TOKENS]),
        Counter(card.kind for card in live if card.id in held),
        Counter(card.kind for card in left_out),
        Counter(card.area for card in left_out if card.area),
    )
