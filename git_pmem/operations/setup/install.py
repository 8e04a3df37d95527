"""Everything that ties git pmem into git, done whole or not at all."""

import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from git_pmem.errors import PmemError
from git_pmem.operations.setup.aliases import install_aliases, uninstall_aliases
from git_pmem.operations.setup.git_hooks import Plan, find_hooks
from git_pmem.operations.setup.merge_driver import install_driver, uninstall_driver
from git_pmem.store import durable
from git_pmem.store.gate.git_files import incomplete_git_files
from git_pmem.store.gate.transaction import mend_git_files
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

_EXECUTABLE = stat.S_IFREG | 0o755


class Setup(NamedTuple):
    changes: list[str]
    to_do: list[str]  # what only the user can do


class _File(NamedTuple):
    content: bytes  # of a symlink, its target
    mode: int | None


def install_git(workspace: Workspace, *, apply: bool = True, clone_only: bool = False) -> Setup:
    """Install the hooks and the merge driver. With `clone_only`, no committed file changes."""
    plan, project = Plan(spares_tracked=clone_only), workspace.project
    for hook in find_hooks(workspace):
        hook.plan_install(plan)
    names = incomplete_git_files(Snapshot(project)) if os.path.isdir(project.folder.path) else []
    if names and clone_only:
        listed = ", ".join(map(project.display, names))
        plan.to_do.append(f"Rules for git are missing from {listed}. `git pmem install` adds them.")
        names = []
    with replacing(plan.files if apply else {}, _EXECUTABLE):
        if names and apply:
            mend_git_files(project)
        plan.changes += install_driver(workspace, apply=apply)
    plan.changes += install_aliases(workspace.git, "--local", ["git"], apply=apply)
    plan.changes += [f"complete {project.display(name)}" for name in names]
    return Setup(plan.changes, list(dict.fromkeys(plan.to_do)))


def commit_check_fault(workspace: Workspace) -> tuple[str, str] | None:
    """Why some commit would not be checked, and what mends that."""
    faults = (hook.fault() for hook in find_hooks(workspace) if not hook.is_optional)
    return next(filter(None, faults), None)


def uninstall_git(workspace: Workspace, *, apply: bool = True) -> Setup:
    plan = Plan()
    for hook in find_hooks(workspace):
        hook.plan_uninstall(plan)
    with replacing(plan.files if apply else {}):
        plan.changes += uninstall_driver(workspace, apply=apply)
    plan.changes += uninstall_aliases(workspace.git, "--local", ["git"], apply=apply)
    return Setup(plan.changes, list(dict.fromkeys(plan.to_do)))


@contextmanager
def replacing(files: Mapping[Path, str | Path | None], mode: int | None = None) -> Iterator[None]:
    """Give each path a text, a copy of another path, or nothing. A failure puts all of them back.

    They change in order and each at one stroke, so that even a kill leaves every file whole.
    """
    before = {path: _read(path) for path in files}
    after = {path: _wanted(new, before[path], mode) for path, new in files.items()}
    try:
        _swap(after)
        yield
    except (OSError, PmemError, KeyboardInterrupt) as error:
        with suppress(OSError):
            _swap({path: before[path] for path in reversed(before) if _read(path) != before[path]})
        left = ", ".join(str(path) for path in files if _read(path) != before[path])
        outcome = f"{left} changed, and the rest did not" if left else "the set-up is as it was"
        hint = "check the permissions, the disk space and any lock file, and run the command again"
        raise PmemError(f"{str(error) or 'interrupted'}; {outcome}", hint) from None


def _wanted(new: str | Path | None, old: _File | None, mode: int | None) -> _File | None:
    if isinstance(new, str):
        return _File(new.encode(errors="surrogateescape"), mode or (old.mode if old else None))
    return _read(new) if new else None


def _read(path: Path) -> _File | None:
    if not os.path.lexists(path):
        return None
    if path.is_symlink():
        content = os.fsencode(os.readlink(path))
    else:
        content = path.read_bytes()
    return _File(content, path.lstat().st_mode)


def _swap(files: Mapping[Path, _File | None]) -> None:
    """Put the new files in place.

    All is written before anything moves, so a full disk stops it while nothing has changed.
    """
    scratch = {path: Path(f"{path}.pmem-new") for path in files}
    try:
        for path, file in files.items():
            if file:
                _write(scratch[path], file)
        for path, file in files.items():
            if file:
                durable.move(str(scratch[path]), str(path))
            else:
                durable.remove(str(path))
    finally:
        for path in filter(os.path.lexists, scratch.values()):
            durable.remove(str(path))


def _write(path: Path, file: _File) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    if file.mode and stat.S_ISLNK(file.mode):
        path.symlink_to(os.fsdecode(file.content))
        return
    with path.open("xb") as stream:
        if file.mode:  # first, since a host's settings may hold keys
            path.chmod(stat.S_IMODE(file.mode))
        stream.write(file.content)
        stream.flush()
        durable.flush(stream.fileno())
