"""The RE2 patterns of `forbid-regex`, matched in linear time.

RE2 itself has no wheels for Alpine or older Macs. Rust's `regex` gives the same guarantee, and
pydantic-core ships it for every system. Its syntax differs in places, so a pattern is translated
piece by piece into one that means what it does in RE2.
"""

import re
from collections.abc import Callable, Iterator

Matcher = Callable[[str], bool]

_MAX_REPEATS = 1_000
_ESCAPE = (
    r"\\(?:[pP]\{[^}]*\}|[pP].|x\{[0-9A-Fa-f]+\}|x[0-9A-Fa-f]{2}|0[0-7]{0,2}|[1-7][0-7]{1,2}|.)"
)
_NAMED_SET = r"\[:\^?[a-z]+:\]"
_NUMBER = r"(?:0|[1-9][0-9]*)"
_PIECE = rf"""(?sx)
    \\Q(?P<quoted>.*?)(?:\\E|\Z)
  | \[(?P<negation>\^?+)(?P<members>\]?+(?:{_NAMED_SET}|{_ESCAPE}|[^\]\\])*+)\]
  | (?P<repeat>(?:[*+?]|\{{{_NUMBER}(?:,{_NUMBER}?)?\}})\??)
  | (?P<group>\((?:\?P?<\w+>|(?!\?)))
  | (?P<same>\(\?[imsU]*(?:-[imsU]+)?[:)]|[.^$|)]|\\[Az])
  | (?P<other>{_ESCAPE}|\(\?.?|.)
"""
_SET = rf"{_NAMED_SET}|\\[dDsSwW]|\\[pP]\{{[^}}]*\}}|\\[pP]."
_MEMBER = rf"(?s)(?P<set>{_SET})|(?P<low>{_ESCAPE}|.)(?:-(?P<high>{_ESCAPE}|.))?"

# In RE2 these know only ASCII.
_ASCII_SETS = {"d": "0-9", "s": r"\t\n\f\r ", "w": "0-9A-Za-z_"}
_ASSERTIONS = {r"\b": r"(?-u:\b)", r"\B": r"(?-u:\B)", r"\C": "(?s:.)"}
_CONTROLS = {"a": "\a", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}


class PatternError(Exception):
    """Says what is wrong with a pattern."""


def matcher(source: str) -> Matcher:
    """A test of whether a translated pattern occurs in a text."""
    from pydantic_core import SchemaError, SchemaValidator  # slow to import, and seldom needed

    try:
        validator = SchemaValidator({"type": "str", "pattern": source})
    except SchemaError as error:
        raise PatternError(str(error).splitlines()[-1].strip().removeprefix("error: ")) from None
    return validator.isinstance_python


def literal(text: str) -> str:
    """The translated pattern that matches exactly this text."""
    return "".join(rf"\x{{{ord(character):x}}}" for character in text)


def translated(pattern: str) -> str:
    """An RE2 pattern in the syntax that `matcher` takes."""
    return "".join(_translated_pieces(pattern))


def _translated_pieces(pattern: str) -> Iterator[str]:
    follows_repeat = False
    for piece in re.finditer(_PIECE, pattern):
        if piece["repeat"]:
            counts = map(int, re.findall("[0-9]+", piece[0]))
            if follows_repeat or max(counts, default=0) > _MAX_REPEATS:
                raise PatternError(f"bad repetition: {piece[0]}")
            yield piece[0]
        elif piece["quoted"] is not None:
            yield literal(piece["quoted"])
        elif piece["members"]:
            yield f"[{piece['negation']}{''.join(_members(piece['members']))}]"
        elif piece["group"]:
            yield "(?:"
        elif piece["same"]:
            yield piece[0]
        else:
            yield _single(piece[0])
        follows_repeat = bool(piece["repeat"])


def _single(text: str) -> str:
    if text == "[":
        raise PatternError("missing ]")
    if text.startswith("(?"):
        raise PatternError(f"unsupported group, such as a lookahead: {text}")
    if text in _ASSERTIONS:
        return _ASSERTIONS[text]
    if re.fullmatch(_SET, text):
        return _set(text)
    return _character(text)


def _members(text: str) -> Iterator[str]:
    for member in re.finditer(_MEMBER, text):
        if member["set"]:
            yield _set(member["set"])
        elif member["high"]:
            yield f"{_character(member['low'])}-{_character(member['high'])}"
        else:
            yield _character(member["low"])


def _set(text: str) -> str:
    if text.startswith("[:"):
        return text
    letter, name = text[1], text[2:].strip("{}")
    is_negated = letter.isupper() != name.startswith("^")
    members = _ASCII_SETS.get(letter.lower()) or rf"\p{{{name.removeprefix('^')}}}"
    if is_negated:
        return f"[^{members}]"
    return f"[{members}]"


def _character(text: str) -> str:
    if not text.startswith("\\"):
        return literal(text)
    code = text[1:]
    if code in _CONTROLS:
        return literal(_CONTROLS[code])
    if code.startswith("x") and len(code) > 1:
        return rf"\x{{{code[1:].strip('{}')}}}"
    if code.startswith("0") or (len(code) > 1 and code.isdigit()):
        return literal(chr(int(code, 8)))
    if len(code) == 1 and code.isascii() and not code.isalnum():
        return literal(code)
    raise PatternError(f"invalid escape sequence: {text}")
