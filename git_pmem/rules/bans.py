"""Constraints that enforce themselves, and the lines that break them.

RE2 itself has no wheels for Alpine or older Macs. Rust's `regex` gives the same guarantee, and
pydantic-core ships it for every system. Its syntax differs in places, so a pattern is translated
piece by piece into one that means what it does in RE2.
"""

import codecs
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, compress, count
from typing import NamedTuple

from git_pmem.entry.entry import Entry
from git_pmem.entry.layout import FOLDER
from git_pmem.entry.paths import scope_of
from git_pmem.entry.text import clipped
from git_pmem.rules.findings import Finding
from git_pmem.rules.rule_files import is_rule_file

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

Matcher = Callable[[str], bool]

_MAX_REPEATS = 1_000
_ESCAPE = (
    r"\\(?:[pP]\{[^}]*\}|[pP].|x\{[0-9A-Fa-f]+\}|x[0-9A-Fa-f]{2}|0[0-7]{0,2}|[1-7][0-7]{1,2}|.)"
)
_NAMED_SET = r"\[:\^?[a-z]+:\]"
_NUMBER = r"(?:0|[1-9][0-9]*)"
_PIECE = rf"""(?sx)
    \\Q(?P<quoted>.*?)(?:\\E|\Z)
  | \[(?P<negation>\^?+)(?P<members>\]?+(?:{_NAMED_SET}|{_ESCAPE}|[^\]\\])*+)\]
  | (?P<repeat>(?:[*+?]|\{{{_NUMBER}(?:,{_NUMBER}?)?\}})\??)
  | (?P<group>\((?:\?P?<\w+>|(?!\?)))
  | (?P<same>\(\?[imsU]*(?:-[imsU]+)?[:)]|[.^$|)]|\\[Az])
  | (?P<other>{_ESCAPE}|\(\?.?|.)
"""
_SET = rf"{_NAMED_SET}|\\[dDsSwW]|\\[pP]\{{[^}}]*\}}|\\[pP]."
_MEMBER = rf"(?s)(?P<set>{_SET})|(?P<low>{_ESCAPE}|.)(?:-(?P<high>{_ESCAPE}|.))?"

# In RE2 these know only ASCII.
_ASCII_SETS = {"d": "0-9", "s": r"\t\n\f\r ", "w": "0-9A-Za-z_"}
_ASSERTIONS = {r"\b": r"(?-u:\b)", r"\B": r"(?-u:\B)", r"\C": "(?s:.)"}
_CONTROLS = {"a": "\a", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}

_MAX_PATTERN_CHARS = 1_000
# With these, a pattern can match a line alone and miss it among other lines.
_NEEDS_LINE_ALONE = r"\\[Az]|\(\?[a-zA-Z]*-"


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


class PatternError(Exception):
    """Says what is wrong with a pattern."""


def matcher(source: str) -> Matcher:
    """A test of whether a translated pattern occurs in a text."""
    from pydantic_core import SchemaError, SchemaValidator  # slow to import, and seldom needed

    try:
        validator = SchemaValidator({"type": "str", "pattern": source})
    except SchemaError as error:
        raise PatternError(str(error).splitlines()[-1].strip().removeprefix("error: ")) from None
    return validator.isinstance_python


def literal(text: str) -> str:
    """The translated pattern that matches exactly this text."""
    return "".join(rf"\x{{{ord(character):x}}}" for character in text)


def translated(pattern: str) -> str:
    """An RE2 pattern in the syntax that `matcher` takes."""
    return "".join(_translated_pieces(pattern))


def _translated_pieces(pattern: str) -> Iterator[str]:
    follows_repeat = False
    for piece in re.finditer(_PIECE, pattern):
        if piece["repeat"]:
            counts = map(int, re.findall("[0-9]+", piece[0]))
            if follows_repeat or max(counts, default=0) > _MAX_REPEATS:
                raise PatternError(f"bad repetition: {piece[0]}")
            yield piece[0]
        elif piece["quoted"] is not None:
            yield literal(piece["quoted"])
        elif piece["members"]:
            yield f"[{piece['negation']}{''.join(_members(piece['members']))}]"
        elif piece["group"]:
            yield "(?:"
        elif piece["same"]:
            yield piece[0]
        else:
            yield _single(piece[0])
        follows_repeat = bool(piece["repeat"])


def _single(text: str) -> str:
    if text == "[":
        raise PatternError("missing ]")
    if text.startswith("(?"):
        raise PatternError(f"unsupported group, such as a lookahead: {text}")
    if text in _ASSERTIONS:
        return _ASSERTIONS[text]
    if re.fullmatch(_SET, text):
        return _set(text)
    return _character(text)


def _members(text: str) -> Iterator[str]:
    for member in re.finditer(_MEMBER, text):
        if member["set"]:
            yield _set(member["set"])
        elif member["high"]:
            yield f"{_character(member['low'])}-{_character(member['high'])}"
        else:
            yield _character(member["low"])


def _set(text: str) -> str:
    if text.startswith("[:"):
        return text
    letter, name = text[1], text[2:].strip("{}")
    is_negated = letter.isupper() != name.startswith("^")
    members = _ASCII_SETS.get(letter.lower()) or rf"\p{{{name.removeprefix('^')}}}"
    if is_negated:
        return f"[^{members}]"
    return f"[{members}]"


def _character(text: str) -> str:
    if not text.startswith("\\"):
        return literal(text)
    code = text[1:]
    if code in _CONTROLS:
        return literal(_CONTROLS[code])
    if code.startswith("x") and len(code) > 1:
        return rf"\x{{{code[1:].strip('{}')}}}"
    if code.startswith("0") or (len(code) > 1 and code.isdigit()):
        return literal(chr(int(code, 8)))
    if len(code) == 1 and code.isascii() and not code.isalnum():
        return literal(code)
    raise PatternError(f"invalid escape sequence: {text}")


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
        # Bytes that were not UTF-8 become question marks, since the matcher takes only text.
        text = "\n".join(block.lines).encode(errors="replace").decode()
        found: dict[int, list[Violation]] = {}
        constraints = tuple(self.covering(file))
        if not constraints or not _may_match(constraints)(text):
            return found
        lines = text.split("\n")
        for entry in constraints:
            first_bans: dict[int, str] = {}
            for ban, search in _bans(entry).items():
                if search.may_match(text):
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
    values = [value for entry in constraints for value in entry.values("forbid-regex")]
    patterns = [each for each in map(_unquoted, values) if isinstance(_compiled(each), _Search)]
    texts = [_unquoted(value) for entry in constraints for value in entry.values("forbid")]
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
    bans = {text: _plain(text) for text in map(_unquoted, entry.values("forbid")) if text}
    for pattern in map(_unquoted, entry.values("forbid-regex")):
        if isinstance(search := _compiled(pattern), _Search):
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


def _unquoted(value: str) -> str:
    if len(value) > 2 and value[0] == value[-1] == "`":
        return value[1:-1]
    return value


def _is_excused(text: str, entry_id: str) -> bool:
    if "pmem:allow" not in text:
        return False
    return re.search(rf"pmem:allow +{re.escape(entry_id)}(?![\w-])", text) is not None
