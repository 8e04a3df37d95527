"""Making room in a core that a write would take past its ceiling, with nothing lost for good."""

from collections.abc import Collection
from contextlib import closing

from git_pmem.errors import PmemError
from git_pmem.memory.capacity.coarsen import Details, coarsen
from git_pmem.memory.capacity.library import LibraryNames, to_move_out
from git_pmem.memory.collection import edited_documents
from git_pmem.memory.layout import CONFIG, FOLDER
from git_pmem.memory.syntax.document import Document
from git_pmem.repo.discovery import find_root, head_commit
from git_pmem.store.clock import today
from git_pmem.store.gate.config import may_start_library, with_library
from git_pmem.store.layer import Layer
from git_pmem.store.snapshot import Snapshot


def make_room(
    proposed: Snapshot, written: Collection[str]
) -> tuple[dict[str, Document], dict[str, str]]:
    """Return the files of entries that change to make room, and any other file that does."""
    core, limits = proposed.core, proposed.config.limits
    if proposed.has_library:
        return {}, {}
    if not may_start_library(proposed):
        copies = committed_details(proposed.layer)
        return coarsen(core, limits.target, today(), written, only=copies).documents, {}
    after = with_library(proposed)
    twice = {entry.id for entry in core.entries if len(after.catalogue.copies(entry.id)) > 1}
    leaving = to_move_out(core, limits.target, limits.entry_chars, twice)
    names = LibraryNames(after.index.stamps)
    arriving = [(names.claim(each.entry.id), each.entry) for each in leaving]
    documents = edited_documents(after.document, dict.fromkeys(leaving), arriving)
    return documents, {CONFIG: after.text(CONFIG)}


def committed_details(layer: Layer) -> Details:
    """The details in the core of the last commit, which git can always give back."""
    if not layer.is_committed or find_root(layer.git.directory) is None:
        return set()
    if not (head := head_commit(layer.git)):
        return set()
    from git_pmem.repo.objects import ProgramObjects  # only a full memory needs it

    with closing(ProgramObjects(layer.git)) as objects:
        entries = Snapshot(layer, objects.files(head)).core.entries
    return {(entry.id, detail) for entry in entries for detail in entry.details}


def no_room_error(proposed: Snapshot, after: Snapshot, written: Collection[str]) -> PmemError:
    """The refusal of a write that does not fit even `after` making room, with the ways out."""
    from git_pmem.memory.capacity.plan import compact_command, tidy_plan  # only a refusal needs it

    limits, flag = proposed.config.limits, proposed.layer.flag
    plan = tidy_plan(proposed.core, limits, today(), flags=flag, spare=written)
    if proposed.has_library:
        whole, steps = "core", ["leave the entry in the library", *map(str, plan)]
    else:
        whole = "memory"
        steps = [str(step) for step in plan if step.action != compact_command(flag)]
        if not any("--library" in step for step in steps):
            steps.insert(0, f"git pmem init{flag} --library")
        coarsest = coarsen(proposed.core, limits.target, today(), written)
        if proposed.layer.is_committed and coarsest.size.chars < after.core.size.chars:
            steps.insert(1, f"commit {FOLDER}/, since a write drops only details that git has")
    excess = after.core.size.excess_over(limits.ceiling)
    return PmemError(
        f"the {whole} would have {excess}, so nothing was written", "make room: " + "; ".join(steps)
    )
