"""Keeping users' text plain: nothing in it may hide from a reviewer or steer a terminal."""

import re
import zlib

_CONTROLS = r"\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f"
_BIDI_OVERRIDES = r"\u202a-\u202e\u2066-\u2069"
_TAGS = r"\U000e0000-\U000e007f"
_SURROGATES = r"\ud800-\udfff"
_HIDDEN = _CONTROLS + _BIDI_OVERRIDES + _TAGS + _SURROGATES


def _flag(region: str) -> str:
    tags = "".join(chr(0xE0000 + ord(letter)) for letter in region)
    return f"\U0001f3f4{tags}\U000e007f"


# The flags of England, Scotland and Wales are the only emoji spelled with tag characters.
_FLAGS = "|".join(_flag(region) for region in ("gbeng", "gbsct", "gbwls"))


def find_hidden(text: str) -> str | None:
    """A description of the first hidden character in `text`."""
    for match in re.finditer(f"{_FLAGS}|([{_HIDDEN}])", text):
        if character := match[1]:
            if "\ud800" <= character <= "\udfff":
                return "bytes that are not UTF-8"
            return f"the hidden character U+{ord(character):04X}"
    return None


def visible(text: str) -> str:
    """`text` with its hidden characters, and line breaks other than LF, spelled out."""
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(rf"{_FLAGS}|([{_HIDDEN}\r\u2028\u2029])", _spell_out, text)


def _spell_out(match: re.Match[str]) -> str:
    return f"<U+{ord(match[1]):04X}>" if match[1] else match[0]


def escape(line: str) -> str:
    """Make text safe as one line of a prompt, so that it can neither start another nor close the
    host's wrapper.
    """
    return visible(line).replace("\n", " ").replace("</", "<\\/")


def one_line(text: str) -> str:
    parts = re.split(r"[\r\n\t\u2028\u2029]", text)
    return " ".join(filter(None, map(str.strip, parts)))


def shell_word(text: str) -> str:
    """`text` as one word of a command that we suggest."""
    # Unlike shlex, leave Chinese unquoted.
    if text and all(letter.isalnum() or letter in "_@%+=:,./-" for letter in text):
        return text
    return "'" + text.replace("'", "'\\''") + "'"


def git_in(path: str) -> str:
    """The start of a git command for a folder of the repository, to be run from any other."""
    return f'git -C "$(git rev-parse --show-toplevel)" -C {shell_word(path)}'


def clipped(text: str, max_chars: int) -> str:
    if len(text) <= max_chars:
        return text
    return text[: max_chars - 1] + "…"


def checksum(text: str) -> int:
    """Return a quick checksum. It avoids hashlib, which is slow to load."""
    return zlib.crc32(text.encode(errors="replace"))


def text_digest(text: str) -> str:
    """The checksum as eight hex digits. Memories store it, so it never changes."""
    return f"{checksum(text):08x}"


def count(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def count_entries(number: int) -> str:
    return count(number, "entry", "entries")


def some_of(names: list[str], at_most: int = 10) -> str:
    rest = len(names) - at_most
    return ", ".join(names[:at_most]) + (f" and {rest:,} more" if rest > 0 else "")
