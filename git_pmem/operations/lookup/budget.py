"""What the start text holds of a layer, and what it leaves out."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from git_pmem.memory.collection import Card
from git_pmem.memory.prompt.sections import Budget, estimate_tokens
from git_pmem.operations.lookup.summary import budget_of, summary
from git_pmem.store.snapshot import Snapshot


class BudgetUse(NamedTuple):
    used: Budget
    budget: Budget
    held: Counter[str]  # live entries, by kind
    left_out: Counter[str]
    areas: Counter[str]  # those left out, by folder or tag


class StartTextSplit(NamedTuple):
    text: str
    held: list[Card]
    left_out: list[Card]


def split_by_start_text(snapshots: Sequence[Snapshot], chosen: Snapshot) -> StartTextSplit:
    """Split a layer's live entries into those that the start text holds and those that it leaves
    out.

    A hidden entry is in neither list.
    """
    told = summary(snapshots, is_brief=True, only_layer=chosen.layer.name)
    earlier = snapshots[: snapshots.index(chosen)]
    hidden = {entry_id for each in earlier for entry_id in each.catalogue.ids}
    lines = Counter(told.included)  # an id may be used twice, and told once
    held, left_out = [], []
    for card in chosen.catalogue.cards:
        if not card.is_live or card.id in hidden:
            continue
        if lines[card.id]:
            lines[card.id] -= 1
            held.append(card)
        else:
            left_out.append(card)
    return StartTextSplit(told.text, held, left_out)


def budget_use(snapshots: Sequence[Snapshot], chosen: Snapshot) -> BudgetUse:
    text, held, left_out = split_by_start_text(snapshots, chosen)
    return BudgetUse(
        Budget(len(text), round(estimate_tokens(text))),
        budget_of(chosen, snapshots[0]),
        Counter(card.kind for card in held),
        Counter(card.kind for card in left_out),
        Counter(card.area for card in left_out if card.area),
    )
