"""Writing hosts' rule files, taking them out, and noticing that they are behind."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from git_pmem.errors import PmemError, warn
from git_pmem.memory.layout import FOLDER
from git_pmem.memory.rules.findings import Finding
from git_pmem.memory.text import count, some_of
from git_pmem.operations.export.files import exported_hosts
from git_pmem.operations.export.plan import FileChange, Plan, export_plans, removal_plan
from git_pmem.repo.attributes import ignore_rules
from git_pmem.repo.code import tracked_files
from git_pmem.store import durable
from git_pmem.store.folder import Folder
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace


def export(workspace: Workspace, hosts: Sequence[str], *, apply: bool) -> list[Plan]:
    """Write the constraints to the hosts' rule files, by default for the hosts that already have
    them.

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
    plans = list(export_plans(project, hosts))
    if apply:
        _carry_out(root, plans)
    if ignored := sorted(ignore_rules(workspace.git, _untracked(workspace, plans))):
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


def outdated_exports(project: Snapshot) -> Iterator[Finding]:
    """Return a notice for each host whose rule files are out of date."""
    hosts = exported_hosts(Folder(project.layer.git.directory))
    if not hosts or project.skipped():  # `check` names what cannot be read
        return
    try:
        for plan in export_plans(project, hosts):
            if plan.changes:
                files = count(len(plan.changes), "file")
                message = f"the rules exported for {plan.host} are behind the memory, in {files}"
                yield Finding("outdated-export", plan.changes[0].file, 1, message)
    except PmemError as error:
        message = f"the exported rules cannot be compared with the memory: {error.message}"
        yield Finding("outdated-export", FOLDER, 1, message, error.hint)


def _untracked(workspace: Workspace, plans: Sequence[Plan]) -> list[str]:
    files = {file for plan in plans for file in plan.files}
    if not files:
        return []
    return sorted(files.difference(tracked_files(workspace.git)))


def _carry_out(root: Folder, plans: Sequence[Plan]) -> None:
    """Write and remove the planned files.

    Removals come last, so that a run which is cut off still knows its hosts.
    """
    changes = [change for plan in plans for change in plan.changes]
    for change in sorted(changes, key=lambda change: change.text is None):
        _change(root, change)


def _change(root: Folder, change: FileChange) -> None:
    path = root.locate(change.file)
    if change.text is not None:
        durable.replace(path, change.text)
        return
    durable.remove(path)
    with suppress(OSError):  # at the first folder that is not empty
        while (path := os.path.dirname(path)) != root.path:
            os.rmdir(path)
