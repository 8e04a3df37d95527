"""Formatting, compacting and forgetting."""

from collections.abc import Collection

from git_pmem.errors import UsageError
from git_pmem.memory.coarsen import coarsen
from git_pmem.memory.collection import Memory, unknown_id
from git_pmem.memory.edit import formatted
from git_pmem.memory.layout import FILES
from git_pmem.memory.selection import Selection
from git_pmem.operations.found import Found
from git_pmem.operations.read import select
from git_pmem.store.change import Change, Outcome
from git_pmem.store.gate import transact
from git_pmem.store.layer import Layer
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import today


def fmt(layer: Layer, files: Collection[str] = FILES) -> Outcome:
    def plan(now: Snapshot) -> Change:
        documents = now.memory.documents
        memory = Memory(documents | {name: formatted(documents[name]) for name in files})
        return Change(memory, may_coarsen=False)

    return transact(layer, "fmt", plan)


def compact(layer: Layer, *, apply: bool) -> Outcome:
    def plan(now: Snapshot) -> Change:
        return Change(coarsen(now.memory, now.config.limits.target, today()))

    return transact(layer, "compact", plan, apply=apply)


def forget(layer: Layer, selection: Selection, *, apply: bool) -> tuple[list[Found], Outcome]:
    if not any(selection._replace(query=(selection.query or "").strip())):
        raise UsageError(
            "nothing says which entries to forget",
            "give at least one of --id, --query, --date, --before, --status and --kind",
        )

    def plan(now: Snapshot) -> Change:
        for entry_id in selection.ids:
            if entry_id not in now.memory.by_id and not now.memory.find(entry_id):
                raise unknown_id(entry_id, now.memory.by_id)
        doomed = filter(selection.matches, now.memory.located)
        return Change(now.memory.edited(dict.fromkeys(doomed)))

    outcome = transact(layer, " ".join(["forget", *selection.ids]), plan, apply=apply)
    return select(outcome.before, selection), outcome
