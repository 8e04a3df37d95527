"""Finding the shared memories in a checkout."""

import os

from git_pmem.memory.layout import FOLDER, MEMORY_NAMES, SHARED
from git_pmem.repo.places import is_link
from git_pmem.store.layer import Absence, Layer, layer_of, shared_kind

NOT_CHECKED_OUT = Absence("it is not checked out", "run `git submodule update --init`")
NO_MEMORY = Absence("it holds no memory", "run `git pmem init` in its own repository")
SYMLINK = Absence("it is a symlink, and none is followed", "add it as a submodule or a subtree")
LIBRARY_OFF = Absence("the library is off", "run `git pmem init --library` to turn it on")


def shared_layer(
    project: Layer,
    name: str,
    absence: Absence | None = None,
    *,
    has_own_folder: bool = False,
) -> Layer:
    kind = shared_kind(name, has_own_folder=has_own_folder)
    return layer_of(kind, project.git, project.personal)._replace(absence=absence)


def shared_layers(project: Layer) -> list[Layer]:
    """Return the project's shared layers in the order of their names.

    A folder that is no submodule and no memory is ignored.
    """
    parent = os.path.join(project.folder.path, SHARED)
    if is_link(project.folder.path):
        return []
    names = set(os.listdir(parent)) if os.path.isdir(parent) else set()
    submodules = _submodule_names(project)
    layers = []
    for name in sorted(each for each in names | submodules if not each.startswith(".")):
        folder = os.path.join(parent, name)
        if is_link(parent) or is_link(folder):
            if os.path.isdir(folder):
                layers.append(shared_layer(project, name, SYMLINK))
        elif holds_memory(os.path.join(folder, FOLDER)):
            layers.append(shared_layer(project, name, has_own_folder=True))
        elif holds_memory(folder):
            layers.append(shared_layer(project, name))
        elif os.path.exists(os.path.join(folder, ".git")):
            layers.append(shared_layer(project, name, NO_MEMORY))
        elif name in submodules:
            layers.append(shared_layer(project, name, NOT_CHECKED_OUT))
    return layers


def holds_memory(folder: str) -> bool:
    """Whether a folder has any of a memory's files.

    Other tools keep files in `.ai/` too, so the folder alone is no sign.
    """
    return any(os.path.lexists(os.path.join(folder, name)) for name in MEMORY_NAMES)


def _submodule_names(project: Layer) -> set[str]:
    root = project.git.directory
    if not os.path.isfile(os.path.join(root, ".gitmodules")):
        return set()
    from git_pmem.repo.code import submodule_paths  # most repositories have none

    places = (path.rpartition("/") for path in submodule_paths(root))
    return {name for parent, _, name in places if parent == f"{FOLDER}/{SHARED}"}
