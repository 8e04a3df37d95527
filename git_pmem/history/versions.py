"""The earlier versions of entries and pages: in git, and in the records of local writes."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import lru_cache
from heapq import merge
from typing import NamedTuple

from git_pmem.edit.tidy import PROMOTE
from git_pmem.edit.write import read_only_error
from git_pmem.entry.collection import Difference, Located, differences_by_copy, located_in
from git_pmem.entry.entry import Entry, blob_id
from git_pmem.entry.hints import command
from git_pmem.entry.layout import FILES, FOLDER, PAGES, SOUL, holds_entries, is_page
from git_pmem.entry.pages import page_name
from git_pmem.entry.parse import parse
from git_pmem.errors import PmemError, UnknownIdError, UnreadableFileError
from git_pmem.git.history import Commit, commits_touching
from git_pmem.git.objects import find_commit, open_objects
from git_pmem.git.tracked import Blob
from git_pmem.history.log import cached_by_tip, events
from git_pmem.store.entries import Catalogue
from git_pmem.store.journal import Journal, Write
from git_pmem.store.layers import Layer
from git_pmem.store.snapshot import Snapshot, every_layer
from git_pmem.store.workspace import Workspace


class Subject(NamedTuple):
    """An entry by its id, or a page or `SOUL.md` by its file."""

    name: str
    is_entry: bool


class Version(NamedTuple):
    file: str
    text: str
    entry: Entry | None = None

    @property
    def subject(self) -> Subject:
        return Subject(self.entry.id if self.entry else self.file, self.entry is not None)

    @property
    def hash(self) -> str:
        if self.entry:
            return self.entry.hash
        return blob_id(self.text.encode())


class Step(NamedTuple):
    time: datetime
    source: str  # a commit's author, or what a local write was
    commit: str | None
    old: Version | None
    new: Version | None
    command: str = ""  # of a local write; of an undo, that of the write which it took back
    subject: str = ""  # what that was aimed at
    is_undo: bool = False

    @property
    def latest(self) -> Version:
        version = self.new or self.old
        assert version
        return version

    @property
    def change(self) -> tuple[Version | None, Version | None]:
        return self.old, self.new

    @property
    def undoes_promotion(self) -> bool:
        return self.is_undo and self.command == PROMOTE

    def is_by(self, command: str) -> bool:
        """Whether it is a write on this machine, made by that command."""
        return self.command == command and not self.is_undo


class Past(NamedTuple):
    """The history of one entry or page, the newest step first."""

    local: list[Step]
    committed: list[Step]

    def last_version(self) -> Version:
        """Return the version that last stood in the layer, so far as git and the local records can
        tell.
        """
        steps = self.committed if self._is_git_ahead() else self.local
        return steps[0].latest

    def steps(self) -> list[Step]:
        """Return all steps, without the local writes that a commit shows just the same."""
        shown = {step.change for step in self.committed}
        local = [step for step in self.local if step.change not in shown]
        if self.local and self.local[0].change in shown and not self._is_git_ahead():
            local.insert(0, self.local[0])  # it only repeats what an earlier commit did
        return list(merge(local, self.committed, key=lambda step: step.time, reverse=True))

    def _is_git_ahead(self) -> bool:
        """Whether git has seen the newest local write, or something later.

        An entry can return to an earlier text, so it is not enough that git knows the text.
        """
        if not self.local or not self.committed:
            return not self.local
        write, commit = self.local[0], self.committed[0]
        second = write.time.replace(microsecond=0)  # git's times are no finer
        written = [s for s in self.local if s.time >= second and s.change == write.change]
        committed = [s for s in self.committed if s.time >= second and s.change == write.change]
        if len(committed) >= len(written):
            return True
        # A version that was staged before the write can be committed after it.
        earlier = {step.old for step in self.local}.union(step.new for step in self.local[1:])
        for step in self.committed:
            is_later = step.new and step.time > write.time
            if is_later and (step.new == write.new or step.new not in earlier):
                return True
        if write.old and write.new and not commit.new and commit.time >= second:
            # The commit removed it, unless it holds only the half of a move that git tracked.
            return commit.latest.file == write.new.file
        return False


class Removal(NamedTuple):
    layer: str
    version: Version
    step: Step  # the last that is known
    is_copy: bool = False  # a further entry of the same id, which went with the first


def version_of(located: Located) -> Version:
    return Version(located.file, located.entry.text, located.entry)


def pasts(
    workspace: Workspace, layer: Layer, *, on_any_branch: bool = False
) -> dict[Subject, Past]:
    """The history of each entry and page on this branch."""
    is_in_git = workspace.is_checkout and layer.is_committed
    tip = find_commit(workspace.git, "HEAD") if is_in_git else None
    journal = Journal(layer)
    here = ("", journal.branch())
    found: dict[Subject, Past] = {}
    for record in journal.all_writes():
        if on_any_branch or record.branch in here:
            for step in local_steps(record):
                found.setdefault(step.latest.subject, Past([], [])).local.append(step)
    if tip:
        for step in _committed_steps(workspace, tip):
            found.setdefault(step.latest.subject, Past([], [])).committed.append(step)
    kept = {}
    for subject, past in found.items():
        past = _without_undone_promotions(past)
        if past.local or past.committed:
            kept[subject] = past
    return kept


def _without_undone_promotions(past: Past) -> Past:
    """Leave out the steps of a promotion that was undone.

    An entry whose promotion was undone belongs to the layer that it came from.
    """
    withdrawn = [step for step in past.local if not step.new and step.undoes_promotion]
    if not withdrawn:
        return past
    local, committed = [step for step in past.local if step not in withdrawn], past.committed
    if past.local[0] in withdrawn:
        versions = {step.old for step in withdrawn}
        committed = [step for step in committed if step.latest not in versions]
    return Past(local, committed)


def past_of(workspace: Workspace, layer_name: str, subject: Subject) -> Past:
    return pasts(workspace, workspace.layer(layer_name)).get(subject, Past([], []))


def removals(workspace: Workspace) -> list[Removal]:
    """What any layer had and has no more, the newest first."""
    found: list[Removal] = []
    in_project: set[Subject] = set()
    for now in every_layer(workspace):
        known, stored = pasts(workspace, now.layer), stored_entries(now)
        if now.layer.is_committed:
            in_project = {*known, *(Subject(entry_id, True) for entry_id in stored.ids)}
        for subject, past in known.items():
            is_here = stored.mentions if subject.is_entry else now.exists
            if is_here(subject.name):
                continue
            last, *earlier = past.steps()
            if now.layer.is_private and last.is_by(PROMOTE) and subject in in_project:
                continue  # it moved
            found.append(Removal(now.layer.name, past.last_version(), last))
            for step in earlier:
                is_same_change = (step.time, step.source) == (last.time, last.source)
                if not step.new and is_same_change and step.commit == last.commit:
                    found.append(Removal(now.layer.name, step.latest, step, is_copy=True))
    return sorted(found, key=lambda each: each.step.time, reverse=True)


def stored_entries(now: Snapshot) -> Catalogue:
    """Return all of a layer's entries, even those in a library that is turned off."""
    if now.has_library:
        return now.catalogue
    return now.catalogue_of(FILES, with_library=True)


def local_steps(record: Write) -> list[Step]:
    """Return what one write did to each entry and page."""
    before: list[Located] = []
    after: list[Located] = []
    for file in record.after:
        before += _entries(file, record.before[file])
        after += _entries(file, record.after[file])
    changes = [_versions(difference) for difference in differences_by_copy(before, after)]
    for file, new in record.after.items():
        old = record.before[file]
        if (is_page(file) or file == SOUL) and (old or new):
            changes.append(
                (Version(file, old) if old else None, Version(file, new) if new else None)
            )
    time = datetime.fromtimestamp(record.time / 1e9, UTC)
    command, subject, *_ = record.action
    is_undo = bool(record.undoes)
    steps = []
    for change in changes:
        steps.append(Step(time, record.description, None, *change, command, subject, is_undo))
    return steps


def _versions(difference: Difference) -> tuple[Version | None, Version | None]:
    old, new = difference
    return version_of(old) if old else None, version_of(new) if new else None


@lru_cache(50_000)  # each record has much the same files as the one before
def _entries(file: str, text: str | None) -> list[Located]:
    if text and holds_entries(file):
        return located_in({file: parse(text)})
    return []


@cached_by_tip
def _committed_steps(workspace: Workspace, tip: str) -> list[Step]:
    steps = [_step(commit, *_versions(difference)) for commit, difference in events(workspace, tip)]
    return [*steps, *_page_steps(workspace, tip)]


def _page_steps(workspace: Workspace, tip: str) -> Iterator[Step]:
    with open_objects(workspace.git, walks_history=True) as objects:

        @lru_cache(256)
        def version(file: str, blob: Blob | None) -> Version | None:
            if not blob or not blob.is_regular or not is_page(file):
                return None
            try:
                return Version(file, objects.blob(blob.oid).decode())
            except (UnreadableFileError, UnicodeDecodeError):
                return None  # as every reader saw it then

        for commit in commits_touching(workspace.git, tip, [f"{FOLDER}/{PAGES}"]):
            for path, before, after, _ in commit.touches:
                file = path.removeprefix(f"{FOLDER}/")
                old, new = version(file, before[0]), version(file, after)
                if old != new:
                    yield _step(commit, old, new)


def _step(commit: Commit, old: Version | None, new: Version | None) -> Step:
    return Step(commit.time, commit.author, commit.id, old, new)


def explain_unknown_id(
    workspace: Workspace,
    error: UnknownIdError,
    asked: str,
    way_to: Callable[[Layer], str],
    *,
    is_change: bool = True,
) -> PmemError:
    """The error for an id that the asked layer lacks, with where else it is or was.

    `way_to` says how the reader, who may have a shell or only the tool, reaches another layer.
    """
    for snapshot in every_layer(workspace):
        owner = snapshot.layer
        if owner.name != asked and error.entry_id in snapshot.catalogue:
            if owner.is_read_only and is_change:
                return read_only_error(error.entry_id, owner)
            hint = f"the {owner.name} layer has that id; to reach it, {way_to(owner)}"
            return PmemError(error.message, hint)
    return PmemError(error.message, _other_meaning(workspace, error.entry_id) or error.hint)


def _other_meaning(workspace: Workspace, name: str) -> str:
    """A hint, if it is a page's name or was lately forgotten. Git's history is too slow to ask."""
    for now in every_layer(workspace):
        layer = now.layer
        if name in map(page_name, now.page_files):
            return f"that is a page, which `{command('page read', name, layer=layer)}` shows"
        if _was_removed(layer, Subject(name, is_entry=True)):
            restore = command("restore", name, layer=layer)
            return f"it was removed from the {layer.name} layer; run `{restore}`"
    return ""


def _was_removed(layer: Layer, subject: Subject) -> bool:
    for record in Journal(layer).all_writes():
        if not record.removes:
            continue
        for step in local_steps(record):
            if step.latest.subject == subject and not step.new and not step.undoes_promotion:
                return True
    return False
