"""The rules that look at the memory after a change, whatever it was before."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from git_pmem.check.links import is_known
from git_pmem.check.report import Report, in_order, report_of
from git_pmem.check.states import Change, OnDisk
from git_pmem.entry.hints import command
from git_pmem.entry.layout import (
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
from git_pmem.entry.parse import Document, split_lines, verbatim_spans
from git_pmem.entry.text import shell_word
from git_pmem.recall.status import library_off, unread_memory
from git_pmem.rules import stored as rules
from git_pmem.rules.findings import ERROR, Finding
from git_pmem.store.entries import Catalogue
from git_pmem.store.gate import check_pages, too_many_entries
from git_pmem.store.snapshot import Snapshot, first_with

_NOTE = r"(?m)^(?:[-*+] +(?!.*\[id=)\S|#{2,6} .+\s+[^\s#])"


def faults_in_files(change: Change) -> Iterator[Finding]:
    """Find what is too large, malformed or unsafe."""
    return _own_findings(change.after.memory, change.after.shared)


def unread_library(change: Change) -> Iterator[Finding]:
    return library_off(change.after.memory)


def tracked_local(change: Change) -> Iterator[Finding]:
    after = change.after
    tracked = after.files if isinstance(after, OnDisk) else after.memory.source
    for name in tracked.names(LOCAL)[:1]:
        yield Finding("tracked-local", name, 1, "this is tracked, but belongs to one checkout")


def submodules(change: Change) -> Iterator[Finding]:
    message = "this is a submodule, so what it holds is served but not checked here"
    for name in change.after.files.submodules():
        if name.split("/")[0] in ("", PAGES, LIBRARY):
            yield Finding("submodule", name, 1, message)


def unfinished_write(change: Change) -> Iterator[Finding]:
    """Warn of a write that was cut off. Only the disk shows one, whichever state is checked."""
    memory = change.after.memory
    if not isinstance(change.after, OnDisk):
        memory = Snapshot(memory.layer)
    if memory.has_unfinished_write:
        message = "a write was cut off: readers see all of it, but the files have only a part"
        yield Finding("unfinished-write", PENDING, 1, message)


def missing_paths(change: Change) -> Iterator[Finding]:
    return ties_to_nothing(change.after.memory.catalogue, change.after.has_tied_path)


def unreadable_files(change: Change) -> list[Finding]:
    """List the files that could not be read. It follows the rules that try to read them."""
    return list(change.after.memory.unreadable.values())


def faults_in_shared(change: Change) -> Iterator[Finding]:
    for memory in change.after.shared:
        yield from in_project(shared_faults(memory))


def hidden_by_accident(change: Change) -> Iterator[Finding]:
    """The project's entries that have a shared id, and are retired or do not say why."""
    project, shared = change.after.memory, change.after.shared
    if not shared:
        return
    from git_pmem.edit.write import OVERRIDES, is_override  # most commits need no code that writes

    for number, memory in enumerate(shared):
        name = memory.layer.name
        for entry_id in sorted(set(memory.catalogue.ids)):
            if entry_id not in project.catalogue or first_with(shared[:number], entry_id):
                continue
            own = project.catalogue.copies(entry_id)[0]
            forget = f"run `{command('forget', entry_id, apply=True)}` to use that one"
            if not own.entry.is_live:
                message = f"'{entry_id}' is retired, and still hides the entry of that id in {name}"
                yield Finding("hides-shared", own.file, own.line, message, forget)
            elif not is_override(own.entry, memory.layer):
                message = f"'{entry_id}' hides the entry of that id in {name}"
                remedy = f"{forget}, or add the detail `{OVERRIDES}: {name}` to keep this one"
                yield Finding("hides-shared", own.file, own.line, message, remedy)


def unread_on_disk(change: Change) -> list[Finding]:
    """Tell of memory that is on disk and goes unread, with paths from the root."""
    memory = change.after.memory
    return unread_memory(memory) if memory.layer.is_committed else memory.as_one_notice(faults=[])


def judge(snapshot: Snapshot) -> Report:
    """Report on a layer's own files, with no look at git, the code or another layer."""
    return report_of(snapshot, _faults_alone(snapshot))


def shared_faults(memory: Snapshot) -> list[Finding]:
    """Give one notice for all that would fail a check in a shared memory's own repository."""
    findings = in_order(_faults_alone(memory))
    faults = [each for each in findings if each.severity == ERROR or each.rule == "unread-library"]
    return memory.as_one_notice(faults)


def in_project(findings: Iterable[Finding]) -> list[Finding]:
    """Findings with whole paths, placed in the project's folder as its own are."""
    return [each._replace(file=each.file.removeprefix(f"{FOLDER}/")) for each in findings]


def ties_to_nothing(catalogue: Catalogue, exists: Callable[[str], bool]) -> Iterator[Finding]:
    missing = {path for path in catalogue.tied_paths() if not exists(path)}
    return rules.missing_paths(catalogue.cards_tied_to(missing), missing)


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


def _faults_alone(memory: Snapshot) -> list[Finding]:
    return [*_own_findings(memory, ()), *library_off(memory), *memory.unreadable.values()]


def _own_findings(snapshot: Snapshot, shared: Sequence[Snapshot]) -> Iterator[Finding]:
    core, catalogue, limits = snapshot.core, snapshot.catalogue, snapshot.config.limits
    if not core.size.fits(limits.ceiling):
        yield from rules.over_ceiling(core, limits, import_hint(snapshot))
    yield from rules.duplicate_ids(catalogue.cards_sharing_ids())
    is_there = partial(is_known, [snapshot, *shared])
    yield from rules.dangling_links(catalogue.cards_with_successors(), is_there)
    for finding in catalogue.findings():
        yield _with_way_to_convert(snapshot, finding)
    names = list(snapshot.page_files)
    if snapshot.reads(LIBRARY):
        names += sorted(snapshot.index.stamps.keys() - snapshot.index.foreign_files)
    yield from rules.check_names(names)
    yield from rules.check_text(CONFIG, snapshot.text(CONFIG))
    if snapshot.reads(LIBRARY):
        yield from rules.long_library_files(catalogue.library_sizes(), limits.entry_chars)
        yield from too_many_entries(snapshot)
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


def _has_notes(name: str, document: Document) -> bool:
    text = ""
    for block in document.blocks:
        text += "#\n" if block.entry else block.text
    lines = split_lines(text)
    for span in list(verbatim_spans(lines)):
        lines[span.start : span.end] = [""] * (span.end - span.start)
    prose = "".join(lines)
    # An overview is what project.md is for.
    return len(prose) > QUOTAS[name] or (name != "project.md" and bool(re.search(_NOTE, prose)))
