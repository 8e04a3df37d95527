"""The command that briefs the user's own agent on the past."""

import click

from git_pmem import progress
from git_pmem.cli import options, output
from git_pmem.learn.brief import page_of_brief
from git_pmem.store.workspace import Workspace


@options.command("git pmem learn")
@click.option("--page", type=click.IntRange(1), default=1, metavar="N", help="Print this page.")
@click.option(
    "--after",
    metavar="MARK",
    help="Go on from the mark that ends a page, so that writes in between skip nothing.",
)
@options.json_option
def learn_command(page: int, after: str | None, as_json: bool) -> None:
    """Brief your agent on what the past can teach.

    Ask your agent to run it. The brief has the imported entries that need wording, and from this
    repository's conversations in Claude Code and Codex, your later turns and the errors that
    recur. The agent proposes entries, and you approve them.

    It writes nothing, and masks credentials.
    """
    with progress.doing("reading conversations"):
        found = page_of_brief(Workspace(), page, after)
    if as_json:
        output.say_json(found._asdict())
    else:
        output.say(found.text)
