"""Entries that were imported before they had origins, when notes were cut and worded otherwise."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from git_pmem.entry.entry import Entry, is_link
from git_pmem.entry.origin import content_digest

_IMPORTED_ID = r"(?:.*-)?[0-9a-f]{6}(?:-\d+)?"
_CLAUSE_END = r"([:：](?:\s|$)|：|[.;!?](?:\s|$)|[。；！？]|\(\d+\)|\s[—–/|]\s)"
_MOST = 0.8
_COMMON = 20  # a clause that more entries have leads to none of them


class Cover(NamedTuple):
    ids: list[str]
    is_whole: bool  # and not only most of the text


class EarlierEntries:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._by_content: dict[str, Entry] = {}
        self._by_clause: dict[str, list[Entry]] = defaultdict(list)
        self._words: dict[str, set[str]] = {}
        for entry in entries:
            if re.fullmatch(_IMPORTED_ID, entry.id):
                self._by_content.setdefault(content_digest(entry), entry)
                self._words[entry.id] = set(_words(" ".join([entry.conclusion, *entry.details])))
                for clause in dict.fromkeys(_clauses(entry)):
                    self._by_clause[clause].append(entry)

    def __bool__(self) -> bool:
        return bool(self._words)

    def same_as(self, entry: Entry) -> Entry | None:
        found = self._by_content.get(content_digest(entry))
        return found if found and found.says_same_as(entry._replace(id=found.id)) else None

    def covering(self, entry: Entry, file_words: set[str]) -> Cover | None:
        """The entries that together hold a record's text, and could have come from its file."""
        clauses = _clauses(entry)
        ids: dict[str, None] = {}
        for clause in clauses:
            holders = self._by_clause.get(clause, [])
            for other in holders if len(holders) <= _COMMON else ():
                own = set(_words(other.conclusion))
                is_there = len(own & file_words) >= _MOST * len(own)
                if is_there and other.values("path") == entry.values("path"):
                    ids[other.id] = None
        held: set[str] = set()
        for entry_id in ids:
            held |= self._words[entry_id]
        lacking = [clause for clause in clauses if not held.issuperset(clause.split())]
        if not ids or len("".join(lacking)) > (1 - _MOST) * len("".join(clauses)):
            return None
        return Cover(list(ids), not lacking)


def words_in(text: str) -> set[str]:
    return set(_words(text))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _clauses(entry: Entry) -> list[str]:
    """What an entry says, without its markup, headings and labels."""
    clauses = []
    for line in [entry.conclusion, *entry.details]:
        if is_link(line) or line.startswith("page: "):
            continue
        parts = re.split(_CLAUSE_END, line)
        for text, end in zip(parts[::2], [*parts[1::2], ""], strict=True):
            if _words(text) and end.strip() not in (":", "：", "/"):
                clauses.append(" ".join(_words(text)))
    return clauses
