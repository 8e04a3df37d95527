"""The one tool that a model sees. Every request pays for this text, so it stays short."""

from git_pmem.memory.entry import KINDS, STATUSES
from git_pmem.operations.correct import VERDICTS

NAME = "project_memory"
ACTIONS = ("write", "read", "list", "search", "correct", "note", "audit", "page_read", "page_write")

DESCRIPTION = """\
The project's long-term memory, kept in git. Search it before debugging or redesigning. Write when \
you learn a lasting rule, decision, cause, failed fix or open task. Never store secrets.
write: add or update id; fields left out are kept.
read: whole entries by id or filter, with their hash. list: conclusions only.
search: rank by query.
correct: give id a verdict and reason.
note: tell parallel agents what you are doing (text).
audit: recent recalls and writes.
page_read: the long-form page id, or all names. page_write: text replaces it, or only old, or is \
appended; an existing page needs its hash. Fixed pages: brief, design, plan, status, handoff."""


def _text(description: str = "") -> dict[str, object]:
    return {"type": "string", **({"description": description} if description else {})}


def _choice(values: tuple[str, ...]) -> dict[str, object]:
    return {"type": "string", "enum": list(values)}


SCHEMA = {
    "type": "object",
    "properties": {
        "action": _choice(ACTIONS),
        "id": _text("Short and stable, such as pool-exhaustion"),
        "conclusion": _text("One sentence"),
        "details": {
            "type": "array",
            "items": _text(),
            "description": "Plain lines replace the earlier plain ones. Labelled lines are added: "
            "'path: src/a.py', symbol, tag, symptom, observed, hypothesis, ruled-out, tried, "
            "cause, change, verified (with evidence)",
        },
        "kind": _choice(KINDS),
        "status": _choice(STATUSES),
        "query": _text(),
        "verdict": _choice(VERDICTS),
        "reason": _text(),
        "by": _text("The replacing id, for superseded and corrected"),
        "text": _text(),
        "old": _text(),
        "append": {"type": "boolean"},
        "hash": _text("From read: write only if unchanged since"),
        "offset": {"type": "integer"},
        "scope": _choice(("project", "global")),
        "file": _text("Default: by kind"),
        "cwd": _text("The project's folder, if not where the host started"),
    },
    "required": ["action"],
}
