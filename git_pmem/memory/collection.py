"""The five files of a layer, taken together."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from git_pmem.errors import PmemError
from git_pmem.memory.capacity import Size, measure
from git_pmem.memory.document import Document
from git_pmem.memory.entry import Entry
from git_pmem.memory.layout import FILES
from git_pmem.memory.parser import parse


class Located(NamedTuple):
    entry: Entry
    file: str
    line: int


class Memory:
    """Immutable: an edit gives a new Memory."""

    def __init__(self, documents: Mapping[str, Document]) -> None:
        self.documents = dict(documents)
        self.located = [
            Located(block.entry, name, block.line)
            for name, document in documents.items()
            for block in document.blocks
            if block.entry
        ]

    @classmethod
    def parse(cls, texts: Mapping[str, str]) -> "Memory":
        return cls({name: parse(texts.get(name, "")) for name in FILES})

    @property
    def entries(self) -> list[Entry]:
        return [located.entry for located in self.located]

    @cached_property
    def by_id(self) -> dict[str, list[Located]]:
        """A list for each id, since a hand edit or a text merge can leave two copies."""
        copies: dict[str, list[Located]] = {}
        for located in self.located:
            copies.setdefault(located.entry.id, []).append(located)
        return copies

    @cached_property
    def unreadable(self) -> dict[str, str]:
        """`file:line` for each id that stands in a near miss, a conflict or an open fence."""
        return {
            entry_id: f"{name}:{problem.line}"
            for name, document in self.documents.items()
            for problem in document.problems
            for entry_id in problem.hidden_ids
        }

    @cached_property
    def sizes(self) -> dict[str, Size]:
        return {name: measure(document.text) for name, document in self.documents.items()}

    @property
    def size(self) -> Size:
        sizes = self.sizes.values()
        return Size(sum(size.chars for size in sizes), sum(size.bytes for size in sizes))

    def find(self, entry_id: str) -> Located | None:
        """The entry with this id, if any. Refuses to guess between copies."""
        copies = self.by_id.get(entry_id, [])
        if len(copies) > 1:
            places = " and ".join(f"{copy.file}:{copy.line}" for copy in copies[:2])
            raise PmemError(
                f"the id '{entry_id}' is used twice, in {places}",
                "rename or delete one of them; `git pmem forget --id ID --in FILE` deletes one",
            )
        if not copies and entry_id in self.unreadable:
            raise PmemError(
                f"the entry '{entry_id}' at {self.unreadable[entry_id]} cannot be read",
                "run `git pmem check` for the cause, and mend it in an editor",
            )
        return copies[0] if copies else None

    def require(self, entry_id: str) -> Located:
        if located := self.find(entry_id):
            return located
        raise unknown_id(entry_id, self.by_id)

    def edited(
        self, replace: Mapping[Located, Entry | None], add: Iterable[tuple[str, Entry]] = ()
    ) -> "Memory":
        """Replace, or with None remove, some entries, and add others to the files named."""
        from git_pmem.memory.edit import edit  # readers never need it

        add = list(add)
        documents = dict(self.documents)
        for name, document in self.documents.items():
            replaced = {old.line: new for old, new in replace.items() if old.file == name}
            added = [entry for file, entry in add if file == name]
            if replaced or added:
                documents[name] = edit(document, replaced, added)
        return Memory(documents)


def unknown_id(entry_id: str, known: Iterable[str], otherwise: str = "") -> PmemError:
    hint = guesses(entry_id, known, otherwise or "run `git pmem read` to list the entries")
    return PmemError(f"no entry has the id '{entry_id}'", hint)


def guesses(typed: str, known: Iterable[str], otherwise: str) -> str:
    import difflib  # only a mistake pays for it

    by_folded = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(typed.casefold(), by_folded, n=3)
    close = close or [folded for folded in by_folded if typed.casefold() in folded][:3]
    names = " or ".join(f"'{by_folded[folded]}'" for folded in close)
    return f"did you mean {names}? If not, {otherwise}" if close else otherwise
