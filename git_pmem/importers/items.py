"""Reading a source's files, and what an importer finds in them, in one shape for every format."""

import datetime
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from git_pmem.entry.entry import Entry, canonical_detail
from git_pmem.entry.head import iso_date
from git_pmem.entry.layout import MAX_FILE_BYTES
from git_pmem.entry.text import one_line
from git_pmem.errors import PmemError
from git_pmem.git.run import is_link
from git_pmem.store.disk import today

_SUBSTANCE, CONCLUSION_CHARS, _LONGEST_SENTENCE = 100, 300, 1_000
_SENTENCE_END = r"(?<!e\.g)(?<!i\.e)(?<!\bvs)(?<!etc)(?<! \d)(?<!\.)[.!](?= )|[。！]"

_EPOCH_1973 = 10**11
Parsed = TypeVar("Parsed")


class Record(NamedTuple):
    source: str  # where it was found: a file, and after a colon its line
    entry: Entry
    long_form: str = ""  # the original, where flat details cannot hold it
    lines: Sequence[int] = ()  # in a memory file that is converted in place
    whole: Entry | None = None  # with all its details, where only length calls for `long_form`
    doubt: str = ""  # why a person should look at it
    key: str = ""  # its name within its file, if it has one that outlasts a rewording


class SourcePage(NamedTuple):
    source: str
    name: str
    text: str


class Skipped(NamedTuple):
    source: str
    reason: str


Item = Record | SourcePage | Skipped


class InPlace(NamedTuple):
    file: str
    text: str  # as it was read
    sections: list[tuple[range, range]]  # a heading's lines, and those that it heads


class SourceContent(NamedTuple):
    format: str
    items: list[Item]
    in_place: tuple[InPlace, ...] = ()
    still_to_come: tuple[Entry, ...] = ()  # the notes of memory files that are not converted now
    folder: Path = Path()  # where the names of its files start
    file: str = ""  # its name, if only one was asked for


class NoFilesError(PmemError):
    """A folder has none of the format's files."""


class Linked(NamedTuple):
    record: Record
    key: str  # its id in the source
    time: str  # sorts as text
    supersedes: list[str]
    superseded_by: list[str]


def find_files(
    path: Path, pattern: str, inner: Iterable[str] = (), also: str = ""
) -> tuple[Path, list[Path]]:
    """The store's folder, which is `path` or one of its `inner` ones, and the files in it."""
    if path.is_file():
        return path.resolve().parent, [path.resolve()]
    folder = path
    for name in inner:
        if (path / name).is_dir() and not is_link(path / name):
            folder = path / name
            break
    found = list(folder.glob(pattern))
    if also:
        found += folder.glob(also)
    files = sorted(file for file in found if not file.is_dir())
    if not files:
        raise NoFilesError(f"{folder} has no file like {pattern}", "check the format and the path")
    return folder, files


def each_file(
    folder: Path, files: Iterable[Path], parse: Callable[[str, str], Iterable[Parsed]]
) -> Iterator[Parsed | Skipped]:
    """Call `parse` with each file's name and text.

    A file that cannot be read is reported as skipped.
    """
    for file in files:
        if file.is_relative_to(folder):
            name = file.relative_to(folder).as_posix()
        else:
            name = file.name
        try:
            if not file.resolve().is_relative_to(folder.resolve()):
                raise PmemError(f"{file.name} is behind a link that leads out of the folder")
            text = read_text(file)
        except PmemError as error:
            yield Skipped(name, error.message)
        else:
            yield from parse(name, text)


def read_text(file: Path) -> str:
    if file.is_symlink() or not file.is_file():  # in a clone, it could lead to a private file
        raise PmemError(f"{file.name} is not a regular file", "import what it stands for")
    if file.stat().st_size > MAX_FILE_BYTES:
        raise PmemError(f"{file.name} is over 8 MiB", "split it")
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise PmemError(f"{file.name} is not UTF-8", "convert it, for example with iconv") from None


def json_value(text: str) -> Any:
    """Parse JSON, or return None if the text is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def json_object(text: str) -> dict[str, Any] | None:
    value = json_value(text)
    return value if isinstance(value, dict) else None


def as_list(value: Any) -> list[Any]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if item not in (None, "", [], {})]


def as_text(value: Any, depth: int = 0) -> str:
    """Any JSON value, in words."""
    if depth > 8:
        return "…"
    if isinstance(value, dict):
        pairs = []
        for key, each in value.items():
            text = as_text(each, depth + 1)
            if text:
                pairs.append(f"{key} {text}")
        return ", ".join(pairs)
    if isinstance(value, list):
        texts = [as_text(each, depth + 1) for each in value]
        return ", ".join(text for text in texts if text)
    return "" if value is None else str(value).strip()


def with_label(label: str, value: Any) -> list[str]:
    return [f"{label}: {text}" for text in map(as_text, as_list(value)) if text]


def utc_date(moment: Any) -> str:
    """Return the UTC date of an ISO 8601 time, epoch milliseconds or a typed date.

    Raises ValueError for anything else.
    """
    if moment in (None, ""):
        return today()
    try:
        if isinstance(moment, int | float):
            if moment < _EPOCH_1973:  # more likely seconds, and then ambiguous
                raise ValueError
            return str(datetime.datetime.fromtimestamp(moment / 1000, datetime.UTC).date())
        if ":" not in str(moment):
            return iso_date(str(moment))
        time = datetime.datetime.fromisoformat(str(moment).strip().upper())
        return str((time.astimezone(datetime.UTC) if time.tzinfo else time).date())
    except (ValueError, OverflowError, OSError):
        raise ValueError("its date cannot be read; give epoch milliseconds or 2026-10-04") from None


def made_entry(
    entry_id: str, date: str, status: str, kind: str, text: str, details: Iterable[str] = ()
) -> Entry:
    """Build an entry from imported text.

    A long `text` is split after a sentence, and the rest becomes the first detail.
    """
    text = one_line(text)
    cut = _sentence_end(text) if len(text) > CONCLUSION_CHARS else len(text)
    if cut > _LONGEST_SENTENCE:
        cut = text.rfind(" ", 100, _LONGEST_SENTENCE) + 1 or _LONGEST_SENTENCE
        text, cut = f"{text[:cut].strip()} … {text[cut:]}", len(text[:cut].strip()) + 2
    lines = []
    for detail in [text[cut:], *details]:
        line = one_line(detail)
        if line:
            lines.append(canonical_detail(line))
    return Entry(entry_id, date, status, kind, text[:cut].strip(), tuple(dict.fromkeys(lines)))


def first_sentence(text: str) -> str:
    for match in re.finditer(_SENTENCE_END, text[:_LONGEST_SENTENCE]):
        if match.end() > 20 and _is_closed(text[: match.end()]):
            return text[: match.end()]
    return text


def resolved(found: list[Linked | Item]) -> Iterator[Item]:
    """The newest copy of each id, retired if any other record says that it replaces it."""
    linked = [each for each in found if isinstance(each, Linked)]
    newest = {each.key: each for each in sorted(linked, key=lambda each: each.time)}
    replacements = {key: list(each.superseded_by) for key, each in newest.items()}
    for key, replacing in newest.items():
        for old in set(replacing.supersedes) & newest.keys() - {key}:
            replacements[old].append(key)

    for each in found:
        if not isinstance(each, Linked):
            yield each
        elif newest[each.key] is not each:
            yield Skipped(each.record.source, f"{newest[each.key].record.source} has its id")
        else:
            yield _retired(each.record, replacements[each.key], newest)


def _sentence_end(text: str) -> int:
    """Find where to cut a long text: the first sentence end that leaves enough before it, and is
    outside brackets, quotes and code.
    """
    start = text[: _LONGEST_SENTENCE + 1]
    enough, shorter = len(text), 0
    for match in re.finditer(_SENTENCE_END, start):
        end = match.end()
        if not _is_closed(start[:end]):
            continue
        if end >= _SUBSTANCE:
            enough = end
            break
        if end > 20:
            shorter = end
    if shorter and enough > 2 * CONCLUSION_CHARS:
        return shorter
    return enough


def _is_closed(text: str) -> bool:
    brackets = sum(text.count(one) - text.count(other) for one, other in ("()", "（）", "[]"))
    return brackets <= 0 and not any(text.count(mark) % 2 for mark in ("`", '"', "**"))


def _retired(record: Record, replacing: list[str], by_key: dict[str, Linked]) -> Record:
    """Retire a record if anything replaces it, with a link to each of those that is known."""
    if not replacing:
        return record
    details = list(record.entry.details)
    for key in dict.fromkeys(replacing):
        if key in by_key:
            details.append(f"superseded-by: {by_key[key].record.entry.id}")
    return record._replace(entry=record.entry._replace(status="superseded", details=tuple(details)))
