"""What is wrong with a memory, and what a write may not bring in."""

import unicodedata
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence

from git_pmem.entry.capacity import fullest_first
from git_pmem.entry.collection import Card, Core, Limits
from git_pmem.entry.edit import is_canonical
from git_pmem.entry.entry import MAX_CONCLUSION_CHARS, Entry
from git_pmem.entry.head import unescape
from git_pmem.entry.layout import FILES
from git_pmem.entry.parse import Document, bullet_text, split_lines, verbatim_spans
from git_pmem.entry.text import count, find_hidden
from git_pmem.errors import PmemError
from git_pmem.rules.bans import command_faults, pattern_faults
from git_pmem.rules.credentials import ALLOW_MARKER, find_credential, may_hold_credential
from git_pmem.rules.findings import Finding, forget_a_copy

_COMMAND_HINT = "give one program and its words, as in `npm install`; a path limits it to a folder"

_NESTED = "agents get its nested details as a flat list; word each to stand alone, and unindent it"


def check_document(name: str, document: Document) -> Iterator[Finding]:
    """Yield the findings that depend on this file alone, and so can be kept in the index."""
    for problem in document.problems:
        yield Finding(problem.rule, name, problem.line, problem.message)
    yield from check_text(name, document.text)
    yield from _free_form(name, document)
    for block in document.blocks:
        if block.entry is None:
            continue
        entry = f"the entry '{block.entry.id}'"
        if not is_canonical(block):
            message = f"{entry} is not in canonical form"
            hint = _NESTED if block.nesting else ""
            yield Finding("not-canonical", name, block.line, message, hint)
            if not any(check_text(name, block.text)):  # its lines may say more once joined
                for finding in check_text(name, block.entry.text):
                    yield finding._replace(line=block.line)
        yield from _bans_without_effect(name, block.line, block.entry)
        if len(block.entry.conclusion) > MAX_CONCLUSION_CHARS:
            message = f"{entry} has a conclusion over {MAX_CONCLUSION_CHARS:,} characters"
            yield Finding("long-conclusion", name, block.line, message)


def _bans_without_effect(name: str, line: int, entry: Entry) -> Iterator[Finding]:
    for fault in pattern_faults(entry):
        yield Finding("bad-pattern", name, line, fault)
    for fault in command_faults(entry):
        yield Finding("bad-pattern", name, line, fault, _COMMAND_HINT)
    if entry.has_bans and entry.is_live and entry.kind != "constraint":
        message = f"the entry '{entry.id}' is a {entry.kind}, so its bans refuse nothing"
        yield Finding("idle-ban", name, line, message)


def check_text(name: str, text: str) -> Iterator[Finding]:
    """Find credentials and hidden characters, in entries and prose alike, escaped or not."""
    if not find_hidden(text) and not any(map(may_hold_credential, {text, unescape(text)})):
        return
    for number, line in enumerate(split_lines(text), start=1):
        credential = find_credential(line) or find_credential(unescape(line))
        if credential:
            yield Finding("credential", name, number, f"this line seems to hold {credential}")
        hidden = find_hidden(line)
        if hidden:
            yield Finding("hidden-character", name, number, f"this line holds {hidden}")


def check_names(names: Collection[str]) -> Iterator[Finding]:
    listing = "\n".join(names)
    if may_hold_credential(listing):
        for name in names:
            credential = find_credential(name)
            if credential:
                yield Finding("credential", name, 1, f"the file's name seems to hold {credential}")
    folded = unicodedata.normalize("NFC", listing).casefold().split("\n")
    firsts: dict[str, str] = {}
    if len({*folded}) < len(names):
        for name, key in zip(names, folded, strict=True):
            first = firsts.setdefault(key, name)
            if first != name:
                message = f"its name differs from {first} only in case or Unicode form"
                yield Finding("name-clash", name, 1, message)


def missing_paths(cards: Sequence[Card], missing: Container[str]) -> Iterator[Finding]:
    for card in cards:
        for path in card.paths:
            if path in missing and card.is_live:
                message = f"the entry '{card.id}' is tied to {path}, which is not there"
                yield Finding("missing-path", card.file, card.line, message)


def over_ceiling(core: Core, limits: Limits, remedy: str = "") -> Iterator[Finding]:
    excess = core.size.excess_over(limits.ceiling)
    if excess:
        name = fullest_first(core)[0]
        whole = "core" if limits.has_library else "memory"
        message = f"the {whole} has {excess}; this file has {core.sizes[name].chars:,} characters"
        remedy = remedy or "follow the tidy-up plan, then stage the result"
        chars, size_in_bytes = core.size
        amount = chars if chars > limits.ceiling.chars else size_in_bytes
        yield Finding("over-ceiling", name, 1, message, remedy, amount)


def long_library_files(sizes: Iterable[tuple[str, int]], limit: int) -> Iterator[Finding]:
    for file, chars in sizes:
        if chars > limit:
            excess = f"{chars:,} characters, {chars - limit:,} over its limit of {limit:,}"
            message = f"the library file has {excess}"
            yield Finding("entry-too-long", file, 1, message, amount=chars)


def dangling_links(cards: Sequence[Card], is_known: Callable[[str], bool]) -> Iterator[Finding]:
    for card in cards:
        for other in card.successors:
            if not is_known(other):
                message = f"the entry '{card.id}' is superseded by '{other}', which is not there"
                yield Finding("dangling-link", card.file, card.line, message)


def duplicate_ids(cards: Sequence[Card]) -> Iterator[Finding]:
    firsts: dict[str, Card] = {}
    for copy in cards:
        first = firsts.setdefault(copy.id, copy)
        if first is copy:
            continue
        message = f"the id '{copy.id}' is already used at {first.file}:{first.line}"
        hint = "rename one, or delete it in an editor"
        if copy.file != first.file:
            hint = forget_a_copy(copy.id, copy.file)
        yield Finding("duplicate-id", copy.file, copy.line, message, hint, subject=copy.id)


def admit_entries(before: Iterable[Entry], after: Iterable[Entry]) -> None:
    known = dict.fromkeys(before)
    previous = {entry.id: entry for entry in reversed(known)}
    for entry in after:
        if entry not in known:
            admit_entry(entry, previous.get(entry.id))


def admit_entry(entry: Entry, previous: Entry | None = None) -> None:
    if previous is None:
        admit_text(entry.id, "the id")
    if previous is None or previous.conclusion != entry.conclusion:
        admit_text(entry.conclusion, f"the conclusion of '{entry.id}'")
        if len(entry.conclusion) > MAX_CONCLUSION_CHARS:
            raise PmemError(
                f"the conclusion of '{entry.id}' has {len(entry.conclusion):,} characters, "
                f"and the limit is {MAX_CONCLUSION_CHARS:,}",
                "state the conclusion in a sentence, and give the rest as details",
            )
    known = set(previous.details if previous else ())
    added = entry._replace(details=tuple({*entry.details} - known))
    for fault in command_faults(added):
        raise PmemError(fault, _COMMAND_HINT)
    for fault in pattern_faults(added):
        raise PmemError(
            fault, "RE2 has no lookaround or back references; `forbid` takes plain text"
        )
    for detail in entry.details:
        if detail not in known:
            admit_text(detail, f"a detail of '{entry.id}'")


def admit_text(line: str, where: str) -> None:
    credential = find_credential(line) or find_credential(unescape(line))
    if credential:
        raise PmemError(
            f"{where} seems to hold {credential}",
            f"say where it is kept instead; if it is harmless, add {ALLOW_MARKER} to the line",
        )
    hidden = find_hidden(line)
    if hidden:
        raise PmemError(f"{where} holds {hidden}", "write it again as plain UTF-8 text")


def _free_form(name: str, document: Document) -> Iterator[Finding]:
    if name not in FILES and not document.entries and not document.problems:
        if document.text.strip():
            yield Finding("free-form", name, 1, "this file holds no entry, so no agent gets it")
        return
    if any(p.hidden_ids for p in document.problems):
        return
    bullets = []
    for number, line in _prose_lines(document):
        if bullet_text(line) and not line[0].isspace():
            bullets.append(number)
    if bullets:
        message = f"no agent gets {count(len(bullets), 'plain bullet')} in this file"
        yield Finding("free-form", name, bullets[0], message, amount=len(bullets))


def _prose_lines(document: Document) -> Iterator[tuple[int, str]]:
    """Yield the lines of prose with their numbers, leaving out code, comments and near misses."""
    near_misses = {problem.line for problem in document.problems}
    for block in document.blocks:
        if block.entry:
            continue
        lines = split_lines(block.text)
        verbatim: set[int] = set()
        for span in verbatim_spans(lines):
            verbatim.update(range(span.start, span.end))
        for index, line in enumerate(lines):
            if index not in verbatim and block.line + index not in near_misses:
                yield block.line + index, line
