"""The layers of memory, declared once. An entry hides those of its id in later layers."""

import os
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from git_pmem.memory.layout import FOLDER
from git_pmem.memory.text import visible
from git_pmem.repo.discovery import common_directory
from git_pmem.repo.program import Git
from git_pmem.store.folder import Folder
from git_pmem.store.settings import (
    GLOBAL_DIR,
    PAGE_INDEX_CHARS,
    SUMMARY_CHARS,
    SUMMARY_TOKENS,
    Setting,
    Settings,
)

Personal = Callable[[], Settings]  # deferred: reading them starts a process
_LAYER_COMMAND = (
    r"(?P<name>(?<=`)git pmem (?:check|compact|config|correct|fmt|forget|import|init|read|restore"
    r"|search|status|undo|write|page (?:list|patch|read|remove|write))\b)(?P<rest>[^`]*)"
)


class LayerKind(NamedTuple):
    name: str
    directory: Callable[[str, Personal], str]  # given the repository's root
    is_committed: bool = False  # in the working tree, and so with a history
    is_everywhere: bool = False  # in all repositories, so that a path in it names no one file
    is_in_git_folder: bool = False
    defaults: Mapping[Setting[Any], object] = {}


class Layer(NamedTuple):
    kind: LayerKind
    folder: Folder
    git: Git
    personal: Personal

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
    def flag(self) -> str:
        """What a suggested command needs to reach this layer."""
        return "" if self.kind is PROJECT else f" --{self.name}"

    def addressed(self, hint: str) -> str:
        """The hint with this layer's flag in each command that takes one and has none."""
        if not self.flag:
            return hint

        def with_flag(command: re.Match[str]) -> str:
            if any(f" --{name}" in command["rest"] for name in LAYER_NAMES):
                return command[0]
            return f"{command['name']}{self.flag}{command['rest']}"

        return re.sub(_LAYER_COMMAND, with_flag, hint)

    def display(self, name: str) -> str:
        """On one line, whatever the name."""
        name = name if name.isprintable() else visible(name).replace("\n", "<U+000A>")
        return f"{FOLDER}/{name}" if self.is_committed else os.path.join(self.folder.path, name)


def _global_directory(_: str, personal: Personal) -> str:
    """Shared with the plugin dsh-project-memory, where that is in use."""
    home = os.path.expanduser("~")
    chosen = os.environ.get("PMEM_HOME") or personal()[GLOBAL_DIR]
    if not chosen and (harness := os.environ.get("DSH_HOME")):
        chosen = os.path.join(harness, "project-memory")
    if not chosen and os.path.isdir(shared := os.path.join(home, ".dsh", "project-memory")):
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

PROJECT = LayerKind("project", lambda root, _: os.path.join(root, FOLDER), is_committed=True)
PRIVATE = LayerKind(
    "private",
    lambda root, _: os.path.join(common_directory(root), PRIVATE_FOLDER),
    is_in_git_folder=True,
    defaults=_SMALL_SUMMARY,
)
GLOBAL = LayerKind("global", _global_directory, is_everywhere=True, defaults=_SMALL_SUMMARY)
LAYERS = (PROJECT, PRIVATE, GLOBAL)
LAYER_NAMES = tuple(kind.name for kind in LAYERS)
