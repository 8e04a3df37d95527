"""Telling the findings that a change brings from those that its base already has."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple

from git_pmem.memory.layout import CONFIG, holds_entries, is_page
from git_pmem.memory.rules.findings import WHOLE_FILE_RULES, Finding
from git_pmem.memory.syntax.markdown import split_lines
from git_pmem.store.snapshot import Snapshot

# The first number in the message of these is an amount. They are new only where it grows.
_AMOUNTS_OF_MEMORY = ("over-ceiling", "too-many-entries", "too-many-pages", "unread-library")
_AMOUNTS_OF_FILE = ("entry-too-long", "page-too-long", "free-form")
_ABOUT_TEXT = ("credential", "hidden-character")  # whichever entry the line belongs to
_NUMBER = re.compile(r"\d[\d,]*")
_PLACE = re.compile(r"(?<=\bline )\d+|(?<= at ).+:\d+$")


class _Mark(NamedTuple):
    """A finding without its place, which a change elsewhere can shift."""

    subject: tuple[str, ...]
    amount: int = 0


def split_by_age(
    before: Snapshot, known: Iterable[Finding], after: Snapshot, findings: list[Finding]
) -> tuple[list[Finding], list[Finding]]:
    """The new findings and the old. Each known one accounts for one at most."""
    known = list(known)
    unmatched = defaultdict[tuple[str, ...], list[tuple[str, int]]](list)
    for finding, mark in zip(known, _marks(before, known), strict=True):
        unmatched[mark.subject].append((finding.file, mark.amount))
    marks, old = _marks(after, findings), set[int]()
    for may_move in (False, True):  # of two that are alike, the one that stayed is the old one
        for number, (finding, mark) in enumerate(zip(findings, marks, strict=True)):
            if number in old:
                continue
            for file, amount in unmatched[mark.subject]:
                if (may_move or file == finding.file) and mark.amount <= amount:
                    unmatched[mark.subject].remove((file, amount))
                    old.add(number)
                    break
    new = [finding for number, finding in enumerate(findings) if number not in old]
    return new, [findings[number] for number in sorted(old)]


def _marks(snapshot: Snapshot, findings: list[Finding]) -> list[_Mark]:
    lines_of = cache(partial(_lines, snapshot))
    ids_of = cache(partial(_ids_by_line, snapshot))

    def mark(finding: Finding) -> _Mark:
        rule, file, line, message, _ = finding
        if rule in _AMOUNTS_OF_MEMORY:
            return _Mark((rule,), _amount(message))
        if rule in _AMOUNTS_OF_FILE:
            ids = sorted(ids_of(file).values()) if rule == "entry-too-long" else []
            return _Mark((rule, *(ids or [file])), _amount(message))
        if rule in WHOLE_FILE_RULES:
            return _Mark((rule, file))
        anchor = lines_of(file).get(line) or file
        if rule not in _ABOUT_TEXT:
            anchor = ids_of(file).get(line, anchor)
        return _Mark((rule, anchor, _PLACE.sub("", message)))

    return [mark(finding) for finding in findings]


def _lines(snapshot: Snapshot, name: str) -> dict[int, str]:
    if not (holds_entries(name) or is_page(name) or name == CONFIG):
        return {}
    lines = split_lines(snapshot.text(name).removeprefix("\ufeff"))
    return {number: line.strip() for number, line in enumerate(lines, start=1)}


def _ids_by_line(snapshot: Snapshot, name: str) -> dict[int, str]:
    blocks = snapshot.document(name).blocks if holds_entries(name) else ()
    return {block.line: block.entry.id for block in blocks if block.entry}


def _amount(message: str) -> int:
    found = _NUMBER.search(message)
    return int(found[0].replace(",", "")) if found else 0
