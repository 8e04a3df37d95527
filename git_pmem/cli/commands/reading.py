"""The commands that show entries, and what agents are told.

Agents run these all the time, so each loads only its own operation.
"""

import sys
from typing import TYPE_CHECKING

import click

from git_pmem.cli import options, output
from git_pmem.cli.dispatch import print_summary
from git_pmem.entry.collection import Selection
from git_pmem.recall.read import read
from git_pmem.store.events import READ, note_use
from git_pmem.store.snapshot import every_layer, searched_layers, with_lower_layers
from git_pmem.store.workspace import Workspace

if TYPE_CHECKING:
    from git_pmem.recall.search import AnyHit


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
def read_command(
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
        output.say_entries(found)
    else:
        output.message("note", "no entry matches")
    options.finish(output.report_skipped(skipped))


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
def search_command(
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
    from git_pmem.recall.search import Query, search

    if history and layer_name:
        raise click.UsageError(f"the {layer_name} layer has no history")
    workspace = Workspace()
    snapshots = searched_layers(workspace, workspace.layer(layer_name))
    selection = Selection(kinds=kinds, statuses=statuses)
    query = Query(" ".join(words), selection, workspace.paths_asked_for(paths))
    if history:
        # Reading history costs more than all the rest of a search.
        from git_pmem.history.search import searchable_history, with_lines

        shown, total = search(snapshots, query, limit, searchable_history(workspace, snapshots[0]))
        shown = with_lines(workspace, shown)
        output.note_partial_history(workspace)
    else:
        shown, total = search(snapshots, query, limit)

    if as_json:
        output.say_json([hit.as_json() for hit in shown])
    else:
        for hit in shown:
            _say_hit(hit)
    if total > limit:
        output.message("note", f"{total - limit:,} more match; raise --limit to see them")
    elif not total and not as_json:
        output.message("note", "nothing matches")
    options.finish(output.report_skipped_in(snapshots))


def _say_hit(hit: "AnyHit") -> None:
    found, past = hit.found, hit.past
    place = f"{past.commit[:10]}:" if past else ""
    output.say(f"{place}{found.file}:{found.line}", "dim")
    output.say(found.in_full().removesuffix("\n"))
    if past:
        output.say(f"  only in history: {past.restore}", "yellow")


@options.command(
    'git pmem recall "why does the pool run dry?"', "git pmem recall --path src/pool.py"
)
@click.argument(
    "words",
    metavar="[PROMPT]",
    nargs=-1,
    help="What the agent is asked, or - to read it from stdin.",
)
@click.option("--path", "paths", metavar="PATH", multiple=True, help="A file being worked on.")
@options.json_option
def recall_command(words: tuple[str, ...], paths: tuple[str, ...], as_json: bool) -> None:
    """Print the few live entries that bear on a prompt, or nothing.

    Only the first 20,000 characters of a prompt count.
    """
    from git_pmem.recall.attached import attached_paths
    from git_pmem.recall.select import recall

    if not words and not paths:
        raise click.UsageError("give a PROMPT, a --path, or both")
    prompt = " ".join(words)
    if prompt == "-":  # it is only matched against, so a stray byte in a pasted log is no harm
        prompt = options.read_stdin(errors="replace")
    workspace = Workspace()
    snapshots = every_layer(workspace)
    files = [*workspace.paths_asked_for(paths), *attached_paths(workspace, prompt)]
    text, hits, _ = recall(snapshots, prompt, files)
    if as_json:
        output.say_json([hit.as_json() for hit in hits])
    else:
        sys.stdout.write(text)
    options.finish(output.report_skipped_in(snapshots))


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
def summary_command(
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
        options.finish(status)
