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
from git_pmem.importers.markdown.note import Context, Note, lists_choices, note_entry
from git_pmem.importers.markdown.outline import (
    BULLET,
    CODE,
    TEXT,
    Piece,
    Section,
    front_matter_of,
    outline_of,
)
from git_pmem.importers.markdown.shapes import BOX, is_own_note, is_record, notes_among
from git_pmem.importers.markdown.statement import is_open, lines_of, lines_of_section
from git_pmem.importers.markdown.words import (
    BLANK,
    NOTHING,
    dated,
    is_order,
    kind_under,
    role_of,
    split_label,
)
from git_pmem.importers.sources import Place, place_of, without_our_block
from git_pmem.store.layers import Layer
from git_pmem.store.snapshot import Snapshot

_LINK = r"(?i)(?:see |@)?(?:\[[^\]]+\]\((?:#[^)]*|[^):]+\.md)\)|`?[\w./-]+\.md`?)\.?"
_TEMPLATE_NAME = r"(?i)[\W\d_xn]*(?:(?:m?adr|decision|solution|record)[-_ ]*)*(?:template|模板)"
_UNFILLED = r"[{<].*[}>]|NUMBER\. TITLE"
_ABOUT_THE_FILE = r"(?i)\W*(?:this (?:file|document)\b|本文[件档]|此文[件档]|この(?:ファイル|文書))"
NOWHERE = Place()
_LONG_NOTE, _INTRODUCTION, _BESIDE_A_PAGE = 2_000, 400, 1_000  # characters

_FILE_KINDS = {"decisions": "decision", "tasks": "task", "todo": "task", "bugs": "bug"}


class NoteFile:
    def __init__(
        self, name: str, text: str, place: Place = NOWHERE, *, is_in_place: bool = False
    ) -> None:
        self._name, self._is_in_place = name, is_in_place
        self._lines = [line.rstrip("\r\n") + "\n" for line in split_lines(text.removeprefix(BOM))]
        self._settled: list[Item] = []
        self._fenced_off: set[int] = set()  # lines that no note may span
        self._set_aside(text)
        self._scope = self._matter.scope(place.package)
        self._has_boxes = re.search(f"{BOX}|✅", text) is not None
        self._is_among_records = place.is_among_records
        self._root = outline_of("".join(self._lines))
        headed = (section for section in self._root.walk() if section.level > 1)
        self.sections = [(each.heading, range(each.heading.stop, each.end)) for each in headed]

    def items(self, context: Context) -> Iterator[Item]:
        yield from self._settled
        context = context._replace(globs=self._matter.globs)
        record = self._as_one_record()
        if record is None:
            yield from self._section(self._root, context)
        elif self._is_template(record):
            yield Skipped(f"{self._name}:1", "it is a template")
        else:
            note = Note(record.title, list(lines_of_section(record)), True, is_whole_file=True)
            lines = range(len(self._lines) - len(split_lines(self._matter.body)), record.end)
            if self._matter.is_memory_note:
                note = note._replace(is_whole_file=False)
                is_feedback = self._matter.fields["type"] == "feedback"
                context = context._replace(kind="constraint" if is_feedback else "fact")
            yield self._item(note, context, lines)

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
            self._is_among_records and children and sum(map(is_own_note, children)) < 2
        )
        has_parts = (title or children) and is_record(record)
        if not (self._matter.is_record or is_filed_as_one or has_parts):
            return None
        stem = re.sub(r"[-_]+", " ", PurePosixPath(self._name).stem)
        return replace(record, title=self._matter.title or title or stem)

    def _is_template(self, record: Section) -> bool:
        states = [line.text for line in lines_of_section(record) if line.role == "status"]
        is_unfilled = any(re.fullmatch(_UNFILLED, text) for text in [record.title, *states[:1]])
        is_unfilled |= any(map(lists_choices, states[:1]))
        return is_unfilled or bool(re.fullmatch(_TEMPLATE_NAME, PurePosixPath(self._name).stem))

    def _set_aside(self, text: str) -> None:
        """Take front matter and existing entries out of the text, leaving a
        comment in their place.
        """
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
        if section.title and not holds_entries and is_record(section):
            note = Note(section.title, list(lines_of_section(section)), is_record=True)
            lines = range(section.heading.start, section.end)
            yield self._item(note, outer, lines)
            return
        context = outer.under(section.title, is_topic=section.level > 1)
        if section.level == 1:
            own = context._replace(title=dated(section.title)[1])
        else:
            own = context
        pieces = section.pieces
        if self._is_in_place and section.level <= 1:
            pieces, own = self._after_introduction(pieces), context
        yield from self._topic(section, pieces, own)
        # A file's one title mostly names the project. With a number, it names one piece of work.
        is_specific = len(self._root.children) > 1 or re.search(r"\d", own.title)
        for child in section.children:
            yield from self._section(child, own if is_specific else context)

    def _topic(self, section: Section, pieces: list[Piece], context: Context) -> Iterator[Item]:
        # Where tasks have boxes, a line without one only describes, unless its heading says more.
        if context.kind == "task" and self._has_boxes and kind_under(section.title) != "task":
            context = context._replace(kind="fact")
        heading = context._replace(globs=()).prefix
        for group, lead, is_checklist in notes_among(pieces, heading, context.kind):
            led = [replace(lead, children=group)] if lead else group
            lines = sorted({n for piece in led for each in piece.walk() for n in each.lines})
            source = f"{self._name}:{group[0].lines.start + 1}"
            if reason := self._reason_to_skip(group, context):
                yield Skipped(source, reason)
                continue
            own = context.under(lead.text, is_topic=True) if lead else context
            if is_checklist:
                own = own._replace(kind="constraint")
            item = self._item(_note_of(group, is_checklist), own, lines)
            title = "".join(self._lines[section.heading.start : section.heading.stop])
            page = item.long_form and f"{title}\n{item.long_form}".lstrip("\n")
            yield item._replace(source=source, long_form=page)

    def _reason_to_skip(self, group: list[Piece], context: Context) -> str:
        """Return why a group is not worth an entry, or an empty string."""
        lines = list(lines_of(group))
        texts = [each.text for line in lines for each in line.piece.walk()]
        link = _LINK + ".*" if self._name.endswith("MEMORY.md") else _LINK
        is_under_links = "links" in map(role_of, context.topics)
        has_links = is_under_links and all(re.search(r"\]\(|/|\.md", text) for text in texts)
        if has_links or all(re.fullmatch(link, split_label(text)[1]) for text in texts):
            return "it only links to other text"
        if all(re.fullmatch(BLANK, text) for text in texts):
            return "it is a blank to be filled in"
        if all(
            line.role in ("date", "people") or re.fullmatch(NOTHING, line.text) for line in lines
        ):
            return "it says nothing to remember"
        if len(texts) == 1 and re.match(_ABOUT_THE_FILE, texts[0]) and not is_order(texts[0]):
            return "it only describes the file"
        return ""

    def _item(self, note: Note, context: Context, lines: Sequence[int]) -> Record:
        entry, doubt = note_entry(note, context._replace(globs=self._scope))
        if (about := self._matter.fields.get("description")) and not self._matter.is_record:
            entry = entry._replace(details=(*entry.details, f"from rules on: {about}"))
        # Between lines that are apart in the file, a blank one keeps the blocks apart.
        runs = (list(run) for _, run in groupby(enumerate(lines), lambda pair: pair[1] - pair[0]))
        blocks = ("".join(self._lines[number] for _, number in run) for run in runs)
        original = "\n\n".join(block.strip("\n") for block in blocks) + "\n"
        source = f"{self._name}:{lines[0] + 1}"
        record = Record(source, entry, lines=lines, doubt=doubt)
        pieces = (piece for line in note.lines for piece in line.piece.walk())
        has_code = any(piece.shape == CODE for piece in pieces)
        is_flat = not has_code and not re.search(r"<!--|(?m:^\[.+\]: )", original)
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


def _note_of(group: list[Piece], is_checklist: bool) -> Note:
    """Make a note of a group of pieces.

    A bullet's own text is the title of what is nested in it.
    """
    first = group[0]
    if is_checklist:
        for piece in (each for top in group for each in top.walk()):
            piece.text = re.sub(f"^{BOX}", "", piece.text)
    is_labelled = [role_of(split_label(piece.text)[0]) for piece in group]
    is_lead = first.is_label or is_open(first.text)
    if first.shape != BULLET or is_lead or is_labelled[0] or not all(is_labelled[1:]):
        return Note("", list(lines_of(group)))
    return Note(first.text, list(lines_of([*first.children, *group[1:]])))


def _beside_a_page(details: Sequence[str]) -> tuple[str, ...]:
    """Choose the details that stay in an entry whose page has the whole note.

    Links and symptoms always stay.
    """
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
                others += NoteFile(name, text, is_in_place=True).items(Context(_kind_of(name)))
        elif text:
            notes = NoteFile(name, text, is_in_place=True)
            items += notes.items(Context(_kind_of(name)))
            places.append(InPlace(name, text, notes.sections))
    to_come = tuple(item.entry for item in others if isinstance(item, Record))
    return SourceContent("markdown", items, tuple(places), to_come)


def notes_in(
    name: str, text: str, kind: str = "", date: str | None = None, place: Place = NOWHERE
) -> Iterator[Item]:
    if is_generated(text):
        return iter([Skipped(name, "`git pmem export` made it from the memory")])
    context = Context(kind or _kind_of(name), dated(date or "")[0])
    return NoteFile(name, without_our_block(text), place).items(context)


def _kind_of(name: str) -> str:
    return _FILE_KINDS.get(Path(name).stem.lower(), "fact")
