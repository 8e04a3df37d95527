"""What `init`, `install` and `uninstall` share."""

import os
from collections.abc import Callable

import click

from git_pmem.agents.hosts import NAMES
from git_pmem.cli import options, output
from git_pmem.operations.setup.install import Setup

HOST = click.Choice(NAMES, case_sensitive=False)


def setup_options(function: Callable[..., None]) -> Callable[..., None]:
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


def say_setup(setup: Setup, dry_run: bool, as_json: bool) -> None:
    if as_json:
        output.say_json({**setup._asdict(), "applied": not dry_run})
        return
    changes = [f"{'would' if dry_run else 'done:'} {change}" for change in setup.changes]
    changes = [line.replace(f" {os.path.join(os.getcwd(), '')}", " ") for line in changes]
    output.say("\n".join([*(changes or ["nothing to change"]), *setup.to_do]))


def _with_user(context: click.Context, _: click.Parameter, hosts: tuple[str, ...]) -> object:
    if context.params.get("user") is True and not hosts:
        raise click.UsageError("--user needs a HOST")
    return hosts
