"""A layer at one moment: on disk, in the index or in a commit."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Protocol

from git_pmem.errors import PmemError, UnreadableFileError
from git_pmem.memory.collection import Memory
from git_pmem.memory.findings import ERROR, Finding
from git_pmem.memory.layout import CONFIG, FILES, PAGES, SOUL, is_page
from git_pmem.store.layer import Layer
from git_pmem.store.team_config import TeamConfig
from git_pmem.store.workspace import Workspace


class Source(Protocol):
    def read(self, name: str, at_most: int = -1) -> bytes | None: ...

    def names(self, folder: str) -> list[str]: ...


class Snapshot:
    """Each file is read once, on first use. A missing or unreadable one is empty."""

    def __init__(self, layer: Layer, source: Source | None = None) -> None:
        self.layer = layer
        self.source = source or layer.folder
        self.texts: dict[str, str | None] = {}  # None where the file is missing
        self.unreadable: dict[str, Finding] = {}

    def text(self, name: str) -> str:
        if name not in self.texts and name not in self.unreadable:
            self._load(name)
        return self.texts.get(name) or ""

    def exists(self, name: str) -> bool:
        self.text(name)
        return self.texts.get(name, "") is not None

    @property
    def is_started(self) -> bool:
        """Whether anyone keeps memory here."""
        names = (*FILES, SOUL) if self.layer.is_global else FILES
        return any(map(self.exists, names)) or bool(self.page_files)

    @cached_property
    def page_files(self) -> list[str]:
        names = {*self.source.names(PAGES), *self.texts}
        return sorted(n for n in names if is_page(n) and self.texts.get(n, "") is not None)

    @cached_property
    def memory(self) -> Memory:
        return Memory.parse({name: self.text(name) for name in FILES})

    @cached_property
    def config(self) -> TeamConfig:
        return TeamConfig(self.layer.git, self.text(CONFIG), is_global=self.layer.is_global)

    def skipped(self) -> list[Finding]:
        """What a reader has to pass over."""
        problems = [
            Finding(problem.rule, name, problem.line, problem.message)
            for name, document in self.memory.documents.items()
            for problem in document.problems
        ]
        findings = [*self.config.findings, *self.unreadable.values(), *problems]
        return self.placed(finding for finding in findings if finding.severity == ERROR)

    def placed(self, findings: Iterable[Finding]) -> list[Finding]:
        """`findings` with paths that a user can open."""
        return [finding._replace(file=self.layer.display(finding.file)) for finding in findings]

    def refuse(self, findings: Iterable[Finding]) -> None:
        """Raise the first error among `findings`."""
        for finding in self.placed(findings):
            if finding.severity == ERROR:
                raise PmemError(f"{finding.place}: {finding.message}", finding.hint)

    def with_changes(
        self, texts: Mapping[str, str | None], memory: Memory | None = None
    ) -> "Snapshot":
        """What would be there after a write. `memory` spares parsing it again."""
        after = Snapshot(self.layer, self.source)
        after.texts = self.texts | dict(texts)
        if memory is not None:
            after.memory = memory
        if CONFIG not in texts:
            after.config = self.config
        return after

    def _load(self, name: str) -> None:
        try:
            content = self.source.read(name)
            self.texts[name] = None if content is None else content.decode()
        except UnreadableFileError as error:
            self.unreadable[name] = Finding(error.rule, name, 1, error.message, error.hint)
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            self.unreadable[name] = Finding("not-utf8", name, line, "the file is not UTF-8")


def searched_layers(workspace: Workspace, *, only_global: bool) -> list[Snapshot]:
    return [Snapshot(workspace.global_layer)] if only_global else both_layers(workspace)


def both_layers(workspace: Workspace) -> list[Snapshot]:
    project = Snapshot(workspace.project)
    workspace.prepare_personal(meanwhile=lambda: project.memory)
    return [project, Snapshot(workspace.global_layer)]
