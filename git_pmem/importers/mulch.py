"""Mulch: `.mulch/expertise/DOMAIN.jsonl`, with retired records in `.mulch/archive/`."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from git_pmem.entry.draft import stable_id
from git_pmem.entry.entry import Entry
from git_pmem.entry.parse import split_lines
from git_pmem.errors import PmemError
from git_pmem.importers.items import (
    Item,
    Linked,
    Record,
    Skipped,
    SourceContent,
    as_list,
    as_text,
    each_file,
    find_files,
    json_value,
    made_entry,
    read_text,
    resolved,
    utc_date,
    with_label,
)
from git_pmem.importers.markdown.words import ORDER_WITHOUT_SPACES
from git_pmem.store.disk import today
from git_pmem.store.layers import Layer

_KINDS = {"convention": "constraint", "decision": "decision", "failure": "bug"}
_LABELS = {"resolution": "change", "files": "path", "dir_anchors": "path", "tags": "tag"}
_BOOKKEEPING = ("id", "type", "recorded_at", "classification", "supersedes", "status", "relates_to")
_REFERENCE = r"\b(?:([\w-]{1,60}):)?(mx-[0-9a-f]+)\b"
# In the config, a type of the store's own and the built-in type that it extends.
_EXTENDS = (
    r"(?m)^(?P<indent> +)[\"']?(?P<name>[\w-]+)[\"']?:"
    r"(?:[^\n]*\n(?:(?P=indent) [^\n]*\n|\n){0,50}?(?P=indent) +| *\{[^}\n]*?)"
    r"extends: *[\"']?(?P<base>\w+)"
)
_SHELF_DAYS = 30  # of an observation, unless the store's config says otherwise
# A convention often names its subject first, so an order may stand anywhere in it.
_RULE_WORDINGS = (
    ORDER_WITHOUT_SPACES,
    r"(?i)\b(never|always|do not|don't|must|should|shall|may not|forbidden|not allowed)\b",
    r"(?i)(^|[.:;,—] )(use|prefer|avoid|keep)\s",
    r"^No\s",
)
_CONVENTION_TAG = "tag: convention"


class _Raw(NamedTuple):
    source: str
    domain: str
    fields: dict[str, Any]
    date: str
    is_archived: bool

    @property
    def words(self) -> tuple[str, str]:
        return _statement({k: v for k, v in self.fields.items() if k not in _BOOKKEEPING})

    @property
    def id(self) -> str:
        return as_text(self.fields.get("id")) or self.words[1]

    @property
    def time(self) -> str:
        return as_text(self.fields.get("recorded_at"))

    @property
    def key(self) -> str:
        """What its versions share. An id is a digest of the name alone, which may be empty."""
        is_nameless = "name" in self.fields and not as_text(self.fields["name"])
        return f"{self.domain}:{self.id}" + (f":{self.words[1]}" if is_nameless else "")


def read_mulch(path: Path, _: Layer) -> SourceContent:
    folder, files = find_files(path, "**/*.jsonl", [".mulch"], also="expertise/*.json")

    def read(name: str, text: str) -> Iterator[_Raw | Skipped]:
        is_archived = "archive" in (*PurePosixPath(name).parts, folder.name)
        for number, fields in _json_values(text):
            yield _raw(f"{name}:{number}", fields, Path(name).stem, is_archived)

    found = list(each_file(folder, files, read))
    store = _Store([each for each in found if isinstance(each, _Raw)], _config_text(folder))
    items = [store.linked(each) if isinstance(each, _Raw) else each for each in found]
    return SourceContent("mulch", list(resolved(items)), folder=folder)


def _json_values(text: str) -> Iterable[tuple[int, Any]]:
    """Return the values of a JSON array or of JSON Lines, each with its number."""
    if re.match(r"\s*\[\s*\{", text):
        try:
            return enumerate(json.loads(text), start=1)
        except (ValueError, RecursionError) as cause:
            message = f"the JSON array cannot be read: {cause}"
            raise PmemError(message, "mend it, or give one record a line") from None
    values = []
    for number, line in enumerate(split_lines(text), start=1):
        if line.strip() and not line.startswith("#"):
            values.append((number, json_value(line)))
    return values


def _raw(source: str, fields: Any, domain: str, is_archived: bool) -> _Raw | Skipped:
    if not isinstance(fields, dict):
        return Skipped(source, "it is not a JSON object")
    if fields.keys() & {"entityType", "relationType"}:
        return Skipped(source, "it is in the format mcp-memory")
    try:
        return _Raw(source, domain, fields, utc_date(fields.get("recorded_at")), is_archived)
    except ValueError as cause:
        return Skipped(source, str(cause))


def _config_text(folder: Path) -> str:
    for place in (folder, folder.parent):
        config = place / "mulch.config.yaml"
        with suppress(PmemError):
            if config.is_file():
                return "\n".join(split_lines(read_text(config)))
    return ""


class _Store:
    def __init__(self, records: list[_Raw], config: str) -> None:
        days = re.search(r"\bobservational: *(\d{1,6})", config)
        self._shelf_days = int(days[1]) if days else _SHELF_DAYS
        self._kinds = {}
        for match in re.finditer(_EXTENDS, config):
            self._kinds[match["name"].lower()] = _KINDS.get(match["base"], "fact")
        self._kinds |= _KINDS
        self._keys: dict[str, list[str]] = {}  # by id, and by domain and id
        self._ids: dict[str, str] = {}  # ours, by key
        taken = set()
        for raw in sorted(records, key=lambda each: each.time)[::-1]:
            if raw.key not in self._ids:
                usual = stable_id(raw.words[0], raw.id)
                self._ids[raw.key] = stable_id(raw.words[0], raw.key) if usual in taken else usual
                taken.add(usual)
                for name in (raw.id, f"{raw.domain}:{raw.id}"):
                    self._keys.setdefault(name, []).append(raw.key)

    def linked(self, raw: _Raw) -> Linked | Item:
        rest = {key: value for key, value in raw.fields.items() if key not in _BOOKKEEPING}
        _, text = _statement(rest)
        kind = self._kinds.get(as_text(raw.fields.get("type")).lower(), "fact")
        status = "resolved" if kind == "bug" and rest.get("resolution") else "active"
        details = [self._with_our_ids(detail, raw) for detail in _details(rest)]
        details += [f"relates-to: {self._ids[key]}" for key in self._named(raw, "relates_to")]
        stated = as_text(raw.fields.get("status")).lower()
        if stated == "draft":
            kind, text = "fact", f"Draft, not in force: {text}"
        if raw.is_archived or stated in ("archived", "deprecated"):
            status = "superseded"
        elif self._has_expired(raw):
            status = "superseded"
            details.append(f"expired: Mulch keeps an observation for {self._shelf_days} days")
        text, details = self._with_our_ids(text, raw), [*details, f"tag: {raw.domain}"]
        entry = made_entry(self._ids[raw.key], raw.date, status, kind, text, details)
        replaced = [] if stated == "draft" else self._named(raw, "supersedes")
        if kind == "constraint" and not _is_rule(raw, entry):
            entry = entry._replace(kind="fact", details=(*entry.details, _CONVENTION_TAG))
        record = Record(raw.source, entry, key=as_text(raw.fields.get("id")))
        return Linked(record, raw.key, raw.time, replaced, [])

    def _has_expired(self, raw: _Raw) -> bool:
        age = date.fromisoformat(today()) - date.fromisoformat(raw.date)
        return raw.fields.get("classification") == "observational" and age.days > self._shelf_days

    def _named(self, raw: _Raw, field: str) -> list[str]:
        keys = []
        for reference in as_list(raw.fields.get(field)):
            key = self._key_of(as_text(reference), raw)
            if key:
                keys.append(key)
        return keys

    def _key_of(self, reference: str, raw: _Raw) -> str | None:
        """An id without a domain means the record's own first. One that fits several means none."""
        for name in (f"{raw.domain}:{reference}", reference):
            others = [key for key in self._keys.get(name, [])[:3] if key != raw.key]
            if others:
                return others[0] if len(others) == 1 else None
        return None

    def _with_our_ids(self, text: str, raw: _Raw) -> str:
        def ours(match: re.Match[str]) -> str:
            key = self._key_of(match[0], raw)
            if key:
                return self._ids[key]
            key = self._key_of(match[2], raw)
            if key:
                return match[0].replace(match[2], self._ids[key])
            return match[0]

        return re.sub(_REFERENCE, ours, text) if "mx-" in text else text


def _is_rule(raw: _Raw, entry: Entry) -> bool:
    """Whether a convention is worded as a rule.

    Most conventions only describe the code, and an agent is told to obey a constraint.
    """
    if as_text(raw.fields.get("classification")).lower() != "foundational":
        return False
    conclusion = " ".join(entry.conclusion.replace("’", "'").split())
    return any(re.search(wording, conclusion) for wording in _RULE_WORDINGS)


def _statement(fields: dict[str, Any]) -> tuple[str, str]:
    """The words for an id, and the conclusion. Takes the fields that it uses."""
    name = as_text(fields.pop("name", None))
    keys = [key for key in ("content", "title", "description") if as_text(fields.get(key))]
    if not name:
        for key, value in fields.items():
            if isinstance(value, str) and key not in _LABELS:
                keys.append(key)
    text = as_text(fields.pop(keys[0])) if keys else ""
    return name or text, ": ".join(filter(None, (name, text)))


def _details(fields: dict[str, Any]) -> Iterator[str]:
    for key, value in fields.items():
        if key != "outcomes":
            yield from with_label(_LABELS.get(key, key.replace("_", "-")), value)
    evidence = fields.get("evidence")
    if isinstance(evidence, dict):
        yield from with_label("path", as_text(evidence.get("file")).split(","))
    for outcome in as_list(fields.get("outcomes")):
        has_failed = isinstance(outcome, dict) and outcome.get("status") in ("failure", "partial")
        yield from with_label("tried" if has_failed else "outcome", outcome)
