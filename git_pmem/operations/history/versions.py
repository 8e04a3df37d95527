"""The earlier versions of entries and pages: in git, and in the records of local writes."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from heapq import merge
from itertools import takewhile
from typing import NamedTuple

from git_pmem.errors import UnreadableFileError
from git_pmem.memory.collection import Located, located_in
from git_pmem.memory.difference import differences_by_copy
from git_pmem.memory.entry import Entry, blob_id
from git_pmem.memory.layout import FOLDER, PAGES, SOUL, holds_entries, is_page
from git_pmem.memory.syntax.parser import parse
from git_pmem.operations.history.log import events
from git_pmem.operations.history.revisions import cached_by_tip
from git_pmem.repo.history import Commit, commits_touching
from git_pmem.repo.objects import find_commit, open_objects
from git_pmem.repo.tracked import Blob
from git_pmem.store.journal import Journal, Write
from git_pmem.store.layer import PRIVATE, Layer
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
        return self.entry.hash if self.entry else blob_id(self.text.encode())


class Step(NamedTuple):
    time: datetime
    source: str  # a commit's author, or what a local write was
    commit: str | None
    old: Version | None
    new: Version | None

    @property
    def latest(self) -> Version:
        version = self.new or self.old
        assert version
        return version


class Past(NamedTuple):
    """Of one entry or page, the newest first."""

    local: list[Step]
    committed: list[Step]

    def versions(self) -> list[Version]:
        """Local writes count as newer only as far as git has not seen them."""
        local, committed = self
        if committed and not committed[0].new and local and local[0].old and local[0].new:
            local = []  # an update that a later commit's removal has overtaken
        in_git = _states(committed)
        return [*takewhile(lambda version: version not in in_git, _states(local)), *in_git]

    def steps(self) -> list[Step]:
        """Without the local writes that a commit shows just the same."""
        shown = {(step.old, step.new) for step in self.committed}
        local = (step for step in self.local if (step.old, step.new) not in shown)
        return list(merge(local, self.committed, key=lambda step: step.time, reverse=True))


class Removal(NamedTuple):
    layer: str
    version: Version
    step: Step  # the last that is known
    is_copy: bool = False  # a further entry of the same id, which went with the first


def version_of(located: Located) -> Version:
    return Version(located.file, located.entry.text, located.entry)


def pasts(workspace: Workspace, layer: Layer) -> dict[Subject, Past]:
    is_in_git = workspace.is_checkout and layer.is_committed
    tip = find_commit(workspace.git, "HEAD") if is_in_git else None
    local = (step for record in Journal(layer).all_writes() for step in local_steps(record))
    found: dict[Subject, Past] = {}
    for source, steps in enumerate((local, _committed_steps(workspace, tip) if tip else ())):
        for step in steps:
            found.setdefault(step.latest.subject, Past([], []))[source].append(step)
    return found


def past_of(workspace: Workspace, layer_name: str, subject: Subject) -> Past:
    return pasts(workspace, workspace.layer(layer_name)).get(subject, Past([], []))


def removals(workspace: Workspace) -> list[Removal]:
    """What any layer had and has no more, the newest first."""
    found, snapshots = [], every_layer(workspace)
    for now in snapshots:
        owners = [now, snapshots[0]] if now.layer.kind is PRIVATE else [now]  # it may have moved
        for subject, past in pasts(workspace, now.layer).items():
            if not _is_in(owners, subject):
                last, *earlier = past.steps()
                found.append(Removal(now.layer.name, past.versions()[0], last))
                copies = (each for each in earlier if not each.new and each[:3] == last[:3])
                found += [Removal(now.layer.name, each.latest, each, True) for each in copies]
    return sorted(found, key=lambda each: each.step.time, reverse=True)


def _is_in(owners: Sequence[Snapshot], subject: Subject) -> bool:
    if subject.is_entry:
        return any(each.catalogue.mentions(subject.name) for each in owners)
    return owners[0].exists(subject.name)


def _states(steps: list[Step]) -> list[Version]:
    return [version for step in steps for version in (step.new, step.old) if version]


def local_steps(record: Write) -> Iterator[Step]:
    origin = datetime.fromtimestamp(record.time / 1e9, UTC), record.description, None
    states = (record.before, record.after)
    old, new = ([each for item in texts.items() for each in _entries(*item)] for texts in states)
    for difference in differences_by_copy(old, new):
        yield Step(*origin, *(each and version_of(each) for each in difference))
    for file in (name for name in record.after if is_page(name) or name == SOUL):
        if any(texts := [state[file] for state in states]):
            yield Step(*origin, *(Version(file, text) if text else None for text in texts))


@lru_cache(50_000)  # each record has much the same files as the one before
def _entries(file: str, text: str | None) -> list[Located]:
    return located_in({file: parse(text)}) if text and holds_entries(file) else []


@cached_by_tip
def _committed_steps(workspace: Workspace, tip: str) -> list[Step]:
    entries = [
        _step(commit, *(each and version_of(each) for each in difference))
        for commit, difference in events(workspace, tip)
    ]
    return [*entries, *_page_steps(workspace, tip)]


def _page_steps(workspace: Workspace, tip: str) -> Iterator[Step]:
    with open_objects(workspace.git) as objects:

        @lru_cache(256)
        def version(file: str, blob: Blob | None) -> Version | None:
            try:
                is_text = blob and blob.is_regular and is_page(file)
                return Version(file, objects.blob(blob.oid).decode()) if blob and is_text else None
            except (UnreadableFileError, UnicodeDecodeError):
                return None  # as every reader saw it then

        for commit in commits_touching(workspace.git, tip, [f"{FOLDER}/{PAGES}"]):
            for path, before, after, _ in commit.touches:
                old, new = (version(path.removeprefix(f"{FOLDER}/"), b) for b in (before[0], after))
                if old != new:
                    yield _step(commit, old, new)


def _step(commit: Commit, old: Version | None, new: Version | None) -> Step:
    return Step(commit.time, commit.author, commit.id, old, new)
