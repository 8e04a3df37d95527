"""Entries and free text as a model sees them. What keeps it from a dead end comes first."""

import re
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from git_pmem.memory.collection import Card
from git_pmem.memory.entry import Entry
from git_pmem.memory.labels import known_label, label_of
from git_pmem.memory.syntax.document import BOM
from git_pmem.memory.syntax.markdown import split_lines
from git_pmem.memory.text import count, inert, shell_word

UNCHECKED = "unchecked"
_HASH = r"(?=[a-f]*\d)[0-9a-f]{7,64}"
_OPAQUE = rf"\b(?:{_HASH}|[a-z]+-(?=[a-f]*\d)[0-9a-f]{{4,8}}|mx-[0-9a-f]{{6}})\b"
_CITED_COMMIT = rf" ?\(commit {_HASH}\)|,? (?:(?:in|at|by|since) )?commit {_HASH}\b"


class Briefed(NamedTuple):
    entry: Entry
    doubts: Sequence[str] = ()  # why it may no longer be true
    notes: Sequence[str] = ()  # what else the code shows


class Briefing(NamedTuple):
    text: str
    held: int  # how many of the items, from the first on


def brief(
    heading: str,
    items: Sequence[Briefed],
    max_chars: int,
    is_known: Callable[[str], bool] = lambda _: False,
) -> Briefing:
    """Conclusions go in first. Then the entries take turns to add a detail."""
    details = [_detail_lines(_for_a_prompt(item, is_known)) for item in items]
    heads = [_checked_headline(item) for item in items]
    whole = heading + "".join(h + "".join(lines) for h, lines in zip(heads, details, strict=True))
    if len(whole) <= max_chars:
        return Briefing(whole if items else "", len(items))

    room, held = max_chars - len(heading), 0
    for item, head, lines in zip(items, heads, details, strict=True):
        if (needed := len(head + _left_out(item.entry, len(lines)))) > room:
            break
        room, held = room - needed, held + 1
    kept: list[list[str]] = [[] for _ in range(held)]
    for turn in zip_longest(*details[:held], fillvalue=""):
        for lines, line in zip(kept, turn, strict=True):
            if line and len(line) <= room:
                lines.append(line)
                room -= len(line)
    text = "".join(
        heads[n] + "".join(lines) + _left_out(items[n].entry, len(details[n]) - len(lines))
        for n, lines in enumerate(kept)
    )
    return Briefing(heading + text if held else "", held)


def _checked_headline(item: Briefed) -> str:
    marks = [f"stale: {doubt}" for doubt in item.doubts] + list(item.notes)
    is_unchecked = any(note.startswith(UNCHECKED) for note in item.notes)
    return _line(item.entry, marks, is_in_doubt=bool(item.doubts) or is_unchecked)


def _for_a_prompt(item: Briefed, is_known: Callable[[str], bool]) -> Entry:
    """Without commit hashes, or other tools' ids, which a model can do nothing with."""
    entry, details = item.entry, []
    for detail in entry.details:
        if item.doubts and label_of(detail) == "verified":
            detail = f"earlier evidence: {detail.partition(': ')[2]}"
        label, value = label_of(detail), detail.partition(": ")[2]
        if label and not known_label(detail).is_link and re.search(_OPAQUE, value):
            useful = [part for part in value.split(", ") if not _leads_nowhere(part, is_known)]
            detail = f"{label}: {', '.join(useful)}" if useful else ""
        details.append(re.sub(_CITED_COMMIT, "", detail) if "commit" in detail else detail)
    return entry._replace(details=tuple(d for d in details if d and not d.endswith(":")))


def _leads_nowhere(part: str, is_known: Callable[[str], bool]) -> bool:
    match = re.fullmatch(rf"(?:\w+ )?(?:\w+:)?({_OPAQUE})", part)
    return match is not None and not is_known(match[1])


def in_full(entry: Entry) -> str:
    return headline(entry) + "".join(_detail_lines(entry))


def _detail_lines(entry: Entry) -> list[str]:
    details = sorted(entry.details, key=lambda detail: -known_label(detail).urgency)
    return [inert(f"  - {detail}") + "\n" for detail in details]


def _left_out(entry: Entry, number: int) -> str:
    command = f"git pmem read {shell_word(entry.id)}"
    return inert(f"  ({count(number, 'more detail')}: `{command}`)") + "\n" if number else ""


def headline(entry: Entry | Card, missing_path: str | None = None) -> str:
    marks = [f"stale: {missing_path} is missing"] if missing_path else []
    return _line(entry, marks, is_in_doubt=bool(marks))


def _line(entry: Entry | Card, marks: Sequence[str], *, is_in_doubt: bool) -> str:
    kind = entry.kind if entry.status == "active" else f"{entry.kind}, {entry.status}"
    kind += ", verified" if entry.is_verified and not is_in_doubt else ""
    ending = "".join(f" [{mark}]" for mark in marks)
    return inert(f"- [{kind}] {entry.id} ({entry.date}): {entry.conclusion}{ending}") + "\n"


def quoted(heading: str, text: str, max_chars: int, rest: str, of_text: int | None = None) -> str:
    """As much of the start as fits, and then `rest`, which says where to find more.

    `max_chars` bounds the result, and `of_text` what it takes from the text. Quoted, free text
    cannot pose as an entry, a heading or the end of a section.
    """
    text, taken = quotable(text), max(min(max_chars, of_text or max_chars), 0)
    lines = (line.rstrip() for line in split_lines(text[:taken]))
    body = "".join(f"> {inert(line)}\n" for line in lines if line)
    if len(text) <= taken and len(heading + body) <= max_chars:
        return heading + body if body else ""
    ending = f"…\n(Cut short: {inert(rest)})\n"
    room = max_chars - len(heading + ending)
    return heading + body[:room].rstrip("\n> ") + ending if room > 2 else ""


def quotable(text: str) -> str:
    """What counts toward a quotation's limit."""
    return text.removeprefix(BOM).replace("\r\n", "\n").strip()
