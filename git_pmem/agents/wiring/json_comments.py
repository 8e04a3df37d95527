"""JSON with comments and trailing commas. A change is spliced in, and no comment is lost."""

import json
import re
from typing import Any, NamedTuple

# What is never closed matches too, or the search for its end would start again and again.
_STRING = r'"(?:[^"\\\n]|\\.)*"?'
_OPEN_COMMENT = r"/\*(?![\s\S]*?\*/)[\s\S]*"
_COMMENT = r"//[^\n]*|/\*[\s\S]*?\*/"
_SPACE = re.compile(r"\s*")
_COLON = re.compile(r"\s*:\s*")
_DECODER = json.JSONDecoder()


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
