"""Keeping a write from hiding an entry of a shared memory by accident."""

from git_pmem.errors import PmemError
from git_pmem.memory.entry import Entry
from git_pmem.memory.text import shell_word
from git_pmem.store.layer import PROJECT, Layer
from git_pmem.store.snapshot import Snapshot, shared_memories
from git_pmem.store.workspace import Workspace

OVERRIDES = "overrides"  # the label of the detail that names the memory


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
