"""Starting a layer, and tying git pmem into git, whole or not at all."""

import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from git_pmem.entry.layout import CONFIG, FOLDER, TEMPLATES
from git_pmem.errors import PmemError
from git_pmem.install.aliases import install_aliases, uninstall_aliases
from git_pmem.install.driver import install_driver, uninstall_driver
from git_pmem.install.hooks import Plan, find_hooks
from git_pmem.store import disk
from git_pmem.store.gate import Change, with_settings
from git_pmem.store.journal import Action
from git_pmem.store.layers import Layer
from git_pmem.store.settings import HAS_LIBRARY
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.transaction import incomplete_git_files, mend_git_files, transact
from git_pmem.store.workspace import Workspace

_EXECUTABLE = stat.S_IFREG | 0o755


class Setup(NamedTuple):
    changes: list[str]
    to_do: list[str]  # what only the user can do


class _File(NamedTuple):
    text: str  # of a symlink, its target
    mode: int | None


def init(layer: Layer, *, with_library: bool = False, keeps_files: bool = False) -> list[str]:
    """Create a layer's files, and return those that were created or completed.

    No memory file is ever overwritten. With `keeps_files` none is created or completed either,
    but a layer that can take no write, such as one that is not checked out, is still refused.
    """
    if keeps_files:
        transact(layer, Action("init"), lambda _: Change(), apply=False)
        return []

    def plan(now: Snapshot) -> Change:
        templates = {name: text for name, text in TEMPLATES.items() if not now.exists(name)}
        fits = now.with_changes(templates).core.size.fits(now.config.limits.ceiling)
        config = {CONFIG: with_settings(now, {HAS_LIBRARY.key: "true"})} if with_library else {}
        return Change(files={**config, **(templates if fits else {})})

    preview = transact(layer, Action("init"), plan, apply=False)  # names a file that cannot be read
    incomplete = incomplete_git_files(preview.after)
    created = transact(layer, Action("init"), plan).texts
    if incomplete:
        mend_git_files(layer)
    return [layer.display(name) for name in sorted([*created, *incomplete])]


def is_in_git(layer: Layer) -> bool:
    """Whether git tracks this memory, as it does in a teammate's clone."""
    return bool(layer.git.run("ls-files", "--", FOLDER, ok=range(129))[1])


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


def uninstall_git(workspace: Workspace, *, apply: bool = True) -> Setup:
    plan = Plan()
    for hook in find_hooks(workspace):
        hook.plan_uninstall(plan)
    with replacing(plan.files if apply else {}):
        plan.changes += uninstall_driver(workspace, apply=apply)
    plan.changes += uninstall_aliases(workspace.git, "--local", ["git"], apply=apply)
    return Setup(plan.changes, list(dict.fromkeys(plan.to_do)))


def commit_check_fault(workspace: Workspace) -> tuple[str, str] | None:
    """Why some commit would not be checked, and what mends that."""
    for hook in find_hooks(workspace):
        fault = None if hook.is_optional else hook.fault()
        if fault:
            return fault
    return None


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
        return _File(new, mode or (old.mode if old else None))
    return _read(new) if new else None


def _read(path: Path) -> _File | None:
    if not os.path.lexists(path):
        return None
    if path.is_symlink():
        return _File(os.readlink(path), path.lstat().st_mode)
    return _File(path.read_bytes().decode(errors="surrogateescape"), path.lstat().st_mode)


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
                disk.move(str(scratch[path]), str(path))
            else:
                disk.remove(str(path))
    finally:
        for path in filter(os.path.lexists, scratch.values()):
            disk.remove(str(path))


def _write(path: Path, file: _File) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if file.mode and stat.S_ISLNK(file.mode):
        path.unlink(missing_ok=True)
        path.symlink_to(file.text)
    else:
        disk.write_new(str(path), file.text, mode=file.mode)
