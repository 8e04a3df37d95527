"""The record in `.local/` that makes a write of several files whole, and lets it be undone.

A write is first saved as pending. Once its files are in place, it moves to `undo/`. Records are
JSON under another ending, which formatters leave alone. One that removed something outlives its
place there in `removed/`, since it may be the only copy.
"""

import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from git_pmem.entry.layout import FOLDER, LOCAL, PENDING, is_guarded
from git_pmem.errors import UnreadableFileError, warn
from git_pmem.git.discover import current_branch, find_root, is_tracked
from git_pmem.progress import counted
from git_pmem.store import disk
from git_pmem.store.layers import Layer

KEPT_WRITES, KEPT_REMOVALS = 20, 200
LOCK = f"{LOCAL}/lock"
_UNDO, _UNDONE = f"{LOCAL}/undo", f"{LOCAL}/undone.record"
_REMOVED, _SCRATCH = f"{LOCAL}/removed", f"{LOCAL}/scratch"
# The names that records had in earlier versions. The next write gives them today's.
_CUT_OFF = f"{LOCAL}/cut-off"
_EARLIER_NAME = r"(?:pending|undone|(?:undo|removed|cut-off)/\d{9,18})\.json|cut-off/\d+\.record"

Texts = Mapping[str, str | None]  # None for a file that does not exist


class Action(NamedTuple):
    """What a write was asked to do."""

    command: str  # one word, such as "write" or "promote"
    subject: str = ""  # the one entry or page that it is aimed at
    words: str = ""  # for people only; they stand between the other two
    confirmed: str = ""  # the id of the entry whose confirmation it counts

    def __str__(self) -> str:
        return " ".join(filter(None, (self.command, self.words, self.subject)))


class Write(NamedTuple):
    """The record of one write."""

    action: Action  # of an undo, that of the write which it takes back
    before: Texts
    after: Texts  # in the order of replacing
    size_before: tuple[int, int]  # of the whole core
    undoes: str = ""  # the name of the record that this one takes back
    origin: str = ""  # tells our records from any that came with a clone
    changed_at: Mapping[str, int] = {}  # each file's change time, before the write
    removes: bool = False  # an entry, a page or details
    branch: str = ""  # that was checked out, for a layer that is committed
    time: int = 0  # in nanoseconds; that of the record's file

    @property
    def description(self) -> str:
        return f"undo {self.action}" if self.undoes else str(self.action)


class Journal:
    """The records of a layer's writes, for recovery and undo.

    Only the holder of the lock may change them.
    """

    def __init__(self, layer: Layer) -> None:
        self._layer, self._folder = layer, layer.folder

    def apply(self, record: Write, last_check: Callable[[], None]) -> None:
        """Write the files of a record.

        Everything that needs disk space comes before the first replace.
        """
        times = {name: self._changed_at(name) for name in record.after}
        record = record._replace(origin=self._origin(), changed_at=times, branch=self.branch())
        try:
            saved = self._stage("record", json.dumps(record._asdict(), ensure_ascii=False))
            staged = self._stage_all(record.after)
            os.makedirs(self._folder.locate(_UNDO), exist_ok=True)
            last_check()
            disk.move(saved, self._folder.locate(PENDING))
        except BaseException:
            self._clear_scratch()
            raise
        try:
            self._replace(staged)
        except OSError:
            if self.unfinished():
                warn("the write is only partly on disk", "the next write finishes it")
            raise
        self._retire(record)

    def recover(self) -> None:
        """Finish a write that was cut off, or else keep its record, which may be the only copy."""
        self._convert_earlier_records()
        record = self._pending()
        if record:
            waiting, cut_off = self._waiting(record), f"`{record.description}` had been cut off"
            if waiting is None:
                disk.move(self._folder.locate(PENDING), self._next_name(_REMOVED, KEPT_REMOVALS))
                restore = f"`git pmem restore{self._layer.flag} ID`"
                hint = f"if an entry or its details are missing, {restore} brings them back"
                warn(f"{cut_off}, and is left as the files now are", hint)
            else:
                self._replace(self._stage_all(waiting, "again-"))
                self._retire(record)
                warn(f"{cut_off}, and is now finished", f"`git pmem undo{self._layer.flag}` has it")
        disk.remove(self._folder.locate(PENDING))
        self._clear_scratch()

    def unfinished(self) -> Texts:
        """What the next writer will put in place, and so what a reader should see."""
        record = self._pending()
        return (self._waiting(record) or {}) if record else {}

    def under_way(self) -> tuple[Texts, bool]:
        """One whole state of the pending write's files, and whether some are still to replace."""
        record = self._pending()
        if record is None:
            return {}, False
        with suppress(UnreadableFileError):
            for _ in range(len(record.after) + 1):  # a live writer replaces each file once
                replaced = self._replaced_by(record)
                waiting = self._waiting(record)
                is_untouched = all(self.holds(*each) for each in record.before.items())
                if waiting is not None:
                    return record.after, bool(waiting)
                if is_untouched:
                    return record.before, False
                if replaced == self._replaced_by(record):
                    break
        return {}, False

    def overwritten_since(self, moment: int) -> Texts:
        """The files that later writes have changed, as they were at that moment."""
        records = [self._pending()]  # first, since it is about to become one of the others
        names = [name for name in [*self._kept(_UNDO), _UNDONE] if self._is_since(name, moment)]
        records += [self._load(name) for name in names]
        later = [each for each in records if each and each.time >= moment]
        texts: dict[str, str | None] = {}
        for record in sorted(later, key=lambda each: each.time, reverse=True):
            if record.origin == self._origin():
                texts.update(record.before)
        return texts

    def branch(self) -> str:
        git = self._layer.git
        return current_branch(git) if self._layer.is_committed and find_root(git.directory) else ""

    def holds(self, name: str, text: str | None) -> bool:
        return self._folder.read(name) == (None if text is None else text.encode())

    def undoable(self) -> Iterator[tuple[str, Write]]:
        """The kept writes by name, the newest first."""
        earlier = [name for name in self._earlier_names() if name.startswith(f"{_UNDO}/")]
        return self._trusted(sorted([*earlier, *self._kept(_UNDO)], key=_number)[::-1])

    def all_writes(self) -> list[Write]:
        """Every record still here, the newest first, even those that cannot be undone."""
        names = [*self._kept(_UNDO)[::-1], _UNDONE, *self._kept(_REMOVED)[::-1]]
        names += self._earlier_names()[::-1]
        records = [record for _, record in self._trusted(names)]
        return sorted(records, key=lambda record: -record.time)

    def _pending(self) -> Write | None:
        record = self._load(PENDING)
        if record and record.origin == self._origin():
            return record
        return None

    def _is_since(self, name: str, moment: int) -> bool:
        return moment <= self._folder.modified(name) <= time.time_ns()

    def _replaced_by(self, record: Write) -> list[str]:
        return [name for name, text in record.after.items() if self.holds(name, text)]

    def _waiting(self, record: Write) -> Texts | None:
        """The files still to replace. None if it never began, or someone has had a say since.

        A file that was put back as it was has a new change time, or no staged copy any more.
        """
        waiting = {}
        with suppress(UnreadableFileError):
            for index, (name, text) in enumerate(record.after.items()):
                if self.holds(name, text):
                    continue
                if not index or not self.holds(name, record.before[name]):
                    return None
                is_staged = text is None or self._folder.modified(f"{_SCRATCH}/{index}")
                is_untouched = is_staged and self._changed_at(name) == record.changed_at.get(name)
                if record.changed_at and not is_untouched:
                    return None
                waiting[name] = text
            return waiting
        return None

    def _trusted(self, names: list[str]) -> Iterator[tuple[str, Write]]:
        """Load the records that may be believed.

        A record from elsewhere may be from a copied folder, but never from a commit.
        """
        for name in names:
            record = self._load(name)
            if record and (record.origin == self._origin() or not self._is_tracked(name)):
                yield name, record

    def _is_tracked(self, name: str) -> bool:
        git = self._layer.git
        if not self._layer.is_committed or find_root(git.directory) is None:
            return False
        return is_tracked(git, [f"{FOLDER}/{name}"])

    def _earlier_names(self) -> list[str]:
        """The records that no write has converted yet. Readers cannot, since they take no lock."""
        names = []
        for name in self._folder.names(LOCAL):
            if re.fullmatch(_EARLIER_NAME, name.removeprefix(f"{LOCAL}/")):
                names.append(name)
        return names

    def _convert_earlier_records(self) -> None:
        """Rename them, which keeps their times. One that has no place of its own is a removal."""
        names = self._earlier_names()
        names.sort(key=lambda name: not name.startswith(_REMOVED))  # these keep their numbers
        for name, record in self._trusted(names):
            new_name = name.removesuffix(".json") + ".record"
            is_foreign_pending = new_name == PENDING and record.origin != self._origin()
            if name.startswith(_CUT_OFF) or is_foreign_pending or self._folder.modified(new_name):
                path = self._next_name(_REMOVED, sys.maxsize)
            else:
                path = self._folder.locate(new_name)
            disk.move(self._folder.locate(name), path)
        if names:
            with suppress(OSError, UnreadableFileError):
                os.rmdir(self._folder.locate(_CUT_OFF))

    def _changed_at(self, name: str) -> int:
        with suppress(OSError):
            status = os.lstat(os.path.join(self._folder.path, name))
            # On Windows, `st_ctime` is when a file of that name was created.
            if sys.platform == "win32":
                return status.st_mtime_ns
            return status.st_ctime_ns
        return 0

    def _clear_scratch(self) -> None:
        for name in self._folder.names(_SCRATCH):
            disk.remove(os.path.join(self._folder.path, name))

    def _stage(self, label: str, text: str, like: str | None = None) -> str:
        os.makedirs(self._folder.locate(_SCRATCH), exist_ok=True)
        path = self._folder.locate(f"{_SCRATCH}/{label}")
        disk.write_new(path, text, like=like)
        return path

    def _stage_all(self, texts: Texts, prefix: str = "") -> dict[str, str | None]:
        """For each path to replace, the file to put there."""
        paths = {self._folder.locate(name): text for name, text in texts.items()}
        staged: dict[str, str | None] = {}
        for index, (path, text) in enumerate(counted(paths.items(), "saving files")):
            staged[path] = None if text is None else self._stage(f"{prefix}{index}", text, path)
        return staged

    def _replace(self, staged: Mapping[str, str | None]) -> None:
        for path, scratch in counted(staged.items(), "putting files in place"):
            if scratch:
                disk.move(scratch, path)
            else:
                disk.remove(path)

    def _retire(self, record: Write) -> None:
        if record.undoes in self._kept(_UNDO):
            disk.remove(os.path.join(self._folder.path, record.undoes))
        if record.undoes:
            self._discard(_UNDONE)
            path = self._folder.locate(_UNDONE)
        else:
            path = self._next_name(_UNDO)
        disk.move(self._folder.locate(PENDING), path)

    def _discard(self, name: str) -> None:
        record = None if name.startswith(_REMOVED) else self._load(name)
        if record and record.removes:
            disk.move(self._folder.locate(name), self._next_name(_REMOVED, KEPT_REMOVALS))
        else:
            disk.remove(os.path.join(self._folder.path, name))

    def _next_name(self, folder: str, at_most: int = KEPT_WRITES) -> str:
        """Return the name for a new record. The oldest records make room for it."""
        kept = self._kept(folder)
        for old in kept[: 1 - at_most]:
            self._discard(old)
        number = _number(kept[-1]) + 1 if kept else 1
        return self._folder.locate(f"{folder}/{number:09}.record")

    def _kept(self, folder: str) -> list[str]:
        pattern = rf"{folder}/\d{{9,18}}\.record"
        names = [name for name in self._folder.names(folder) if re.fullmatch(pattern, name)]
        return sorted(names, key=_number)

    def _load(self, name: str) -> Write | None:
        if self._layer.is_read_only:  # we write nothing there, so the record is not ours
            return None
        try:
            with open(self._folder.locate(name), "rb") as file:
                record = _parsed(json.load(file))._replace(time=self._folder.modified(name))
            return record if _is_sound(record) else None
        except (OSError, ValueError, TypeError, KeyError, RecursionError, UnreadableFileError):
            return None

    def _origin(self) -> str:
        # No commit can fix when a file is created, and nothing ever writes to this one.
        return str(self._folder.modified(LOCK) or None)


def _number(name: str) -> int:
    return int(re.sub(r"\D", "", name))


def _parsed(stored: Any) -> Write:
    fields = dict(stored)
    if "description" in fields:  # earlier versions stored the action as its words alone
        words = str(fields.pop("description"))
        if fields.get("undoes"):
            words = words.removeprefix("undo ")
        command, _, subject = words.partition(" ")
        fields["action"] = command, subject
    return Write(Action(*fields.pop("action")), **fields)


def _is_sound(record: Write) -> bool:
    """Whether a record is well formed and names only our files.

    A clone can bring a `.local/` of its own making.
    """
    before, after = dict(record.before), dict(record.after)
    return (
        (before, after) == (record.before, record.after)
        and all(isinstance(word, str) for word in (*record.action, record.undoes))
        and isinstance(record.changed_at, dict)
        and before.keys() == after.keys()
        and all(map(is_guarded, after))
        and all(isinstance(text, str | None) for text in [*before.values(), *after.values()])
        and [type(number) for number in record.size_before] == [int, int]
        and bool(json.dumps(record, ensure_ascii=False).encode())  # raises on a lone surrogate
    )
