"""Entries' lines in a summary, with what the code says of them."""

from collections.abc import Iterable

from git_pmem.memory.collection import Card
from git_pmem.memory.layout import FILES
from git_pmem.memory.prompt.briefing import headline
from git_pmem.store.snapshot import Snapshot


class CheckedLines:
    """Only the entries that a summary has chosen are assessed."""

    def __init__(self, snapshot: Snapshot, *, is_start_text: bool) -> None:
        self._snapshot, self._is_start_text = snapshot, is_start_text
        self._unchecked: dict[str, Card] = {}
        self._lines: dict[str, str] = {}

    def __call__(self, card: Card) -> str:
        """Return an entry's line, or an empty string if the start text leaves it out."""
        if card.id in self._lines:
            return self._lines[card.id]
        self._unchecked.setdefault(card.id, card)
        return headline(card, self._snapshot.layer.marks)

    def check(self, ids: Iterable[str]) -> int:
        """Assess these entries, and return how many of their lines change."""
        snapshot, marks = self._snapshot, self._snapshot.layer.marks
        cards = [self._unchecked.pop(each) for each in ids if each in self._unchecked]
        cards = [card for card in cards if not snapshot.catalogue.claims(card)[1].is_empty]
        if not cards or snapshot.source is not snapshot.layer.folder:
            return 0
        from git_pmem.operations.freshness.assess import assess_cards

        assessments, changed = assess_cards(snapshot, cards), 0
        for card in cards:
            found = assessments[card.id]
            line = headline(card, found.marks + marks, is_verified=found.is_verified)
            is_pinned = card.file in FILES and snapshot.has_library
            if (
                found.is_all_gone
                and self._is_start_text
                and not (is_pinned or found.is_standing_ban)
            ):
                line = ""
            self._lines[card.id] = line
            changed += line != headline(card, marks)
        return changed
