"""Where prose and entries stand after a merge.

An outline is a file's lines with each entry reduced to a token. Outlines merge as text, and where
that conflicts only because of entries, both sides' tokens are kept.
"""

import heapq
import re
from collections.abc import Callable, Collection, Container, Iterator
from typing import NamedTuple

from git_pmem.memory.merge.entry import ConflictError, pick
from git_pmem.memory.syntax.markdown import split_lines

# Base, ours, theirs and marker size, to the text in diff3 style and whether it is clean.
TextMerge = Callable[[str, str, str, int], tuple[str, bool]]

_TOKEN_MARK = "\ufdd0"  # a noncharacter: reserved for a program's own use
_MARKER_SIZE = 97  # unlike any marker that a file already has
_MARKER = re.compile(rf"(?m)^[<|=>]{{{_MARKER_SIZE}}}(?: \w+)?\r?\n")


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
    clean, *hunks = (split_lines(part) for part in _MARKER.split(merged))
    lines, clashes = clean, {}
    for start in range(0, len(hunks), 4):
        our_part, base_part, their_part, clean = hunks[start : start + 4]
        try:
            lines += _without_conflict(base_part, our_part, their_part, kept)
        except ConflictError:
            clash = Clash("".join(_prose(our_part)), "".join(_prose(their_part)))
            clashes[key := token("", -start)] = clash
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
