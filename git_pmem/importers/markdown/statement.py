"""A note's text as lines that each carry their labels, and one statement made of the first."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from git_pmem.importers.items import CONCLUSION_CHARS, first_sentence
from git_pmem.importers.markdown.outline import CODE, TEXT, Piece, Section
from git_pmem.importers.markdown.words import BLANK, NOTHING, bare, role_of, split_label, word_count

AND_MORE = " (and more)"
_OPEN_END = r"(?i)(?:[:：,，、—–]|…|\.\.\.|\b(?:because|and|or|that)|因为|包括)[*_\s]*$"
_ANNOUNCES = r"(?i)\b(?:the following|as follows|below)\b|以下|下記|次の|如下|下列"
_FEW_WORDS = 4


class Line(NamedTuple):
    labels: tuple[str, ...]  # of the headings and lead-ins above it, and its own
    text: str
    piece: Piece

    @property
    def role(self) -> str:
        return next(filter(None, map(role_of, self.labels)), "")

    def without_its_role(self) -> "Line":
        place = list(map(role_of, self.labels)).index(self.role)
        return self._replace(labels=self.labels[:place] + self.labels[place + 1 :])

    def __str__(self) -> str:
        """Return the line as a detail.

        It has all its labels, since details are dropped and sorted one by one.
        """
        text = flat(self.piece, self.text)
        if self.labels and text:
            return f"{' / '.join(self.labels)}: {text}"
        return text


def lines_of_section(section: Section, labels: tuple[str, ...] = ()) -> Iterator[Line]:
    yield from lines_of(section.pieces, labels)
    for child in section.children:
        label, rest = split_label(bare(child.title))
        if not role_of(label):
            label, rest = bare(child.title), ""
        if (rest and role_of(label) == "status") or not (
            child.pieces or child.children
        ):  # the heading itself says something
            heading = Piece(TEXT, rest or label, child.heading)
            yield Line((*labels, label) if rest else labels, heading.text, heading)
        yield from lines_of_section(child, (*labels, *filter(None, (label, rest))))


def lines_of(pieces: Iterable[Piece], labels: tuple[str, ...] = ()) -> Iterator[Line]:
    for piece in pieces:
        label, rest = split_label(piece.text)
        if piece.is_label and piece.children:
            yield from lines_of(piece.children, (*labels, bare(piece.text)))
        elif role_of(label):
            yield Line((*labels, label), rest, piece)
        else:
            yield Line(labels, piece.text, piece)


def flat(piece: Piece, text: str | None = None, *, is_nested: bool = False) -> str:
    """A piece and all below it, on one line."""
    text = piece.text if text is None else text
    below = "; ".join(filter(None, (flat(each, is_nested=True) for each in piece.children)))
    if not below:
        return text
    text = text.rstrip(":： ")
    if is_nested:
        return f"{text} ({below})"
    return f"{text}: {below}".replace(":**: ", "**: ")


def is_open(text: str) -> bool:
    """Whether it announces something that follows."""
    return bool(re.search(_OPEN_END, text[-30:]) or re.search(_ANNOUNCES, text[-60:]))


def statement_of(lines: Sequence[Line]) -> str:
    """The first line that says something, with the items that it needs and has room for."""
    lines = [line for line in lines if _says_something(line) or _is_telling(line.labels)]
    if not lines:
        return ""
    first, *later = lines
    has_parts = first.labels and later and later[-1].labels != first.labels
    if first.piece.shape != TEXT or has_parts or not _says_something(first):
        return _listed("", _items(lines))
    text = ": ".join([*first.labels, first.text])
    needs_more = is_open(text) or word_count(first.text) < _FEW_WORDS
    if needs_more and any(child.text for child in first.piece.children):
        return _listed(text, _items(list(lines_of(first.piece.children))))
    if needs_more and later and not first.piece.children:
        return _listed(text, _items(later))
    if re.search(_OPEN_END, text[-30:]):  # what it announces is in the note's page
        return re.sub(r"(?<=[.。] )[^.。]*$|(?<=。)[^。]*$|[:：,，、—– ]+$", "", text).strip()
    return text


def _says_something(line: Line) -> bool:
    has_only_code = line.piece.children and not any(each.text for each in line.piece.children)
    is_pointer = has_only_code and word_count(line.text) <= _FEW_WORDS and is_open(line.text)
    is_empty = re.fullmatch(rf"{NOTHING}|{BLANK}|!\[.*\)|", line.text)
    return not is_pointer and not is_empty


def _is_telling(labels: tuple[str, ...]) -> bool:
    return bool(labels) and word_count(labels[0]) > _FEW_WORDS + 1


def _items(lines: Sequence[Line]) -> list[str]:
    """Shorten the lines to the items of a list.

    Under several labels, only the first line of each is kept, and the others become empty items.
    """
    has_parts = len({line.labels[:1] for line in lines}) > 2
    items, labels = [], tuple[str, ...]()
    for line in lines:
        if has_parts and line.labels and line.labels[:1] == labels[:1]:
            items.append("")
            continue
        text = first_sentence(line.text)
        if line.piece.shape != CODE and (is_open(text) or word_count(text) < _FEW_WORDS):
            text = flat(line.piece, line.text, is_nested=True)
        if line.labels != labels and _is_telling(line.labels):
            items.append(line.labels[0].rstrip(".。"))  # the heading says it
            labels = line.labels
            continue
        if not _says_something(line):
            continue
        number = f"({line.piece.number}) " if line.piece.number else ""
        label = "".join(f"{each}: " for each in line.labels if line.labels != labels)
        items.append(label + number + text.rstrip(".。;；,，:： "))
        labels = line.labels
    return items


def _listed(lead: str, items: list[str]) -> str:
    taken: list[str] = []
    for item in filter(None, items):
        if taken and len(lead + "; ".join([*taken, item])) > CONCLUSION_CHARS:
            break
        taken.append(item)
    if lead and not re.search(_OPEN_END, lead[-30:]):
        lead = lead.rstrip(".。") + ":"
    return f"{lead} {'; '.join(taken)}".strip() + (AND_MORE if len(taken) < len(items) else "")
