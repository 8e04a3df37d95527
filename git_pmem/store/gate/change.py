"""What a write asks for, and what the gate allows of it. Nothing here writes."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from git_pmem.errors import PmemError
from git_pmem.memory.capacity.coarsen import is_coarsened, lost_details
from git_pmem.memory.collection import Located, located_in
from git_pmem.memory.difference import Difference, differences_by_copy
from git_pmem.memory.layout import (
    CONFIG,
    FILES,
    LIBRARY,
    SOUL,
    holds_entries,
    is_library_file,
    is_page,
)
from git_pmem.memory.rules.admission import admit_entries
from git_pmem.memory.rules.findings import Finding
from git_pmem.memory.rules.stored import long_library_files
from git_pmem.memory.size import Size, measure
from git_pmem.memory.syntax.document import BOM, Document
from git_pmem.store.gate.config import may_start_library
from git_pmem.store.gate.pages import admit_page, refuse_member
from git_pmem.store.gate.room import make_room, no_room_error
from git_pmem.store.settings import ENTRY_CHARS, MAX_ENTRIES, SETTINGS
from git_pmem.store.snapshot import Snapshot

_SHORTEST_ENTRY = len("- 2026-10-04 [id=a] [status=done] [kind=bug]: b\n")


class Change(NamedTuple):
    documents: Mapping[str, Document] = {}  # files of entries; an empty one leaves the library
    files: Mapping[str, str | None] = {}  # whole files; None deletes one
    written: Collection[str] = ()  # ids that making room must not coarsen
    may_make_room: bool = True
    back_to: Size | None = None  # for an undo, which may bring back whatever was there


class Outcome(NamedTuple):
    before: Snapshot
    after: Snapshot
    texts: dict[str, str | None]  # the files that change, in the order to replace them
    coarsened: dict[str, int]  # details lost to make room, by id

    def differences(self) -> list[Difference]:
        old, new = (_entries(state, self.texts) for state in (self.before, self.after))
        return list(differences_by_copy(old, new))

    def other_names(self) -> list[str]:
        """The pages and settings that change."""
        old, new = self.before.config.texts, self.after.config.texts
        keys = sorted({key for key, _ in old.items() ^ new.items()})
        files = [name for name in self.texts if is_page(name) or name == SOUL]
        return files + [SETTINGS[key].key if key in SETTINGS else key for key in keys]

    def removes(self) -> bool:
        """Whether an entry, a page or `SOUL.md` goes."""
        files = (name for name, text in self.texts.items() if text is None and name != CONFIG)
        has_other = not all(map(holds_entries, files))
        return has_other or any(each.new is None for each in self.differences())

    def drops_details(self) -> bool:
        pairs = ((old.entry, new.entry) for old, new in self.differences() if old and new)
        return any(is_coarsened(old, new) for old, new in pairs)

    def moved_out(self) -> list[str]:
        """The ids that left the core for the library."""
        moves = ((each.id, each.old, each.new) for each in self.differences())
        return [
            entry_id
            for entry_id, old, new in moves
            if old and new and old.file in FILES and new.file not in FILES
        ]


def decide(before: Snapshot, change: Change) -> Outcome:
    """Work out the files that a change leaves. Raises PmemError if the change is refused."""
    texts = {**change.files, **_texts(_edited(before, change.documents))}
    _require_readable(before, [*FILES, CONFIG, *texts])
    proposed = before.with_changes(texts, change.documents)
    for name in change.files:
        refuse_member(name)
        if change.back_to is None and (is_page(name) or name == SOUL):
            admit_page(before, proposed, name)
    if change.back_to is None:
        # A bad config stops every write but those that mend it, one value at a time.
        known = {finding.message for finding in before.config.findings if CONFIG in change.files}
        proposed.refuse(f for f in proposed.config.findings if f.message not in known)
        admit_entries(*([each.entry for each in _entries(s, texts)] for s in (before, proposed)))
        _admit_to_library(before, proposed, list(filter(is_library_file, texts)))
    ceiling = proposed.config.limits.ceiling
    allowed = ceiling.at_least(before.core.size).at_least(change.back_to or Size(0, 0))
    documents, coarsened = dict(change.documents), {}
    if not proposed.core.size.fits(allowed):
        room, others = make_room(proposed, change.written) if change.may_make_room else ({}, {})
        documents |= room
        texts |= {**others, **_texts(_edited(proposed, room))}
        roomier = before.with_changes(texts, documents)
        if not roomier.core.size.fits(ceiling):
            raise no_room_error(proposed, roomier, change.written)
        if not roomier.has_library:
            coarsened = lost_details(proposed.core, roomier.core)
        _require_readable(before, texts)
    changed = [name for name, text in texts.items() if text != before.texts[name]]
    after = before.with_changes({name: texts[name] for name in changed}, documents)
    texts = {name: texts[name] for name in _in_crash_safe_order(changed, before, after)}
    return Outcome(before, after, texts, coarsened)


def too_many_entries(snapshot: Snapshot) -> Iterator[Finding]:
    return _over_the_limit(snapshot, library_count(snapshot))


def refuse_too_many(snapshot: Snapshot, ids: Iterable[str]) -> None:
    """Refuses, before any work on them, more new entries than could ever fit."""
    new_entries = len(set(ids).difference(snapshot.catalogue.ids))
    room = snapshot.config.limits.ceiling.chars // _SHORTEST_ENTRY
    if new_entries <= max(room, 1):
        return
    if not snapshot.has_library and not may_start_library(snapshot):
        raise PmemError(
            f"{new_entries:,} entries cannot fit under the ceiling, so nothing was written",
            f"run `git pmem init{snapshot.layer.flag} --library`, or write fewer",
        )
    number = library_count(snapshot) + new_entries
    if number - room > snapshot.config[MAX_ENTRIES]:
        snapshot.refuse(_over_the_limit(snapshot, number))


def _over_the_limit(snapshot: Snapshot, number: int) -> Iterator[Finding]:
    limit = snapshot.config[MAX_ENTRIES]
    if number > limit:
        message = f"that makes {number:,} entries in the library, and the limit is {limit:,}"
        yield Finding("too-many-entries", LIBRARY, 1, message)


def library_count(snapshot: Snapshot) -> int:
    return len(snapshot.catalogue.ids) - len(snapshot.core.located)


def _require_readable(snapshot: Snapshot, names: Iterable[str]) -> None:
    for name in names:
        snapshot.text(name)
        if name in snapshot.unreadable:
            snapshot.refuse([snapshot.unreadable[name]])


def _edited(snapshot: Snapshot, documents: Mapping[str, Document]) -> dict[str, Document]:
    return {name: each for name, each in documents.items() if each.text != snapshot.text(name)}


def _texts(documents: Mapping[str, Document]) -> dict[str, str | None]:
    return {
        name: document.text if name in FILES or document.text.strip(f"{BOM} \t\r\n") else None
        for name, document in documents.items()
    }


def _entries(snapshot: Snapshot, files: Iterable[str]) -> list[Located]:
    return located_in({name: snapshot.document(name) for name in files if holds_entries(name)})


def _admit_to_library(before: Snapshot, after: Snapshot, files: list[str]) -> None:
    """Refuse a library file or a count of entries that grows past its limit.

    Only growth is judged, so what breaks a limit can still be mended.
    """
    sizes = {file: measure(after.text(file)).chars for file in files}
    grown = [(file, n) for file, n in sizes.items() if n > measure(before.text(file)).chars]
    after.refuse(long_library_files(grown, after.config[ENTRY_CHARS]))
    if len(_entries(after, files)) > len(_entries(before, files)):
        after.refuse(too_many_entries(after))


def _in_crash_safe_order(names: list[str], before: Snapshot, after: Snapshot) -> list[str]:
    """Order the files so that a crash between two of them loses nothing.

    Shrinking files go first, to keep to the ceiling, but an entry arrives before it leaves.
    """
    new_files = {located.entry.id: located.file for located in _entries(after, names)}

    def turn(name: str) -> tuple[bool, int]:
        if not holds_entries(name):
            return after.texts[name] is None, -1 << 62
        gives_away = any(new_files.get(e.id, name) != name for e in before.document(name).entries)
        return gives_away, len(after.text(name)) - len(before.text(name))

    return sorted(names, key=turn)
