"""What an entry says about the code, and its digests of what it saw.

They are compared with the working tree alone, so no rewriting of history can change the answer.
"""

import re
import struct
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from git_pmem.entry.entry import BAN_LABELS, Entry, blob_id, label_of
from git_pmem.entry.mentions import mentions
from git_pmem.entry.origin import is_origin, with_origin
from git_pmem.entry.paths import is_exclusion, split_path, tied_paths, tied_symbols
from git_pmem.entry.text import text_digest

LINES, SYMBOL, FILE = "lines", "symbol", "file"
CONCLUSION = "(conclusion)"  # the subject that says which conclusion the evidence was for
_MAX_LINES = 5_000  # of one citation
_REMOVED_COPIES = 8  # how many twins of cited lines may go without outdating them


class Citation(NamedTuple):
    path: str
    place: str  # such as `:12-20` or `::acquire`, or nothing

    @property
    def lines(self) -> range | None:
        """Counted from 1. In `:12:5`, the second number is a column."""
        match = re.match(r"(?::|#L)(\d{1,9})(?:-L?(\d{1,9}))?", self.place)
        if not match:
            return None
        first, last = sorted((int(match[1]), int(match[2] or match[1])))
        return range(max(first, 1), last + 1)

    @property
    def symbol(self) -> str:
        if self.place.startswith("::"):
            return self.place.rpartition("::")[2]
        return ""

    def __str__(self) -> str:
        return self.path + self.place


def citations(entry: Entry) -> list[Citation]:
    inside = set(tied_paths(entry))
    found = []
    for value in entry.values("path"):
        if not is_exclusion(value):
            citation = Citation(*split_path(value))
            if citation.path in inside:
                found.append(citation)
    return list(dict.fromkeys(found))


def likeliest_range(earlier: list[str], cited: range, lines: list[str]) -> range | None:
    """Where the cited lines of an earlier version most likely are now. None if they are deleted."""
    from difflib import SequenceMatcher  # only a confirmation needs it

    old = [line.strip() for line in earlier]
    new = [line.strip() for line in lines]
    opcodes = SequenceMatcher(None, old, new).get_opcodes()
    first, stop = cited.start - 1, cited.stop - 1
    numbers: list[int] = []
    for change, old_start, old_stop, new_start, new_stop in opcodes:
        if old_start >= stop or old_stop <= first or change in ("insert", "delete"):
            continue
        shift = new_start - old_start
        start = min(max(first, old_start) + shift, new_stop - 1)
        end = new_stop if old_stop <= stop else min(stop + shift, new_stop)
        numbers += range(start, end)
    return range(numbers[0] + 1, numbers[-1] + 2) if numbers else None


def spelled_lines(lines: range) -> str:
    return f":{lines.start}" + (f"-{lines[-1]}" if len(lines) > 1 else "")


def symbols_of(entry: Entry) -> list[str]:
    cited = [citation.symbol for citation in citations(entry)]
    return list(dict.fromkeys(filter(None, [*tied_symbols(entry), *cited])))


def symbol_word(name: str) -> str:
    """What stands in the code for `Pool.acquire(n)`."""
    return next(reversed(re.findall(r"\w+", name.partition("(")[0])), name)


def subjects(entry: Entry) -> dict[str, str]:
    """What the entry should have a digest of, each with its kind."""
    found, has_evidence = {}, entry.is_verified
    for citation in citations(entry):
        if citation.lines:
            found[str(citation)] = LINES
        elif has_evidence and not citation.symbol:
            found[str(citation)] = FILE
    is_open = entry.status == "active" and entry.kind in ("bug", "task")
    if is_open or has_evidence:
        for symbol in symbols_of(entry):
            found.setdefault(symbol, SYMBOL)
    return found


def digests_of(entry: Entry) -> dict[str, list[str]]:
    """The entry's digests by subject. A merge of two confirmations can leave two for one."""
    found: dict[str, list[str]] = {}
    for value in with_origin(entry, None).values("digest"):
        subject, _, digest = value.rpartition(" ")
        found.setdefault(subject.strip(), []).append(digest.lower())
    return found


def with_digests(entry: Entry, digests: Mapping[str, Iterable[str]]) -> Entry:
    """Return the entry with these digests in place of its own, less those of what it lacks."""
    linked = {*map(str, citations(entry)), *symbols_of(entry)}
    if entry.is_verified:
        # Digests take the place of history, so they must also show a rewording by hand.
        if CONCLUSION not in digests and any(digests.get(subject) for subject in linked):
            digests = {**digests, CONCLUSION: [text_digest(entry.conclusion)]}
        linked.add(CONCLUSION)
    details = list(entry.without_digests.details)
    for subject, values in digests.items():
        if subject in linked:
            details += [f"digest: {subject} {digest}" for digest in dict.fromkeys(values)]
    details += filter(is_origin, entry.details)
    if set(details) == set(entry.details):
        return entry
    return entry._replace(details=tuple(details))


def file_digest(content: bytes) -> str:
    """The start of the file's blob id, as git has it where line ends are converted."""
    if b"\0" not in content[:8000]:
        content = content.replace(b"\r\n", b"\n")
    return blob_id(content)[:8]


def definition_digest(lines: list[str]) -> str:
    """Indentation counts only by its order, so a new width is no change and a new nesting is."""
    filled = [line.expandtabs().rstrip() for line in lines if line.strip()]
    widths = [len(line) - len(line.lstrip()) for line in filled]
    levels = {width: level for level, width in enumerate(sorted(set(widths)))}
    rows = [f"{levels[width]} {line.lstrip()}" for width, line in zip(widths, filled, strict=True)]
    return text_digest("\n".join(rows))


class FileLines:
    """A file's lines, whatever their indentation and ends, in which a digest can be looked for.

    A digest also says how many copies of the lines the file had, so that a changed line is not
    mistaken for its twin.
    """

    def __init__(self, text: str) -> None:
        lines = text.removeprefix("\ufeff").removesuffix("\n").split("\n")
        self._count = len(lines)
        sums = [zlib.crc32(line.strip().encode(errors="replace")) for line in lines]
        self._sums = struct.pack(f"<{len(sums)}I", *sums)
        self._windows: dict[int, list[int]] = {}

    def digest(self, cited: range) -> str | None:
        """None if the file ends before these lines."""
        if cited.start > self._count:
            return None
        windows = self._windows_of(cited)
        own = windows[cited.start - 1]
        return _with_copies(own, windows.count(own))

    def find(self, cited: range, digests: list[str]) -> range | None:
        """Where the lines with one of these digests are now, if they are anywhere."""
        windows = self._windows_of(cited)
        if cited.start <= self._count:
            own = windows[cited.start - 1]
            for copies in range(1, windows.count(own) + _REMOVED_COPIES + 1):
                if _with_copies(own, copies) in digests:
                    return cited
        wanted = set()
        for window, present in Counter(windows).items():
            for copies in range(1, present + 1):
                if _with_copies(window, copies) in digests:
                    wanted.add(window)
        starts = [start for start, window in enumerate(windows, start=1) if window in wanted]
        if not starts:
            return None
        start = min(starts, key=lambda start: abs(start - cited.start))
        return range(start, start + len(cited))

    def _windows_of(self, cited: range) -> list[int]:
        """For each line, a checksum of as many lines as are cited. Past the end, they are blank."""
        size = min(len(cited), _MAX_LINES)
        if size not in self._windows:
            sums, length = self._sums + bytes(4 * size), 4 * size
            starts = range(0, len(self._sums), 4)
            self._windows[size] = [zlib.crc32(sums[start : start + length]) for start in starts]
        return self._windows[size]


def _with_copies(window: int, copies: int) -> str:
    return f"{zlib.crc32(b'%d' % copies, window):08x}"


class Claims(NamedTuple):
    """It has only plain values, so that the index can keep it."""

    cited: list[tuple[str, str]]
    symbols: list[str]
    named: set[str]  # the identifiers and files in its text
    subjects: dict[str, str]  # what it should have digests of, each with its kind
    digests: dict[str, list[str]]
    has_evidence: bool  # for the conclusion as it now reads
    is_finished: bool
    is_standing_ban: bool  # a constraint with a `forbid`, or with no path

    @property
    def citations(self) -> list[Citation]:
        return [Citation(*each) for each in self.cited]

    @property
    def is_empty(self) -> bool:
        return not (self.cited or self.symbols or self.named or self.has_evidence)


def claims_of(entry: Entry) -> Claims:
    paths, digests = tied_paths(entry), digests_of(entry)
    without_bans = tuple(each for each in entry.details if label_of(each) not in BAN_LABELS)
    is_reworded = CONCLUSION in digests and text_digest(entry.conclusion) not in digests[CONCLUSION]
    return Claims(
        cited=[(each.path, each.place) for each in citations(entry)],
        symbols=symbols_of(entry),
        named=mentions(entry._replace(details=without_bans)).difference(paths),
        subjects=subjects(entry),
        digests=digests,
        has_evidence=entry.is_verified and not is_reworded,
        is_finished=entry.status in ("done", "resolved"),
        is_standing_ban=entry.kind == "constraint" and (entry.has_bans or not paths),
    )
