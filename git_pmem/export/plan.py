"""Keeping hosts' rule files in step with the project's constraints."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from git_pmem.entry.collection import recency
from git_pmem.entry.edit import block_in, with_block, without_block
from git_pmem.entry.entry import Entry
from git_pmem.entry.layout import FILES, FOLDER
from git_pmem.entry.parse import BOM
from git_pmem.entry.paths import FileSet, readings, tied_paths
from git_pmem.entry.text import count, some_of
from git_pmem.errors import PmemError, UnreadableFileError, warn
from git_pmem.export import formats
from git_pmem.export.globs import Candidate, fitting, floating, globs_for
from git_pmem.export.tree import Tree, on_disk
from git_pmem.git.discover import ignore_rules
from git_pmem.git.files import tracked_files
from git_pmem.git.run import Git, is_link
from git_pmem.rules.bans import Bans
from git_pmem.rules.findings import Finding
from git_pmem.rules.rule_files import (
    AGENTS_BYTES,
    AGENTS_FILE,
    AGENTS_MD,
    FOLDERS,
    RULES_BLOCK,
    RuleFolder,
    is_rule_file,
)
from git_pmem.store import disk
from git_pmem.store.folder import Folder, Source
from git_pmem.store.settings import SUMMARY_CHARS
from git_pmem.store.snapshot import Snapshot, enforced_constraints
from git_pmem.store.workspace import Workspace

GONE, IGNORED, NO_ROOM, NAME_TAKEN = "paths-gone", "ignored", "no-room", "name-taken"
_BLOCK_FRAME = 400  # characters, for the markers, the heading and the count of the rest


class Rule(NamedTuple):
    entry: Entry
    globs: tuple[str, ...]


class Constraints(NamedTuple):
    rules: list[Rule]  # in the order in which they get room
    gone: list[str]  # the ids of those whose paths are all gone
    files: FileSet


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


def export(workspace: Workspace, hosts: Sequence[str], *, apply: bool) -> list[Plan]:
    """Write the constraints to the hosts' rule files, by default where there are some already.

    Every plan is made before any file changes.
    """
    workspace.require_checkout()
    root, project = Folder(workspace.root), Snapshot(workspace.project)
    hosts = list(dict.fromkeys(hosts)) or exported_hosts(root)
    if not hosts:
        return []
    if not project.is_started and not project.skipped():
        hint = "run `git pmem init`, or `git pmem export --remove` to take out old rule files"
        raise PmemError("this repository has no memory to export", hint)
    plans = list(export_plans(on_disk(project), hosts))
    if apply:
        _carry_out(root, plans)
    ignored = sorted(ignore_rules(workspace.git, _untracked(workspace, plans)))
    if ignored:
        message = f"git ignores {some_of(ignored, 3)}, so no clone will get the rules there"
        warn(message, "`git check-ignore -v FILE` shows the line to change")
    return plans


def remove_exports(workspace: Workspace, hosts: Sequence[str], *, apply: bool) -> list[Plan]:
    workspace.require_checkout()
    root = Folder(workspace.root)
    plans = [removal_plan(root, host) for host in dict.fromkeys(hosts or exported_hosts(root))]
    if apply:
        _carry_out(root, plans)
    return plans


def files_to_add(workspace: Workspace, plans: Sequence[Plan]) -> list[str]:
    """Return the new files that must be staged.

    A hook manager notices a changed file, but not a new one.
    """
    untracked = _untracked(workspace, plans)
    ignored = ignore_rules(workspace.git, untracked)
    return [file for file in untracked if file not in ignored]


def outdated_exports(tree: Tree) -> Iterator[Finding]:
    """Return a notice for each host whose rule files are out of date."""
    hosts = exported_hosts(tree.root)
    if not hosts or tree.memory.skipped():  # `check` names what cannot be read
        return
    try:
        for plan in export_plans(tree, hosts):
            if plan.changes:
                files = count(len(plan.changes), "file")
                message = f"the rules exported for {plan.host} are behind the memory, in {files}"
                yield Finding("outdated-export", plan.changes[0].file, 1, message)
    except PmemError as error:
        message = f"the exported rules cannot be compared with the memory: {error.message}"
        yield Finding("outdated-export", FOLDER, 1, message, error.hint)


def exported_hosts(root: Source) -> list[str]:
    hosts = []
    for host, folder in FOLDERS.items():
        with suppress(PmemError):  # nothing was written through a symlink
            if generated_files(root, folder):
                hosts.append(host)
    with suppress(PmemError):
        if any(marker in (read_text(root, AGENTS_FILE) or "") for marker in RULES_BLOCK):
            hosts.append(AGENTS_MD)
    return hosts


def export_plans(tree: Tree, hosts: Sequence[str]) -> Iterator[Plan]:
    constraints = constraints_of(tree)
    limit = tree.memory.config[SUMMARY_CHARS]
    for host in hosts:
        if host in FOLDERS:
            plan = _folder_plan(host, tree.root, constraints, limit)
        else:
            plan = _block_plan(host, tree, constraints, limit)
        gone = [(entry_id, GONE) for entry_id in constraints.gone]
        ignored = [(entry_id, IGNORED) for entry_id in tree.ignored]
        yield plan._replace(left_out=[*ignored, *gone, *plan.left_out])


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


def constraints_of(tree: Tree) -> Constraints:
    """Collect the constraints to export.

    The files come from git, so that every clone of a commit gets the same answer.
    """
    entries = _active_constraints(tree.memory)
    git, listed = tree.memory.layer.git, tree.listed
    files = FileSet(file for file in listed if not is_rule_file(file))
    unlisted = set()
    for entry in entries:
        for path in tied_paths(entry):
            if not files.has(path):
                unlisted.add(path)
    missing = unlisted - _beyond_git(git, unlisted, listed) - {".", AGENTS_FILE}
    rules, gone = [], []
    for entry in entries:
        paths = tied_paths(entry)
        if entry.values("path") and missing.issuperset(paths):
            gone.append(entry.id)
        else:
            rules.append(Rule(entry, globs_for(paths, files)))
    return Constraints(rules, sorted(gone), files)


def generated_files(root: Source, folder: RuleFolder) -> dict[str, str]:
    """Return the text of each file in the folder that we wrote.

    A file is ours only if it has both our name and our notice.
    """
    try:
        if isinstance(root, Folder):
            root.locate(folder.path)
    except UnreadableFileError as error:
        raise PmemError(f"{folder.path}: {error.message}", error.hint) from None
    texts = {}
    for name in filter(folder.may_be_ours, root.names(folder.path)):
        with suppress(PmemError):
            text = read_text(root, name)
            if text and formats.is_generated(text):
                texts[name] = text
    return texts


def read_text(root: Source, name: str) -> str | None:
    """Read a rule file. Bytes that are not UTF-8 survive being written back."""
    try:
        content = root.read(name)
    except UnreadableFileError as error:
        raise PmemError(f"{name}: {error.message}", error.hint) from None
    if content is None:
        return None
    return content.decode(errors="surrogateescape")


def _active_constraints(project: Snapshot) -> list[Entry]:
    """Return the active constraints, those of the core first and then the newest.

    Refuses if any entry cannot be read.
    """
    catalogue = project.catalogue
    for finding in project.skipped():
        raise PmemError(f"{finding.place}: {finding.message}", finding.hint)
    cards = [c for c in catalogue.cards if c.is_active_constraint]
    cards.sort(key=lambda card: (card.file not in FILES, recency(card)))
    return [catalogue.require(card.id).entry for card in cards]


def _beyond_git(git: Git, paths: set[str], listed: set[str]) -> set[str]:
    """Return the paths that are ignored, or inside a submodule or a link.

    They may exist on one machine and not on the next.
    """
    beyond = set()
    questions: dict[str, set[str]] = {}  # what to ask git, with the paths that it answers for
    for path in paths:
        for reading in readings(path):
            parts = reading.split("/")
            above = ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]
            if listed.intersection(above):
                beyond.add(path)
                continue
            # Git refuses to look beyond a link, and needs the slash to know a missing folder.
            names = [reading, f"{reading}/"]
            for place in above:
                if is_link(f"{git.directory}/{place}"):
                    names = [place]
                    break
            for name in names:
                questions.setdefault(f"./{name}", set()).add(path)
    if questions:
        for name in ignore_rules(git, sorted(questions)):
            beyond.update(questions.get(name, ()))
    return beyond


def _folder_plan(host: str, root: Source, constraints: Constraints, limit: int) -> Plan:
    folder = FOLDERS[host]
    present = generated_files(root, folder)
    # On some disks, a name in other letters is the same file.
    foreign = {name.lower() for name in root.names(folder.path) if name not in present}
    ids, forms, candidates, left_out = [], [], [], []
    for entry, globs in constraints.rules:
        if _is_taken(root, folder.file_of(entry.id), present, foreign):
            left_out.append((entry.id, NAME_TAKEN))
            continue
        short = formats.file_text(folder, globs, formats.rule_text(entry, is_whole=False))
        whole = formats.file_text(folder, globs, formats.rule_text(entry, is_whole=True))
        matched = tuple(map(floating, globs)) if folder.floats_names else globs
        ids.append(entry.id)
        forms.append({False: short, True: whole})
        candidates.append(_candidate(matched, len(short), len(whole)))
    kept = fitting(candidates, constraints.files, limit)
    left_out += [(entry_id, NO_ROOM) for n, entry_id in enumerate(ids) if n not in kept]
    wanted = {folder.file_of(ids[n]): forms[n][is_whole] for n, is_whole in kept.items()}
    if not wanted and not _is_taken(root, folder.placeholder, present, foreign):
        wanted = {folder.placeholder: formats.NOTICE}
    changes = list(_changes(present, wanted))
    return Plan(host, changes, sorted(wanted), sorted(ids[n] for n in kept), left_out)


def _is_taken(root: Source, file: str, present: dict[str, str], foreign: set[str]) -> bool:
    return file not in present and (file.lower() in foreign or _exists(root, file))


def _exists(root: Source, file: str) -> bool:
    try:
        return root.read(file, 0) is not None
    except UnreadableFileError:
        return True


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
        elif not formats.says_the_same(present[file], wanted[file]):
            text = wanted[file]
            if "\r\n" in present[file]:
                text = text.replace("\n", "\r\n")
            yield FileChange(file, "update", text)


def _block_plan(host: str, tree: Tree, constraints: Constraints, limit: int) -> Plan:
    old, entries = _agents_text(tree.root), [rule.entry for rule in constraints.rules]
    bans = Bans(enforced_constraints([tree.memory, *tree.shared]))
    forms = []
    for entry in entries:
        short = formats.excused(formats.rule_text(entry, is_whole=False), bans)
        whole = formats.excused(formats.rule_text(entry, is_whole=True), bans)
        forms.append({False: short, True: whole})
    # A rule is charged its share of whichever limit it uses up sooner.
    chars = max(limit - _BLOCK_FRAME, 0)
    own_text = without_block(old, RULES_BLOCK)
    room = max(AGENTS_BYTES - _BLOCK_FRAME - _bytes(own_text.rstrip()) - _nested_bytes(tree), 0)

    def size(text: str) -> int:
        return max(len(text) * room, _bytes(text) * chars, 1)

    candidates = [_candidate((), size(each[False]), size(each[True])) for each in forms]
    kept = fitting(candidates, constraints.files, chars * room)
    # In order of id, the additions of two branches seldom meet.
    order = sorted(kept, key=lambda n: entries[n].id)
    body = formats.block_text([forms[n][kept[n]] for n in order], len(entries) - len(kept))
    body = formats.excused(body, bans)  # our own notice and heading may match a ban too
    changes = []
    if not formats.says_the_same(block_in(old, RULES_BLOCK) or "", body):
        action = "create"
        if _exists(tree.root, AGENTS_FILE):
            action = "update"
        changes.append(FileChange(AGENTS_FILE, action, with_block(old, RULES_BLOCK, body)))
    left_out = [(entry.id, NO_ROOM) for n, entry in enumerate(entries) if n not in kept]
    return Plan(host, changes, [AGENTS_FILE], [entries[n].id for n in order], left_out)


def _nested_bytes(tree: Tree) -> int:
    """Return the most that Codex loads after the root's file. All of it shares one budget."""
    sizes = {}
    for name in (AGENTS_FILE, "AGENTS.override.md"):  # a folder's override replaces the other
        for file in tree.listed:
            if file.endswith(f"/{name}"):
                with suppress(PmemError):
                    sizes[file.removesuffix(name)] = _bytes(read_text(tree.root, file) or "")
    heaviest = 0
    for folder in sizes:
        chain = [size for above, size in sizes.items() if folder.startswith(above)]
        heaviest = max(heaviest, sum(chain))
    return heaviest


def _agents_text(root: Source) -> str:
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


def _untracked(workspace: Workspace, plans: Sequence[Plan]) -> list[str]:
    files: set[str] = set()
    for plan in plans:
        files.update(plan.files)
    if not files:
        return []
    return sorted(files.difference(tracked_files(workspace.git)))


def _carry_out(root: Folder, plans: Sequence[Plan]) -> None:
    """Write and remove the planned files.

    Removals come last, so that a run which is cut off still knows its hosts.
    """
    removed = []
    for plan in plans:
        for change in plan.changes:
            if change.text is None:
                removed.append(change.file)
            else:
                disk.replace(root.locate(change.file), change.text)
    for file in removed:
        path = root.locate(file)
        disk.remove(path)
        folder = os.path.dirname(path)
        with suppress(OSError):  # at the first folder that is not empty
            while folder != root.path:
                os.rmdir(folder)
                folder = os.path.dirname(folder)
