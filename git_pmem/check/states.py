"""The states that a check compares, and the change from one to another.

A state is a memory with the code that goes with it. Nothing is read until a rule asks for it.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import ExitStack
from functools import cached_property
from typing import NamedTuple

from git_pmem.entry.collection import Difference
from git_pmem.entry.entry import Entry
from git_pmem.entry.layout import FOLDER, SHARED
from git_pmem.entry.paths import FileSet, fixed_part
from git_pmem.freshness.disk import Disk
from git_pmem.git.history import files_in
from git_pmem.git.objects import open_objects
from git_pmem.git.run import Git
from git_pmem.git.tracked import TrackedFiles
from git_pmem.store.entries import Catalogue
from git_pmem.store.folder import Source, Subfolder
from git_pmem.store.layers import LIBRARY_OFF, NO_MEMORY, Absence, Layer, layer_in, shared_layer
from git_pmem.store.snapshot import Snapshot, enforced_constraints, every_layer, shared_memories
from git_pmem.store.workspace import Workspace

Changes = Mapping[str, Difference]  # by id

NOT_IN_CLONE = Absence(
    "this clone lacks the submodule's commit",
    "run `git submodule update --init`; in CI, check out with submodules and their history",
)


class Repository(ExitStack):
    """Where states are read from. Leaving its `with` block ends their git processes."""

    def __init__(self, workspace: Workspace, git: Git) -> None:
        super().__init__()
        self.workspace, self.git = workspace, git
        self.objects = self.enter_context(open_objects(git))

    def memory_at(self, commit: str | None) -> Snapshot:
        return Snapshot(self.workspace.project, self.objects.files(commit))


class State(ABC):
    """A memory that git holds, with the code on disk. Each kind below says where it differs."""

    commit = ""  # which has the code, if it is not on disk

    def __init__(self, repository: Repository) -> None:
        self.repository = repository

    @cached_property
    def files(self) -> TrackedFiles:
        """What git tracks in the memory's folder."""
        return self._list_files()

    @abstractmethod
    def _list_files(self) -> TrackedFiles: ...

    @cached_property
    def memory(self) -> Snapshot:
        return Snapshot(self.repository.workspace.project, self.files)

    @cached_property
    def shared(self) -> list[Snapshot]:
        """The shared memories. A submodule is read at its pinned commit."""
        names = set()
        for path in self.memory.source.names(SHARED):
            if "/" in path:
                names.add(path.split("/")[1])
        found = []
        for name in sorted(names):
            memory = None if name.startswith(".") else self._open_shared(name)
            if memory:
                found.append(memory)
        return found

    def linkable_layers(self) -> list[Snapshot]:
        """Return the other layers that an entry may point into."""
        return self.shared

    def constraints(self) -> list[Entry]:
        """Return the constraints that forbid something, with those of the shared memories."""
        return enforced_constraints([self.memory, *self.shared])

    def has_tied_path(self, path: str) -> bool:
        return self._disk.has(path)

    def has_linked_path(self, path: str) -> bool:
        return self._disk.has(path)

    @cached_property
    def _disk(self) -> Disk:
        return Disk(self.repository.workspace.root)

    def _open_shared(self, name: str) -> Snapshot | None:
        project, place = self.memory, f"{SHARED}/{name}"
        files: Source | None = Subfolder(project.source, place)
        commit = project.source.pinned_commit(place)
        if commit:
            from git_pmem.git.submodules import submodule_files  # most repositories have none

            files = submodule_files(project.layer.git.directory, f"{FOLDER}/{place}", commit)
        if files is None:
            return Snapshot(shared_layer(project.layer, name, NOT_IN_CLONE))
        layer = layer_in(project.layer, name, files)
        if layer and not project.reads(SHARED):
            return Snapshot(shared_layer(project.layer, name, LIBRARY_OFF))
        if layer:
            return Snapshot(layer)
        return Snapshot(shared_layer(project.layer, name, NO_MEMORY)) if commit else None


class OnDisk(State):
    """Any layer, as its files are now."""

    def __init__(self, repository: Repository, layer: Layer) -> None:
        super().__init__(repository)
        self.memory = Snapshot(layer)

    def _list_files(self) -> TrackedFiles:
        if self.memory.layer.is_committed and self.repository.workspace.is_checkout:
            return self.repository.objects.staged()
        return TrackedFiles({}, self.repository.objects.blob)

    @cached_property
    def shared(self) -> list[Snapshot]:
        return shared_memories(self.memory) if self.memory.layer.is_committed else []

    def linkable_layers(self) -> list[Snapshot]:
        if self.memory.layer.is_committed or self.memory.layer.is_read_only:
            return self.shared
        return every_layer(self.repository.workspace)


class Staged(State):
    """The memory in git's index."""

    def _list_files(self) -> TrackedFiles:
        return self.repository.objects.staged()


class InCommit(State):
    """The memory and the code of a commit. With None, the empty state before the first one."""

    def __init__(self, repository: Repository, commit: str | None) -> None:
        super().__init__(repository)
        self.commit = commit or ""

    def _list_files(self) -> TrackedFiles:
        return self.repository.objects.files(self.commit)

    def has_tied_path(self, path: str) -> bool:
        return self._tied_code.has(path)

    def has_linked_path(self, path: str) -> bool:
        return self._all_code.may_hold(path)

    def code_below(self, folders: set[str]) -> set[str]:
        return set(files_in(self.repository.git, self.commit, folders))

    @cached_property
    def _tied_code(self) -> FileSet:
        folders = {fixed_part(path) for path in self.memory.catalogue.tied_paths()}
        return FileSet(self.code_below(folders))

    @cached_property
    def _all_code(self) -> FileSet:
        return FileSet(self.code_below({"."}))


class Merge(NamedTuple):
    """What each side of a merge did to the entries of their common base."""

    base: Catalogue
    ours: Changes
    theirs: Changes

    @classmethod
    def of(cls, base: Snapshot, ours: Snapshot, theirs: Snapshot) -> "Merge":
        then = base.catalogue
        return cls(then, ours.catalogue.changes_since(then), theirs.catalogue.changes_since(then))


class Change:
    """A before and an after, which is all that a rule is given.

    To judge one state alone, give it as both.
    """

    def __init__(self, before: State, after: State, merge: Merge | None = None) -> None:
        self.before, self.after = before, after
        self.merge = merge  # where the change joins two lines of history
        self.repository = after.repository
        self.git = after.repository.git

    @cached_property
    def entries(self) -> Changes:
        return self.after.memory.catalogue.changes_since(self.before.memory.catalogue)
