"""What one conversation has been told, and where it works."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from io import BufferedIOBase

from git_pmem.entry.text import text_digest
from git_pmem.errors import PmemError
from git_pmem.git.discover import common_directory
from git_pmem.recall.select import Task, Told
from git_pmem.store import state as stored
from git_pmem.store.database import Connection
from git_pmem.store.delivery import awaited, once_delivered
from git_pmem.store.disk import locked
from git_pmem.store.places import make_private_directory, state_home

_KEPT_DAYS, _KEPT_CONVERSATIONS, _KEPT_BASELINES = 30, 500, 100
_LOCK_SECONDS = 2

Baseline = dict[str, tuple[list[str], list[int]]]  # each layer's ids and checksums


class Knowledge:
    """The entries as the conversation last saw them."""

    def __init__(self) -> None:
        self.known: dict[str, list[int]] = {}  # checksums of an entry, and of each of its lines
        self.baseline = 0  # names the saved entries that `known` leaves out
        self.known_checksum = 0  # of the memory, when it last knew all of it


class Turns:
    """What decides when the agent is asked to write."""

    def __init__(self) -> None:
        self.turn = ""
        self.is_turn_open = False
        self.was_reminded = False
        self.has_changed_files = False
        self.has_worked = False  # a tool was called since the last prompt
        self.failing: dict[str, tuple[int, str]] = {}  # each command's failures, and its symptom
        self.unrecorded_turns = 0
        self.is_aware = False  # it has written, or been reminded to
        self.quiet_turns = 0
        self.memory_checksum = 0


class DuePages:
    """What decides which fixed pages a strict reminder names."""

    def __init__(self) -> None:
        self.to_dos_checksum = 0
        self.is_plan_due = False
        self.turns_since_handoff = 0
        self.page_stamps: dict[str, int] = {}
        self.has_named_missing_pages = False


class Conversation:
    def __init__(self) -> None:
        self.is_saved = False  # without state, nothing that could repeat itself is done
        self.root = ""  # where it started
        self.worked_in: list[str] = []  # the projects that its tool may write to unasked
        self.prompt = ""  # only for a summarizer
        self.told, self.knowledge = Told(), Knowledge()
        self.turns, self.pages, self.task = Turns(), DuePages(), Task()

    def fields(self) -> dict[str, object]:
        fields: dict[str, object] = {
            "root": self.root,
            "worked_in": self.worked_in,
            "prompt": self.prompt,
        }
        for part in self._parts:
            fields.update(vars(part))
        return fields

    def load(self, saved: dict[str, object]) -> None:
        names = saved.keys() & self.fields().keys()
        for part in (self, *self._parts):
            vars(part).update({name: saved[name] for name in names & vars(part).keys()})

    @property
    def _parts(self) -> tuple[object, ...]:
        return self.told, self.knowledge, self.turns, self.pages, self.task


def is_known(session: str) -> bool:
    return bool(stored.read("SELECT 1 FROM conversations WHERE key = ?", _key(session, "")))


@contextmanager
def resumed(session: str, agent: str = "") -> Iterator[Conversation]:
    """Load a conversation's state, and save it afterwards.

    Hosts run hooks side by side, so this holds the conversation's own lock, which delays no other
    conversation. Without the lock, or a disk that takes writes, nothing is saved.
    """
    conversation, key = Conversation(), _key(session, agent)
    delivery = awaited.get()
    with ExitStack() as stack:
        with suppress(OSError, PmemError):
            if session:
                lock = (delivery.locks if delivery else stack).enter_context(_own_lock(key))
                conversation.is_saved = _mark_as_used(key)
        for (content,) in stored.read("SELECT content FROM conversations WHERE key = ?", key):
            conversation.load(stored.parsed(content) or {})
        yield conversation
        if conversation.is_saved:
            content = json.dumps(conversation.fields())
            once_delivered(partial(_save, key, content, lock if delivery else None))


def _save(key: str, content: str, servers_lock: BufferedIOBase | None) -> None:
    def update(connection: Connection) -> None:
        if not (servers_lock and _is_removed(servers_lock)):  # see `break_locks_of`
            connection.execute("UPDATE conversations SET content = ? WHERE key = ?", (content, key))

    stored.write(update)


def break_locks_of(process: str) -> None:
    """Take conversations from a server that hangs. If it goes on, it saves none of them."""
    for name in os.listdir(state_home()):
        if name.endswith(".lock"):
            path = os.path.join(state_home(), name)
            with suppress(OSError), open(path, "rb") as file:
                if file.read().split()[-1:] == [process.encode()]:
                    os.unlink(path)


def save_baseline(number: int, columns: Baseline) -> None:
    """Save the ids and checksums that later changes are measured against.

    Conversations that start from the same memory share one.
    """
    if stored.read("SELECT 1 FROM baselines WHERE key = ?", number):
        stored.execute("UPDATE baselines SET used = ? WHERE key = ?", time.time(), number)
    else:
        content = json.dumps(columns)
        stored.execute("REPLACE INTO baselines VALUES (?, ?, ?)", number, time.time(), content)
        _prune_table("baselines", _KEPT_BASELINES)


def load_baseline(number: int) -> Baseline | None:
    rows = stored.read("SELECT content FROM baselines WHERE key = ?", number)
    columns: Baseline | None = stored.parsed(rows[0][0]) if rows else None
    if columns is None:  # so that a damaged one is saved anew
        stored.execute("DELETE FROM baselines WHERE key = ?", number)
    return columns


def prune() -> None:
    _prune_table("conversations", _KEPT_CONVERSATIONS)


def _prune_table(table: str, at_most: int) -> None:
    stored.execute(
        f"DELETE FROM {table} WHERE used < ?"
        f" OR rowid IN (SELECT rowid FROM {table} ORDER BY used DESC LIMIT -1 OFFSET ?)",
        time.time() - _KEPT_DAYS * 86_400,
        at_most,
    )


def _mark_as_used(key: str) -> bool:
    """Keep a conversation from being pruned, and return whether that could be written."""
    statement = (
        "INSERT INTO conversations VALUES (?, ?, '{}')"
        " ON CONFLICT (key) DO UPDATE SET used = excluded.used"
    )
    return stored.execute(statement, key, time.time()) is None


@contextmanager
def _own_lock(key: str) -> Iterator[BufferedIOBase]:
    """Hold a kernel lock, which a killed process gives up, on a file that goes afterwards."""
    make_private_directory(state_home())
    path = os.path.join(state_home(), f"{key}.lock")
    deadline = time.monotonic() + _LOCK_SECONDS
    while True:
        patience = max(deadline - time.monotonic(), 0)
        with open(path, "ab") as file, locked(path, partial(float, patience)):
            if _is_removed(file):
                continue  # the last holder removed it, and a newcomer would lock a new one
            try:
                if awaited.get():  # for `break_locks_of`
                    os.write(file.fileno(), b"%d\n" % os.getpid())
                yield file
            finally:
                if sys.platform != "win32" and not _is_removed(file):
                    with suppress(OSError):  # the folder is gone, or read-only
                        os.unlink(path)
        break
    if sys.platform == "win32":  # which removes a file only when nobody has it open
        with suppress(OSError):
            os.unlink(path)


def _is_removed(file: BufferedIOBase) -> bool:
    return os.fstat(file.fileno()).st_nlink == 0


def _key(session: str, agent: str) -> str:
    name = f"{session}/{agent}"
    readable = "".join(filter(str.isalnum, name[:60].encode("ascii", "ignore").decode()))
    return f"{readable}-{text_digest(name)}"


def is_same_repository(one: str, other: str) -> bool:
    """Whether two roots are the same repository or worktrees of it."""
    return one == other or common_directory(one) == common_directory(other)


def home_checkout(here: str, began_in: str) -> str:
    """Return the checkout of the conversation's own project: the worktree, if it works in one."""
    if is_same_repository(here, began_in) or not os.path.isdir(began_in):
        return here
    return began_in
