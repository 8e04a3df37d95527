"""What a new `forbid` matches in today's code, so that one that is too wide is seen at once."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from git_pmem.entry.entry import BAN_LABELS, Entry, label_of
from git_pmem.entry.layout import FOLDER
from git_pmem.entry.paths import fixed_part, scope_of, tied_paths
from git_pmem.git.files import text_on_disk
from git_pmem.git.history import files_checked_out
from git_pmem.git.run import Git
from git_pmem.rules.bans import Bans
from git_pmem.rules.lines import Line, blocks_of

_MAX_FILES, _MAX_CHARS = 5_000, 10_000_000  # so that a write stays quick in a large repository
_EXAMPLES = 3
_ASCII_CLASS = r"(?<!\\)(?:\\\\)*\\[bBwW]"


class Matches(NamedTuple):
    lines: int
    examples: list[Line]
    is_partial: bool  # there was more code than is searched
    has_other_letters: bool  # in a line that matched


def matches_today(git: Git, entry: Entry, ban: str) -> Matches:
    """Find the existing lines that a ban would match. `ban` is one of the entry's details."""
    others = [detail for detail in entry.details if label_of(detail) not in BAN_LABELS]
    bans = Bans([entry._replace(details=(*others, ban))])
    needle = ban.partition(": ")[2].strip("`") if label_of(ban) == "forbid" else ""
    found: list[Line] = []
    chars, is_partial = 0, False
    for number, (file, text) in enumerate(_covered_files(git, entry)):
        if number >= _MAX_FILES or chars > _MAX_CHARS:
            is_partial = True
            break
        chars += len(text)
        for block in blocks_of(file, [text.encode(errors="surrogateescape")]):
            found += [broken[0].line for broken in bans.broken_in(file, block).values()]
    has_other_letters = any(_has_other_letters(line.text) for line in found)
    return Matches(len(found), _varied(found, needle), is_partial, has_other_letters)


def misreads_letters(ban: str, matches: Matches) -> bool:
    r"""Whether a pattern treats non-ASCII letters otherwise than its author may expect.

    RE2 takes only ASCII for letters in `\b` and `\w`.
    """
    if label_of(ban) != "forbid-regex" or not re.search(_ASCII_CLASS, ban):
        return False
    return matches.has_other_letters or _has_other_letters(ban)


def _covered_files(git: Git, entry: Entry) -> Iterator[tuple[str, str]]:
    holds_for = scope_of(entry)
    for file in files_checked_out(git, set(map(fixed_part, tied_paths(entry))) or ["."]):
        if holds_for(file) and not file.startswith(f"{FOLDER}/"):
            yield file, text_on_disk(git.directory, file) or ""


def _varied(lines: list[Line], needle: str) -> list[Line]:
    """Examples, first those where the text is part of a longer word: they are the surprises."""
    inside_a_word = re.compile(rf"\w\B{re.escape(needle)}|{re.escape(needle)}\B\w")
    if needle:
        lines = sorted(lines, key=lambda line: not inside_a_word.search(line.text))
    distinct: dict[str, Line] = {}
    for line in lines:
        distinct.setdefault(line.text.strip(), line)
    return list(distinct.values())[:_EXAMPLES]


def _has_other_letters(text: str) -> bool:
    return not text.isascii() and any(each.isalpha() and not each.isascii() for each in text)
