import click

from git_pmem.cli import options, output
from git_pmem.cli.shortcuts import print_summary
from git_pmem.importers.outdated import reimport_advice
from git_pmem.store.snapshot import with_lower_layers
from git_pmem.store.workspace import Workspace


@options.command("git pmem summary", "git pmem summary --max-chars 2000 --json")
@click.option(
    "--max-chars", type=click.IntRange(min=1), metavar="N", help="Fit the whole text within this."
)
@click.option(
    "--brief", "is_brief", is_flag=True, help="Select as a hook does, with less of the library."
)
@options.rev_option
@options.layer_option
@options.json_option
def run(
    max_chars: int | None, is_brief: bool, rev: str | None, layer_name: str | None, as_json: bool
) -> None:
    """Print the conclusions that an agent gets at the start.

    The project's section comes first, then the global one. Each keeps to its budget, and says
    exactly how many entries it omits. A hook starts with fewer, and brings the others as the work
    calls for them.
    """
    workspace = Workspace()
    with options.chosen_snapshot(workspace, rev, layer_name) as first:
        snapshots = [first] if layer_name else with_lower_layers(workspace, first)
        status = print_summary(
            snapshots, workspace.folder, as_json=as_json, max_chars=max_chars, is_brief=is_brief
        )
        if is_brief and not (rev or layer_name or as_json) and (advice := reimport_advice(first)):
            output.message("hint", advice)
        options.finish(status)
