"""What an entry says about the code, and so what can be checked."""

from typing import NamedTuple

from git_pmem.memory.citations import Citation, citations, symbols_of
from git_pmem.memory.digests import CONCLUSION, digests_of, subjects, text_digest
from git_pmem.memory.entry import Entry
from git_pmem.memory.labels import BAN_LABELS, label_of
from git_pmem.memory.mentions import mentions
from git_pmem.memory.paths import tied_paths


class Claims(NamedTuple):
    """It has only plain values, so that the index can keep it."""

    cited: list[tuple[str, str]]
    symbols: list[str]
    named: set[str]  # the identifiers and files in its text
    subjects: dict[str, str]  # what it should have digests of, each with its kind
    digests: dict[str, list[str]]
    has_evidence: bool  # for the conclusion as it now reads
    is_finished: bool
    is_standing_ban: bool  # a constraint with a `forbid`, or with no path

    @property
    def citations(self) -> list[Citation]:
        return [Citation(*each) for each in self.cited]

    @property
    def is_empty(self) -> bool:
        return not (self.cited or self.symbols or self.named or self.has_evidence)


def claims_of(entry: Entry) -> Claims:
    paths, digests = tied_paths(entry), digests_of(entry)
    without_bans = tuple(each for each in entry.details if label_of(each) not in BAN_LABELS)
    is_reworded = CONCLUSION in digests and text_digest(entry.conclusion) not in digests[CONCLUSION]
    return Claims(
        cited=[(each.path, each.place) for each in citations(entry)],
        symbols=symbols_of(entry),
        named=mentions(entry._replace(details=without_bans)).difference(paths),
        subjects=subjects(entry),
        digests=digests,
        has_evidence=entry.is_verified and not is_reworded,
        is_finished=entry.status in ("done", "resolved"),
        is_standing_ban=entry.kind == "constraint" and (entry.has_bans or not paths),
    )
