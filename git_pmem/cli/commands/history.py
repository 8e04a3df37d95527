"""The commands for the memory's past."""

import click

from git_pmem.check.touched import touched_by_commits
from git_pmem.cli import options, output
from git_pmem.cli.differences import (
    as_markdown,
    capacity_change,
    related_as_markdown,
    say_difference,
)
from git_pmem.cli.present import note_effects, outcome_json, size_change, written_json
from git_pmem.edit.write import WriteReport, written
from git_pmem.history.log import diff, log
from git_pmem.history.restore import last_written, restore, source_for, source_in, take_back
from git_pmem.review.decisions import settle_restored
from git_pmem.store.layers import PROJECT
from git_pmem.store.workspace import Workspace


@options.command("git pmem log", "git pmem log pool-dry --json")
@options.id_parameter("The entry. Without one, all are shown.", required=False)
@options.json_option
def log_command(entry_id: str | None, as_json: bool) -> None:
    """Show how an entry, or the whole memory, changed in git.

    The newest commit is first. An entry is followed from file to file.
    """
    workspace = Workspace()
    events = log(workspace, entry_id)
    if as_json:
        output.say_json([event.as_json() for event in events])
    else:
        shown = None
        for commit, difference in events:
            if commit is not shown:
                output.say(f"{commit.id[:10]} {commit.date[:10]} {commit.author}", "dim")
                shown = commit
            say_difference(difference, "  ")
    if not events:
        output.message("note", "nothing of this is committed yet")
    output.note_partial_history(workspace)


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
def diff_command(old: str | None, new: str | None, form: str, as_json: bool) -> None:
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


@options.command(
    "git pmem restore pool-dry --apply",
    "git pmem restore pool-dry --from HEAD --exact",
)
@options.id_parameter("The entry's id, or the page's name.")
@click.option("--from", "revision", metavar="REV", help="Take the version in this commit.")
@click.option("--exact", is_flag=True, help="With --from, keep no detail that came later.")
@options.apply_option
@options.layer_option
@options.json_option
def restore_command(
    entry_id: str,
    revision: str | None,
    exact: bool,
    apply: bool,
    layer_name: str | None,
    as_json: bool,
) -> None:
    """Bring back a forgotten entry, a removed page, or details lost to coarsening.

    It looks in git, and in the local records of writes. A version from --from replaces the present
    one, unless they differ only in details: then the missing details are added.
    """
    if exact and revision is None:
        raise click.UsageError("--exact needs --from")
    workspace = Workspace()
    layer = workspace.layer(layer_name)
    if revision is None:
        source = source_for(workspace, layer_name, entry_id)
    else:
        source = source_in(workspace, revision, entry_id, exact)
    outcome, version = restore(layer, source, apply=apply), source.version
    if apply:
        settle_restored(workspace, version.subject, outcome)
    report = WriteReport([written(outcome, entry_id)] if version.entry else [], outcome)
    verb = "restored" if apply else "would restore"
    if as_json:
        output.say_json({**written_json(report), "applied": apply})
    elif not outcome.texts:
        output.say(f"no earlier version of {entry_id} has anything to restore")
    elif version.entry:
        output.say(f"{verb} in {report.written[0].found.file}:")
        for difference in outcome.differences():
            say_difference(difference, "  ")
    else:
        output.say(f"{verb} {layer.display(version.file)}")
    if not outcome.texts and workspace.is_checkout and not layer_name:
        output.note_partial_history(workspace)
    note_effects(outcome, apply)


@options.command("git pmem undo")
@options.layer_option
@options.json_option
def undo_command(layer_name: str | None, as_json: bool) -> None:
    """Take back the last write in one layer. Repeat it to go further back.

    The last 20 writes are kept. It refuses to overwrite an edit made since by anything else.
    """
    workspace = Workspace()
    layers = last_written(workspace, layer_name or PROJECT.name)
    newest = last_written(workspace)[0]
    if not layer_name and newest.name not in (each.name for each in layers):
        hint = f"`git pmem undo{newest.flag}` takes that one back"
        output.message("warning", f"the newest write is in the {newest.name} layer", hint)
    description, [*_, outcome] = take_back(layers)
    if as_json:
        output.say_json({"undone": description, **outcome_json(outcome)})
    else:
        output.say(f"undid `{description}`: {size_change(outcome)}")
