"""The layout that a project's formatter expects. Its settings are read as text, and never run."""

import re
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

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
