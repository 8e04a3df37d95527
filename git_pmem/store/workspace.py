"""Where a command runs: its repository, its layers and the user's settings."""

import os
from collections.abc import Iterable
from functools import cached_property

from git_pmem.entry.layout import FOLDER, SHARED
from git_pmem.entry.paths import MAX_PATH_CHARS, alternatives, fixed_part, is_exclusion
from git_pmem.entry.text import find_hidden
from git_pmem.errors import PmemError
from git_pmem.git.discover import common_directory, find_root, find_working_copy, user_config
from git_pmem.git.run import Git, true_path
from git_pmem.store.layers import (
    LAYER_NAMES,
    LAYERS,
    PRIVATE_FOLDER,
    PROJECT,
    Layer,
    holds_memory,
    layer_of,
    project_sharing,
    shared_layers,
)
from git_pmem.store.settings import AgentAccess, Settings, agent_access


class Workspace:
    def __init__(self, directory: str = ".", *, is_own: bool = False) -> None:
        """With `is_own`, a submodule stands for itself even if it has no memory."""
        self.directory = true_path(directory)
        nearest = find_working_copy(self.directory)
        self.root = nearest or self.directory
        if nearest and not is_own:
            self.root = _memory_owner(nearest)
        self.is_checkout = find_root(self.root) is not None
        self.git = Git(self.root)
        self.git_here = Git(self.directory)  # finds a bare repository too
        if nearest and nearest != self.root:
            self.git_here = self.git
        self.project = layer_of(PROJECT, self.git, lambda: self.personal)

    @cached_property
    def personal(self) -> Settings:
        return Settings(user_config(self.git))

    @property
    def agents(self) -> AgentAccess:
        return agent_access(self.personal)

    def layer(self, name: str | None) -> Layer:
        """Return the layer of that name, or without a name the project's."""
        if not name:
            return self.project
        if name in LAYER_NAMES:
            return layer_of(LAYERS[LAYER_NAMES.index(name)], self.git, self.project.personal)
        shared = {layer.name: layer for layer in shared_layers(self.project)}
        if name not in shared:
            hint = f"add one with `git submodule add URL {FOLDER}/{SHARED}/NAME`"
            if shared:
                hint = f"this repository has {', '.join(shared)}"
            raise PmemError(f"there is no memory in {FOLDER}/{name}", hint)
        return shared[name]

    @property
    def folder(self) -> str:
        """The current directory, from the root."""
        return os.path.relpath(self.directory, self.root).replace(os.sep, "/")

    def require_checkout(self) -> None:
        if not self.is_checkout and find_working_copy(self.root):
            hint = "run this command in the workspace that has .git"
            raise PmemError("this jj workspace is not a git checkout", hint)
        if not self.is_checkout:
            raise PmemError("this folder is not in a git checkout", "run `git init` first")

    def path_from_root(self, typed: str) -> str:
        """Turn a typed path into one from the root.

        It may start in the current directory or at the root.
        """
        typed = typed.strip().replace("\\", "/")
        if typed in ("", "!") or len(typed) > MAX_PATH_CHARS or find_hidden(typed):
            return typed  # no file's name
        if typed.startswith("!") and self._folder_with(typed) is None:
            return "!" + self._from_root(typed[1:].strip())
        path = self._from_root(typed)
        return f"./{path}" if path.startswith("!") else path

    def paths_asked_for(self, typed: Iterable[str]) -> list[str]:
        """The paths of a query. If they only leave files out, it is for all the rest."""
        paths = list(map(self.path_from_root, typed))
        if paths and all(map(is_exclusion, paths)):
            paths.append(".")
        return [path.removeprefix("./") for path in paths]

    def _folder_with(self, *names: str) -> str | None:
        """The current directory or else the root, if it has one of these."""
        for folder in (self.directory, self.root):
            if any(os.path.lexists(os.path.join(folder, name)) for name in names):
                return folder
        return None

    def _from_root(self, typed: str) -> str:
        spelled = alternatives(typed)
        starts_elsewhere = any(os.path.isabs(each) or each.startswith("../") for each in spelled)
        if len(spelled) > 1 and typed.startswith("{") and starts_elsewhere:
            return "{" + ",".join(map(self._from_root, spelled)) + "}"
        folder = self._folder_with(typed, *map(fixed_part, spelled)) or self.directory
        path = os.path.join(folder, os.path.expanduser(typed) if typed[:2] == "~/" else typed)
        plain, true = os.path.normpath(path), true_path(path)
        for candidate in (true,) if plain.casefold() == true.casefold() else (plain, true):
            if (candidate + os.sep).startswith(os.path.join(self.root, "")):
                return os.path.relpath(candidate, self.root).replace(os.sep, "/")
        return typed


def memory_root(path: str) -> str | None:
    """The root of the project whose memory holds for this file or folder."""
    nearest = find_working_copy(path)
    return nearest and _memory_owner(project_sharing(nearest) or nearest)


def related_memory(root: str) -> str | None:
    """Another root with a memory: one around this, or the repository's first working copy."""
    first, name = os.path.split(common_directory(root))
    if name == ".git" and first != root and _has_memory(first):
        return first
    outer = memory_root(os.path.dirname(root))
    if outer and outer != root and _has_memory(outer):
        return outer
    return None


def _memory_owner(root: str) -> str:
    """Return the root whose memory serves a checkout.

    A submodule with no memory of its own uses the nearest superproject's, as does a shared memory.
    """
    # Git sets these for a hook, and they would point the superproject's git at the submodule.
    if "GIT_DIR" in os.environ or "GIT_INDEX_FILE" in os.environ:
        return root
    owner = root = project_sharing(root) or root
    while not _has_memory(owner):
        outer = _superproject(owner)
        if outer is None or os.path.isdir(os.path.join(common_directory(owner), PRIVATE_FOLDER)):
            return root
        owner = outer
    return owner


def _has_memory(root: str) -> bool:
    return holds_memory(os.path.join(root, FOLDER))


def _superproject(root: str) -> str | None:
    outer = find_root(os.path.dirname(root))
    if outer is None or not os.path.isfile(os.path.join(outer, ".gitmodules")):
        return None
    from git_pmem.git.files import submodule_paths  # which few hooks need

    if os.path.relpath(root, outer).replace(os.sep, "/") in submodule_paths(outer):
        return outer
    return None


def is_member() -> bool:
    """Whether this process works for a lead agent."""
    return os.environ.get("PMEM_ROLE", "").strip().lower() == "member"
