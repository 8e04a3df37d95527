"""How entries changed, commit by commit."""

from collections.abc import Container, Iterator
from functools import lru_cache
from typing import NamedTuple

from git_pmem.errors import UnreadableFileError
from git_pmem.memory.collection import NO_LINE, Located, unknown_id
from git_pmem.memory.difference import Difference, differences
from git_pmem.memory.layout import FILE_PATHS, FOLDER, LIBRARY_PATH, holds_entries
from git_pmem.memory.syntax.versions import VersionReader
from git_pmem.repo.history import Commit, commits_touching, is_shallow
from git_pmem.repo.objects import find_commit, open_objects
from git_pmem.repo.tracked import Blob, Objects
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace


class Logged(NamedTuple):
    commit: Commit
    difference: Difference

    @property
    def id(self) -> str:
        return self.difference.id

    def as_json(self) -> dict[str, object]:
        return {
            "commit": self.commit.id,
            "author": self.commit.author,
            "date": self.commit.date,
            **difference_json(self.difference),
        }


def difference_json(difference: Difference) -> dict[str, object]:
    entry, file, _ = difference.latest
    return {
        "id": entry.id,
        "change": difference.change,
        "entry": {**entry._asdict(), "file": f"{FOLDER}/{file}"},
        "particulars": difference.particulars,
    }


def log(workspace: Workspace, entry_id: str | None = None) -> list[Logged]:
    found, catalogue = list(events(workspace, only=entry_id)), Snapshot(workspace.project).catalogue
    if entry_id is not None and not found and entry_id not in catalogue:
        known = sorted({event.id for event in events(workspace)}.union(catalogue.ids))
        raise unknown_id(entry_id, known, partial_history(workspace) or "run `git pmem log`")
    return found


def partial_history(workspace: Workspace) -> str | None:
    """What to do about a shallow clone, if this is one."""
    if is_shallow(workspace.git_here):
        return "run `git fetch --unshallow`: this clone is shallow, so its history is partial"
    return None


def events(
    workspace: Workspace,
    tip: str | None = None,
    only: str | None = None,
    among: Container[str] | None = None,
) -> Iterator[Logged]:
    """Yield the changes to entries, the newest first.

    A merge has those that none of its parents had.
    """
    git = workspace.git_here
    tip = tip or find_commit(git, "HEAD")
    if tip is None:
        return
    with open_objects(git) as objects:
        reader = _Reader(objects, only)
        states = (Snapshot(workspace.project, source) for source in (None, objects.files(tip)))
        library = [LIBRARY_PATH] if any(state.has_library for state in states) else []
        for commit in commits_touching(git, tip, [*FILE_PATHS, *library]):
            if not commit.touches or (among is not None and commit.id not in among):
                continue
            paths = [touch.path for touch in commit.touches]
            after = reader.state(paths, [touch.after for touch in commit.touches])
            parents = zip(*(touch.before for touch in commit.touches), strict=True)
            first, *others = (reader.state(paths, list(items)) for items in parents)
            for difference in differences(first, after):
                is_own = all(other.get(difference.id) != difference.new for other in others)
                if is_own and only in (None, difference.id):
                    yield Logged(commit, difference)


class _Reader:
    def __init__(self, objects: Objects, only: str | None) -> None:
        self._only = only
        self._objects = objects
        self._versions = VersionReader()
        self._file = lru_cache(32)(self._read_file)  # one commit's parent is the next one read

    def state(self, paths: list[str], items: list[Blob | None]) -> dict[str, Located]:
        state: dict[str, Located] = {}
        for path, item in zip(paths, items, strict=True):
            if item and item.is_regular and holds_entries(name := path.removeprefix(f"{FOLDER}/")):
                state |= self._file(name, item.oid)
        return state

    def _read_file(self, name: str, oid: str) -> dict[str, Located]:
        try:
            text = self._objects.blob(oid).decode()
        except (UnreadableFileError, UnicodeDecodeError):
            return {}  # as every reader saw it then
        if self._only and self._only not in text and "\\[" not in text:  # or it may be escaped
            return {}
        return {entry.id: Located(entry, name, NO_LINE) for entry in self._versions.entries(text)}
