"""Browsing a large memory: filters, and what there is to filter by."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from git_pmem.memory.collection import Card, Selection, card_of
from git_pmem.memory.layout import FILES, LIBRARY
from git_pmem.memory.paths import is_left_out, overlapping
from git_pmem.operations.lookup.budget import split_by_start_text
from git_pmem.operations.lookup.read import Found, Passage
from git_pmem.operations.lookup.search import Query, search
from git_pmem.store.snapshot import Snapshot

CORE = "core"
HELD, LEFT_OUT = "held", "left out"  # of the start text
_SUGGESTED = 200


class Filters(NamedTuple):
    layer: str = ""
    words: str = ""
    kinds: tuple[str, ...] = ()
    statuses: tuple[str, ...] = ()
    folder: str = ""  # of the code that an entry is tied to
    tag: str = ""
    place: str = ""  # the core, one of its files, the library, or a folder of that
    summary: str = ""
    area: str = ""  # the one folder or tag under which the start text counts an entry


class Row(NamedTuple):
    item: Card | Passage
    layer: str


class Choices(NamedTuple):
    folders: list[str]
    tags: list[str]
    places: list[str]


def listing(snapshots: Sequence[Snapshot], filters: Filters, span: range) -> tuple[list[Row], int]:
    """The rows in `span`, and how many there are in all. With no words, the newest come first."""
    chosen = [each for each in snapshots if filters.layer in ("", each.layer.name)]
    selection = Selection(kinds=filters.kinds, statuses=filters.statuses)
    by_layer = {each.layer.name: _cards(snapshots, each, filters.summary) for each in chosen}
    query = Query(filters.words, selection, only=_test(snapshots, filters, by_layer))
    if filters.words.strip():
        hits, total = search(chosen, query, span.stop)
        found = [hit.found for hit in hits[span.start :]]
        items = (card_of(each.located) if isinstance(each, Found) else each for each in found)
        return [Row(item, each.layer.name) for item, each in zip(items, found, strict=True)], total
    rows = []
    for name, cards in by_layer.items():
        rows += [(c, name) for c in (filter(query.admits, cards) if query.has_filters else cards)]
    rows.sort(key=lambda row: row[0].date, reverse=True)
    return [Row(*row) for row in rows[span.start : span.stop]], len(rows)


def choices(snapshots: Sequence[Snapshot]) -> Choices:
    """The commonest folders and tags."""
    cards = [card for each in snapshots for card in each.catalogue.cards]
    folders = Counter(card.area for card in cards if card.area.endswith("/"))
    tags = Counter(tag for card in cards for tag in card.tags)
    subfolders = {card.file.rpartition("/")[0] for card in cards} - {"", LIBRARY}
    folder_names, tag_names = (
        sorted(dict(each.most_common(_SUGGESTED))) for each in (folders, tags)
    )
    return Choices(
        folder_names, tag_names, [CORE, *FILES, LIBRARY, *sorted(subfolders)[:_SUGGESTED]]
    )


def _cards(snapshots: Sequence[Snapshot], chosen: Snapshot, part: str) -> Sequence[Card]:
    if not part:
        return chosen.catalogue.cards
    divided = split_by_start_text(snapshots, chosen)
    return divided.held if part == HELD else divided.left_out


def _test(
    snapshots: Sequence[Snapshot], filters: Filters, by_layer: dict[str, Sequence[Card]]
) -> Callable[[Card], bool] | None:
    tests: list[Callable[[Card], bool]] = []
    if filters.folder:
        paths = {path for each in snapshots for path in each.catalogue.tied_paths()}
        near = set(overlapping(paths, [filters.folder]))
        tests.append(lambda card: not near.isdisjoint(card.paths))
        tests.append(lambda card: not is_left_out(filters.folder, card.excluded))
    if tag := filters.tag.removeprefix("#").casefold():
        tests.append(lambda card: tag in map(str.casefold, card.tags))
    if filters.place:
        below = tuple(f"{name}/" for name in (FILES if filters.place == CORE else [filters.place]))
        tests.append(lambda card: f"{card.file}/".startswith(below))
    if filters.area:
        tests.append(lambda card: card.area == filters.area)
    if filters.summary:
        wanted = {(card.id, card.file) for cards in by_layer.values() for card in cards}
        tests.append(lambda card: (card.id, card.file) in wanted)
    if tests:
        return lambda card: all(test(card) for test in tests)
    return None
