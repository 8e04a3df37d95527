"""The lines of a file of the code, read in blocks so that its size does not matter."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

_MAX_LINE_CHARS = 1_000_000  # a longer line is given in pieces
_OVERLAP = 2_000  # of those pieces, so that a match cannot fall between two
_SAMPLE_BYTES = 8_000  # as git, we take a NUL among these for the sign of a binary file
_JSON_TOKEN = r'("(?:[^"\\]++|\\.)*+")(\s*:)?|\]'


class Line(NamedTuple):
    file: str
    number: int
    text: str


class LineBlock(NamedTuple):
    numbers: Sequence[int]
    lines: list[str]


def blocks_of(file: str, chunks: Iterable[bytes]) -> Iterator[LineBlock]:
    """Yield a file's lines in blocks.

    A binary file has no lines, and a notebook has those of its cells.
    """
    blocks = _blocks(decoded(chunks))
    if file.lower().endswith(".ipynb"):
        return _cell_sources(blocks)
    return blocks


def decoded(chunks: Iterable[bytes]) -> Iterator[str]:
    """Yield a file's text, with LF for every line end. A binary file has none."""
    rest = iter(chunks)
    first = next(rest, b"")
    if "\0" in "".join(text_of([first[:_SAMPLE_BYTES]])):
        return
    yield from text_of(chain([first], rest))


def text_of(chunks: Iterable[bytes]) -> Iterator[str]:
    """Decode UTF-8, UTF-16 or UTF-32, as `json` does. Any other byte becomes an escape."""
    rest = iter(chunks)
    first = next(rest, b"")
    decoder = codecs.getincrementaldecoder(json.detect_encoding(first))("backslashreplace")
    newlines = io.IncrementalNewlineDecoder(decoder, translate=True)
    for chunk in chain([first], rest):
        yield newlines.decode(chunk)
    yield newlines.decode(b"", final=True)


def _blocks(texts: Iterable[str]) -> Iterator[LineBlock]:
    number, unfinished = 1, ""
    for text in texts:
        *lines, unfinished = (unfinished + text).split("\n")
        if lines:
            yield LineBlock(range(number, number + len(lines)), lines)
            number += len(lines)
        if len(unfinished) > _MAX_LINE_CHARS:
            yield LineBlock([number], [unfinished])
            unfinished = unfinished[-_OVERLAP:]
    if unfinished:
        yield LineBlock([number], [unfinished])


def _cell_sources(blocks: Iterable[LineBlock]) -> Iterator[LineBlock]:
    """Each line of a cell has the number of the line of JSON that holds it."""
    is_source = False
    for block in blocks:
        numbers: list[int] = []
        lines: list[str] = []
        for number, line in zip(*block, strict=True):
            for string, colon in re.findall(_JSON_TOKEN, line):
                if colon or not string:
                    is_source = string == '"source"'
                elif is_source:
                    source = _unescaped(string).removesuffix("\n").split("\n")
                    numbers += [number] * len(source)
                    lines += source
        if lines:
            yield LineBlock(numbers, lines)


def _unescaped(string: str) -> str:
    try:
        text: str = json.loads(string, strict=False)
    except ValueError:
        return string
    return text.encode(errors="replace").decode().replace("\r\n", "\n")
