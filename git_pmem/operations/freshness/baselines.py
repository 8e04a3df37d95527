"""The code that an entry vouched for: as this user's write recorded it, or as a commit has it."""

import time
from collections.abc import Iterable, Sequence
from contextlib import closing

from git_pmem.errors import UnreadableFileError
from git_pmem.memory.citations import Citation, CitedLines, citations, cited_lines, renamed_citation
from git_pmem.memory.claims import evidence_of
from git_pmem.memory.entry import Entry
from git_pmem.operations.freshness.checkout import Checkout, UnknownError
from git_pmem.operations.freshness.origins import Origin, vouches_alike
from git_pmem.repo import code, walk
from git_pmem.store.layer import Layer
from git_pmem.store.state.records import WriteRecord, WriteRecords


class Baselines:
    def __init__(self, checkout: Checkout, layer: Layer) -> None:
        self._checkout, self._is_committed = checkout, layer.is_committed
        self._records = WriteRecords(checkout.root, layer.name)

    def conclusion(self, entry_id: str, grounds: Sequence[str], origin: Origin) -> str:
        """What the entry said when its newest evidence was given."""
        records = self._recorded(entry_id, "", grounds, origin)
        if not records:
            self._require_history(origin)
        return records[-1].conclusion if records else origin.text

    def lines(
        self, entry_id: str, grounds: Sequence[str], citation: Citation, origin: Origin
    ) -> CitedLines | None:
        """Return the cited lines as they were.

        None for a folder, an unreadable file, or an entry just typed by hand.
        """
        then = origin.citation
        recorded = [each.lines for each in self._recorded(entry_id, str(then), grounds, origin)]
        recorded = recorded or [
            e.lines for e in self._recorded(entry_id, str(citation), grounds, origin)
        ]
        if not origin.commit:
            return recorded[-1] if recorded else None
        if not any(recorded):
            self._require_history(origin)
        committed = self._in_commit(origin.commit, then)
        if committed in recorded or not any(recorded):
            return committed
        return recorded[-1]

    def record(self, old: Entry | None, new: Entry) -> None:
        """Notes the code behind each citation that a write adds or renews."""
        checkout, grounds = self._checkout, evidence_of(new)

        def now(citation: str, lines: CitedLines | None) -> WriteRecord:
            moment = checkout.root, checkout.head, time.time()
            return WriteRecord(citation, grounds, new.conclusion, lines, *moment)

        is_renewed = old is None or not vouches_alike(old, new)
        records = [now("", None)] if is_renewed and new.is_verified else []
        for citation in (each for each in citations(new) if each.lines or new.is_verified):
            if old and not is_renewed:
                if citation in citations(old):
                    continue
                if earlier := renamed_citation(
                    citation, old, new, lambda p: not checkout.disk.has(p)
                ):
                    same = (
                        each for each in self._records.of(new.id) if each.citation == str(earlier)
                    )
                    records += [each._replace(citation=str(citation)) for each in same]
                    continue
            text = checkout.text(citation.path)
            records.append(
                now(str(citation), None if text is None else cited_lines(text, citation.lines))
            )
        if records:
            self._records.add(new.id, records)

    def _recorded(
        self, entry_id: str, citation: str, grounds: Sequence[str], origin: Origin
    ) -> list[WriteRecord]:
        """Return the records of the write that led to the commit, and not of a like write on
        another branch.
        """
        records = [
            record
            for record in self._records.of(entry_id)
            if record.citation == citation and record.grounds == list(grounds)
        ]
        if origin.commit:
            return [record for record in records if self._led_to(record, origin)]
        return [r for r in records if r.checkout == self._checkout.root or not self._is_committed]

    def _led_to(self, record: WriteRecord, origin: Origin) -> bool:
        if record.time >= origin.time + 1 or record.head == origin.commit:
            return False
        return not record.head or self._checkout.lasting.remember(
            ("ancestor", record.head, origin.commit),
            lambda: walk.is_ancestor(self._checkout.git, record.head, origin.commit),
        )

    def _require_history(self, origin: Origin) -> None:
        if origin.commit in self._checkout.shallow_ends:
            raise UnknownError("this clone lacks the history to compare with")

    def _in_commit(self, commit: str, citation: Citation) -> CitedLines | None:
        checkout = self._checkout

        def find() -> tuple[object, ...]:
            try:
                text = code.decoded_source(checkout.objects.blob(blob))
            except UnreadableFileError:
                return ()
            return tuple(cited_lines(text, citation.lines))

        if checkout.text(citation.path) is None and checkout.disk.has(citation.path):
            return None  # a folder, or a file too large to compare
        if not (blob := checkout.object_id(commit, citation.path)):
            return None
        fields = checkout.lasting.remember(("lines", blob, citation.place), find)
        return CitedLines._make(fields) if fields else None


def record_writes(layer: Layer, pairs: Iterable[tuple[Entry | None, Entry]]) -> None:
    """Record the code that a write's entries cite, given each entry as it was and as it is."""
    with closing(Checkout(layer.git)) as checkout:
        baselines = Baselines(checkout, layer)
        for old, new in pairs:
            baselines.record(old, new)
