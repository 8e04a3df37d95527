"""Drafts from flags and from JSON, with their paths as they are stored."""

import json
import os
import re
from collections.abc import Collection, Iterable, Mapping

from git_pmem.entry.draft import Draft, labelled, path_in, stable_id
from git_pmem.entry.entry import WRITABLE_LABELS, Entry
from git_pmem.entry.paths import MAX_PATH_CHARS, fixed_part, is_glob, leaves_repository, plain_path
from git_pmem.entry.text import one_line
from git_pmem.errors import PmemError
from git_pmem.rules.credentials import redact
from git_pmem.store.gate import refuse_too_many
from git_pmem.store.layers import Layer
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

_TEXT_KEYS = ("id", "conclusion", "kind", "status", "date", "file", "if_hash")
_LABEL_KEYS = tuple(label.replace("-", "_") for label in WRITABLE_LABELS)
_KEYS = (*_TEXT_KEYS, "details", "add_details", "remove_details", "clear_details", *_LABEL_KEYS)
_ALIASES = {"in": "file", "detail": "details", "add_detail": "add_details", "paths": "path"}
# So that the entries which `read`, `search`, `write` and `import` print as JSON can be written.
_REPORTED_KEYS = {"line", "layer", "hash", "score", "reasons", "doubts", "action", "replaced"}
_DECODER = json.JSONDecoder()
_NOT_SPACE = re.compile(r"\S")

_COMMAS, _SPACES = ",，、;", " "
_ALIASES |= {"tags": "tag", "symbols": "symbol", "symptoms": "symptom"}
_ALIASES |= {"remove_detail": "remove_details"}
_REPORTED_KEYS |= {"source", "unsure"}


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
    names = [str(fields.get("id") or fields.get("conclusion")) for _, fields in objects]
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
    items = value if isinstance(value, list) else [value]
    return tuple(_text(key, item) for item in items)


def with_stored_paths(draft: Draft, root: str) -> Draft:
    """Return the draft with each `path` as it is stored, by whichever way it came in."""
    if not any(map(path_in, (*(draft.details or ()), *draft.add_details))):
        return draft
    workspace = Workspace(draft.folder or root)
    details = draft.details and _stored(workspace, draft.details, draft.typed_paths)
    added = _stored(workspace, draft.add_details, draft.typed_paths)
    return draft._replace(details=details, add_details=added)


def entry_with_stored_paths(entry: Entry, root: str) -> Entry:
    """The same for an entry that comes in whole, as by an import."""
    if not any(map(path_in, entry.details)):
        return entry
    return entry._replace(details=_stored(Workspace(root), entry.details))


def _stored(
    workspace: Workspace, details: Iterable[str], from_folder: Collection[str] = ()
) -> tuple[str, ...]:
    result = []
    for detail in details:
        if (typed := path_in(detail)) is None:
            result.append(detail)
            continue
        for path in _split(workspace, typed):
            if detail in from_folder or not _starts_at_root(workspace, path):
                path = workspace.path_from_root(path.strip("`\"'"))
            result.append(f"path: {path}")
    return tuple(result)


def _starts_at_root(workspace: Workspace, typed: str) -> bool:
    """Whether a detail is in its stored form, as when it was read and is written back."""
    path = plain_path(plain_path(typed).removeprefix("!"))
    if leaves_repository(path) or "//" in path or "/./" in path:
        return False
    start = fixed_part(path)
    is_at_root = os.path.lexists(os.path.join(workspace.root, start))
    return is_at_root or not _exists(workspace, start)


def _split(workspace: Workspace, typed: str) -> list[str]:
    """Take apart several paths that were given as one, joined by commas or spaces."""
    paths = [typed]
    for separators in (_COMMAS, _SPACES):
        parts: list[str] = []
        for path in paths:
            parts += _parts(workspace, path, separators)
        paths = parts
    return paths


def _parts(workspace: Workspace, typed: str, separators: str) -> list[str]:
    """Split a typed value into several paths.

    It stays whole if a file or folder has that name, or if a part does not read as a path.
    """
    if len(typed) > MAX_PATH_CHARS or "\0" in typed:
        return [typed]
    parts = _split_outside_brackets(typed, separators)
    if len(parts) < 2:
        return [typed]
    path = plain_path(typed).removeprefix("!")
    start = re.match(f"[^{separators}]*[{separators}][^/]*", path)  # up to the first joined name
    if start and _exists(workspace, start[0]):
        return [typed]
    for part in parts:
        name = plain_path(part).removeprefix("!")
        is_named_like_one = is_glob(name) or re.search(r"\.[A-Za-z]\w*$", name)
        is_in_folder = separators == _COMMAS and "/" in part
        if not (is_named_like_one or is_in_folder or _exists(workspace, name)):
            return [typed]
    return parts


def _split_outside_brackets(text: str, separators: str) -> list[str]:
    parts, depth = [""], 0
    for character in text:
        if character in "{[":
            depth += 1
        elif character in "}]":
            depth -= 1
        if character in separators and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


def _exists(workspace: Workspace, name: str) -> bool:
    folders = (workspace.directory, workspace.root)
    return any(os.path.lexists(os.path.join(folder, name)) for folder in folders)
