"""The commands that add, update and retire entries."""

from collections.abc import Callable

import click

from git_pmem import progress
from git_pmem.cli import options
from git_pmem.cli.present import say_written
from git_pmem.edit.drafts import drafts_from_json, with_labels
from git_pmem.edit.write import write
from git_pmem.entry.draft import VERDICTS, Draft
from git_pmem.entry.entry import WRITABLE_LABELS
from git_pmem.store.workspace import Workspace


def _label_options(function: Callable[..., None]) -> Callable[..., None]:
    for label, meaning in reversed(WRITABLE_LABELS.items()):
        function = click.option(f"--{label}", metavar="TEXT", multiple=True, help=meaning)(function)
    return function


@options.command(
    'git pmem write pool-dry "The pool runs dry when prefetch is above 1" --kind bug',
    'git pmem write pool-dry --tried "a larger pool only delays it" --path src/pool.py',
    "git pmem write pool-dry --status resolved",
)
@options.id_parameter("A short name without spaces, such as pool-dry.", required=False)
@click.argument("conclusion", required=False, help="What is true, in one sentence.")
@click.option("--kind", type=options.KIND, help="A new entry is a fact unless you say otherwise.")
@click.option("--status", type=options.STATUS, help="A new entry is active.")
@click.option("--date", metavar="DATE", help="Instead of today, in UTC.")
@options.file_option("Put or move it here: one of the five files, or library.")
@click.option("--detail", metavar="TEXT", multiple=True, help="Replace the unlabelled details.")
@click.option("--add-detail", metavar="TEXT", multiple=True, help="Add a detail.")
@click.option("--remove-detail", metavar="TEXT", multiple=True, help="Remove this detail or link.")
@click.option("--clear-details", is_flag=True, help="First remove all details, links included.")
@_label_options
@click.option("--if-hash", metavar="HASH", help="Write only if the entry still has this hash.")
@click.option("--stdin", is_flag=True, help="Write entries given as JSON, all or none.")
@options.layer_option
@options.json_option
def write_command(
    entry_id: str | None,
    conclusion: str | None,
    kind: str | None,
    status: str | None,
    date: str | None,
    file: str | None,
    detail: tuple[str, ...],
    add_detail: tuple[str, ...],
    remove_detail: tuple[str, ...],
    clear_details: bool,
    if_hash: str | None,
    stdin: bool,
    layer_name: str | None,
    as_json: bool,
    **labels: tuple[str, ...],
) -> None:
    """Add an entry, or update the one with this id.

    Fields that you leave out keep their values, and the date becomes today. Each label's
    option, such as --tried, can be repeated, and adds to the details that are there.

    With the library, a new entry gets a file of its own, and no other entry is touched. Without it,
    older entries lose details that the last commit has if the memory would pass its ceiling; if
    that is not enough, nothing is written.
    """
    workspace = Workspace()
    draft = Draft(
        entry_id or "",
        conclusion,
        kind,
        status,
        date,
        file,
        details=detail or None,
        add_details=add_detail,
        remove_details=remove_detail,
        clear_details=clear_details,
        if_hash=if_hash,
    )
    if stdin and (draft != Draft("") or any(labels.values())):
        raise click.UsageError("with --stdin, every field comes from the input")
    if not stdin and entry_id is None:
        raise click.UsageError("there is no ID")
    layer = workspace.layer(layer_name)
    if stdin:
        drafts = drafts_from_json(workspace, options.read_stdin(), layer)
    else:
        drafts = [with_labels(draft, workspace, labels)]
    with progress.doing("writing"):
        report = write(layer, drafts)
    say_written(report, as_json)


@options.command(
    'git pmem correct pool-dry confirmed --reason "reproduced by tests/test_pool.py"',
    'git pmem correct pool-dry invalidated --reason "the pool was removed"',
)
@options.id_parameter("The entry.")
@click.argument(
    "verdict",
    metavar="VERDICT",
    type=click.Choice(VERDICTS, case_sensitive=False),
    help="One of superseded and corrected, which need --by, invalidated and confirmed.",
)
@click.option("--reason", metavar="TEXT", required=True, help="Why; for confirmed, the evidence.")
@click.option("--by", metavar="ID", shell_complete=options.complete_id, help="What replaces it.")
@click.option(
    "--merge", is_flag=True, help="Carry its details, links, forbids and pin over to that."
)
@options.layer_option
@options.json_option
def correct_command(
    entry_id: str,
    verdict: str,
    reason: str,
    by: str | None,
    merge: bool,
    layer_name: str | None,
    as_json: bool,
) -> None:
    """Retire an entry with the reason, or confirm it.

    A retired entry leaves the summary and recall, and stays in its file for the record. Confirming
    one adds the evidence and renews its date.
    """
    from git_pmem.edit.correct import correct  # which loads freshness, as `write` need not

    report = correct(Workspace().layer(layer_name), entry_id, verdict, reason, by, merge=merge)
    say_written(report, as_json)
