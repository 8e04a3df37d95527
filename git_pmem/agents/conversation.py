"""What one conversation has been told, and where it works."""

import json
import marshal
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from git_pmem.agents.event import Event, real_path
from git_pmem.entry.text import checksum, escape
from git_pmem.errors import PmemError
from git_pmem.git.discover import common_directory, find_root
from git_pmem.recall.select import Task, Told
from git_pmem.store import cache
from git_pmem.store.disk import locked, retry
from git_pmem.store.places import make_private_directory, state_home
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace, memory_root

_KEPT_DAYS, _KEPT_CONVERSATIONS, _KEPT_BASELINES = 30, 500, 100

Baseline = dict[str, tuple[list[str], list[int]]]  # each layer's ids and checksums

_READING_ACTIONS = ("read", "get", "list", "search", "find", "audit", "page_read")
_KEPT_FOLDERS = 100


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
        cache.save_parts(_baseline_path(number), {"": marshal.dumps(columns, 2)})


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


def is_same_repository(one: str, other: str) -> bool:
    """Whether two roots are the same repository or worktrees of it."""
    return one == other or common_directory(one) == common_directory(other)


def home_checkout(here: str, began_in: str) -> str:
    """Return the checkout of the conversation's own project: the worktree, if it works in one."""
    if is_same_repository(here, began_in) or not os.path.isdir(began_in):
        return here
    return began_in


def root_for_tool(event: Event) -> str:
    """Where a call of our tool belongs, if that is not where the host started the server."""
    here = memory_root(os.path.realpath(event.directory))
    if event.arguments.get("cwd") or not here or not is_known(event.session):
        return ""
    with resumed(event.session) as state:
        home, began_there = state.root, bool(state.told.start)
    if here == home:
        return "" if began_there else here
    if is_same_repository(here, home) or not memory_root(home):
        return here
    ours, theirs = (Snapshot(Workspace(root).project) for root in (home, here))
    entry_id = str(event.arguments.get("id"))
    is_of_home = entry_id in ours.catalogue and entry_id not in theirs.catalogue
    if theirs.is_started and not is_of_home:
        return here
    return ""


def question(event: Event) -> str:
    """What to ask before a write to a folder that the conversation has not worked in."""
    if not _chosen_folder(event):
        return ""
    here = _project_of(real_path(event.directory, "."))
    began_in, worked_in = here, [here]
    if is_known(event.session):
        for agent in dict.fromkeys([event.agent, ""]):
            with resumed(event.session, agent) as state:
                began_in = state.root or began_in
                worked_in += state.worked_in
    # A relative path starts where the host started the server, which may be either of these.
    for start in (event.directory, began_in):
        target = _written_project(event, start)
        if not target or os.path.join(target, "").startswith(os.path.join(began_in, "")):
            continue
        if not any(is_same_repository(target, folder) for folder in [began_in, *worked_in]):
            return escape(
                f"This changes the memory in {target}, where this conversation has not worked."
            )
    return ""


def note_work(state: Conversation, event: Event) -> None:
    """Record the projects that an event shows work in. A write that ran was approved."""
    folders = [real_path(event.directory, ".")]
    if not event.calls_our_tool:
        folders += filter(None, map(find_root, event.touched_files()))
    elif not event.has_failed:
        folders.append(_written_project(event, event.directory))
    projects = map(_project_of, filter(None, folders))
    state.worked_in = list(dict.fromkeys([*projects, *state.worked_in]))[:_KEPT_FOLDERS]


def _written_project(event: Event, start: str) -> str:
    folder = real_path(start, _chosen_folder(event))
    if not os.path.isdir(folder):  # the tool refuses that
        return ""
    return _project_of(folder)


def _project_of(folder: str) -> str:
    return find_root(folder) or folder


def writes(event: Event) -> bool:
    """Whether a call of our tool may change a memory."""
    given = _given(event)
    action = given.get("action", "").strip().lower()
    if action == "note":  # without a text it lists them
        return not given.keys() <= {"action", "cwd", "scope", "offset"}
    return action not in _READING_ACTIONS


def _chosen_folder(event: Event) -> str:
    """The `cwd` of a call that may change a project's memory."""
    given = _given(event)
    scope = given.get("scope", given.get("layer", "")).strip().lower()
    if not writes(event) or scope == "global":
        return ""
    return os.path.expanduser(given.get("cwd", ""))


def _given(event: Event) -> dict[str, str]:
    """A call's arguments, in any spelling that the tool takes."""
    given = {}
    for key, value in event.arguments.items():
        if isinstance(value, list) and len(value) == 1:
            value = value[0]
        if value not in (None, "", [], {}) and value is not False:
            given[key.strip().lower()] = str(value)
    return given
