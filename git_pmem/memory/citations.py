"""The lines and symbols that an entry cites."""

import re
from typing import NamedTuple

from git_pmem.memory.entry import Entry
from git_pmem.memory.paths import is_exclusion, split_path, tied_paths, tied_symbols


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


def citations(entry: Entry) -> list[Citation]:
    inside = set(tied_paths(entry))
    found = (
        Citation(*split_path(value)) for value in entry.values("path") if not is_exclusion(value)
    )
    return list(dict.fromkeys(each for each in found if each.path in inside))


def likeliest_range(earlier: list[str], cited: range, lines: list[str]) -> range | None:
    """Where the cited lines of an earlier version most likely are now. None if they are deleted."""
    from difflib import SequenceMatcher  # only a confirmation needs it

    old, new = ([line.strip() for line in each] for each in (earlier, lines))
    first, stop = cited.start - 1, cited.stop - 1
    numbers: list[int] = []
    for change, old_start, old_stop, new_start, new_stop in SequenceMatcher(
        None, old, new
    ).get_opcodes():
        if old_start >= stop or old_stop <= first or change in ("insert", "delete"):
            continue
        shift = new_start - old_start
        start = min(max(first, old_start) + shift, new_stop - 1)
        end = new_stop if old_stop <= stop else min(stop + shift, new_stop)
        numbers += range(start, end)
    return range(numbers[0] + 1, numbers[-1] + 2) if numbers else None


def spelled_lines(lines: range) -> str:
    return f":{lines.start}" + (f"-{lines[-1]}" if len(lines) > 1 else "")


def symbols_of(entry: Entry) -> list[str]:
    cited = (citation.symbol for citation in citations(entry))
    return list(dict.fromkeys(filter(None, [*tied_symbols(entry), *cited])))


def symbol_word(name: str) -> str:
    """What stands in the code for `Pool.acquire(n)`."""
    return next(reversed(re.findall(r"\w+", name.partition("(")[0])), name)
