"""The tool calls that would retire or weaken a constraint, which is for a person to decide."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from fnmatch import fnmatchcase
from typing import NamedTuple

from git_pmem.agents import shell
from git_pmem.agents.arguments import Arguments
from git_pmem.agents.event import Event, real_path
from git_pmem.agents.refusals import file_edits
from git_pmem.entry.collection import Located, Selection
from git_pmem.entry.entry import BAN_LABELS, Entry, canonical_detail
from git_pmem.entry.layout import FOLDER, MAX_FILE_BYTES, holds_entries
from git_pmem.entry.text import clipped, escape
from git_pmem.errors import PmemError, UsageError
from git_pmem.rules.added import Content, FileChange
from git_pmem.rules.credentials import redact
from git_pmem.rules.lines import decoded
from git_pmem.store.snapshot import Snapshot, first_with, shared_memories, with_lower_layers
from git_pmem.store.workspace import Workspace, memory_root

_FLAGS = ("apply", "merge", "exact", "stdin", "json", "private", "global", "clear-details")
_PERSONAL = ("private", "global")
_REMOVERS = ("rm", "mv", "unlink", "truncate")
_JSON_WORD = r"[^\s\"'\\,:{}]+"
_MAX_NAMED = 5

Options = dict[str, list[str]]


class Loss(NamedTuple):
    constraint: Entry
    verb: str

    @property
    def lifts_ban(self) -> bool:
        return self.constraint.has_bans and self.verb != "rewords"


def losses(event: Event) -> list[Loss]:
    if event.calls_our_tool:
        return list(_by_tool(event))
    return [*_by_commands(event), *_by_edits(event)]


def described(found: list[Loss]) -> str:
    lines = []
    for entry, verb in list(dict.fromkeys(found))[:_MAX_NAMED]:
        lines.append(f"This {verb} the constraint '{entry.id}': {clipped(entry.conclusion, 200)}")
    if len(found) > _MAX_NAMED:
        lines.append(f"It touches {len(found) - _MAX_NAMED} more.")
    return "\n".join(escape(redact(line)) for line in lines)


def _compared(old: Entry, new: Entry | None) -> Iterator[Loss]:
    if not old.is_active_constraint:
        return
    if new is None or not new.is_active_constraint:
        yield Loss(old, "retires")
    elif any(set(old.values(label)) - set(new.values(label)) for label in BAN_LABELS):
        yield Loss(old, "takes a ban from")
    elif old.has_bans and _is_narrowed(set(old.values("path")), set(new.values("path"))):
        yield Loss(old, "narrows the paths of")
    elif old.conclusion.split() != new.conclusion.split():  # only a reader can tell if it says less
        yield Loss(old, "rewords")


def _is_narrowed(old: set[str], new: set[str]) -> bool:
    if not old or not new:  # no path means everywhere
        return bool(new)
    has_lost_path = any(not path.startswith("!") for path in old - new)
    return has_lost_path or any(path.startswith("!") for path in new - old)


def _project(folder: str) -> Snapshot | None:
    root = memory_root(folder)
    return Snapshot(Workspace(root).project) if root else None


def _personal(folder: str, scope: str) -> Snapshot | None:
    root = memory_root(folder) or folder
    return Snapshot(Workspace(root).layer(scope)) if os.path.isdir(root) else None


def _of_command_bans(found: Iterator[Loss]) -> Iterator[Loss]:
    """A personal layer is the agent's to keep, but for the only bans that hold from there."""
    for loss in found:
        if loss.lifts_ban and loss.constraint.values("forbid-command"):
            yield loss


def _entry(snapshot: Snapshot, entry_id: str) -> Entry | None:
    copies = snapshot.catalogue.copies(entry_id)
    return copies[0].entry if copies else None


def _constraints(project: Snapshot) -> Iterator[Located]:
    for card in project.catalogue.cards:
        if card.is_active_constraint:
            yield from project.catalogue.copies(card.id)


def _by_tool(event: Event) -> Iterator[Loss]:
    call = Arguments(event.arguments)  # our own, since taking an argument removes it
    if call.action not in ("write", "correct"):
        return
    folder = real_path(event.directory, os.path.expanduser(call.peek("cwd")) or ".")
    scope = call.peek("scope").strip().lower()
    if scope in _PERSONAL:
        yield from _of_command_bans(_by_call(_personal(folder, scope), call))
    else:
        yield from _by_call(_project(folder), call)


def _by_call(project: Snapshot | None, call: Arguments) -> Iterator[Loss]:
    try:
        options = {
            "conclusion": [call.take("conclusion", "text") or ""],
            "status": call.take_lines("status"),
            "kind": call.take_lines("kind"),
            "path": call.take_lines("path"),
            "add-detail": call.take_lines("details"),
            "remove-detail": call.take_lines("remove_details"),
        }
    except UsageError:  # the tool refuses it too
        return
    entry_id = call.peek("id").strip()
    if project and call.action == "write":
        yield from _by_write(project, entry_id, options)
    elif project:
        yield from _by_verdict(
            project, entry_id, call.peek("verdict") or "".join(options["status"])
        )


def _by_verdict(project: Snapshot, entry_id: str, verdict: str) -> Iterator[Loss]:
    old = _entry(project, entry_id)
    if old and verdict.strip().lower() not in ("", "confirmed"):
        yield from _compared(old, None)


def _by_write(project: Snapshot, entry_id: str, options: Options) -> Iterator[Loss]:
    layers = with_lower_layers(Workspace(project.layer.git.directory), project)
    owner = first_with(layers, entry_id)
    old = _entry(owner, entry_id) if owner else None
    if owner is None or old is None:
        return
    if owner is not project:  # the new entry would hide that one
        hidden = _compared(old, None)
        yield from _of_command_bans(hidden) if owner.layer.is_personal else hidden
        return
    details = [] if "clear-details" in options else list(old.details)
    removed = set(map(canonical_detail, options.get("remove-detail", [])))
    details = [detail for detail in details if canonical_detail(detail) not in removed]
    details += map(canonical_detail, [*options.get("add-detail", []), *options.get("detail", [])])
    for label in ("path", *BAN_LABELS):
        details += [canonical_detail(f"{label}: {value}") for value in options.get(label, [])]
    status = (options.get("status") or [old.status])[-1].lower()
    kind = (options.get("kind") or [old.kind])[-1].lower()
    conclusion = " ".join(options.get("conclusion", [])).strip() or old.conclusion
    new = old._replace(status=status, kind=kind, conclusion=conclusion, details=tuple(details))
    yield from _compared(old, new)


def _by_commands(event: Event) -> Iterator[Loss]:
    if event.may_edit:
        return
    for folder, words in shell.commands(event.command, event.tool_directory):
        names = [os.path.basename(word) for word in words]
        if names[0] in _REMOVERS or (names[0] == "git" and set(names[1:2]) <= set(_REMOVERS)):
            operands = words[1:-1] if "mv" in names[:2] else words[1:]
            for name in operands:
                yield from _by_unseen_change(real_path(folder, name))
        for position, name in enumerate(names):
            if name == "git-pmem" or (name == "pmem" and "git" in names[:position]):
                yield from _in_named_layer(real_path(folder, "."), words[position + 1 :], event)
                break


def _in_named_layer(folder: str, words: list[str], event: Event) -> Iterator[Loss]:
    scopes = _parsed(words)[1].keys() & _PERSONAL
    snapshot = _personal(folder, min(scopes)) if scopes else _project(folder)
    if snapshot:
        found = _by_our_command(snapshot, words, event)
        yield from _of_command_bans(found) if scopes else found


def _by_our_command(project: Snapshot, words: list[str], event: Event) -> Iterator[Loss]:
    operands, options = _parsed(words)
    if not operands or "help" in options:
        return
    command, *operands = [operands[0], *options.get("id", []), *operands[1:]]
    if command == "correct" and len(operands) > 1:
        yield from _by_verdict(project, operands[0], operands[1])
    elif command == "write" and "stdin" in options:
        text = "\n".join([event.command, *_files_named(event)])
        yield from _by_name(project, set(re.findall(_JSON_WORD, text)))
    elif command == "write" and operands:
        yield from _by_write(project, operands[0], options | {"conclusion": operands[1:2]})
    elif command == "undo":
        yield from _by_undo(project)
    elif command == "forget" and "apply" in options:
        last = {name: values[-1] for name, values in options.items()}
        selection = Selection(
            tuple(operands),
            tuple(options.get("kind", ())),
            tuple(options.get("status", ())),
            query=last.get("query"),
            date=last.get("date"),
            before=last.get("before"),
        )
        for located in filter(selection.matches, _constraints(project)):
            yield Loss(located.entry, "retires")
    elif command == "restore" and options.keys() >= {"from", "apply"}:
        yield from _by_name(project, set(operands))


def _by_name(project: Snapshot, named: set[str]) -> Iterator[Loss]:
    for located in _constraints(project):
        if located.entry.id in named:
            yield Loss(located.entry, "may change")


def _files_named(event: Event) -> Iterator[str]:
    """The text of each file that a script names, as one of them may be a command's input."""
    for folder, words in shell.commands(event.command, event.tool_directory):
        for word in words:
            path = real_path(folder, word)
            if os.path.isfile(path):
                with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
                    yield file.read(MAX_FILE_BYTES)


def _by_undo(project: Snapshot) -> Iterator[Loss]:
    from git_pmem.store.transaction import undo

    try:
        _, outcome = undo(project.layer, apply=False)
    except PmemError:  # the command fails too
        return
    for name in filter(holds_entries, outcome.texts):
        for entry in project.document(name).entries:
            yield from _compared(entry, _entry(outcome.after, entry.id))


def _parsed(words: list[str]) -> tuple[list[str], Options]:
    """Split a command line, without the cost of loading the real parser."""
    operands = []
    options: Options = {}
    rest = iter(words)
    for word in rest:
        if word == "--":
            operands += list(rest)
        elif word.startswith("--"):
            name, has_value, value = word[2:].partition("=")
            if not has_value and name not in _FLAGS:
                value = next(rest, "")
            options.setdefault(name, []).append(value)
        else:
            operands.append(word)
    return operands, options


def _by_edits(event: Event) -> Iterator[Loss]:
    changes = file_edits(event.tool_directory, event.arguments) if event.may_edit else []
    for change in changes:
        project, name = _place_in_memory(change.file)
        if project is None:
            continue
        text = _text_after(change, project.text(name))
        if text is None:
            yield from _by_unseen_change(change.file)
            continue
        before = [project, *shared_memories(project)]
        changed = project.with_changes({name: text})
        after = [changed, *shared_memories(changed)]
        entries = list(project.document(name).entries)
        for snapshot in before:
            for entry in snapshot.catalogue.enforced():
                if first_with(before, entry.id) is snapshot and entry not in entries:
                    entries.append(entry)
        for entry in entries:
            owner = first_with(after, entry.id)
            yield from _compared(entry, _entry(owner, entry.id) if owner else None)
    for path in sorted(set(event.changed_paths()) - {change.file for change in changes}):
        yield from _by_unseen_change(path)


def _by_unseen_change(path: str) -> Iterator[Loss]:
    """The bans in a file or folder whose new content the call does not show."""
    project, name = _place_in_memory(path)
    if project is None:
        return
    for entry in project.catalogue.enforced():
        for located in project.catalogue.copies(entry.id):
            file = located.file
            if name == "." or file.startswith(f"{name}/") or fnmatchcase(file, name):
                yield Loss(entry, "may change")


def _place_in_memory(path: str) -> tuple[Snapshot | None, str]:
    root, found, name = f"{path}/".replace(os.sep, "/").rpartition(f"/{FOLDER}/")
    return (_project(root) if found else None), name.rstrip("/") or "."


def _text_after(change: FileChange, text: str) -> str | None:
    """Apply a change that may show only some lines of the file. None if they do not fit."""
    old, new, lines = _lines(change.old), _lines(change.new), text.splitlines()
    if old == lines or not change.new:
        return "\n".join(new) + "\n"
    text = "\n" + "\n".join(lines) + "\n"
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            context = old[max(start - 1, 0) : start] if tag == "insert" else []
            piece = "\n".join(["", *context, *old[start:end], ""])
            if text.count(piece) != 1:
                return None
            text = text.replace(piece, "\n".join(["", *context, *new[new_start:new_end], ""]))
    return text[1:]


def _lines(content: Content | None) -> list[str]:
    return "".join(decoded(content())).splitlines() if content else []
