"""Free-form Markdown: a heading for each note, or bullets under topics."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from git_pmem.errors import PmemError
from git_pmem.importers.files import each_file, find_files, read_text
from git_pmem.importers.items import InPlace, Item, Record, Skipped, SourceContent
from git_pmem.importers.markdown.note import Context
from git_pmem.importers.markdown.note_file import NOWHERE, NoteFile
from git_pmem.importers.markdown.words import (
    dated,
)
from git_pmem.importers.sources import Place, place_of, without_our_block
from git_pmem.memory.export.wording import is_generated
from git_pmem.memory.layout import FILES
from git_pmem.store.layer import Layer
from git_pmem.store.snapshot import Snapshot

_FILE_KINDS = {"decisions": "decision", "tasks": "task", "todo": "task", "bugs": "bug"}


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
