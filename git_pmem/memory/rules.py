"""What is wrong with a memory. Rules return findings and never print."""

from collections.abc import Callable, Container, Iterator

from git_pmem.memory.capacity import Limits
from git_pmem.memory.coarsen import fullest_first
from git_pmem.memory.collection import Memory
from git_pmem.memory.credentials import find_credential, may_hold_credential
from git_pmem.memory.edit import is_canonical
from git_pmem.memory.entry import MAX_CONCLUSION_CHARS
from git_pmem.memory.findings import Finding
from git_pmem.memory.markdown import split_lines
from git_pmem.memory.parser import CONFLICT_START, parse
from git_pmem.memory.paths import tied_paths
from git_pmem.memory.text import count, find_hidden, shell_word


def check_memory(memory: Memory, limits: Limits, import_hint: str = "") -> Iterator[Finding]:
    yield from _over_ceiling(memory, limits, import_hint)
    yield from _duplicate_ids(memory)
    yield from _dangling_links(memory)
    for name, document in memory.documents.items():
        for problem in document.problems:
            yield Finding(problem.rule, name, problem.line, problem.message)
        yield from check_text(name, document.text)
        for block in document.blocks:
            if block.entry is None:
                continue
            entry = f"the entry '{block.entry.id}'"
            if not is_canonical(block):
                yield Finding(
                    "not-canonical", name, block.line, f"{entry} is not in canonical form"
                )
            if len(block.entry.conclusion) > MAX_CONCLUSION_CHARS:
                message = f"{entry} has a conclusion over {MAX_CONCLUSION_CHARS:,} characters"
                yield Finding("long-conclusion", name, block.line, message)


def check_text(name: str, text: str) -> Iterator[Finding]:
    """Credentials and hidden characters, in entries and prose alike."""
    if not find_hidden(text) and not may_hold_credential(text):
        return
    for number, line in enumerate(split_lines(text), start=1):
        if credential := find_credential(line):
            yield Finding("credential", name, number, f"this line seems to hold {credential}")
        if hidden := find_hidden(line):
            yield Finding("hidden-character", name, number, f"this line holds {hidden}")


def check_page_text(name: str, text: str) -> Iterator[Finding]:
    yield from check_text(name, text)
    for problem in parse(text).problems if CONFLICT_START in text else ():
        if problem.rule == "conflict-markers":
            yield Finding(problem.rule, name, problem.line, problem.message)


def vanished_entries(
    before: Memory, after: Memory, ignored: Container[str] = ()
) -> Iterator[Finding]:
    """Active entries that a change deletes: an agent's careless rewrite looks just like this."""
    for name, document in before.documents.items():
        ids = [
            entry.id
            for entry in document.entries
            if entry.status == "active"
            and entry.id not in after.by_id
            and entry.id not in after.unreadable
            and entry.id not in ignored
        ]
        if ids:
            removed = count(len(ids), "active entry", "active entries")
            yield Finding("vanished-entry", name, 1, f"this removes {removed}: {', '.join(ids)}")


def weakened_constraints(before: Memory, after: Memory) -> Iterator[Finding]:
    for old, file, _ in before.located:
        if (old.status, old.kind) != ("active", "constraint") or old.id in after.unreadable:
            continue
        named = f"the active constraint '{old.id}', which said: {old.conclusion}"
        for new, new_file, line in after.by_id.get(old.id, [])[:1]:
            if not new.says_same_as(old) or not set(old.details) <= set(new.details):
                yield Finding("constraint-changed", new_file, line, f"this rewrites {named}")
        if old.id not in after.by_id:
            yield Finding("constraint-changed", file, 1, f"this removes {named}")


def missing_paths(memory: Memory, exists: Callable[[str], bool]) -> Iterator[Finding]:
    for entry, file, line in memory.located:
        for path in tied_paths(entry) if entry.is_live else ():
            if not exists(path):
                message = f"the entry '{entry.id}' is tied to {path}, which is not there"
                yield Finding("missing-path", file, line, message)


def _over_ceiling(memory: Memory, limits: Limits, remedy: str) -> Iterator[Finding]:
    if excess := memory.size.excess_over(limits.ceiling):
        name = fullest_first(memory)[0]
        message = f"the memory has {excess}; this file has {memory.sizes[name].chars:,} characters"
        yield Finding(
            "over-ceiling",
            name,
            1,
            message,
            remedy or "follow the tidy-up plan, then stage the result",
        )


def _dangling_links(memory: Memory) -> Iterator[Finding]:
    for entry, file, line in memory.located:
        for other in entry.values("superseded-by"):
            if other not in memory.by_id and other not in memory.unreadable:
                message = f"the entry '{entry.id}' is superseded by '{other}', which is not there"
                yield Finding("dangling-link", file, line, message)


def _duplicate_ids(memory: Memory) -> Iterator[Finding]:
    for entry_id, (first, *copies) in memory.by_id.items():
        for copy in copies:
            message = f"the id '{entry_id}' is already used at {first.file}:{first.line}"
            forget = f"git pmem forget --id {shell_word(entry_id)} --in {copy.file} --apply"
            remedy = "delete it in an editor" if copy.file == first.file else f"run `{forget}`"
            yield Finding("duplicate-id", copy.file, copy.line, message, f"rename one, or {remedy}")
