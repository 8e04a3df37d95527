"""Which file each entry goes to: one of the core, or its own in the library."""

from collections.abc import Sequence
from typing import NamedTuple

from git_pmem.edit.folders import former_folders
from git_pmem.entry.capacity import (
    LibraryNames,
    coarsen,
    file_names,
    fits_library,
    how_many_must_go,
    to_move_out,
)
from git_pmem.entry.collection import Core, Located, edited_documents
from git_pmem.entry.entry import Entry
from git_pmem.entry.hints import (
    turn_library_on,
)
from git_pmem.entry.layout import DEFAULT_FILES, FILES, LIBRARY
from git_pmem.errors import PmemError
from git_pmem.store.disk import today
from git_pmem.store.gate import Change, repeated_ids
from git_pmem.store.settings import ENTRY_CHARS
from git_pmem.store.snapshot import Snapshot


class Placement(NamedTuple):
    entry: Entry
    file: str | None = None  # None leaves it where it is, or puts it where new entries go
    is_demanded: bool = False  # and not only preferred
    home: str = ""  # for a new entry where there is no library; else its kind decides


def placed(now: Snapshot, wanted: Sequence[Placement]) -> Change:
    """Return the change that puts each entry in its file.

    An entry that would overflow the core goes to the library, and no other is touched.
    """
    places = {each.entry.id: _place(now, each) for each in wanted}
    change = _edits(now, wanted, places)
    core = Core({name: change.documents.get(name) or now.document(name) for name in FILES})
    allowed = now.config.limits.ceiling.at_least(now.core.size)
    if not now.has_library or core.size.fits(allowed):
        return change
    movable = [each.entry for each in wanted if _may_move_out(now, each, places[each.entry.id])]
    movable.sort(key=lambda entry: -len(entry.text))
    leaving = movable[: how_many_must_go(core.size, allowed, movable)]
    return _edits(now, wanted, places | {entry.id: LIBRARY for entry in leaving})


def compacted(now: Snapshot) -> Change:
    """Return the change that brings the core down to its target."""
    limits = now.config.limits
    if not limits.has_library:
        return Change(coarsen(now.core, limits.target, today()).documents)
    leaving = to_move_out(now.core, limits.target, limits.entry_chars, repeated_ids(now))
    return placed(now, [Placement(located.entry, LIBRARY) for located in leaving])


def _place(now: Snapshot, wanted: Placement) -> str:
    """A file, or `library` for a new one there."""
    stored = now.catalogue.find(wanted.entry.id)
    if wanted.file in FILES:
        return wanted.file
    if stored and (wanted.file is None or stored.file not in FILES):
        return stored.file
    if now.has_library:
        return LIBRARY
    if wanted.is_demanded:
        raise PmemError("the library is off", turn_library_on(now.layer))
    if stored:
        return stored.file
    return wanted.home if wanted.home in FILES else DEFAULT_FILES[wanted.entry.kind]


def _may_move_out(now: Snapshot, wanted: Placement, place: str) -> bool:
    if place not in FILES or not fits_library(wanted.entry, now.config[ENTRY_CHARS]):
        return False
    stored = now.catalogue.find(wanted.entry.id)
    if stored is None or stored.file != place:
        return not wanted.is_demanded
    has_grown = len(wanted.entry.text.encode()) > len(stored.entry.text.encode())
    return has_grown and not now.document(place).has_text_attached(stored.line)


def _edits(now: Snapshot, wanted: Sequence[Placement], places: dict[str, str]) -> Change:
    replace: dict[Located, Entry | None] = {}
    add = []
    names = LibraryNames(now.index.stamps if LIBRARY in places.values() else ())
    pinned = {entry.id for entry in now.core.entries}
    folders = former_folders(now, {each for each in pinned if places.get(each) == LIBRARY})
    for placement in wanted:
        entry = placement.entry
        stored, place = now.catalogue.find(entry.id), places[entry.id]
        if stored is None or stored.file != place:
            folder = folders.get(entry.id, LIBRARY)
            file = _free_name(now, names, entry.id, folder) if place == LIBRARY else place
            add.append((file, entry))
        if stored and (stored.file, stored.entry) != (place, entry):
            replace[stored] = entry if stored.file == place else None
    return Change(edited_documents(now.document, replace, add), written=places.keys())


def _free_name(now: Snapshot, names: LibraryNames, entry_id: str, folder: str) -> str:
    free = names.claim(entry_id, folder)
    for name in file_names(entry_id, folder):
        if name == free:
            break
        if name in now.unreadable:  # it may well hold this id
            now.refuse([now.unreadable[name]])
    return free
