"""Entries that were imported before they had origins, when notes were cut and worded otherwise."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from git_pmem.entry.entry import Entry, is_link, label_of
from git_pmem.entry.origin import content_digest

_IMPORTED_ID = r"(?:.*-)?[0-9a-f]{6}(?:-\d+)?"
_CLAUSE_END = r"([:：](?:\s|$)|：|[.;!?](?:\s|$)|[。；！？]|\(\d+\)|[()（）…]|\s[—–/|]\s)"
_MOST = 0.8
_COMMON = 20  # a clause that more entries have leads to none of them


class Cover(NamedTuple):
    ids: list[str]
    is_whole: bool  # and not only most of the text


class FileText:
    def __init__(self, text: str) -> None:
        self.words = set(_words(text))

    def may_have(self, clause: str) -> bool:
        words = clause.split()
        return 2 * sum(word in self.words for word in words) > len(words)


class EarlierEntries:
    def __init__(self, entries: Iterable[Entry], page_text: Callable[[str], str]) -> None:
        self._by_content: dict[str, Entry] = {}
        self._by_clause: dict[str, list[Entry]] = defaultdict(list)
        self._texts: dict[str, str] = {}  # by id: its words, and those of its page
        for entry in entries:
            if re.fullmatch(_IMPORTED_ID, entry.id):
                self._by_content.setdefault(content_digest(entry), entry)
                lines = _lines(entry)
                for page in entry.values("page"):
                    lines += page_text(page).splitlines()
                self._texts[entry.id] = f" {' '.join(_words(' '.join(lines)))} "
                for clause in dict.fromkeys(_clauses(lines)):
                    self._by_clause[clause].append(entry)

    def __bool__(self) -> bool:
        return bool(self._texts)

    def same_as(self, entry: Entry) -> Entry | None:
        found = self._by_content.get(content_digest(entry))
        return found if found and found.says_same_as(entry._replace(id=found.id)) else None

    def covering(self, entry: Entry, file: FileText) -> Cover | None:
        """The entries that together hold a record's text, and could have come from its file."""
        # What the file lacks is the importer's own wording.
        clauses = [each for each in _clauses(_lines(entry)) if file.may_have(each)]
        ids: dict[str, None] = {}
        for clause in clauses:
            holders = self._by_clause.get(clause, [])
            for other in holders if len(holders) <= _COMMON else ():
                own = set(_words(other.conclusion))
                is_there = len(own & file.words) >= _MOST * len(own)
                if is_there and other.values("path") == entry.values("path"):
                    ids[other.id] = None
        held = "\n".join(self._texts[entry_id] for entry_id in ids)
        lacking = [clause for clause in clauses if f" {clause} " not in held]
        if not ids or len("".join(lacking)) > (1 - _MOST) * len("".join(clauses)):
            return None
        return Cover(list(ids), not lacking)


def _lines(entry: Entry) -> list[str]:
    details = [each for each in entry.details if not is_link(each) and label_of(each) != "page"]
    return [entry.conclusion, *details]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _clauses(lines: list[str]) -> list[str]:
    """What a text says, without its markup, headings and labels."""
    clauses = []
    for line in lines:
        parts = re.split(_CLAUSE_END, line)
        for text, end in zip(parts[::2], [*parts[1::2], ""], strict=True):
            if _words(text) and end.strip() not in (":", "：", "/"):
                clauses.append(" ".join(_words(text)))
    return clauses
