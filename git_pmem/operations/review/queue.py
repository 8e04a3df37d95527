"""The review queue. Surveying a large memory is slow, so one survey serves many looks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, timedelta

from git_pmem.memory.layout import FILES
from git_pmem.memory.text import checksum
from git_pmem.operations.review.items import (
    ALIKE,
    CHANGED,
    NEW,
    REASONS,
    RECURRING,
    STALE,
    Case,
    Item,
    mark_of,
)
from git_pmem.operations.review.outdated import find_outdated
from git_pmem.operations.review.teammates import says_the_same, teammates_changes
from git_pmem.operations.review.use import use_items, within_the_week
from git_pmem.repo.objects import find_commit
from git_pmem.search.similar import find_similar
from git_pmem.store.clock import today
from git_pmem.store.snapshot import Snapshot, every_layer
from git_pmem.store.state.reviewed import Start, add_reviewed, load_reviewed, load_start, save_start
from git_pmem.store.workspace import Workspace

_NEW_AT_FIRST = timedelta(days=7)


def survey(workspace: Workspace) -> list[Item]:
    """Every reason that is slow to find, whether it has been seen or not."""
    items, pairs = [], []
    snapshots = every_layer(workspace)
    for snapshot in _writable(snapshots):
        name = snapshot.layer.name
        live = sorted((c for c in snapshot.catalogue.cards if c.is_live), key=lambda c: c.date)
        marks = {card.id: mark_of(card) for card in live}
        sums = dict(zip(snapshot.catalogue.ids, snapshot.catalogue.checksums, strict=True))
        if live and snapshot.layer.is_about_this_code:
            found = find_outdated(snapshot)
            items += [Item(STALE, name, (each.id,), (sums[each.id],), 0, each) for each in found]
        for newer, (older, is_opposite) in reversed(find_similar(live).items()):
            both = marks[newer], marks[older]
            mark = checksum(repr(sorted(both)))
            pairs.append(Item(ALIKE, name, (newer, older), both, mark, None, is_opposite))
    pairs.sort(key=lambda item: not item.is_opposite)
    return [*items, *pairs, *_change_items(workspace), *use_items(snapshots)]


def _writable(snapshots: Sequence[Snapshot]) -> list[Snapshot]:
    """Return the layers that are reviewed here.

    A shared memory is reviewed in its own repository.
    """
    return [each for each in snapshots if not each.layer.is_read_only]


def _change_items(workspace: Workspace) -> Iterator[Item]:
    name = workspace.project.name
    for change in teammates_changes(workspace):
        ids = (change.id,)
        if change.difference.old is None:
            mark = mark_of(change.difference.latest.entry)
            yield Item(NEW, name, ids, (mark,), mark, change=change)
        else:
            # A rebase gives the commit another id, but keeps its date.
            hashes = [version and version.entry.hash for version in change.difference]
            mark = checksum(f"{change.commit.date} {hashes}")
            yield Item(CHANGED, name, ids, mark=mark, change=change)


def waiting(root: str, snapshots: Sequence[Snapshot]) -> Callable[[Iterable[Item]], list[Case]]:
    """Return a function that turns a survey into cases.

    It drops what is settled, and adds the new entries.
    """
    seen, unseen = load_reviewed(root) or set(), []
    catalogues = {snapshot.layer.name: snapshot.catalogue for snapshot in _writable(snapshots)}
    checksums, wordings = {}, {}
    for name, catalogue in catalogues.items():
        live = {mark_of(card): card for card in catalogue.cards if card.is_live}
        checksums[name], wordings[name] = set(catalogue.checksums), set(live)
        unseen += [(live[mark].date, live[mark].id, name, mark) for mark in live.keys() - seen]
    new = [
        Item(NEW, name, (i,), (mark,), mark) for _, i, name, mark in sorted(unseen, reverse=True)
    ]

    def stands(item: Item) -> bool:
        if item.reason == STALE:
            return checksums[item.layer].issuperset(item.marks)
        if item.mark in seen or not wordings[item.layer].issuperset(item.marks):
            return False
        if item.reason == RECURRING and item.ids:
            return catalogues[item.layer].require(item.ids[0]).file not in FILES
        if item.change and (old := item.change.difference.old):
            now = catalogues[item.layer].find(item.change.id)
            return not (now and says_the_same(now.entry, old.entry))  # or it was taken back
        return True

    return lambda surveyed: _cases(within_the_week(root, [*filter(stands, surveyed), *new]))


def _cases(items: Sequence[Item]) -> list[Case]:
    """Group the items into cards.

    Each entry is in one case. Its second pair waits until the first is decided.
    """
    pairs: dict[tuple[str, str], Item] = {}
    for item in items:
        keys = [(item.layer, entry_id) for entry_id in item.ids]
        if item.reason == ALIKE and not any(key in pairs for key in keys):
            pairs.update(dict.fromkeys(keys, item))
    cases: dict[object, Case] = {}
    for item in sorted(items, key=lambda item: REASONS.index(item.reason)):
        pair = pairs.get((item.layer, item.ids[0])) if item.ids else None
        if item.reason == ALIKE and pair is not item:
            continue
        ids = pair.ids if pair else item.ids
        case = cases.setdefault((item.layer, ids or item.mark), Case(item.layer, ids, []))
        case.items.append(item)
    return list(cases.values())


def begin_reviews(workspace: Workspace) -> None:
    """Set the starting point of reviews, if there is none.

    Before the first review, only the last week's entries and commits count as new.
    """
    since = str(date.fromisoformat(today()) - _NEW_AT_FIRST)
    if load_reviewed(workspace.root) is None:
        cards = (card for each in every_layer(workspace) for card in each.catalogue.cards)
        add_reviewed(workspace.root, (mark_of(card) for card in cards if card.date < since))
    if load_start(workspace.root) is None:
        tip = find_commit(workspace.git, "HEAD") if workspace.is_checkout else None
        save_start(workspace.root, Start(since, tip))
