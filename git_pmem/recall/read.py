"""Reading entries, and the shape in which every lookup gives them back."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from git_pmem.entry.briefing import AnnotatedEntry, in_full
from git_pmem.entry.collection import Card, Located, Selection, card_of, unknown_id
from git_pmem.entry.entry import Entry
from git_pmem.entry.layout import reading_order
from git_pmem.entry.mentions import mentions
from git_pmem.entry.text import escape, some_of
from git_pmem.store.layers import Layer
from git_pmem.store.snapshot import Snapshot, first_with


class Found(NamedTuple):
    located: Located
    layer: Layer

    @property
    def entry(self) -> Entry:
        return self.located.entry

    @property
    def file(self) -> str:
        return self.layer.display(self.located.file)

    @property
    def line(self) -> int:
        return self.located.line

    @property
    def hash(self) -> str:
        return self.entry.hash

    def in_full(self) -> str:
        return in_full(self.entry, self.layer.marks)

    def as_json(self) -> dict[str, object]:
        return {**self.entry._asdict(), **_place_json(self)}


class Passage(NamedTuple):
    """A part of a page, which search finds beside entries."""

    page: str
    title: str
    lines: list[str]
    file: str
    line: int
    layer: Layer
    hash: str  # of the page

    def in_full(self) -> str:
        marks = "".join(f" [{mark}]" for mark in self.layer.marks)
        lines = [f"- [page] {self.page}: {self.title}{marks}"]
        lines += [f"  - {line}" for line in self.lines]
        return "".join(escape(line) + "\n" for line in lines)

    def as_json(self) -> dict[str, object]:
        """Return it as JSON with an entry's keys, so that programs can treat all results alike."""
        head = {"id": self.page, "date": "", "status": "active", "kind": "page"}
        return {**head, "conclusion": self.title, "details": self.lines, **_place_json(self)}


def _place_json(found: Found | Passage) -> dict[str, object]:
    return {"file": found.file, "line": found.line, "layer": found.layer.name, "hash": found.hash}


Result = TypeVar("Result", bound=Found | Passage, covariant=True)


class HistoryMatch(NamedTuple):
    commit: str
    restore: str  # the command


class Hit(NamedTuple, Generic[Result]):
    found: Result
    score: float = 0
    reasons: Sequence[str] = ()
    past: HistoryMatch | None = None  # for what only git still has
    doubts: Sequence[str] | None = None  # where it was checked against the code

    def as_json(self) -> dict[str, object]:
        ranking = {"score": round(self.score, 3), "reasons": self.reasons}
        ranking |= {} if self.doubts is None else {"doubts": self.doubts}
        return {**self.found.as_json(), **ranking, **(self.past._asdict() if self.past else {})}


def read(snapshots: Sequence[Snapshot], selection: Selection) -> list[Found]:
    """The first layer's selected entries.

    An id comes from the first layer that has it, and the entries of a path from all.
    """
    found = select(snapshots[0], selection)
    if selection.paths and not selection.ids:
        for later in snapshots[1:]:
            found += select(later, selection)
        return found
    for entry_id in dict.fromkeys(selection.ids):
        owner = _first_to_mention(snapshots, entry_id)
        if entry_id not in owner.catalogue:
            owner.catalogue.find(entry_id)  # raises, with the place that cannot be read
        if owner is not snapshots[0]:
            found += select(owner, selection._replace(ids=(entry_id,)))
    return found


def select(snapshot: Snapshot, selection: Selection) -> list[Found]:
    catalogue = snapshot.catalogue
    if selection.ids:
        copies = []
        for entry_id in set(selection.ids):
            copies += catalogue.copies(entry_id)
        located = sorted(copies, key=lambda copy: reading_order(copy.file, copy.line))
    else:
        files = [card.file for card in catalogue.cards if selection.may_match(card, card.file)]
        located = catalogue.entries_in(dict.fromkeys(files))
    return [Found(each, snapshot.layer) for each in located if selection.matches(each)]


def select_cards(snapshot: Snapshot, selection: Selection) -> list[Card]:
    """Return the cards of the selected entries. Files are opened only for a query."""
    if selection.query is not None:
        return [card_of(found.located) for found in select(snapshot, selection)]
    return [card for card in snapshot.catalogue.cards if selection.may_match(card, card.file)]


def checked(found: Sequence[Found]) -> list[AnnotatedEntry]:
    """Return the entries as agents are told them: with what the code says, and their memory."""
    items = [AnnotatedEntry(each.entry) for each in found]
    by_layer: dict[str, list[int]] = {}
    for number, each in enumerate(found):
        has_links = any(map(each.entry.values, ("path", "symbol", "verified")))
        if each.entry.is_live and (has_links or mentions(each.entry)):
            by_layer.setdefault(each.layer.name, []).append(number)
    for numbers in by_layer.values():
        from git_pmem.freshness.assess import assess

        layer, entries = found[numbers[0]].layer, [found[number].located for number in numbers]
        for number, assessment in zip(numbers, assess(layer, entries), strict=True):
            items[number] = assessment.annotated(found[number].entry)
    for number, each in enumerate(found):
        items[number] = items[number]._replace(notes=[*items[number].notes, *each.layer.marks])
    return items


def hidden_private_ids(snapshots: Sequence[Snapshot]) -> list[str]:
    team = [each for each in snapshots if each.layer.kind.place]
    hidden = set()
    for snapshot in snapshots:
        if snapshot.layer.is_private:
            for card in snapshot.catalogue.cards:
                if card.is_live and first_with(team, card.id):
                    hidden.add(card.id)
    return sorted(hidden)


def hidden_entries_notice(ids: list[str]) -> str:
    text = f"the project has entries that hide private ones of the same id ({len(ids):,}): "
    return text + f"{some_of(ids, 3)}; see `git pmem read --private`, and write yours under new ids"


def _first_to_mention(snapshots: Sequence[Snapshot], entry_id: str) -> Snapshot:
    for snapshot in snapshots:
        if snapshot.catalogue.mentions(entry_id):
            return snapshot
    snapshots[0].refuse(snapshots[0].unreadable.values())
    known: list[str] = []
    for snapshot in snapshots:
        known += snapshot.catalogue.ids
    raise unknown_id(entry_id, sorted(known))
