"""Assessing entries against the code. Recall, the summary, `stale` and review all ask here."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import partial

from git_pmem.errors import PmemError
from git_pmem.memory.citations import Citation, cited_lines, followed, spelled_lines
from git_pmem.memory.claims import Claims, claims_of
from git_pmem.memory.collection import Card, Located
from git_pmem.memory.entry import Entry
from git_pmem.memory.paths import fixed_part
from git_pmem.memory.text import checksum
from git_pmem.operations.freshness.assessment import (
    AGED,
    CHANGED,
    MISSING,
    MOVED,
    TOUCHED,
    Assessment,
    Sign,
)
from git_pmem.operations.freshness.baselines import Baselines
from git_pmem.operations.freshness.checkout import Checkout, UnknownError
from git_pmem.operations.freshness.gone import find_what_is_gone
from git_pmem.operations.freshness.names import NameFinder
from git_pmem.operations.freshness.origins import OriginFinder
from git_pmem.operations.freshness.renames import Renames
from git_pmem.operations.freshness.subject import EntryCheck
from git_pmem.operations.freshness.timeline import Timeline
from git_pmem.repo.attributes import ignore_rules, is_converted
from git_pmem.store.layer import Layer
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace


def assess(layer: Layer, entries: Sequence[Located]) -> list[Assessment]:
    """Check each entry against the code."""
    with closing(Checkout(layer.git)) as checkout:
        assessor = _Assessor(checkout, layer)
        return assessor.run([assessor.subject_of(each) for each in entries])


def assess_id(workspace: Workspace, layer_name: str, entry_id: str) -> dict[str, Assessment]:
    """Check each live copy of one entry against the code. The result is keyed by hash."""
    layer = workspace.layer(layer_name)
    live = [each for each in Snapshot(layer).catalogue.copies(entry_id) if each.entry.is_live]
    return dict(zip((each.entry.hash for each in live), assess(layer, live), strict=True))


def assess_all(snapshot: Snapshot) -> dict[str, Assessment]:
    """Check every live entry against the code, by id.

    This also tells which linked files merely changed.
    """
    firsts = {card.id: card for card in reversed(snapshot.catalogue.cards) if card.is_live}
    return assess_cards(snapshot, list(firsts.values())[::-1], with_touched=True)


def assess_cards(
    snapshot: Snapshot, cards: Sequence[Card], *, with_touched: bool = False
) -> dict[str, Assessment]:
    """Check these entries against the code, by id.

    A file is opened only for a version that is not in the cache.
    """
    checksums = dict(zip(snapshot.catalogue.ids, snapshot.catalogue.checksums, strict=True))
    with closing(Checkout(snapshot.layer.git)) as checkout:
        assessor = _Assessor(checkout, snapshot.layer, with_touched=with_touched)
        subjects = [
            assessor.subject(
                card.id, card.file, checksums[card.id], partial(_opened, snapshot, card)
            )
            for card in cards
        ]
        return {card.id: each for card, each in zip(cards, assessor.run(subjects), strict=True)}


def _opened(snapshot: Snapshot, card: Card) -> Entry:
    copies = [each for each in snapshot.catalogue.copies(card.id) if each.entry.is_live]
    return copies[0].entry if copies else Entry(*card[:5])  # someone has just changed the file


class _Assessor:
    def __init__(self, checkout: Checkout, layer: Layer, *, with_touched: bool = False) -> None:
        self._checkout, self._layer, self._with_touched = checkout, layer, with_touched
        timeline = Timeline(checkout)
        self._origins = OriginFinder(checkout, timeline, has_history=layer.is_committed)
        self._renames = Renames(checkout, timeline)
        self._baselines = Baselines(checkout, layer)
        self._ignored: set[str] = set()

    def subject_of(self, located: Located) -> EntryCheck:
        entry = located.entry
        origins = partial(
            self._origins.of, entry.id, located.file, checksum(entry.text), lambda: entry
        )
        return EntryCheck(entry.id, claims_of(entry), origins)

    def subject(
        self, entry_id: str, file: str, version: int, entry: Callable[[], Entry]
    ) -> EntryCheck:
        key = "claims", entry_id, version
        claims = Claims._make(
            self._checkout.lasting.remember(key, lambda: tuple(claims_of(entry())))
        )
        return EntryCheck(
            entry_id, claims, partial(self._origins.of, entry_id, file, version, entry)
        )

    def run(self, subjects: list[EntryCheck]) -> list[Assessment]:
        if not self._layer.is_about_this_code:
            return [Assessment([], each.claims.is_verified) for each in subjects]
        if self._with_touched and not self._checkout.at_head.get("prefetched"):
            self._prefetch(subjects)
            self._checkout.at_head.put("prefetched", True)
        self._note_ignored(subjects)
        for subject in subjects:
            for citation in subject.claims.citations:
                with subject.unchecked_on_failure():
                    self._check_citation(subject, citation)
            with subject.unchecked_on_failure():
                self._check_conclusion(subject)
        find_what_is_gone(NameFinder(self._checkout), subjects)
        return [subject.assessment() for subject in subjects]

    def _note_ignored(self, subjects: list[EntryCheck]) -> None:
        """Record which of the missing paths git ignores.

        Other checkouts may well have a file that git ignores.
        """
        paths = {path for subject in subjects for path, _ in subject.claims.cited}
        absent = sorted(path for path in paths if not self._checkout.disk.has(path))
        if absent and self._checkout.is_repository:
            with suppress(PmemError):
                self._ignored.update(ignore_rules(self._checkout.git, absent))

    def _prefetch(self, subjects: list[EntryCheck]) -> None:
        with suppress(PmemError):  # each entry will then meet it, and be unchecked
            origins = [
                o for s in subjects if s.claims.citations for o in s.origins.citations.values()
            ]
            self._checkout.prefetch(
                (commit, fixed_part(origin.citation.path))
                for origin in origins
                if origin.commit
                for commit in (origin.commit, self._checkout.head)
            )

    def _check_citation(self, subject: EntryCheck, citation: Citation) -> None:
        now = citation
        if not self._checkout.has(citation.path):
            now = citation._replace(path=self._renames.destination(citation.path))
        if not now.path and citation.path in self._ignored:
            raise UnknownError(f"git ignores {citation.path}, and this checkout lacks it")
        if not now.path:
            subject.signs.append(Sign(MISSING, citation))
            return
        subject.has_something_left = True
        if citation.lines or subject.claims.is_verified:
            with subject.unchecked_on_failure():
                now = self._compare(subject, citation, now)
        if now != citation:
            subject.signs.append(Sign(MOVED, citation, now))
        with suppress(PmemError):
            if self._with_touched and self._has_changed(subject, citation, now):
                subject.signs.append(Sign(TOUCHED, citation))

    def _compare(self, subject: EntryCheck, citation: Citation, now: Citation) -> Citation:
        """Notes what has become of the cited content, and returns where that is."""
        checkout, origin = self._checkout, subject.origins.citations[str(citation)]
        then = self._baselines.lines(subject.id, subject.claims.grounds, citation, origin)
        text, lines = checkout.text(now.path), citation.lines
        if then and text is not None:
            if lines and (moved := followed(then, lines, text)):
                return now if moved == lines else now._replace(place=spelled_lines(moved))
            if cited_lines(text, None).checksum == then.checksum:
                return now
            if not origin.commit or not is_converted(checkout.git, now.path):
                kind = CHANGED if then.cited else AGED
                subject.signs.append(Sign(kind, citation, now, then=then))
                return now

        # The texts cannot be compared, but git may know that nothing has changed.
        if origin.commit:
            may_have_changed = self._has_changed(subject, citation, now)
        else:
            may_have_changed = text is None and bool(then or lines)
        if may_have_changed and lines:
            raise UnknownError(f"the lines of {now.path} could not be compared")
        if may_have_changed:
            subject.signs.append(Sign(AGED, citation))
        return now

    def _has_changed(self, subject: EntryCheck, citation: Citation, now: Citation) -> bool:
        origin = subject.origins.citations[str(citation)]
        if not origin.commit:
            return False
        paths = origin.citation.path, now.path
        return self._checkout.has_changed(origin.commit, *paths, subject.claims.excluded)

    def _check_conclusion(self, subject: EntryCheck) -> None:
        """Mark the evidence as aged if the conclusion has changed since it was given."""
        claims = subject.claims
        if claims.is_verified:
            then = self._baselines.conclusion(subject.id, claims.grounds, subject.origins.evidence)
            if then != claims.conclusion:
                subject.signs.append(Sign(AGED))
