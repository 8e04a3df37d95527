"""The lines of a file, whatever its encoding and line ends, a block at a time."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

_MAX_LINE_CHARS = 1_000_000  # a longer line is given in pieces
_OVERLAP = 2_000  # of those pieces, so that a match cannot fall between two
_SAMPLE_BYTES = 8_000  # as git, we take a NUL among these for the sign of a binary file
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LEGACY_ENCODINGS = (
    *(f"cp{number}" for number in (437, 850, 866, 874, 932, 949, 950, *range(1250, 1259))),
    *(f"iso8859-{number}" for number in (1, 2, 5, 7, 15)),
    *("gb18030", "shift_jis", "euc_jp", "koi8_r", "mac_roman"),
)
_JSON_TOKEN = r'("(?:[^"\\]++|\\.)*+")(\s*:)?|\]'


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
    """The text, with no byte order mark and with LF for every line end."""
    rest = iter(chunks)
    first = next(rest, b"")
    encoding = _encoding(first[:_SAMPLE_BYTES])
    if encoding is None:
        return
    errors = "surrogateescape" if encoding == "utf-8-sig" else "replace"
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    held = ""  # a CR, whose LF may be in the next chunk
    for chunk in chain([first], rest):
        text = held + decoder.decode(chunk)
        held = "\r" if text.endswith("\r") else ""
        yield text.removesuffix("\r").replace("\r\n", "\n").replace("\r", "\n")
    yield "\n" if held else decoder.decode(b"", final=True)


def readings(line: str) -> list[str]:
    """The line itself and, if it is not UTF-8, what it says in each common encoding."""
    if line.isascii() or not re.search("[\udc80-\udcff]", line):
        return [line]
    raw = line.encode(errors="surrogateescape")
    found = [line]
    for name in _LEGACY_ENCODINGS:
        with suppress(UnicodeError):
            found.append(raw.decode(name))
    return list(dict.fromkeys(found))


def _encoding(sample: bytes) -> str | None:
    for mark, name in _MARKS:
        if sample.startswith(mark):
            return name
    if b"\0" not in sample:
        return "utf-8-sig"
    # With no mark, wide text is told from binary data by being mostly ASCII.
    for name in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        text = sample.decode(name, "replace")
        if "\0" not in text and 2 * len(re.findall("[\t-~]", text)) > len(text):
            return name
    return None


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
