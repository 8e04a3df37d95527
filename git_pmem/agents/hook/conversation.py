"""What one conversation has been told, kept in the user's state directory."""

import json
import marshal
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from git_pmem.errors import PmemError
from git_pmem.memory.text import checksum
from git_pmem.operations.lookup.told import Task, Told
from git_pmem.store.durable import retry
from git_pmem.store.lock import locked
from git_pmem.store.state import cache
from git_pmem.store.state.places import make_private_directory, state_home

_KEPT_DAYS, _KEPT_CONVERSATIONS, _KEPT_BASELINES = 30, 500, 100

Baseline = dict[str, tuple[list[str], list[int]]]  # each layer's ids and checksums


class Knowledge:
    """The entries as the conversation last saw them."""

    def __init__(self) -> None:
        self.known: dict[str, list[int]] = {}  # checksums of an entry, and of each of its lines
        self.baseline = 0  # names the file with the entries that `known` leaves out
        self.known_checksum = 0  # of the memory, when it last knew all of it


class Turns:
    """What decides whether a turn ends with a reminder."""

    def __init__(self) -> None:
        self.turn = ""
        self.is_turn_open = False
        self.was_reminded = False
        self.has_changed_files = False
        self.failures = 0  # in a row
        self.has_struggled = False
        self.is_asked_to_remember = False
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
        own = {"root": self.root, "worked_in": self.worked_in, "prompt": self.prompt}
        return own | {name: value for part in self._parts for name, value in vars(part).items()}

    def load(self, saved: dict[str, object]) -> None:
        names = saved.keys() & self.fields().keys()
        for part in (self, *self._parts):
            vars(part).update({name: saved[name] for name in names & vars(part).keys()})

    @property
    def _parts(self) -> tuple[object, ...]:
        return self.told, self.knowledge, self.turns, self.pages, self.task


def is_known(session: str) -> bool:
    return os.path.exists(_path(session, ""))


@contextmanager
def resumed(session: str, agent: str = "") -> Iterator[Conversation]:
    """Load a conversation's state, and save it afterwards.

    Hosts run hooks side by side, so this holds a lock. If it cannot, nothing is saved.
    """
    conversation, path = Conversation(), _path(session, agent)
    with ExitStack() as stack:
        with suppress(OSError, PmemError):
            if session:
                make_private_directory(os.path.dirname(path))
                stack.enter_context(locked(f"{path}.lock", lambda: 2))
                conversation.is_saved = True
        with suppress(OSError, ValueError), open(path, "rb") as file:
            conversation.load(json.load(file))
        yield conversation
        if conversation.is_saved:
            with suppress(OSError):  # not flushed: a prompt must not wait for the disk
                with open(f"{path}.tmp", "w", encoding="utf-8") as scratch:
                    scratch.write(json.dumps(conversation.fields()))
                retry(lambda: os.replace(f"{path}.tmp", path))


def save_baseline(number: int, columns: Baseline) -> None:
    """Save the ids and checksums that later changes are measured against.

    Conversations that start from the same memory share one.
    """
    try:
        os.utime(_baseline_path(number))
    except OSError:
        _prune_baselines()
        cache.save(_baseline_path(number), {"": marshal.dumps(columns, 2)})


def load_baseline(number: int) -> Baseline | None:
    if parts := cache.load(_baseline_path(number)):
        columns: Baseline = marshal.loads(parts[""])
        return columns
    cache.discard(_baseline_path(number))
    return None


def prune() -> None:
    limits = {"days": _KEPT_DAYS, "at_most": _KEPT_CONVERSATIONS}
    for path in cache.expired(_folder(), suffix=".json", **limits):
        cache.discard(path)
        cache.discard(f"{path}.lock")


def _prune_baselines() -> None:
    for path in cache.expired(_folder(), days=_KEPT_DAYS, at_most=_KEPT_BASELINES, suffix=".known"):
        cache.discard(path)


def _folder() -> str:
    return os.path.join(state_home(), "conversations")


def _baseline_path(number: int) -> str:
    return os.path.join(_folder(), f"{number:08x}.known")


def _path(session: str, agent: str) -> str:
    key = f"{session}/{agent}"
    readable = "".join(filter(str.isalnum, key[:60].encode("ascii", "ignore").decode()))
    return os.path.join(_folder(), f"{readable}-{checksum(key):08x}.json")
