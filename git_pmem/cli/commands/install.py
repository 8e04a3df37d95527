import click

from git_pmem.agents.setup import install_hosts
from git_pmem.cli import options
from git_pmem.cli.setup import say_setup, setup_options
from git_pmem.operations.setup.install import install_git
from git_pmem.store.workspace import Workspace


@options.command("git pmem install", "git pmem install agents-md --dry-run")
@click.option("--no-hooks", is_flag=True, help="Give a host only the MCP tool.")
@click.option("--no-tool", is_flag=True, help="Give a host only the hooks.")
@setup_options
def run(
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
        setup = install_hosts(Workspace(), hosts, user=user, apply=not dry_run, without=without)
    else:
        setup = install_git(Workspace(), apply=not dry_run)
    say_setup(setup, dry_run, as_json)
