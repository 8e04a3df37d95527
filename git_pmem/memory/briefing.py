"""A few whole entries for a model, within a size. What keeps it from a dead end comes first."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from git_pmem.memory.entry import Entry, label_of
from git_pmem.memory.headline import headline
from git_pmem.memory.text import count, inert, shell_word

_FIRST = ("tried", "cause", "ruled-out", "change", "verified")
_LAST = ("path", "symbol", "tag")


class Item(NamedTuple):
    entry: Entry
    missing_path: str | None = None


class Briefing(NamedTuple):
    text: str
    held: int  # how many of the items, from the first on


def brief(heading: str, items: Sequence[Item], max_chars: int) -> Briefing:
    """Conclusions go in first. Then the entries take turns to add a detail."""
    details = [_detail_lines(item.entry) for item in items]
    heads = [headline(*item) for item in items]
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


def in_full(entry: Entry) -> str:
    return headline(entry) + "".join(_detail_lines(entry))


def _detail_lines(entry: Entry) -> list[str]:
    return [inert(f"  - {detail}") + "\n" for detail in sorted(entry.details, key=_urgency)]


def _urgency(detail: str) -> int:
    label = label_of(detail)
    return _FIRST.index(label) if label in _FIRST else len(_FIRST) + (label in _LAST)


def _left_out(entry: Entry, number: int) -> str:
    command = f"git pmem read {shell_word(entry.id)}"
    return inert(f"  ({count(number, 'more detail')}: `{command}`)") + "\n" if number else ""
