"""Bringing back an entry, a page or details, and taking back a write."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from git_pmem.edit.placing import Placement, placed
from git_pmem.edit.tidy import PROMOTE
from git_pmem.entry.capacity import folded, is_coarsened, was_due_for
from git_pmem.entry.collection import edited_documents, unknown_id
from git_pmem.entry.entry import Entry, is_link
from git_pmem.entry.hints import (
    SEE_THE_LOG,
    command,
    turn_library_on,
)
from git_pmem.entry.layout import PAGES, SOUL, is_library_file
from git_pmem.entry.pages import page_file, page_name
from git_pmem.entry.reach import bans_of, beyond
from git_pmem.errors import PmemError
from git_pmem.history.log import partial_history, project_at
from git_pmem.history.versions import (
    Past,
    Step,
    Subject,
    Version,
    local_steps,
    past_of,
    pasts,
    stored_entries,
    version_of,
)
from git_pmem.store.disk import today
from git_pmem.store.gate import Change, Outcome
from git_pmem.store.journal import Action, Journal, Write
from git_pmem.store.layers import LAYER_NAMES, PRIVATE, PROJECT, Layer
from git_pmem.store.reviewed import withdraw_step
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.transaction import transact, undo
from git_pmem.store.workspace import Workspace

_MOVE = (PRIVATE.name, PROJECT.name)  # in this order, the entry is back before it leaves


class RestoreSource(NamedTuple):
    """What to restore from."""

    version: Version
    is_chosen: bool = False  # and so replaces the present one
    is_exact: bool = False  # even where only its details differ
    past: Past = Past([], [])  # where to look for lost details


def source_for(workspace: Workspace, layer_name: str | None, name: str) -> RestoreSource:
    """All that is known of the entry with this id, or else of the page with this name."""
    layer = workspace.layer(layer_name)
    # What this branch has never seen may have been written before a switch, and never committed.
    known = pasts(workspace, layer, on_any_branch=True) | pasts(workspace, layer)
    now = Snapshot(layer)
    files = [*(each.name for each in known if not each.is_entry), *now.page_files]
    for subject in _meanings(name, files):
        past = known.get(subject)
        if past:
            return RestoreSource(past.last_version(), past=past)
        version = _stored(now, subject)
        if version:
            return RestoreSource(version)
    advice = f"run `git pmem read{layer.flag}`"  # only committed memory has a log
    if workspace.is_checkout and layer.is_committed:
        advice = partial_history(workspace) or SEE_THE_LOG
    names = sorted({page_name(each.name) for each in known}.union(now.catalogue.ids))
    raise unknown_id(name, names, advice)


def source_in(workspace: Workspace, revision: str, name: str, is_exact: bool) -> RestoreSource:
    with project_at(workspace, revision) as then:
        for subject in _meanings(name, then.page_files):
            version = _stored(then, subject)
            if version:
                return RestoreSource(version, is_chosen=True, is_exact=is_exact)
    hint = f"run `{command('log', name)}` or `page log` for the commits that have it"
    raise PmemError(f"{revision} has no entry '{name}', and no such page", hint)


def source_with(
    workspace: Workspace, layer_name: str, subject: Subject, its_hash: str
) -> RestoreSource:
    for step in past_of(workspace, layer_name, subject).steps():
        for version in (step.new, step.old):
            if version and version.hash == its_hash:
                return RestoreSource(version, is_chosen=True, is_exact=True)
    raise PmemError("that version is no longer kept", "choose another from the history")


def restore(layer: Layer, source: RestoreSource, *, apply: bool) -> Outcome:
    """Bring back an entry, its lost details or a page.

    The date stays as it was: restoring does not make an entry any more recently true.
    """
    newest = source.version

    def plan(now: Snapshot) -> Change:
        if newest.entry is None:
            is_wanted = source.is_chosen or not now.exists(newest.file)
            if newest.file != SOUL:
                file = page_file(page_name(newest.file), now.page_files)
            else:
                file = SOUL
            return Change(files={file: newest.text} if is_wanted else {})
        current = now.catalogue.find(newest.entry.id)
        if current is None:
            return put_back(now, newest.entry, newest.file)
        return placed(now, [Placement(_revised(current.entry, newest.entry, source))])

    return transact(layer, Action("restore", newest.subject.name), plan, apply=apply)


def put_back(now: Snapshot, entry: Entry, file: str) -> Change:
    """Add an entry that the layer lacks, in the file that it had if that can be."""
    if stored_entries(now).mentions(entry.id):
        message = f"'{entry.id}' is still in the library, which is off, so nothing was restored"
        raise PmemError(message, turn_library_on(now.layer))
    if _can_file_in(now, file):
        return Change(edited_documents(now.document, {}, [(file, entry)]), written=[entry.id])
    return placed(now, [Placement(entry, file)])


def _can_file_in(now: Snapshot, file: str) -> bool:
    if not now.has_library or not is_library_file(file):
        return False
    # Two names that differ only in case would be one file on some systems.
    return now.exists(file) or folded(file) not in map(folded, now.index.stamps)


def _meanings(name: str, files: list[str]) -> list[Subject]:
    meanings = [Subject(name, is_entry=True)]
    if name.lower() == SOUL.lower():
        meanings.append(Subject(SOUL, is_entry=False))
    for spelling in (name, name.removeprefix(f"{PAGES}/")):
        with suppress(PmemError):  # no page could have that name
            meanings.append(Subject(page_file(spelling, files), False))
    return meanings


def _stored(state: Snapshot, subject: Subject) -> Version | None:
    if subject.is_entry:
        found = state.catalogue.find(subject.name)
        return version_of(found) if found else None
    text = state.text(subject.name)
    return Version(subject.name, text) if text else None


def _revised(current: Entry, earlier: Entry, source: RestoreSource) -> Entry:
    """What restoring makes of an entry that is still there."""
    if not source.is_chosen:
        return _with_details(current, _fuller_versions(source.past, current))
    if source.is_exact or not current.says_same_as(earlier):
        return earlier
    return _with_details(current, [earlier])


def _fuller_versions(past: Past, current: Entry) -> list[Entry]:
    """Return the earlier versions whose details were lost, without the details that someone has
    deleted since.
    """
    fuller = _rolled_back(past, current)
    deleted: set[str] = set()
    for step in past.steps():
        before, after = step.change
        old = before.entry if before else None
        new = after.entry if after else None
        if old is None or new is None or step.is_undo:
            continue
        if _was_coarsening(past, step, old, new):
            fuller.append(old._replace(details=tuple(d for d in old.details if d not in deleted)))
        else:
            deleted.update(set(old.details) - set(new.details))
    # Coarsening that is not committed yet may have outlived its record.
    last = past.committed[0].new if past.committed else None
    if last and last.entry:
        shared = tuple(detail for detail in current.details if detail in last.entry.details)
        if not deleted and was_due_for(last.entry, current._replace(details=shared), today()):
            fuller.append(last.entry)
    return fuller


def _was_coarsening(past: Past, step: Step, old: Entry, new: Entry) -> bool:
    """Whether a step made room. A write spares the entry that it names, and git tells no reason."""
    day = step.time.astimezone().date().isoformat()
    for write in past.local:
        if write.change == step.change:
            is_aimed = write.subject == old.id and (write.is_by("write") or write.is_by("restore"))
            return not is_aimed and old.date < day and is_coarsened(old, new)
    return was_due_for(old, new, day)


def _rolled_back(past: Past, current: Entry) -> list[Entry]:
    """What the last write made of the entry, if git never saw that and it is as before again."""
    if not past.local:
        return []
    old, new = past.local[0].change
    if old and new and new.entry and old.entry == current and new == past.last_version():
        return [new.entry]
    return []


def _with_details(current: Entry, earlier: Iterable[Entry]) -> Entry:
    details = current.details
    for version in earlier:
        has = set(details)
        regained = [detail for detail in version.details if detail in has or not is_link(detail)]
        if beyond([current._replace(details=(*details, *regained))], [current, version]):
            # Its paths do not come back, and without them its bans would hold somewhere else.
            regained = [each for each in regained if each in has or each not in bans_of(version)]
        details = tuple(dict.fromkeys([*regained, *details]))
    return current._replace(details=details)


def last_written(workspace: Workspace, layer_name: str | None = None) -> list[Layer]:
    """The layers that the newest write changed: that of one layer, or else of any."""
    newest = {}
    for name in LAYER_NAMES:
        record = newest_write(workspace.layer(name))
        if record:
            newest[name] = record
    name = layer_name or max(newest, key=lambda name: newest[name].time, default=PROJECT.name)
    record = newest.get(name)
    is_move = record and name in _MOVE and record.action.command == PROMOTE
    if record and is_move and _can_undo(workspace.project, record.action):
        return [workspace.layer(each) for each in _MOVE]
    return [workspace.layer(name)]


def take_back(layers: Sequence[Layer], *, apply: bool = True) -> tuple[str, list[Outcome]]:
    """Returns what the write was, and the outcome in each layer."""
    if len(layers) == 1:
        record = newest_write(layers[0])
        description, outcome = undo(layers[0], apply=apply)
        if apply and record:
            withdraw_step(layers[0].git.directory, record.time)
        return description, [outcome]
    if apply:
        take_back(layers, apply=False)  # so that a refusal leaves both as they are
    private, project = layers
    own, shared = newest_write(private), newest_write(project)
    if shared is None or shared.action.command != PROMOTE:
        message = "the move is undone in both layers, and the project has a newer write"
        raise PmemError(message, "run `git pmem undo` to take that one back first")
    if own and own.action == shared.action:
        returned = undo(private, apply=apply)[1]
    else:
        returned = _return_to(private, shared, apply=apply)
    description, outcome = undo(project, apply=apply)
    return description, [returned, outcome]


def _return_to(private: Layer, move: Write, *, apply: bool) -> Outcome:
    """Put a promoted entry back in the private layer.

    The private layer has had other writes since the move. Those stay, and this is one more.
    """
    name = move.action.subject
    steps: list[Step] = []
    for record in [*Journal(private).all_writes(), move]:
        if record.action == move.action and not record.undoes:
            steps += local_steps(record)
    left = next(step.latest for step in steps if step.latest.subject.name == name)

    def plan(now: Snapshot) -> Change:
        if left.entry is None or stored_entries(now).mentions(name):
            _refuse_other_entry(now, left)
            return Change()
        return put_back(now, left.entry, left.file)

    return transact(private, Action("restore", name), plan, apply=apply)


def _refuse_other_entry(private: Snapshot, moved: Version) -> None:
    name = moved.subject.name
    if stored_entries(private).require(name).entry != moved.entry:
        message = f"the private layer has another entry '{name}' now, so nothing was undone"
        raise PmemError(message, "run `git pmem undo --private` to take that one back first")


def newest_write(layer: Layer) -> Write | None:
    return next((record for _, record in Journal(layer).undoable()), None)


def _can_undo(layer: Layer, action: Action) -> bool:
    return any(record.action == action for _, record in Journal(layer).undoable())
