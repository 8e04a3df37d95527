"""The review queue. Surveying a large memory is slow, so one survey serves many looks."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from git_pmem.memory.collection import Card
from git_pmem.memory.entry import Entry
from git_pmem.memory.text import checksum
from git_pmem.operations.review.outdated import Outdated, find_outdated
from git_pmem.search.similar import likenesses
from git_pmem.store.clock import today
from git_pmem.store.snapshot import Snapshot, every_layer
from git_pmem.store.state.reviewed import add_reviewed, load_reviewed
from git_pmem.store.workspace import Workspace

REASONS = STALE, ALIKE, NEW = "stale", "alike", "new"
_NEW_AT_FIRST = timedelta(days=7)


class Item(NamedTuple):
    reason: str
    layer: str
    ids: tuple[str, ...]  # two if they are alike, the newer first
    marks: tuple[int, ...]  # what each said when it was surveyed
    mark: int = 0  # stands for it in the record of what was seen, unless it is outdated
    outdated: Outdated | None = None
    is_opposite: bool = False


def mark_of(entry: Entry | Card) -> int:
    """An entry with another conclusion is new again."""
    return checksum(f"{entry.id} {entry.conclusion}")


def survey(workspace: Workspace) -> list[Item]:
    """The outdated entries, then the opposites, and then the near-duplicates."""
    items, pairs = [], []
    for snapshot in every_layer(workspace):
        name = snapshot.layer.name
        live = sorted((c for c in snapshot.catalogue.cards if c.is_live), key=lambda c: c.date)
        marks = {card.id: mark_of(card) for card in live}
        sums = dict(zip(snapshot.catalogue.ids, snapshot.catalogue.checksums, strict=True))
        if live and not snapshot.layer.is_everywhere:
            found = find_outdated(snapshot)
            items += [Item(STALE, name, (each.id,), (sums[each.id],), 0, each) for each in found]
        for newer, (older, is_opposite) in reversed(likenesses(live).items()):
            both = marks[newer], marks[older]
            mark = checksum(repr(sorted(both)))
            pairs.append(Item(ALIKE, name, (newer, older), both, mark, None, is_opposite))
    return items + sorted(pairs, key=lambda item: not item.is_opposite)


def waiting(root: str, snapshots: Sequence[Snapshot]) -> Callable[[Iterable[Item]], list[Item]]:
    """Given a survey, it tells what still stands of that, and then the new entries."""
    seen, unseen = load_reviewed(root) or set(), []
    current: dict[tuple[str, str], set[int]] = {}
    for snapshot in snapshots:
        name = snapshot.layer.name
        live = {mark_of(card): card for card in snapshot.catalogue.cards if card.is_live}
        current[name, STALE], current[name, ALIKE] = {*snapshot.catalogue.checksums}, {*live}
        unseen += [(live[mark].date, live[mark].id, name, mark) for mark in live.keys() - seen]
    new = [
        Item(NEW, name, (i,), (mark,), mark) for _, i, name, mark in sorted(unseen, reverse=True)
    ]

    def stands(item: Item) -> bool:
        is_current = current[item.layer, item.reason].issuperset(item.marks)
        return is_current and (item.reason == STALE or item.mark not in seen)

    return lambda surveyed: [*filter(stands, surveyed), *new]


def begin_reviews(workspace: Workspace) -> None:
    """Before the first review, only the last week's entries count as new."""
    if load_reviewed(workspace.root) is None:
        since = str(date.fromisoformat(today()) - _NEW_AT_FIRST)
        cards = (card for each in every_layer(workspace) for card in each.catalogue.cards)
        add_reviewed(workspace.root, (mark_of(card) for card in cards if card.date < since))
