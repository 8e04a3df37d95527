"""What importing a source again does to the entries that it gave before."""

import re
from collections import ChainMap, defaultdict
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from git_pmem.entry.entry import Entry, blob_id, label_of
from git_pmem.entry.origin import OUTSIDE, Origin, content_digest, origin_for, origin_of
from git_pmem.entry.reach import in_force
from git_pmem.errors import PmemError
from git_pmem.history.versions import Subject, pasts
from git_pmem.importers.earlier import EarlierEntries, FileText
from git_pmem.importers.items import Item, Record, Skipped, SourceContent, read_text
from git_pmem.importers.pages import NewPages
from git_pmem.importers.pairing import Note, paired
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

ALREADY = "it is already imported"
_FREE_FORM = ("markdown", "memory-book")  # the others give each record an id


class Left(NamedTuple):
    """A record or an entry that the import only names."""

    result: str  # kept, forgotten, gone or skipped
    source: str
    id: str | None
    reason: str


def forgotten_entries(now: Snapshot) -> list[Entry]:
    """What was removed from the layer, as git and the records of this clone's writes tell."""
    entries = []
    known = pasts(Workspace(now.layer.git.directory), now.layer)
    for subject in sorted(known.keys() - {Subject(each, True) for each in now.catalogue.ids}):
        past = known[subject]
        entry = past.last_version().entry
        is_undone = past.local and past.local[0].is_undo and not past.local[0].new
        if entry and not past.steps()[0].new and not is_undone:
            entries.append(entry)
    return entries


class Following:
    """Gives each record the id that it got before, and sorts out what is to be done with it."""

    def __init__(
        self, now: Snapshot, source: SourceContent, items: list[Item], forgotten: list[Entry]
    ) -> None:
        self.items = list(items)
        self.updates: dict[int, Entry] = {}  # by position: the entry that the record replaces
        self.adopted: dict[int, Entry] = {}  # and one that lacks only its origin
        self.left: dict[int, Left] = {}
        self.gone: list[Left] = []
        self.has_earlier = False
        self._source, self._root = source, Path(now.layer.git.directory).resolve()
        self._is_everywhere = now.layer.is_everywhere
        self._folder = self._folder_name()
        self._files: dict[str, FileText] = {}
        self._pages = NewPages(now)
        self._stored: dict[str, Entry] = {}
        for entry_id in sorted(now.catalogue.ids):
            for located in now.catalogue.copies(entry_id)[:1]:
                self._stored[entry_id] = located.entry
        self._forgotten = {entry.id: entry for entry in forgotten}
        self._waiting: dict[str, Entry] = {}  # in pages for lack of room, with no origin
        for located in self._pages.overflow_entries(source.format):
            if not origin_of(located.entry):
                self._waiting[located.entry.id] = located.entry
        if not source.in_place and (self._stored or self._waiting or forgotten):
            self._follow()

    def origin(self, record: Record, written: Entry | None = None) -> Origin:
        """The origin of a record's entry, which may be `written` with a page or without."""
        origin = origin_for(
            written or record.entry,
            self._folder + _file_name(record.source),
            record.key,
            is_unsure=bool(record.doubt),
        )
        return origin.of_record(record.whole or record.entry, record.long_form)

    def _folder_name(self) -> str:
        """How an origin starts. A folder outside is named by a digest, to keep its path private."""
        folder = self._source.folder.resolve()
        if folder.is_relative_to(self._root) and not self._is_everywhere:
            return "".join(f"{part}/" for part in folder.relative_to(self._root).parts)
        return f"{OUTSIDE}{blob_id(bytes(folder))[:8]}/"

    def _follow(self) -> None:
        records = self._distinct_records()
        known, plain = [], []
        for entry in [*self._stored.values(), *self._forgotten.values()]:
            if origin := origin_of(entry):
                known.append(Note(entry, origin))
            else:
                plain.append(entry)
        in_reach = self._in_reach(known)
        movable = set(in_reach)
        for note in known:
            is_inside = not note.origin.file.startswith(OUTSIDE)
            if is_inside and not _exists(self._root / note.origin.file):
                movable.add(note.entry.id)
        notes = {at: Note(record.entry, self.origin(record)) for at, record in records.items()}
        is_free_form = self._source.format in _FREE_FORM
        pairs = paired(notes, known, movable, has_sure_keys=not is_free_form)

        earlier = EarlierEntries([*plain, *self._waiting.values()], self._pages.imported_text)
        self.has_earlier = bool(earlier)
        ids = {position: note.entry.id for position, note in pairs.items()}
        self._keep_ids(records, ids, earlier)
        for position in records:
            record = self.items[position]
            assert isinstance(record, Record)
            if position in pairs:
                self._judge(position, record, pairs[position])
            else:
                self._judge_unpaired(position, record, earlier if is_free_form else None)
        for entry_id in sorted(in_reach.keys() - ids.values()):
            if entry_id in self._stored and self._stored[entry_id].is_live:
                reason = "its source no longer has it"
                self.gone.append(Left("gone", in_reach[entry_id].place, entry_id, reason))

    def _distinct_records(self) -> dict[int, Record]:
        records: dict[int, Record] = {}
        first: dict[tuple[Entry, str], str] = {}
        for position, item in enumerate(self.items):
            if isinstance(item, Record):
                text = (item.entry, item.long_form)
                if text in first:
                    reason = f"it repeats {first[text]}"
                    self.left[position] = Left("skipped", item.source, None, reason)
                else:
                    first[text], records[position] = item.source, item
        return records

    def _in_reach(self, known: list[Note]) -> dict[str, Origin]:
        """By id, the origins of the entries whose records this import would have come upon."""
        names = {_file_name(item.source) for item in self.items}
        unread = {item.source for item in self.items if isinstance(item, Skipped)}
        endings = {PurePosixPath(name).suffix for name in names}
        found = {}
        for entry, origin in known:
            name = origin.file.removeprefix(self._folder)
            is_below = origin.file.startswith(self._folder) and not name.startswith(OUTSIDE)
            if self._source.file:
                is_meant = name == self._source.file
            else:
                is_meant = PurePosixPath(name).suffix in endings
            if is_below and is_meant and name not in unread:
                found[entry.id] = origin
        return found

    def _keep_ids(
        self, records: dict[int, Record], ids: dict[int, str], earlier: EarlierEntries
    ) -> None:
        """Give the records their entries' ids, in their links to each other too."""
        ids, claimed = dict(ids), set(ids.values())
        for position, record in records.items():
            same = None if position in ids else earlier.same_as(record.entry)
            if same and same.id not in claimed:
                ids[position] = same.id
                claimed.add(same.id)
        numbers = defaultdict[str, "count[int]"](lambda: count(2))
        renamed: dict[str, str] = {}
        for position, record in records.items():
            own = record.entry.id
            if position not in ids and own in claimed:  # that entry has followed a rewording
                free = own
                while free in self._stored or free in self._forgotten:
                    free = f"{own}-{next(numbers[own])}"
                ids[position] = free
            renamed.setdefault(own, ids.get(position, own))
        for position, record in records.items():
            entry_id = ids.get(position, record.entry.id)
            entry = self._relinked(record.entry, renamed)._replace(id=entry_id)
            whole = record.whole and self._relinked(record.whole, renamed)._replace(id=entry_id)
            self.items[position] = record._replace(entry=entry, whole=whole)

    def _relinked(self, entry: Entry, renamed: dict[str, str]) -> Entry:
        def relinked(text: str) -> str:
            return re.sub(r"[\w-]+", lambda word: renamed.get(word[0], word[0]), text)

        details = []
        for detail in entry.details:
            label, _, value = detail.partition(": ")
            if label not in ("superseded-by", "relates-to"):
                details.append(relinked(detail) if self._source.format == "mulch" else detail)
            elif label == "relates-to" or renamed.get(value, value) not in self._forgotten:
                details.append(f"{label}: {renamed.get(value, value)}")
        if self._source.format == "mulch":  # whose records cite each other in their text
            entry = entry._replace(conclusion=relinked(entry.conclusion))
        return entry._replace(details=tuple(details))

    def _judge(self, position: int, record: Record, known: Note) -> None:
        old, origin = known
        now = self.origin(record)
        if old.id in self._forgotten:
            self._leave(position, "forgotten", old.id, "it was forgotten, and stays away")
        elif origin.source == now.source:
            is_untouched = origin.content == content_digest(old)
            if is_untouched and (origin.file, origin.key) != (now.file, now.key):
                self.adopted[position] = old
        elif origin.content != content_digest(old):
            self._leave(position, "kept", old.id, "its source has changed, but it was edited here")
        else:
            self._update(position, record, old)

    def _judge_unpaired(
        self, position: int, record: Record, earlier: EarlierEntries | None
    ) -> None:
        new = record.whole or record.entry
        old = self._stored.get(new.id)
        if new.id in self._forgotten:
            self._leave(position, "forgotten", new.id, "it was forgotten, and stays away")
        elif old and not origin_of(old):
            if content_digest(old) == content_digest(new):
                self.adopted[position] = old
            elif old.is_live and not new.is_live and _text(old) == _text(new):
                self._update(position, record, old)
        elif not old and new.id not in self._waiting and earlier:
            cover = earlier.covering(new, self._file_of(record))
            present = ChainMap(self._stored, self._waiting)
            here = [each for each in cover.ids if each in present] if cover else []
            if cover and not here:
                self._leave(position, "forgotten", cover.ids[0], "it was forgotten, and stays away")
            elif not new.is_live and (live := [at for at in here if present[at].is_live]):
                reason = "its source is retired, but an earlier release imported it; retire it"
                self._leave(position, "kept", live[0], reason)
            elif cover and cover.is_whole:
                self._leave(position, "skipped", None, f"{ALREADY}, as '{here[0]}'")
            elif cover:
                reason = "an earlier release imported it, and its source says more"
                self._leave(position, "kept", here[0], reason)

    def _update(self, position: int, record: Record, old: Entry) -> None:
        if set(in_force([old])) != set(in_force([record.whole or record.entry])):
            reason = "its source has changed, but following it would change what is forbidden"
            self._leave(position, "kept", old.id, reason)
        elif not record.entry.conclusion:
            self._leave(position, "kept", old.id, "its source has only code now")
        else:
            self.updates[position] = old

    def _leave(self, position: int, result: str, entry_id: str | None, reason: str) -> None:
        self.left[position] = Left(result, self.items[position].source, entry_id, reason)

    def _file_of(self, record: Record) -> FileText:
        name = _file_name(record.source)
        if name not in self._files:
            text = name
            with suppress(PmemError):
                text += "\n" + read_text((self._source.folder / name).resolve())
            self._files[name] = FileText(text)
        return self._files[name]


def _file_name(source: str) -> str:
    return re.sub(r":\d+$", "", source)


def _exists(path: Path) -> bool:
    with suppress(OSError):  # the name comes from the memory, and may be too long
        return path.exists()
    return False


def _text(entry: Entry) -> tuple[str, str, set[str]]:
    """What stays the same when a record is retired."""
    details = entry.without_digests.details
    kept = {each for each in details if label_of(each) not in ("superseded-by", "expired")}
    return entry.kind, entry.conclusion, kept
