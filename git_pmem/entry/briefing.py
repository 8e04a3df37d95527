"""Entries and free text as a model sees them. What keeps it from a dead end comes first."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from git_pmem.entry.collection import Card
from git_pmem.entry.entry import Entry, known_label, label_of
from git_pmem.entry.hints import command
from git_pmem.entry.parse import BOM, split_lines
from git_pmem.entry.text import count, escape

_BOOKKEEPING = ("evidence", "relates-to")  # imported commits, tickets and cross-references


class AnnotatedEntry(NamedTuple):
    entry: Entry
    doubts: Sequence[str] = ()  # why it may no longer be true
    notes: Sequence[str] = ()  # what else the code shows, and the memory that it comes from
    is_whole: bool = True  # or else one line, which counts the details
    is_verified: bool = False  # only what was checked against the code is called so

    @property
    def details(self) -> list[str]:
        """The details to tell. In a stale entry, the evidence is marked as earlier."""
        details = []
        if self.is_whole:
            for detail in self.entry.without_digests.details:
                if self.doubts and label_of(detail) == "verified":
                    details.append(f"earlier evidence: {detail.partition(': ')[2]}")
                elif label_of(detail) not in _BOOKKEEPING:
                    details.append(detail)
        return details

    @property
    def untold(self) -> int:
        return len(self.entry.without_digests.details) - len(self.details)


class Briefing(NamedTuple):
    text: str
    held: int  # how many of the items, from the first on


def brief(heading: str, items: Sequence[AnnotatedEntry], max_chars: int) -> Briefing:
    """Format entries within `max_chars`.

    Conclusions go in first. Then the entries take turns to add a detail.
    """
    details = [_detail_lines(item.details) for item in items]
    heads = [_checked_headline(item) for item in items]
    whole = heading
    for head, lines in zip(heads, details, strict=True):
        whole += head + "".join(lines)
    if len(whole) <= max_chars:
        return Briefing(whole if items else "", len(items))

    room, held = max_chars - len(heading), 0
    for item, head, lines in zip(items, heads, details, strict=True):
        needed = len(head + _left_out(item.entry, len(lines)))
        if needed > room:
            break
        room, held = room - needed, held + 1
    kept: list[list[str]] = [[] for _ in range(held)]
    for turn in zip_longest(*details[:held], fillvalue=""):
        for lines, line in zip(kept, turn, strict=True):
            if line and len(line) <= room:
                lines.append(line)
                room -= len(line)
    text = ""
    for number, lines in enumerate(kept):
        untold = len(details[number]) - len(lines)
        text += heads[number] + "".join(lines) + _left_out(items[number].entry, untold)
    return Briefing(heading + text if held else "", held)


def line_marks(doubts: Sequence[str], notes: Sequence[str]) -> list[str]:
    return [*(f"stale: {doubt}" for doubt in doubts), *notes]


def in_full(entry: Entry, marks: Sequence[str] = ()) -> str:
    return headline(entry, marks) + "".join(_detail_lines(entry.without_digests.details))


def headline(entry: Entry | Card, marks: Sequence[str] = (), *, is_verified: bool = False) -> str:
    if entry.status == "active":
        kind = entry.kind
    else:
        kind = f"{entry.kind}, {entry.status}"
    kind += ", verified" if is_verified else ""
    ending = "".join(f" [{mark}]" for mark in marks)
    return escape(f"- [{kind}] {entry.id} ({entry.date}): {entry.conclusion}{ending}") + "\n"


def quoted(heading: str, text: str, max_chars: int, rest: str, of_text: int | None = None) -> str:
    """As much of the start as fits, and then `rest`, which says where to find more.

    `max_chars` bounds the result, and `of_text` what it takes from the text. Quoted, free text
    cannot pose as an entry, a heading or the end of a section.
    """
    text, taken = quotable(text), max(min(max_chars, of_text or max_chars), 0)
    body = ""
    for line in split_lines(text[:taken]):
        if line.strip():
            body += f"> {escape(line.rstrip())}\n"
    if len(text) <= taken and len(heading + body) <= max_chars:
        return heading + body if body else ""
    ending = f"…\n(Cut short: {escape(rest)})\n"
    room = max_chars - len(heading + ending)
    if room > 2:
        return heading + body[:room].rstrip("\n> ") + ending
    return ""


def quotable(text: str) -> str:
    """What counts toward a quotation's limit."""
    return text.removeprefix(BOM).replace("\r\n", "\n").strip()


def _checked_headline(item: AnnotatedEntry) -> str:
    marks = line_marks(item.doubts, item.notes)
    if item.untold:
        marks.append(f"+{count(item.untold, 'detail')}")
    return headline(item.entry, marks, is_verified=item.is_verified)


def _detail_lines(details: Sequence[str]) -> list[str]:
    details = sorted(details, key=lambda detail: -known_label(detail).urgency)
    return [escape(f"  - {detail}") + "\n" for detail in details]


def _left_out(entry: Entry, number: int) -> str:
    if number:
        read = command("read", entry.id)
        return escape(f"  ({count(number, 'more detail')}: `{read}`)") + "\n"
    return ""
