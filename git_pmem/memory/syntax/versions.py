"""Reading many versions of one file, at the cost of what differs between them."""

import re

from git_pmem.memory.entry import Entry
from git_pmem.memory.syntax.parser import CONFLICT_END, CONFLICT_START, parse

# Only these let one line change how a distant one reads.
_FAR_REACHING = ("```", "~~~", "<!--", "-->", CONFLICT_START, CONFLICT_END)


class VersionReader:
    def __init__(self) -> None:
        self._known: dict[str, list[Entry] | None] = {}

    def entries(self, text: str) -> list[Entry]:
        """Return the same as `parse(text).entries`, parsing only the parts that are new."""
        reach = max(0, *map(text.rfind, _FAR_REACHING))
        head, *items = re.split(r"\n(?=- )", text[reach:])
        entries = []
        for piece in (text[:reach] + head, *items):
            if piece not in self._known:
                document = parse(piece + "\n")
                is_open = any(problem.rule == "unclosed-fence" for problem in document.problems)
                self._known[piece] = None if is_open else document.entries
            if (found := self._known[piece]) is None:
                return parse(text).entries
            entries += found
        return entries
