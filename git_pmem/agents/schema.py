"""The one tool as a model sees it: its description and its schema."""

from typing import Any

from git_pmem.entry.draft import VERDICTS
from git_pmem.entry.entry import KINDS, STATUSES, WRITABLE_LABELS
from git_pmem.store.layers import LAYER_NAMES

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
    "forbid-command": "Shell command that a constraint refuses, e.g. npm install",
}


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
    },
    "required": ["action"],
}


def schema_with(shared_names: list[str]) -> dict[str, Any]:
    """Return the schema with a project's shared memories among the scopes."""
    scope = _choice((*LAYER_NAMES, *shared_names))
    return SCHEMA | {"properties": SCHEMA["properties"] | {"scope": scope}}
