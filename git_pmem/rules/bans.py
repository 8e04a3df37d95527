"""Constraints that enforce themselves, and the lines that break them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import compress, count
from typing import NamedTuple

from git_pmem.entry.entry import Entry
from git_pmem.entry.layout import FOLDER
from git_pmem.entry.paths import scope_of
from git_pmem.entry.text import clipped
from git_pmem.rules.findings import Finding
from git_pmem.rules.lines import Line, LineBlock
from git_pmem.rules.patterns import Matcher, PatternError, literal, matcher, translated
from git_pmem.rules.rule_files import is_rule_file

_MAX_PATTERN_CHARS = 1_000
# With these, a pattern can match a line alone and miss it among other lines.
_NEEDS_LINE_ALONE = r"\\[Az]|\(\?[a-zA-Z]*-"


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
        file, number, _ = self.line
        return Finding("forbidden", file, number, self.message, remedy, subject=self.constraint.id)


def pattern_faults(entry: Entry) -> Iterator[str]:
    for pattern in _values(entry, "forbid-regex"):
        fault = _compiled(pattern)
        if isinstance(fault, str):
            yield f"the pattern `{clipped(pattern, 80)}` of '{entry.id}' {fault}"


def command_faults(entry: Entry) -> Iterator[str]:
    for command in _values(entry, "forbid-command"):
        fault = command_fault(command)
        if fault:
            yield f"the command `{clipped(command, 80)}` of '{entry.id}' {fault}"


def command_fault(command: str) -> str:
    """Why a ban on this command would refuse nothing, or far more than it says. Empty if fine."""
    unquoted = re.sub(r"""'[^']*'|"[^"]*\"""", "x", command)
    if re.search(r"[;|&<>()`]", unquoted):
        return "is more than one program and its arguments"
    if re.search("['\"]", unquoted):
        return "has a quote that is not closed"
    if not re.match(r"(?!\w+=|(?:cd|pushd)(?: |$))[\w./~\\]", command):
        return "does not start with a program"
    return ""


def violations(constraints: Sequence[Entry], lines: Iterable[Line]) -> list[Violation]:
    """Find the forbidden ones among these lines, whether they are old or new."""
    by_file: dict[str, LineBlock] = {}
    numbers: dict[str, list[int]] = {}
    for file, number, text in lines:
        if file not in by_file:
            by_file[file] = LineBlock(numbers.setdefault(file, []), [])
        numbers[file].append(number)
        by_file[file].lines.append(text.replace("\n", " "))
    bans = Bans(constraints)
    found: list[Violation] = []
    for file, block in by_file.items():
        for of_line in bans.broken_in(file, block).values():
            found += of_line
    return sorted(found, key=lambda violation: violation.line)


class Bans:
    """What some constraints forbid, and in which files."""

    def __init__(self, constraints: Sequence[Entry]) -> None:
        self._scopes = [(entry, scope_of(entry)) for entry in constraints]
        self._by_file: dict[str, list[Entry]] = {}

    def covering(self, file: str) -> list[Entry]:
        """The constraints that hold for the file."""
        if file.startswith(f"{FOLDER}/") or is_rule_file(file):  # they quote the bans
            return []
        if file not in self._by_file:
            self._by_file[file] = [entry for entry, holds_for in self._scopes if holds_for(file)]
        return self._by_file[file]

    def broken_in(self, file: str, block: LineBlock) -> dict[int, list[Violation]]:
        """Find the violations in a block, by the index of the line.

        A constraint counts once for a line.
        """
        text = "\n".join(block.lines)
        found: dict[int, list[Violation]] = {}
        constraints = tuple(self.covering(file))
        if not constraints or not _may_match(constraints)(text):
            return found
        lines = text.split("\n")
        for entry in constraints:
            first_bans: dict[int, str] = {}
            for ban, search in _bans(entry).items():
                if search.may_match(text):
                    # A file can have millions of lines, so the loop over them stays in C.
                    for index in compress(count(), map(search.matches, lines)):
                        first_bans.setdefault(index, ban)
            for index, ban in first_bans.items():
                line = Line(file, block.numbers[index], block.lines[index])
                if not _is_excused(line.text, entry.id):
                    found.setdefault(index, []).append(Violation(line, entry, ban))
        return dict(sorted(found.items()))


class _Search(NamedTuple):
    may_match: Matcher  # in lines joined together, which is far quicker than a search of each
    matches: Matcher  # in one line


@lru_cache(32)
def _may_match(constraints: tuple[Entry, ...]) -> Matcher:
    """One search for all their bans together, which clears most blocks."""
    patterns, texts = [], []
    for entry in constraints:
        texts += _values(entry, "forbid")
        for pattern in _values(entry, "forbid-regex"):
            if isinstance(_compiled(pattern), _Search):
                patterns.append(pattern)
    if not patterns or any(re.search(_NEEDS_LINE_ALONE, each) for each in patterns):
        return _always
    sources = [*map(translated, patterns), *map(literal, texts)]
    try:
        return matcher("|".join(f"(?m:{source})" for source in sources))
    except PatternError:  # too large
        return _always


def _always(text: str) -> bool:
    return True


def _bans(entry: Entry) -> dict[str, _Search]:
    """Return an entry's bans, each with its test.

    A bad pattern bans nothing, and `check` names it.
    """
    bans = {text: _plain(text) for text in _values(entry, "forbid") if text}
    for pattern in _values(entry, "forbid-regex"):
        search = _compiled(pattern)
        if isinstance(search, _Search):
            bans[pattern] = search
    return bans


def _plain(banned: str) -> _Search:
    def occurs_in(text: str) -> bool:
        return banned in text

    return _Search(occurs_in, occurs_in)


@lru_cache(4096)
def _compiled(pattern: str) -> _Search | str:
    """Compile a pattern. Return its search function, or a text that says what is wrong."""
    if len(pattern) > _MAX_PATTERN_CHARS:
        return f"is over {_MAX_PATTERN_CHARS:,} characters"
    try:
        source = translated(pattern)
        alone, among_lines = matcher(source), matcher(f"(?m){source}")
    except PatternError as error:
        return f"is not valid RE2 ({error})"
    if alone("") and alone("a"):
        return "matches every line"
    if re.search(_NEEDS_LINE_ALONE, pattern):
        return _Search(_always, alone)
    return _Search(among_lines, alone)


def _values(entry: Entry, label: str) -> list[str]:
    """Return the values of a detail, without the backticks that may be around each."""
    values = []
    for value in entry.values(label):
        is_quoted = len(value) > 2 and value[0] == value[-1] == "`"
        values.append(value[1:-1] if is_quoted else value)
    return values


def _is_excused(text: str, entry_id: str) -> bool:
    if "pmem:allow" not in text:
        return False
    return re.search(rf"pmem:allow +{re.escape(entry_id)}(?![\w-])", text) is not None
