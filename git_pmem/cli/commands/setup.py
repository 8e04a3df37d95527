"""The commands that set up a clone, and check that set-up."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

import click

from git_pmem.agents.hosts import NAMES, all_hosts
from git_pmem.agents.setup import (
    diagnose_hosts,
    host_files,
    hosts_to_offer,
    initialize,
    install_hosts,
    is_connected,
    uninstall_hosts,
)
from git_pmem.check.memory import import_hint
from git_pmem.cli import options, output
from git_pmem.edit.remarks import second_memory_warnings
from git_pmem.entry.hints import command
from git_pmem.entry.layout import FOLDER
from git_pmem.errors import UsageError, warn
from git_pmem.git.discover import find_working_copy
from git_pmem.importers.sources import claude_memories, find_sources
from git_pmem.install.doctor import Diagnosis, diagnose
from git_pmem.install.install import (
    Setup,
    commit_check_fault,
    install_git,
    uninstall_git,
)
from git_pmem.learn.brief import SUGGESTION, has_material
from git_pmem.store.layers import Layer
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.transaction import refuse_shared_copy
from git_pmem.store.workspace import Workspace

HOST = click.Choice(NAMES, case_sensitive=False)


def _setup_options(function: Callable[..., None]) -> Callable[..., None]:
    for decorate in (
        options.json_option,
        click.option("--dry-run", is_flag=True, help="Only say what would change."),
        click.option("--user", is_flag=True, help="Use your own host settings, not the project's."),
        click.argument(
            "hosts",
            metavar="[HOST]...",
            nargs=-1,
            type=HOST,
            callback=_with_user,
            help=f"One of {', '.join(NAMES)}. Without any, git itself.",
        ),
    ):
        function = decorate(function)
    return function


def _say_setup(setup: Setup, dry_run: bool, as_json: bool) -> None:
    if as_json:
        output.say_json({**setup._asdict(), "applied": not dry_run})
        return
    prefix = "would" if dry_run else "done:"
    changes = []
    for change in setup.changes:
        here = os.path.join(os.getcwd(), "")
        changes.append(f"{prefix} {change}".replace(f" {here}", " "))
    output.say("\n".join([*(changes or ["nothing to change"]), *setup.to_do]))


def _with_user(context: click.Context, _: click.Parameter, hosts: tuple[str, ...]) -> object:
    if context.params.get("user") is True and not hosts:
        raise click.UsageError("--user needs a HOST")
    return hosts


@options.command("git pmem init claude", "git pmem init", "git pmem init --library")
@click.argument(
    "hosts", metavar="[HOST]...", nargs=-1, type=HOST, help=f"One of {', '.join(NAMES)}."
)
@click.option("--library", "form", flag_value="library", help="Add it to an existing memory.")
@click.option(
    "--no-library",
    "form",
    flag_value="core",
    help="Keep a new memory in the five files, to share it with dsh-project-memory.",
)
@click.option("--no-install", is_flag=True, help="Make only the memory's files.")
@options.layer_option
@options.json_option
def init_command(
    hosts: tuple[str, ...],
    form: str | None,
    no_install: bool,
    layer_name: str | None,
    as_json: bool,
) -> None:
    """Set up the memory, the git hooks and merge driver, and agent hosts.

    In a clone that has a memory it does that clone's part, and with no HOST it changes no
    committed file. At a terminal it offers the hosts that it finds. It can always be run again,
    and overwrites no memory file.

    A new memory has the library. An existing one keeps its form until you give --library.
    """
    _refuse_needless_hosts(hosts, no_install, layer_name)
    workspace = Workspace(is_own=not layer_name)
    refuse_shared_copy(workspace.root)
    layer = workspace.layer(layer_name)
    installs = not (no_install or layer_name)
    if installs and not (hosts or as_json) and sys.stdin.isatty() and sys.stdout.isatty():
        hosts = _ask_for_hosts(workspace)
    hosts = tuple(dict.fromkeys(hosts))
    done = initialize(workspace, layer, hosts, form=form, installs=installs)
    files, git, agents, is_new = done.files, done.git, done.agents, done.is_new

    if is_new:
        for remark in second_memory_warnings(layer):
            output.message(*remark)
    if form == "core" and Snapshot(layer).has_library:
        hint = f"`{command('config', 'library', 'false', layer=layer)}` turns it off"
        warn("this memory already has the library, and keeps it", hint)
    if as_json:
        changes, to_do = git.changes + agents.changes, git.to_do + agents.to_do
        output.say_json({"files": files, "changes": changes, "to_do": to_do})
        return
    output.say(_memory_line(layer, files, is_new))
    is_checked = False
    if installs and workspace.is_checkout:
        is_checked = _say_git(workspace, git)
    _say_hosts(workspace, hosts, agents)
    _hint_at_imports(layer, with_sources=layer.is_committed and not done.is_clone_only)
    _hint_at_the_past(workspace, layer)
    if installs:
        to_commit = [Path(workspace.root, FOLDER)] if files else []
        if agents.changes:
            for host in hosts:
                to_commit += host_files(workspace, host)
        output.say(f"next: {_next_step(workspace, is_checked, to_commit, is_new)}")


def _refuse_needless_hosts(hosts: tuple[str, ...], no_install: bool, layer: str | None) -> None:
    if hosts and no_install:
        raise click.UsageError("--no-install sets up no HOST")
    if hosts and layer:
        hint = f"for all your projects, run `git pmem install {' '.join(hosts)} --user`"
        raise UsageError(f"--{layer} only starts that layer, and sets up no host", hint)


def _ask_for_hosts(workspace: Workspace) -> tuple[str, ...]:
    chosen = []
    for host in hosts_to_offer(workspace):
        files = _listed(workspace, host_files(workspace, host))
        if click.confirm(f"Found {host}. Set it up, in {files}?"):
            chosen.append(host)
    return tuple(chosen)


def _memory_line(layer: Layer, files: list[str], is_new: bool) -> str:
    if is_new:
        form = "with" if Snapshot(layer).has_library else "without"
        return f"memory: started in {layer.display('')}, {form} the library"
    if files:
        return f"memory: wrote {', '.join(files)}"
    return "memory: already set up"


def _say_git(workspace: Workspace, git: Setup) -> bool:
    """Say what git does now. Returns whether that includes checking commits."""
    to_do = git.to_do
    if fault := commit_check_fault(workspace):
        output.say("git: the merge driver is installed, but commits are not checked yet")
        to_do = to_do or ["{}. To mend that: {}".format(*fault)]
    elif git.changes:
        output.say("git: installed the commit check and the merge driver")
    else:
        output.say("git: already set up")
    for step in to_do:
        output.say(step)
    return not fault


def _say_hosts(workspace: Workspace, hosts: tuple[str, ...], agents: Setup) -> None:
    state = "set up" if agents.changes else "already set up"
    for host in hosts:
        output.say(f"{host}: {state} in {_listed(workspace, host_files(workspace, host))}")
    for step in agents.to_do:
        output.say(step)


def _hint_at_imports(layer: Layer, *, with_sources: bool) -> None:
    if hint := import_hint(Snapshot(layer)):
        output.message("hint", hint)
    root = Path(layer.git.directory)
    for form, path, is_loaded_by_host in find_sources(root) if with_sources else ():
        place = "." if form == "mulch" else path
        hint = f"`{command('import', form, os.path.relpath(root / place))}` imports {path}"
        if is_loaded_by_host:
            hint += ", but a host already loads it, so the agent would be told everything twice"
        output.message("hint", hint)


def _hint_at_the_past(workspace: Workspace, layer: Layer) -> None:
    """These are the user's own, so a teammate's clone hears of them too."""
    if not layer.is_committed:
        return
    for memory in claude_memories(workspace.root):
        imports = f"`{command('import', 'markdown', str(memory))}` imports Claude Code's own memory"
        output.message("hint", f"{imports}; add --private to keep it from your team")
    if has_material(workspace):
        output.message("hint", SUGGESTION)


def _next_step(workspace: Workspace, is_checked: bool, changed: list[Path], is_new: bool) -> str:
    if not workspace.is_checkout and find_working_copy(workspace.root):
        return "jj runs no git hooks, so have CI run `git pmem check`"
    if not workspace.is_checkout:
        return (
            "this folder is not in a git checkout; run `git init`, and then `git pmem init` again"
        )
    if not is_checked:
        return "take the step above, and `git pmem doctor` says whether commits are checked"
    has_agent = any(is_connected(workspace, host) for host in all_hosts())
    to_commit = [path for path in dict.fromkeys(changed) if path.is_relative_to(workspace.root)]
    if to_commit and (has_agent or not is_new):
        return f"commit {_listed(workspace, to_commit)}"
    if has_agent:
        return "start a conversation with your agent"
    return "connect your agent, as with `git pmem init claude`"


def _listed(workspace: Workspace, paths: list[Path]) -> str:
    """Name the project's paths from the current folder, and any others in full."""
    names = []
    for path in paths:
        shown = Path(os.path.relpath(path)) if path.is_relative_to(workspace.root) else path
        names.append(shown.as_posix())
    return ", ".join(names)


@options.command("git pmem install", "git pmem install agents-md --dry-run")
@click.option("--no-hooks", is_flag=True, help="Give a host only the MCP tool.")
@click.option("--no-tool", is_flag=True, help="Give a host only the hooks.")
@_setup_options
def install_command(
    hosts: tuple[str, ...], no_hooks: bool, no_tool: bool, user: bool, dry_run: bool, as_json: bool
) -> None:
    """Install the git hooks and merge driver, or set up agent hosts.

    `init` does both. This does one of them, and has more options.

    An existing git hook keeps running. Where a hook is tracked, shared with other repositories, or
    owned by husky, lefthook or the pre-commit framework, it prints the lines to add instead.

    Each host gets what it can take of hooks and the MCP tool, and all else in its files is kept.
    A part that you leave out is removed if it was installed.
    """
    if no_hooks and no_tool:
        raise click.UsageError("--no-hooks with --no-tool leaves nothing; use `uninstall HOST`")
    without = ""
    if no_hooks:
        without = "hooks"
    elif no_tool:
        without = "tool"
    if without and not hosts:
        raise click.UsageError(f"--no-{without} needs a HOST")
    if hosts:
        refuse_shared_copy(Workspace().root)
        setup = install_hosts(Workspace(), hosts, user=user, apply=not dry_run, without=without)
    else:
        setup = install_git(Workspace(), apply=not dry_run)
    _say_setup(setup, dry_run, as_json)


@options.command("git pmem uninstall", "git pmem uninstall agents-md")
@_setup_options
def uninstall_command(hosts: tuple[str, ...], user: bool, dry_run: bool, as_json: bool) -> None:
    """Take out what the same install put in. The memory stays."""
    if hosts:
        refuse_shared_copy(Workspace().root)
        setup = uninstall_hosts(Workspace(), hosts, user=user, apply=not dry_run)
    else:
        setup = uninstall_git(Workspace(), apply=not dry_run)
    _say_setup(setup, dry_run, as_json)


@options.command("git pmem doctor")
@options.json_option
def doctor_command(as_json: bool) -> None:
    """Check the set-up, and say what mends each fault.

    Exits with 1 if something is broken.
    """
    workspace = Workspace()
    diagnoses = [*diagnose(workspace), *diagnose_hosts(workspace)]
    ok = not any(diagnosis.fix for diagnosis in diagnoses)
    if as_json:
        output.say_json({"ok": ok, "checks": [diagnosis.as_json() for diagnosis in diagnoses]})
    else:
        for diagnosis in diagnoses:
            _show(diagnosis)
    options.finish(0 if ok else 1)


def _show(diagnosis: Diagnosis) -> None:
    line = f"{diagnosis.subject}: {diagnosis.message}"
    if diagnosis.fix:
        output.say(f"broken {line}", "red")
        output.say(f"       fix: {diagnosis.fix}")
    elif diagnosis.is_warning:
        output.say(f"note   {line}", "yellow")
    else:
        output.say(f"ok     {line}")
