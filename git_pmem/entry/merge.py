"""Three versions of a file, merged entry by entry, and their prose as text.

An outline is a file's lines with each entry reduced to a token. Outlines merge as text, and where
that conflicts only because of entries, both sides' tokens are kept.
"""

import heapq
import re
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterator
from typing import NamedTuple, TypeVar

from git_pmem.entry.capacity import is_coarsened
from git_pmem.entry.claims import Citation, citations, digests_of, with_digests
from git_pmem.entry.edit import render
from git_pmem.entry.entry import Entry, label_of
from git_pmem.entry.parse import Block, Document, indent_of, parse, split_lines
from git_pmem.entry.reach import bans_of, places_of

Value = TypeVar("Value")

# Base, ours, theirs and marker size, to the text in diff3 style and whether it is clean.
TextMerge = Callable[[str, str, str, int], tuple[str, bool]]

_TOKEN_MARK = "\ufdd0"  # a noncharacter: reserved for a program's own use
_MARKER_SIZE = 97  # unlike any marker that a file already has
_MARKER = re.compile(rf"(?m)^[<|=>]{{{_MARKER_SIZE}}}(?: \w+)?\r?\n")


class ConflictError(Exception):
    """Both sides changed the same thing, so a person must choose."""


def pick(base: Value, ours: Value, theirs: Value) -> Value:
    """Return the side that changed, or raise ConflictError if both did."""
    if ours == base:
        return theirs
    if theirs in (base, ours):
        return ours
    raise ConflictError


def merge_entry(base: Entry | None, ours: Entry | None, theirs: Entry | None) -> Entry | None:
    """Merge the three versions of one entry. None stands for an entry that is not there."""
    if base in (ours, theirs) or ours == theirs:
        return pick(base, ours, theirs)
    if ours is None or theirs is None:
        survivor = ours or theirs
        if base and survivor:
            old, new = base.without_digests, survivor.without_digests
            if old == new or is_coarsened(old, new):  # which adds nothing to lose
                return None
        raise ConflictError
    older, newer = sorted((ours, theirs))  # the same, whichever side is ours
    if base is None:
        pick(None, older.without_digests._replace(date=newer.date), newer.without_digests)
        return newer._replace(details=tuple(dict.fromkeys(newer.details + older.details)))
    for coarsened, other in ((older, newer), (newer, older)):
        if other.is_protected and is_coarsened(base, coarsened):  # reopened, it needs its details
            return other
    merged = Entry(
        base.id,
        older.date if newer.date == base.date else newer.date,
        pick(base.status, older.status, newer.status),
        pick(base.kind, older.kind, newer.kind),
        pick(base.conclusion, older.conclusion, newer.conclusion),
        _merge_details(base.details, older.details, _renumbered(base, newer, older)),
    )
    if _upsets_a_ban(base, older, newer, merged):
        raise ConflictError
    return with_digests(merged, digests_of(merged))


def _upsets_a_ban(base: Entry, one: Entry, other: Entry, merged: Entry) -> bool:
    """Whether two edits together switch off, spread or narrow a ban, as neither side meant."""
    enforcing = [side for side in (one, other) if side.is_enforced]
    is_everywhere = "." in places_of(merged)
    for side in enforcing:
        is_new = not base.is_enforced or not set(bans_of(side)) <= set(bans_of(base))
        if is_new and (not merged.is_enforced or is_everywhere != ("." in places_of(side))):
            return True
    if not merged.is_enforced:
        return False
    return not any(is_everywhere == ("." in places_of(side)) for side in enforcing)


def _renumbered(base: Entry, entry: Entry, other: Entry) -> tuple[str, ...]:
    """The entry's details, with the other side's line numbers where both followed a citation.

    Each side keeps its digest, by which the lines are found in the merged code.
    """
    details = list(entry.details)
    for old in citations(base):
        own, theirs = _successors(old, base, entry), _successors(old, base, other)
        if len(own) == len(theirs) == 1 and str(own[0]) in digests_of(entry):
            for number, detail in enumerate(details):
                if detail == f"path: {own[0]}" or detail.startswith(f"digest: {own[0]} "):
                    details[number] = detail.replace(str(own[0]), str(theirs[0]), 1)
    return tuple(details)


def _successors(old: Citation, base: Entry, side: Entry) -> list[Citation]:
    if not old.lines or old in citations(side):
        return []
    added = [each for each in citations(side) if each not in citations(base)]
    return [each for each in added if each.path == old.path and each.lines]


def _merge_details(
    base: tuple[str, ...], older: tuple[str, ...], newer: tuple[str, ...]
) -> tuple[str, ...]:
    if base in (older, newer):
        return pick(base, older, newer)
    replaced = set(base) - set(older) - set(newer)
    for label in set(map(label_of, replaced)) - {"verified", "digest"}:  # both can hold
        one = {detail for detail in older if label_of(detail) == label} - set(base)
        other = {detail for detail in newer if label_of(detail) == label} - set(base)
        if one - other and other - one:  # each side rewrote the line in its own way
            raise ConflictError
    removed = set(base) - (set(older) & set(newer))
    return tuple(detail for detail in dict.fromkeys(older + newer) if detail not in removed)


class Clash(NamedTuple):
    ours: str
    theirs: str

    def marked(self, size: int, newline: str) -> str:
        start, middle, end = f"{'<' * size} ours", "=" * size, f"{'>' * size} theirs"
        return f"{start}{newline}{self.ours}{middle}{newline}{self.theirs}{end}{newline}"


def token(entry_id: str, copy: int) -> str:
    """Make the placeholder that stands for an entry in an outline. Tokens sort as their ids do."""
    return f"{_TOKEN_MARK}{entry_id.casefold()} {entry_id} {copy}\n"


def merge_outlines(
    base: list[str], ours: list[str], theirs: list[str], kept: Collection[str], text: TextMerge
) -> list[str | Clash]:
    """The merged outline, with each of the `kept` tokens once and no other."""
    merged, _ = text("".join(base), "".join(ours), "".join(theirs), _MARKER_SIZE)
    clean, *hunks = [split_lines(part) for part in _MARKER.split(merged)]
    lines, clashes = clean, {}
    for start in range(0, len(hunks), 4):
        our_part, base_part, their_part, clean = hunks[start : start + 4]
        try:
            lines += _without_conflict(base_part, our_part, their_part, kept)
        except ConflictError:
            clash = Clash("".join(_prose(our_part)), "".join(_prose(their_part)))
            key = token("", -start)
            clashes[key] = clash
            lines += [key, *filter(_is_token, our_part + their_part)]
        lines += clean
    for side in sorted((ours, theirs)):  # brings back what one side deleted and the other edited
        lines = _woven(lines, side, kept)
    return [clashes.get(line, line) for line in _once_each(lines, {*kept, *clashes})]


def _without_conflict(
    base: list[str], ours: list[str], theirs: list[str], kept: Container[str]
) -> list[str]:
    sides = sorted((ours, theirs))
    wording = pick(*map(_wording, (base, *sides)))
    frame, other = sides if _wording(sides[0]) == wording else sides[::-1]
    return _woven(frame, other, kept)


def _woven(frame: list[str], other: list[str], kept: Container[str]) -> list[str]:
    """`frame`, and the tokens that only `other` has, each after what it follows there."""
    ends = {line: index + 1 for index, line in enumerate(frame) if line.strip()}
    additions: dict[int, list[str]] = {}
    slot = 0
    for line in other:
        is_prose = not _is_token(line)
        if line in ends:
            slot = ends[line]
        elif line in kept:
            additions.setdefault(slot, []).append(line)
        elif is_prose and line.strip() and slot < len(frame) and not _is_token(frame[slot]):
            slot += 1  # past the line that took its place
        elif not line.strip() and slot < len(frame) and not frame[slot].strip():
            slot += 1

    woven, known, done = [], set(other), 0
    for slot in sorted(additions):
        start = end = max(slot, done)
        while end < len(frame) and _is_token(frame[end]) and frame[end] not in known:
            end += 1
        woven += [*frame[done:start], *heapq.merge(frame[start:end], additions[slot])]
        done = end
    return woven + frame[done:]


def _once_each(lines: list[str], tokens: set[str]) -> Iterator[str]:
    for line in lines:
        if line in tokens or not _is_token(line):
            tokens.discard(line)
            yield line


def _is_token(line: str) -> bool:
    return line.startswith(_TOKEN_MARK)


def _prose(lines: list[str]) -> list[str]:
    return [line for line in lines if not _is_token(line)]


def _wording(lines: list[str]) -> list[str]:
    """Return the lines that count when outlines are compared.

    Blank lines come and go with entries, so they never make a conflict.
    """
    return [line for line in _prose(lines) if line.strip()]


def holds_token_mark(text: str) -> bool:
    return _TOKEN_MARK in text or _MARKER.search(text) is not None


class Merged(NamedTuple):
    text: str
    is_clean: bool


class _Version(NamedTuple):
    outline: list[str]  # the lines of prose, and a token for each entry
    blocks: dict[str, Block]  # by token


def merge(base: str, ours: str, theirs: str, merge_text: TextMerge, marker_size: int = 7) -> Merged:
    if base in (ours, theirs) or ours == theirs:
        return Merged(pick(base, ours, theirs), True)
    if any(map(holds_token_mark, (base, ours, theirs))):
        return Merged(*merge_text(base, ours, theirs, marker_size))
    documents = [parse(text) for text in (base, ours, theirs)]
    newline = pick(*(document.newline for document in documents))
    versions = [_version(document, newline) for document in documents]

    settled: dict[str, str | Clash] = {}
    for key in {*versions[0].blocks, *versions[1].blocks, *versions[2].blocks}:
        blocks = [version.blocks.get(key) for version in versions]
        result = _settle(*blocks, newline=newline)
        if result:
            settled[key] = result
    old, our, their = [version.outline for version in versions]
    outline = merge_outlines(old, our, their, settled.keys(), merge_text)
    has_clash = False
    text = pick(*(document.bom for document in documents))
    for line in outline:
        part = line if isinstance(line, Clash) else settled.get(line, line)
        if isinstance(part, Clash):
            has_clash = True
            text += part.marked(marker_size, newline)
        else:
            text += part
    if has_clash:
        return Merged(text, False)
    intended = _entries_of(outline, settled)
    merged, sides = parse(text), _with_attached(documents[1]) | _with_attached(documents[2])
    # Say, one side put a fence where the other added entries.
    if merged.entries != intended or not _with_attached(merged) <= sides:
        return Merged(*merge_text(base, ours, theirs, marker_size))
    if not pick(*(side.endswith("\n") or not side for side in (base, ours, theirs))):
        text = text.removesuffix(newline)
    return Merged(text, True)


def _with_attached(document: Document) -> set[str]:
    lines = {problem.follows for problem in document.problems}
    return {block.entry.id for block in document.blocks if block.entry and block.line in lines}


def _version(document: Document, newline: str) -> _Version:
    version, copies, own_newline = _Version([], {}), Counter[str](), document.newline
    for block in document.blocks:
        text = block.text.replace(own_newline, newline)
        text += "" if text.endswith("\n") else newline
        if block.entry:
            copies[block.entry.id] += 1
            key = token(block.entry.id, copies[block.entry.id])
            version.blocks[key] = block._replace(text=text)
        version.outline.extend([key] if block.entry else split_lines(text))
    return version


def _entries_of(outline: list[str | Clash], settled: dict[str, str | Clash]) -> list[Entry]:
    entries = []
    for part in outline:
        if isinstance(part, str) and part in settled:
            entries += parse(str(settled[part])).entries
    return entries


def _settle(*blocks: Block | None, newline: str) -> str | Clash:
    """The entry's text, which is empty if it is gone."""
    base, ours, theirs = [block.text if block else "" for block in blocks]
    try:
        entry = merge_entry(*(block and block.entry for block in blocks))
    except ConflictError:
        return Clash(ours, theirs)
    if entry is None:
        return ""
    as_typed = [block.text for block in blocks[1:] if block and block.entry == entry]
    as_typed.sort(key=lambda text: (text == base, text))
    if as_typed:
        return as_typed[0]
    return render(entry, newline, indent_of(base))
