"""Free text in a prompt. Quoted, it cannot pose as an entry, a heading or the end of a section."""

from git_pmem.memory.document import BOM
from git_pmem.memory.markdown import split_lines
from git_pmem.memory.text import inert


def quoted(heading: str, text: str, max_chars: int, rest: str) -> str:
    """As much of the start as fits. If that is not all, `rest` says where to find more."""
    text = text.removeprefix(BOM).strip()
    lines = (line.rstrip() for line in split_lines(text[: max(max_chars, 0)]))
    body = "".join(f"> {inert(line)}\n" for line in lines if line)
    if len(text) <= max_chars and len(heading + body) <= max_chars:
        return heading + body if body else ""
    ending = f"…\n(Cut short: {inert(rest)})\n"
    room = max_chars - len(heading + ending)
    return heading + body[:room].rstrip("\n> ") + ending if room > 2 else ""
