"""The one tool as a model sees it, and the arguments that it gives."""

import glob
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from git_pmem.agents.hosts import all_hosts
from git_pmem.entry.draft import VERDICTS, choose
from git_pmem.entry.entry import KINDS, STATUSES, WRITABLE_LABELS
from git_pmem.entry.layout import SHARED
from git_pmem.errors import PmemError, UsageError, warn
from git_pmem.store.layers import LAYER_NAMES, PROJECT
from git_pmem.store.settings import boolean
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

ACTIONS = (
    *("write", "read", "list", "search", "correct", "forget"),
    *("note", "audit", "page_read", "page_write"),
)

DESCRIPTION = """\
The project's long-term memory. Search it before debugging or redesigning. Write when you learn a \
lasting rule, decision, cause, failed fix or open task. Never store secrets.
write: add, or update id; omitted fields stay.
read: whole entries. list: conclusions. search: rank by query.
correct: give id a verdict and reason. forget: delete a finished or retired id.
note: tell parallel agents your work (text). audit: recent recalls and writes.
page_read: page id, or all names. page_write: text replaces the page, or only old, or is appended; \
give its hash. Fixed pages: brief, design, plan, status, handoff."""

DESCRIPTIONS = {
    "on": DESCRIPTION,
    "read-only": """\
The project's long-term memory, which the user has made read-only. Search it before debugging or \
redesigning.
read: whole entries. list: conclusions. search: rank by query.
note: others' notes. audit: recent recalls and writes. page_read: page id, or all names.""",
    "off": "The user has switched project memory off. Do not call this tool.",
}

_KINDS = (
    "constraint: rule to obey; decision: choice and why; task: open work; "
    "bug: failure and cause; fact: how things are; history: past event"
)
_LABELS = {
    "symptom": "Exact error text; the entry is told when it recurs",
    "path": "File, folder or glob; told when touched. a.py:12-20 is flagged if those lines change",
    "symbol": "name or Class.method; a bug is flagged if it changes",
    "forbid": "Text that a constraint refuses in new code",
}

# Models guess these in place of the arguments above, and each has a plain meaning.
_OTHER_SPELLINGS = """
    add_detail add_details content detail if_hash in layer line name new note page paths symbols
    symptoms tags
""".split()

_SYNONYMS = {"add": "write", "update": "write", "save": "write", "get": "read", "find": "search"}
_MAX_NESTING, _MAX_NAMED = 8, 10
_READING_ACTIONS = ("read", "list", "search", "audit", "page_read")
_HUMAN_ACTIONS = ("promote", "compact")


def _text(description: str = "") -> dict[str, object]:
    return {"type": "string", **({"description": description} if description else {})}


def _choice(values: tuple[str, ...]) -> dict[str, object]:
    return {"type": "string", "enum": list(values)}


def _lines(description: str) -> dict[str, object]:
    return {"type": "array", "items": _text(), "description": description}


SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        "action": _choice(ACTIONS),
        "id": _text("Omit for a new entry"),
        "conclusion": _text("One sentence"),
        "details": _lines("Plain lines replace earlier ones; 'tried: x' and such are added"),
        "remove_details": _lines("Exact lines"),
        "kind": _choice(KINDS) | {"description": _KINDS},
        "status": _choice(STATUSES),
        **{label.replace("-", "_"): _text(_LABELS.get(label, "")) for label in WRITABLE_LABELS},
        "query": _text(),
        "verdict": _choice(VERDICTS),
        "reason": _text(),
        "by": _text("Replacing id"),
        "merge": {"type": "boolean", "description": "Carry details to by"},
        "text": _text(),
        "old": _text(),
        "append": {"type": "boolean"},
        "hash": _text("From read"),
        "offset": {"type": "integer"},
        "limit": {"type": "integer"},
        "scope": _choice(LAYER_NAMES),
        "file": _text(),
        "cwd": _text(),
        "date": _text(),
        "clear_details": {"type": "boolean"},
        **{name: _text() for name in _OTHER_SPELLINGS},
    },
    "required": ["action"],
}
ARGUMENTS = [name for name in SCHEMA["properties"] if name not in _OTHER_SPELLINGS]


def schema_with(shared_names: list[str]) -> dict[str, Any]:
    """Return the schema with a project's shared memories among the scopes."""
    scope = _choice((*LAYER_NAMES, *shared_names))
    return SCHEMA | {"properties": SCHEMA["properties"] | {"scope": scope}}


_SYNONYMS |= {"delete": "forget"}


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
