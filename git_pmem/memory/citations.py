"""What an entry cites of a file, and whether that is still there."""

import re
from collections.abc import Callable
from typing import NamedTuple

from git_pmem.memory.entry import Entry
from git_pmem.memory.paths import is_exclusion, split_path, tied_paths, tied_symbols
from git_pmem.memory.text import checksum

_MAX_CITED_LINES = 400


class Citation(NamedTuple):
    path: str
    place: str  # such as `:12-20` or `::acquire`, or nothing

    @property
    def lines(self) -> range | None:
        """Counted from 1. In `:12:5`, the second number is a column."""
        if not (match := re.match(r"(?::|#L)(\d{1,9})(?:-L?(\d{1,9}))?", self.place)):
            return None
        first, last = sorted((int(match[1]), int(match[2] or match[1])))
        return range(max(first, 1), last + 1)

    @property
    def symbol(self) -> str:
        if self.place.startswith("::"):
            return self.place.rpartition("::")[2]
        return ""

    def __str__(self) -> str:
        return self.path + self.place


class CitedLines(NamedTuple):
    """What a file held when an entry cited it."""

    checksum: int  # of the whole file
    cited: list[str]
    copies: int  # of the cited lines, in the whole file
    surroundings: list[str]  # the cited lines, with the one before and the one after
    lines_above: int = 0  # among those: none at the top of a file


def citations(entry: Entry) -> list[Citation]:
    inside = set(tied_paths(entry))
    found = (
        Citation(*split_path(value)) for value in entry.values("path") if not is_exclusion(value)
    )
    return list(dict.fromkeys(each for each in found if each.path in inside))


def renamed_citation(
    citation: Citation, old: Entry, new: Entry, is_gone: Callable[[str], bool]
) -> Citation | None:
    """The one that this citation replaced, if it only follows a file or lines that moved.

    Evidence vouches for the lines that it was given for, whatever their numbers become.
    """

    def is_alike(other: Citation) -> bool:
        if new.is_verified and other.lines and citation.lines:
            return len(other.lines) == len(citation.lines)
        return other.place == citation.place

    had, has = citations(old), citations(new)
    dropped = [each for each in had if each not in has and is_alike(each)]
    added = [each for each in has if each not in had and is_alike(each)]
    left = (each for each in dropped if each.path == citation.path or is_gone(each.path))
    return dict(zip(added, left, strict=False)).get(citation)


def cited_lines(text: str, cited: range | None) -> CitedLines:
    lines, whole = _lines(text), checksum(text.replace("\r\n", "\n"))
    if cited is None:
        return CitedLines(whole, [], 0, [])
    start, stop = cited.start - 1, min(cited.stop - 1, cited.start + _MAX_CITED_LINES)
    block = lines[start:stop]
    return CitedLines(
        whole, block, len(_starts(lines, block)), lines[max(start - 1, 0) : stop + 1], min(start, 1)
    )


def followed(then: CitedLines, cited: range, text: str) -> range | None:
    """Where the cited lines are now; None if they changed. A line just like them is not them."""
    lines = _lines(text)
    starts = _starts(lines, then.cited)
    if len(starts) != 1 or then.copies != 1:
        offset = then.lines_above
        in_place = [start + offset for start in _starts(lines, then.surroundings)]
        starts = in_place or (starts if len(starts) >= then.copies else [])
    if not starts:
        return None
    start = min(starts, key=lambda start: abs(start + 1 - cited.start)) + 1
    return range(start, start + len(cited))


def guess_new_range(then: CitedLines, cited: range, text: str) -> range | None:
    """Where lines that have changed most likely are now. None if they seem to be deleted."""
    lines = _lines(text)
    guess = _likeliest_range(then, cited, lines)
    now = [line.strip() for line in lines[guess.start - 1 : guess.stop - 1]]
    if any(re.search(r"\w", line) and line.strip() in now for line in then.cited):
        return guess
    # None of them is left, so something else must stand between the same neighbours.
    before = then.surroundings[: then.lines_above]
    after = then.surroundings[len(before) + len(then.cited) :]
    above, below = (
        lines[max(guess.start - 2, 0) : guess.start - 1],
        lines[guess.stop - 1 : guess.stop],
    )
    is_between = (above, below) == (before, after) and any(line.strip() for line in before + after)
    if is_between and any(now) and now[:1] != [line.strip() for line in after]:
        return guess
    return None


def _likeliest_range(then: CitedLines, cited: range, lines: list[str]) -> range:
    """The place with most of the cited lines and their neighbours."""
    before = then.lines_above
    places: dict[str, list[int]] = {}
    for number, line in enumerate(lines, start=1):
        places.setdefault(line.strip(), []).append(number)
    votes = {cited.start: 0.0}
    for offset, line in enumerate(then.surroundings, start=-before):
        copies = places.get(line.strip(), []) if line.strip() else []
        for number in copies[:_MAX_CITED_LINES]:
            votes[number - offset] = votes.get(number - offset, 0) + 1 / len(copies)
    start = max(votes, key=lambda start: (votes[start], -abs(start - cited.start)))
    start = max(min(start, len(lines)), 1)
    size = min(len(cited), _MAX_CITED_LINES)
    after = then.surroundings[before + len(then.cited) :]
    ends = places.get(after[0].strip(), []) if after and after[0].strip() else []
    near = (end for end in ends if start < end <= start + 2 * size + 2)
    stop = min(near, key=lambda end: abs(end - start - size), default=start + size)
    return range(start, min(stop, len(lines) + 1))


def spelled_lines(lines: range) -> str:
    return f":{lines.start}" + (f"-{lines[-1]}" if len(lines) > 1 else "")


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.removeprefix("\ufeff").removesuffix("\n").split("\n")]


def _starts(lines: list[str], block: list[str]) -> list[int]:
    firsts = (number for number, line in enumerate(lines) if block and line == block[0])
    return [start for start in firsts if lines[start : start + len(block)] == block]


def symbols_of(entry: Entry) -> list[str]:
    cited = (citation.symbol for citation in citations(entry))
    return list(dict.fromkeys(filter(None, [*tied_symbols(entry), *cited])))


def symbol_word(name: str) -> str:
    """What stands in the code for `Pool.acquire(n)`."""
    return next(reversed(re.findall(r"\w+", name.partition("(")[0])), name)
