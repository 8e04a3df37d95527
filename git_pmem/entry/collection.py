"""Many entries: their places, size and order, choosing among them, and how two sets differ."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import zip_longest
from typing import NamedTuple, TypeVar

from git_pmem.entry.entry import PROTECTED_KINDS, Entry
from git_pmem.entry.hints import Wording, command
from git_pmem.entry.layout import FILES, TEMPLATES
from git_pmem.entry.parse import BOM, Document, parse
from git_pmem.entry.paths import excluded_paths, fixed_part, overlapping, tied_paths
from git_pmem.errors import PmemError, UnknownIdError

NO_LINE = 0  # where versions are compared, since an entry's line shifts with its neighbours
_WORD_OR_OPERATOR = r"(?:(?<![\w.])\.(?=\w))?[^\s,.;:!'\"`，。；：！]+|!="
_TITLE_BYTES = 12

CHANGES = ("added", "changed", "retired", "removed")

_ACTIVE_RANKS = {"constraint": 0, "task": 1, "bug": 1, "decision": 2, "fact": 3, "history": 4}
RANKS = range(5)
CONSTRAINTS, OPEN_WORK = RANKS[:2]
Queue = tuple[int, bool]  # a rank, and whether its entries are tied to paths
FINISHED: Queue = (-1, False)


class Size(NamedTuple):
    chars: int
    bytes: int

    def fits(self, limit: "Size") -> bool:
        return self.chars <= limit.chars and self.bytes <= limit.bytes

    def minus(self, other: "Size") -> "Size":
        return Size(self.chars - other.chars, self.bytes - other.bytes)

    def at_least(self, other: "Size") -> "Size":
        return Size(max(self.chars, other.chars), max(self.bytes, other.bytes))

    def excess_over(self, limit: "Size") -> str:
        """Say how far this size is over a limit.

        For example `24,310 characters, 310 over the ceiling of 24,000`.
        """
        parts = []
        for used, allowed, unit in zip(self, limit, ("characters", "bytes"), strict=True):
            if used > allowed:
                parts.append(f"{used:,} {unit}, {used - allowed:,} over the ceiling of {allowed:,}")
        return "; ".join(parts)


class Limits(NamedTuple):
    ceiling: Size
    target_chars: int
    entry_chars: int  # of a library file
    has_library: bool

    @property
    def whole(self) -> str:
        """What to call the part of a memory that has the ceiling."""
        return "core" if self.has_library else "memory"

    @property
    def target(self) -> Size:
        return Size(self.target_chars, self.ceiling.bytes * self.target_chars // self.ceiling.chars)


def measure(text: str) -> Size:
    """Measure a text in characters and bytes.

    CRLF counts as LF and a BOM as nothing, so that every checkout reaches one verdict.
    """
    text = text.removeprefix(BOM).replace("\r\n", "\n")
    return Size(len(text), len(text.encode(errors="replace")))


class Located(NamedTuple):
    entry: Entry
    file: str
    line: int


class Card(NamedTuple):
    """What the catalogue knows of an entry without opening its file."""

    id: str
    date: str
    status: str
    kind: str
    conclusion: str
    is_verified: bool
    paths: tuple[str, ...]
    tags: tuple[str, ...]
    successors: tuple[str, ...]  # the ids that supersede it
    area: str  # the folder that it is mostly tied to, or else its first tag, or nothing
    file: str
    line: int
    excluded: tuple[str, ...] = ()  # the patterns that its paths leave out

    @property
    def is_live(self) -> bool:
        return self.status != "superseded"

    @property
    def is_active_constraint(self) -> bool:
        return (self.status, self.kind) == ("active", "constraint")

    @property
    def is_protected(self) -> bool:
        return self.status == "active" and self.kind in PROTECTED_KINDS

    @property
    def lesson(self) -> str:
        """What the copies of one conclusion share, whatever their case and punctuation."""
        text = _wording(self.conclusion)
        # A conclusion as short as a title leaves the lesson to the details.
        if len(text.encode(errors="replace")) > _TITLE_BYTES:
            return text
        return f"{self.id} {text}"


@lru_cache(1024)  # a summary asks several times for each entry that it looks at
def _wording(conclusion: str) -> str:
    words = re.findall(_WORD_OR_OPERATOR, conclusion.casefold())
    return " ".join([word for word in words if word not in ("a", "an", "the")])


def card_of(located: Located) -> Card:
    entry, paths = located.entry, tuple(tied_paths(located.entry))
    head = (entry.id, entry.date, entry.status, entry.kind, entry.conclusion, entry.is_verified)
    tags = tuple(entry.values("tag"))
    links = (paths, tags, tuple(entry.values("superseded-by")), _area(paths, tags))
    return Card(*head, *links, located.file, located.line, tuple(excluded_paths(entry)))


def _area(paths: Iterable[str], tags: tuple[str, ...]) -> str:
    counts: Counter[str] = Counter()
    for path in paths:
        parts = fixed_part(path).split("/")
        if "." in parts[-1]:  # a file
            parts.pop()
        folder = "/".join(parts[:2])
        if folder:
            counts[folder] += 1
    if counts:
        return max(counts, key=counts.__getitem__) + "/"
    if tags:
        return "#" + tags[0]
    return ""


def located_in(documents: Mapping[str, Document]) -> list[Located]:
    located = []
    for name, document in documents.items():
        for block in document.blocks:
            if block.entry:
                located.append(Located(block.entry, name, block.line))
    return located


def edited_documents(
    document_of: Callable[[str], Document],
    replace: Mapping[Located, Entry | None],
    add: Iterable[tuple[str, Entry]] = (),
) -> dict[str, Document]:
    """Replace, or with None remove, some entries, and add others to the files named."""
    from git_pmem.entry.edit import edit  # readers never need it

    edits: dict[str, tuple[dict[int, Entry | None], list[Entry]]] = {}
    for old, new in replace.items():
        edits.setdefault(old.file, ({}, []))[0][old.line] = new
    moved = set()
    for file, entry in add:
        edits.setdefault(file, ({}, []))[1].append(entry)
        moved.add(entry.id)
    nested = []
    for file, (replaced, _) in edits.items():
        for block in document_of(file).blocks:
            if block.nesting and block.line in replaced:
                nested.append(block)
    documents = {}
    for file, changes in edits.items():
        documents[file] = edit(document_of(file), *changes, moved, nested)
    for file in documents.keys() & TEMPLATES.keys():
        # However its last entry leaves, the file ends up the same, so that branches merge as text.
        template = TEMPLATES[file].replace("\n", documents[file].newline)
        if documents[file].text == template + documents[file].newline:
            documents[file] = parse(template)
    return documents


class Core:
    """The entries of the five files. It is immutable: an edit gives a new Core."""

    def __init__(self, documents: Mapping[str, Document]) -> None:
        self.documents = dict(documents)
        self.located = located_in(documents)

    @classmethod
    def parse(cls, texts: Mapping[str, str]) -> "Core":
        return cls({name: parse(texts.get(name, "")) for name in FILES})

    @property
    def entries(self) -> list[Entry]:
        return [located.entry for located in self.located]

    @property
    def movable(self) -> list[Located]:
        """Return the entries that can move to the library.

        One that shares an id, or has text attached, cannot.
        """
        copies = Counter(located.entry.id for located in self.located)
        movable = []
        for located in self.located:
            document = self.documents[located.file]
            if copies[located.entry.id] == 1 and not document.has_text_attached(located.line):
                movable.append(located)
        return movable

    @cached_property
    def sizes(self) -> dict[str, Size]:
        return {name: measure(document.text) for name, document in self.documents.items()}

    @property
    def size(self) -> Size:
        sizes = self.sizes.values()
        return Size(sum(size.chars for size in sizes), sum(size.bytes for size in sizes))

    def edited(self, replace: Mapping[Located, Entry | None]) -> "Core":
        return Core(self.documents | edited_documents(self.documents.__getitem__, replace))


def unknown_id(entry_id: str, known: Iterable[str], otherwise: str = "") -> PmemError:
    listing = Wording(
        "run ", command("read"), " to list the entries", in_browser="look under Entries"
    )
    return UnknownIdError(entry_id, guesses(entry_id, known, otherwise or listing))


def guesses(typed: str, known: Iterable[str], otherwise: str) -> str:
    import difflib  # only a mistake pays for it

    by_folded = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(typed.casefold(), by_folded, n=3)
    close = close or [folded for folded in by_folded if typed.casefold() in folded][:3]
    names = " or ".join(f"'{by_folded[folded]}'" for folded in close)
    if close:
        return Wording(f"did you mean {names}? If not, ", otherwise)
    return otherwise


class Selection(NamedTuple):
    """Criteria for choosing entries.

    Every criterion that is given must match; within one, any of its values.
    """

    ids: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    statuses: tuple[str, ...] = ()
    file: str | None = None  # or a folder of the library
    query: str | None = None
    date: str | None = None
    before: str | None = None
    line: int | None = None  # tells apart the copies of an id in one file
    paths: tuple[str, ...] = ()  # of the code that an entry links to

    def matches(self, located: Located) -> bool:
        entry = located.entry
        text = "\n".join([entry.id, entry.conclusion, *entry.without_digests.details])
        has_text = self.query is None or self.query.casefold() in text.casefold()
        return (
            has_text and self.line in (None, located.line) and self.may_match(entry, located.file)
        )

    def may_match(self, entry: Entry | Card, file: str) -> bool:
        """Whether an entry meets all criteria but the query, which needs its details."""
        return (
            (not self.ids or entry.id in self.ids)
            and (not self.kinds or entry.kind in self.kinds)
            and (not self.statuses or entry.status in self.statuses)
            and (self.file is None or f"{file}/".startswith(f"{self.file}/"))
            and self.date in (None, entry.date)
            and (self.before is None or entry.date < self.before)
            and (not self.paths or self._is_linked(entry))
        )

    def _is_linked(self, entry: Entry | Card) -> bool:
        if isinstance(entry, Card):
            return bool(overlapping(entry.paths, self.paths, entry.excluded))
        return bool(overlapping(tied_paths(entry), self.paths, excluded_paths(entry)))


class Difference(NamedTuple):
    old: Located | None
    new: Located | None

    @property
    def latest(self) -> Located:
        """The new version, or the last one of an entry that is removed."""
        version = self.new or self.old
        assert version
        return version

    @property
    def id(self) -> str:
        return self.latest.entry.id

    @property
    def change(self) -> str:
        if self.old is None or self.new is None:
            return "added" if self.new else "removed"
        if self.old.entry.is_live and not self.new.entry.is_live:
            return "retired"
        return "changed"

    @property
    def particulars(self) -> list[str]:
        """What changed in an entry that is in both states."""
        if self.old is None or self.new is None:
            return []
        old = {**self.old.entry._asdict(), "file": self.old.file}
        new = {**self.new.entry._asdict(), "file": self.new.file}
        fields = [name for name in ("status", "kind", "date", "file") if old[name] != new[name]]
        lines = [f"{name}: {old[name]} → {new[name]}" for name in fields]
        if old["conclusion"] != new["conclusion"]:
            lines.append(f"was: {old['conclusion']}")
        had, has = set(old["details"]), set(new["details"])
        lines += [f"- {detail}" for detail in old["details"] if detail not in has]
        lines += [f"+ {detail}" for detail in new["details"] if detail not in had]
        return lines or ["details reordered"]


def differences(old: Mapping[str, Located], new: Mapping[str, Located]) -> Iterator[Difference]:
    ids = {entry_id for entry_id, _ in old.items() ^ new.items()}
    for entry_id in sorted(ids):
        yield Difference(old.get(entry_id), new.get(entry_id))


def differences_by_copy(old: Iterable[Located], new: Iterable[Located]) -> Iterator[Difference]:
    """Yield the differences between two lists of entries.

    Where an id stands twice, each copy has its own.
    """
    had = Counter(each._replace(line=NO_LINE) for each in old)
    has = Counter(each._replace(line=NO_LINE) for each in new)
    by_id: dict[str, tuple[list[Located], list[Located]]] = {}
    for side, versions in enumerate((had - has, has - had)):
        for version in versions.elements():
            by_id.setdefault(version.entry.id, ([], []))[side].append(version)
    for entry_id in sorted(by_id):
        for before, after in zip_longest(*by_id[entry_id]):
            yield Difference(before, after)


Ranked = TypeVar("Ranked", Entry, Card)


def by_priority(entries: Iterable[Ranked]) -> list[Ranked]:
    """The live entries, the most binding first; then the newest; then by id."""
    return sorted((e for e in entries if e.is_live), key=lambda e: (rank_of(e), recency(e)))


def rank_of(entry: Entry | Card) -> int:
    if entry.status == "active":
        return _ACTIVE_RANKS[entry.kind]
    return RANKS[-1]


def recency(entry: Entry | Card) -> tuple[int, str, str]:
    return -int(entry.date.replace("-", "")), entry.id, entry.conclusion


def queue_of(card: Card) -> Queue:
    if card.status == "active":
        return (rank_of(card), bool(card.paths))
    return FINISHED


def near_paths(tied: Iterable[str], folder: str) -> list[str]:
    """Return the tied paths that are near the reader's folder.

    At the root every tie would count, and crowd out the entries that no file will bring.
    """
    return overlapping(tied, [folder]) if folder != "." else ["."]
