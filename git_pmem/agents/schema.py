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
correct: give id a verdict. forget: delete a finished or retired id.
note: tell parallel agents your work. audit: recent recalls and writes.
page_read: page id, or all names. page_write: replace page id. \
Fixed pages: brief, design, plan, status, handoff."""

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
    "symptom": "Exact error text; told when it recurs",
    "observed": "What you saw",
    "hypothesis": "Untested guess",
    "ruled-out": "Disproved guess",
    "tried": "Failed fix, and why",
    "cause": "Root cause",
    "change": "What was changed",
    "verified": "Evidence",
    "path": "File, folder or glob; told when touched; limits bans. "
    "a.py:12-20 is flagged if those lines change",
    "symbol": "name or Class.method; a bug is flagged if it changes",
    "tag": "Search word",
    "forbid": "Text refused in new lines of files, even inside longer names. Not for commands",
    "forbid-regex": r"Like forbid, as a regex: \beval\(",
    "forbid-command": "Shell command refused before it runs: npm install",
}


def _typed(name: str, description: str) -> dict[str, object]:
    return {"type": name, "description": description}


def _text(description: str) -> dict[str, object]:
    return _typed("string", description)


def _choice(values: tuple[str, ...]) -> dict[str, object]:
    return {"type": "string", "enum": list(values)}


def _lines(description: str) -> dict[str, object]:
    return _typed("array", description) | {"items": {"type": "string"}}


SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        "action": _choice(ACTIONS),
        "id": _text("For a new entry choose 2-4 words: use-pnpm"),
        "conclusion": _text("One sentence"),
        "details": _lines("Replaces plain lines; adds 'tried: x' and such"),
        "remove_details": _lines("Exact lines"),
        "kind": _choice(KINDS) | {"description": _KINDS},
        "status": _choice(STATUSES),
        **{label.replace("-", "_"): _text(_LABELS[label]) for label in WRITABLE_LABELS},
        "query": _text("Words to find"),
        "verdict": _choice(VERDICTS),
        "reason": _text("Why the verdict"),
        "by": _text("Replacing id"),
        "merge": _typed("boolean", "Carry details to by"),
        "text": _text("Of a note or page"),
        "old": _text("Replace only this page text"),
        "append": _typed("boolean", "Add text to the page"),
        "hash": _text("From read; needed to replace a page"),
        "offset": _typed("integer", "From a cut result"),
        "limit": _typed("integer", "Ignored"),
        "scope": _choice(LAYER_NAMES),
        "file": _text("Memory file: bugs.md"),
        "cwd": _text("Project folder"),
        "date": _text("YYYY-MM-DD"),
        "clear_details": _typed("boolean", "Drop all details"),
    },
    "required": ["action"],
}


def schema_with(shared_names: list[str]) -> dict[str, Any]:
    """Return the schema with a project's shared memories among the scopes."""
    scope = _choice((*LAYER_NAMES, *shared_names))
    return SCHEMA | {"properties": SCHEMA["properties"] | {"scope": scope}}
