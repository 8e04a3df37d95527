"""Writing JSON back. What did not change keeps its text, and the rest follows Prettier."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import east_asian_width

from git_pmem.agents.wiring.project_style import Style, style_of

_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\s,:]*")


class _JsonText(NamedTuple):
    """A value as it stands in the file."""

    text: str
    has_comma: bool = False
    key: str = ""  # as spelled, with its colon
    follows_blank_line: bool = False


def rewritten(text: str, value: dict[str, Any], root: Path | None) -> str:
    style = style_of(root, "settings.json")
    if indent := re.search(r"\n([ \t]+)", text):
        style = style._replace(indent=indent[1])
    edited = _layout(value, _JsonText(text.strip() or "{}"), style, "", "", has_comma=False)
    if text.endswith("\n") or not text:
        return edited + "\n"
    return edited


def _layout(
    value: Any, old: _JsonText | None, style: Style, margin: str, key: str, *, has_comma: bool
) -> str:
    room = style.width - _width((margin + key).expandtabs(style.tab_width))
    was = json.loads(old.text) if old else None
    members = _members(old.text) if old and isinstance(was, list | dict) else []
    old_line = _one_line(was, [each.text for each in members]) if isinstance(was, list) else None
    did_fit = old is not None and _fits(old_line or old.text, room - old.has_comma)
    # A comma that comes or goes after a value can decide whether it fits.
    if old and was == value and did_fit == _fits(old_line or old.text, room - has_comma):
        return old.text
    if not value or not isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    lines = _lines(value, members, style, margin + style.indent)
    is_spread_by_choice = old is not None and old_line and did_fit and "\n" in old.text
    if isinstance(value, list) and not is_spread_by_choice:
        line = _one_line(value, [each.strip() for each in lines])
        if line and _fits(line, room - has_comma):
            return line
    opening, closing = "[]" if isinstance(value, list) else "{}"
    return f"{opening}\n" + ",\n".join(lines) + f"\n{margin}{closing}"


def _lines(
    value: list[Any] | dict[str, Any], members: Sequence[_JsonText], style: Style, margin: str
) -> list[str]:
    rows: list[tuple[str, Any, _JsonText | None]] = []
    if isinstance(value, dict):
        by_key = {_DECODER.raw_decode(each.key)[0]: each for each in members if each.key}
        for name, item in value.items():
            old = by_key.get(name)
            rows.append((old.key if old else f"{json.dumps(name)}: ", item, old))
    else:
        for item in value:
            rows.append(("", item, next((m for m in members if json.loads(m.text) == item), None)))
    lines = []
    for number, (key, item, old) in enumerate(rows, 1):
        gap = "\n" if old and old.follows_blank_line and number > 1 else ""
        text = _layout(item, old, style, margin, key, has_comma=number < len(rows))
        lines.append(gap + margin + key + text)
    return lines


def _members(text: str) -> list[_JsonText]:
    """Split an object or an array into its members."""
    members, position, key, gap = [], 1, "", ""
    while (between := _BETWEEN.match(text, position)) and between.end() < len(text) - 1:
        position = _DECODER.raw_decode(text, between.end())[1]
        token = text[between.end() : position]
        if text[0] == "{" and not key:
            key, gap = f"{token}: ", between[0]
            continue
        is_apart = (gap if key else between[0]).count("\n") > 1
        members.append(_JsonText(token, True, key, is_apart))
        key = ""
    return members[:-1] + [last._replace(has_comma=False) for last in members[-1:]]


def _one_line(items: Sequence[Any], texts: Sequence[str]) -> str | None:
    """Return the array on one line, or None if Prettier never writes it so."""
    is_table = len(items) > 1 and all(isinstance(each, dict) and len(each) > 1 for each in items)
    line = f"[{', '.join(texts)}]"
    return None if is_table or "\n" in line else line


def _fits(line: str, room: int) -> bool:
    return "\n" not in line and _width(line) <= room


def _width(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)
