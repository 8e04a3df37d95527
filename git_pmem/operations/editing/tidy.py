"""Formatting, compacting and forgetting."""

from collections.abc import Sequence

from git_pmem.errors import UsageError
from git_pmem.memory.capacity.coarsen import coarsen
from git_pmem.memory.capacity.library import to_move_out
from git_pmem.memory.collection import Selection, edited_documents, unknown_id
from git_pmem.memory.layout import FILES, LIBRARY
from git_pmem.memory.syntax.edit import formatted
from git_pmem.operations.editing.placing import Placement, placed
from git_pmem.operations.lookup.read import Found, select
from git_pmem.store.clock import today
from git_pmem.store.gate.change import Change, Outcome
from git_pmem.store.gate.room import committed_details
from git_pmem.store.gate.transaction import transact
from git_pmem.store.layer import Layer
from git_pmem.store.snapshot import Snapshot


def fmt(layer: Layer, places: Sequence[str] = ()) -> Outcome:
    """Rewrite entries in canonical form.

    `places` are files, or folders of the library. Without any, all are formatted.
    """
    below = tuple(f"{place}/" for place in places or (*FILES, LIBRARY))

    def plan(now: Snapshot) -> Change:
        untidy = {f.file for f in now.catalogue.findings() if f.rule == "not-canonical"}
        files = sorted(file for file in untidy if f"{file}/".startswith(below))
        return Change({name: formatted(now.document(name)) for name in files}, may_make_room=False)

    return transact(layer, "fmt", plan)


def compact(layer: Layer, *, apply: bool) -> Outcome:
    def plan(now: Snapshot) -> Change:
        limits = now.config.limits
        if not limits.has_library:
            return Change(coarsen(now.core, limits.target, today()).documents)
        twice = {e.id for e in now.core.entries if len(now.catalogue.copies(e.id)) > 1}
        leaving = to_move_out(now.core, limits.target, limits.entry_chars, twice)
        return placed(now, [Placement(located.entry, LIBRARY) for located in leaving])

    return transact(layer, "compact", plan, apply=apply)


def without_copy(outcome: Outcome) -> dict[str, list[str]]:
    """The details that `compact` drops and that the last commit lacks, by id."""
    if outcome.after.has_library or not outcome.texts:
        return {}
    copies, lost = committed_details(outcome.before.layer), {}
    for old, new in zip(outcome.before.core.entries, outcome.after.core.entries, strict=True):
        dropped = [detail for detail in old.details if detail not in new.details]
        if unsaved := [detail for detail in dropped if (old.id, detail) not in copies]:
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

    outcome = transact(layer, " ".join(["forget", *selection.ids]), plan, apply=apply)
    return select(outcome.before, selection), outcome
