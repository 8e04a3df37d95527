import sys

import click

from git_pmem.cli import options, output
from git_pmem.operations.lookup.recall import recall
from git_pmem.store.snapshot import every_layer
from git_pmem.store.workspace import Workspace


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
def run(words: tuple[str, ...], paths: tuple[str, ...], as_json: bool) -> None:
    """Print the few live entries that bear on a prompt, or nothing.

    Only the first 20,000 characters of a prompt count.
    """
    if not words and not paths:
        raise click.UsageError("give a PROMPT, a --path, or both")
    prompt = " ".join(words)
    if prompt == "-":  # it is only matched against, so a stray byte in a pasted log is no harm
        prompt = options.read_stdin(errors="replace")
    workspace = Workspace()
    snapshots = every_layer(workspace)
    text, hits, _ = recall(snapshots, prompt, workspace.paths_asked_for(paths))
    if as_json:
        output.say_json([hit.as_json() for hit in hits])
    else:
        sys.stdout.write(text)
    options.finish(output.report_skipped(f for each in snapshots for f in each.skipped()))
