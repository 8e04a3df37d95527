import click

from git_pmem.cli import options, output
from git_pmem.cli.present import say_entries
from git_pmem.memory.collection import Selection
from git_pmem.operations.lookup.read import read
from git_pmem.store.snapshot import with_lower_layers
from git_pmem.store.state.use import READ, note_use
from git_pmem.store.workspace import Workspace


@options.command("git pmem read pool-dry", "git pmem read --kind task --status active --json")
@options.ids_parameters
@options.kinds_option
@options.statuses_option
@options.file_option("In this file.")
@click.option("--path", "paths", metavar="PATH", multiple=True, help="Linked to this path.")
@options.query_option
@options.rev_option
@options.readable_layer_option
@options.json_option
def run(
    ids: tuple[str, ...],
    more_ids: tuple[str, ...],
    kinds: tuple[str, ...],
    statuses: tuple[str, ...],
    file: str | None,
    paths: tuple[str, ...],
    query: str | None,
    rev: str | None,
    layer_name: str | None,
    as_json: bool,
) -> None:
    """Print entries with their details.

    An id that the project lacks is looked for in the shared, private and global layers, and so
    are the entries of a path.
    """
    workspace, ids = Workspace(), ids + more_ids
    with options.chosen_snapshot(workspace, rev, layer_name) as snapshot:
        snapshots = [snapshot]
        if (ids or paths) and not rev:
            snapshots = with_lower_layers(workspace, snapshot)
        linked = tuple(workspace.paths_asked_for(paths))
        found = read(snapshots, Selection(ids, kinds, statuses, file, query, paths=linked))
        skipped = snapshot.skipped()
    if (ids or paths) and not rev:  # a listing of everything says nothing of any one entry
        note_use(workspace.project, READ, (each.entry.id for each in found))
    if as_json:
        output.say_json([each.as_json() for each in found])
    elif found:
        say_entries(found)
    else:
        output.message("note", "no entry matches")
    options.finish(output.report_skipped(skipped))
