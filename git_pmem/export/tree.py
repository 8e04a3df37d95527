"""What an export is made from: only what is committed, or will be."""

from collections.abc import Sequence
from typing import NamedTuple

from git_pmem.entry.layout import CONFIG, FILES, FOLDER, is_library_file
from git_pmem.git.files import begin_ignored_memory, listed_files
from git_pmem.store.folder import Folder, Source
from git_pmem.store.snapshot import Snapshot, shared_memories


class Tree(NamedTuple):
    """A repository at one moment: on disk, in git's index or in a commit."""

    memory: Snapshot
    shared: Sequence[Snapshot]
    root: Source
    listed: set[str]  # all of its files
    ignored: Sequence[str] = ()  # the ids of constraints that git keeps out of it


def root_of(project: Snapshot) -> Folder:
    return Folder(project.layer.git.directory)


def on_disk(project: Snapshot) -> Tree:
    """Return what a commit of all changes would hold."""
    git = project.layer.git
    hidden: dict[str, None] = {}
    for path in begin_ignored_memory(git)():
        for name in project.source.names(path.removeprefix(f"{FOLDER}/").rstrip("/")):
            if name in (*FILES, CONFIG) or is_library_file(name):
                hidden[name] = None
    memory, ignored = project, []
    if hidden:
        memory = project.with_changes(hidden)
        for card in project.catalogue.cards:
            if card.is_active_constraint and card.id not in memory.catalogue:
                ignored.append(card.id)
    shared = shared_memories(project)
    return Tree(memory, shared, root_of(project), listed_files(git), sorted(ignored))
