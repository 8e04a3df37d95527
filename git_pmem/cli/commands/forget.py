import click

from git_pmem.cli import options, output
from git_pmem.cli.present import note_preview, outcome_json, say_entries, size_change
from git_pmem.memory.collection import Selection
from git_pmem.memory.draft import parse_date
from git_pmem.memory.text import count_entries
from git_pmem.operations.editing.tidy import forget
from git_pmem.store.workspace import Workspace


@options.command(
    "git pmem forget --status done --before 2026-06-01", "git pmem forget pool-dry --apply"
)
@options.ids_parameters
@options.query_option
@click.option("--date", metavar="DATE", help="Of this date.")
@click.option("--before", metavar="DATE", help="Older than this date.")
@options.statuses_option
@options.kinds_option
@options.file_option("In this file.")
@options.apply_option
@options.layer_option
@options.json_option
def run(
    ids: tuple[str, ...],
    more_ids: tuple[str, ...],
    query: str | None,
    date: str | None,
    before: str | None,
    statuses: tuple[str, ...],
    kinds: tuple[str, ...],
    file: str | None,
    apply: bool,
    layer_name: str | None,
    as_json: bool,
) -> None:
    """Remove the entries that match every filter given.

    `git pmem restore` brings one back.
    """
    date, before = (None if day is None else parse_date(day) for day in (date, before))
    selection = Selection(ids + more_ids, kinds, statuses, file, query, date, before)
    found, outcome = forget(Workspace().layer(layer_name), selection, apply=apply)
    if as_json:
        entries = [each.as_json() for each in found]
        output.say_json({"entries": entries, **outcome_json(outcome), "applied": apply})
    elif found:
        say_entries(found)
        verb = "forgot" if apply else "would forget"
        output.say(f"\n{verb} {count_entries(len(found))}: {size_change(outcome)}")
    else:
        output.say("no entry matches")
    if found and not apply:
        note_preview()
