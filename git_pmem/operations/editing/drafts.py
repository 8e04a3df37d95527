"""Drafts from flags and from JSON."""

import json
import re
from collections.abc import Iterable, Mapping

from git_pmem.errors import PmemError
from git_pmem.memory.draft import Draft, labelled, stable_id
from git_pmem.memory.labels import WRITABLE_LABELS
from git_pmem.memory.rules.credentials import redact
from git_pmem.memory.text import one_line
from git_pmem.store.gate.change import refuse_too_many
from git_pmem.store.layer import Layer
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

_TEXT_KEYS = ("id", "conclusion", "kind", "status", "date", "file", "if_hash")
_LABEL_KEYS = tuple(label.replace("-", "_") for label in WRITABLE_LABELS)
_KEYS = (*_TEXT_KEYS, "details", "add_details", "remove_details", "clear_details", *_LABEL_KEYS)
_ALIASES = {"in": "file", "detail": "details", "add_detail": "add_details", "paths": "path"}
_ALIASES |= {"tags": "tag", "symbols": "symbol", "symptoms": "symptom"}
_ALIASES |= {"remove_detail": "remove_details"}
# So that the entries which `read`, `search`, `write` and `import` print as JSON can be written.
_REPORTED_KEYS = {"line", "layer", "hash", "score", "reasons", "doubts", "action", "replaced"}
_REPORTED_KEYS |= {"source", "unsure"}
_DECODER = json.JSONDecoder()
_NOT_SPACE = re.compile(r"\S")


def with_labels(draft: Draft, workspace: Workspace, values: Mapping[str, Iterable[str]]) -> Draft:
    """Add a detail for each value of each label, as typed in the workspace's current folder."""
    details = list(draft.add_details)
    for label, texts in values.items():
        details += labelled(label.replace("_", "-"), texts)
    paths = labelled("path", values.get("path", ()))
    return draft._replace(add_details=tuple(details), folder=workspace.directory, typed_paths=paths)


def drafts_from_json(workspace: Workspace, text: str, layer: Layer | None = None) -> list[Draft]:
    """Parse the input of `write --stdin`.

    Objects one after another, as in JSON Lines, or in an array, as `read --json` prints. Far more
    than the layer can take are refused before they are looked at.
    """
    objects: list[tuple[int, dict[str, object]]] = []  # each with where its value starts
    start = end = 0
    try:
        while found := _NOT_SPACE.search(text, end):
            start = found.start()
            values, end = _json_objects(text, start)
            objects += [(start, fields) for fields in values]
    except PmemError as error:
        raise _at_line(error, text, start) from None
    if not end:
        raise PmemError("the input is empty", "pipe in one JSON object a line")
    names = (str(fields.get("id") or fields.get("conclusion")) for _, fields in objects)
    refuse_too_many(Snapshot(layer or workspace.project), names)
    drafts = []
    for start, fields in objects:
        try:
            drafts.append(draft_from_fields(workspace, fields))
        except PmemError as error:
            raise _at_line(error, text, start) from None
    return drafts


def _at_line(error: PmemError, text: str, start: int) -> PmemError:
    number = text.count("\n", 0, start) + 1
    return PmemError(f"line {number} of the input: {error.message}", error.hint)


def draft_from_fields(workspace: Workspace, given: Mapping[str, object]) -> Draft:
    fields: dict[str, object] = {}
    for spelling, value in given.items():
        key = spelling.strip().lower().replace("-", "_")
        key = _ALIASES.get(key, key)
        if value is None or key in _REPORTED_KEYS:
            continue
        if key not in _KEYS or key in fields:
            fault = "is given twice" if key in fields else "is not a field"
            raise PmemError(f"'{spelling}' {fault}", f"the fields are {', '.join(_KEYS)}")
        fields[key] = value
    is_id_derived = fields.get("id", "") == ""
    if is_id_derived:
        conclusion = redact(one_line(_text("conclusion", fields.get("conclusion", ""))))
        if not conclusion:
            hint = "give a conclusion to add an entry, or the id of the one to update"
            raise PmemError("there is no id and no conclusion", hint)
        fields["id"] = stable_id(conclusion, conclusion)
    if not isinstance(fields.get("clear_details", False), bool):
        raise PmemError("clear_details is not true or false", "give it without quotes")
    labels = {key: _texts(key, fields[key]) for key in _LABEL_KEYS if key in fields}
    draft = Draft(
        **{key: _text(key, fields[key]) for key in _TEXT_KEYS if key in fields},
        details=_texts("details", fields["details"]) if "details" in fields else None,
        add_details=_texts("add_details", fields.get("add_details", [])),
        remove_details=_texts("remove_details", fields.get("remove_details", [])),
        clear_details=fields.get("clear_details") is True,
        is_id_derived=is_id_derived,
        typed_paths=(),
    )
    return with_labels(draft, workspace, labels)


def _json_objects(text: str, start: int) -> tuple[list[dict[str, object]], int]:
    """Parse the JSON value at `start`. Return its objects, and where it ends."""
    hint = 'give one object a line, such as {"id": "x", "conclusion": "Text"}'
    try:
        value, end = _DECODER.raw_decode(text, start)
    except (ValueError, RecursionError) as cause:
        raise PmemError(f"it is not JSON ({getattr(cause, 'msg', 'too large')})", hint) from None
    if isinstance(value, dict) and isinstance(value.get("entries"), list):
        value = value["entries"]  # a report of `import` or `write`
    is_whole_input = isinstance(value, list) and not (text[:start] + text[end:]).strip()
    objects = value if is_whole_input else [value]
    if not all(isinstance(each, dict) for each in objects):
        raise PmemError("it is not a JSON object", hint)
    return objects, end


def _text(key: str, value: object) -> str:
    if type(value) not in (str, int):
        raise PmemError(f"{key} is not text", "give it as a string")
    return str(value)


def _texts(key: str, value: object) -> tuple[str, ...]:
    return tuple(_text(key, item) for item in (value if isinstance(value, list) else [value]))
