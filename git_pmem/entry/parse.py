"""Text to a document of entries and prose, in time linear in the text."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from git_pmem.entry import head
from git_pmem.entry.entry import LABELS, Entry, canonical_detail, label_of

BOM = "\ufeff"

_BULLET = r"[ \t\u3000\xa0]*(?:[-*+]|[0-9]{1,9}[.)])(?:[ \t\u3000\xa0]+|$)"
_FENCE = r"`{3,}+(?=[^`]*$)|~{3,}"

CONFLICT_START, CONFLICT_END = "<<<<<<<", ">>>>>>>"
_ANY_MARKER = (CONFLICT_START, "|||||||", "=======", CONFLICT_END)
_MAX_LEAD_CHARS = 60  # it is copied for each bullet, so a longer one stays a detail of its own

# Only these let one line change how a distant one reads.
_FAR_REACHING = ("```", "~~~", "<!--", "-->", CONFLICT_START, CONFLICT_END)


def bom_of(text: str) -> str:
    return BOM if text.startswith(BOM) else ""


class Block(NamedTuple):
    text: str
    line: int
    entry: Entry | None = None  # None for prose
    nesting: tuple[tuple[str, str], ...] = ()  # each nested detail, and the one that it is under


class Problem(NamedTuple):
    """Something that the parser skipped or had to guess."""

    rule: str
    line: int
    message: str
    hidden_ids: tuple[str, ...] = ()  # entries that are in the file and not served
    follows: int = 0  # the line of the entry that this text hangs on


class Document(NamedTuple):
    blocks: tuple[Block, ...]
    problems: tuple[Problem, ...]
    bom: str

    @property
    def text(self) -> str:
        return self.bom + "".join([block.text for block in self.blocks])

    @property
    def entries(self) -> list[Entry]:
        return [block.entry for block in self.blocks if block.entry]

    def has_text_attached(self, line: int) -> bool:
        """Whether Markdown shows more as part of the entry on this line than we read as it."""
        return any(problem.follows == line for problem in self.problems)

    @property
    def newline(self) -> str:
        first_line, ending, _ = self.text.partition("\n")
        if ending and first_line.endswith("\r"):
            return "\r\n"
        return "\n"


class Verbatim(NamedTuple):
    """Lines `start` up to `end` of a code fence or an HTML comment."""

    start: int
    end: int
    opener: str
    is_closed: bool


def split_lines(text: str) -> list[str]:
    """Lines with their endings. Unlike str.splitlines, only CR and LF end one."""
    return io.StringIO(text, newline="").readlines()


def indent_of(line: str) -> int:
    if line.startswith(("- ", "  - ")):  # as we write them, and so nearly all
        return line.index("-")
    margin = line[: len(line) - len(line.lstrip(" \t\u3000\xa0"))]
    return len(margin.replace("\u3000", "  ").expandtabs(4))


def bullet_text(line: str) -> str | None:
    """What follows the list marker, or None if the line is no list item."""
    if line.startswith(("- ", "  - ")):
        return line.partition("- ")[2].strip()
    if line.isspace() or line[:1].isalpha() or line[:1] == "#":
        return None
    match = re.match(_BULLET, line.rstrip())
    return line[match.end() :].strip() if match else None


def unwrap(lines: Iterable[str]) -> str:
    """Join wrapped lines. Chinese and Japanese put no space at a line break."""
    parts: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if parts and not (_is_unspaced(parts[-1][-1]) and _is_unspaced(line[0])):
            parts.append(" ")
        parts.append(line)
    return "".join(parts)


def _is_unspaced(character: str) -> bool:
    return "\u2e80" <= character <= "\u9fff" or "\uff00" <= character <= "\uffef"


def verbatim_spans(lines: list[str]) -> Iterator[Verbatim]:
    if not any("```" in line or "~~~" in line or "<!--" in line for line in lines):
        return
    margins = [0]  # where the content of each open list item starts
    resume = 0
    for index, line in enumerate(lines):
        if index < resume or line.isspace():
            continue
        if opener := _opener(line.rstrip(), margins):
            span = _span(lines, index, opener, margins[-1])
            resume = span.end
            yield span


def _opener(line: str, margins: list[int]) -> str | None:
    """What this line opens, if anything. Keeps `margins` up to date."""
    indent = indent_of(line)
    while indent < margins[-1]:
        margins.pop()
    if indent - margins[-1] > 3:
        return None
    content = line.lstrip()
    if bullet := re.match(_BULLET, line):
        margins.append(len(bullet[0].expandtabs(4)))
        if len(margins) > 2:  # a detail is one line of text, whatever it starts with
            return None
        content = line[bullet.end() :]
    if content.startswith("<!--"):
        return "<!--"
    fence = re.match(_FENCE, content)
    return fence[0] if fence else None


def _span(lines: list[str], start: int, opener: str, margin: int) -> Verbatim:
    is_comment = opener == "<!--"
    for index in range(start + (not is_comment), len(lines)):
        line = lines[index]
        content = line.strip()
        if is_comment:
            if "-->" in line:
                return Verbatim(start, index + 1, opener, True)
        elif content and indent_of(line) < margin:  # the list item around the fence ends
            return Verbatim(start, index, opener, True)
        elif (
            content.startswith(opener)
            and not content.strip(opener[0])
            and indent_of(line) - margin <= 3
        ):
            return Verbatim(start, index + 1, opener, True)
    return Verbatim(start, len(lines), opener, False)


def parse(text: str) -> Document:
    bom = bom_of(text)
    parser = _Parser(split_lines(text[len(bom) :]))
    parser.run()
    return Document(tuple(parser.blocks), tuple(parser.problems), bom)


def first_conflict(text: str) -> int | None:
    """Return the line at which the first merge conflict starts, if there is one."""
    if CONFLICT_START in text or CONFLICT_END in text:
        problems = parse(text).problems
    else:
        problems = ()
    return next((each.line for each in problems if each.rule == "conflict-markers"), None)


def is_conflict_marker(line: str, marker: str) -> bool:
    return line.startswith(marker) and line.lstrip(marker[0])[:1] in " \r\n"


class _Parser:
    """Reads a memory file line by line.

    Each `_read_…` method takes the index of a line and returns that of the next unread one.
    """

    def __init__(self, lines: list[str]) -> None:
        self.blocks: list[Block] = []
        self.problems: list[Problem] = []
        self._lines = lines
        self._verbatim = {span.start: span for span in verbatim_spans(lines)}
        self._conflict_ends: list[int] = []
        for index, line in enumerate(lines):
            if is_conflict_marker(line, CONFLICT_END):
                self._conflict_ends.append(index)
        self._conflict_ends.reverse()
        self._prose_start = 0

    def run(self) -> None:
        index = 0
        while index < len(self._lines):
            line = self._lines[index]
            if index in self._verbatim:
                index = self._read_verbatim(index)
            elif (text := bullet_text(line)) is not None:
                index = self._read_bullet(index, text)
            elif is_conflict_marker(line, CONFLICT_START) or is_conflict_marker(line, CONFLICT_END):
                index = self._read_conflict(index)
            else:
                index = self._read_prose(index)
        self._end_prose(len(self._lines))

    def _read_verbatim(self, index: int) -> int:
        span = self._verbatim[index]
        if self._conflict_ends:
            for start in range(index, span.end):
                if (
                    is_conflict_marker(self._lines[start], CONFLICT_START)
                    and start < self._conflict_ends[0]
                ):
                    return max(span.end, self._read_conflict(start))  # git puts them in code too
        if not span.is_closed:
            what = "comment" if span.opener == "<!--" else "code fence"
            message = f"this {what} is never closed, so it hides the rest of the file"
            self._skip("unclosed-fence", index, span.end, message)
        return span.end

    def _read_conflict(self, index: int) -> int:
        while self._conflict_ends and self._conflict_ends[-1] < index:
            self._conflict_ends.pop()
        end = (self._conflict_ends[-1] if self._conflict_ends else index) + 1
        start = index
        if self._prose_start == index and self.blocks and self._starts_with_details(index, end):
            start = self._prose_start = self.blocks.pop().line - 1  # so that entry is in doubt
        ids = tuple(dict.fromkeys(head.mentioned_ids("".join(self._lines[start:end]))))
        message = "a merge conflict is not resolved"
        self.problems.append(Problem("conflict-markers", index + 1, message, ids))
        return end

    def _starts_with_details(self, start: int, end: int) -> bool:
        """Whether any side of a conflict starts with detail lines."""
        for number in range(start, end):
            if self._lines[number].startswith(_ANY_MARKER) and self._is_inside(number + 1, 1):
                return True
        return False

    def _read_prose(self, index: int) -> int:
        line = self._lines[index]
        if "=" in line and head.is_meant_as_entry(line.strip().lstrip("#>-*+•·–—－ \t\ufeff")):
            message = "this is not read as an entry: it does not start with '- '"
            self._skip("near-miss", index, index + 1, message)
        return index + 1

    def _read_bullet(self, start: int, text: str) -> int:
        indent = indent_of(self._lines[start])
        text, head_end = self._unwrapped(start, text, indent)
        try:
            entry = head.read_head(text)
        except head.NearMissError as cause:
            self._skip("near-miss", start, head_end, f"this is not read as an entry: {cause}")
            return head_end
        if entry is None:
            return head_end
        details, indents, end = self._details(head_end, indent)
        if head.is_escaped(text):
            details = [head.unescape(detail) for detail in details]
        if details:
            entry = entry._replace(details=tuple(map(canonical_detail, details)))
        self._add_entry(entry, start, end, _nesting(entry.details, indents))
        return end

    def _unwrapped(self, start: int, text: str, indent: int) -> tuple[str, int]:
        """`text` with the lines that continue it, and the index after them."""
        end = start + 1
        while self._is_inside(end, indent + 1) and not _starts_detail(self._lines[end]):
            end += 1
        return (text if end == start + 1 else unwrap([text, *self._lines[start + 1 : end]])), end

    def _details(self, end: int, indent: int) -> tuple[list[str], list[int], int]:
        details: list[str] = []
        indents: list[int] = []
        lead, lead_indent = "", 0  # such as `tried:`, which goes before each bullet below it
        first_indent = 0  # of those bullets, which take the lead's place
        while self._is_inside(index := self._past_blanks(end), indent + 1):
            line = self._lines[index]
            text = bullet_text(line)
            if text is not None and "=" in text and head.reads_as_entry(text):
                if not self._is_inside(index, indent + 2):
                    break
                message = "this looks like an entry, but its indent makes it a detail"
                self.problems.append(Problem("nested-entry", index + 1, message))
            text, end = self._unwrapped(index, line.strip() if text is None else text, indent)
            if lead and indent_of(line) > lead_indent + 1:
                if details[-1] == lead:
                    details.pop()
                    indents.pop()
                    first_indent = indent_of(line)
                details.append(f"{lead} {text}".strip())
                indents.append(lead_indent + max(0, indent_of(line) - first_indent))
            elif text:
                details.append(text)
                indents.append(indent_of(line))
                is_lead = text[-1] in ":：" and len(text) <= _MAX_LEAD_CHARS
                lead, lead_indent = (text, indent_of(line)) if is_lead else ("", 0)
        return details, indents, end

    def _past_blanks(self, index: int) -> int:
        while index < len(self._lines) and self._lines[index].isspace():
            index += 1
        return index

    def _is_inside(self, index: int, indent: int) -> bool:
        """Whether the line has text at `indent` or deeper."""
        if index >= len(self._lines) or index in self._verbatim:
            return False
        line = self._lines[index]
        return line[0].isspace() and not line.isspace() and indent_of(line) >= indent

    def _add_entry(
        self, entry: Entry, start: int, end: int, nesting: tuple[tuple[str, str], ...]
    ) -> None:
        self._end_prose(start)
        self.blocks.append(Block("".join(self._lines[start:end]), start + 1, entry, nesting))
        self._prose_start = end
        following = self._lines[end] if end < len(self._lines) else ""
        after = self._past_blanks(end)
        if following[:1].isalnum() and bullet_text(following) is None:
            message = f"this line touches the entry '{entry.id}', but is read as prose"
            self.problems.append(Problem("loose-line", end + 1, message, follows=start + 1))
        elif after in self._verbatim and self._lines[after][0].isspace():
            message = f"this code or comment ends the entry '{entry.id}': from here on it is prose"
            self.problems.append(Problem("split-entry", after + 1, message, follows=start + 1))

    def _end_prose(self, end: int) -> None:
        if self._prose_start < end:
            text = "".join(self._lines[self._prose_start : end])
            self.blocks.append(Block(text, self._prose_start + 1))

    def _skip(self, rule: str, start: int, end: int, message: str) -> None:
        ids = head.mentioned_ids("".join(self._lines[start:end]))
        self.problems.append(Problem(rule, start + 1, message, tuple(dict.fromkeys(ids))))


def _nesting(details: tuple[str, ...], indents: list[int]) -> tuple[tuple[str, str], ...]:
    if len(set(indents)) < 2:
        return ()
    pairs = []
    above: list[tuple[int, str]] = []
    for indent, detail in zip(indents, details, strict=True):
        while above and indent <= above[-1][0] + 1:
            above.pop()
        if above:
            pairs.append((detail, above[-1][1]))
        above.append((indent, detail))
    return tuple(pairs)


def _starts_detail(line: str) -> bool:
    return bullet_text(line) is not None or label_of(line.strip()) in LABELS


class VersionReader:
    def __init__(self) -> None:
        self._known: dict[str, list[Entry] | None] = {}

    def entries(self, text: str) -> list[Entry]:
        """Return the same as `parse(text).entries`, parsing only the parts that are new."""
        reach = max(0, *map(text.rfind, _FAR_REACHING))
        head, *items = re.split(r"\n(?=- )", text[reach:])
        entries = []
        for piece in (text[:reach] + head, *items):
            if piece not in self._known:
                document = parse(piece + "\n")
                is_open = any(problem.rule == "unclosed-fence" for problem in document.problems)
                self._known[piece] = None if is_open else document.entries
            if (found := self._known[piece]) is None:
                return parse(text).entries
            entries += found
        return entries
