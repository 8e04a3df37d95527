"""Formatting, compacting and forgetting entries, and moving one to another layer."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from git_pmem.edit.placing import Placement, compacted, placed
from git_pmem.edit.write import OVERRIDES, Written, written
from git_pmem.entry.collection import Located, Selection, edited_documents, unknown_id
from git_pmem.entry.edit import formatted
from git_pmem.entry.entry import Entry, label_of
from git_pmem.entry.layout import FILES, FOLDER, LIBRARY, PAGES, SHARED
from git_pmem.entry.pages import pointers
from git_pmem.entry.paths import tied_paths
from git_pmem.entry.reach import bans_of, beyond
from git_pmem.entry.text import some_of
from git_pmem.errors import PmemError, StaleWriteError, UsageError, warn
from git_pmem.git.discover import find_root
from git_pmem.git.run import true_path
from git_pmem.recall.read import Found, select
from git_pmem.store.gate import Change, Outcome, committed_details
from git_pmem.store.journal import Action
from git_pmem.store.layers import GLOBAL, PRIVATE, PROJECT, Layer, holds_memory, layer_of
from git_pmem.store.snapshot import Snapshot, every_layer
from git_pmem.store.transaction import transact
from git_pmem.store.workspace import Workspace

PROMOTE = "promote"  # the command of each of these writes, by which undo knows them


class Promotion(NamedTuple):
    written: Written
    replaced: Entry | None
    outcome: Outcome
    removal: Outcome | None = None  # from the layer that it left


def fmt(layer: Layer, places: Sequence[str] = ()) -> Outcome:
    """Rewrite entries in canonical form.

    `places` are files, or folders of the library. Without any, all are formatted.
    """
    below = tuple(f"{place}/" for place in places or (*FILES, LIBRARY))

    def plan(now: Snapshot) -> Change:
        untidy = {f.file for f in now.catalogue.findings() if f.rule == "not-canonical"}
        files = sorted(file for file in untidy if f"{file}/".startswith(below))
        return Change({name: formatted(now.document(name)) for name in files}, may_make_room=False)

    return transact(layer, Action("fmt"), plan)


def compact(layer: Layer, *, apply: bool) -> Outcome:
    return transact(layer, Action("compact"), compacted, apply=apply)


def without_copy(outcome: Outcome) -> dict[str, list[str]]:
    """The details that `compact` drops and that the last commit lacks, by id."""
    if not outcome.lost_to_compaction():
        return {}
    copies, lost = committed_details(outcome.before.layer), {}
    for old, new in zip(outcome.before.core.entries, outcome.after.core.entries, strict=True):
        dropped = [detail for detail in old.details if detail not in new.details]
        unsaved = [detail for detail in dropped if (old.id, detail) not in copies]
        if unsaved:
            lost[old.id] = unsaved
    return lost


def forget(layer: Layer, selection: Selection, *, apply: bool) -> tuple[list[Found], Outcome]:
    if not any(selection._replace(query=(selection.query or "").strip())):
        raise UsageError(
            "nothing says which entries to forget",
            "give an ID, or at least one of --query, --date, --before, --status and --kind",
        )

    def plan(now: Snapshot) -> Change:
        for entry_id in selection.ids:
            if entry_id not in now.catalogue and not now.catalogue.find(entry_id):
                raise unknown_id(entry_id, sorted(now.catalogue.ids))
        doomed = [found.located for found in select(now, selection)]
        return Change(edited_documents(now.document, dict.fromkeys(doomed)))

    outcome = transact(layer, Action("forget", words=" ".join(selection.ids)), plan, apply=apply)
    forgotten = select(outcome.before, selection)
    _warn_of_pointers(outcome.after, {found.entry.id for found in forgotten})
    return forgotten, outcome


def _warn_of_pointers(after: Snapshot, ids: set[str]) -> None:
    """Name the entries, in any layer, whose links lead nowhere without these."""
    memories, directory = [after], after.layer.git.directory
    if ids and (after.layer.is_about_this_code or find_root(directory)):
        others = every_layer(Workspace(directory))
        memories += [each for each in others if each.layer.name != after.layer.name]
    gone = ids.difference(*(each.catalogue.ids for each in memories))
    sources: dict[str, list[str]] = {}
    for memory in memories:
        links = [(card, targets) for card, _, targets in memory.catalogue.pointers()]
        links += [(c, list(c.successors)) for c in memory.catalogue.cards_with_successors()]
        place = "" if memory is after else f" ({memory.layer.name})"
        for card, targets in links:
            for target in gone.intersection(targets):
                sources.setdefault(target, []).append(card.id + place)
    for target, names in sorted(sources.items()):
        text = f"without '{target}', a link leads nowhere in: {some_of(sorted(set(names)))}"
        warn(text, "take that link out, or point it to another entry")


def promote(workspace: Workspace, entry_id: str, *, apply: bool) -> Promotion:
    """Copies an entry of the project to the global layer."""
    original = Snapshot(workspace.project).catalogue.require(entry_id)
    untied = original._replace(entry=_untied(original.entry, os.path.basename(workspace.root)))
    return _copy(untied, workspace.layer(GLOBAL.name), apply=apply)


def promote_to(source: Layer, entry_id: str, folder: str, *, apply: bool) -> Promotion:
    """Copies an entry to a checkout of another memory, where it can be proposed."""
    original = Snapshot(source).catalogue.require(entry_id)
    target = _memory_at(folder, Workspace(source.git.directory))
    details = original.entry.without_digests.details
    kept = tuple(detail for detail in details if label_of(detail) != OVERRIDES)
    entry = original.entry._replace(details=kept)
    promotion = _copy(original._replace(entry=entry), target, apply=apply)
    for name in pointers(entry).pages:
        hint = f"copy that page too, into {target.display(PAGES)}"
        warn(f"'{entry_id}' points to the page '{name}', which is not copied", hint)
    if paths := tied_paths(entry):
        text = f"'{entry_id}' keeps its paths, which will apply in every project that uses it"
        warn(f"{text}: {some_of(paths, 3)}", "in the copy, take out those that only this one has")
    return promotion


def promote_private(workspace: Workspace, entry_id: str, *, apply: bool) -> Promotion:
    """Move a private entry to the project.

    The project gets it first, so a move that is cut off loses nothing, and can be run again.
    """
    private = workspace.layer(PRIVATE.name)
    entry = Snapshot(private).catalogue.require(entry_id).entry

    def plan(now: Snapshot) -> Change:
        stored = now.catalogue.find(entry_id)
        if (stored and stored.entry != entry) or entry_id in now.catalogue.unreadable:
            message = f"the project already has an entry '{entry_id}', so nothing was moved"
            raise PmemError(message, "write yours under another id, and promote that")
        return placed(now, [Placement(entry)])

    def leave(now: Snapshot) -> Change:
        stored = now.catalogue.require(entry_id)
        if stored.entry != entry:
            message = f"the private entry '{entry_id}' changed during the move, and so it stays"
            raise StaleWriteError(message, "run `git pmem undo`, and promote it again")
        return Change(edited_documents(now.document, {stored: None}))

    if apply:  # so that a refusal leaves both layers as they are
        transact(private, Action(PROMOTE, entry_id), leave, apply=False)
    outcome = transact(workspace.project, Action(PROMOTE, entry_id), plan, apply=apply)
    removal = transact(private, Action(PROMOTE, entry_id), leave, apply=apply)
    return Promotion(written(outcome, entry_id), None, outcome, removal)


def _copy(original: Located, target: Layer, *, apply: bool) -> Promotion:
    entry = original.entry

    def plan(now: Snapshot) -> Change:
        return placed(now, [Placement(entry, home=original.file)])

    outcome = transact(target, Action(PROMOTE, entry.id), plan, apply=apply)
    old = outcome.before.catalogue.find(entry.id)
    replaced = old.entry if old and old.entry != entry else None
    return Promotion(written(outcome, entry.id), replaced, outcome)


def _memory_at(typed: str, here: Workspace) -> Layer:
    """The memory in that folder's `.ai/`, or at its top."""
    folder = true_path(os.path.expanduser(typed))
    own = here.project.folder.path
    if folder.startswith(os.path.join(own, SHARED, "")):
        hint = "clone its repository elsewhere, give that folder, and propose the change from there"
        raise PmemError(f"{typed} is this project's read-only copy of a shared memory", hint)
    place = next(filter(holds_memory, (os.path.join(folder, FOLDER), folder)), None)
    if place is None:
        hint = "give the root of a checkout in which `git pmem init` has been run"
        raise PmemError(f"there is no memory in {typed}", hint)
    if place == own:
        raise PmemError(f"{typed} is this project", "give a checkout of another memory")
    there = Workspace(folder, is_own=True)
    kind = PROJECT._replace(directory=lambda *_: place, place="", is_committed=False)
    return layer_of(kind, there.git, there.project.personal)


def _untied(entry: Entry, project: str) -> Entry:
    """Turn an entry's paths into notes.

    A path means something else in each repository, so it stays only as a note.
    """
    details = []
    for detail in entry.without_digests.details:
        if label_of(detail) == "path":
            detail = f"seen-in: {project}, {detail.removeprefix('path: ')}"
        details.append(detail)
    if beyond([entry._replace(details=tuple(details))], [entry]):
        text = f"the copy of '{entry.id}' gets no bans, as they would hold everywhere"
        warn(text, "if they should, add them to the copy")
        details = [detail for detail in details if detail not in bans_of(entry)]
    return entry._replace(details=tuple(details))
