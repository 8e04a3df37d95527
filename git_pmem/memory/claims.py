"""What an entry says about the code, and so what can be checked."""

from typing import NamedTuple

from git_pmem.memory.citations import Citation, citations, symbol_word, symbols_of
from git_pmem.memory.entry import Entry
from git_pmem.memory.labels import BAN_LABELS, label_of
from git_pmem.memory.mentions import mentions
from git_pmem.memory.paths import excluded_paths, tied_paths


class Claims(NamedTuple):
    """What an entry says about the code. It has only plain values, so that it can be cached."""

    conclusion: str
    grounds: list[str]  # what its citations were made for: the evidence, or else the conclusion
    is_verified: bool
    is_standing_ban: bool  # a constraint with a `forbid`, or with no path
    cited: list[tuple[str, str]]
    excluded: list[str]
    symbols: list[str]
    symbol_words: set[str]
    names: set[str]  # those words, and the identifiers and files in its text

    @property
    def citations(self) -> list[Citation]:
        return [Citation(*each) for each in self.cited]


def claims_of(entry: Entry) -> Claims:
    symbols, paths = symbols_of(entry), tied_paths(entry)
    words = set(map(symbol_word, symbols))
    without_bans = tuple(each for each in entry.details if label_of(each) not in BAN_LABELS)
    return Claims(
        entry.conclusion,
        evidence_of(entry),
        entry.is_verified,
        entry.kind == "constraint" and (entry.has_bans or not paths),
        [(each.path, each.place) for each in citations(entry)],
        excluded_paths(entry),
        symbols,
        words,
        words | mentions(entry._replace(details=without_bans)).difference(paths),
    )


def evidence_of(entry: Entry) -> list[str]:
    return sorted(entry.values("verified")) or [entry.conclusion]
