"""Judging a memory: on disk, in the index, or in a commit."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache, partial
from typing import NamedTuple

from git_pmem.memory.capacity.plan import TidyStep, tidy_plan
from git_pmem.memory.layout import (
    CONFIG,
    FILES,
    FOLDER,
    LIBRARY,
    LOCAL,
    PAGES,
    PENDING,
    QUOTAS,
    SOUL,
)
from git_pmem.memory.paths import FileSet, fixed_part
from git_pmem.memory.rules import stored as rules
from git_pmem.memory.rules.credentials import redact
from git_pmem.memory.rules.findings import ERROR, SEVERITIES, WARNING, Finding
from git_pmem.memory.size import Limits, Size
from git_pmem.memory.syntax.document import Document
from git_pmem.memory.syntax.markdown import split_lines, verbatim_spans
from git_pmem.memory.text import one_line, shell_word
from git_pmem.operations.checks.code import RelatedEntries
from git_pmem.operations.checks.links import is_known, link_findings
from git_pmem.operations.checks.shared import hidden_by_accident, shared_in
from git_pmem.operations.freshness.disk import Disk
from git_pmem.operations.lookup.unread import library_off, unread_memory
from git_pmem.repo.history import files_in
from git_pmem.repo.objects import ProgramObjects, open_objects, require_commit
from git_pmem.repo.program import Git
from git_pmem.repo.tracked import TrackedFiles
from git_pmem.store.catalogue.catalogue import Catalogue
from git_pmem.store.clock import today
from git_pmem.store.folder import Source
from git_pmem.store.gate.change import too_many_entries
from git_pmem.store.gate.pages import check_pages
from git_pmem.store.snapshot import Snapshot, every_layer, shared_memories
from git_pmem.store.workspace import Workspace

_NOTE = r"(?m)^(?:[-*+] +(?!.*\[id=)\S|#{2,6} .+\s+[^\s#])"


class Report(NamedTuple):
    findings: list[Finding]
    plan: list[TidyStep]  # where the memory is above its target
    size: Size
    limits: Limits
    touched: RelatedEntries | None = None  # for a pull request
    old: list[Finding] | None = None  # where only new findings are listed, those of the base

    def with_findings(self, findings: Iterable[Finding]) -> "Report":
        """Return the report with more findings, whose paths start at the repository's root."""
        return self._replace(findings=_in_order([*self.findings, *findings]))

    def passes(self, *, strict: bool = False) -> bool:
        failing = (ERROR, WARNING) if strict else (ERROR,)
        return not any(finding.severity in failing for finding in self.findings)


def check_working_tree(workspace: Workspace, layer_name: str | None = None) -> Report:
    snapshot = Snapshot(workspace.layer(layer_name))
    has_path = Disk(workspace.root).has
    if not snapshot.layer.is_committed:
        others = [] if snapshot.layer.is_read_only else every_layer(workspace)
        findings = [*unfinished_write(snapshot), *link_findings(snapshot, others, has_path)]
        return judge(snapshot, findings).with_findings(snapshot.as_one_notice(faults=[]))
    shared = shared_memories(snapshot)
    findings = list(missing_paths(snapshot.catalogue, has_path))
    findings += unfinished_write(snapshot)
    findings += link_findings(snapshot, shared, has_path)
    if workspace.is_checkout:
        with closing(ProgramObjects(workspace.git)) as objects:
            findings += tracked_local(objects.staged())
    report = judge(snapshot, findings, shared)
    known = {(each.rule, each.file) for each in report.findings}
    unread = (each for each in unread_memory(snapshot) if (each.rule, each.file) not in known)
    report = report.with_findings(unread)
    if not workspace.is_checkout or layer_name:
        return report
    from git_pmem.operations.export.export import outdated_exports  # no commit needs it

    return report.with_findings(outdated_exports(snapshot))


def check_revision(workspace: Workspace, revision: str) -> Report:
    git = workspace.git_here
    commit = require_commit(git, revision)
    with open_objects(git) as objects:
        snapshot = Snapshot(workspace.project, files := objects.files(commit))
        with shared_in(snapshot) as shared:
            return report_with_plan(
                snapshot, findings_in_commit(git, snapshot, shared, files, commit)
            )


def findings_in_commit(
    git: Git,
    snapshot: Snapshot,
    shared: Sequence[Snapshot],
    files: TrackedFiles,
    commit: str,
) -> list[Finding]:
    others = [*tracked_local(files), *submodules(files)]
    others += missing_in_commit(git, snapshot, shared, [commit])
    return all_findings(snapshot, others, shared)


def judge(
    snapshot: Snapshot, others: Iterable[Finding] = (), shared: Sequence[Snapshot] = ()
) -> Report:
    return report_with_plan(snapshot, all_findings(snapshot, others, shared))


def all_findings(
    snapshot: Snapshot, others: Iterable[Finding], shared: Sequence[Snapshot] = ()
) -> list[Finding]:
    findings = [*_own_findings(snapshot, shared), *others, *snapshot.unreadable.values()]
    for memory in shared:
        findings += in_project(shared_faults(memory))
    return [*findings, *hidden_by_accident(snapshot, shared)]


def shared_faults(memory: Snapshot) -> list[Finding]:
    """One notice for all that would fail a check in a shared memory's own repository."""
    findings = _in_order(all_findings(memory, ()))
    faults = [each for each in findings if each.severity == ERROR or each.rule == "unread-library"]
    return memory.as_one_notice(faults)


def in_project(findings: Iterable[Finding]) -> list[Finding]:
    """Findings with whole paths, placed in the project's folder as its own are."""
    return [each._replace(file=each.file.removeprefix(f"{FOLDER}/")) for each in findings]


def report_with_plan(snapshot: Snapshot, findings: Iterable[Finding]) -> Report:
    core, limits = snapshot.core, snapshot.config.limits
    is_roomy = core.size.fits(limits.target)
    if is_roomy:
        plan = []
    else:
        plan = tidy_plan(core, limits, today(), flags=snapshot.layer.flag)
    plan = [step._replace(action=redact(step.action), effect=redact(step.effect)) for step in plan]
    return report_of(snapshot, findings)._replace(plan=plan)


def report_of(snapshot: Snapshot, findings: Iterable[Finding]) -> Report:
    return Report(
        _in_order(snapshot.placed(findings)), [], snapshot.core.size, snapshot.config.limits
    )


def _in_order(findings: Iterable[Finding]) -> list[Finding]:
    safe = (
        Finding(rule, redact(one_line(file)), line, redact(message), redact(remedy))
        for rule, file, line, message, remedy in findings
    )
    return sorted(safe, key=lambda each: (SEVERITIES.index(each.severity), each.file, each.line))


def _own_findings(snapshot: Snapshot, shared: Sequence[Snapshot]) -> Iterator[Finding]:
    core, catalogue, limits = snapshot.core, snapshot.catalogue, snapshot.config.limits
    if not core.size.fits(limits.ceiling):
        yield from rules.over_ceiling(core, limits, import_hint(snapshot))
    yield from rules.duplicate_ids(catalogue.cards_sharing_ids())
    is_there = partial(is_known, [snapshot, *shared])
    yield from rules.dangling_links(catalogue.cards_with_successors(), is_there)
    yield from (_with_way_to_convert(snapshot, finding) for finding in catalogue.findings())
    names = list(snapshot.page_files)
    if limits.has_library:
        names += sorted(snapshot.index.stamps.keys() - snapshot.index.foreign_files)
    yield from rules.check_names(names)
    yield from rules.check_text(CONFIG, snapshot.text(CONFIG))
    if limits.has_library:
        yield from rules.long_library_files(catalogue.library_sizes(), limits.entry_chars)
        yield from too_many_entries(snapshot)
    yield from library_off(snapshot)
    yield from snapshot.config.findings
    yield from check_pages(snapshot)
    if snapshot.layer.is_everywhere:
        yield from rules.check_text(SOUL, snapshot.text(SOUL))


def _with_way_to_convert(snapshot: Snapshot, finding: Finding) -> Finding:
    if finding.rule != "free-form" or finding.file not in FILES:
        return finding
    return finding._replace(
        remedy=f"`{import_command(snapshot, finding.file)}` makes entries of them"
    )


def unfinished_write(disk: Snapshot) -> list[Finding]:
    if not disk.has_unfinished_write:
        return []
    message = "a write was cut off: readers see all of it, but the files have only a part"
    return [Finding("unfinished-write", PENDING, 1, message)]


def missing_paths(catalogue: Catalogue, exists: Callable[[str], bool]) -> Iterator[Finding]:
    missing = {path for path in catalogue.tied_paths() if not exists(path)}
    return rules.missing_paths(catalogue.cards_tied_to(missing), missing)


def missing_in_commit(
    git: Git,
    project: Snapshot,
    shared: Sequence[Snapshot],
    commits: list[str],
    ancestor: str | None = None,
) -> list[Finding]:
    """The paths and links that lead nowhere in one commit, or in a merge of two."""

    def files_below(folders: set[str]) -> set[str]:
        if not folders:
            return set()
        sides = [set(files_in(git, commit, folders)) for commit in commits]
        earlier = files_in(git, ancestor, folders) if ancestor else ()
        return set.intersection(*sides) | set.union(*sides).difference(earlier)

    every_file = cache(lambda: FileSet(files_below({"."})))
    tied = files_below(set(map(fixed_part, project.catalogue.tied_paths())))
    return [
        *missing_paths(project.catalogue, FileSet(tied).has),
        *link_findings(project, shared, lambda path: every_file().may_hold(path)),
    ]


def submodules(files: TrackedFiles) -> list[Finding]:
    ours = (name for name in files.submodules() if name.split("/")[0] in ("", PAGES, LIBRARY))
    message = "this is a submodule, so what it holds is served but not checked here"
    return [Finding("submodule", name, 1, message) for name in ours]


def tracked_local(files: Source) -> list[Finding]:
    message = "this is tracked, but belongs to one checkout"
    return [Finding("tracked-local", name, 1, message) for name in files.names(LOCAL)[:1]]


def import_hint(snapshot: Snapshot) -> str:
    """Return a hint to convert the core's free-form notes, or an empty string if it has none."""
    documents = snapshot.core.documents
    names = [name for name, document in documents.items() if _has_notes(name, document)]
    if not names:
        return ""
    name = max(names, key=lambda name: snapshot.core.sizes[name])
    path, command = snapshot.layer.display(name), import_command(snapshot, name)
    return f"{path} has free-form notes, which agents do not get; `{command}` converts them"


def import_command(snapshot: Snapshot, name: str) -> str:
    path = shell_word(snapshot.layer.display(name))
    return f"git pmem import{snapshot.layer.flag} markdown {path}"


def _has_notes(name: str, document: Document) -> bool:
    lines = split_lines("".join("#\n" if block.entry else block.text for block in document.blocks))
    for span in list(verbatim_spans(lines)):
        lines[span.start : span.end] = [""] * (span.end - span.start)
    prose = "".join(lines)
    # An overview is what project.md is for.
    return len(prose) > QUOTAS[name] or (name != "project.md" and bool(re.search(_NOTE, prose)))
