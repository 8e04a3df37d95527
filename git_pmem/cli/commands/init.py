import os
import sys
from pathlib import Path

import click

from git_pmem.agents.hosts import NAMES, all_hosts
from git_pmem.agents.setup import host_files, hosts_to_offer, install_hosts, is_connected
from git_pmem.cli import output
from git_pmem.cli.options import command, json_option, layer_option
from git_pmem.cli.setup import HOST
from git_pmem.errors import UsageError, warn
from git_pmem.importers.sources import find_sources
from git_pmem.memory.layout import FOLDER
from git_pmem.memory.text import shell_word
from git_pmem.operations.checks.check import import_hint
from git_pmem.operations.editing.remarks import second_memory_warnings
from git_pmem.operations.setup.init import init, is_in_git
from git_pmem.operations.setup.install import Setup, commit_check_fault, install_git
from git_pmem.repo.discovery import find_working_copy
from git_pmem.store.layer import Layer
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

_NOTHING = Setup([], [])


@command("git pmem init claude", "git pmem init", "git pmem init --library")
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
@layer_option
@json_option
def run(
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
    layer = workspace.layer(layer_name)
    installs = not (no_install or layer_name)
    if installs and not (hosts or as_json) and sys.stdin.isatty() and sys.stdout.isatty():
        hosts = _ask_for_hosts(workspace)
    hosts = tuple(dict.fromkeys(hosts))
    is_new = not Snapshot(layer).is_started
    with_library = form == "library" or (is_new and form != "core")
    clone_only = installs and not (is_new or hosts or with_library) and is_in_git(layer)
    with_git = installs and workspace.is_checkout

    # What would be refused is refused now, while nothing has changed.
    if hosts:
        install_hosts(workspace, hosts, user=False, apply=False)
    if with_git:
        install_git(workspace, apply=False, clone_only=clone_only)

    files = init(layer, with_library=with_library, keeps_files=clone_only)
    git = install_git(workspace, clone_only=clone_only) if with_git else _NOTHING
    agents = install_hosts(workspace, hosts, user=False, apply=True) if hosts else _NOTHING

    for remark in second_memory_warnings(layer) if is_new else ():
        output.message(*remark)
    if form == "core" and Snapshot(layer).has_library:
        hint = f"`git pmem config{layer.flag} library false` turns it off"
        warn("this memory already has the library, and keeps it", hint)
    if as_json:
        changes, to_do = git.changes + agents.changes, git.to_do + agents.to_do
        output.say_json({"files": files, "changes": changes, "to_do": to_do})
        return
    output.say(_memory_line(layer, files, is_new))
    is_checked = _say_git(workspace, git) if with_git else False
    _say_hosts(workspace, hosts, agents)
    _hint_at_imports(layer, with_sources=layer.is_committed and not clone_only)
    if installs:
        to_commit = [Path(workspace.root, FOLDER)] if files else []
        if agents.changes:
            to_commit += [path for host in hosts for path in host_files(workspace, host)]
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
        command = f"git pmem import {form} {shell_word(os.path.relpath(root / place))}"
        hint = f"`{command}` imports {path}"
        if is_loaded_by_host:
            hint += ", but a host already loads it, so the agent would be told everything twice"
        output.message("hint", hint)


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
