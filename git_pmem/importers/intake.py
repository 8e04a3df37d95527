"""Taking in what an importer found, as one write. Every item is accounted for."""

from collections.abc import Iterable

from git_pmem.edit.drafts import entry_with_stored_paths
from git_pmem.edit.placing import Placement, placed
from git_pmem.edit.write import is_override, shared_beside
from git_pmem.entry.capacity import fits_library
from git_pmem.entry.claims import digests_of, with_digests
from git_pmem.entry.collection import (
    Size,
    by_priority,
    measure,
)
from git_pmem.entry.entry import Entry, is_link
from git_pmem.entry.layout import DEFAULT_FILES, FILES, IMPORTED
from git_pmem.entry.origin import with_origin
from git_pmem.entry.pages import page_name
from git_pmem.entry.parse import split_lines
from git_pmem.errors import PmemError
from git_pmem.importers.converting import file_of, without_converted
from git_pmem.importers.follow import ALREADY, Following, forgotten_entries
from git_pmem.importers.items import Item, Record, Skipped, SourceContent, SourcePage
from git_pmem.importers.pages import NewPages, pointing
from git_pmem.importers.results import ItemResult, alike_by_id, result_of, served_line
from git_pmem.progress import counted
from git_pmem.rules.credentials import redact
from git_pmem.rules.stored import admit_entry, admit_text
from git_pmem.store.gate import Change, Outcome, refuse_too_many
from git_pmem.store.journal import Action
from git_pmem.store.layers import Layer
from git_pmem.store.settings import ENTRY_CHARS
from git_pmem.store.snapshot import Snapshot, first_with
from git_pmem.store.transaction import transact

_LINKS_OF_A_POINTER = 20
_SEPARATORS = 2 * len(FILES)  # what a first entry needs to stand apart from prose


def import_items(
    layer: Layer, source: SourceContent, *, apply: bool, with_forgotten: bool = False
) -> tuple[list[ItemResult], Outcome]:
    results: list[ItemResult] = []

    def plan(now: Snapshot) -> Change:
        is_followed = not with_forgotten and not source.in_place
        work = _Import(now, source, forgotten_entries(now) if is_followed else [])
        change, found = work.run()
        # An entry without an origin cannot follow a rewording, so the user is told of both.
        alike = (
            {} if apply and not work.following.has_earlier else alike_by_id(work.new_entries, now)
        )
        results[:] = [each._replace(similar=alike.get(each.id or "")) for each in found]
        return change

    return results, transact(layer, Action("import", words=source.format), plan, apply=apply)


class _Import:
    def __init__(self, now: Snapshot, source: SourceContent, forgotten: list[Entry]) -> None:
        self._now, self._source, self._pages = now, source, NewPages(now)
        self._results: dict[int, ItemResult] = {}  # by position in the source
        self._added: dict[str, Placement] = {}
        self._earlier = {*now.catalogue.ids, *now.catalogue.unreadable}
        self._shared = shared_beside(now)
        self._changed: list[Placement] = []
        items = [self._with_stored_paths(item) for item in source.items]
        self.following = Following(now, source, items, forgotten)
        self._items = self.following.items
        self._waiting: dict[str, Record] = {}  # in pages, for lack of room
        if now.has_library:
            refuse_too_many(
                now, [item.entry.id for item in self._items if isinstance(item, Record)]
            )
            self._take_back_overflow()
        else:  # what does not fit goes to pages
            if source.in_place:
                self._take_back_overflow()
            self._earlier |= self._pages.overflow_ids()
            self._earlier -= self._waiting.keys()

    @property
    def new_entries(self) -> list[Entry]:
        return [placement.entry for placement in self._added.values()]

    def run(self) -> tuple[Change, list[ItemResult]]:
        records = self._screen()
        room = self._room([record for _, record in records.values()])
        for position in sorted({*self.following.updates, *self.following.adopted}):
            try:
                room = room.minus(self._update(position, room))
            except PmemError as error:
                self._skip(position, error.message)
        entries = [record.entry for _, record in records.values()]
        retired = [entry for entry in entries if not entry.is_live]
        retired.sort(key=lambda entry: entry.date, reverse=True)
        to_come = [entry.text for entry in self._source.still_to_come if entry.status == "active"]
        reserved = measure("".join(to_come))
        for entry in by_priority(entries) + retired:
            position, record = records[entry.id]
            usable = room if entry.status == "active" else room.minus(reserved)
            try:
                room = room.minus(self._place(position, record, usable))
            except PmemError as error:
                self._skip(position, error.message)

        taken = []
        for position, record in records.values():
            if self._results[position].result != "skipped":
                taken.append(record)
        rest = without_converted(self._now, self._source, taken)
        documents = {place.file: rest.document(place.file) for place in self._source.in_place}
        documents |= placed(rest, [*self._added.values(), *self._changed]).documents
        if self._waiting:
            self._pages.take_from_overflow(self._source.format, self._added)
        change = Change(documents, self._pages.changes, may_make_room=False)
        results = [self._results[position] for position in sorted(self._results)]
        return change, results + [result_of(each) for each in self.following.gone]

    def _update(self, position: int, room: Size) -> Size:
        """Bring a record's entry up to date, and return the room that this takes in the core."""
        record = self._items[position]
        assert isinstance(record, Record)
        if old := self.following.adopted.get(position):
            entry = with_origin(old, self.following.origin(record, old))
            reason = f"{ALREADY}, and now follows this source"
            result = ItemResult(record.source, "skipped", reason=reason)
        else:
            old = self.following.updates[position]
            _admit_record(record)
            is_whole = record.whole is not None and self._fits_library(record.whole)
            entry, page = self._pages.for_update(record, old, is_whole=is_whole)
            entry = with_digests(entry, digests_of(old) | digests_of(entry))
            entry = with_origin(entry, self.following.origin(record, entry))
            what = "retired" if old.is_live and not entry.is_live else "updated"
            result = ItemResult(record.source, what, entry.id, page, served=served_line(entry))
            result = result._replace(unsure=record.doubt or None, entry=entry, was=served_line(old))
        admit_entry(entry, old)
        growth = Size(0, 0)
        if self._now.catalogue.require(old.id).file in FILES:
            growth = measure(entry.text).minus(measure(old.text))
            has_room = growth.fits(room.at_least(Size(0, 0))) or self._fits_library(entry)
        else:
            has_room = self._fits_library(entry)
        if not has_room:
            step = "shorten its source" if self._now.has_library else "turn the library on"
            raise PmemError(f"there is no room to bring '{old.id}' up to date; {step}")
        if result.entry:
            self._pages.renew(old, entry, record.long_form)
        self._changed.append(Placement(entry))
        self._results[position] = result
        return growth

    def _take_back_overflow(self) -> None:
        """Add to the import the entries that an earlier one put in pages for lack of room."""
        for located in self._pages.overflow_entries(self._source.format):
            if located.entry.id not in self._earlier:
                source = f"{page_name(located.file)}:{located.line}"
                self._waiting[located.entry.id] = Record(source, located.entry)
        waiting = dict(self._waiting)
        for position, item in enumerate(self._items):
            if isinstance(item, Record) and item.entry.id in waiting:
                entry = waiting.pop(item.entry.id).entry
                self._items[position] = item._replace(entry=entry, long_form="", whole=None)
        self._items += waiting.values()  # such as notes that were converted in place

    def _screen(self) -> dict[str, tuple[int, Record]]:
        """Skip or page each item that needs no room, and return the others by id."""
        records: dict[str, tuple[int, Record]] = {}
        for position, item in enumerate(counted(self._items, "checking notes")):
            try:
                if isinstance(item, Skipped):
                    raise PmemError(item.reason)
                if position in self.following.left:
                    self._results[position] = result_of(self.following.left[position])
                elif position in self.following.updates or position in self.following.adopted:
                    continue
                elif isinstance(item, SourcePage):
                    self._take_page(position, item)
                else:
                    record = self._admitted(item, records)
                    records[record.entry.id] = position, record
            except PmemError as error:
                self._skip(position, error.message)
        return records

    def _with_stored_paths(self, item: Item) -> Item:
        if not isinstance(item, Record):
            return item
        root = self._now.layer.git.directory
        try:
            whole = item.whole and entry_with_stored_paths(item.whole, root)
            return item._replace(entry=entry_with_stored_paths(item.entry, root), whole=whole)
        except PmemError as error:
            return Skipped(item.source, error.message)

    def _admitted(self, record: Record, others: dict[str, tuple[int, Record]]) -> Record:
        entry = record.entry
        _admit_record(record)
        _admit_lines([self.following.origin(record).detail])
        while entry.id in others:  # two digests, or two ids in the source, are alike
            other = others[entry.id][1]
            if (other.entry, other.long_form) == (entry, record.long_form):
                raise PmemError(f"it repeats {other.source}")
            entry = entry._replace(id=f"{entry.id}-{len(others)}")
        if entry.id in self._earlier and not self._is_earlier_pointer(record):
            known = self._now.catalogue.copies(entry.id)
            name = f"{IMPORTED}/{entry.id}"
            if known and name in known[0].entry.values("page") and not self._pages.has(name):
                self._pages.put(name, record.long_form)  # the entry was written from a preview
            differs = known and not known[0].entry.says_same_as(entry)
            reason = f"the entry '{entry.id}' is here and differs" if differs else ALREADY
            raise PmemError(reason)
        owner = first_with(self._shared, entry.id)
        if owner and not is_override(entry, owner.layer):
            raise PmemError(f"its id '{entry.id}' would hide an entry of {owner.layer.name}")
        return record._replace(
            entry=entry, whole=record.whole and record.whole._replace(id=entry.id)
        )

    def _is_earlier_pointer(self, record: Record) -> bool:
        """Whether an earlier import put a note in a page only for its length, and so left it."""
        page = f"{IMPORTED}/{record.entry.id}"
        copies = self._now.catalogue.copies(record.entry.id)
        stored = [with_origin(copy.entry, None) for copy in copies]
        if not stored or not record.whole or not self._fits_library(record.whole):
            return False
        pointer = pointing(record.entry._replace(date=stored[0].date), page)
        return stored == [pointer] and self._pages.holds(page, record.long_form)

    def _fits_library(self, entry: Entry) -> bool:
        return self._now.has_library and fits_library(entry, self._now.config[ENTRY_CHARS])

    def _take_page(self, position: int, page: SourcePage) -> None:
        _admit_lines([page.name, *split_lines(page.text)])
        name, is_new = self._pages.put(page.name, page.text)
        if not is_new:
            raise PmemError(ALREADY)
        self._results[position] = ItemResult(page.source, "page", page=name)

    def _room(self, leaving: list[Record]) -> Size:
        used, target = (
            without_converted(self._now, self._source, leaving).core.size,
            self._now.config.limits.target,
        )
        return Size(*(limit - n - _SEPARATORS for limit, n in zip(target, used, strict=True)))

    def _place(self, position: int, record: Record, room: Size) -> Size:
        """Decide where a record goes, and return the room that it takes in the core."""
        if not record.entry.conclusion:  # it is all code
            if record.long_form in self._pages.imported_texts:
                raise PmemError(ALREADY)
            self._take_page(
                position,
                SourcePage(record.source, f"{IMPORTED}/{record.entry.id}", record.long_form),
            )
            return Size(0, 0)
        entry, page = self._entry_and_page(record)
        entry = self._with_origin(record, entry)
        size, here, taken = measure(entry.text), self._now.catalogue, Size(0, 0)
        file = file_of(record) if self._source.in_place else ""
        is_linked = all(o in self._added or o in here for o in entry.values("superseded-by"))
        if self._fits_library(entry):
            self._added[entry.id] = Placement(entry)
        elif size.fits(room) and (is_linked or self._now.has_library):
            self._added[entry.id] = Placement(
                entry, file if file in FILES else DEFAULT_FILES[entry.kind]
            )
            taken = size
        elif self._now.has_library:
            page, _ = self._pages.put(f"{IMPORTED}/{entry.id}", with_origin(entry, None).text)
            links = tuple(filter(is_link, entry.details))[:_LINKS_OF_A_POINTER]
            pointer = pointing(entry._replace(details=links), page)
            self._added[entry.id] = Placement(self._with_origin(record, pointer))
        elif entry.id in self._waiting:
            page = file_of(self._waiting[entry.id])
        else:
            page = self._pages.append(self._source.format, entry.text)
        stored = self._added[entry.id].entry if entry.id in self._added else None
        self._results[position] = ItemResult(
            record.source,
            "imported" if stored else "page",
            entry.id,
            page,
            served=served_line(entry),
            unsure=record.doubt or None,
            entry=stored,
        )
        return taken

    def _with_origin(self, record: Record, entry: Entry) -> Entry:
        """A note that is converted in place has no source to follow, but may need wording."""
        if entry.id in self._waiting or (self._source.in_place and not record.doubt):
            return entry
        return with_origin(entry, self.following.origin(record, entry))

    def _entry_and_page(self, record: Record) -> tuple[Entry, str | None]:
        name = f"{IMPORTED}/{record.entry.id}"
        if record.whole and self._fits_library(record.whole):
            if record.entry.id in self._earlier:
                self._pages.remove(name)
            return record.whole, None
        if not record.long_form:
            return record.entry, None
        page, _ = self._pages.put(name, record.long_form)
        return pointing(record.entry, page), page

    def _skip(self, position: int, reason: str) -> None:
        source = self._items[position].source
        self._results[position] = ItemResult(redact(source), "skipped", reason=redact(reason))


def _admit_record(record: Record) -> None:
    entry = record.entry
    _admit_lines([entry.conclusion, *entry.details, *split_lines(record.long_form)])
    if not entry.conclusion and not record.long_form:
        raise PmemError("it has no text")
    admit_entry(entry)


def _admit_lines(lines: Iterable[str]) -> None:
    for line in lines:
        admit_text(line, "it")
