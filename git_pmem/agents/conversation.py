"""What one conversation has been told, kept in the user's state directory."""

import json
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from git_pmem.errors import PmemError
from git_pmem.store.lock import locked
from git_pmem.store.state import make_private_directory, state_home

_KEPT_DAYS, _KEPT_CONVERSATIONS = 30, 500


class Conversation:
    def __init__(self) -> None:
        self.is_saved = False  # without state, nothing that could repeat itself is done
        self.root = ""  # where it started
        self.start: list[str] = []  # frozen, in the parts that the host needs
        self.has_lost_start = False
        self.known: dict[str, list[int]] = {}  # for each entry, the marks of its lines
        self.shown: list[int] = []  # marks of the entries and notes that it was given
        self.visited: list[str] = []  # other repositories
        self.recent_files: list[str] = []
        self.prompt = ""  # only for a summarizer

        self.turn = ""
        self.was_reminded = False
        self.has_changed_files = False
        self.failures = 0  # in a row
        self.has_struggled = False
        self.unrecorded_turns = 0
        self.memory_mark = 0
        self.is_turn_open = False
        self.quiet_turns = 0

        self.to_dos_mark = 0
        self.is_plan_due = False
        self.turns_since_handoff = 0
        self.page_stamps: dict[str, int] = {}
        self.has_named_missing_pages = False


def mark(text: str) -> int:
    """Tells versions apart, without the time that hashlib takes to load."""
    return zlib.crc32(text.encode(errors="replace"))


def is_known(session: str) -> bool:
    return os.path.exists(_path(session, ""))


@contextmanager
def resumed(session: str, agent: str = "") -> Iterator[Conversation]:
    """Hosts run hooks side by side, so this holds a lock. If it cannot, nothing is saved."""
    conversation, path = Conversation(), _path(session, agent)
    with ExitStack() as stack:
        with suppress(OSError, PmemError):
            if session:
                make_private_directory(os.path.dirname(path))
                stack.enter_context(locked(f"{path}.lock", lambda: 2))
                conversation.is_saved = True
        with suppress(OSError, ValueError), open(path, "rb") as file:
            saved = json.load(file)
            vars(conversation).update({k: v for k, v in saved.items() if k != "is_saved"})
        yield conversation
        if conversation.is_saved:
            with suppress(OSError):  # not flushed: a prompt must not wait for the disk
                with open(f"{path}.tmp", "w", encoding="utf-8") as scratch:
                    scratch.write(json.dumps(vars(conversation)))
                os.replace(f"{path}.tmp", path)


def prune() -> None:
    with suppress(OSError), os.scandir(os.path.dirname(_path("", ""))) as files:
        ages = sorted(
            (time.time() - f.stat().st_mtime, f.path) for f in files if f.name.endswith(".json")
        )
        for rank, (age, path) in enumerate(ages):
            if age > _KEPT_DAYS * 86_400 or rank >= _KEPT_CONVERSATIONS:
                os.unlink(path)
                os.unlink(f"{path}.lock")


def _path(session: str, agent: str) -> str:
    key = f"{session}/{agent}"
    readable = "".join(filter(str.isalnum, key[:60].encode("ascii", "ignore").decode()))
    return os.path.join(state_home(), "conversations", f"{readable}-{mark(key):08x}.json")
