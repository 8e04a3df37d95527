"""Where a command runs: its repository, its layers and the user's settings."""

import os
from collections.abc import Iterable
from functools import cached_property

from git_pmem.errors import PmemError
from git_pmem.memory.braces import alternatives
from git_pmem.memory.paths import MAX_PATH_CHARS, fixed_part, is_exclusion
from git_pmem.memory.text import find_hidden
from git_pmem.repo.config import user_config
from git_pmem.repo.discovery import find_root
from git_pmem.repo.places import true_path
from git_pmem.repo.program import Git
from git_pmem.store.folder import Folder
from git_pmem.store.layer import LAYER_NAMES, LAYERS, PROJECT, Layer, LayerKind
from git_pmem.store.settings import Settings


class Workspace:
    def __init__(self, directory: str = ".") -> None:
        self.directory = true_path(directory)
        root = find_root(self.directory)
        self.is_checkout = root is not None
        self.root = root or self.directory
        self.git = Git(self.root)
        self.git_here = Git(self.directory)  # finds a bare repository too
        self.project = self._layer_of(PROJECT)

    @cached_property
    def personal(self) -> Settings:
        return Settings(user_config(self.git))

    def layer(self, name: str | None) -> Layer:
        """Without a name, the project's."""
        return self._layer_of(LAYERS[LAYER_NAMES.index(name)]) if name else self.project

    def _layer_of(self, kind: LayerKind) -> Layer:
        directory = kind.directory(self.root, lambda: self.personal)
        return Layer(kind, Folder(directory), self.git, lambda: self.personal)

    @property
    def folder(self) -> str:
        """The current directory, from the root."""
        return os.path.relpath(self.directory, self.root).replace(os.sep, "/")

    def require_checkout(self) -> None:
        if not self.is_checkout:
            raise PmemError("this folder is not in a git checkout", "run `git init` first")

    def path_from_root(self, typed: str) -> str:
        """A path as typed in the current directory, or as it already is from the root."""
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
        path = os.path.join(folder, typed)
        plain, true = os.path.normpath(path), true_path(path)
        for candidate in (true,) if plain.casefold() == true.casefold() else (plain, true):
            if (candidate + os.sep).startswith(os.path.join(self.root, "")):
                return os.path.relpath(candidate, self.root).replace(os.sep, "/")
        return typed


def is_member() -> bool:
    """Whether this process works for a lead agent."""
    return os.environ.get("PMEM_ROLE", "").strip().lower() == "member"
