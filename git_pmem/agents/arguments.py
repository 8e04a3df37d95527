"""The arguments of one call of our tool, read in the same way by the tool and by the hook."""

import json
from collections.abc import Mapping
from contextlib import suppress

from git_pmem.errors import UsageError
from git_pmem.store.settings import boolean

_SYNONYMS = {
    "add": "write",
    "update": "write",
    "save": "write",
    "get": "read",
    "find": "search",
    "delete": "forget",
}
_READING_ACTIONS = ("read", "list", "search", "audit", "page_read")
_MAX_NESTING = 8


class Arguments:
    """The hook only looks at them. An action takes those that it knows, and refuses the rest."""

    def __init__(self, given: Mapping[str, object]) -> None:
        self.fields: dict[str, object] = {}
        self.blank: set[str] = set()  # the names that were given an empty text
        for key, value in given.items():
            # Some models send every field, the unused ones empty.
            if value == "":
                self.blank.add(key)
            elif value not in (None, [], {}) and value is not False:
                self.fields[key.strip().lower().replace("-", "_")] = value

        action = self.peek("action").strip().lower()
        self.action = _SYNONYMS.get(action, action)
        self.writes = self.action not in _READING_ACTIONS
        if self.action == "note":  # without a text it lists them
            self.writes = not self.fields.keys() <= {"action", "cwd", "scope", "offset"}

    def peek(self, name: str) -> str:
        """An argument as text, or an empty string. It is left in place, and never refused."""
        return str(_single(self.fields.get(name, "")))

    def take(self, *names: str) -> str | None:
        """The value of the first of these names that is given."""
        for name in names:
            if name in self.fields:
                value = _single(self.fields.pop(name))
                if type(value) not in (str, int):
                    raise UsageError(f"{name} is not text", "give it as one string")
                return str(value)
        return None

    def need(self, *names: str) -> str:
        value = self.take(*names)
        if value is None:
            raise UsageError(f"{self.action} needs {names[0]}", "call it again with that argument")
        return value

    def take_flag(self, name: str) -> bool:
        try:
            return boolean(str(self.fields.pop(name, "")))
        except ValueError as cause:
            raise UsageError(f"{name} {cause}", "give it as a boolean") from None

    def take_lines(self, name: str) -> list[str]:
        """Take an argument as lines.

        It may be a list, a list encoded as text, an object of labels, or text with line breaks.
        """
        value = self.fields.pop(name, [])
        if isinstance(value, str) and value.lstrip().startswith("["):
            with suppress(ValueError, RecursionError):
                value = json.loads(value)
        lines = []
        for item in value if isinstance(value, list) else [value]:
            for line in "\n".join(_texts(item)).splitlines():
                if line.strip():
                    lines.append(line.strip().removeprefix("- "))
        return lines

    def finish(self) -> None:
        if self.fields:
            raise UsageError(
                f"{self.action} does not take {', '.join(self.fields)}, so nothing was done",
                "leave that out, or for a write put its text in conclusion or details",
            )


def _single(value: object) -> object:
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _texts(item: object, depth: int = 0) -> list[str]:
    if depth > _MAX_NESTING:
        raise UsageError(f"an argument is nested more than {_MAX_NESTING} deep", "give a flat list")
    texts = []
    if isinstance(item, dict):
        flags = []
        for label, value in item.items():
            if isinstance(value, bool):  # `verified: False` would count as evidence
                flags.append(label if value else f"not {label}")
            else:
                texts += [f"{label}: {text}" for text in _texts(value, depth + 1)]
        return flags + texts
    if isinstance(item, list):
        for each in item:
            texts += _texts(each, depth + 1)
    elif item is not None:
        texts.append(str(item))
    return texts
