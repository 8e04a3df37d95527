"""Free-form Markdown: a heading for each note, or bullets under topics."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from git_pmem.errors import PmemError
from git_pmem.importers.files import each_file, find_files, read_text
from git_pmem.importers.items import Harvest, InPlace, Item, Record, Skipped
from git_pmem.importers.markdown.decisions import is_template, outcome_of
from git_pmem.importers.markdown.front_matter import front_matter_of
from git_pmem.importers.markdown.note import Context, Note, dated, note_entry, note_ids, split_label
from git_pmem.importers.markdown.outline import BULLET, TEXT, Chapter, Piece, outline_of
from git_pmem.importers.markdown.shapes import Group, is_one_note, notes_among, opening_of
from git_pmem.importers.markdown.wording import note_of_groups, note_of_section
from git_pmem.importers.sources import without_our_block
from git_pmem.memory.export.wording import is_generated
from git_pmem.memory.labels import is_link
from git_pmem.memory.layout import FILES
from git_pmem.memory.syntax.document import BOM
from git_pmem.memory.syntax.markdown import split_lines
from git_pmem.memory.syntax.parser import parse
from git_pmem.store.layer import Layer
from git_pmem.store.snapshot import Snapshot

_FILE_KINDS = {"decisions": "decision", "tasks": "task", "todo": "task", "bugs": "bug"}
_LINK = r"\[[^\]]+\]\((?:#[^)]*|[^):]+\.md)\)"
_BOXED = r"\s*[-*+] (?:\[[ xX]\]|✅)"
_BLANK = r"[^\[\]`]{0,60}[:：]\W*\[[^\[\]]{4,}\]\W*"  # as in `Owner: [your name]`
_INDEX_LINE = _LINK + ".*"  # in the index of memory notes
_LONG_NOTE, _INTRODUCTION = 2_000, 400  # characters


def read_markdown(path: Path, layer: Layer) -> Harvest:
    ours = Path(layer.folder.path).resolve()
    if path.resolve() == ours:
        return _in_place(layer, FILES)
    if path.name in FILES and path.parent.resolve() == ours:
        return _in_place(layer, [path.name])
    if path.is_file():
        return Harvest("markdown", list(notes_in(path.name, read_text(path.resolve()))))
    folder, files = find_files(path, "**/*.md", also="**/*.mdc")
    if any(ours in file.resolve().parents for file in files):
        hint = f"import {layer.display('')} by itself, and the other files apart from it"
        raise PmemError(f"{path} holds the memory itself", hint)
    return Harvest("markdown", list(each_file(folder, files, notes_in)))


def _in_place(layer: Layer, names: Sequence[str]) -> Harvest:
    snapshot, items, places, others = Snapshot(layer), list[Item](), [], list[Item]()
    texts = {name: snapshot.text(name) for name in FILES}
    snapshot.refuse(snapshot.unreadable.values())
    for name, text in texts.items():
        with suppress(*([] if name in names else [PmemError])):
            notes = _NoteFile(name, text, is_in_place=True)
            (items if name in names else others).extend(notes.items(Context(_kind_of(name))))
            places += [InPlace(name, text, notes.sections)] * (name in names and bool(text))
    to_come = tuple(item.entry for item in others if isinstance(item, Record))
    return Harvest("markdown", items, tuple(places), to_come)


def notes_in(name: str, text: str, kind: str = "", date: str | None = None) -> Iterator[Item]:
    if is_generated(text):
        return iter([Skipped(name, "`git pmem export` made it from the memory")])
    context = Context(kind or _kind_of(name), dated(date or "")[0])
    return _NoteFile(name, without_our_block(text), is_in_place=False).items(context)


def _kind_of(name: str) -> str:
    return _FILE_KINDS.get(Path(name).stem.lower(), "fact")


class _NoteFile:
    def __init__(self, name: str, text: str, *, is_in_place: bool) -> None:
        self._name, self._is_in_place = name, is_in_place
        self._lines = [line.rstrip("\r\n") + "\n" for line in split_lines(text.removeprefix(BOM))]
        self._settled: list[Item] = []
        self._fenced_off: set[int] = set()  # lines that no note may span
        self._set_aside(text)
        self._root = outline_of("".join(self._lines))
        headed = (section for section in self._root.walk() if section.level > 1)
        self.sections = [(each.heading, range(each.heading.stop, each.end)) for each in headed]

    def items(self, context: Context) -> Iterator[Item]:
        yield from self._settled
        has_boxes = any(re.match(_BOXED, line) for line in self._lines)
        context = context._replace(globs=self._matter.globs, has_boxes=has_boxes)
        if is_template(self._name, self._root, self._matter.fields.get("status", "")):
            yield Skipped(f"{self._name}:1", "it is a template")
        elif self._matter.is_memory_note and not self._is_in_place and self._root.end:
            yield self._memory_note(context)
        else:
            yield from self._section(self._root, context)

    def _set_aside(self, text: str) -> None:
        """Front matter, entries and near misses are no notes. The parser sees a comment there."""
        self._matter = front_matter_of(text)
        fields, body = self._matter
        self._front_matter = [
            f"{key}: {fields[key]}" for key in ("status", "date") if key in fields
        ]
        if fields:
            self._blank(range(len(self._lines) - len(split_lines(body))))
        document = parse(text)
        for problem in document.problems:
            if problem.rule == "conflict-markers" or (self._is_in_place and problem.hidden_ids):
                place = f"{self._name}:{problem.line}"
                raise PmemError(f"{place}: {problem.message}", "mend that, and import again")
        for block in (block for block in document.blocks if block.entry):
            self._blank(range(block.line - 1, block.line - 1 + len(split_lines(block.text))))
            if block.entry and not self._is_in_place:
                self._settled.append(Record(f"{self._name}:{block.line}", block.entry))

    def _blank(self, lines: range) -> None:
        self._fenced_off.update(lines)
        self._lines[lines.start : lines.stop] = ["<!---->\n"] * len(lines)

    def _section(self, section: Chapter, outer: Context) -> Iterator[Item]:
        holds_entries = self._fenced_off.intersection(range(section.heading.stop, section.end))
        if not holds_entries and is_one_note(section, has_front_matter=bool(self._front_matter)):
            yield self._headed_note(section, outer.under(section.title, is_topic=False))
            return
        context = outer.under(section.title, is_topic=section.level > 1)
        own = context._replace(title=dated(section.title)[1]) if section.level == 1 else context
        pieces = section.pieces
        if self._is_in_place and section.level <= 1:
            pieces, own = self._after_introduction(pieces), context
        for groups in notes_among(pieces, own):
            yield self._grouped_note(groups, section.title or self._name, own)
        # A file's one title mostly names the project. With a number, it names one piece of work.
        is_specific = len(self._root.children) > 1 or re.search(r"\d", own.title)
        for child in section.children:
            yield from self._section(child, own if is_specific else context)

    def _grouped_note(self, groups: list[Group], heading: str, context: Context) -> Item:
        pieces = [piece for group in groups for piece in group]
        lines = range(pieces[0].lines.start, pieces[-1].lines.stop)
        pattern = _INDEX_LINE if self._name.endswith("MEMORY.md") else _LINK
        if all(
            re.fullmatch(pattern, phrase) for piece in pieces for phrase in piece.phrases or [""]
        ):
            return Skipped(f"{self._name}:{lines.start + 1}", "it only links to other text")
        if all(re.fullmatch(_BLANK, text) for piece in pieces for text in piece.texts or [""]):
            return Skipped(f"{self._name}:{lines.start + 1}", "it is a blank to be filled in")
        if split_label(opening_of(pieces[0]))[0] == "decision":
            context = context._replace(kind="decision")
        return self._record(note_of_groups(groups, heading), context, pieces, lines)

    def _headed_note(self, section: Chapter, context: Context) -> Record:
        pieces = [piece for part in section.walk() for piece in part.pieces]
        roles = [split_label(text)[0] for piece in pieces for text in piece.texts]
        if "decision" in roles or outcome_of(section):
            context = context._replace(kind="decision")
        more = self._front_matter if section.level == 1 else []
        note = note_of_section(section, more, is_numbered_note=context.kind != "fact")
        return self._record(note, context, pieces, range(section.heading.start, section.end))

    def _memory_note(self, context: Context) -> Record:
        """Its description may only name the subject, so the first paragraph follows it."""
        fields = self._matter.fields
        parts = [Piece(TEXT, [p.title], p.heading, False, [p.title]) for p in self._root.walk()]
        pieces = [piece for part in self._root.walk() for piece in part.pieces]
        pieces = sorted([*pieces, *parts[1:]], key=lambda piece: piece.lines.start)
        note = note_of_groups([[piece] for piece in pieces], self._name)
        statement = f"{fields['description'].rstrip('.。')}: {note.statement}"
        context = context._replace(kind="constraint" if fields["type"] == "feedback" else "fact")
        lines = range(pieces[0].lines.start, self._root.end)
        return self._record(note._replace(statement=statement), context, pieces, lines)

    def _record(self, note: Note, context: Context, pieces: list[Piece], lines: range) -> Record:
        if (
            description := self._matter.fields.get("description")
        ) and not self._matter.is_memory_note:
            note = note._replace(lines=[*note.lines, f"from rules on: {description}"])
        entry, original = note_entry(note, context), "".join(self._lines[lines.start : lines.stop])
        other_ids = tuple(note_ids(note, context)[1:])
        record = Record(f"{self._name}:{lines.start + 1}", entry, lines=lines, other_ids=other_ids)
        is_flat = "<!--" not in original and not any(piece.has_code for piece in pieces)
        if len(original) <= _LONG_NOTE and is_flat:
            return record
        pointer = entry._replace(details=tuple(filter(is_link, entry.details)))
        whole = entry if is_flat else None
        return record._replace(entry=pointer, long_form=original.rstrip() + "\n", whole=whole)

    def _after_introduction(self, pieces: list[Piece]) -> list[Piece]:
        """A sentence or an example under the title describes the file, and stays in it."""
        for index, piece in enumerate(pieces):
            text = "".join(self._lines[piece.lines.start : piece.lines.stop])
            is_second = index > 0 and piece.shape == TEXT
            if piece.shape == BULLET or is_second or len(text) > _INTRODUCTION:
                return pieces[index:]
        return []
