"""What a layer holds, how full it is, and what of it goes unread."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from git_pmem.entry.hints import turn_library_on
from git_pmem.entry.layout import (
    FOLDER,
    LIBRARY,
    LIBRARY_PATH,
    PAGES,
    QUOTAS,
    SHARED,
    holds_entries,
    is_guarded,
)
from git_pmem.entry.parse import parse
from git_pmem.entry.text import count, count_entries, one_line, shell_word, some_of
from git_pmem.git.discover import common_directory, find_root
from git_pmem.git.files import (
    begin_ignored_memory,
    begin_nested_memory,
    submodule_paths,
    text_on_disk,
)
from git_pmem.git.run import Git, GitError
from git_pmem.rules.findings import Finding
from git_pmem.store.layers import holds_memory
from git_pmem.store.settings import MAX_ENTRIES
from git_pmem.store.snapshot import Snapshot, not_checked_out, shared_memories

_KIND_NAMES = {
    "constraint": ("constraint", "constraints"),
    "decision": ("decision", "decisions"),
    "bug": ("open bug", "open bugs"),
    "task": ("open task", "open tasks"),
    "fact": ("fact", "facts"),
    "history": ("history entry", "history entries"),
}


class FileStatus(NamedTuple):
    file: str
    chars: int
    bytes: int
    quota: int
    entries: int


class LibraryStatus(NamedTuple):
    entries: int
    chars: int
    max_entries: int


class Status(NamedTuple):
    layer: str
    chars: int
    bytes: int
    max_chars: int
    max_bytes: int
    target_chars: int
    entries: int
    files: list[FileStatus]
    pages: int
    library: LibraryStatus | None

    def as_json(self) -> dict[str, object]:
        files, library = [file._asdict() for file in self.files], self.library
        return {**self._asdict(), "files": files, "library": library and library._asdict()}


def status(snapshot: Snapshot) -> Status:
    core, limits, layer = snapshot.core, snapshot.config.limits, snapshot.layer
    files = []
    for name, document in core.documents.items():
        entries = len(document.entries)
        files.append(FileStatus(layer.display(name), *core.sizes[name], QUOTAS[name], entries))
    return Status(
        layer.name,
        *core.size,
        *limits.ceiling,
        limits.target_chars,
        len(snapshot.catalogue.ids),
        files,
        len(snapshot.page_files),
        _library(snapshot) if snapshot.has_library else None,
    )


def holdings(snapshot: Snapshot) -> list[str]:
    """Count the active entries by kind, such as "2 open bugs", and then all the others."""
    cards = snapshot.catalogue.cards
    active = Counter(card.kind for card in cards if card.status == "active")
    parts = []
    for kind, names in _KIND_NAMES.items():
        if active[kind]:
            parts.append(count(active[kind], *names))
        if kind == "constraint" and parts:
            bans = len(snapshot.catalogue.enforced())
            if bans:
                parts[-1] += f" ({bans:,} with a ban)"
    rest = len(cards) - active.total()
    if rest:
        parts.append(f"{rest:,} finished or retired")
    return parts


def unread_memory(snapshot: Snapshot) -> list[Finding]:
    """Return a notice, with its path from the root, for each unread part of a layer on disk."""
    layer, root = snapshot.layer, snapshot.layer.git.directory
    findings = snapshot.placed([*not_checked_out(layer), *library_off(snapshot)])
    if not layer.is_committed:
        return findings
    for memory in shared_memories(snapshot):
        findings += memory.as_one_notice(faults=[])
    if find_root(root) is None:
        return findings
    findings += _empty_submodules(root)
    try:
        ignored, nested = begin_ignored_memory(layer.git), begin_nested_memory(layer.git)
        findings += [*_ignored(snapshot, ignored()), *_nested(root, nested())]
        findings += _in_first_worktree(root)
    except GitError as error:  # what can be read without git is still told
        if snapshot.is_started:
            message = f"memory may go unread or unenforced, since {error.message}"
            findings.append(Finding("git-failed", FOLDER, 1, message, error.hint))
    return findings


def library_off(snapshot: Snapshot) -> Iterator[Finding]:
    unread = unread_entries(snapshot)
    if unread:
        message = f"the library is off, so no agent gets its {count_entries(unread)}"
        remedy = turn_library_on(snapshot.layer)
        yield Finding("unread-library", LIBRARY, 1, message, remedy, amount=unread)


def unread_entries(snapshot: Snapshot) -> int:
    """Count the entries in a library that is off.

    The folder may be another tool's, so nothing else is done with it.
    """
    if snapshot.reads(LIBRARY) or not snapshot.source.names(LIBRARY):
        return 0
    scratch = Snapshot(snapshot.layer, snapshot.source)  # what it cannot read is no finding
    return len(scratch.catalogue_of([], with_library=True).ids)


def memory_among(paths: list[str]) -> list[str]:
    """Keep the paths under `.ai/` that we read. Other tools keep files there too."""
    kept = []
    for path in paths:
        name = path.removeprefix(f"{FOLDER}/")
        is_shared = name.startswith(f"{SHARED}/") and name.endswith(("/", ".md"))
        if is_shared or is_guarded(name) or name in ("", f"{LIBRARY}/"):  # a repository ends in /
            kept.append(path)
    return kept


def _empty_submodules(root: str) -> Iterator[Finding]:
    for path in submodule_paths(root):
        is_ours = f"{path}/".startswith((f"{LIBRARY_PATH}/", f"{FOLDER}/{PAGES}/"))
        if (is_ours or path == FOLDER) and not os.path.exists(os.path.join(root, path, ".git")):
            message = f"{path}/ is neither told nor enforced: the submodule is not checked out"
            remedy = f"run `git submodule update --init {shell_word(f':/{path}')}`"
            yield Finding("not-checked-out", path, 1, message, remedy)


def _in_first_worktree(root: str) -> Iterator[Finding]:
    """A memory that git ignores does not come along into a new worktree."""
    first, name = os.path.split(common_directory(root))
    if name != ".git" or holds_memory(os.path.join(root, FOLDER)):
        return
    theirs = os.path.join(first, FOLDER)
    if holds_memory(theirs):
        from git_pmem.git.history import files_checked_out  # seldom needed

        if not files_checked_out(Git(first, "--git-dir=.git"), [FOLDER]):
            message = f"{theirs} is neither told nor enforced in this worktree: git ignores it"
            remedy = "copy it here, or move its entries to the private layer, which worktrees share"
            yield Finding("ignored-memory", FOLDER, 1, message, remedy)


def _ignored(project: Snapshot, paths: list[str]) -> Iterator[Finding]:
    paths = memory_among(paths)
    if not project.reads(LIBRARY):
        paths = [path for path in paths if not path.startswith(f"{LIBRARY_PATH}/")]
    if paths:
        message = f"git ignores {some_of(paths, 2)}, so what is there holds in this checkout alone"
        yield Finding("ignored-memory", paths[0], 1, message)


def _nested(root: str, paths: list[str]) -> Iterator[Finding]:
    packages: set[str] = set()
    for path in paths:
        package, _, name = path.rpartition(f"/{FOLDER}/")
        if package in packages or path.startswith(f"{FOLDER}/") or not holds_entries(name):
            continue
        if parse(text_on_disk(root, path) or "").entries:
            packages.add(package)
    for package in map(one_line, sorted(packages)):
        folder = f"{package}/{FOLDER}"
        message = f"{folder}/ is neither told nor enforced: only the root's {FOLDER}/ is read"
        remedy = f"move its entries there, and give each a path in {package}/"
        yield Finding("nested-memory", folder, 1, message, remedy)


def _library(snapshot: Snapshot) -> LibraryStatus:
    from git_pmem.store.gate import library_count  # the start text needs no gate

    chars = sum(chars for _, chars in snapshot.catalogue.library_sizes())
    return LibraryStatus(library_count(snapshot), chars, snapshot.config[MAX_ENTRIES])
