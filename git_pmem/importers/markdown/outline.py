"""Markdown as its front matter and a tree of sections."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from git_pmem.entry.pages import split_front_matter
from git_pmem.entry.parse import unwrap
from git_pmem.entry.paths import alternatives, is_exclusion
from git_pmem.errors import PmemError
from git_pmem.importers.markdown.words import role_of, split_label

TEXT, BULLET, ROW, CODE = "text", "bullet", "row", "code"
_LINE_BY_LINE = ("sh", "bash", "zsh", "shell", "console", "text", "")  # kinds of code
_INLINE_LINES, _INLINE_CHARS = 8, 300
_MAX_LEVEL = 64  # two for each list
_PASTED_SPACE = r"(?m)^( *(?:#{1,6}|[-*+]|\d{1,3}\.))[\xa0\u3000]"  # which would hide the marker
_BEFORE_LABEL = (
    r"\n(?=[*_]{0,2}[^\Wa-z\d]\w{0,15}[*_]{0,2}[:：]|\*\*[^*\n]{1,25}(?:\*\*[:：]|[:：]\*\*))"
    r"| [·|] (?=\**(?:Status|Date)\b)"
)

# Brackets are a list's, unless they are part of a name such as `[id]/` or `*.[ch]`.
_PIECE = r"""(?s)\[[\w.-]+\](?=/)|(?<=[\w./*])\[[\w.!-]+\]|."""
_SEPARATORS = frozenset(" \t\n,\"'[]")
_GLOB_KEYS = ("globs", "paths", "applyto", "filematchpattern")
_OF_A_RECORD = {"status", "date", "problem_type", "symptoms", "root_cause"}
_LABELS = {
    "status": "Status: ",
    "superseded_by": "Status: Superseded by ",
    "date": "Date: ",
    "symptom": "Symptom: ",
    "symptoms": "Symptom: ",
    "tags": "Tags: ",
}
_EMPTY = ("", "null", "~", "[]")
_MAX_GLOBS = 20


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
        return re.fullmatch(pattern, self.text) is not None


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
    tokens = parser.disable("inline").parse(re.sub(_PASTED_SPACE, r"\1 ", text))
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
    for section in root.walk():
        section.pieces = _nested(section.pieces)
    return root


def _pieces(node: SyntaxTreeNode) -> list[Piece]:
    if node.type in ("paragraph", "heading"):
        return [Piece(TEXT, text, _lines(node)) for text in _texts(node)]
    if node.type in ("fence", "code_block", "html_block"):
        is_comment = node.content.lstrip().startswith("<!--") and node.type == "html_block"
        if is_comment:
            return []
        return [Piece(CODE, _inline_code(node), _lines(node))]
    if node.type == "table":
        return [Piece(ROW, text, _lines(node)) for text in _rows(node)]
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
        is_labelled = piece.is_label or role_of(split_label(piece.text)[0])
        is_complete = any(child.shape != TEXT for child in above.children[-1:])
        return above.is_label and not is_labelled and not is_complete
    return not role_of(split_label(piece.text)[0]) or above.is_label or above.text[-1] in ":："


def _rows(table: SyntaxTreeNode) -> list[str]:
    """Each row as a line that names its columns."""
    cells = (row.children for row in table.walk() if row.type == "tr")
    head, *rows = [[" ".join(_texts(cell)) for cell in row] for row in cells]
    if not rows:
        return list(filter(None, [": ".join(head)]))
    if len(head) == 2 and not (len(rows) == 1 and all(map(role_of, head))):
        rows = [head, *rows] if role_of(head[0]) == "status" else rows
        if any(role_of(row[0]) for row in rows) or not any(head):
            return [": ".join(filter(None, row)) for row in rows if any(row)]
    named = [
        [f"{name}: {cell}".lstrip("#: ") for name, cell in zip(head, row, strict=True) if cell]
        for row in rows
    ]
    if len(rows) == 1:
        return named[0]
    return [", ".join(row) for row in named if row]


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


class FrontMatter(NamedTuple):
    fields: dict[str, str]  # the items of a list are on lines of their own
    body: str

    @property
    def title(self) -> str:
        return self.fields.get("description" if self.is_memory_note else "title", "")

    @property
    def is_record(self) -> bool:
        """Whether it is that of one lesson, decision or solved problem."""
        return self.is_memory_note or not self.fields.keys().isdisjoint(_OF_A_RECORD)

    @property
    def pieces(self) -> list[Piece]:
        """What it says of the record, as labelled lines."""
        pieces = []
        for key, label in _LABELS.items():
            value = self.fields.get(key, "")
            quoted = re.findall(r"""[\[,] *(?:"([^"]*)"|'([^']*)'|([^,\]]+))""", value)
            items = map("".join, quoted) if value.startswith("[") else value.split("\n")
            texts = (item.strip("\"' ") for item in items)
            pieces += [Piece(ROW, label + text, range(0)) for text in texts if text not in _EMPTY]
        return pieces

    def scope(self, package: str) -> tuple[str, ...]:
        """The paths that its rules are for. A package's globs start from that package."""
        if not package:
            return self.globs
        globs = [] if any(not is_exclusion(glob) for glob in self.globs) else [package]
        for glob in self.globs:
            mark, path = ("!", glob[1:]) if is_exclusion(glob) else ("", glob)
            globs.append(f"{mark}{package}/{path.lstrip('/').removeprefix(f'{package}/')}")
        return tuple(globs)

    @property
    def globs(self) -> tuple[str, ...]:
        """The files that its rules are for, or none if they are for all."""
        given = " ".join(self.fields.get(key, "") for key in _GLOB_KEYS)
        if self.fields.get("alwaysapply", "").lower() == "true":
            return ()
        if self.fields.get("inclusion", "").lower() == "always":
            return ()
        written = _split(given[:2_000])
        globs = [each for glob in written for each in alternatives(glob) if each]
        if len(globs) > _MAX_GLOBS:
            globs = written
        excluded = [glob for glob in globs if is_exclusion(glob)]
        included = [glob for glob in globs if not is_exclusion(glob)]
        if {"*", "**", "**/*"}.intersection(included):
            included = []
        anywhere = (
            f"**/{glob}" if glob[0] == "*" and "/" not in glob else glob for glob in included
        )
        return (
            *list(dict.fromkeys(anywhere))[:_MAX_GLOBS],
            *list(dict.fromkeys(excluded))[:_MAX_GLOBS],
        )

    @property
    def is_memory_note(self) -> bool:
        """Whether the file is a memory note of Claude Code.

        Claude Code keeps one lesson to a file, under these keys.
        """
        return self.fields.keys() >= {"name", "description", "type"}


def front_matter_of(text: str) -> FrontMatter:
    return FrontMatter(*split_front_matter(text))


def _split(given: str) -> list[str]:
    """Split a list of globs at the commas, spaces and quotes that are outside braces."""
    globs, depth = [""], 0
    for piece in re.findall(_PIECE, given):
        if piece == "{":
            depth += 1
        elif piece == "}" and depth:
            depth -= 1
        if piece in _SEPARATORS and not depth:
            globs.append("")
        else:
            globs[-1] += piece
    return [glob for glob in globs if glob not in _EMPTY]
