"""Recording what a reviewer decides, so that each decision can be undone."""

import time
from collections.abc import Iterable

from git_pmem.edit.write import WriteReport, drafted, reported
from git_pmem.entry.draft import Draft
from git_pmem.entry.layout import DEFAULT_FILES
from git_pmem.history.restore import newest_write
from git_pmem.history.versions import Subject
from git_pmem.review.queue import change_items, mark_of, taken_back
from git_pmem.store import events
from git_pmem.store.gate import Change, Outcome
from git_pmem.store.journal import Action
from git_pmem.store.layers import LAYER_NAMES, Layer
from git_pmem.store.reviewed import ReviewStep, add_step, load_steps, withdraw_step
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.transaction import transact
from git_pmem.store.workspace import Workspace


def mark_as_seen(layer: Layer, root: str, action: str, ids: list[str], marks: list[int]) -> None:
    """Record a review decision that changes no entry."""
    add_step(root, ReviewStep(" ".join([action, *ids]), time.time_ns(), marks, is_write=False))
    events.record_write(layer, action, ids, [])


def settle(root: str, report: WriteReport, marks: Iterable[int]) -> None:
    """Mark what a review's write has settled.

    What a person has just written is not new to them, until they undo the write.
    """
    found = report.written[0].found
    seen = [mark_of(found.entry), *marks]
    record = newest_write(found.layer)
    if record and report.outcome.texts:
        add_step(root, ReviewStep(record.description, record.time, seen, is_write=True))
    else:
        add_step(root, ReviewStep(f"save {found.entry.id}", time.time_ns(), seen, is_write=False))


def settle_restored(
    workspace: Workspace, subject: Subject, outcome: Outcome, marks: Iterable[int] = ()
) -> None:
    """Mark the teammates' changes that a restore took back, so that no later edit revives them."""
    if not subject.is_entry or not outcome.texts:
        return
    settled = set(marks)
    if outcome.after.layer.is_committed:
        own = [item for item in change_items(workspace) if item.ids == (subject.name,)]
        settled |= taken_back(own, outcome.after.catalogue)
    if settled:
        settle(workspace.root, reported(outcome, [subject.name]), settled)


def loses_last_path(report: WriteReport) -> bool:
    after = report.written[0].found.entry
    before = report.outcome.before.catalogue.require(after.id).entry
    return bool(before.values("path")) and not after.values("path")


def pin(layer: Layer, entry_id: str, *, apply: bool = True) -> WriteReport:
    def plan(now: Snapshot) -> Change:
        kind = now.catalogue.require(entry_id).entry.kind
        return drafted(now, [Draft(entry_id, file=DEFAULT_FILES[kind])])

    outcome = transact(layer, Action("pin", entry_id), plan, apply=apply)
    return reported(outcome, [entry_id])


def last_marking(workspace: Workspace) -> ReviewStep | None:
    """The newest decision that changed no entry, unless a write came after it."""
    markings = [step for step in load_steps(workspace.root) if not step.is_write]
    if not markings:
        return None
    for name in LAYER_NAMES:
        record = newest_write(workspace.layer(name))
        if record and record.time > markings[-1].time:
            return None
    return markings[-1]


def undo_marking(workspace: Workspace, step: ReviewStep) -> None:
    withdraw_step(workspace.root, step.time)
    events.record_write(workspace.project, "undo", [], [step.description])
