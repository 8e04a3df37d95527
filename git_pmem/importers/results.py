"""What an import reports of each item."""

from collections.abc import Iterable
from typing import NamedTuple

from git_pmem.entry.briefing import headline
from git_pmem.entry.collection import (
    Card,
    Located,
    card_of,
)
from git_pmem.entry.entry import Entry
from git_pmem.importers.follow import Left
from git_pmem.rules.credentials import redact
from git_pmem.store.snapshot import Snapshot
from git_pmem.words.similar import find_similar


class ItemResult(NamedTuple):
    source: str
    result: str  # imported, updated, retired, page, skipped, kept, forgotten or gone
    id: str | None = None
    page: str | None = None
    reason: str | None = None
    served: str | None = None  # the entry's line in a summary
    similar: str | None = None  # in a preview: what it nearly repeats or may oppose
    unsure: str | None = None  # why a person should look at it
    entry: Entry | None = None  # as it is stored
    was: str | None = None  # the line of the entry that it updates


def alike_by_id(new: list[Entry], now: Snapshot) -> dict[str, str]:
    """Say, by id, which new entries nearly repeat or may oppose another.

    Notes share their headings, so those are not compared.
    """
    if not new:
        return {}
    cards = [card_of(Located(entry, "", 0)) for entry in new]
    alike = find_similar(_without_headings(cards), _without_headings(now.catalogue.cards))
    return {key: found.about(key) for key, found in alike.items()}


def _without_headings(cards: Iterable[Card]) -> list[Card]:
    bare = []
    for card in cards:
        rest = card.conclusion.partition(": ")[2]
        bare.append(card._replace(conclusion=rest) if len(rest) > 20 else card)
    return bare


def served_line(entry: Entry) -> str:
    return headline(entry).removeprefix("- ").rstrip()


def result_of(left: Left) -> ItemResult:
    return ItemResult(redact(left.source), left.result, left.id, reason=redact(left.reason))
