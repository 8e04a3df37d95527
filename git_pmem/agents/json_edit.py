"""Changing a JSON file. What did not change keeps its text, comments included."""

import json
import re
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import east_asian_width

# What is never closed matches too, or the search for its end would start again and again.
_STRING = r'"(?:[^"\\\n]|\\.)*"?'
_OPEN_COMMENT = r"/\*(?![\s\S]*?\*/)[\s\S]*"
_COMMENT = r"//[^\n]*|/\*[\s\S]*?\*/"
_SPACE = re.compile(r"\s*")
_COLON = re.compile(r"\s*:\s*")
_DECODER = json.JSONDecoder()

_EDITORCONFIG_NAMES = {
    "indent_style": "useTabs",
    "indent_size": "tabWidth",
    "max_line_length": "printWidth",
    "end_of_line": "endOfLine",
}
_MAX_SECTION = 1_026  # as EditorConfig allows, with the brackets
_OPTION = re.compile(rf"""\b({"|".join(_EDITORCONFIG_NAMES.values())})["']?\s*[:=]\s*["']?(\w+)""")
_BETWEEN = re.compile(r"[\s,:]*")


class _Member(NamedTuple):
    name: Any  # its key, or in an array its value
    lead: str  # the space and comments before it
    key: str  # as spelled, up to the value
    text: str
    before_comma: str = ""


def plain(text: str) -> str:
    """Return the text as strict JSON.

    Spaces replace what JSON forbids, so every position stays the same.
    """

    def blanked(match: re.Match[str]) -> str:
        return match[1] or re.sub(".", " ", match[0])

    text = re.sub(f"({_STRING}|{_OPEN_COMMENT})|{_COMMENT}", blanked, text)
    return re.sub(rf"({_STRING}|[\[{{]\s*,)|,(?=\s*[\]}}])", blanked, text)


def spliced(text: str, value: dict[str, Any]) -> str:
    if not plain(text).strip():
        text = text.removesuffix("\n") + "\n{}\n"
    bare = plain(text)
    start, end = bare.index("{"), bare.rindex("}") + 1
    indent = re.search(r'\n([ \t]+)"', bare)
    edited = _changed(text[start:end], value, "", indent[1] if indent else "  ")
    return text[:start] + edited + text[end:]


def _changed(text: str, value: Any, margin: str, indent: str) -> str:
    was = json.loads(plain(text))
    if was == value:
        return text
    if type(was) is not type(value) or not isinstance(value, list | dict):
        return _comments(text, margin).lstrip() + _fresh(value, margin, indent)
    old, has_trailing_comma, tail = _members(text)
    inner = margin + indent
    wanted = list(value)
    members, orphans = [], ""
    for member in old:
        if member.name in (value if isinstance(value, dict) else wanted[:1]):
            if member.name in wanted:  # a key can stand twice
                wanted.remove(member.name)
            item = value[member.name] if isinstance(value, dict) else member.name
            new = _changed(member.text, item, inner, indent)
            members.append(member._replace(lead=_joined(orphans, member.lead, inner), text=new))
            orphans = ""
        else:
            inside = _comments(member.key + member.text + member.before_comma, inner)
            if comments := (member.lead.rstrip() + inside).rstrip():
                orphans = _joined(orphans, comments, inner)
    tail = _joined(orphans, tail, margin)
    is_one_line = bool(old) and "\n" not in text
    for name in wanted:
        key, item = (
            (f"{json.dumps(name)}: ", value[name]) if isinstance(value, dict) else ("", name)
        )
        comments, space = tail.rstrip(), tail[len(tail.rstrip()) :]
        if is_one_line:
            lead, new, tail = comments + " ", json.dumps(item, ensure_ascii=False), space
        else:
            lead, new = f"{comments}\n{inner}", _fresh(item, inner, indent)
            tail = space if "\n" in space else f"\n{margin}"
        members.append(_Member(name, lead, key, new))
    body = ",".join(each.lead + each.key + each.text + each.before_comma for each in members)
    if has_trailing_comma and members:
        body += ","
    body += tail
    return text[0] + (body if body.strip() else "") + text[-1]


def _members(text: str) -> tuple[list[_Member], bool, str]:
    """Split an object or array into its members, whether a comma follows the last, and the text
    after that.
    """
    bare, members, position, has_comma = plain(text), [], 1, False
    while (start := _past(_SPACE, bare, position)) < len(text) - 1:
        name, end = _DECODER.raw_decode(bare, start)
        value_start = start
        if text[0] == "{":
            value_start = _past(_COLON, bare, end)
            end = _DECODER.raw_decode(bare, value_start)[1]
        comma = re.match(rf"((?>\s|{_COMMENT})*),", text[end:])
        pieces = text[position:start], text[start:value_start], text[value_start:end]
        members.append(_Member(name, *pieces, comma[1] if comma else ""))
        position, has_comma = end + (comma.end() if comma else 0), bool(comma)
    return members, has_comma, text[position:-1]


def _past(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _fresh(value: Any, margin: str, indent: str) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", f"\n{margin}")


def _comments(text: str, margin: str) -> str:
    """Return the comments in the text, each on a line of its own."""
    found = filter(None, re.findall(f"{_STRING}|({_COMMENT})", text))
    lines = "".join(f"\n{margin}{comment}" for comment in found)
    return lines and f"{lines}\n{margin}"


def _joined(comments: str, space: str, margin: str) -> str:
    """Join comments to the space after them.

    A line comment must end before anything else follows.
    """
    found = re.findall(_COMMENT, comments)
    is_open = found and found[-1].startswith("//") and not space.lstrip(" \t\r").startswith("\n")
    if is_open:
        return f"{comments}\n{margin}{space.lstrip()}"
    return comments + space


class Style(NamedTuple):
    indent: str = "  "
    tab_width: int = 2
    width: int = 80
    newline: str = "\n"


def style_of(root: Path | None, name: str) -> Style:
    options = _editorconfig(root, name) | _prettier(root) if root else {}

    def number(option: str, default: int) -> int:
        value = options.get(option, "")
        if re.fullmatch("[1-9][0-9]{0,2}", value):
            return int(value)
        return default

    tab_width = number("tabWidth", 2)
    indent = "\t" if options.get("useTabs") in ("true", "tab") else " " * tab_width
    newline = "\r\n" if options.get("endOfLine") == "crlf" else "\n"
    return Style(indent, tab_width, number("printWidth", 80), newline)


def _prettier(root: Path) -> dict[str, str]:
    texts = [_text(root / "package.json").partition('"prettier": {')[2]]
    texts += map(_text, sorted([*root.glob(".prettierrc*"), *root.glob("prettier.config.*")]))
    general = next(filter(None, texts), "").partition("overrides")[0]
    return dict(_OPTION.findall(re.sub(r"(?m)^[ \t]*(#|//).*", "", general)))


def _editorconfig(root: Path, name: str) -> dict[str, str]:
    options, applies = {}, False
    for line in map(str.strip, _text(root / ".editorconfig").lower().splitlines()):
        key, _, value = map(str.strip, line.partition("="))
        if section := re.fullmatch(r"\[([^{]*)(?:\{(.*)\})?(.*)\]", line[:_MAX_SECTION]):
            patterns = (section[1] + each + section[3] for each in (section[2] or "").split(","))
            applies = any(fnmatch(name.lower(), each.removeprefix("**/")) for each in patterns)
        elif applies and key in _EDITORCONFIG_NAMES:
            options[_EDITORCONFIG_NAMES[key]] = value
    return options


def _text(path: Path) -> str:
    is_plain = path.is_file() and not path.is_symlink()
    if is_plain:
        return path.read_text(encoding="utf-8", errors="replace")
    return ""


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
    members = _laid_out_members(old.text) if old and isinstance(was, list | dict) else []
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


def _laid_out_members(text: str) -> list[_JsonText]:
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
