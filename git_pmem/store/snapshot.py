"""A layer at one moment: on disk, in the index or in a commit."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from git_pmem.entry.collection import Core
from git_pmem.entry.entry import Entry
from git_pmem.entry.hints import for_layer
from git_pmem.entry.layout import (
    CONFIG,
    FILES,
    FOLDER,
    LIBRARY,
    LOCAL,
    MAX_DEPTH,
    PAGES,
    PENDING,
    SHARED,
    SOUL,
    is_fit_name,
    is_guarded,
    is_library_file,
    is_page,
    symlink_error,
)
from git_pmem.entry.parse import Document, first_conflict, parse
from git_pmem.entry.text import count
from git_pmem.errors import PmemError, UnreadableFileError
from git_pmem.git.discover import is_sparse
from git_pmem.git.tracked import NO_FILES
from git_pmem.rules.findings import ERROR, Finding
from git_pmem.store.batch import Batch, Segment
from git_pmem.store.entries import Catalogue
from git_pmem.store.folder import Source
from git_pmem.store.layers import LAYERS, LIBRARY_OFF, Layer, shared_layers
from git_pmem.store.settings import HAS_LIBRARY, PERSONAL, TEAM, Setting, Settings, TeamConfig
from git_pmem.store.workspace import Workspace

if TYPE_CHECKING:
    from git_pmem.store.index import Index

# A living process meets the same texts at each event. What they parse to depends on nothing else.
_MAX_KEPT_CHARS = 32_000
_parse_again = lru_cache(128)(parse)


@lru_cache(12)
def _batch_again(texts: tuple[tuple[str, str], ...]) -> Batch:
    return Batch({name: _parse_again(text) for name, text in texts})


class Snapshot:
    """The files and entries of one layer at one moment.

    Each file is read once, on first use. A missing or unreadable one is empty. Readers take no
    lock. What a write replaces meanwhile is taken from that write's record.
    """

    def __init__(self, layer: Layer, source: Source | None = None) -> None:
        self.layer = layer
        source = source or layer.pinned
        self.source = NO_FILES if layer.absence else source or layer.folder
        self.texts: dict[str, str | None] = {}  # None where the file is missing
        self.unreadable: dict[str, Finding] = {}
        self._documents: dict[str, Document] = {}
        self._stored: Snapshot | None = None  # the one that this is a change to
        self._changed: frozenset[str] = frozenset()
        self.has_unfinished_write = False
        # Every write changes the time of `.local/`, before its first file and after its last.
        self._moment = layer.folder.modified(LOCAL) if source is None else None
        self._caught_up_to = self._moment
        if source is None and layer.folder.modified(PENDING):
            from git_pmem.store.journal import Journal  # seldom needed

            texts, self.has_unfinished_write = Journal(layer).under_way()
            self._override(texts)

    def keep(self, names: Iterable[str]) -> None:
        """Go on answering with these files as they were read, though the disk will change."""
        self._changed = self._changed.union(names)
        self._moment = None  # the writer's own change needs no looking up

    def text(self, name: str) -> str:
        if name not in self.texts and name not in self.unreadable:
            self._load(name)
        return self.texts.get(name) or ""

    def document(self, name: str) -> Document:
        if name not in self._documents:
            text = self.text(name)
            is_small = len(text) <= _MAX_KEPT_CHARS
            self._documents[name] = _parse_again(text) if is_small else parse(text)
        return self._documents[name]

    def exists(self, name: str) -> bool:
        self.text(name)
        return self.texts.get(name, "") is not None

    @property
    def is_started(self) -> bool:
        """Whether anyone keeps memory here."""
        names = (*FILES, SOUL) if self.layer.is_everywhere else FILES
        return any(map(self.exists, names)) or bool(self.page_files) or self.has_library

    @cached_property
    def page_files(self) -> list[str]:
        names = set(self.source.names(PAGES))
        self._apply_concurrent_writes()
        names.update(self.texts)
        pages, foreign = [], []
        for name in names:
            if is_page(name):
                if self.texts.get(name, "") is not None:
                    pages.append(name)
            elif name not in self.texts and not self.source.is_link(name):
                foreign.append(name)
        self._note_foreign_files(foreign)
        return sorted(pages)

    @cached_property
    def core(self) -> Core:
        return Core({name: self.document(name) for name in FILES})

    @property
    def has_library(self) -> bool:
        return self.config[HAS_LIBRARY]

    def reads(self, name: str) -> bool:
        """Whether what is in this file or folder counts as memory."""
        return self.has_library or name.partition("/")[0] not in (LIBRARY, SHARED)

    @cached_property
    def catalogue(self) -> Catalogue:
        return self.catalogue_of(FILES, with_library=self.has_library)

    def catalogue_of(self, files: Iterable[str], *, with_library: bool) -> Catalogue:
        segments = [self._segment_of(files)]
        if with_library:
            unsaved = self.index.unindexed
            self._apply_concurrent_writes()  # after the library was listed
            changed = frozenset(filter(is_library_file, self._changed))
            unindexed = filter(self.exists, sorted({*unsaved, *changed}))
            segments.append(self._segment_of(unindexed))
            replaced = {name for name in changed if name in self.index.stamps}
            segments += [each.without_files(replaced) for each in self.index.saved]
            self._note_foreign_files(self.index.foreign_files)
        return Catalogue(segments, self.document)

    def _segment_of(self, files: Iterable[str]) -> Segment:
        texts = tuple((name, self.text(name)) for name in files)
        if sum(len(text) for _, text in texts) <= _MAX_KEPT_CHARS:
            return Segment(_batch_again(texts))
        return Segment(Batch({name: self.document(name) for name, _ in texts}))

    @cached_property
    def index(self) -> "Index":
        from git_pmem.store.index import Index  # only a library needs it

        def read(names: list[str]) -> dict[str, Document]:
            scratch = Snapshot(self.layer, self.source)  # or this one would keep every text
            documents = {name: scratch.document(name) for name in names}
            return {name: documents[name] for name in names if scratch.texts.get(name) is not None}

        if self._stored:
            return self._stored.index
        return Index(self.layer.folder, self.source, read)

    @property
    def is_partly_read(self) -> bool:
        """Whether a hook has left part of the library for later events to index."""
        return self.has_library and self.index.is_partial

    @cached_property
    def config(self) -> TeamConfig:
        return TeamConfig(self.layer.git, self.text(CONFIG), self.layer.kind.defaults)

    def settings_for(self, setting: Setting[Any]) -> Settings:
        """Return the settings that decide a value: a person's own come before the team's."""
        is_own = setting.scope == PERSONAL and self.layer.personal().is_set(setting)
        if is_own or TEAM not in setting.scopes:
            return self.layer.personal()
        return self.config

    def skipped(self) -> list[Finding]:
        """Return the findings for what could not be read."""
        problems = self.catalogue.problems  # first, since reading the files fills `unreadable`
        findings = [*self.config.findings, *self.unreadable.values()]
        for name, problem in problems:
            findings.append(Finding(problem.rule, name, problem.line, problem.message))
        errors = [finding for finding in findings if finding.severity == ERROR]
        if self.layer.is_read_only:
            return self.as_one_notice(errors)
        is_on_disk = self.source is self.layer.folder
        return self.placed([*errors, *(not_checked_out(self.layer) if is_on_disk else ())])

    def as_one_notice(self, faults: Sequence[Finding]) -> list[Finding]:
        """Sum up a shared memory's faults in one notice.

        They are not ours to mend, so they fail nothing.
        """
        layer = self.layer
        if layer.absence:
            message = f"{layer.name} is neither told nor enforced: {layer.absence.reason}"
            return [Finding("shared-memory", layer.display(""), 1, message, layer.absence.hint)]
        if layer.lag:
            message = f"{layer.name} {layer.lag.reason}"
            return [Finding("shared-memory", layer.display(""), 1, message, layer.lag.hint)]
        if not faults:
            return []
        first = faults[0]
        message = f"{layer.name} has {count(len(faults), 'fault')}: {first.message}"
        hint = f"{layer.where_to_change()}; `git pmem check{layer.flag}` says more"
        if first.rule == "newer-format":
            hint = first.hint
        return [Finding("shared-memory", layer.display(first.file), first.line, message, hint)]

    def placed(self, findings: Iterable[Finding]) -> list[Finding]:
        """`findings` with paths that a user can open, and commands that reach this layer."""
        placed = []
        for finding in findings:
            file = self.layer.display(finding.file)
            remedy = for_layer(finding.hint, self.layer)
            placed.append(finding._replace(file=file, remedy=remedy))
        return placed

    def refuse(self, findings: Iterable[Finding]) -> None:
        """Raise the first error among `findings`."""
        for finding in self.placed(findings):
            if finding.severity == ERROR:
                raise PmemError(f"{finding.place}: {finding.message}", finding.hint)

    def with_changes(
        self, texts: Mapping[str, str | None], documents: Mapping[str, Document] = {}
    ) -> "Snapshot":
        """What would be there after a write. `documents` spares parsing them again."""
        after = Snapshot(self.layer, self.source)
        after.texts = self.texts | dict(texts)
        after._stored, after._changed = self._stored or self, self._changed.union(texts)
        after._documents = {name: d for name, d in self._documents.items() if name not in texts}
        after._documents.update(documents)
        if CONFIG not in texts:
            after.config = self.config
        return after

    def _apply_concurrent_writes(self) -> None:
        """Undo, for this snapshot, any write that has begun since it was taken.

        Call it after each look at the disk.
        """
        if self._moment is None:
            return
        latest = self.layer.folder.modified(LOCAL)
        if latest != self._caught_up_to:
            from git_pmem.store.journal import Journal  # seldom needed

            self._caught_up_to = latest
            self._override(Journal(self.layer).overwritten_since(self._moment))

    def _override(self, texts: Mapping[str, str | None]) -> None:
        """Answer with these in place of what is on disk, unless they have been read already."""
        for name, text in texts.items():
            self.texts.setdefault(name, text)
        self._changed = self._changed.union(texts)

    def _load(self, name: str) -> None:
        try:
            content = self.source.read(name)
            self._apply_concurrent_writes()
            if name in self.texts:
                return
            text = None if content is None else content.decode()
            line = first_conflict(text) if text and (is_page(name) or name == SOUL) else 0
            if line:
                message = "a merge conflict is not resolved"
                self.unreadable[name] = Finding("conflict-markers", name, line, message)
            else:
                self.texts[name] = text
        except UnreadableFileError as error:
            self._note_unreadable(name, error)
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            self.unreadable[name] = Finding("not-utf8", name, line, "the file is not UTF-8")

    def _note_foreign_files(self, names: Iterable[str]) -> None:
        """Files in our folders that we do not read, though they may hold pages or entries."""
        for name in names:
            if any(part.startswith(".") for part in name.split("/")):
                continue
            if name.count("/") >= MAX_DEPTH:
                name = "/".join(name.split("/")[: MAX_DEPTH + 1])
                message = f"folders go more than {MAX_DEPTH} deep here, and are not read"
                self.unreadable[name] = Finding("bad-name", name, 1, message)
            elif self.source.is_link(name):
                self._note_unreadable(name, symlink_error())
            elif name.lower().endswith(".md") and not is_fit_name(name):
                message = "the file's name is not one line of visible UTF-8 text, so it is not read"
                self.unreadable[name] = Finding("bad-name", name, 1, message)

    def _note_unreadable(self, name: str, error: UnreadableFileError) -> None:
        self.unreadable[name] = Finding(error.rule, name, 1, error.message, error.hint)


def not_checked_out(layer: Layer) -> list[Finding]:
    if not layer.is_committed or not is_sparse(layer.git.directory):
        return []
    from git_pmem.git.history import skipped_by_checkout

    for path in skipped_by_checkout(layer.git, FOLDER):
        name = path.removeprefix(f"{FOLDER}/")
        if is_guarded(name) and not layer.folder.modified(name):
            message = "the sparse checkout leaves out memory, which agents are not told"
            return [Finding("not-checked-out", name, 1, message)]
    return []


def every_layer(workspace: Workspace) -> list[Snapshot]:
    return with_lower_layers(workspace, Snapshot(workspace.project))


def with_lower_layers(workspace: Workspace, first: Snapshot) -> list[Snapshot]:
    if first.layer.is_read_only:
        return [first]
    shared = shared_memories(first) if first.layer.is_committed else []
    later = LAYERS[LAYERS.index(first.layer.kind) + 1 :]
    return [first, *shared, *(Snapshot(workspace.layer(kind.name)) for kind in later)]


def shared_memories(project: Snapshot) -> list[Snapshot]:
    """Return the project's shared memories as checked out, or as pinned if that is newer."""
    layers = shared_layers(project.layer)
    if layers and not project.has_library:
        layers = [layer._replace(absence=LIBRARY_OFF) for layer in layers]
    return [Snapshot(layer) for layer in layers]


def first_with(snapshots: Iterable[Snapshot], entry_id: str) -> Snapshot | None:
    """The layer whose entry of that id hides any others."""
    for snapshot in snapshots:
        if entry_id in snapshot.catalogue:
            return snapshot
    return None


def enforced_constraints(snapshots: Sequence[Snapshot]) -> list[Entry]:
    """The constraints that forbid something, and that no earlier layer hides."""
    constraints = []
    for number, snapshot in enumerate(snapshots):
        marks = "".join(f" [{mark}]" for mark in snapshot.layer.marks)
        for entry in snapshot.catalogue.enforced():
            if not first_with(snapshots[:number], entry.id):
                constraints.append(entry._replace(conclusion=entry.conclusion + marks))
    return constraints


def searched_layers(workspace: Workspace, layer: Layer) -> list[Snapshot]:
    """Return the layers that a search covers: all of them from the project, and any other alone."""
    if layer.is_committed:
        return every_layer(workspace)
    return [Snapshot(layer)]
