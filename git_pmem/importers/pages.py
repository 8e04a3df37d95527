"""The pages that an import adds: long notes, and entries for which the memory has no room."""

import re
from collections.abc import Container, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import count

from git_pmem.entry.collection import (
    Located,
    edited_documents,
    located_in,
)
from git_pmem.entry.entry import Entry
from git_pmem.entry.head import mentioned_ids
from git_pmem.entry.layout import IMPORTED, PAGES
from git_pmem.entry.origin import origin_of
from git_pmem.entry.pages import is_fixed, page_file, page_name
from git_pmem.entry.parse import BOM, split_lines
from git_pmem.errors import PmemError
from git_pmem.importers.items import Record
from git_pmem.store.gate import char_limit
from git_pmem.store.settings import MAX_PAGES, PAGE_CHARS
from git_pmem.store.snapshot import Snapshot


class NewPages:
    """New pages, planned beside those that exist. None that was edited is overwritten."""

    def __init__(self, now: Snapshot) -> None:
        self.files: dict[str, str] = {}
        self._shrunk: dict[str, str | None] = {}  # pages that become entries, or follow a source
        self._now = now
        self._limit = now.config[PAGE_CHARS]
        self._overflow = ""

    @property
    def changes(self) -> dict[str, str | None]:
        return {**self.files, **self._shrunk}

    def has(self, name: str) -> bool:
        return self._is_taken(self._file(name))

    def holds(self, name: str, text: str) -> bool:
        return self._text(self._file(name)) == text

    def remove(self, name: str) -> None:
        if self._file(name) in self._now.page_files:
            self._shrunk[self._file(name)] = None

    def imported_text(self, name: str) -> str:
        """The text of a page of an import, or none. The name may be anything."""
        with suppress(PmemError):
            if name.startswith(f"{IMPORTED}/"):
                return self._text(self._file(name))
        return ""

    @cached_property
    def imported_texts(self) -> set[str]:
        start = f"{PAGES}/{IMPORTED}/"
        return {self._text(file) for file in self._now.page_files if file.startswith(start)}

    def for_update(self, record: Record, old: Entry, *, is_whole: bool) -> tuple[Entry, str | None]:
        """The entry that takes an old one's place, and its page if it needs one."""
        if is_whole or not record.long_form:
            return record.whole or record.entry, None
        page = self._own(old) if len(record.long_form) <= self._limit else None
        page = page or self.put(f"{IMPORTED}/{old.id}", record.long_form)[0]
        return pointing(record.entry, page), page

    def renew(self, old: Entry, new: Entry, text: str) -> None:
        """Rewrite an updated entry's page, or remove one that it no longer needs."""
        if page := self._own(old):
            self._shrunk[self._file(page)] = text if page in new.values("page") else None

    def _own(self, entry: Entry) -> str | None:
        """The entry's page, if it is still what the import wrote."""
        origin = origin_of(entry)
        for name in entry.values("page"):
            text = self.imported_text(name)
            if origin and text and origin.wrote_page(text):
                return name
        return None

    def put(self, name: str, text: str) -> tuple[str, bool]:
        """Plan a page with this text.

        Return its name, and whether it is new. Long text continues in NAME-2.
        """
        parts = list(_parts(text, self._limit))
        for stem in _names_to_try(name):
            first = self._file(stem)
            planned = {first: parts[0]}
            for number, part in enumerate(parts[1:], 2):
                planned[self._file(f"{stem}-{number}")] = part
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
        planned, number = {}, 1
        for part in _parts(_overflow_heading(stem) + text, self._limit):
            while self.has(f"{IMPORTED}/{stem}-{number}"):
                number += 1
            planned[self._file(f"{IMPORTED}/{stem}-{number}")] = part
            number += 1
        self._add(planned)
        self._overflow = list(planned)[-1]
        return page_name(next(iter(planned)))

    def overflow_ids(self) -> set[str]:
        """Return the ids that the pages of earlier imports mention."""
        ids: set[str] = set()
        for file in self._now.page_files:
            if file.startswith(f"{PAGES}/{IMPORTED}/"):
                ids.update(mentioned_ids(self._now.text(file)))
        return ids

    def overflow_entries(self, stem: str) -> list[Located]:
        """Return the entries that wait in overflow pages.

        An entry too long for one page goes on in the next, and so stays where it is.
        """
        numbered = []
        for file in self._now.page_files:
            match = re.fullmatch(rf"{PAGES}/{IMPORTED}/{stem}-(\d+)\.md", file)
            if match:
                numbered.append((int(match[1]), file))
        files = [file for _, file in sorted(numbered)]
        opening = _overflow_heading(stem)[:16]
        starts = [self._text(file).removeprefix(BOM).startswith(opening) for file in files]
        documents = {}
        for position, file in enumerate(files):
            if all(starts[position : position + 2]):
                documents[file] = self._now.document(file)
        return located_in(documents)

    def take_from_overflow(self, stem: str, ids: Container[str]) -> None:
        taken = [each for each in self.overflow_entries(stem) if each.entry.id in ids]
        for file, rest in edited_documents(self._now.document, dict.fromkeys(taken)).items():
            is_bare = rest.text.removeprefix(BOM).split() == _overflow_heading(stem).split()
            self._shrunk[file] = None if is_bare else rest.text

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


def pointing(entry: Entry, page: str) -> Entry:
    return entry._replace(details=(*entry.details, f"page: {page}"))


def _names_to_try(name: str) -> Iterator[str]:
    yield name
    yield f"{IMPORTED}/{name}"
    for number in count(2):
        yield f"{IMPORTED}/{name}~{number}"


def _overflow_heading(stem: str) -> str:
    return f"# Imported from {stem}\n\nEntries that did not fit in the memory.\n\n"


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
