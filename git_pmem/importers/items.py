"""What an importer finds, in one shape for every format."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from git_pmem.memory.entry import Entry
from git_pmem.memory.labels import canonical_detail
from git_pmem.memory.text import one_line

_SUBSTANCE, CONCLUSION_CHARS, _LONGEST_SENTENCE = 100, 300, 1_000
_SENTENCE_END = r"(?<!e\.g)(?<!i\.e)(?<!\bvs)(?<!etc)(?<! \d)(?<!\.)[.!](?= )|[。！]"


class Record(NamedTuple):
    source: str  # where it was found: a file, and after a colon its line
    entry: Entry
    long_form: str = ""  # the original, where flat details cannot hold it
    lines: Sequence[int] = ()  # in a memory file that is converted in place
    whole: Entry | None = None  # with all its details, where only length calls for `long_form`
    other_ids: frozenset[str] = frozenset()  # under which an earlier release may have stored it
    earlier: Entry | None = None  # what an earlier release made of it, where that is known
    file_text: str = ""  # of its whole file, which shows whether such an entry has been edited
    doubt: str = ""  # why a person should look at it


class SourcePage(NamedTuple):
    source: str
    name: str
    text: str


class Skipped(NamedTuple):
    source: str
    reason: str


Item = Record | SourcePage | Skipped


class InPlace(NamedTuple):
    file: str
    text: str  # as it was read
    sections: list[tuple[range, range]]  # a heading's lines, and those that it heads


class SourceContent(NamedTuple):
    format: str
    items: list[Item]
    in_place: tuple[InPlace, ...] = ()
    still_to_come: tuple[Entry, ...] = ()  # the notes of memory files that are not converted now


def made_entry(
    entry_id: str, date: str, status: str, kind: str, text: str, details: Iterable[str] = ()
) -> Entry:
    """Build an entry from imported text.

    A long `text` is split after a sentence, and the rest becomes the first detail.
    """
    text = one_line(text)
    cut = _sentence_end(text) if len(text) > CONCLUSION_CHARS else len(text)
    if cut > _LONGEST_SENTENCE:
        cut = text.rfind(" ", 100, _LONGEST_SENTENCE) + 1 or _LONGEST_SENTENCE
        text, cut = f"{text[:cut].strip()} … {text[cut:]}", len(text[:cut].strip()) + 2
    lines = map(canonical_detail, filter(None, map(one_line, [text[cut:], *details])))
    return Entry(entry_id, date, status, kind, text[:cut].strip(), tuple(dict.fromkeys(lines)))


def first_sentence(text: str) -> str:
    ends = (match.end() for match in re.finditer(_SENTENCE_END, text[:_LONGEST_SENTENCE]))
    return text[: next((end for end in ends if end > 20 and _is_closed(text[:end])), len(text))]


def _sentence_end(text: str) -> int:
    """Find where to cut a long text: the first sentence end that leaves enough before it, and is
    outside brackets, quotes and code.
    """
    start = text[: _LONGEST_SENTENCE + 1]
    ends = [
        match.end()
        for match in re.finditer(_SENTENCE_END, start)
        if _is_closed(start[: match.end()])
    ]
    enough = next((end for end in ends if end >= _SUBSTANCE), len(text))
    shorter = [end for end in ends if 20 < end < _SUBSTANCE]
    if shorter and enough > 2 * CONCLUSION_CHARS:
        return shorter[-1]
    return enough


def _is_closed(text: str) -> bool:
    brackets = sum(text.count(one) - text.count(other) for one, other in ("()", "（）", "[]"))
    return brackets <= 0 and not any(text.count(mark) % 2 for mark in ("`", '"', "**"))
