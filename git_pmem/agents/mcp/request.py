"""A model's arguments. Take the plain meaning or refuse with the fix, and never drop data."""

import glob
import json
import os
from collections.abc import Mapping
from contextlib import suppress

from git_pmem.agents.hosts import all_hosts
from git_pmem.agents.mcp.schema import ACTIONS, ARGUMENTS, SCHEMA
from git_pmem.errors import PmemError, UsageError, warn
from git_pmem.memory.draft import choose
from git_pmem.memory.layout import SHARED
from git_pmem.store.layer import LAYER_NAMES, PROJECT
from git_pmem.store.settings import boolean
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

_SYNONYMS = {"add": "write", "update": "write", "save": "write", "get": "read", "find": "search"}
_SYNONYMS |= {"delete": "forget"}
_MAX_NESTING, _MAX_NAMED = 8, 10
_READING_ACTIONS = ("read", "list", "search", "audit", "page_read")
_HUMAN_ACTIONS = ("promote", "compact")


class Request:
    """The arguments of one call of the tool.

    Each action takes the arguments that it knows, then refuses any that are left.
    """

    def __init__(self, arguments: Mapping[str, object]) -> None:
        of_hosts = {name for host in all_hosts() for name in host.added_arguments}
        # Some models send every field, the unused ones empty.
        self.fields = {
            key.strip().lower().replace("-", "_"): value
            for key, value in arguments.items()
            if value not in (None, "", [], {}) and value is not False and key not in of_hosts
        }
        if unknown := [key for key in self.fields if key not in SCHEMA["properties"]]:
            raise UsageError(
                f"there is no argument {', '.join(unknown)}, so nothing was done",
                "leave that out, or for a write put its text in conclusion or details; "
                f"the arguments are {', '.join(ARGUMENTS)}",
            )
        self._blank = {key for key, value in arguments.items() if value == ""}
        action = (self.take("action") or "").strip().lower()
        if action in _HUMAN_ACTIONS:
            hint = "ask the user to run that `git pmem` command"
            raise UsageError(f"{action} is for people to do", hint)
        self.action = choose("known action", _SYNONYMS.get(action, action), ACTIONS)

        given = self.take("cwd")
        directory = os.path.expanduser(given or ".")
        if not os.path.isdir(directory):
            raise UsageError("cwd is not a folder", "give the project's absolute path")
        self.workspace = Workspace(directory)
        self._check_access()
        scope = self.take("scope", "layer") or PROJECT.name
        if not scope.startswith(f"{SHARED}/"):  # a model may give the name that it was told
            scope = choose("scope", scope, LAYER_NAMES)
        self.layer = self.workspace.layer(scope)
        self.place: dict[str, str] = {}  # the arguments that take another call to this layer
        if scope != PROJECT.name:
            self.place["scope"] = scope
        if given:
            self.place["cwd"] = given
        if self.action in ("write", "page_write") and self.layer.is_committed:
            _check_new_memory_outside_git(self.workspace, is_chosen=given is not None)
        offset = self.take("offset") or "0"
        if not offset.isdecimal() or len(offset) > 9:
            raise UsageError("offset is not a whole number", "give the one from the last result")
        self.offset = int(offset)

    def _check_access(self) -> None:
        """The user's setting holds where the server runs, and also where `cwd` leads."""
        lists_notes = self.action == "note" and self.fields.keys() <= {"scope", "offset"}
        only_reads = self.action in _READING_ACTIONS or lists_notes
        for workspace in (self.workspace, Workspace()):
            access = workspace.agents
            if not (access.may_read if only_reads else access.may_write):
                hint = "go on without it, and do not reach the memory in another way"
                raise PmemError(f"nothing was done: {access.reason}", hint)

    def take(self, *names: str) -> str | None:
        """The value of the first of these names that is given."""
        name = next((name for name in names if name in self.fields), None)
        if name is None:
            return None
        value = self.fields.pop(name)
        if isinstance(value, list) and len(value) == 1:
            value = value[0]
        if type(value) not in (str, int):
            raise UsageError(f"{name} is not text", "give it as one string")
        return str(value)

    def is_blank(self, *names: str) -> bool:
        return bool(self._blank.intersection(names))

    def take_flag(self, name: str) -> bool:
        try:
            return boolean(str(self.fields.pop(name, "")))
        except ValueError as cause:
            raise UsageError(f"{name} {cause}", "give it as a boolean") from None

    def need(self, *names: str) -> str:
        if (value := self.take(*names)) is None:
            raise UsageError(f"{self.action} needs {names[0]}", "call it again with that argument")
        return value

    def take_lines(self, name: str) -> list[str]:
        """Take an argument as lines.

        It may be a list, a list encoded as text, an object of labels, or text with line breaks.
        """
        value = self.fields.pop(name, [])
        if isinstance(value, str) and value.lstrip().startswith("["):
            with suppress(ValueError, RecursionError):
                value = json.loads(value)
        items = value if isinstance(value, list) else [value]
        texts = [text for item in items for text in _texts(item)]
        lines = (line.strip() for text in texts for line in text.splitlines())
        return [line.removeprefix("- ") for line in lines if line]

    def finish(self) -> None:
        if self.fields:
            raise UsageError(
                f"{self.action} does not take {', '.join(self.fields)}, so nothing was done",
                "leave that out, or for a write put its text in conclusion or details",
            )


def _check_new_memory_outside_git(workspace: Workspace, *, is_chosen: bool) -> None:
    """Guard against starting a memory in a folder that is no repository.

    A host that was started above the repositories starts the server there too.
    """
    if workspace.is_checkout or Snapshot(workspace.project).is_started:
        return
    below = glob.iglob(os.path.join(glob.escape(workspace.root), "*", ".git"))
    repositories = sorted(map(os.path.dirname, below))[:_MAX_NAMED]
    message = f"{workspace.root} is not in a git repository"
    choices = f" ({', '.join(repositories)})" if repositories else ""
    hint = f"give a repository as cwd{choices}, or scope global for what holds in all projects"
    if repositories and not is_chosen:
        hint += "; to keep a memory here all the same, give this folder as cwd"
        raise PmemError(f"{message}, so nothing was written", hint)
    warn(f"{message}, so no commit will share a memory that is kept here", hint)


def _texts(item: object, depth: int = 0) -> list[str]:
    if depth > _MAX_NESTING:
        raise UsageError(f"an argument is nested more than {_MAX_NESTING} deep", "give a flat list")
    if isinstance(item, dict):  # `verified: False` would count as evidence
        flags = [("" if on else "not ") + key for key, on in item.items() if isinstance(on, bool)]
        pairs = ((key, value) for key, value in item.items() if not isinstance(value, bool))
        return [
            *flags,
            *(f"{label}: {text}" for label, value in pairs for text in _texts(value, depth + 1)),
        ]
    if isinstance(item, list):
        return [text for each in item for text in _texts(each, depth + 1)]
    return [] if item is None else [str(item)]
