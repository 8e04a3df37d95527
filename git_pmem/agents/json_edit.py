"""Changing a JSON file. What did not change keeps its text, comments included.

What is new is laid out as Prettier would, so that a project's format check still passes.
"""

import json
import re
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


class Style(NamedTuple):
    indent: str = "  "
    tab_width: int = 2
    width: int = 80
    newline: str = "\n"
    reflows: bool = True  # whether an object or array that changes gets new line breaks


class _Member(NamedTuple):
    name: Any  # its key, or in an array its value
    lead: str  # the space and comments before it
    key: str  # as spelled, up to the value
    text: str  # empty until a new member is written
    before_comma: str = ""
    had_comma: bool = False


class _Position(NamedTuple):
    """Where a value stands."""

    margin: str = ""
    key: str = ""
    had_comma: bool = False
    has_comma: bool = False


def plain(text: str) -> str:
    """Return the text as strict JSON.

    Spaces replace what JSON forbids, so every position stays the same.
    """

    def blanked(match: re.Match[str]) -> str:
        return match[1] or re.sub(".", " ", match[0])

    text = re.sub(f"({_STRING}|{_OPEN_COMMENT})|{_COMMENT}", blanked, text)
    return re.sub(rf"({_STRING}|[\[{{]\s*,)|,(?=\s*[\]}}])", blanked, text)


def spliced(text: str, value: dict[str, Any], root: Path | None) -> str:
    """Return the text, changed so that it holds `value`. `root` has the project's style."""
    if not text.strip():
        text = "{}\n"
    elif not plain(text).strip():
        text = text.removesuffix("\n") + "\n{}\n"
    bare = plain(text)
    style = style_of(root, "settings.json")._replace(reflows=bare == text)
    indent = re.search(r'\n([ \t]+)"', bare)
    if indent:
        style = style._replace(indent=indent[1])
    start, end = bare.index("{"), bare.rindex("}") + 1
    return text[:start] + _changed(text[start:end], value, style, _Position()) + text[end:]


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


def _changed(text: str, value: Any, style: Style, at: _Position) -> str:
    """Return the text of a value, which is `text` wherever that still serves."""
    was = json.loads(plain(text))
    if type(was) is not type(value) or not isinstance(value, list | dict):
        if was == value:
            return text
        return _comments(text, at.margin).lstrip() + _fresh(value, style, at)

    old, has_trailing_comma, tail = _members(text)
    room = style.width - _width((at.margin + at.key).expandtabs(style.tab_width))
    old_line = _one_line(was, old)
    did_fit = _fits(old_line or text, room - at.had_comma)
    # A comma that comes or goes after a value can decide whether it fits.
    still_fits = _fits(old_line or text, room - at.has_comma)
    if was == value and (did_fit == still_fits or not style.reflows):
        return text

    inner = at.margin + style.indent
    members, tail = _wanted(old, tail, value, at.margin, inner, "\n" not in text)
    members = _written(members, value, style, inner)
    if not style.reflows:
        body = ",".join(each.lead + each.key + each.text + each.before_comma for each in members)
        if has_trailing_comma and members:
            body += ","
        body += tail
        return text[0] + (body if body.strip() else "") + text[-1]

    line = _one_line(value, members)
    is_spread_by_choice = old_line and did_fit and "\n" in text
    if line and not is_spread_by_choice and _fits(line, room - at.has_comma):
        return line
    return text[0] + _spread(members, at.margin, inner) + text[-1]


def _fresh(value: Any, style: Style, at: _Position) -> str:
    if value and isinstance(value, list | dict):
        empty = "[]" if isinstance(value, list) else "{}"
        return _changed(empty, value, style._replace(reflows=True), at)
    return json.dumps(value, ensure_ascii=False)


def _members(text: str) -> tuple[list[_Member], bool, str]:
    """Split an object or array into its members.

    Also return whether a comma follows the last, and the text after that.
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
        members.append(_Member(name, *pieces, comma[1] if comma else "", bool(comma)))
        position, has_comma = end + (comma.end() if comma else 0), bool(comma)
    return members, has_comma, text[position:-1]


def _past(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _wanted(
    old: list[_Member], tail: str, value: Any, margin: str, inner: str, is_one_line: bool
) -> tuple[list[_Member], str]:
    """Return the members that `value` has, old and new, and the text after the last.

    The comments of a member that goes pass to whatever follows it.
    """
    is_object = isinstance(value, dict)
    new_lead = " " if old and is_one_line else f"\n{inner}"
    missing = list(value)
    members, orphans = [], ""
    for member in old:
        if member.name not in (value if is_object else missing):
            inside = _comments(member.key + member.text + member.before_comma, inner)
            comments = (member.lead.rstrip() + inside).rstrip()
            if comments:
                orphans = _joined(orphans, comments, inner)
            continue
        while not is_object and missing[0] != member.name:
            members.append(_Member(missing.pop(0), new_lead, "", ""))
        if member.name in missing:  # a key can stand twice
            missing.remove(member.name)
        members.append(member._replace(lead=_joined(orphans, member.lead, inner)))
        orphans = ""

    tail = _joined(orphans, tail, margin)
    for name in missing:
        comments = tail.rstrip()
        tail = tail.removeprefix(comments)
        if "\n" in new_lead and "\n" not in tail:
            tail = f"\n{margin}"
        key = f"{json.dumps(name)}: " if is_object else ""
        members.append(_Member(name, comments + new_lead, key, ""))
    return members, tail


def _written(members: list[_Member], value: Any, style: Style, margin: str) -> list[_Member]:
    """Give each member the text of what it now holds."""
    written = []
    for number, member in enumerate(members, 1):
        item = value[member.name] if isinstance(value, dict) else member.name
        key = member.key
        if key and style.reflows:
            key = key.rstrip(": \t\r\n") + ": "
        at = _Position(margin, key, member.had_comma, has_comma=number < len(members))
        if member.text:
            text = _changed(member.text, item, style, at)
        elif style.reflows or "\n" in member.lead:
            text = _fresh(item, style, at)
        else:
            text = json.dumps(item, ensure_ascii=False)
        written.append(member._replace(key=key, text=text))
    return written


def _spread(members: list[_Member], margin: str, inner: str) -> str:
    """Give each member a line. A blank line between two stays."""
    if not members:
        return ""
    lines: list[str] = []
    for member in members:
        gap = "\n" if lines and member.lead.count("\n") > 1 else ""
        lines.append(gap + inner + member.key + member.text)
    return "\n" + ",\n".join(lines) + f"\n{margin}"


def _one_line(value: Any, members: list[_Member]) -> str | None:
    """Return an array on one line, or None if Prettier never writes the value so."""
    if not isinstance(value, list):
        return None
    is_table = len(value) > 1 and all(isinstance(each, dict) and len(each) > 1 for each in value)
    line = "[" + ", ".join(member.text for member in members) + "]"
    return None if is_table or "\n" in line else line


def _fits(line: str, room: int) -> bool:
    return "\n" not in line and _width(line) <= room


def _width(text: str) -> int:
    wide = sum(east_asian_width(character) in "WF" for character in text)
    return len(text) + wide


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


def _prettier(root: Path) -> dict[str, str]:
    texts = [_text(root / "package.json").partition('"prettier": {')[2]]
    texts += map(_text, sorted([*root.glob(".prettierrc*"), *root.glob("prettier.config.*")]))
    general = next(filter(None, texts), "").partition("overrides")[0]
    return dict(_OPTION.findall(re.sub(r"(?m)^[ \t]*(#|//).*", "", general)))


def _editorconfig(root: Path, name: str) -> dict[str, str]:
    options, applies = {}, False
    for line in _text(root / ".editorconfig").lower().splitlines():
        key, _, value = map(str.strip, line.partition("="))
        section = re.fullmatch(r"\[([^{]*)(?:\{(.*)\})?(.*)\]", line.strip()[:_MAX_SECTION])
        if section:
            start, choices, end = section.groups("")
            patterns = [start + choice + end for choice in choices.split(",")]
            applies = any(fnmatch(name.lower(), each.removeprefix("**/")) for each in patterns)
        elif applies and key in _EDITORCONFIG_NAMES:
            options[_EDITORCONFIG_NAMES[key]] = value
    return options


def _text(path: Path) -> str:
    is_plain = path.is_file() and not path.is_symlink()
    if is_plain:
        return path.read_text(encoding="utf-8", errors="replace")
    return ""
