"""The tool calls that are stopped before they run."""

import os
import re

from git_pmem.agents.hosts.event import Event
from git_pmem.agents.hosts.file_edits import file_edits
from git_pmem.memory.layout import FIXED_PAGES
from git_pmem.memory.rules.added import FileChange, added_violations
from git_pmem.memory.rules.credentials import redact
from git_pmem.memory.rules.forbidden import Bans, Violation
from git_pmem.memory.text import clipped, escape
from git_pmem.repo.attributes import is_ignored
from git_pmem.repo.discovery import find_root
from git_pmem.repo.program import Git
from git_pmem.store.snapshot import Snapshot, enforced_constraints, shared_memories
from git_pmem.store.workspace import Workspace, memory_root

_FIXED = f"({'|'.join(FIXED_PAGES)})"


def refusal(event: Event) -> str:
    """Return the reason to refuse a tool call, or an empty string."""
    return (_fixed_page(event) if event.agent else "") or _forbidden_line(event)


def _forbidden_line(event: Event) -> str:
    by_root: dict[str, list[FileChange]] = {}
    for change in file_edits(event.tool_directory, event.arguments):
        if root := memory_root(change.file):
            file = os.path.relpath(change.file, root).replace(os.sep, "/")
            by_root.setdefault(root, []).append(change._replace(file=file))
    for root, changes in by_root.items():
        project = Snapshot(Workspace(root).project)
        constraints = enforced_constraints([project, *shared_memories(project)])
        found = added_violations(Bans(constraints), changes)
        first_in_file = {each.line.file: each for each in reversed(found)}
        for file, violation in sorted(first_in_file.items()):
            if not _is_ignored(os.path.join(root, file)):
                return _reason(violation)
    return ""


def _is_ignored(file: str) -> bool:
    """Whether git ignores the file.

    Git answers only in the checkout that has the file, which may be a submodule.
    """
    root = find_root(file)
    if root is None:
        return False
    return is_ignored(Git(root), os.path.relpath(file, root).replace(os.sep, "/"))


def _reason(violation: Violation) -> str:
    line, constraint, _ = violation
    way_out = f"Only if the user agrees to an exception, add `pmem:allow {constraint.id}`"
    text = f"{violation.message}\nThe line: {clipped(line.text.strip(), 200)}"
    lines = [f"{line.file} was not changed.", *text.split("\n"), f"{way_out} to that line."]
    return "\n".join(escape(redact(each)) for each in lines)


def _fixed_page(event: Event) -> str:
    """Return a refusal if a subagent is writing a fixed page.

    Only the host knows that a subagent is calling.
    """
    from git_pmem.store.gate.pages import lead_only

    found = None
    if str(event.arguments.get("action")).strip().lower() == "page_write":
        names = (str(event.arguments.get(key)).strip() for key in ("id", "name", "page"))
        pattern = rf"(?im)^(?:\.ai[/\\]pages[/\\])?{_FIXED}(?:\.md)?$"
        found = re.search(pattern, "\n".join(names))
    elif event.uses_memory:
        pattern = rf"(?i)pmem page (?:write|patch) (?:--\S+ (?:[0-9a-f]{{40}} )?)*['\"]?{_FIXED}"
        found = re.search(pattern + r"(?:\.md)?['\"]?(?![^\s;|&<])", event.command)
    elif event.changes_files:
        pattern = rf"(?im)[/\\]\.ai[/\\]pages[/\\]{_FIXED}\.md$"
        found = re.search(pattern, "\n".join(event.touched_files()))
    if found:
        return "{0.message}: {0.hint}".format(lead_only(found[1]))
    return ""
