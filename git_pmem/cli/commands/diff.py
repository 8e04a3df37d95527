import click

from git_pmem.cli import options, output
from git_pmem.cli.differences import (
    as_markdown,
    capacity_change,
    related_as_markdown,
    say_difference,
)
from git_pmem.operations.checks.code import touched_by_commits
from git_pmem.operations.history.diff import diff
from git_pmem.store.workspace import Workspace


@options.command("git pmem diff", "git pmem diff main...HEAD --format markdown")
@click.argument("old", required=False, help="A revision or a range, instead of HEAD.")
@click.argument("new", required=False, help="A revision, instead of the working tree.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown"]),
    default="text",
    help="Markdown suits a pull request.",
)
@options.json_option
def run(old: str | None, new: str | None, form: str, as_json: bool) -> None:
    """Show the entries and pages added, changed, retired and removed."""
    if as_json and form != "text":
        raise click.UsageError(f"--json and --format {form} are two forms of output; give one")
    comparison = diff(Workspace(), old, new)
    if as_json:
        output.say_json(comparison.as_json())
    elif form == "markdown":
        touched = touched_by_commits(Workspace(), *comparison.commits)
        output.say("\n".join([*as_markdown(comparison), *related_as_markdown(touched)]))
    else:
        for found in comparison.entries.values():
            for difference in found:
                say_difference(difference)
        for name, change in comparison.pages.items():
            output.say(f"{change:8}the page {name}")
        output.say(capacity_change(comparison))
    options.finish(output.report_skipped(comparison.skipped))
