"""Bringing back a forgotten entry, a removed page, lost details, or an earlier version."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from git_pmem.errors import PmemError
from git_pmem.memory.capacity.coarsen import is_coarsened
from git_pmem.memory.collection import unknown_id
from git_pmem.memory.entry import Entry
from git_pmem.memory.labels import is_link
from git_pmem.memory.layout import PAGES, SOUL
from git_pmem.memory.pages import page_file, page_name
from git_pmem.memory.text import shell_word
from git_pmem.operations.editing.placing import Placement, placed
from git_pmem.operations.history.log import partial_history
from git_pmem.operations.history.revisions import project_at
from git_pmem.operations.history.versions import Subject, Version, past_of, pasts, version_of
from git_pmem.store.gate.change import Change, Outcome
from git_pmem.store.gate.transaction import transact
from git_pmem.store.layer import Layer
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace


class Source(NamedTuple):
    """What to restore from."""

    versions: Sequence[Version]  # the newest first
    is_chosen: bool = False  # and so replaces the present one
    is_exact: bool = False  # even where only its details differ


def source_for(workspace: Workspace, layer_name: str | None, name: str) -> Source:
    """All that is known of the entry with this id, or else of the page with this name."""
    layer = workspace.layer(layer_name)
    known, now = pasts(workspace, layer), Snapshot(layer)
    files = [*(each.name for each in known if not each.is_entry), *now.page_files]
    for subject in _meanings(name, files):
        if versions := known[subject].versions() if subject in known else _stored(now, subject):
            return Source(versions)
    advice = partial_history(workspace) if workspace.is_checkout and layer.is_committed else None
    names = sorted({page_name(each.name) for each in known}.union(now.catalogue.ids))
    raise unknown_id(name, names, advice or "run `git pmem log`")


def source_in(workspace: Workspace, revision: str, name: str, is_exact: bool) -> Source:
    with project_at(workspace, revision) as then:
        for subject in _meanings(name, then.page_files):
            if versions := _stored(then, subject):
                return Source(versions, is_chosen=True, is_exact=is_exact)
    hint = f"run `git pmem log {shell_word(name)}` or `page log` for the commits that have it"
    raise PmemError(f"{revision} has no entry '{name}', and no such page", hint)


def source_with(workspace: Workspace, layer_name: str, subject: Subject, its_hash: str) -> Source:
    for step in past_of(workspace, layer_name, subject).steps():
        if found := [each for each in (step.new, step.old) if each and each.hash == its_hash]:
            return Source(found[:1], is_chosen=True, is_exact=True)
    raise PmemError("that version is no longer kept", "choose another from the history")


def restore(layer: Layer, source: Source, *, apply: bool) -> Outcome:
    """The date stays as it was: restoring does not make an entry any more recently true."""
    newest = source.versions[0]

    def plan(now: Snapshot) -> Change:
        if newest.entry is None:
            is_wanted = source.is_chosen or not now.exists(newest.file)
            file = (
                page_file(page_name(newest.file), now.page_files) if newest.file != SOUL else SOUL
            )
            return Change(files={file: newest.text} if is_wanted else {})
        current = now.catalogue.find(newest.entry.id)
        entry = _restored(current.entry if current else None, source)
        return placed(now, [Placement(entry, None if current else newest.file)])

    return transact(layer, f"restore {newest.subject.name}", plan, apply=apply)


def _meanings(name: str, files: list[str]) -> list[Subject]:
    meanings = [Subject(name, True), *[Subject(SOUL, False)] * (name.lower() == SOUL.lower())]
    for spelling in (name, name.removeprefix(f"{PAGES}/")):
        with suppress(PmemError):  # no page could have that name
            meanings.append(Subject(page_file(spelling, files), False))
    return meanings


def _stored(state: Snapshot, subject: Subject) -> list[Version]:
    if subject.is_entry:
        return [version_of(found)] if (found := state.catalogue.find(subject.name)) else []
    return [Version(subject.name, text)] if (text := state.text(subject.name)) else []


def _restored(current: Entry | None, source: Source) -> Entry:
    earlier = [version.entry for version in source.versions if version.entry]
    if source.is_exact:
        return earlier[0]
    if current and (not source.is_chosen or current.says_same_as(earlier[0])):
        return _with_details(current, _fuller(current, earlier))
    return _with_details(earlier[0], _coarsened(earlier))


def _fuller(current: Entry, earlier: list[Entry]) -> list[Entry]:
    """The versions that were coarsened. Failing that, the newest that says more."""
    has = set(current.details)
    says_more = [old for old in earlier if any(not is_link(d) for d in set(old.details) - has)]
    return _coarsened([current, *earlier]) or says_more[:1]


def _coarsened(newest_first: list[Entry]) -> list[Entry]:
    return [old for new, old in pairwise(newest_first) if is_coarsened(old, new)]


def _with_details(current: Entry, earlier: Iterable[Entry]) -> Entry:
    details = current.details
    for version in earlier:
        has = set(details)
        regained = (d for d in version.details if d in has or not is_link(d))
        details = tuple(dict.fromkeys([*regained, *details]))
    return current._replace(details=details)
