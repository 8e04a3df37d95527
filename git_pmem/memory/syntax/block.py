"""Our part of someone else's file, between two marker lines.

Each function raises ValueError unless the markers are one pair, or are both absent.
"""

import re

from git_pmem.memory.syntax.document import BOM, bom_of

Markers = tuple[str, str]


def block_in(text: str, markers: Markers) -> str | None:
    """What stands between the markers, with LF endings."""
    match = _find(text.removeprefix(BOM), markers)
    if match is None:
        return None
    return match["body"].replace("\r\n", "\n")


def with_block(text: str, markers: Markers, body: str) -> str:
    """Put our block into a text.

    The block stays where it is, or else goes at the end. It gets the file's line endings.
    """
    bom, text = bom_of(text), text.removeprefix(BOM)
    newline = "\n"
    if 2 * text.count("\r\n") > text.count("\n"):
        newline = "\r\n"
    block = f"{markers[0]}\n{body}{markers[1]}\n".replace("\n", newline)
    if match := _find(text, markers):
        return bom + text[: match.end("gap")] + block + text[match.end() :]
    if text and not text.endswith("\n"):
        text += newline
    if text:
        text += newline
    return bom + text + block


def without_block(text: str, markers: Markers) -> str:
    """Take our block out of a text. The blank line that set it apart goes too."""
    bom, text = bom_of(text), text.removeprefix(BOM)
    match = _find(text, markers)
    if match is None:
        return bom + text
    if match.start() == 0:
        return bom + text[match.end() :].lstrip("\r\n")
    return bom + text[: match.start()] + text[match.end() :]


def _find(text: str, markers: Markers) -> re.Match[str] | None:
    start, end = (rf"^ *{re.escape(marker)}[ \t]*(?:\r?\n|\Z)" for marker in markers)
    counts = [text.count(marker) for marker in markers]
    if counts == [0, 0]:
        return None
    if counts == [1, 1] and (
        match := re.search(rf"(?ms)(?P<gap>(?:^\r?\n)?){start}(?P<body>.*?){end}", text)
    ):
        return match
    raise ValueError(f"the lines `{markers[0]}` and `{markers[1]}` are not one pair")
