import click

from git_pmem.cli import options, output
from git_pmem.cli.differences import note_partial_history, say_difference
from git_pmem.cli.present import note_effects, written_json
from git_pmem.operations.editing.write import WriteReport, written
from git_pmem.operations.history.restore import restore, source_for, source_in
from git_pmem.store.workspace import Workspace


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
def run(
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
        note_partial_history(workspace)
    note_effects(outcome, apply)
