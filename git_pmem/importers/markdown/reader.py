"""Free-form Markdown files as notes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path, PurePosixPath

from git_pmem.entry.entry import LABELS, label_of
from git_pmem.entry.layout import FILES
from git_pmem.entry.parse import BOM, parse, split_lines
from git_pmem.entry.text import one_line
from git_pmem.errors import PmemError
from git_pmem.export.formats import is_generated
from git_pmem.importers.items import (
    InPlace,
    Item,
    Record,
    Skipped,
    SourceContent,
    each_file,
    find_files,
    read_text,
)
from git_pmem.importers.markdown import words
from git_pmem.importers.markdown.matter import front_matter_of
from git_pmem.importers.markdown.note import Context, Note, note_entry
from git_pmem.importers.markdown.outline import BULLET, CODE, ROW, TEXT, Piece, Section, outline_of
from git_pmem.importers.markdown.shapes import is_own_note, is_record, notes_among
from git_pmem.importers.markdown.statement import is_open, lines_of, lines_of_section
from git_pmem.importers.markdown.status import lists_choices
from git_pmem.importers.markdown.words import dated, role_of
from git_pmem.importers.sources import Place, place_of, without_our_block
from git_pmem.store.layers import Layer
from git_pmem.store.snapshot import Snapshot

_LINK = r"(?:see |@)?(?:\[[^\]]+\]\((?:#[^)]*|[^):]+\.md)\)|`?[\w./-]+\.md`?)\.?"
_TEMPLATE_NAME = r"(?i)[\W\d_xn]*(?:(?:m?adr|decision|solution|record)[-_ ]*)*(?:template|模板)"
_UNFILLED = r"[{<].*[}>]|NUMBER\. TITLE|\W*(?:[A-Z]+-(?:XXX|NNN)|YYYY-MM-DD)\b.*"
_RULE_FILE = r"(?i)(?:agents|claude|gemini|.*instructions)\.md|.*\.mdc|\.\w+rules"
_ABOUT_THE_FILE = r"\W*(?:this (?:file|document)\b|[本此]文[件档]|この(?:ファイル|文書))[^.。]*.?"
_NO_BREAK_SPACE = "[\xa0\u2007\u202f]"  # pasted text has them, and they would hide cue words
NOWHERE = Place()
_LONG_NOTE, _INTRODUCTION, _BESIDE_A_PAGE = 2_000, 400, 1_000  # characters

_FILE_KINDS = {"decisions": "decision", "tasks": "task", "todo": "task"}


class NoteFile:
    def __init__(
        self, name: str, text: str, place: Place = NOWHERE, *, is_in_place: bool = False
    ) -> None:
        self._name, self._is_in_place = name, is_in_place
        text = re.sub(_NO_BREAK_SPACE, " ", text)
        self._lines = [line.rstrip("\r\n") + "\n" for line in split_lines(text.removeprefix(BOM))]
        self._settled: list[Item] = []
        self._fenced_off: set[int] = set()  # lines that no note may span
        self._set_aside(text)
        self._scope = self._matter.scope(place.package)
        self._has_boxes = re.search(f"{words.BOX}|✅", text) is not None
        self._place = place
        number = re.match(r"(?i)(?:adr[-_]?)?(\d{3,4})(?![-_]?\d)", Path(name).name)
        is_decision = re.search(r"(?i)\badr|decision|决策|決定", name + text)
        self._number = f"ADR-{number[1]}" if number and is_decision else ""  # as others cite it
        self._root = outline_of("".join(self._lines))
        headed = (section for section in self._root.walk() if section.level > 1 and section.title)
        self.sections = [(each.heading, range(each.heading.stop, each.end)) for each in headed]

    def items(self, context: Context) -> Iterator[Item]:
        yield from self._settled
        is_rule_file = self._place.is_rule_file or re.fullmatch(_RULE_FILE, Path(self._name).name)
        is_among_rules = bool(is_rule_file) or self._matter.note_type == "feedback"
        context = context._replace(request=self._matter.request, is_among_rules=is_among_rules)
        record = self._as_one_record()
        if record is None:
            yield from self._section(self._root, context)
        else:
            start = len(self._lines) - len(split_lines(self._matter.body))
            yield self._record(record, context, range(start, record.end), is_whole_file=True)

    def _as_one_record(self) -> Section | None:
        """The file, if it is one record. Its title may be missing, or stand beside its parts."""
        root = self._root
        if self._is_in_place or self._settled or not root.end:
            return None
        pieces, children, title = [*self._matter.pieces, *root.pieces], root.children, ""
        if children and not role_of(children[0].title):
            first, *others = children
            if others and not any(role_of(each.title) for each in others):
                return None
            pieces, children, title = [*pieces, *first.pieces], first.children + others, first.title
        record = replace(root, title=title, level=1, pieces=pieces, children=children)
        is_filed_as_one = (
            self._place.is_among_records and children and sum(map(is_own_note, children)) < 2
        )
        has_parts = (title or children) and is_record(record)
        if not (self._matter.is_record or is_filed_as_one or has_parts):
            return None
        stem = re.sub(r"[-_]+", " ", PurePosixPath(self._name).stem)
        if self._number:
            pieces.append(Piece(ROW, f"Tags: {self._number}", range(0)))
        return replace(record, title=self._matter.title or title or stem)

    def _record(
        self, section: Section, context: Context, lines: range, is_whole_file: bool = False
    ) -> Item:
        note = Note(section.title, list(lines_of_section(section)), True, is_whole_file)
        states = [line.text for line in note.lines if line.role == "status"][:1]
        is_unfilled = any(re.fullmatch(_UNFILLED, text) for text in [section.title, *states])
        stem = PurePosixPath(self._name).stem
        if is_unfilled or any(map(lists_choices, states)) or re.fullmatch(_TEMPLATE_NAME, stem):
            return Skipped(f"{self._name}:{lines.start + 1}", "it is a template")
        return self._item(note, context, lines)

    def _set_aside(self, text: str) -> None:
        """Take front matter and existing entries out of the text, leaving comments there."""
        self._matter = front_matter_of(text)
        fields, body = self._matter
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

    def _section(self, section: Section, outer: Context) -> Iterator[Item]:
        """Yield the items of a section and of its subsections."""
        holds_entries = self._fenced_off.intersection(range(section.heading.stop, section.end))
        is_turn = section.level and section.children and not section.title
        if not holds_entries and (is_turn or (section.title and is_record(section))):
            yield self._record(section, outer, range(section.heading.start, section.end))
            return
        context = outer.under(section.title, section.level)
        pieces = section.pieces
        if self._is_in_place and section.level <= 1:
            pieces, context = self._after_introduction(pieces), context._replace(title="")
        yield from self._topic(section, pieces, context)
        for child in section.children:
            yield from self._section(child, context)

    def _topic(self, section: Section, pieces: list[Piece], context: Context) -> Iterator[Item]:
        # Where tasks have boxes, a line without one only describes, unless its heading says more.
        if context.kind == "task" and self._has_boxes and words.kind_under(section.title) != "task":
            context = context._replace(kind="fact", given="")
        for group, own in notes_among(pieces, context):
            led = [replace(own.lead, children=group)] if own.lead else group
            lines = sorted({n for piece in led for each in piece.walk() for n in each.lines})
            source = f"{self._name}:{group[0].lines.start + 1}"
            if self._says_nothing(group):
                yield Skipped(source, "it has only links, blanks or words about the file")
                continue
            item = self._item(_note_of(group, own), own, lines)
            title = "".join(self._lines[section.heading.start : section.heading.stop])
            page = item.long_form and f"{title}\n{item.long_form}".lstrip("\n")
            yield item._replace(source=source, long_form=page)

    def _says_nothing(self, group: list[Piece]) -> bool:
        link = _LINK + ".*" if self._name.endswith("MEMORY.md") else _LINK
        empty = f"(?i){link}|{_ABOUT_THE_FILE}|{words.BLANK}|{words.NOTHING}"
        texts = [each.text for top in group if top.role != "date" for each in top.walk()]
        return all(re.fullmatch(empty, text) and not words.is_order(text) for text in texts)

    def _item(self, note: Note, context: Context, lines: Sequence[int]) -> Record:
        entry, doubt = note_entry(note, context._replace(globs=self._scope))
        entry = entry._replace(details=(*entry.details, *map(one_line, self._matter.details)))
        # Between lines that are apart in the file, a blank one keeps the blocks apart.
        runs = (list(run) for _, run in groupby(enumerate(lines), lambda pair: pair[1] - pair[0]))
        blocks = ("".join(self._lines[number] for _, number in run) for run in runs)
        original = "\n\n".join(block.strip("\n") for block in blocks) + "\n"
        source = f"{self._name}:{lines[0] + 1}"
        key = words.name_in(dated(note.title)[1]) or (self._number if note.is_whole_file else "")
        if not key and (context.is_section or (note.is_record and note.title)):
            key = " / ".join(filter(None, (context.title, *context.topics, note.title)))
        record = Record(source, entry, lines=lines, doubt=doubt, key=key)
        pieces = (piece for line in note.lines for piece in line.piece.walk())
        has_code = any(piece.shape == CODE for piece in pieces)
        has_hidden_text = re.search(r"<!--|(?m:^\[.+\]: )", original)
        is_flat = entry.conclusion and not has_code and not has_hidden_text
        if len(original) <= _LONG_NOTE and is_flat:
            return record
        return record._replace(
            entry=entry._replace(details=_beside_a_page(entry.details)),
            long_form=original,
            whole=entry if is_flat else None,
        )

    def _after_introduction(self, pieces: list[Piece]) -> list[Piece]:
        """Return the pieces that follow a memory file's introduction.

        A sentence or an example under the title describes the file, and stays in it.
        """
        for index, piece in enumerate(pieces):
            text = "".join(self._lines[piece.lines.start : piece.lines.stop])
            if (
                piece.shape == BULLET
                or (index and piece.shape == TEXT)
                or len(text) > _INTRODUCTION
            ):
                return pieces[index:]
            if any(child.shape == BULLET for child in piece.children):
                return [*piece.children, *pieces[index + 1 :]]
        return []


def _note_of(group: list[Piece], context: Context) -> Note:
    """Make a note of a group of pieces. An item's own text is the title of what is nested in it."""
    first, *others = group
    if first.is_named_row:
        return Note(first.text, list(lines_of([*first.children, *others])), is_record=True)
    is_lead = first.is_label or is_open(first.text) or words.word_count(first.text) < 4
    is_title = first.shape == BULLET and not (first.role or context.is_section)
    is_task = re.match(words.BOX, first.text)
    if is_task or (is_title and not (is_lead and first.children) and all(p.role for p in others)):
        return Note(first.text, list(lines_of([*first.children, *others])))
    return Note("", list(lines_of(group)))


def _beside_a_page(details: Sequence[str]) -> tuple[str, ...]:
    """Choose the details that stay in an entry whose page has the whole note."""
    kept, room = set(), _BESIDE_A_PAGE
    for detail in sorted(details, key=lambda detail: label_of(detail) not in LABELS):
        if label_of(detail) in ("path", "tag", "symptom"):
            kept.add(detail)
        elif len(detail) <= room:
            kept.add(detail)
            room -= len(detail)
    return tuple(detail for detail in details if detail in kept)


def read_markdown(path: Path, layer: Layer) -> SourceContent:
    ours = Path(layer.folder.path).resolve()
    if path.resolve() == ours:
        return _in_place(layer, FILES)
    if path.name in FILES and path.parent.resolve() == ours:
        return _in_place(layer, [path.name])
    if path.is_file():
        items = notes_in(path.name, read_text(path.resolve()), place=place_of(path, layer))
        return SourceContent("markdown", list(items))
    folder, files = find_files(path, "**/*.md", also="**/*.mdc")
    if any(ours in file.resolve().parents for file in files):
        hint = f"import {layer.display('')} by itself, and the other files apart from it"
        raise PmemError(f"{path} holds the memory itself", hint)
    numbered = {file.parent for file in files if re.match(r"(?i)(?:adr-?)?\d{3}", file.name)}

    def read(name: str, text: str) -> Iterable[Item]:
        if Path(name).stem.lower() in ("readme", "index") and (folder / name).parent in numbered:
            return [Skipped(name, "it describes a folder of records; if not, import it by itself")]
        return notes_in(name, text, place=place_of(folder / name, layer))

    return SourceContent("markdown", list(each_file(folder, files, read)))


def _in_place(layer: Layer, names: Sequence[str]) -> SourceContent:
    """Read the notes of some memory files, and of the others to leave room for them."""
    snapshot = Snapshot(layer)
    texts = {name: snapshot.text(name) for name in FILES}
    snapshot.refuse(snapshot.unreadable.values())
    items: list[Item] = []
    others: list[Item] = []
    places = []
    for name, text in texts.items():
        if name not in names:
            with suppress(PmemError):
                others += NoteFile(name, text, is_in_place=True).items(_ours(name))
        elif text:
            notes = NoteFile(name, text, is_in_place=True)
            items += notes.items(_ours(name))
            places.append(InPlace(name, text, notes.sections))
    to_come = tuple(item.entry for item in others if isinstance(item, Record))
    return SourceContent("markdown", items, tuple(places), to_come)


def notes_in(
    name: str, text: str, kind: str = "", date: str | None = None, place: Place = NOWHERE
) -> Iterator[Item]:
    if is_generated(text):
        return iter([Skipped(name, "`git pmem export` made it from the memory")])
    listed = kind or _FILE_KINDS.get(Path(name).stem.lower(), "fact")
    context = Context(listed, dated(date or "")[0], given=kind)
    return NoteFile(name, without_our_block(text), place).items(context)


def _ours(name: str) -> Context:
    """In a memory file, the name gives the kind of every note."""
    kind = {**_FILE_KINDS, "bugs": "bug"}.get(Path(name).stem, "fact")
    return Context(kind, given=kind)
