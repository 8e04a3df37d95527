"""Where an imported entry came from, and whether anyone has changed it since.

It is kept as a `digest` of a form of its own, so nobody is told it and no search finds it.
"""

import re
from typing import NamedTuple

from git_pmem.entry.entry import Entry
from git_pmem.entry.text import text_digest

OUTSIDE = "outside:"  # starts the file of a source that is not in the repository
_START = "digest: from "
_HEX = "([0-9a-f]{8})"
_FORM = _START + rf"([^\s#]+)(?:#(\S+))? {_HEX}-{_HEX}(?:-{_HEX}-{_HEX})?(-unsure)?"


class Origin(NamedTuple):
    file: str  # from the repository's root, or else `outside:DIGEST/NAME`
    key: str  # the record's name in that file, if it has one
    wording: str  # a digest of the conclusion that the import wrote
    content: str  # and one of all that it wrote
    is_unsure: bool
    record: str = ""  # of the record, where the entry holds only a part of that
    page: str = ""  # and of the note's own text

    @property
    def source(self) -> tuple[str, str]:
        """What changes when the source does."""
        return self.record or self.content, self.page or text_digest("")

    def of_record(self, whole: Entry, long_form: str) -> "Origin":
        if not long_form and content_digest(whole) == self.content:
            return self
        return self._replace(record=content_digest(whole), page=text_digest(long_form))

    def wrote_page(self, text: str) -> bool:
        return self.page == text_digest(text)

    @property
    def place(self) -> str:
        """Where a person finds the source."""
        file = self.file.partition("/")[2] if self.file.startswith(OUTSIDE) else self.file
        return f"{file}#{self.key}" if self.key else file

    @property
    def detail(self) -> str:
        name = _escaped(self.file) + (f"#{_escaped(self.key)}" if self.key else "")
        marks = [self.wording, self.content, self.record, self.page, "unsure" * self.is_unsure]
        return f"{_START}{name} {'-'.join(filter(None, marks))}"


def is_origin(detail: str) -> bool:
    return detail.startswith(_START) and re.fullmatch(_FORM, detail) is not None


def origin_of(entry: Entry) -> Origin | None:
    """A merge of two imports can leave two. Then it is the one that fits the entry."""
    found = []
    for detail in entry.details:
        match = re.fullmatch(_FORM, detail) if detail.startswith(_START) else None
        if match:
            file, key = _unescaped(match[1]), _unescaped(match[2] or "")
            wording, content, record, page, unsure = match.groups("")[2:]
            found.append(Origin(file, key, wording, content, bool(unsure), record, page))
    if len(found) > 1:
        found.sort(key=lambda each: each.content != content_digest(entry))
    return found[0] if found else None


def with_origin(entry: Entry, origin: Origin | None) -> Entry:
    details = [detail for detail in entry.details if not is_origin(detail)]
    if origin:
        details.append(origin.detail)
    return entry._replace(details=tuple(details))


def origin_for(entry: Entry, file: str, key: str = "", *, is_unsure: bool = False) -> Origin:
    """The origin of an entry that an import is about to write."""
    return Origin(file, key, wording_digest(entry), content_digest(entry), is_unsure)


def needs_wording(entry: Entry) -> bool:
    """Whether the importer was unsure of a live entry, and its conclusion is still that one."""
    origin = origin_of(entry)
    if origin is None or not entry.is_live:
        return False
    return origin.is_unsure and origin.wording == wording_digest(entry)


def wording_digest(entry: Entry) -> str:
    return text_digest(entry.conclusion)


def content_digest(entry: Entry) -> str:
    """The id, the date and the order of details do not count."""
    details = sorted(entry.without_digests.details)
    return text_digest("\n".join([entry.status, entry.kind, entry.conclusion, *details]))


def _escaped(name: str) -> str:
    parts = []
    for char in name:
        if char in " %#`" or not char.isprintable():
            char = "".join(f"%{byte:02X}" for byte in char.encode(errors="replace"))
        parts.append(char)
    return "".join(parts)


def _unescaped(name: str) -> str:
    def decoded(match: re.Match[str]) -> str:
        return bytes.fromhex(match[0].replace("%", "")).decode(errors="replace")

    return re.sub(r"(?:%[0-9A-F]{2})+", decoded, name)
