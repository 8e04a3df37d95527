"""The difference between two texts, line by line and then word by word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

_CONTEXT_LINES = 2
_MAX_WORDS = 1_500  # in a passage whose words are compared, since that is not linear
_WORD = r"(?as)\w+|."


class Line(NamedTuple):
    change: str  # kept, removed, added, or a gap
    parts: list[tuple[str, bool]]  # each with whether it stands out


def changed_lines(old: str | None, new: str | None, context: int = _CONTEXT_LINES) -> list[Line]:
    before, after = _lines(old), _lines(new)
    lines: list[Line] = []
    for group in SequenceMatcher(None, before, after).get_grouped_opcodes(context):
        lines += [Line("gap", [])] if lines else []
        for change, start, end, new_start, new_end in group:
            if change == "equal":
                lines += [Line("kept", [(line, False)]) for line in before[start:end]]
            else:
                lines += _replaced(before[start:end], after[new_start:new_end])
    return lines


def _lines(text: str | None) -> list[str]:
    if text:
        return text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    return []


def _replaced(old: list[str], new: list[str]) -> Iterator[Line]:
    words = [[re.findall(_WORD, line) for line in side] for side in (old, new)]
    flat = [[word for line in side for word in line] for side in words]
    is_compared = all(0 < len(side) <= _MAX_WORDS for side in flat)
    blocks = SequenceMatcher(None, flat[0], flat[1]).get_matching_blocks() if is_compared else []
    for side, change in enumerate(("removed", "added")):
        kept = {block[side] + n for block in blocks for n in range(block.size)}
        is_alike, number = len(kept) * 2 > len(flat[side]), 0
        for line in words[side]:
            marks = ((word, is_alike and n not in kept) for n, word in enumerate(line, number))
            runs = groupby(marks, key=lambda mark: mark[1])
            yield Line(change, [("".join(w for w, _ in run), stands) for stands, run in runs])
            number += len(line)
