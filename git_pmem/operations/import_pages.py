"""Finding room for imported text among the pages."""

from collections.abc import Iterator
from itertools import chain, count

from git_pmem.errors import PmemError
from git_pmem.memory.layout import PAGES
from git_pmem.memory.markdown import split_lines
from git_pmem.memory.pages import is_fixed, page_file, page_name
from git_pmem.store.page_rules import char_limit
from git_pmem.store.settings import MAX_PAGES, PAGE_CHARS
from git_pmem.store.snapshot import Snapshot

IMPORTED = "imported"


class Shelf:
    """New pages, planned beside those that exist. None of those is ever overwritten."""

    def __init__(self, now: Snapshot) -> None:
        self.files: dict[str, str] = {}
        self._now = now
        self._limit = now.config[PAGE_CHARS]
        self._overflow = ""

    def put(self, name: str, text: str) -> tuple[str, bool]:
        """The page that has the text, and whether it is new. Long text continues in NAME-2."""
        parts = list(_parts(text, self._limit))
        aside = f"{IMPORTED}/{name}"
        for stem in chain([name, aside], (f"{aside}~{number}" for number in count(2))):
            names = [stem, *(f"{stem}-{number}" for number in range(2, len(parts) + 1))]
            planned = dict(zip(map(self._file, names), parts, strict=True))
            first = next(iter(planned))
            if all(self._text(file) == part for file, part in planned.items()):
                return page_name(first), False
            is_too_long = is_fixed(first) and len(text) > char_limit(self._now, first)
            if not is_too_long and not any(map(self._is_taken, planned)):
                self._add(planned)
                return page_name(first), True
        raise AssertionError

    def append(self, stem: str, text: str) -> str:
        """Add an entry's text to a page of those that did not fit in the memory."""
        if self._overflow and len(self.files[self._overflow] + text) <= self._limit:
            self.files[self._overflow] += text
            return page_name(self._overflow)
        free = (self._file(f"{IMPORTED}/{stem}-{number}") for number in count(1))
        heading = f"# Imported from {stem}\n\nEntries that did not fit in the memory.\n\n"
        planned = {}
        for part in _parts(heading + text, self._limit):
            planned[next(file for file in free if not self._is_taken(file))] = part
        self._add(planned)
        self._overflow = list(planned)[-1]
        return page_name(next(iter(planned)))

    def earlier_overflow(self) -> Iterator[str]:
        files = (f for f in self._now.page_files if f.startswith(f"{PAGES}/{IMPORTED}/"))
        return map(self._now.text, files)

    def _add(self, planned: dict[str, str]) -> None:
        limit = self._now.config[MAX_PAGES]
        if len(self._now.page_files) + len(self.files) + len(planned) > limit:
            raise PmemError(f"there is no room in {limit:,} pages; raise {MAX_PAGES.key}")
        self.files |= planned

    def _file(self, name: str) -> str:
        return page_file(name, [*self._now.page_files, *self.files])

    def _is_taken(self, file: str) -> bool:
        return file in self.files or file in self._now.page_files

    def _text(self, file: str) -> str:
        text = self.files.get(file) or (self._now.text(file) if self._is_taken(file) else "")
        return text.replace("\r\n", "\n")


def _parts(text: str, limit: int) -> Iterator[str]:
    part = ""
    for line in split_lines(text):
        for start in range(0, len(line), limit):
            piece = line[start : start + limit]
            if len(part) + len(piece) > limit:
                yield part
                part = ""
            part += piece
    yield part
