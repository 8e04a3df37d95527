"""Giving an entry a wider audience."""

import os
from typing import NamedTuple

from git_pmem.errors import PmemError, StaleWriteError
from git_pmem.memory.collection import edited_documents
from git_pmem.memory.entry import Entry
from git_pmem.memory.labels import label_of
from git_pmem.memory.layout import DEFAULT_FILES
from git_pmem.operations.editing.placing import Placement, placed
from git_pmem.operations.editing.write import Written, written
from git_pmem.store.gate.change import Change, Outcome
from git_pmem.store.gate.transaction import transact
from git_pmem.store.layer import GLOBAL, PRIVATE
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

PROMOTE = "promote"  # begins the description of each of these writes, by which undo knows them


class Promotion(NamedTuple):
    written: Written
    replaced: Entry | None
    outcome: Outcome
    removal: Outcome | None = None  # from the layer that it left


def promote(workspace: Workspace, entry_id: str, *, apply: bool) -> Promotion:
    original = Snapshot(workspace.project).catalogue.require(entry_id)
    entry = _untied(original.entry, os.path.basename(workspace.root))

    def plan(now: Snapshot) -> Change:
        has_place = now.has_library or now.catalogue.find(entry_id)
        return placed(now, [Placement(entry, None if has_place else original.file)])

    outcome = transact(workspace.layer(GLOBAL.name), f"{PROMOTE} {entry_id}", plan, apply=apply)
    old = outcome.before.catalogue.find(entry_id)
    replaced = old.entry if old and old.entry != entry else None
    return Promotion(written(outcome, entry_id), replaced, outcome)


def promote_private(workspace: Workspace, entry_id: str, *, apply: bool) -> Promotion:
    """The project gets it first, so a move that is cut off loses nothing, and can be run again."""
    private = workspace.layer(PRIVATE.name)
    entry = Snapshot(private).catalogue.require(entry_id).entry

    def plan(now: Snapshot) -> Change:
        stored = now.catalogue.find(entry_id)
        if (stored and stored.entry != entry) or entry_id in now.catalogue.unreadable:
            message = f"the project already has an entry '{entry_id}', so nothing was moved"
            raise PmemError(message, "write yours under another id, and promote that")
        has_place = now.has_library or stored
        return placed(now, [Placement(entry, None if has_place else DEFAULT_FILES[entry.kind])])

    def leave(now: Snapshot) -> Change:
        stored = now.catalogue.require(entry_id)
        if stored.entry != entry:
            message = f"the private entry '{entry_id}' changed during the move, and so it stays"
            raise StaleWriteError(message, "run `git pmem undo`, and promote it again")
        return Change(edited_documents(now.document, {stored: None}))

    if apply:  # so that a refusal leaves both layers as they are
        transact(private, f"{PROMOTE} {entry_id}", leave, apply=False)
    outcome = transact(workspace.project, f"{PROMOTE} {entry_id}", plan, apply=apply)
    removal = transact(private, f"{PROMOTE} {entry_id}", leave, apply=apply)
    return Promotion(written(outcome, entry_id), None, outcome, removal)


def _untied(entry: Entry, project: str) -> Entry:
    """A path means something else in each repository, so it stays only as a note."""
    details = (
        f"seen-in: {project}, {detail.removeprefix('path: ')}"
        if label_of(detail) == "path"
        else detail
        for detail in entry.details
    )
    return entry._replace(details=tuple(details))
