"""Find where a source text defines a symbol, by indentation and a few shapes of header.

There is no parser for any language. Comments and strings are blanked, the lines that hold
the name are compared with the shapes below, and a definition ends where its indentation does.
"""

import re
from functools import lru_cache

_COMMENT_OR_STRING = re.compile(
    r"""//.* | /\*(?s:.*?)(?:\*/|\Z)
    | \#(?:define|[ ]+define(?=[ ][A-Z_]{2}))[ \t]+(?P<macro>\w+)(?:\\\n|.)*
    | \#(?<!\.\#)(?!!?\[|\w.{0,200}[;{(]\n).*  # not an attribute or a private member
    | \"\"\"(?s:\\.|.)*?(?:\"\"\"|\Z) | \'\'\'(?s:\\.|.)*?(?:\'\'\'|\Z)
    | r(?P<fence>\#+)"(?s:.*?)(?:"(?P=fence)|\Z) | `(?s:\\.|[^`\\])*`?
    | "(?<!\\")(?s:\\.|[^"\\]){0,9999}"(?=[,;)\n]|\.\w)  # on several lines, if it ends well
    | "(?s:\\.|[^"\\\n])*"?
    | '(?<![&<]')(?!\w+[,>][ ,'{(])(?:\\.|[^'\\\n]){0,999}'  # not a lifetime
    | /(?:(?<=[(=,:!]/)|(?<=[(=,:&|][ ]/)|(?<=return[ ]/))(?:\\.|[^/\\\n]){1,200}/""",
    re.VERBOSE,
)
_IN_STRING = "\0"
_CONTINUATION = re.compile(r"[)\]{}>]|where(?:$| [A-Z'])")
# Macros and labels stand to the left of the function that holds them.
_ASIDE = re.compile(r"#define|(?!(?:else|try|except|finally):)\w+:$")
_DECORATOR = re.compile(r"@(?!interface)|#\[|template\s*<")
_MODIFIERS = r"(?:(?:@?[\w.]+(?:\([^()]*\))?|\"\")\s+)*"
_TYPES = "class|struct|enum|union|trait|@?interface|record|mod|module|namespace|object"
_KEYWORD = re.compile(
    rf"{_MODIFIERS}(?:{_TYPES}|type|def|fn|fun|func(?:\s*\([^()]*\))?|macro_rules!|#define)\s+"
    rf"|{_MODIFIERS}function[\s*]+"
)
_AFTER_KEYWORD = re.compile(r"\s*(?:[(<\[{:=;]|$|(?:extends|implements|permits|where)\b)")
_ANY_AFTER = ("type ", "#define ")
_NAME_THEN_TYPE = re.compile(r"(?:var|const(?=.* = .*[^;{]$)) (?=\w+ +[^=:\s])")
_CONTAINER = re.compile(
    rf"{_MODIFIERS}(?:(?:{_TYPES})\s+[\w$]+\b(?!\s*\*|\s\w+\()|impl\b|extern \"\" \{{|class\b)"
    r"|(?:if|elif|else|try|except|finally|with)\b.*:$"
)
_GROUP = re.compile(r"(?:const|var|type) \($")
_STATEMENT = re.compile(
    r"(?:return|await|yield|new|throw|raise|else|elif|if|for|while|switch|match|case|go|defer"
    r"|assert|del|import|from|use|using|package|extern|with|impl|except|global|export default)\b"
)
_TYPED = re.compile(r"(?:@\w+\([^()]*\)|[\w$@#.<>\[\],?*&\s]|::)*(?<![.,@])(?<!, )")
_FUNCTION_VALUE = re.compile(r"\s*(?::[^=]*)?[=:]\s*(?:async\s*)?(?:function\b|(?:\(.*|\w+ )=>)")
_RETURN_TYPE = re.compile(r"(?!import|from|package|pass|del|assert)\w[\w *]*")
_LONGEST_HEADER = 400


def find_definitions(text: str, symbol: str, *, strict: bool = False) -> list[range]:
    """Return the lines of each definition of a symbol, as indexes into `text.split("\\n")`.

    A qualifier that matches no class may name a module, so it is ignored unless `strict`.
    """
    *qualifiers, name = re.split(r"\.#?|::|#", symbol.partition("(")[0].strip())
    if not name or name not in text:
        return []
    source = _read(text)
    word = re.compile(rf"{re.escape(name)}(?<![\w$]{re.escape(name)})(?![\w$])")
    found = []
    for number in [n for n, line in enumerate(source.lines) if name in line]:
        matches = word.finditer(source.lines[number], 0, _LONGEST_HEADER)
        if any(source.defines(number, match) for match in matches):
            found.append(number)

    if qualifiers:
        owned = [n for n in found if qualifiers[-1] in source.owners(n, name)]
        found = owned if owned or strict else found
    found = [n for n in found if not source.local[n]] or found
    # A constructor has the name of its class, and is part of it.
    outer = set(found)
    return source.join([n for n in found if source.parents[n] not in outer])


class _Source:
    """The lines of a text without comments and strings, and how they nest."""

    def __init__(self, text: str) -> None:
        code = _COMMENT_OR_STRING.sub(_blank, text.removeprefix("\ufeff").replace("\r", ""))
        self.lines: list[str] = []
        self.indents: list[int] = []
        self.parents: list[int] = []
        self.local: list[bool] = []
        above: list[int] = []
        for number, raw in enumerate(code.expandtabs(4).split("\n")):
            line = raw.strip()
            indent = len(code) if raw.startswith(_IN_STRING) else raw.find(line)
            if line and not _CONTINUATION.match(line) and not (indent < 2 and _ASIDE.match(line)):
                while above and self.indents[above[-1]] >= indent:
                    above.pop()
                above.append(number)
            self.lines.append(line)
            self.indents.append(indent)
            parent = above[-2] if len(above) > 1 and above[-1] == number else -1
            self.parents.append(parent)
            self.local.append(parent >= 0 and (self.local[parent] or not self.holds(parent)))

    def holds(self, number: int) -> bool:
        """Say whether a line opens a class or the like, and not a function or a value."""
        line = self.lines[number][:_LONGEST_HEADER]
        return bool(_CONTAINER.match(line) or _GROUP.match(line))

    def defines(self, number: int, name: re.Match[str]) -> bool:
        line = self.lines[number]
        before, after = line[: name.start()], line[name.end() :][:_LONGEST_HEADER]
        parent = self.lines[self.parents[number]] if self.parents[number] >= 0 else ""
        if line.startswith("import ") or parent.startswith("import ") or "= require(" in after:
            return False
        if _GROUP.match(parent):
            return not before and not self.local[number]
        if _KEYWORD.fullmatch(before) and (_AFTER_KEYWORD.match(after) or before in _ANY_AFTER):
            return True
        if before.rstrip(" *") == "}":  # the end of a typedef
            return after == ";" and self.indents[number] == 0
        if _STATEMENT.match(before) or not _TYPED.fullmatch(before.removesuffix(".")):
            return False
        if _FUNCTION_VALUE.match(after):
            return True
        if before.endswith("."):
            return False
        if re.match(r"\??\s*(?:<.*>)?\(", after):
            return self.is_function(number, before)
        return not self.local[number] and _is_variable(before, after)

    def is_function(self, number: int, before: str) -> bool:
        """Tell `name(...) {` and a declaration from a call."""
        header = " ".join(self.lines[number : self.end(number)])[len(before) :]
        depth = 0
        for bracket in re.finditer(r"[()]", header):
            depth += 1 if bracket[0] == "(" else -1
            if depth <= 0:
                rest = header[bracket.end() :].strip()
                break
        else:
            return False
        if re.match(r"(?:[:\w][^;{]*)?\{", rest):
            return not self.local[number] or bool(before) or rest.endswith(("}", "},"))
        typed = bool(before) or rest.startswith(":")
        return typed and not self.local[number] and rest.endswith(";")

    def owners(self, number: int, name: str) -> list[str]:
        """Return the words that may qualify a definition: of its class, impl or receiver."""
        words = self.lines[number].rpartition(name + "(")[0]
        if self.parents[number] >= 0:
            header = self.lines[self.parents[number]].rpartition(" for ")[2]
            words += " " + re.split(r"\((?!crate|super)|\bextends\b|\bimplements\b", header)[0]
        return re.findall(r"[\w$]+", words)

    def start(self, number: int) -> int:
        """Return the first line of a definition: its decorators, or a return type above it."""
        first, indent = number, self.indents[number]
        closes = self.lines[number].startswith("}")
        for earlier in range(number - 1, -1, -1):
            line = self.lines[earlier]
            if not line or self.indents[earlier] > indent or line.startswith((")", "]", "})", "{")):
                continue
            if closes and not _ASIDE.match(line):
                return earlier
            decorator = _DECORATOR.match(line) and not line.endswith((";", "{", "}"))
            return_type = earlier == number - 1 and _RETURN_TYPE.fullmatch(line)
            if self.indents[earlier] == indent and (decorator or (return_type and indent == 0)):
                first = earlier
            elif not closes:
                break
        return first

    def end(self, number: int) -> int:
        """Return the line after the last that is indented under a header, or closes it."""
        last, indent = number, self.indents[number]
        is_macro = self.lines[number].startswith("#define")
        for later in range(number + 1, len(self.lines)):
            line = self.lines[later]
            if is_macro and line != _IN_STRING:
                break
            if self.indents[last] == indent and self.lines[last].endswith((";", "}")):
                break
            if not line or (self.indents[later] <= indent and _ASIDE.match(line)):
                continue
            if self.indents[later] < indent:
                break
            if self.indents[later] == indent and not _CONTINUATION.match(line):
                break
            last = later
        return last + 1

    def join(self, headers: list[int]) -> list[range]:
        """Make one span of adjacent overloads, and drop prototypes where there is a body."""
        definitions = []
        for number in headers:
            is_prototype = (
                self.parents[number] < 0
                and self.lines[self.end(number) - 1].endswith(");")
                and not re.search(r"=|\bfunction\b", self.lines[number])
            )
            if not is_prototype:
                definitions.append(number)
        spans: list[range] = []
        for number in definitions or headers:
            start, stop = self.start(number), self.end(number)
            if spans and not any(self.lines[spans[-1].stop : start]):
                previous = spans.pop()
                start, stop = previous.start, max(stop, previous.stop)
            spans.append(range(start, stop))
        return spans


def _is_variable(before: str, after: str) -> bool:
    if name_then_type := _NAME_THEN_TYPE.match(before + "_" + after):
        return name_then_type.end() == len(before)
    assigned = re.match(r"[?!]?\s*(?:=(?![=>])|:(?!:)\s*\S)", after)
    return bool(assigned or (before and after.startswith((";", "["))))


@lru_cache(maxsize=256)
def _read(text: str) -> _Source:
    return _Source(text)


def _blank(match: re.Match[str]) -> str:
    breaks = match[0].count("\n")
    if match["macro"]:
        return f"#define {match['macro']}" + f"\n{_IN_STRING}" * breaks
    if match[0].startswith(("#", "//", "/*")):
        return "\n" * breaks
    return '""' + f"\n{_IN_STRING}" * breaks
