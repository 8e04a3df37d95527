"""Markdown as a tree of sections."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from textwrap import dedent

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from git_pmem.entry.parse import unwrap
from git_pmem.errors import PmemError
from git_pmem.importers.markdown.words import is_order, name_in, role_of, split_label

TEXT, BULLET, ROW, CODE = "text", "bullet", "row", "code"
_LINE_BY_LINE = ("sh", "bash", "zsh", "shell", "console", "text", "")  # kinds of code
_INLINE_LINES, _INLINE_CHARS = 8, 300
_MAX_LEVEL = 64  # two for each list
_PASTED_SPACE = r"(?m)^( *(?:#{1,6}|[-*+]|\d{1,3}\.))\u3000"  # which would hide the marker
_BEFORE_LABEL = (
    r"\n(?=[*_]{0,2}[^\Wa-z\d]\w{0,15}[*_]{0,2}[:：]|\*\*[^*\n]{1,25}(?:\*\*[:：]|[:：]\*\*))"
    r"| [·|] (?=\**(?:Status|Date)\b)"
)
# A short line between two items heads the second. To Markdown, it would only continue the first.
_BARE_LABEL = r"(?m)^([-*+] .*\n)(?=(?:[A-Z]\w*(?: \w+)?|[\u2e80-\u9fff]{2,5})[:：]?\n[-*+] )"
_YAML_SECTION = r"(?m)^(\w+:\n)?( *)- title: (.+)\n +\w+: *[|>]-?\n((?:\2   .*\n| *\n)*)"


@dataclass
class Piece:
    shape: str
    text: str  # empty for code that does not fit in a line
    lines: range
    children: list["Piece"] = field(default_factory=list)
    number: str = ""  # in an ordered list

    def walk(self) -> Iterator["Piece"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def is_label(self) -> bool:
        """Whether it only names what follows, as `**Drawbacks**` and `Drawbacks:` do."""
        pattern = r"(\*\*|__)[^*:：]{1,60}(?<![.!。])[:：]?\1[:：]?|[^.。`:：]{1,30}[:：]"
        is_bare = self.leads_a_list and re.fullmatch(r"\w{1,12}(?: \w+)?", self.text)
        return bool(is_bare or re.fullmatch(pattern, self.text))

    @property
    def leads_a_list(self) -> bool:
        return self.shape == TEXT and any(each.shape == BULLET for each in self.children)

    @property
    def is_named_row(self) -> bool:
        return self.shape == ROW and bool(self.children)

    @property
    def role(self) -> str:
        role = role_of(self.text if self.is_label else split_label(self.text)[0])
        # In `Files: never above 300 lines`, the label is only the subject of a rule.
        return "" if role == "path" and is_order(self.text) else role


@dataclass
class Section:
    title: str
    level: int
    heading: range
    pieces: list[Piece] = field(default_factory=list)
    children: list["Section"] = field(default_factory=list)
    end: int = 0

    def walk(self) -> Iterator["Section"]:
        yield self
        for child in self.children:
            yield from child.walk()


def outline_of(text: str) -> Section:
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_LEVEL + 10}).enable("table")
    # These keep every line's number.
    text = re.sub(_PASTED_SPACE, r"\1 ", text)
    text = re.sub(_YAML_SECTION, _as_section, text)
    text = re.sub(_BARE_LABEL, r"\1> ", text)
    tokens = parser.disable("inline").parse(text)
    for line, _ in (token.map for token in tokens if token.level > _MAX_LEVEL and token.map):
        message = f"lists or quotes go more than {_MAX_LEVEL // 2} deep at line {line + 1}"
        raise PmemError(message, "flatten them, and import again")  # the parser would drop them
    path = [root := Section("", 0, range(0))]
    for node in SyntaxTreeNode(tokens).children:
        if node.type == "heading":
            section = Section(" ".join(_texts(node)), int(node.tag[1]), _lines(node))
            path = [each for each in path if each.level < section.level]
            path[-1].children.append(section)
            path.append(section)
        elif pieces := _pieces(node):
            path[-1].pieces += pieces
        else:
            continue
        for section in path:
            section.end = _lines(node).stop
    for section in list(root.walk()):
        section.pieces = _nested(section.pieces)
        section.children = _in_records(section.children)
    return root


def _as_section(match: re.Match[str]) -> str:
    return ("\n" if match[1] else "") + f"## {match[3]}\n\n{dedent(match[4])}"


def _in_records(sections: list[Section]) -> list[Section]:
    """Where headings such as `Decision` and `Rationale` take turns, make a record of each turn."""
    titles = [each.title for each in sections if role_of(each.title)]
    if len(set(titles)) < 2 or titles.count(titles[0]) < 2:
        return sections
    result: list[Section] = []
    for section in sections:
        if section.title == titles[0]:
            result.append(Section("", section.level, section.heading))
        if result and not result[-1].title:
            result[-1].children.append(section)
            result[-1].end = section.end
        else:
            result.append(section)
    return result


def _pieces(node: SyntaxTreeNode) -> list[Piece]:
    if node.type in ("paragraph", "heading"):
        return [Piece(TEXT, text, _lines(node)) for text in _texts(node)]
    if node.type in ("fence", "code_block", "html_block"):
        is_comment = node.content.lstrip().startswith("<!--") and node.type == "html_block"
        return [] if is_comment else [Piece(CODE, _inline_code(node), _lines(node))]
    if node.type == "table":
        return _rows(node)
    inner = [piece for child in node.children for piece in _pieces(child)]
    if node.type != "list_item" or not inner or inner[0].shape != TEXT:
        return inner
    return [Piece(BULLET, inner[0].text, _lines(node), _nested(inner[1:]), node.info)]


def _nested(pieces: list[Piece]) -> list[Piece]:
    """Arrange pieces as a tree.

    A paragraph takes the list or the code below it, and a label takes all up to the next one.
    """
    result: list[Piece] = []
    for piece in pieces:
        if result and _belongs_to(piece, result[-1]):
            result[-1].children.append(piece)
        else:
            result.append(piece)
    return result


def _belongs_to(piece: Piece, above: Piece) -> bool:
    if above.shape == BULLET:
        is_bare = not above.children or above.children[0].lines.start >= above.lines.stop
        is_heading = is_bare and above.is_label and piece.shape == BULLET and not piece.is_label
        return is_heading or piece.shape == CODE
    if above.shape != TEXT:
        return False
    if piece.shape == TEXT:
        is_labelled = piece.is_label or piece.role
        is_complete = any(child.shape != TEXT for child in above.children[-1:])
        return above.is_label and not is_labelled and not is_complete
    return not role_of(split_label(piece.text)[0]) or above.is_label or above.text[-1] in ":："


def _rows(table: SyntaxTreeNode) -> list[Piece]:
    """Each row as a line that names its columns, or as a record if it has a name."""
    nodes = [row for row in table.walk() if row.type == "tr"]
    head, *rows = [[" ".join(_texts(cell)) for cell in row.children] for row in nodes]
    named = [
        [f"{name}: {cell}".lstrip("#: ") for name, cell in zip(head, row, strict=True) if cell]
        for row in rows
    ]
    if rows and all(name_in(row[0]) for row in rows):
        records: list[Piece] = []
        for node, row, cells in zip(nodes[1:], rows, named, strict=True):
            lines = range(_lines(node if records else table).start, _lines(node).stop)
            parts = [Piece(ROW, cell, lines) for cell in cells[1:]]
            records.append(Piece(ROW, row[0], lines, parts))
        return records
    texts = named[0] if len(rows) == 1 else [", ".join(row) for row in named]
    if not rows or (len(head) == 2 and not (len(rows) == 1 and all(map(role_of, head)))):
        rows = [head, *rows] if role_of(head[0]) == "status" or not rows else rows
        if any(role_of(row[0]) for row in rows) or not any(head) or not named:
            texts = [": ".join(filter(None, row)) for row in rows]
    return [Piece(ROW, text, _lines(table)) for text in texts if text]


def _inline_code(node: SyntaxTreeNode) -> str:
    lines = [" ".join(line.split()) for line in node.content.split("\n") if line.strip()]
    most = _INLINE_LINES if node.info.strip() in _LINE_BY_LINE else 1
    is_short = len(lines) <= most and len("".join(lines)) <= _INLINE_CHARS
    has_layout = re.search(r"[`─│]|(?m:^[ \t]+\S|[\\{(:]$)", node.content)
    if node.type == "html_block" or has_layout or not is_short:
        return ""
    return ", ".join(f"`{line}`" for line in lines)


def _texts(node: SyntaxTreeNode) -> list[str]:
    inlines = (each.content for each in node.walk() if each.type == "inline")
    parts = (part for content in inlines for part in re.split(_BEFORE_LABEL, content))
    return [text for part in parts if (text := unwrap(part.split("\n")))]


def _lines(node: SyntaxTreeNode) -> range:
    return range(*node.map) if node.map else range(0)
