"""What an export would change."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from git_pmem.errors import PmemError
from git_pmem.memory.export import wording
from git_pmem.memory.export.globs import floating
from git_pmem.memory.export.room import Candidate, fitting
from git_pmem.memory.rule_files import (
    AGENTS_BYTES,
    AGENTS_FILE,
    FOLDERS,
    RULES_BLOCK,
    RuleFolder,
)
from git_pmem.memory.rules.forbidden import Bans
from git_pmem.memory.syntax.block import block_in, with_block, without_block
from git_pmem.memory.syntax.document import BOM
from git_pmem.operations.export.constraints import Constraints, constraints_of
from git_pmem.operations.export.files import generated_files, read_text
from git_pmem.store.folder import Folder
from git_pmem.store.settings import SUMMARY_CHARS
from git_pmem.store.snapshot import Snapshot

GONE, NO_ROOM, NAME_TAKEN = "paths-gone", "no-room", "name-taken"
_BLOCK_FRAME = 400  # characters, for the markers, the heading and the count of the rest


class FileChange(NamedTuple):
    file: str
    action: str  # create, update or remove
    text: str | None


class Plan(NamedTuple):
    """What an export would change for one host."""

    host: str
    changes: list[FileChange]
    files: Sequence[str] = ()  # all that it then has of ours
    exported: Sequence[str] = ()
    left_out: Sequence[tuple[str, str]] = ()  # ids, each with its reason


def export_plans(project: Snapshot, hosts: Sequence[str]) -> Iterator[Plan]:
    root, constraints = Folder(project.layer.git.directory), constraints_of(project)
    limit = project.config[SUMMARY_CHARS]
    for host in hosts:
        if host in FOLDERS:
            plan = _folder_plan(host, root, constraints, limit)
        else:
            plan = _block_plan(host, root, constraints, limit)
        gone = [(entry_id, GONE) for entry_id in constraints.gone]
        yield plan._replace(left_out=[*gone, *plan.left_out])


def removal_plan(root: Folder, host: str) -> Plan:
    if host in FOLDERS:
        return Plan(host, list(_changes(generated_files(root, FOLDERS[host]), {})))
    old = _agents_text(root)
    rest = without_block(old, RULES_BLOCK)
    if rest == old:
        return Plan(host, [])
    if not rest.removeprefix(BOM):
        return Plan(host, [FileChange(AGENTS_FILE, "remove", None)])
    return Plan(host, [FileChange(AGENTS_FILE, "update", rest)])


def _folder_plan(host: str, root: Folder, constraints: Constraints, limit: int) -> Plan:
    folder = FOLDERS[host]
    present = generated_files(root, folder)
    # On some disks, a name in other letters is the same file.
    foreign = {name.lower() for name in root.names(folder.path) if name not in present}
    ids, forms, candidates, left_out = [], [], [], []
    for entry, globs in constraints.rules:
        if _is_taken(root, folder.file_of(entry.id), present, foreign):
            left_out.append((entry.id, NAME_TAKEN))
            continue
        short, whole = (
            wording.file_text(folder, globs, wording.rule_text(entry, is_whole=is_whole))
            for is_whole in (False, True)
        )
        ids.append(entry.id)
        forms.append({False: short, True: whole})
        candidates.append(_candidate(_as_matched(folder, globs), len(short), len(whole)))
    kept = fitting(candidates, constraints.files, limit)
    left_out += [(entry_id, NO_ROOM) for n, entry_id in enumerate(ids) if n not in kept]
    wanted = {folder.file_of(ids[n]): forms[n][is_whole] for n, is_whole in kept.items()}
    if not wanted and not _is_taken(root, folder.placeholder, present, foreign):
        wanted = {folder.placeholder: wording.NOTICE}
    changes = list(_changes(present, wanted))
    return Plan(host, changes, sorted(wanted), sorted(ids[n] for n in kept), left_out)


def _is_taken(root: Folder, file: str, present: dict[str, str], foreign: set[str]) -> bool:
    return file not in present and (file.lower() in foreign or bool(root.modified(file)))


def _as_matched(folder: RuleFolder, globs: tuple[str, ...]) -> tuple[str, ...]:
    if folder.floats_names:
        return tuple(map(floating, globs))
    return globs


def _candidate(globs: tuple[str, ...], short: int, whole: int) -> Candidate:
    """Pair a rule's short and whole form.

    A few details can be shorter than the line that counts them.
    """
    return Candidate(globs, min(short, whole), whole)


def _changes(present: dict[str, str], wanted: dict[str, str]) -> Iterator[FileChange]:
    for file in sorted({*present, *wanted}):
        if file not in wanted:
            yield FileChange(file, "remove", None)
        elif file not in present:
            yield FileChange(file, "create", wanted[file])
        elif not wording.says_the_same(present[file], wanted[file]):
            text = wanted[file]
            if "\r\n" in present[file]:
                text = text.replace("\n", "\r\n")
            yield FileChange(file, "update", text)


def _block_plan(host: str, root: Folder, constraints: Constraints, limit: int) -> Plan:
    old, entries = _agents_text(root), [rule.entry for rule in constraints.rules]
    bans = Bans([entry for entry in entries if entry.is_enforced])
    forms = [
        {w: wording.excused(wording.rule_text(entry, is_whole=w), bans) for w in (False, True)}
        for entry in entries
    ]
    # A rule is charged its share of whichever limit it uses up sooner.
    chars = max(limit - _BLOCK_FRAME, 0)
    own_text = without_block(old, RULES_BLOCK)
    room = max(AGENTS_BYTES - _BLOCK_FRAME - _bytes(own_text.rstrip()), 0)

    def size(text: str) -> int:
        return max(len(text) * room, _bytes(text) * chars, 1)

    candidates = [_candidate((), size(each[False]), size(each[True])) for each in forms]
    kept = fitting(candidates, constraints.files, chars * room)
    # In order of id, the additions of two branches seldom meet.
    order = sorted(kept, key=lambda n: entries[n].id)
    body = wording.block_text([forms[n][kept[n]] for n in order], len(entries) - len(kept))
    body = wording.excused(body, bans)  # our own notice and heading may match a ban too
    changes = []
    if not wording.says_the_same(block_in(old, RULES_BLOCK) or "", body):
        action = "create"
        if root.modified(AGENTS_FILE):
            action = "update"
        changes.append(FileChange(AGENTS_FILE, action, with_block(old, RULES_BLOCK, body)))
    left_out = [(entry.id, NO_ROOM) for n, entry in enumerate(entries) if n not in kept]
    return Plan(host, changes, [AGENTS_FILE], [entries[n].id for n in order], left_out)


def _agents_text(root: Folder) -> str:
    text = read_text(root, AGENTS_FILE) or ""
    if "\0" in text:
        raise PmemError(f"{AGENTS_FILE} is not UTF-8", "save it as UTF-8, and try again")
    try:
        block_in(text, RULES_BLOCK)
    except ValueError as cause:
        message = f"{AGENTS_FILE} cannot be edited: {cause}"
        raise PmemError(message, "mend it, and try again") from None
    return text


def _bytes(text: str) -> int:
    """Count a text's bytes as in a checkout with CRLF endings, whichever this one has."""
    text = text.removeprefix(BOM).replace("\r\n", "\n")
    return len(text.encode(errors="replace")) + text.count("\n")
