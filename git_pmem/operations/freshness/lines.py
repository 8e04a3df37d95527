"""Entries' lines in a summary, with what the code says of them.

A summary must be quick, so an entry is assessed only if that could take it out of the start text,
or if it has evidence or a missing path. Any other line claims nothing.
"""

from collections.abc import Iterable

from git_pmem.memory.collection import Card
from git_pmem.memory.layout import FILES
from git_pmem.memory.paths import is_glob
from git_pmem.memory.prompt.briefing import headline
from git_pmem.operations.freshness.disk import Disk
from git_pmem.store.snapshot import Snapshot


class CheckedLines:
    def __init__(self, snapshot: Snapshot, *, is_start_text: bool) -> None:
        self._snapshot, self._is_start_text = snapshot, is_start_text
        self._disk = Disk(snapshot.layer.git.directory)
        self._unchecked: dict[str, Card] = {}
        self._lines: dict[str, str] = {}

    def __call__(self, card: Card) -> str:
        """Return an entry's line, or an empty string if the start text leaves it out."""
        if card.id in self._lines:
            return self._lines[card.id]
        self._unchecked.setdefault(card.id, card)
        return headline(card, self._snapshot.layer.marks)

    def check(self, ids: Iterable[str]) -> int:
        """Assesses these entries, and returns how many of their lines change."""
        snapshot = self._snapshot
        cards = [self._unchecked.pop(each) for each in ids if each in self._unchecked]
        cards = [card for card in cards if card.id not in self._lines and self._is_worth_it(card)]
        if not cards or snapshot.source is not snapshot.layer.folder:
            return 0
        from git_pmem.operations.freshness.assess import assess_cards

        assessments, changed = assess_cards(snapshot, cards), 0
        for card in cards:
            found = assessments[card.id]
            marks = snapshot.layer.marks
            line = headline(card, found.marks + marks, is_verified=found.is_verified)
            if found.is_all_gone and self._may_drop(card.file) and not found.is_standing_ban:
                line = ""
            self._lines[card.id] = line
            changed += line != headline(card, marks)
        return changed

    def _is_worth_it(self, card: Card) -> bool:
        if card.is_verified or not self._snapshot.layer.is_about_this_code:
            return card.is_verified
        if card.paths:
            may_match_nothing = self._may_drop(card.file) and all(map(is_glob, card.paths))
            return may_match_nothing or not all(map(self._disk.has, card.paths))
        return self._may_drop(card.file) and card.kind != "constraint"

    def _may_drop(self, file: str) -> bool:
        is_pinned = file in FILES and self._snapshot.has_library
        return self._is_start_text and not is_pinned
