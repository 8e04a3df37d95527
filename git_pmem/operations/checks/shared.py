"""A project's shared memories as git has them, and what a change does to their constraints."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from git_pmem.memory.collection import Located
from git_pmem.memory.entry import Entry
from git_pmem.memory.layout import FOLDER, MEMORY_NAMES, SHARED
from git_pmem.memory.rules.changes import is_weaker
from git_pmem.memory.rules.findings import Finding
from git_pmem.memory.text import shell_word
from git_pmem.operations.editing.shared_ids import OVERRIDES, is_override
from git_pmem.repo.objects import submodule_files
from git_pmem.store.folder import Source, Subfolder
from git_pmem.store.layer import Absence
from git_pmem.store.shared import LIBRARY_OFF, NO_MEMORY, shared_layer
from git_pmem.store.snapshot import Snapshot, enforced_constraints, first_with

_NOT_IN_CLONE = Absence(
    "this clone lacks the submodule's commit",
    "run `git submodule update --init`; in CI, check out with submodules and their history",
)


@contextmanager
def shared_in(project: Snapshot) -> Iterator[list[Snapshot]]:
    """Open the shared memories of a project in git's index, a commit or a merge.

    A submodule is read at its pinned commit.
    """
    names = {name.split("/")[1] for name in project.source.names(SHARED) if "/" in name}
    with ExitStack() as stack:
        found = (_open(project, name, stack) for name in sorted(names) if name[0] != ".")
        yield list(filter(None, found))


def enforced_in(project: Snapshot) -> list[Entry]:
    """The project's constraints that forbid something, and those of its shared memories."""
    with shared_in(project) as shared:
        return enforced_constraints([project, *shared])


def _open(project: Snapshot, name: str, stack: ExitStack) -> Snapshot | None:
    def absent(absence: Absence) -> Snapshot:
        return Snapshot(shared_layer(project.layer, name, absence))

    files: Source | None = Subfolder(project.source, f"{SHARED}/{name}")
    if commit := project.source.pinned_commit(f"{SHARED}/{name}"):
        folder = shared_layer(project.layer, name).folder.path
        files = stack.enter_context(submodule_files(folder, commit))
    if files is None:
        return absent(_NOT_IN_CLONE)
    for source in (Subfolder(files, FOLDER), files):
        if any(map(source.names, MEMORY_NAMES)):
            if not project.has_library:
                return absent(LIBRARY_OFF)
            layer = shared_layer(project.layer, name, has_own_folder=source is not files)
            return Snapshot(layer, source)
    return absent(NO_MEMORY) if commit else None


def hidden_by_accident(project: Snapshot, shared: Sequence[Snapshot]) -> Iterator[Finding]:
    """The project's entries that have a shared id, and are retired or do not say why."""
    for number, memory in enumerate(shared):
        name = memory.layer.name
        for entry_id in sorted(set(memory.catalogue.ids)):
            if entry_id not in project.catalogue or first_with(shared[:number], entry_id):
                continue
            own = project.catalogue.copies(entry_id)[0]
            forget = f"run `git pmem forget {shell_word(entry_id)} --apply` to use that one"
            if not own.entry.is_live:
                message = f"'{entry_id}' is retired, and still hides the entry of that id in {name}"
                yield Finding("hides-shared", own.file, own.line, message, forget)
            elif not is_override(own.entry, memory.layer):
                message = f"'{entry_id}' hides the entry of that id in {name}"
                remedy = f"{forget}, or add the detail `{OVERRIDES}: {name}` to keep this one"
                yield Finding("hides-shared", own.file, own.line, message, remedy)


def weakened_shared(before: Sequence[Snapshot], after: Sequence[Snapshot]) -> Iterator[Finding]:
    """Warn of each shared constraint that a change removes, rewrites or hides.

    Each list is a project and then its shared memories. Findings are placed in the project.
    """
    unknown = {each.layer.name for each in after if each.layer.absence is _NOT_IN_CLONE}
    for memory in before[1:]:
        name = memory.layer.name
        if memory.layer.absence is _NOT_IN_CLONE and name not in unknown:
            message = f"this clone lacks the base's commit of {name}, so the update is not judged"
            remedy = f"run `git -C {shell_word(f'{FOLDER}/{name}')} fetch --unshallow`"
            yield Finding("shared-memory", name, 1, message, remedy)
        for card in memory.catalogue.cards:
            if (card.kind, card.status) != ("constraint", "active"):
                continue
            owner = first_with(after, card.id)
            if first_with(before, card.id) is memory and (owner or name not in unknown):
                yield from _weakening(memory, memory.catalogue.copies(card.id)[0], owner)


def _weakening(memory: Snapshot, old: Located, owner: Snapshot | None) -> Iterator[Finding]:
    name, entry = memory.layer.name, old.entry
    named = f"the active constraint '{entry.id}' of {name}, which said: {entry.conclusion}"
    if owner is None:
        yield Finding("constraint-changed", name, 1, f"this removes {named}")
        return
    new = owner.catalogue.copies(entry.id)[0]
    if is_weaker(entry, new.entry):
        verb = "rewrites" if owner.layer.name == name else "hides"
        file = owner.layer.display(new.file).removeprefix(f"{FOLDER}/")
        yield Finding("constraint-changed", file, new.line, f"this {verb} {named}")
