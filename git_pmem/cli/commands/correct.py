import click

from git_pmem.cli import options
from git_pmem.cli.present import say_written
from git_pmem.memory.draft import VERDICTS
from git_pmem.operations.editing.correct import correct
from git_pmem.store.workspace import Workspace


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
def run(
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
    report = correct(Workspace().layer(layer_name), entry_id, verdict, reason, by, merge=merge)
    say_written(report, as_json)
