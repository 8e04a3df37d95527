"""The review queue: what is worth a person's look, and why."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from git_pmem.entry.collection import Card
from git_pmem.entry.entry import Entry, label_of
from git_pmem.entry.layout import FILES
from git_pmem.entry.text import checksum
from git_pmem.errors import PmemError
from git_pmem.git.history import author_name, commits_since
from git_pmem.git.objects import find_commit
from git_pmem.history.log import Logged, cached_by_tip, events
from git_pmem.recall.usage import RecurringError, Usage, recurring_errors, usage
from git_pmem.review.outdated import Outdated, find_outdated
from git_pmem.store.disk import today
from git_pmem.store.entries import Catalogue
from git_pmem.store.reviewed import (
    Start,
    add_reviewed,
    load_reviewed,
    load_start,
    save_start,
)
from git_pmem.store.snapshot import Snapshot, every_layer
from git_pmem.store.workspace import Workspace
from git_pmem.words.similar import find_similar

# In the order of the queue. Unused entries never run out, and so come last.
REASONS = STALE, ALIKE, BY_TEAMMATE, RECURRING, NEW, UNUSED = (
    "stale",
    "alike",
    "changed",
    "recurring",
    "new",
    "unused",
)

_TOLD_IN_VAIN = 5

_NEW_AT_FIRST = timedelta(days=7)

_LiveCards = dict[str, tuple[Snapshot, Card]]  # by id


class Item(NamedTuple):
    """One reason to look at an entry, at a pair, or at an error that has no entry."""

    reason: str
    layer: str
    ids: tuple[str, ...]  # two if they are alike, the newer first
    marks: tuple[int, ...] = ()  # what each said when it was surveyed
    mark: int = 0  # stands for it in the record of what was seen, unless it is outdated
    outdated: Outdated | None = None
    is_opposite: bool = False
    change: Logged | None = None
    error: RecurringError | None = None
    told: int = 0

    @property
    def lesson_mark(self) -> int:
        """What writing or pinning an error's lesson settles.

        The error's own mark stays open, so that it waits again if the lesson goes.
        """
        return checksum(f"lesson {self.error.text if self.error else ''}")


class Case(NamedTuple):
    """One card of the queue: an entry or a pair, with all its reasons."""

    layer: str
    ids: tuple[str, ...]
    items: list[Item]

    def of(self, reason: str) -> list[Item]:
        return [item for item in self.items if item.reason == reason]

    def about(self, entry_id: str) -> "Case":
        """Return the case with the reasons of one entry alone."""
        own = [item for item in self.items if item.ids == (entry_id,)]
        return Case(self.layer, (entry_id,), own)

    @property
    def marks(self) -> list[int]:
        """What a decision on it settles. Staleness goes only when the entry is mended."""
        return list(dict.fromkeys(item.mark for item in self.items if item.reason != STALE))


def mark_of(entry: Entry | Card) -> int:
    """Return the number by which a reviewed entry is remembered.

    An entry with another conclusion is new again.
    """
    return checksum(f"{entry.id} {entry.conclusion}")


def teammates_changes(workspace: Workspace) -> list[Logged]:
    """Return what teammates have changed since reviews began, the newest first."""
    start = load_start(workspace.root)
    tip = find_commit(workspace.git, "HEAD") if workspace.is_checkout else None
    if start is None or tip is None:
        return []
    own_name = None
    with suppress(PmemError):  # git does not know who this is
        own_name = author_name(workspace.git)
    return [each for each in _changes(workspace, tip, start) if each.commit.author != own_name]


def says_the_same(one: Entry, other: Entry) -> bool:
    """Whether two versions differ only by a confirmation.

    A confirmation, which changes only the date and the evidence, needs no second review.
    """
    return _substance(one) == _substance(other)


def _substance(entry: Entry) -> object:
    details = {detail for detail in entry.details if label_of(detail) not in ("verified", "digest")}
    return entry.kind, entry.status, entry.conclusion, details


@cached_by_tip
def _changes(workspace: Workspace, tip: str, start: Start) -> list[Logged]:
    earlier_tip = find_commit(workspace.git, start.tip) if start.tip else None
    commits = commits_since(workspace.git, tip, start.day, earlier_tip)
    found = []
    for event in events(workspace, tip, among=commits):
        old, new = event.difference
        if not (old and new and says_the_same(old.entry, new.entry)):
            found.append(event)
    return found


def use_items(snapshots: Sequence[Snapshot]) -> list[Item]:
    """The most frequent errors, and then the entries that were told most often."""
    used = usage(snapshots)
    live = {}
    for snapshot in reversed(_writable(snapshots)):
        for card in snapshot.catalogue.cards:
            if card.is_live:
                live[card.id] = snapshot, card
    return [*_error_items(used, live, snapshots[0].layer.name), *_unused_items(used, live)]


def _error_items(used: Usage, live: _LiveCards, project: str) -> Iterator[Item]:
    for error in used.errors:
        mark = checksum(f"{RECURRING} {error.text}")
        if error.id is None:
            yield Item(RECURRING, project, (), mark=mark, error=error)
        elif error.id in live:
            snapshot, card = live[error.id]
            if card.file not in FILES:
                name = snapshot.layer.name
                item = Item(RECURRING, name, (card.id,), (mark_of(card),), error=error)
                yield item._replace(mark=item.lesson_mark)


def _unused_items(used: Usage, live: _LiveCards) -> Iterator[Item]:
    lessons = {error.id for error in used.errors}
    # The start text tells an entry whatever its paths are, so that does not count against it.
    told = {}
    for each in used.entries:
        if not each.read and not each.confirmed and each.id not in lessons:
            told[each.id] = each.told - each.by_event.get("start", 0)
    for entry_id in sorted(told, key=lambda each: -told[each]):
        if told[entry_id] >= _TOLD_IN_VAIN and entry_id in live:
            snapshot, card = live[entry_id]
            if card.kind == "constraint":  # a rule does its work by being told, and needs no read
                continue
            name, mark = snapshot.layer.name, checksum(f"{UNUSED} {entry_id}")
            yield Item(UNUSED, name, (entry_id,), (mark_of(card),), mark, told=told[entry_id])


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
    return [*items, *pairs, *change_items(workspace), *use_items(snapshots)]


def _writable(snapshots: Sequence[Snapshot]) -> list[Snapshot]:
    """Return the layers that are reviewed here.

    A shared memory is reviewed in its own repository.
    """
    return [each for each in snapshots if not each.layer.is_read_only]


def change_items(workspace: Workspace) -> Iterator[Item]:
    """What teammates have added or changed, the newest first."""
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
            yield Item(BY_TEAMMATE, name, ids, mark=mark, change=change)


def taken_back(items: Sequence[Item], now: Catalogue) -> set[int]:
    """Return the marks of the teammates' changes that no longer show in their entries.

    An entry that is as it was before one change has lost every later change too.
    """
    marks, returned = set(), set()
    for item in reversed(items):
        if item.change and (old := item.change.difference.old):
            found = now.find(item.change.id)
            if found and says_the_same(found.entry, old.entry):
                returned.add(item.change.id)
            if item.change.id in returned:
                marks.add(item.mark)
    return marks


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
        for mark in live.keys() - seen:
            unseen.append((live[mark].date, live[mark].id, name, mark))
    new = []
    for _, entry_id, name, mark in sorted(unseen, reverse=True):
        new.append(Item(NEW, name, (entry_id,), (mark,), mark))

    answered = {error.text for error in recurring_errors(snapshots) if error.id}

    def stands(item: Item) -> bool:
        if item.error and not item.ids and item.error.text in answered:
            return False
        if item.reason == STALE:
            return checksums[item.layer].issuperset(item.marks)
        if item.mark in seen or not wordings[item.layer].issuperset(item.marks):
            return False
        if item.reason == RECURRING and item.ids:
            return catalogues[item.layer].require(item.ids[0]).file not in FILES
        return True

    def cases(surveyed: Iterable[Item]) -> list[Case]:
        items = [*filter(stands, surveyed), *new]
        undone = taken_back(items, snapshots[0].catalogue)
        return _cases([item for item in items if item.mark not in undone])

    return cases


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
        marks = []
        for snapshot in every_layer(workspace):
            marks += [mark_of(card) for card in snapshot.catalogue.cards if card.date < since]
        add_reviewed(workspace.root, marks)
    if load_start(workspace.root) is None:
        tip = find_commit(workspace.git, "HEAD") if workspace.is_checkout else None
        save_start(workspace.root, Start(since, tip))
