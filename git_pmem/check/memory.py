"""Judging one state of a memory: on disk, in git's index or in a commit."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import NamedTuple

from git_pmem.check.changes import is_weaker
from git_pmem.check.code import RelatedEntries
from git_pmem.edit.write import OVERRIDES, is_override
from git_pmem.entry.capacity import TidyStep, tidy_plan
from git_pmem.entry.collection import Limits, Located, Size
from git_pmem.entry.entry import Entry
from git_pmem.entry.layout import (
    CONFIG,
    FILES,
    FOLDER,
    IMPORTED,
    LIBRARY,
    LOCAL,
    MEMORY_NAMES,
    PAGES,
    PENDING,
    QUOTAS,
    SHARED,
    SOUL,
)
from git_pmem.entry.pages import is_fixed, link_target, page_file, page_name
from git_pmem.entry.parse import Document, split_lines, verbatim_spans
from git_pmem.entry.paths import FileSet, fixed_part
from git_pmem.entry.text import clipped, one_line, shell_word
from git_pmem.errors import PmemError
from git_pmem.freshness.disk import Disk
from git_pmem.git.history import files_in
from git_pmem.git.objects import open_objects, require_commit, submodule_files
from git_pmem.git.run import Git
from git_pmem.git.tracked import TrackedFiles
from git_pmem.recall.status import library_off, unread_memory
from git_pmem.rules import stored as rules
from git_pmem.rules.credentials import redact
from git_pmem.rules.findings import ERROR, SEVERITIES, WARNING, Finding
from git_pmem.store.disk import today
from git_pmem.store.entries import Catalogue
from git_pmem.store.folder import Source, Subfolder
from git_pmem.store.gate import check_pages, too_many_entries
from git_pmem.store.layers import LIBRARY_OFF, NO_MEMORY, Absence, shared_layer
from git_pmem.store.snapshot import (
    Snapshot,
    enforced_constraints,
    every_layer,
    first_with,
    shared_memories,
)
from git_pmem.store.workspace import Workspace

_QUOTED_CHARS = 120

_NOT_IN_CLONE = Absence(
    "this clone lacks the submodule's commit",
    "run `git submodule update --init`; in CI, check out with submodules and their history",
)

_NOTE = r"(?m)^(?:[-*+] +(?!.*\[id=)\S|#{2,6} .+\s+[^\s#])"


def is_known(memories: Sequence[Snapshot], entry_id: str) -> bool:
    """Whether one of the memories has the id. A memory that cannot be read may well have the id."""
    return any(each.layer.absence or each.catalogue.mentions(entry_id) for each in memories)


def link_findings(
    memory: Snapshot, others: Sequence[Snapshot], has_path: Callable[[str], bool]
) -> list[Finding]:
    """Find broken links and unlinked pages.

    `others` are the layers that it may point into. `has_path` takes a path from the root.
    """
    linked: set[str] = set()
    findings = [*_from_pages(memory, has_path, linked), *_from_entries(memory, others, linked)]
    unlinked = [file for file in _own_pages(memory) if file not in linked and not is_fixed(file)]
    if unlinked:
        from git_pmem.recall.summary import listed_pages  # costs a whole summary

        message = "nothing links to this page, and the summary leaves it out"
        listed = listed_pages(memory)
        findings += [
            Finding("unlinked-page", file, 1, message) for file in unlinked if file not in listed
        ]
    return findings


def _own_pages(memory: Snapshot) -> list[str]:
    """Return the pages that were not imported.

    An imported page is a copy, whose links start from the place of its source.
    """
    return [file for file in memory.page_files if not file.startswith(f"{PAGES}/{IMPORTED}/")]


def _from_pages(
    memory: Snapshot, has_path: Callable[[str], bool], linked: set[str]
) -> Iterator[Finding]:
    for file in _own_pages(memory):
        for line, address in _links(memory.text(file)):
            if (target := link_target(address, file)) is None:
                continue
            if page := _page(memory, target) if target.startswith(f"{PAGES}/") else None:
                linked.update({page} - {file})
            elif not _exists(memory, target, has_path):
                shown = clipped(posixpath.normpath(f"{FOLDER}/{target}"), _QUOTED_CHARS)
                yield Finding("broken-link", file, line, f"the link to {shown} leads nowhere")


def _from_entries(
    memory: Snapshot, others: Sequence[Snapshot], linked: set[str]
) -> Iterator[Finding]:
    memories = [memory, *others]
    for card, pages, entries in memory.catalogue.pointers():
        if not card.is_live:
            continue
        missing = [f"the entry '{each}'" for each in entries if not is_known(memories, each)]
        for name in pages:
            if page := _page(memory, name):
                linked.add(page)
            elif f"{FOLDER}/{PAGES}/{name}.md" in card.paths:
                continue  # that is a missing path
            elif not any(each.layer.absence or _page(each, name) for each in others):
                missing.append(f"the page '{name}'")
        for what in missing:
            message = f"'{card.id}' points to {clipped(what, _QUOTED_CHARS)}, which is not there"
            yield Finding("broken-link", card.file, card.line, message)


def _page(memory: Snapshot, name: str) -> str | None:
    """The file of the page that has this name, in any spelling that `page read` takes."""
    try:
        file = page_file(page_name(name), memory.page_files)
    except PmemError:
        return None
    return file if file in memory.page_files else None


def _exists(memory: Snapshot, target: str, has_path: Callable[[str], bool]) -> bool:
    if memory.layer.is_committed:
        return has_path(posixpath.normpath(f"{FOLDER}/{target}"))
    return target.startswith("..") or bool(memory.source.names(target))


def _links(text: str) -> Iterator[tuple[int, str]]:
    """The line and the address of each link. One in a code sample is no link."""
    if "](" not in text and "]:" not in text:
        return
    from markdown_it import MarkdownIt  # as slow to import as the rest of a check

    for block in MarkdownIt().parse(text):
        line = block.map[0] + 1 if block.map else 1
        for token in block.children or ():
            if token.type.endswith("break"):
                line += 1
            elif address := token.attrs.get("href") or token.attrs.get("src"):
                yield line, str(address)


@contextmanager
def shared_in(project: Snapshot) -> Iterator[list[Snapshot]]:
    """Open the shared memories of a project in git's index, a commit or a merge.

    A submodule is read at its pinned commit.
    """
    names = {name.split("/")[1] for name in project.source.names(SHARED) if "/" in name}
    with ExitStack() as stack:
        found = (_open(project, name, stack) for name in sorted(names) if name[0] != ".")
        yield list(filter(None, found))


def enforced_in(project: Snapshot) -> list[Entry]:
    """The project's constraints that forbid something, and those of its shared memories."""
    with shared_in(project) as shared:
        return enforced_constraints([project, *shared])


def _open(project: Snapshot, name: str, stack: ExitStack) -> Snapshot | None:
    def absent(absence: Absence) -> Snapshot:
        return Snapshot(shared_layer(project.layer, name, absence))

    files: Source | None = Subfolder(project.source, f"{SHARED}/{name}")
    if commit := project.source.pinned_commit(f"{SHARED}/{name}"):
        folder = shared_layer(project.layer, name).folder.path
        files = stack.enter_context(submodule_files(folder, commit))
    if files is None:
        return absent(_NOT_IN_CLONE)
    for source in (Subfolder(files, FOLDER), files):
        if any(map(source.names, MEMORY_NAMES)):
            if not project.has_library:
                return absent(LIBRARY_OFF)
            layer = shared_layer(project.layer, name, has_own_folder=source is not files)
            return Snapshot(layer, source)
    return absent(NO_MEMORY) if commit else None


def hidden_by_accident(project: Snapshot, shared: Sequence[Snapshot]) -> Iterator[Finding]:
    """The project's entries that have a shared id, and are retired or do not say why."""
    for number, memory in enumerate(shared):
        name = memory.layer.name
        for entry_id in sorted(set(memory.catalogue.ids)):
            if entry_id not in project.catalogue or first_with(shared[:number], entry_id):
                continue
            own = project.catalogue.copies(entry_id)[0]
            forget = f"run `git pmem forget {shell_word(entry_id)} --apply` to use that one"
            if not own.entry.is_live:
                message = f"'{entry_id}' is retired, and still hides the entry of that id in {name}"
                yield Finding("hides-shared", own.file, own.line, message, forget)
            elif not is_override(own.entry, memory.layer):
                message = f"'{entry_id}' hides the entry of that id in {name}"
                remedy = f"{forget}, or add the detail `{OVERRIDES}: {name}` to keep this one"
                yield Finding("hides-shared", own.file, own.line, message, remedy)


def weakened_shared(before: Sequence[Snapshot], after: Sequence[Snapshot]) -> Iterator[Finding]:
    """Warn of each shared constraint that a change removes, rewrites or hides.

    Each list is a project and then its shared memories. Findings are placed in the project.
    """
    unknown = {each.layer.name for each in after if each.layer.absence is _NOT_IN_CLONE}
    for memory in before[1:]:
        name = memory.layer.name
        if memory.layer.absence is _NOT_IN_CLONE and name not in unknown:
            message = f"this clone lacks the base's commit of {name}, so the update is not judged"
            remedy = f"run `git -C {shell_word(f'{FOLDER}/{name}')} fetch --unshallow`"
            yield Finding("shared-memory", name, 1, message, remedy)
        for card in memory.catalogue.cards:
            if (card.kind, card.status) != ("constraint", "active"):
                continue
            owner = first_with(after, card.id)
            if first_with(before, card.id) is memory and (owner or name not in unknown):
                yield from _weakening(memory, memory.catalogue.copies(card.id)[0], owner)


def _weakening(memory: Snapshot, old: Located, owner: Snapshot | None) -> Iterator[Finding]:
    name, entry = memory.layer.name, old.entry
    named = f"the active constraint '{entry.id}' of {name}, which said: {entry.conclusion}"
    if owner is None:
        yield Finding("constraint-changed", name, 1, f"this removes {named}")
        return
    new = owner.catalogue.copies(entry.id)[0]
    if is_weaker(entry, new.entry):
        verb = "rewrites" if owner.layer.name == name else "hides"
        file = owner.layer.display(new.file).removeprefix(f"{FOLDER}/")
        yield Finding("constraint-changed", file, new.line, f"this {verb} {named}")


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
        with open_objects(workspace.git) as objects:
            findings += tracked_local(objects.staged())
    report = judge(snapshot, findings, shared)
    known = {(each.rule, each.file) for each in report.findings}
    unread = (each for each in unread_memory(snapshot) if (each.rule, each.file) not in known)
    report = report.with_findings(unread)
    if not workspace.is_checkout or layer_name:
        return report
    from git_pmem.export.plan import outdated_exports  # no commit needs it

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
        plan = tidy_plan(core, limits, today(), layer=snapshot.layer)
    plan = [step._replace(action=redact(step.action), effect=redact(step.effect)) for step in plan]
    return report_of(snapshot, findings)._replace(plan=plan)


def report_of(snapshot: Snapshot, findings: Iterable[Finding]) -> Report:
    return Report(
        _in_order(snapshot.placed(findings)), [], snapshot.core.size, snapshot.config.limits
    )


def _in_order(findings: Iterable[Finding]) -> list[Finding]:
    safe = []
    for each in findings:
        file, message = redact(one_line(each.file)), redact(each.message)
        safe.append(each._replace(file=file, message=message, remedy=redact(each.remedy)))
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
