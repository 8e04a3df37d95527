"""Entries whose code is gone or has changed since they were last written."""

import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

from git_pmem.memory.capacity.coarsen import is_coarsened
from git_pmem.memory.citations import citations, symbol_word, symbols_of
from git_pmem.memory.collection import Located
from git_pmem.memory.entry import Entry
from git_pmem.memory.mentions import identifiers, mentions, named_files, prose_of
from git_pmem.memory.paths import (
    FileSet,
    covers,
    excluded_paths,
    fixed_part,
    is_exclusion,
    is_glob,
    is_left_out,
    split_path,
    tied_paths,
)
from git_pmem.operations.editing.placing import Placement, placed
from git_pmem.operations.history.log import events
from git_pmem.operations.history.revisions import cached_by_tip
from git_pmem.operations.lookup.missing_paths import Disk
from git_pmem.operations.lookup.truth import Inspector
from git_pmem.repo import history
from git_pmem.repo.code import is_code, text_on_disk, words_in_commit
from git_pmem.repo.discovery import is_sparse
from git_pmem.repo.objects import find_commit
from git_pmem.repo.places import is_link
from git_pmem.store.gate.change import Change, Outcome
from git_pmem.store.gate.transaction import transact
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace


class Stale(NamedTuple):
    id: str
    path: str  # empty where a name is gone
    state: str  # missing, moved, changed or gone
    moved_to: str | None = None
    name: str | None = None  # the symbol or identifier
    needs_review: bool = True  # not where all that is known is that a file changed


def find_stale(workspace: Workspace, snapshot: Snapshot) -> list[Stale]:
    live = [located for located in snapshot.catalogue.everything() if located.entry.is_live]
    tip = find_commit(workspace.git, "HEAD") if workspace.is_checkout else None
    entries = [each.entry for each in live if tied_paths(each.entry) or mentions(each.entry)]
    written = _last_written(workspace, tip, tuple(entries)) if tip and entries else ({}, set())
    stale = _by_path(workspace, tip, entries, *written)
    stale = _by_cited_lines(Inspector(snapshot.layer), live, stale)
    return stale + (_by_name(workspace, live, written[0]) if workspace.is_checkout else [])


def _by_cited_lines(inspector: Inspector, live: list[Located], rows: list[Stale]) -> list[Stale]:
    outdated = {}
    for located in live:
        baselines, entry = inspector.baselines(located), located.entry
        for citation in (each for each in citations(entry) if each.lines):
            if any(mark.is_doubt for mark in inspector.on_citation(entry, citation, baselines)):
                outdated[entry.id, citation.path] = Stale(entry.id, citation.path, "changed")
    for number, row in enumerate(rows):
        if outdated.pop((row.id, row.path), None):
            rows[number] = row._replace(needs_review=True)
    return [*rows, *outdated.values()]


def _by_name(workspace: Workspace, live: list[Located], written_in: dict[str, str]) -> list[Stale]:
    """A symbol that is not in the code; and an identifier or a file that was, and is no more."""
    if is_sparse(workspace.root):
        return []
    entries = [located.entry for located in live]
    symbols = {e.id: {symbol_word(name): name for name in symbols_of(e)} for e in entries}
    named = {e.id: identifiers(prose_of(e)) - symbols[e.id].keys() for e in entries}
    absent = _absent_words(workspace, set().union(*symbols.values(), *named.values()))
    by_commit: dict[str, set[str]] = {}
    for entry_id, commit in written_in.items():
        by_commit.setdefault(commit, set()).update(named[entry_id] & absent)
    were_there = {c: words_in_commit(workspace.git, c, w) for c, w in by_commit.items() if w}

    stale = []
    for entry in entries:
        gone = [name for word, name in symbols[entry.id].items() if word in absent]
        gone += sorted(named[entry.id] & were_there.get(written_in.get(entry.id, ""), set()))
        stale += [Stale(entry.id, "", "gone", name=name) for name in gone]
    return stale + _named_files_gone(workspace, entries, written_in)


def _named_files_gone(
    workspace: Workspace, entries: list[Entry], written_in: dict[str, str]
) -> list[Stale]:
    disk, stale = Disk(workspace.root), []
    files_then = cache(lambda commit: set(history.files_in(workspace.git, commit, ["."])))
    for entry in (entry for entry in entries if entry.id in written_in):
        named = sorted(named_files(prose_of(entry)) - set(tied_paths(entry)))
        lost = (path for path in named if "/" in path and not disk.has(path))
        stale += [
            Stale(entry.id, "", "gone", name=path)
            for path in lost
            if path in files_then(written_in[entry.id])
        ]
    return stale


def _absent_words(workspace: Workspace, words: set[str]) -> set[str]:
    for path in filter(is_code, history.files_checked_out(workspace.git, ["."]) if words else ()):
        words.difference_update(re.findall(r"\w+", text_on_disk(workspace.root, path) or ""))
        if not words:
            break
    return words


def _by_path(
    workspace: Workspace,
    tip: str | None,
    entries: list[Entry],
    written_in: dict[str, str],
    former_paths: set[str],
) -> list[Stale]:
    ties = [(entry.id, path) for entry in entries for path in dict.fromkeys(tied_paths(entry))]
    absent = _absent(workspace, {path for _, path in ties})
    if not ties or tip is None:
        return [Stale(entry_id, path, "missing") for entry_id, path in ties if path in absent]

    tied_ids = {entry_id for entry_id, _ in ties}
    written_in = {key: commit for key, commit in written_in.items() if key in tied_ids}
    folders = {fixed_part(path) for path in [*former_paths, *(path for _, path in ties)]}
    since_then = history.changed_since(workspace.git, set(written_in.values()), tip, folders)
    changed = {commit: FileSet(files) for commit, files in since_then.items()}
    orphans = {entry_id for entry_id, path in ties if path in absent}
    oldest = [commit for key, commit in written_in.items() if key in orphans][-1:]
    since = oldest[0] if orphans and orphans <= written_in.keys() else None
    moves = _moves(history.departures(workspace.git, tip, since)) if orphans else {}

    excluded = {entry.id: excluded_paths(entry) for entry in entries}
    stale = []
    for entry_id, path in ties:
        if path in absent:
            moved_to = _follow(path, moves)
            is_there = moved_to is not None and not _absent(workspace, {moved_to})
            stale.append(
                Stale(entry_id, path, *(("moved", moved_to) if is_there else ("missing",)))
            )
        elif entry_id in written_in:
            files = changed[written_in[entry_id]].covered_by(path)
            if any(not is_left_out(file, excluded[entry_id]) for file in files):
                stale.append(Stale(entry_id, path, "changed", needs_review=False))
    return stale


def follow_renames(workspace: Workspace, stale: Sequence[Stale], *, apply: bool = True) -> Outcome:
    moves = {(each.id, each.path): each.moved_to for each in stale if each.moved_to}

    def followed(entry: Entry, detail: str) -> str:
        if not detail.startswith("path: "):
            return detail
        typed = detail.removeprefix("path: ")
        path, place = split_path(typed)
        if is_exclusion(typed):  # it goes along with the folder that it is in
            for tied in (each for each in tied_paths(entry) if (entry.id, each) in moves):
                old, new = fixed_part(tied), fixed_part(moves[entry.id, tied])
                if path.startswith(f"!{old}/"):
                    return f"path: !{new}{path.removeprefix(f'!{old}')}"
        elif (entry.id, path) in moves:
            return f"path: {moves[entry.id, path]}{place}"
        return detail

    def plan(now: Snapshot) -> Change:
        updates = []
        for entry_id in dict.fromkeys(entry_id for entry_id, _ in moves):
            entry = now.catalogue.require(entry_id).entry
            details = dict.fromkeys(followed(entry, detail) for detail in entry.details)
            updates.append(Placement(entry._replace(details=tuple(details))))
        return placed(now, updates)._replace(may_coarsen=False)

    return transact(workspace.project, "stale --apply", plan, apply=apply)


def _absent(workspace: Workspace, paths: Collection[str]) -> set[str]:
    disk = Disk(workspace.root)
    absent = {path for path in paths if not disk.has(path)}
    folders = {p: os.path.join(workspace.root, p) for p in paths}
    absent |= {p for p, at in folders.items() if _is_empty_folder(at)}  # `git mv` leaves them
    globs = {path for path in paths if is_glob(path)} - absent
    if globs and workspace.is_checkout:  # which the disk alone judges only roughly
        files = FileSet(history.files_checked_out(workspace.git, set(map(fixed_part, globs))))
        absent |= {glob for glob in globs if not any(map(disk.has, files.covered_by(glob)))}
    return absent


def _is_empty_folder(path: str) -> bool:
    return os.path.isdir(path) and not is_link(path) and not os.listdir(path)


@cached_by_tip
def _last_written(
    workspace: Workspace, tip: str, entries: tuple[Entry, ...]
) -> tuple[dict[str, str], set[str]]:
    """The commit for each id whose write is committed, the newest first; and its paths then."""
    waiting, commits, paths = {entry.id: entry for entry in entries}, {}, set()
    for event in events(workspace, tip):
        old, new = event.difference
        entry = waiting.get(event.id)
        if entry is None or new is None or not _says_no_more(entry, new.entry):
            continue
        if old is None or not _says_no_more(new.entry, old.entry):
            commits[waiting.pop(event.id).id] = event.commit.id
            paths.update(tied_paths(new.entry))
        if not waiting:
            break
    return commits, paths


def _says_no_more(entry: Entry, earlier: Entry) -> bool:
    """Moving an entry, coarsening it or following a rename is not writing it."""
    entry, earlier = (
        each._replace(
            details=tuple("path: *" if d.startswith("path: ") else d for d in each.details)
        )
        for each in (entry, earlier)
    )
    return entry == earlier or is_coarsened(earlier, entry)


def _moves(departures: Sequence[history.Touch]) -> dict[str, str | None]:
    """Where each file that left its path ended up; None if it was deleted."""
    ends: dict[str, str | None] = {}
    latest: dict[str, str | None] = {}
    for path, _, _, renamed_to in reversed(departures):
        ends[path] = ends.get(renamed_to, renamed_to) if renamed_to else None
        latest.setdefault(path, ends[path])
    return latest


def _follow(path: str, moves: dict[str, str | None]) -> str | None:
    """A folder, or a glob's, has moved to where most of its files went under their old names."""
    if path in moves:
        return moves[path]
    folder = fixed_part(path)
    votes = Counter(
        new.removesuffix(old[len(folder) :]) if new and new.endswith(old[len(folder) :]) else ""
        for old, new in moves.items()
        if old.startswith(f"{folder}/") and covers(path, old)
    )
    for destination, count in votes.most_common(1):
        if destination and count * 2 > votes.total():
            return destination + path[len(folder) :]
    return None
