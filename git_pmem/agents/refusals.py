"""The tool calls that are stopped before they run."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import Any

from git_pmem.agents.command_bans import banned_command
from git_pmem.agents.event import Event, real_path
from git_pmem.entry.layout import FIXED_PAGES, MAX_FILE_BYTES
from git_pmem.entry.text import clipped, escape
from git_pmem.git.discover import find_root, is_ignored
from git_pmem.git.run import Git
from git_pmem.rules.added import Content, FileChange, added_violations
from git_pmem.rules.bans import Bans, Violation
from git_pmem.rules.credentials import redact
from git_pmem.rules.lines import decoded
from git_pmem.store.delivery import once_delivered
from git_pmem.store.events import note_refused
from git_pmem.store.layers import Layer
from git_pmem.store.snapshot import (
    Snapshot,
    enforced_constraints,
    every_layer,
    first_with,
    not_checked_out,
    shared_memories,
)
from git_pmem.store.workspace import Workspace, memory_root

_PATCH_PART = r"(?m)^\*\*\* (Update|Add|Delete) File: "
_MOVE = "*** Move to: "
_CHUNK_BYTES = 256 * 1024

_FIXED = f"({'|'.join(FIXED_PAGES)})"


def refusal(event: Event) -> str:
    """Return the reason to refuse a tool call, or an empty string."""
    reason = _fixed_page(event) if event.agent else ""
    if not reason and (event.agent or event.may_edit):
        reason = _forbidden_line(event)
    if not reason and event.runs_command:
        reason = _forbidden_command(event)
    return reason


def _forbidden_command(event: Event) -> str:
    directory = event.tool_directory
    root = memory_root(os.path.join(directory, "-")) or memory_root(
        os.path.join(event.directory, "-")
    )
    if not root and not os.path.isdir(directory):
        return ""
    root = root or directory  # global bans hold outside a repository too
    workspace = Workspace(root)
    with _with_left_out(workspace, every_layer(workspace)) as layers:
        constraints = enforced_constraints(layers)
    found = banned_command(constraints, event.command, directory, root)
    if not found:
        return ""
    entry = found.constraint
    _count(event, workspace, entry.id)
    lines = [
        "The command was not run.",
        f"`{clipped(found.ban, 80)}` is forbidden by '{entry.id}': {entry.conclusion}",
        "Follow the rule. If it has to be this command, ask the user to run it.",
    ]
    return "\n".join(escape(redact(each)) for each in lines)


def _forbidden_line(event: Event) -> str:
    by_root: dict[str, list[FileChange]] = {}
    for change in file_edits(event.tool_directory, event.arguments):
        root = memory_root(change.file)
        if root:
            file = os.path.relpath(change.file, root).replace(os.sep, "/")
            by_root.setdefault(root, []).append(change._replace(file=file))
    for root, changes in by_root.items():
        workspace = Workspace(root)
        project = Snapshot(workspace.project)
        with _with_left_out(workspace, [project, *shared_memories(project)]) as layers:
            constraints = enforced_constraints(layers)
            found = added_violations(Bans(constraints), changes)
            first_in_file = {each.line.file: each for each in reversed(found)}
            for file, violation in sorted(first_in_file.items()):
                if not _is_ignored(os.path.join(root, file)):
                    _count(event, workspace, violation.constraint.id)
                    owner = first_with(layers, violation.constraint.id) or project
                    return _reason(violation, _narrowing(event, owner.layer, root, violation))
    return ""


@contextmanager
def _with_left_out(workspace: Workspace, layers: list[Snapshot]) -> Iterator[list[Snapshot]]:
    """Add the memory in git's index, where a sparse checkout leaves some of it off the disk."""
    if not not_checked_out(workspace.project):
        yield layers
        return
    from git_pmem.check.states import Repository, Staged

    with Repository(workspace, workspace.git) as repository:
        staged = Staged(repository)
        yield [layers[0], staged.memory, *staged.shared, *layers[1:]]


def _count(event: Event, workspace: Workspace, constraint_id: str) -> None:
    if workspace.agents.may_read:  # with agents switched off, the call goes through
        once_delivered(
            partial(note_refused, workspace.project, [constraint_id], event.text("tool_use_id"))
        )


def _is_ignored(file: str) -> bool:
    """Whether git ignores the file.

    Git answers only in the checkout that has the file, which may be a submodule.
    """
    root = find_root(file)
    if root is None:
        return False
    return is_ignored(Git(root), os.path.relpath(file, root).replace(os.sep, "/"))


def _reason(violation: Violation, narrowing: list[str]) -> str:
    line, constraint, _ = violation
    way_out = f"Only if the user agrees to an exception, add `pmem:allow {constraint.id}`"
    text = f"{violation.message}\nThe line: {clipped(line.text.strip(), 200)}"
    lines = [f"{line.file} was not changed.", *text.split("\n"), f"{way_out} to that line."]
    lines += narrowing
    return "\n".join(escape(redact(each)) for each in lines)


def _narrowing(event: Event, owner: Layer, root: str, violation: Violation) -> list[str]:
    """The call that narrows a plain ban, if it matched only inside longer names."""
    line, constraint, ban = violation
    stored = [each for each in constraint.values("forbid") if each in (ban, f"`{ban}`")]
    start = r"\b" if re.match(r"(?a)\w", ban) else ""
    end = r"\b" if re.search(r"(?a)\w$", ban) else ""
    pattern = start + re.sub(r"[][\\.^$|?*+(){}]", r"\\\g<0>", ban) + end
    if not stored or re.search(pattern, line.text, re.ASCII):
        return []
    options = ["--remove-detail", f"forbid: {stored[0]}", "--forbid-regex", pattern]
    git, advice = ["git"], "narrow it"
    if owner.is_read_only:
        advice = f"ask the user to narrow it in the repository that {owner.name} comes from"
    elif memory_root(os.path.join(event.directory, "-")) != root:
        git += ["-C", root]
    call = shlex.join([*git, "pmem", "write", constraint.id, *options])
    return [f"The match is inside a longer name. If the rule does not mean that, {advice}: {call}"]


def _fixed_page(event: Event) -> str:
    """Return a refusal if a subagent is writing a fixed page.

    Only the host knows that a subagent is calling.
    """
    from git_pmem.store.gate import lead_only

    found = None
    if event.call.action == "page_write":
        pattern = rf"(?im)^(?:\.ai[/\\]pages[/\\])?{_FIXED}(?:\.md)?$"
        found = re.search(pattern, event.call.peek("id").strip())
    elif event.uses_memory:
        pattern = rf"(?i)pmem page (?:write|patch) (?:--\S+ (?:[0-9a-f]{{40}} )?)*['\"]?{_FIXED}"
        found = re.search(pattern + r"(?:\.md)?['\"]?(?![^\s;|&<])", event.command)
    elif event.changes_files:
        pattern = rf"(?im)[/\\]\.ai[/\\]pages[/\\]{_FIXED}\.md$"
        found = re.search(pattern, "\n".join(event.touched_files()))
    if found:
        return "{0.message}: {0.hint}".format(lead_only(found[1]))
    return ""


def file_edits(directory: str, arguments: dict[str, Any]) -> list[FileChange]:
    """Return the changes that a tool call would make.

    Hosts name the arguments of their editing tools in a few ways, and patches in one. The paths are
    absolute. No file is read until its content is asked for.
    """
    patch = _first(arguments, "command", "cmd", "patch", "patchText", "input") or ""
    changes = []
    parts = re.split(_PATCH_PART, patch)[1:]
    for action, part in zip(parts[::2], parts[1::2], strict=True):
        name, *lines = part.split("\n")
        if lines and lines[0].startswith(_MOVE):
            name = lines[0].removeprefix(_MOVE)
        path = real_path(directory, name.strip())
        if path:
            changes.append(_patched(action, path, lines))
    name = _first(arguments, "file_path", "filePath", "notebook_path", "path") or ""
    path, steps = real_path(directory, name), arguments.get("edits")
    if path:
        changes.append(_edited(path, arguments))
    elif isinstance(steps, list):
        for path, own in _steps_by_file(directory, steps).items():
            changes.append(_edited(path, {"edits": own}))
    return changes


def _steps_by_file(directory: str, steps: list[Any]) -> dict[str, list[dict[str, Any]]]:
    by_path: dict[str, list[dict[str, Any]]] = {}
    for step in steps:
        if isinstance(step, dict):
            path = real_path(directory, _first(step, "file_path") or "")
            if path:
                by_path.setdefault(path, []).append(step)
    return by_path


def _patched(action: str, path: str, lines: list[str]) -> FileChange:
    if action == "Delete":
        return FileChange(path, _on_disk(path), None)
    old = "\n".join(text[1:] for text in lines if text.startswith((" ", "-")))
    new = "\n".join(text[1:] for text in lines if text.startswith((" ", "+")))
    if action == "Add":
        return FileChange(path, _on_disk(path), partial(_encoded, new))
    return FileChange(
        path, lambda: _encoded(_piece(path, old)), lambda: _encoded(_piece(path, new))
    )


def _edited(path: str, arguments: dict[str, Any]) -> FileChange:
    whole = _first(arguments, "content", "file_text")
    if whole is not None:
        return FileChange(path, _on_disk(path), partial(_encoded, whole))
    source = _first(arguments, "new_source")
    if source is not None:
        new = "" if arguments.get("edit_mode") == "delete" else _cell(source)
        return FileChange(path, lambda: _replaced_cell(path, arguments), partial(_encoded, new))

    @cache
    def texts() -> tuple[str, str]:
        before = after = _text_on_disk(path)
        steps = arguments.get("edits")
        for step in steps if isinstance(steps, list) else [arguments]:
            if isinstance(step, dict):
                before, after = _applied(path, step, before, after)
        return before, after

    return FileChange(path, lambda: _encoded(texts()[0]), lambda: _encoded(texts()[1]))


def _applied(path: str, step: dict[str, Any], before: str, after: str) -> tuple[str, str]:
    whole = _first(step, "content", "file_text")
    if whole is not None:
        return before, whole
    old = (_first(step, "old_string", "old_str", "oldString") or "").replace("\r\n", "\n")
    new = _first(step, "new_string", "new_str", "newString", "new_source")
    if new is None:
        return before, after
    if not old or old not in after:  # some hosts match loosely, so the pieces are all we know
        return f"{before}\n{_piece(path, old)}", f"{after}\n{_piece(path, new)}"
    is_everywhere = any(step.get(key) for key in ("replace_all", "replaceAll", "allow_multiple"))
    return before, after.replace(old, new, -1 if is_everywhere else 1)


def _replaced_cell(path: str, arguments: dict[str, Any]) -> Iterator[bytes]:
    """Return the text of the cell that an edit replaces, or of the whole notebook if that is
    unknown.
    """
    if arguments.get("edit_mode") == "insert":
        return _encoded("")
    wanted = arguments.get("cell_id")
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        for index, cell in enumerate(json.loads(_text_on_disk(path))["cells"]):
            if wanted and wanted in (cell.get("id"), f"cell-{index}"):
                return _encoded(_cell("".join(cell["source"])))
    return _chunks(path)


def _piece(path: str, text: str) -> str:
    """Some lines of a file. Those of a notebook's JSON are taken to be from a cell."""
    if path.lower().endswith(".ipynb"):
        return f'"source": [{text}]'
    return text


def _cell(source: str) -> str:
    return json.dumps({"source": source})


def _on_disk(path: str) -> Content | None:
    return partial(_chunks, path) if os.path.isfile(path) else None


def _chunks(path: str) -> Iterator[bytes]:
    if not os.path.isfile(path):  # opening a pipe would wait
        return
    with suppress(OSError), open(path, "rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk


def _text_on_disk(path: str) -> str:
    """Read a file. A large one reads as empty, so that only the text in the call is judged."""
    with suppress(OSError):
        if os.path.getsize(path) <= MAX_FILE_BYTES:
            return "".join(decoded(_chunks(path)))
    return ""


def _encoded(text: str) -> Iterator[bytes]:
    try:
        data = text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        data = text.encode(errors="replace")
    for start in range(0, len(data), _CHUNK_BYTES):
        yield data[start : start + _CHUNK_BYTES]


def _first(arguments: dict[str, Any], *keys: str) -> str | None:
    for key in keys:
        value = arguments.get(key)
        if isinstance(value, str):
            return value
    return None
