"""A page cut into passages about as long as an entry, so that the two rank alike."""

from collections.abc import Iterator

from git_pmem.memory.syntax.markdown import split_lines

_PASSAGE_CHARS = 600


def passages(text: str) -> Iterator[tuple[int, list[str]]]:
    """Cut a page into passages, each with the number of its first line.

    A heading or an entry starts a new one.
    """
    start, lines, size = 1, list[str](), 0
    for number, line in enumerate(split_lines(text), start=1):
        is_break = line.startswith("#") or (line.startswith("- ") and "[id=" in line)
        if lines and (is_break or size > _PASSAGE_CHARS):
            yield start, lines
            lines, size = [], 0
        if line.strip():
            start = start if lines else number
            lines.append(line.strip().removeprefix("- "))
            size += len(line)
    if lines:
        yield start, lines
