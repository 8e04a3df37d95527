"""Finding and reading a source's files, and the loose JSON in them."""

import datetime
import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from git_pmem.errors import PmemError
from git_pmem.importers.items import Skipped
from git_pmem.memory.layout import MAX_FILE_BYTES
from git_pmem.memory.syntax.dates import iso_date
from git_pmem.repo.places import is_link
from git_pmem.store.clock import today

_EPOCH_1973 = 10**11
Parsed = TypeVar("Parsed")


class NoFilesError(PmemError):
    """A folder has none of the format's files."""


def find_files(
    path: Path, pattern: str, inner: Iterable[str] = (), also: str = ""
) -> tuple[Path, list[Path]]:
    """The store's folder, which is `path` or one of its `inner` ones, and the files in it."""
    if path.is_file():
        return path.resolve().parent, [path.resolve()]
    folders = (path / name for name in inner)
    folder = next((each for each in folders if each.is_dir() and not is_link(each)), path)
    found = (file for each in filter(None, (pattern, also)) for file in folder.glob(each))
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
        pairs = ((key, as_text(each, depth + 1)) for key, each in value.items())
        return ", ".join(f"{key} {text}" for key, text in pairs if text)
    if isinstance(value, list):
        return ", ".join(filter(None, (as_text(each, depth + 1) for each in value)))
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
