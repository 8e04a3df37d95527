"""Three versions of a file, merged entry by entry, and their prose as text."""

from collections import Counter
from typing import NamedTuple

from git_pmem.memory.merge.entry import ConflictError, merge_entry, pick
from git_pmem.memory.merge.outline import Clash, TextMerge, holds_token_mark, merge_outlines, token
from git_pmem.memory.syntax.document import Block, Document
from git_pmem.memory.syntax.edit import render
from git_pmem.memory.syntax.markdown import indent_of, split_lines
from git_pmem.memory.syntax.parser import parse


class Merged(NamedTuple):
    text: str
    is_clean: bool


class _Version(NamedTuple):
    outline: list[str]  # the lines of prose, and a token for each entry
    blocks: dict[str, Block]  # by token


def merge(base: str, ours: str, theirs: str, merge_text: TextMerge, marker_size: int = 7) -> Merged:
    if base in (ours, theirs) or ours == theirs:
        return Merged(pick(base, ours, theirs), True)
    if any(map(holds_token_mark, (base, ours, theirs))):
        return Merged(*merge_text(base, ours, theirs, marker_size))
    documents = [parse(text) for text in (base, ours, theirs)]
    newline = pick(*(document.newline for document in documents))
    versions = [_version(document, newline) for document in documents]

    settled: dict[str, str | Clash] = {}
    for key in {key for version in versions for key in version.blocks}:
        if result := _settle(*(version.blocks.get(key) for version in versions), newline=newline):
            settled[key] = result
    old, our, their = (version.outline for version in versions)
    outline = merge_outlines(old, our, their, settled.keys(), merge_text)
    parts = [part if isinstance(part, Clash) else settled.get(part, part) for part in outline]
    text = pick(*(document.bom for document in documents)) + "".join(
        part.marked(marker_size, newline) if isinstance(part, Clash) else part for part in parts
    )
    if any(isinstance(part, Clash) for part in parts):
        return Merged(text, False)
    texts = [str(settled[key]) for key in outline if key in settled]
    intended = [entry for each in texts for entry in parse(each).entries]
    merged, sides = parse(text), _with_attached(documents[1]) | _with_attached(documents[2])
    # Say, one side put a fence where the other added entries.
    if merged.entries != intended or not _with_attached(merged) <= sides:
        return Merged(*merge_text(base, ours, theirs, marker_size))
    if not pick(*(side.endswith("\n") or not side for side in (base, ours, theirs))):
        text = text.removesuffix(newline)
    return Merged(text, True)


def _with_attached(document: Document) -> set[str]:
    lines = {problem.follows for problem in document.problems}
    return {block.entry.id for block in document.blocks if block.entry and block.line in lines}


def _version(document: Document, newline: str) -> _Version:
    version, copies, own_newline = _Version([], {}), Counter[str](), document.newline
    for block in document.blocks:
        text = block.text.replace(own_newline, newline)
        text += "" if text.endswith("\n") else newline
        if block.entry:
            copies[block.entry.id] += 1
            key = token(block.entry.id, copies[block.entry.id])
            version.blocks[key] = block._replace(text=text)
        version.outline.extend([key] if block.entry else split_lines(text))
    return version


def _settle(*blocks: Block | None, newline: str) -> str | Clash:
    """The entry's text, which is empty if it is gone."""
    base, ours, theirs = (block.text if block else "" for block in blocks)
    try:
        entry = merge_entry(*(block and block.entry for block in blocks))
    except ConflictError:
        return Clash(ours, theirs)
    if entry is None:
        return ""
    as_typed = [block.text for block in blocks[1:] if block and block.entry == entry]
    as_typed.sort(key=lambda text: (text == base, text))
    if as_typed:
        return as_typed[0]
    return render(entry, newline, indent_of(base))
