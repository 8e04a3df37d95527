"""The command that judges a memory, a commit or a merge."""

import click

from git_pmem.check.run import (
    check_merge,
    check_push,
    check_replay,
    check_revision,
    check_staged,
    check_working_tree,
)
from git_pmem.cli import options
from git_pmem.cli.report import judge_commit, say_report
from git_pmem.store.layers import PRIVATE
from git_pmem.store.workspace import Workspace


@options.command(
    "git pmem check", "git pmem check --rev HEAD --format github", "git pmem check --base main"
)
@click.option("--staged", is_flag=True, help="Check the index instead of the working tree.")
@click.option("--rev", metavar="REV", help="Check a commit. Works in a shallow or bare clone.")
@click.option("--base", metavar="REV", help="Check what merging HEAD, or --rev, into this gives.")
@click.option("--new", "only_new", is_flag=True, help="With --base: judge only what is new.")
@click.option("--push", metavar="OLD", help="On a server: check moving a ref from OLD to --rev.")
@click.option("--hook", is_flag=True, help="Check what the calling git hook is about.")
@click.option("--replay", is_flag=True, help="In a hook: check the rebase or cherry-pick.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "github"]),
    default="text",
    help="With github, print workflow annotations.",
)
@options.readable_layer_option
@options.json_option
def check_command(
    staged: bool,
    rev: str | None,
    base: str | None,
    only_new: bool,
    push: str | None,
    hook: bool,
    replay: bool,
    strict: bool,
    form: str,
    layer_name: str | None,
    as_json: bool,
) -> None:
    """Find what is over the ceiling, malformed or unsafe.

    Exits with 1 if there is an error. Above the target, it adds a plan for tidying up.
    """
    if sum([staged, rev is not None or base is not None, hook, replay, bool(layer_name)]) > 1:
        raise click.UsageError(
            "--staged, --hook, --replay and a layer go with no other choice of memory"
        )
    if only_new and base is None:
        raise click.UsageError("--new needs --base, to tell what is new")
    _require_one_form(form, layer_name, as_json=as_json)
    if push is not None and (rev is None or base is not None):
        raise click.UsageError("--push needs --rev, and takes no --base")
    if push is not None and rev is not None:
        report = check_push(Workspace(), push, rev)
    elif replay:
        report = check_replay(Workspace(is_own=True))
    elif hook:
        report = judge_commit()
    elif base is not None:
        report = check_merge(Workspace(), base, rev or "HEAD", only_new=only_new)
    elif staged:
        report = check_staged(Workspace(is_own=True))
    elif rev is not None:
        report = check_revision(Workspace(), rev)
    else:
        report = check_working_tree(Workspace(), layer_name)
    options.finish(say_report(report, "json" if as_json else form, strict=strict, in_hook=hook))


def _require_one_form(form: str, layer_name: str | None, *, as_json: bool) -> None:
    if as_json and form != "text":
        raise click.UsageError(f"--json and --format {form} are two forms of output; give one")
    if layer_name == PRIVATE.name and form == "github":
        raise click.UsageError("nothing private goes into annotations; leave out --format")
