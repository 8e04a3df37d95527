"""Changing a part of a file while every other byte stays.

Each function raises ValueError unless the markers are one pair, or are both absent.
"""

import re
from collections.abc import Collection, Iterable, Mapping

from git_pmem.entry.entry import Entry
from git_pmem.entry.hints import Wording, command
from git_pmem.entry.parse import (
    BOM,
    Block,
    Document,
    bom_of,
    bullet_text,
    indent_of,
    parse,
    split_lines,
)
from git_pmem.errors import PmemError

Markers = tuple[str, str]


def edit(
    document: Document,
    replace: Mapping[int, Entry | None],
    add: Iterable[Entry] = (),
    moved: Collection[str] = (),
    nested: Iterable[Block] = (),
) -> Document:
    """Replace, or with None remove, the entries that start on the given lines; add new ones.

    An entry whose id is `moved` to another file takes along the blank line that set it off.
    One that comes from a `nested` block keeps that nesting.
    """
    newline = document.newline
    blocks: list[Block] = []
    follows_move = False
    for block in document.blocks:
        if follows_move and block.text.lstrip(" \t").startswith(("\n", "\r")):
            _drop_blank_line(blocks)
        follows_move = False
        if block.entry is None or block.line not in replace:
            blocks.append(block)
        elif entry := replace[block.line]:
            blocks.append(_rewritten(block, entry, newline, indent_of(block.text)))
        elif document.has_text_attached(block.line):
            raise PmemError(
                f"code or text hangs on '{block.entry.id}', and would be left under another entry",
                "in an editor, make that a detail, move it to a page or delete it; then try again",
            )
        else:
            follows_move = block.entry.id in moved
    add = list(add)
    if follows_move and not add:
        _drop_blank_line(blocks)
    blocks = insert(blocks, add, newline)
    nestings = {block.entry.id: block.nesting for block in nested if block.entry}
    for number, block in enumerate(blocks):
        if block.entry and block.entry.id in nestings and block.entry in add:
            text = _nested(block.text, block.entry, set(nestings[block.entry.id]))
            blocks[number] = block._replace(text=text)
    return _reparsed(document, blocks)


def _drop_blank_line(blocks: list[Block]) -> None:
    """Remove the last blank line, which set off an entry that is now gone."""
    if not blocks or blocks[-1].entry:
        return
    lines = split_lines(blocks[-1].text)
    if lines and lines[-1].isspace():
        last = blocks.pop()
        if rest := "".join(lines[:-1]):
            blocks.append(Block(rest, last.line))


def formatted(document: Document) -> Document:
    """Every entry in canonical form, except those with nested details, as that form is flat."""
    newline = document.newline
    blocks = []
    for block in document.blocks:
        if block.entry and not block.nesting and not is_canonical(block):
            block = _rewritten(block, block.entry, newline, 0)
        blocks.append(block)
    return _reparsed(document, blocks)


def is_canonical(block: Block) -> bool:
    text = block.text.replace("\r\n", "\n").removesuffix("\n") + "\n"
    return block.entry is None or text == block.entry.text or text == block.entry.plain_text


def render(entry: Entry, newline: str, indent: int = 0) -> str:
    return "".join(" " * indent + line + newline for line in entry.lines)


def sort_key(entry: Entry) -> tuple[str, str]:
    return entry.id.casefold(), entry.id


def insert(blocks: list[Block], entries: Iterable[Entry], newline: str) -> list[Block]:
    """Put each entry in the last run of entries, before the first that sorts after it.

    Hosted merges run no merge driver, and there two appends always conflict.
    """
    waiting = sorted(entries, key=sort_key, reverse=True)
    if not waiting:
        return blocks
    start, end = _last_run(blocks)
    result = blocks[:start]
    indent = 0
    for block in blocks[start:end]:
        if block.entry:
            indent = indent_of(block.text)
            while waiting and sort_key(waiting[-1]) < sort_key(block.entry):
                entry = waiting.pop()
                result.append(Block(render(entry, newline, indent), 0, entry))
        result.append(block)
    rest = blocks[end:]
    if waiting and rest and (attached := _attached(rest[0].text)):
        result.append(Block(attached, 0))
        rest = [Block(rest[0].text.removeprefix(attached), 0), *rest[1:]]
    if waiting:
        result.append(Block(_separator(result, newline), 0))
        result += [Block(render(entry, newline, indent), 0, entry) for entry in reversed(waiting)]
    return result + rest


def _attached(prose: str) -> str:
    """The start of the prose after an entry, as far as Markdown shows it as part of that."""
    lines, end = split_lines(prose), 0
    for number, line in enumerate(lines):
        is_lazy = number == end and line[:1].isalnum() and bullet_text(line) is None
        if not line.isspace() and not line[0].isspace() and not is_lazy:
            break
        end = end if line.isspace() else number + 1
    return "".join(lines[:end])


def _last_run(blocks: list[Block]) -> tuple[int, int]:
    """The last entries that only blank lines part; without any, the end of the file."""
    end = next((i + 1 for i in reversed(range(len(blocks))) if blocks[i].entry), None)
    if end is None:
        return len(blocks), len(blocks)
    start = end
    while start and (blocks[start - 1].entry or blocks[start - 1].text.isspace()):
        start -= 1
    return start, end


def _separator(blocks: list[Block], newline: str) -> str:
    """What must follow `blocks` before an entry: a line ending, and after prose a blank line."""
    if not blocks:
        return ""
    text = blocks[-1].text
    ending = "" if text.endswith(("\n", "\r")) else newline
    last_line = (text + ending).splitlines()[-1]
    return ending + (newline if blocks[-1].entry is None and last_line.strip() else "")


def _rewritten(block: Block, entry: Entry, newline: str, indent: int) -> Block:
    ending = block.text[len(block.text.rstrip("\r\n")) :]
    text = render(entry, ending or newline, indent)
    if block.nesting:
        text = _nested(text, entry, set(block.nesting))
    return Block(text if ending else text.removesuffix(newline), block.line, entry)


def _nested(flat: str, entry: Entry, nesting: Collection[tuple[str, str]]) -> str:
    """Indent each detail that still follows the one that it was under."""
    text, *lines = split_lines(flat)
    above: list[str] = []
    for detail, line in zip(entry.details, lines, strict=True):
        while above and (detail, above[-1]) not in nesting:
            above.pop()
        text += "  " * len(above) + line
        above.append(detail)
    # Under a detail that ends in a colon, an indent would change the words.
    return text if parse(text).entries == [entry] else flat


def _reparsed(original: Document, blocks: list[Block]) -> Document:
    """Read the result back, so that no edit can hide an entry or swallow prose."""
    intended = Document(tuple(blocks), (), original.bom)
    result = parse(intended.text)
    if result.entries != intended.entries:
        raise PmemError(
            "the text around the entry would change how it reads, so nothing was written",
            Wording(
                "run ", command("check"), ", and close any open code fence or mend the indents"
            ),
        )
    return result


def block_in(text: str, markers: Markers) -> str | None:
    """What stands between the markers, with LF endings."""
    match = _find(text.removeprefix(BOM), markers)
    if match is None:
        return None
    return match["body"].replace("\r\n", "\n")


def with_block(text: str, markers: Markers, body: str) -> str:
    """Put our block into a text.

    The block stays where it is, or else goes at the end. It gets the file's line endings.
    """
    bom, text = bom_of(text), text.removeprefix(BOM)
    newline = "\n"
    if 2 * text.count("\r\n") > text.count("\n"):
        newline = "\r\n"
    block = f"{markers[0]}\n{body}{markers[1]}\n".replace("\n", newline)
    if match := _find(text, markers):
        return bom + text[: match.end("gap")] + block + text[match.end() :]
    if text and not text.endswith("\n"):
        text += newline
    if text:
        text += newline
    return bom + text + block


def without_block(text: str, markers: Markers) -> str:
    """Take our block out of a text. The blank line that set it apart goes too."""
    bom, text = bom_of(text), text.removeprefix(BOM)
    match = _find(text, markers)
    if match is None:
        return bom + text
    if match.start() == 0:
        return bom + text[match.end() :].lstrip("\r\n")
    return bom + text[: match.start()] + text[match.end() :]


def _find(text: str, markers: Markers) -> re.Match[str] | None:
    start, end = [rf"^ *{re.escape(marker)}[ \t]*(?:\r?\n|\Z)" for marker in markers]
    counts = [text.count(marker) for marker in markers]
    if counts == [0, 0]:
        return None
    match = None
    if counts == [1, 1]:
        match = re.search(rf"(?ms)(?P<gap>(?:^\r?\n)?){start}(?P<body>.*?){end}", text)
    if match:
        return match
    raise ValueError(f"the lines `{markers[0]}` and `{markers[1]}` are not one pair")
