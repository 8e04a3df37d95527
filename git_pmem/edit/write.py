"""Adding and updating entries, and choosing their files."""

from collections.abc import Iterable, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from git_pmem.edit.drafts import with_stored_paths
from git_pmem.edit.remarks import Advice, Remark, entry_remarks, on_reused_id, side_effects
from git_pmem.entry.capacity import LibraryNames, file_names, fits_library, how_many_must_go
from git_pmem.entry.claims import subjects
from git_pmem.entry.collection import Core, Located, edited_documents, unknown_id
from git_pmem.entry.draft import Draft, revise, trimmed_bans
from git_pmem.entry.entry import Entry
from git_pmem.entry.hints import (
    SINCE_IT_WAS_READ,
    Wording,
    command,
    turn_library_on,
)
from git_pmem.entry.layout import DEFAULT_FILES, FILES, LIBRARY, memory_file
from git_pmem.entry.text import count_entries, one_line, shell_word
from git_pmem.errors import PmemError, StaleWriteError, warn
from git_pmem.recall.read import Found
from git_pmem.rules.stored import admit_text
from git_pmem.store.disk import today
from git_pmem.store.gate import Change, Outcome
from git_pmem.store.layers import PROJECT, Layer
from git_pmem.store.settings import ENTRY_CHARS
from git_pmem.store.snapshot import Snapshot, first_with, shared_memories
from git_pmem.store.transaction import transact
from git_pmem.store.workspace import Workspace

OVERRIDES = "overrides"  # the label of the detail that names the memory

_MAX_ADVICE = 20
ABSENT = "absent"  # in place of a hash: write only if there is no such entry


class Placement(NamedTuple):
    entry: Entry
    file: str | None = None  # None leaves it where it is, or puts it where new entries go
    is_demanded: bool = False  # and not only preferred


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
    return stored.file if stored else DEFAULT_FILES[wanted.entry.kind]


def _may_move_out(now: Snapshot, wanted: Placement, place: str) -> bool:
    if place not in FILES or not fits_library(wanted.entry, now.config[ENTRY_CHARS]):
        return False
    stored = now.catalogue.find(wanted.entry.id)
    if stored is None or stored.file != place:
        return not wanted.is_demanded
    has_grown = len(wanted.entry.text.encode()) > len(stored.entry.text.encode())
    return has_grown and not now.document(place).has_text_attached(stored.line)


def _edits(now: Snapshot, wanted: Iterable[Placement], places: dict[str, str]) -> Change:
    replace: dict[Located, Entry | None] = {}
    add = []
    names = LibraryNames(now.index.stamps if LIBRARY in places.values() else ())
    for entry in (each.entry for each in wanted):
        stored, place = now.catalogue.find(entry.id), places[entry.id]
        if stored is None or stored.file != place:
            add.append((_free_name(now, names, entry.id) if place == LIBRARY else place, entry))
        if stored and (stored.file, stored.entry) != (place, entry):
            replace[stored] = entry if stored.file == place else None
    return Change(edited_documents(now.document, replace, add), written=places.keys())


def _free_name(now: Snapshot, names: LibraryNames, entry_id: str) -> str:
    free = names.claim(entry_id)
    for name in takewhile(free.__ne__, file_names(entry_id)):
        if name in now.unreadable:  # it may well hold this id
            now.refuse([now.unreadable[name]])
    return free


def shared_beside(now: Snapshot) -> list[Snapshot]:
    """The shared memories that the entries of this layer compete with."""
    if now.layer.kind is PROJECT:
        return shared_memories(now)
    if now.layer.is_about_this_code:
        return shared_memories(Snapshot(Workspace(now.layer.git.directory).project))
    return []


def is_override(entry: Entry, shared: Layer) -> bool:
    names = (value.strip("`/ ").removeprefix(".ai/") for value in entry.values(OVERRIDES))
    return any(shared.name in (name, f"shared/{name}") for name in names)


def read_only_error(entry_id: str, shared: Layer) -> PmemError:
    message = f"the entry '{entry_id}' belongs to {shared.name}, which is read-only here"
    detail = shell_word(f"{OVERRIDES}: {shared.name}")
    override = f"write a project entry of your own under its id, with the detail {detail}"
    hint = f"{shared.where_to_change()}; to replace it in this project alone, {override}"
    return PmemError(message, hint)


class Written(NamedTuple):
    found: Found
    action: str  # added, updated or unchanged
    previous: Entry | None = None


class WriteReport(NamedTuple):
    written: list[Written]
    outcome: Outcome
    advice: Sequence[Advice] = ()

    def remarks(self) -> list[Remark]:
        pairs = [(each.previous, each.found.entry) for each in self.written]
        first = [each.remark for each in self.advice]
        return first + entry_remarks(self.outcome, pairs) + side_effects(self.outcome)


def write(
    layer: Layer, drafts: Sequence[Draft], *, action: str = "write", apply: bool = True
) -> WriteReport:
    """Write all of the drafts, or none. `action` is the word for it in undo and the audit trail."""
    ids = list(dict.fromkeys(draft.id for draft in drafts))
    description = f"{action} {ids[0] if len(ids) == 1 else count_entries(len(ids))}"
    named: list[Draft] = []

    def plan(now: Snapshot) -> Change:
        named[:] = _with_free_ids(now, drafts)
        return drafted(now, named)

    outcome = transact(layer, description, plan, apply=apply)
    for draft in named:
        for label, text in trimmed_bans(draft):
            kept = shell_word(f"`{text}`")
            warn(
                f"the spaces around the {label} '{text}' of '{draft.id}' were trimmed",
                f"to keep them, remove that detail and put the text in backticks: --{label} {kept}",
            )
    latest = {draft.id: with_stored_paths(draft, layer.git.directory) for draft in named}
    report = reported(outcome, list(latest))
    advice = (
        on_reused_id(layer, old, found.entry, latest[found.entry.id])
        for found, _, old in report.written
        if old
    )
    return report._replace(advice=list(islice(filter(None, advice), _MAX_ADVICE)))


def _with_free_ids(now: Snapshot, drafts: Sequence[Draft]) -> list[Draft]:
    """Add a number to each derived id that would replace an entry."""
    if not any(draft.is_id_derived for draft in drafts):
        return list(drafts)
    given = {draft.id for draft in drafts if not draft.is_id_derived}
    given.update(entry_id for each in shared_beside(now) for entry_id in each.catalogue.ids)
    added: dict[str, Entry] = {}
    named = []
    for draft in drafts:
        stem, number = draft.id, 1
        while draft.is_id_derived:
            stored = now.catalogue.find(draft.id)
            current = stored.entry if stored else added.get(draft.id)
            if draft.id not in given and (current is None or _only_adds(current, draft)):
                if current and current.is_live:  # a bug that is reported again is open again
                    draft = draft._replace(status=draft.status or "active")
                added[draft.id] = revise(current, draft, today())
                break
            number += 1
            draft = draft._replace(id=f"{stem}-{number}")
        named.append(draft)
    return named


def _only_adds(current: Entry, draft: Draft) -> bool:
    if current.conclusion != one_line(draft.conclusion or ""):
        return False
    revised = revise(current, draft, today())
    if current.is_live and revised.status == "active":
        current = current._replace(status="active")
    return revised.says_same_as(current) and set(current.details) <= set(revised.details)


def reported(outcome: Outcome, ids: Sequence[str]) -> WriteReport:
    return WriteReport([written(outcome, entry_id) for entry_id in ids], outcome)


def drafted(now: Snapshot, drafts: Sequence[Draft]) -> Change:
    wanted: dict[str, Placement] = {}
    shared = shared_beside(now)
    for draft in drafts:
        admit_text(draft.id, "the id")  # before any message quotes it
        stored, earlier = now.catalogue.find(draft.id), wanted.get(draft.id)
        latest = earlier or stored
        current = latest.entry if latest else None
        if current is None and (owner := first_with(shared, draft.id)):
            _require_override(now, draft, owner)
        check_hash(draft, current)
        if current is None and draft.conclusion is None:
            way = Wording(
                "give a short id and a conclusion to add it",
                in_browser="fill in “Conclusion” to add it",
            )
            raise unknown_id(draft.id, sorted(now.catalogue.ids), way)
        entry = revise(current, with_stored_paths(draft, now.layer.git.directory), today())
        if draft.file:
            wanted[draft.id] = Placement(entry, memory_file(draft.file), is_demanded=True)
        elif earlier:
            wanted[draft.id] = earlier._replace(entry=entry)
        else:
            is_placed = stored or now.has_library
            wanted[draft.id] = Placement(entry, None if is_placed else DEFAULT_FILES[entry.kind])
    return placed(now, _with_digests(now, list(wanted.values())))


def _with_digests(now: Snapshot, placements: list[Placement]) -> list[Placement]:
    pairs = [(now.catalogue.find(each.entry.id), each.entry) for each in placements]
    if not any(
        subjects(new) or new.is_verified or (old and old.entry.values("digest"))
        for old, new in pairs
    ):
        return placements
    from git_pmem.freshness.mending import stamped  # many writes cite no code

    entries = stamped(now.layer, pairs)
    return [each._replace(entry=entry) for each, entry in zip(placements, entries, strict=True)]


def _require_override(now: Snapshot, draft: Draft, owner: Snapshot) -> None:
    can_hide = now.layer.kind is PROJECT and draft.conclusion is not None
    if not (can_hide and is_override(revise(None, draft, today()), owner.layer)):
        raise read_only_error(draft.id, owner.layer)


def written(outcome: Outcome, entry_id: str) -> Written:
    old, new = outcome.before.catalogue.find(entry_id), outcome.after.catalogue.require(entry_id)
    found = Found(new, outcome.after.layer)
    if old is None:
        return Written(found, "added")
    is_same = (old.entry, old.file) == (new.entry, new.file)
    return Written(found, "unchanged" if is_same else "updated", old.entry)


def check_hash(draft: Draft, current: Entry | None) -> None:
    if draft.if_hash is None or draft.if_hash.strip().lower() == (
        current.hash if current else ABSENT
    ):
        return
    if draft.if_hash == ABSENT:
        raise StaleWriteError(f"there is already an entry '{draft.id}'", "choose another id")
    fate = "changed" if current else "gone"
    read = command("read", draft.id, json=True)
    raise StaleWriteError(
        Wording(f"the entry '{draft.id}' has {fate} ", SINCE_IT_WAS_READ),
        Wording(
            "run ", read, ", and write again with its hash", in_browser="look at it, and try again"
        ),
    )
