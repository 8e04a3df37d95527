"""Adding and updating entries."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from git_pmem.edit.drafts import with_stored_paths
from git_pmem.edit.placing import Placement, placed
from git_pmem.edit.remarks import Advice, Remark, entry_remarks, on_reused_id, side_effects
from git_pmem.entry.claims import digests_of, subjects
from git_pmem.entry.collection import Located, unknown_id
from git_pmem.entry.draft import Draft, revise, trimmed_bans
from git_pmem.entry.entry import Entry
from git_pmem.entry.hints import (
    SINCE_IT_WAS_READ,
    Wording,
    command,
)
from git_pmem.entry.layout import DEFAULT_FILES, memory_file
from git_pmem.entry.text import count_entries, one_line, shell_word
from git_pmem.errors import PmemError, StaleWriteError, warn
from git_pmem.git.discover import find_root
from git_pmem.recall.read import Found
from git_pmem.rules.credentials import redact
from git_pmem.rules.stored import admit_text
from git_pmem.store.disk import today
from git_pmem.store.gate import Change, Outcome
from git_pmem.store.journal import Action
from git_pmem.store.layers import Layer
from git_pmem.store.snapshot import Snapshot, every_layer, first_with, shared_memories
from git_pmem.store.transaction import transact
from git_pmem.store.workspace import Workspace

OVERRIDES = "overrides"  # the label of the detail that names the memory

_MAX_ADVICE = 20
ABSENT = "absent"  # in place of a hash: write only if there is no such entry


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


def shared_beside(now: Snapshot) -> list[Snapshot]:
    """The shared memories that the entries of this layer compete with."""
    if now.layer.is_committed:
        return shared_memories(now)
    if now.layer.is_about_this_code:
        return shared_memories(Snapshot(Workspace(now.layer.git.directory).project))
    return []


def is_override(entry: Entry, shared: Layer) -> bool:
    for value in entry.values(OVERRIDES):
        name = value.strip("`/ ").removeprefix(".ai/")
        if shared.name in (name, f"shared/{name}"):
            return True
    return False


def read_only_error(entry_id: str, shared: Layer) -> PmemError:
    message = f"the entry '{entry_id}' belongs to {shared.name}, which is read-only here"
    detail = shell_word(f"{OVERRIDES}: {shared.name}")
    override = f"write a project entry of your own under its id, with the detail {detail}"
    hint = f"{shared.where_to_change()}; to replace it in this project alone, {override}"
    return PmemError(message, hint)


def write(
    layer: Layer, drafts: Sequence[Draft], *, action: str = "write", apply: bool = True
) -> WriteReport:
    """Write all of the drafts, or none. `action` is the word for it in undo and the audit trail."""
    ids = list(dict.fromkeys(draft.id for draft in _with_free_ids(Snapshot(layer), drafts)))
    asked = (
        Action(action, ids[0]) if len(ids) == 1 else Action(action, words=count_entries(len(ids)))
    )
    named: list[Draft] = []

    def plan(now: Snapshot) -> Change:
        named[:] = _with_free_ids(now, drafts)
        return drafted(now, named)

    outcome = transact(layer, asked, plan, apply=apply)
    for draft in named:
        for label, text in trimmed_bans(draft):
            kept = shell_word(f"`{text}`")
            warn(
                f"the spaces around the {label} '{text}' of '{draft.id}' were trimmed",
                f"to keep them, remove that detail and put the text in backticks: --{label} {kept}",
            )
    latest = {draft.id: with_stored_paths(draft, layer.git.directory) for draft in named}
    report = reported(outcome, list(latest))
    advice: list[Advice] = []
    for found, _, old in report.written:
        if old and len(advice) < _MAX_ADVICE:
            reused = on_reused_id(layer, old, found.entry, latest[found.entry.id])
            if reused:
                advice.append(reused)
    return report._replace(advice=advice)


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
            wanted[draft.id] = Placement(entry, home=DEFAULT_FILES[entry.kind])
    return placed(now, _with_digests(now, list(wanted.values())))


def written(outcome: Outcome, entry_id: str) -> Written:
    old, new = outcome.before.catalogue.find(entry_id), outcome.after.catalogue.require(entry_id)
    found = Found(new, outcome.after.layer)
    if old is None:
        return Written(found, "added")
    is_same = (old.entry, old.file) == (new.entry, new.file)
    return Written(found, "unchanged" if is_same else "updated", old.entry)


def check_hash(draft: Draft, current: Entry | None) -> None:
    if draft.if_hash is None:
        return
    expected = current.hash if current else ABSENT
    if draft.if_hash.strip().lower() == expected:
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


def _with_free_ids(now: Snapshot, drafts: Sequence[Draft]) -> list[Draft]:
    """Shorten each derived id, and add a number to one that would replace an entry."""
    if not any(draft.is_id_derived for draft in drafts):
        return list(drafts)
    given = {draft.id for draft in drafts if not draft.is_id_derived}
    for shared in shared_beside(now):
        given.update(shared.catalogue.ids)
    taken = given | _ids_in_other_layers(now)
    added: dict[str, Entry] = {}
    named = []

    def entry_at(entry_id: str) -> Entry | None:
        stored = now.catalogue.find(entry_id)
        return stored.entry if stored else added.get(entry_id)

    for draft in drafts:
        if draft.is_id_derived:
            draft = draft._replace(id=_shortest_id(draft, entry_at, taken))
        stem, number = draft.id, 1
        while draft.is_id_derived:
            current = entry_at(draft.id)
            if draft.id not in given and (current is None or _only_adds(current, draft)):
                if current and current.is_live:  # a bug that is reported again is open again
                    draft = draft._replace(status=draft.status or "active")
                added[draft.id] = revise(current, draft, today())
                break
            number += 1
            draft = draft._replace(id=f"{stem}-{number}")
        named.append(draft)
    return named


def _shortest_id(draft: Draft, entry_at: Callable[[str], Entry | None], taken: set[str]) -> str:
    """Choose the id that the conclusion already has, or else its short name.

    The draft comes with a long id that ends in a digest, under which 0.3 stored it. The short name
    gets part of that digest only if it belongs to something else.
    """
    from git_pmem.words.naming import short_name  # most writes have an id

    conclusion = one_line(draft.conclusion or "")
    name = short_name(redact(conclusion))
    if not name or entry_at(draft.id):
        return draft.id
    distinct = f"{name}-{draft.id[-4:]}"
    if entry_at(distinct):
        return distinct
    holder = entry_at(name)
    is_usable = holder.conclusion == conclusion if holder else name not in taken
    return name if is_usable else distinct


def _ids_in_other_layers(now: Snapshot) -> set[str]:
    """Of two entries with one id, the higher layer's hides the other."""
    ids: set[str] = set()
    if now.layer.is_about_this_code or find_root(now.layer.git.directory):
        for snapshot in every_layer(Workspace(now.layer.git.directory)):
            if snapshot.layer.name != now.layer.name:
                ids.update(snapshot.catalogue.ids)
    return ids


def _only_adds(current: Entry, draft: Draft) -> bool:
    if current.conclusion != one_line(draft.conclusion or ""):
        return False
    revised = revise(current, draft, today())
    if current.is_live and revised.status == "active":
        current = current._replace(status="active")
    return revised.says_same_as(current) and set(current.details) <= set(revised.details)


def _may_need_digests(old: Located | None, new: Entry) -> bool:
    if subjects(new) or new.is_verified:
        return True
    return old is not None and bool(digests_of(old.entry))


def _with_digests(now: Snapshot, placements: list[Placement]) -> list[Placement]:
    pairs = [(now.catalogue.find(each.entry.id), each.entry) for each in placements]
    if not any(_may_need_digests(old, new) for old, new in pairs):
        return placements
    from git_pmem.freshness.mending import stamped  # many writes cite no code

    entries = stamped(now.layer, pairs)
    return [each._replace(entry=entry) for each, entry in zip(placements, entries, strict=True)]


def _require_override(now: Snapshot, draft: Draft, owner: Snapshot) -> None:
    can_hide = now.layer.is_committed and draft.conclusion is not None
    if not (can_hide and is_override(revise(None, draft, today()), owner.layer)):
        raise read_only_error(draft.id, owner.layer)
