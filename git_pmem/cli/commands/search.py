import click

from git_pmem.cli import options, output
from git_pmem.memory.collection import Selection
from git_pmem.operations.lookup.search import AnyHit, Query, search
from git_pmem.store.snapshot import searched_layers
from git_pmem.store.workspace import Workspace


@options.command('git pmem search "connection pool" --kind bug', "git pmem search 连接池 --history")
@click.argument(
    "words", metavar="QUERY", nargs=-1, required=True, help="Words, a path or an error message."
)
@click.option("--path", "paths", metavar="PATH", multiple=True, help="Tied to this path.")
@options.kinds_option
@options.statuses_option
@options.limit_option(10)
@click.option("--history", is_flag=True, help="Also find what was forgotten or coarsened.")
@options.readable_layer_option
@options.json_option
def run(
    words: tuple[str, ...],
    paths: tuple[str, ...],
    kinds: tuple[str, ...],
    statuses: tuple[str, ...],
    limit: int,
    history: bool,
    layer_name: str | None,
    as_json: bool,
) -> None:
    """Rank the entries and pages of every layer against some words.

    Retired entries are included, and marked.
    """
    if history and layer_name:
        raise click.UsageError(f"the {layer_name} layer has no history")
    workspace = Workspace()
    snapshots = searched_layers(workspace, workspace.layer(layer_name))
    selection = Selection(kinds=kinds, statuses=statuses)
    query = Query(" ".join(words), selection, workspace.paths_asked_for(paths))
    if history:
        # Reading history costs more than all the rest of a search.
        from git_pmem.cli.differences import note_partial_history
        from git_pmem.operations.history.search import searchable_history, with_lines

        shown, total = search(snapshots, query, limit, searchable_history(workspace, snapshots[0]))
        shown = with_lines(workspace, shown)
        note_partial_history(workspace)
    else:
        shown, total = search(snapshots, query, limit)

    if as_json:
        output.say_json([hit.as_json() for hit in shown])
    else:
        for hit in shown:
            _say(hit)
    if total > limit:
        output.message("note", f"{total - limit:,} more match; raise --limit to see them")
    elif not total and not as_json:
        output.message("note", "nothing matches")
    options.finish(output.report_skipped(f for each in snapshots for f in each.skipped()))


def _say(hit: AnyHit) -> None:
    found, past = hit.found, hit.past
    place = f"{past.commit[:10]}:" if past else ""
    output.say(f"{place}{found.file}:{found.line}", "dim")
    output.say(found.in_full().removesuffix("\n"))
    if past:
        output.say(f"  only in history: {past.restore}", "yellow")
