"""The layers of memory, declared once. An entry hides those of its id in later layers."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from git_pmem.entry.hints import turn_library_on
from git_pmem.entry.layout import FOLDER, MEMORY_NAMES, SHARED
from git_pmem.entry.text import shell_word, visible
from git_pmem.git.discover import common_directory, find_working_copy, head_commit
from git_pmem.git.run import Git, GitError, is_link
from git_pmem.store.folder import Folder, Source, Subfolder
from git_pmem.store.settings import (
    GLOBAL_DIR,
    PAGE_INDEX_CHARS,
    SUMMARY_CHARS,
    SUMMARY_TOKENS,
    Setting,
    Settings,
)

Personal = Callable[[], Settings]  # deferred: reading them starts a process


class LayerKind(NamedTuple):
    """All that sets one layer apart from the others."""

    name: str
    directory: Callable[[str, Personal], str]  # given the repository's root
    flag: str = ""  # what a command needs to reach it
    place: str = ""  # from the repository's root, if it is in the working tree
    is_committed: bool = False  # written here and committed, and so with a history
    is_everywhere: bool = False  # the user's own, in all repositories
    is_private: bool = False  # the user's own, in this clone's git folder
    is_read_only: bool = False  # another repository's; its entries are told with its name
    is_about_this_code: bool = True  # so that its paths and evidence can be checked here
    defaults: Mapping[Setting[Any], object] = {}


class Absence(NamedTuple):
    """Why a layer's files cannot be had."""

    reason: str
    hint: str


class Layer(NamedTuple):
    kind: LayerKind
    folder: Folder
    git: Git
    personal: Personal
    absence: Absence | None = None
    pinned: Source | None = None  # a submodule's files in git, read in place of those on disk
    lag: Absence | None = None  # why the submodule on disk is not the pinned one

    @property
    def name(self) -> str:
        return self.kind.name

    @property
    def is_committed(self) -> bool:
        return self.kind.is_committed

    @property
    def is_everywhere(self) -> bool:
        return self.kind.is_everywhere

    @property
    def is_private(self) -> bool:
        return self.kind.is_private

    @property
    def is_personal(self) -> bool:
        """Whether it is one user's own, and so in no commit."""
        return self.kind.is_everywhere or self.kind.is_private

    @property
    def is_read_only(self) -> bool:
        return self.kind.is_read_only

    @property
    def is_about_this_code(self) -> bool:
        return self.kind.is_about_this_code

    @property
    def flag(self) -> str:
        """The layer's flag with a space before it, to follow a command's name."""
        return f" {self.kind.flag}".rstrip()

    @property
    def marks(self) -> list[str]:
        """What follows each of its entries when an agent is told of it."""
        return [self.name] if self.is_read_only else []

    def where_to_change(self) -> str:
        """A hint for whoever tries to change a read-only layer."""
        folder = visible(f"{FOLDER}/{self.name}")
        return f"make the change in the repository that {folder} comes from, then update it here"

    def display(self, name: str) -> str:
        """Return the path of a file in this layer as a user should see it, always on one line."""
        place = self.kind.place
        path = f"{place}/{name}" if place else os.path.join(self.folder.path, name)
        if path.isprintable():
            return path
        return visible(path).replace("\n", "<U+000A>")


def _global_directory(_: str, personal: Personal) -> str:
    """Return the global layer's folder.

    It is shared with the plugin dsh-project-memory, where that is in use.
    """
    home = os.path.expanduser("~")
    chosen = os.environ.get("PMEM_HOME") or personal()[GLOBAL_DIR]
    if not chosen and (harness := os.environ.get("DSH_HOME")):
        chosen = os.path.join(harness, "project-memory")
    shared = os.path.join(home, ".dsh", "project-memory")
    if not chosen and os.path.isdir(shared):
        chosen = shared
    chosen = chosen or os.path.join(os.environ.get("XDG_CONFIG_HOME") or ".config", "git-pmem")
    # The user chose this place, so it may be a symlink. Relative to home, it is one place anywhere.
    return os.path.realpath(os.path.join(home, os.path.expanduser(chosen)))


_SMALL_SUMMARY: Mapping[Setting[Any], object] = {
    SUMMARY_CHARS: 4_000,
    SUMMARY_TOKENS: 1_000,
    PAGE_INDEX_CHARS: 800,
}

PRIVATE_FOLDER = "pmem-private"

PROJECT = LayerKind(
    "project", lambda root, _: os.path.join(root, FOLDER), place=FOLDER, is_committed=True
)
PRIVATE = LayerKind(
    "private",
    lambda root, _: os.path.join(common_directory(root), PRIVATE_FOLDER),
    flag="--private",
    is_private=True,
    defaults=_SMALL_SUMMARY,
)
GLOBAL = LayerKind(
    "global",
    _global_directory,
    flag="--global",
    is_everywhere=True,
    is_about_this_code=False,
    defaults=_SMALL_SUMMARY,
)
LAYERS = (PROJECT, PRIVATE, GLOBAL)  # shared memories come after the first
LAYER_NAMES = tuple(kind.name for kind in LAYERS)


def shared_kind(name: str, *, has_own_folder: bool = False) -> LayerKind:
    """The memory in `.ai/shared/NAME/`, at its top or in an `.ai/` of its own."""
    parts = [FOLDER, SHARED, name]
    if has_own_folder:
        parts.append(FOLDER)
    return LayerKind(
        f"{SHARED}/{name}",
        lambda root, _: os.path.join(root, *parts),
        flag=f"--{SHARED} {shell_word(name)}",
        place="/".join(parts),
        is_read_only=True,
        is_about_this_code=False,
    )


def layer_of(kind: LayerKind, git: Git, personal: Personal) -> Layer:
    return Layer(kind, Folder(kind.directory(git.directory, personal)), git, personal)


NOT_CHECKED_OUT = Absence("it is not checked out", "run `git submodule update --init`")
NO_MEMORY = Absence("it holds no memory", "run `git pmem init` in its own repository")
SYMLINK = Absence("it is a symlink, and none is followed", "add it as a submodule or a subtree")
LIBRARY_OFF = Absence("the library is off", turn_library_on())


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
            continue
        layer = _submodule(project, name) if name in submodules else _on_disk(project, name)
        if layer:
            layers.append(layer)
    return layers


def _on_disk(project: Layer, name: str) -> Layer | None:
    folder = os.path.join(project.folder.path, SHARED, name)
    if holds_memory(os.path.join(folder, FOLDER)):
        return shared_layer(project, name, has_own_folder=True)
    if holds_memory(folder):
        return shared_layer(project, name)
    if os.path.exists(os.path.join(folder, ".git")):
        return shared_layer(project, name, NO_MEMORY)
    return None


def _submodule(project: Layer, name: str) -> Layer:
    on_disk, pin = _on_disk(project, name), _pin_to_read(project, name)
    pinned = _at_pin(project, name, pin) if pin else None
    layer = pinned or on_disk or shared_layer(project, name, NOT_CHECKED_OUT)
    if pin and on_disk:
        return layer._replace(lag=_lag(name, has_pin=pinned is not None))
    return layer


def layer_in(project: Layer, name: str, files: Source) -> Layer | None:
    """The shared memory among files that git holds, at their top or in an `.ai/` of their own."""
    for source in (Subfolder(files, FOLDER), files):
        if any(map(source.names, MEMORY_NAMES)):
            layer = shared_layer(project, name, has_own_folder=source is not files)
            return layer._replace(pinned=source)
    return None


def project_sharing(path: str) -> str | None:
    """The root of the outermost checkout that has this path in its `.ai/shared/`."""
    parts = os.path.realpath(path).split(os.sep)
    for depth in range(1, len(parts) - 2):
        if [part.lower() for part in parts[depth : depth + 2]] == [FOLDER, SHARED]:
            root = os.sep.join(parts[:depth]) or os.sep
            if find_working_copy(root) == root:
                return root
    return None


def _pin_to_read(project: Layer, name: str) -> str | None:
    """The pinned commit, unless the submodule on disk is at it or ahead of it."""
    from git_pmem.git.files import is_at_pin

    root, path = project.git.directory, f"{FOLDER}/{SHARED}/{name}"
    folder, head = os.path.join(root, path), ""
    if os.path.exists(os.path.join(folder, ".git")):
        with suppress(GitError):
            head = head_commit(Git(folder, "--git-dir=.git"))
    if head and is_at_pin(root, path, head):
        return None
    from git_pmem.git.submodules import descends_from, staged_pin  # seldom needed

    pin = staged_pin(project.git, path)
    if pin and head and (pin == head or descends_from(root, path, head, pin)):
        return None
    return pin


def _at_pin(project: Layer, name: str, pin: str) -> Layer | None:
    from git_pmem.git.submodules import submodule_files

    files = submodule_files(project.git.directory, f"{FOLDER}/{SHARED}/{name}", pin)
    if files is None:
        return None
    return layer_in(project, name, files) or shared_layer(project, name, NO_MEMORY)


def _lag(name: str, *, has_pin: bool) -> Absence:
    used = "is read in its place" if has_pin else "is not in this clone, so its new rules lapse"
    path = shell_word(f":/{FOLDER}/{SHARED}/{name}")
    return Absence(
        f"on disk is behind the pinned commit, which {used}", f"run `git submodule update {path}`"
    )


def holds_memory(folder: str) -> bool:
    """Whether a folder has any of a memory's files.

    Other tools keep files in `.ai/` too, so the folder alone is no sign.
    """
    return any(os.path.lexists(os.path.join(folder, name)) for name in MEMORY_NAMES)


def _submodule_names(project: Layer) -> set[str]:
    root = project.git.directory
    if not os.path.isfile(os.path.join(root, ".gitmodules")):
        return set()
    from git_pmem.git.files import submodule_paths  # most repositories have none

    names = set()
    for path in submodule_paths(root):
        parent, _, name = path.rpartition("/")
        if parent == f"{FOLDER}/{SHARED}":
            names.add(name)
    return names
