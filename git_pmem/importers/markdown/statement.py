"""A note's text as lines that each carry their labels, and one statement made of the first."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from git_pmem.importers.markdown.outline import TEXT, Piece, Section
from git_pmem.importers.markdown.words import BLANK, NOTHING, bare, role_of, split_label

AND_MORE = " (and more)"
_OPEN_END = r"(?i)(?:[:：,，、—–]|…|\.\.\.|\b(?:because|and|or|that)|因为|包括)[*_\s]*$"
_ANNOUNCES = r"(?i)\b(?:the following|as follows|below)\b|以下|下記|次の|如下|下列"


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
        elif piece.role and label:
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


def statement_of(lines: Iterable[Line], room: int) -> str:
    """The first line that says something, and as many of the next as there is room for."""
    said, labels, is_announced = "", tuple[str, ...](), True
    for line in lines:
        below = statement_of(lines_of(line.piece.children), room - len(line.text))
        text = line.text
        if below and text[-1:].isalpha() and re.search(_OPEN_END, text[-30:]):
            text = f"{text} {below}"
        elif below:
            text = f"{text.rstrip(':：.。 ')}: {below}".replace(":**: ", "**: ")
        elif line.piece.children and is_open(text):  # what it announces is in the note's page
            text = re.sub(r"(?:^|(?<=\. )|(?<=。))(?:(?!\. )[^。])*[:：]\W*$", "", text).strip()
        if re.fullmatch(rf"(?i){NOTHING}|{BLANK}|!\[.*\)|", text):
            continue
        if line.piece.number:
            text = f"({line.piece.number}) {text}"
        if line.labels != labels:
            text = ": ".join([*line.labels, text])
        is_prose = line.piece.shape == TEXT and line.labels == labels
        if not is_announced and len(said + text) > room:
            return said if is_prose or AND_MORE in said else said.rstrip(".。") + AND_MORE
        if not said or re.search(_OPEN_END, said[-30:]) or (is_prose and said[-1] in ".。"):
            said = f"{said} {text}".strip()
        else:
            said = f"{said.rstrip('.。;；')}; {text}"
        labels, is_announced = line.labels, not below and is_open(text)
    return said
