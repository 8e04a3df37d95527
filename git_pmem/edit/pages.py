"""Reading and writing pages."""

from collections.abc import Callable
from typing import NamedTuple

from git_pmem.entry.collection import guesses, measure
from git_pmem.entry.entry import blob_id
from git_pmem.entry.hints import (
    SINCE_IT_WAS_READ,
    Wording,
    command,
)
from git_pmem.entry.layout import FOLDER, SOUL
from git_pmem.entry.pages import by_importance, is_fixed, outline, page_file, page_name, patched
from git_pmem.errors import PmemError, StaleWriteError
from git_pmem.git.history import Commit, commits_touching
from git_pmem.git.objects import find_commit
from git_pmem.store.gate import Change, Outcome
from git_pmem.store.journal import Action
from git_pmem.store.layers import Layer
from git_pmem.store.snapshot import Snapshot, shared_memories
from git_pmem.store.transaction import transact
from git_pmem.store.workspace import Workspace

FORCE = "force"  # in place of a hash, for a person who means to overwrite

_CREATE = Wording("to create it, give no hash", in_browser="save again to create it")


class Page(NamedTuple):
    file: str
    layer: Layer
    text: str

    @property
    def name(self) -> str:
        return page_name(self.file)

    @property
    def hash(self) -> str:
        return blob_id(self.text.encode())

    def as_json(self) -> dict[str, object]:
        place = {"file": self.layer.display(self.file), "layer": self.layer.name}
        size = {"chars": measure(self.text).chars, "hash": self.hash}
        return {"name": self.name, **outline(self.text)._asdict(), **place, **size}


def list_pages(snapshot: Snapshot) -> list[Page]:
    files = by_importance(snapshot.page_files)
    pages = [Page(file, snapshot.layer, snapshot.text(file)) for file in files]
    return [page for page in pages if page.file not in snapshot.unreadable]


def owner_of_page(snapshot: Snapshot, name: str) -> Snapshot:
    """A page that the project lacks is looked for in its shared memories."""
    shared = shared_memories(snapshot) if snapshot.layer.is_committed else []
    for owner in (snapshot, *shared):
        if owner.exists(page_file(name, owner.page_files)):
            return owner
    return snapshot


def read_page(snapshot: Snapshot, name: str) -> Page:
    file = page_file(name, snapshot.page_files)
    if not snapshot.exists(file):
        listing = Wording("run ", command("page list"), in_browser="look under Pages")
        hint = guesses(page_name(file), map(page_name, snapshot.page_files), listing)
        raise PmemError(f"there is no page '{page_name(file)}'", hint)
    return _readable(snapshot, file)


def write_page(layer: Layer, name: str, text: str, if_hash: str | None) -> Page:
    return _revise(layer, name, if_hash, lambda _: text, may_create=True)


def patch_page(layer: Layer, name: str, old: str, new: str, if_hash: str | None) -> Page:
    return _revise(layer, name, if_hash, lambda text: patched(text, old, new))


def append_to_page(layer: Layer, name: str, more: str, if_hash: str | None) -> Page:
    def extended(text: str) -> str:
        if not text or text.endswith("\n"):
            return text + more
        return f"{text}\n{more}"

    return _revise(layer, name, if_hash, extended, may_create=True)


def remove_page(layer: Layer, name: str, *, apply: bool) -> tuple[Page, Outcome]:
    def plan(now: Snapshot) -> Change:
        if is_fixed(page_file(name)):
            raise PmemError(f"'{name}' is a fixed page, and is never removed", "rewrite it instead")
        return Change(files={read_page(now, name).file: None})

    outcome = transact(layer, Action("page", name, "remove"), plan, apply=apply)
    return read_page(outcome.before, name), outcome


def read_soul(snapshot: Snapshot) -> Page | None:
    if snapshot.exists(SOUL):
        return _readable(snapshot, SOUL)
    return None


def write_soul(layer: Layer, text: str, if_hash: str | None, *, apply: bool) -> Outcome:
    def plan(now: Snapshot) -> Change:
        current = read_soul(now)
        if current:
            _check_hash(current, if_hash)
        elif if_hash:
            raise StaleWriteError(f"{SOUL} is not there", _CREATE)
        return Change(files={SOUL: text if text.strip() else None})

    return transact(layer, Action("write", SOUL), plan, apply=apply)


def page_log(workspace: Workspace, name: str) -> list[Commit]:
    snapshot, tip = Snapshot(workspace.project), find_commit(workspace.git_here, "HEAD")
    path = f"{FOLDER}/{page_file(name, snapshot.page_files)}"
    commits = commits_touching(workspace.git_here, tip, [path]) if tip else []
    if not commits:
        read_page(snapshot, name)  # raises if it has never existed
    return [commit for commit in commits if commit.touches]


def _readable(snapshot: Snapshot, file: str) -> Page:
    if file in snapshot.unreadable:
        snapshot.refuse([snapshot.unreadable[file]])
    return Page(file, snapshot.layer, snapshot.text(file))


def _revise(
    layer: Layer,
    name: str,
    if_hash: str | None,
    edit: Callable[[str], str],
    may_create: bool = False,
) -> Page:
    def plan(now: Snapshot) -> Change:
        file = page_file(name, now.page_files)
        current = read_page(now, name) if now.exists(file) or not may_create else None
        if current:
            _check_hash(current, if_hash)
        elif if_hash not in (None, FORCE):
            raise StaleWriteError(f"the page '{name}' is not there", _CREATE)
        text = edit(current.text if current else "")
        if not text.strip():
            raise PmemError("the page would be empty", "give it some text, or remove it")
        return Change(files={file: text})

    return read_page(transact(layer, Action("page", name, "write"), plan).after, name)


def _check_hash(page: Page, if_hash: str | None) -> None:
    """Refuse to change a page unless the writer has the hash of its current text."""
    if if_hash is not None and if_hash.strip().lower() in (FORCE, page.hash):
        return
    if if_hash:
        fault = Wording("has changed ", SINCE_IT_WAS_READ)
    else:
        fault = Wording("exists, and no hash was given", in_browser="already exists")
    read = command("page read", page.name, layer=page.layer, json=True)
    raise StaleWriteError(
        Wording(f"the page '{page.name}' ", fault),
        f"read it (`{read}`), and give its hash with --if-hash",
    )
