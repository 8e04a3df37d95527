"""A memory file as blocks of entries and prose, which together are exactly its text."""

from typing import NamedTuple

from git_pmem.memory.entry import Entry

BOM = "\ufeff"


def bom_of(text: str) -> str:
    return BOM if text.startswith(BOM) else ""


class Block(NamedTuple):
    text: str
    line: int
    entry: Entry | None = None  # None for prose


class Problem(NamedTuple):
    """Something that the parser skipped or had to guess."""

    rule: str
    line: int
    message: str
    hidden_ids: tuple[str, ...] = ()  # entries that are in the file and not served
    follows: int = 0  # the line of the entry that this text hangs on


class Document(NamedTuple):
    blocks: tuple[Block, ...]
    problems: tuple[Problem, ...]
    bom: str

    @property
    def text(self) -> str:
        return self.bom + "".join([block.text for block in self.blocks])

    @property
    def entries(self) -> list[Entry]:
        return [block.entry for block in self.blocks if block.entry]

    def has_text_attached(self, line: int) -> bool:
        """Whether Markdown shows more as part of the entry on this line than we read as it."""
        return any(problem.follows == line for problem in self.problems)

    @property
    def newline(self) -> str:
        first_line, ending, _ = self.text.partition("\n")
        if ending and first_line.endswith("\r"):
            return "\r\n"
        return "\n"
