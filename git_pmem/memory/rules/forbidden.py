"""Constraints that enforce themselves on added lines."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from git_pmem.memory.entry import Entry
from git_pmem.memory.layout import FOLDER
from git_pmem.memory.paths import scope_of
from git_pmem.memory.rules.findings import Finding
from git_pmem.memory.text import clipped

_MAX_PATTERN_CHARS = 1_000


class Line(NamedTuple):
    file: str
    number: int
    text: str


class Violation(NamedTuple):
    line: Line
    constraint: Entry
    ban: str

    @property
    def message(self) -> str:
        entry = self.constraint
        return f"`{clipped(self.ban, 80)}` is forbidden by '{entry.id}': {entry.conclusion}"

    @property
    def finding(self) -> Finding:
        marker = f"pmem:allow {self.constraint.id}"
        remedy = f"change the line, or if it is a true exception add `{marker}` to it"
        return Finding("forbidden", self.line.file, self.line.number, self.message, remedy)


def pattern_faults(entry: Entry) -> Iterator[str]:
    for pattern in map(_unquoted, entry.values("forbid-regex")):
        if isinstance(fault := _compiled(pattern), str):
            yield f"the pattern `{clipped(pattern, 80)}` of '{entry.id}' {fault}"


def violations(constraints: Sequence[Entry], added: Iterable[Line]) -> list[Violation]:
    by_file: dict[str, list[Line]] = {}
    for line in added:
        if not line.file.startswith(f"{FOLDER}/"):
            by_file.setdefault(line.file, []).append(line)
    found = []
    for entry in constraints:
        holds_for, bans = scope_of(entry), _bans(entry)
        for file, lines in by_file.items():
            if not holds_for(file):
                continue
            for line in lines:
                ban = next((ban for ban, matches in bans.items() if matches(line.text)), None)
                if ban and not _is_excused(line.text, entry.id):
                    found.append(Violation(line, entry, ban))
    return sorted(found, key=lambda violation: violation.line)


def really_added(added: Iterable[Line], removed: Iterable[str]) -> list[Line]:
    """Not those that only moved or changed their indent."""
    were_there, new = Counter(text.strip() for text in removed), []
    for line in added:
        were_there[line.text.strip()] -= 1
        if were_there[line.text.strip()] < 0:
            new.append(line)
    return new


def _bans(entry: Entry) -> dict[str, Callable[[str], object]]:
    """A bad pattern bans nothing, and `check` names it."""
    bans: dict[str, Callable[[str], object]] = {
        text: re.compile(re.escape(text)).search for text in map(_unquoted, entry.values("forbid"))
    }
    for pattern in map(_unquoted, entry.values("forbid-regex")):
        if callable(search := _compiled(pattern)):
            bans[pattern] = search
    return bans


@lru_cache(256)
def _compiled(pattern: str) -> Callable[[str], object] | str:
    """Its search, or what is wrong with it. RE2 is linear, whatever pattern a clone brings."""
    import re2

    if len(pattern) > _MAX_PATTERN_CHARS:
        return f"is over {_MAX_PATTERN_CHARS:,} characters"
    options = re2.Options()
    options.log_errors, options.never_capture = False, True
    try:
        compiled = re2.compile(pattern.encode(errors="replace"), options)
    except re2.error as error:
        return f"is not valid RE2 ({error.args[0].decode(errors='replace')})"
    if compiled.search(b"") and compiled.search(b"a"):
        return "matches every line"
    return lambda text: compiled.search(text.encode(errors="replace"))


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 2 and value[0] == value[-1] == "`" else value


def _is_excused(text: str, entry_id: str) -> bool:
    return re.search(rf"pmem:allow +{re.escape(entry_id)}(?![\w-])", text) is not None
