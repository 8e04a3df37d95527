"""The record in `.local/` that makes a write of several files whole, and lets it be undone.

A write is first saved as `pending.json`. Once its files are in place, it moves to `undo/`.
"""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from git_pmem.errors import UnreadableFileError
from git_pmem.memory.layout import LOCAL, is_guarded
from git_pmem.store import durable
from git_pmem.store.folder import Folder

KEPT_WRITES = 20
LOCK = f"{LOCAL}/lock"
_PENDING, _UNDO, _UNDONE = f"{LOCAL}/pending.json", f"{LOCAL}/undo", f"{LOCAL}/undone.json"
_SCRATCH = f"{LOCAL}/scratch"

Texts = Mapping[str, str | None]  # None for a file that does not exist


class Record(NamedTuple):
    description: str
    before: Texts
    after: Texts  # in the order of replacing
    size_before: tuple[int, int]  # of the whole memory
    undoes: str = ""  # the name of the record that this one takes back
    origin: str = ""  # tells our records from any that came with a clone


class Journal:
    """Only the holder of the lock may change it."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def apply(self, record: Record, last_check: Callable[[], None]) -> None:
        """Everything that needs disk space comes before the first replace."""
        record = record._replace(origin=self._origin())
        try:
            saved = self._stage("record", json.dumps(record._asdict(), ensure_ascii=False))
            staged = self._stage_all(record.after)
            os.makedirs(self._folder.locate(_UNDO), exist_ok=True)
            durable.move(saved, self._folder.locate(_PENDING))
            last_check()
            self._replace(staged)
            self._retire(record)
        finally:
            for name in self._folder.names(_SCRATCH):
                os.unlink(os.path.join(self._folder.path, name))

    def recover(self) -> None:
        """Finish a write that was cut off halfway, unless its files have been edited since."""
        record = self._load(_PENDING)
        if record and record.origin == self._origin():
            waiting = {name: new for name, new in record.after.items() if not self.holds(name, new)}
            has_begun = len(waiting) < len(record.after)
            if has_begun and all(self.holds(name, record.before[name]) for name in waiting):
                self._replace(self._stage_all(waiting))
                self._retire(record)
        durable.remove(self._folder.locate(_PENDING))

    def holds(self, name: str, text: str | None) -> bool:
        return self._folder.read(name) == (None if text is None else text.encode())

    def undoable(self) -> Iterator[tuple[str, Record]]:
        """The kept writes by name, the newest first."""
        for name in reversed(self._kept()):
            if record := self._load(name):
                yield name, record

    def remembered(self) -> list[Record]:
        """Every record still here, that of the last undo included."""
        return [record for name in [*self._kept()[::-1], _UNDONE] if (record := self._load(name))]

    def _stage(self, label: str, text: str, like: str | None = None) -> str:
        os.makedirs(self._folder.locate(_SCRATCH), exist_ok=True)
        path = self._folder.locate(f"{_SCRATCH}/{label}")
        durable.write_new(path, text, like=like)
        return path

    def _stage_all(self, texts: Texts) -> dict[str, str | None]:
        """For each path to replace, the file to put there."""
        paths = {self._folder.locate(name): text for name, text in texts.items()}
        return {
            path: None if text is None else self._stage(str(index), text, like=path)
            for index, (path, text) in enumerate(paths.items())
        }

    def _replace(self, staged: Mapping[str, str | None]) -> None:
        for path, scratch in staged.items():
            if scratch:
                durable.move(scratch, path)
            else:
                durable.remove(path)

    def _retire(self, record: Record) -> None:
        kept = self._kept()
        if record.undoes:
            dropped, name = [name for name in kept if name == record.undoes], _UNDONE
        else:
            number = int(re.sub(r"\D", "", kept[-1])) + 1 if kept else 1
            dropped, name = kept[: 1 - KEPT_WRITES], f"{_UNDO}/{number:09}.json"
        for old in dropped:
            durable.remove(os.path.join(self._folder.path, old))
        durable.move(self._folder.locate(_PENDING), self._folder.locate(name))

    def _kept(self) -> list[str]:
        return [n for n in self._folder.names(_UNDO) if re.fullmatch(rf"{_UNDO}/\d{{9}}\.json", n)]

    def _load(self, name: str) -> Record | None:
        try:
            with open(self._folder.locate(name), "rb") as file:
                record = Record(**json.load(file))
            return record if _is_sound(record) else None
        except (OSError, ValueError, TypeError, RecursionError, UnreadableFileError):
            return None

    def _origin(self) -> str:
        # No commit can fix when a file is created, and nothing ever writes to this one.
        return str(os.lstat(self._folder.locate(LOCK)).st_mtime_ns)


def _is_sound(record: Record) -> bool:
    """A clone can bring a `.local/` of its own making."""
    before, after = dict(record.before), dict(record.after)
    return (
        (before, after) == (record.before, record.after)
        and before.keys() == after.keys()
        and all(map(is_guarded, after))
        and all(isinstance(text, str | None) for text in [*before.values(), *after.values()])
        and [type(number) for number in record.size_before] == [int, int]
        and bool(json.dumps(record, ensure_ascii=False).encode())  # raises on a lone surrogate
    )
