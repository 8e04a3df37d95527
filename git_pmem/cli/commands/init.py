import os
from pathlib import Path

import click

from git_pmem.cli import output
from git_pmem.cli.options import command, json_option, layer_option
from git_pmem.importers.sources import find_sources
from git_pmem.memory.text import shell_word
from git_pmem.operations.checks.check import import_hint
from git_pmem.operations.editing.remarks import second_memory_warnings
from git_pmem.operations.setup.init import init
from git_pmem.operations.setup.install import install_git
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace


@command("git pmem init --library")
@click.option("--library/--no-library", default=None, help="Keep entries one to a file.")
@click.option("--no-install", is_flag=True, help="Make only the files.")
@layer_option
@json_option
def run(library: bool | None, no_install: bool, layer_name: str | None, as_json: bool) -> None:
    """Create the five memory files and their rules for git.

    No existing memory file is overwritten. With --library it also upgrades an existing memory,
    whose entries stay where they are.
    """
    workspace = Workspace(is_own=not layer_name)
    layer = workspace.layer(layer_name)
    is_new = not Snapshot(layer).is_started
    root = Path(layer.git.directory)
    files = init(layer, with_library=is_new if library is None else library)
    if not (no_install or layer_name) and workspace.is_checkout:
        install_git(workspace)
    if is_new:
        for remark in second_memory_warnings(layer):
            output.message(*remark)
    if as_json:
        output.say_json({"files": files})
        return
    output.say("\n".join(f"wrote {file}" for file in files) or "already set up")
    if hint := import_hint(Snapshot(layer)):
        output.message("hint", hint)
    for form, path, is_loaded_by_host in find_sources(root) if layer.is_committed else ():
        place = "." if form == "mulch" else path
        command = f"git pmem import {form} {shell_word(os.path.relpath(root / place))}"
        hint = f"`{command}` imports {path}"
        if is_loaded_by_host:
            hint += ", but a host already loads it, so the agent would be told everything twice"
        output.message("hint", hint)
