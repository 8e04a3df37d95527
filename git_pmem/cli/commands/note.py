import click

from git_pmem.agents.hosts import current_conversation
from git_pmem.cli import options, output
from git_pmem.operations.editing.notes import notes_of, share_note
from git_pmem.store.workspace import Workspace


@options.command('git pmem note "Rewriting src/pool.py; please leave it alone"', "git pmem note")
@click.argument("text", required=False, help="Your note. Without one, all are listed.")
@click.option("--session", metavar="ID", help="The conversation, if the host does not say.")
@options.layer_option
@options.json_option
def run(text: str | None, session: str | None, layer_name: str | None, as_json: bool) -> None:
    """Tell parallel agents what you are doing, or list their notes.

    Each conversation has one note, which the next replaces and an empty one removes. Notes stay on
    this machine, and all worktrees of a repository share them. With --global, all your projects do.
    """
    workspace = Workspace()
    layer = workspace.layer(layer_name)
    if text is not None:
        share_note(layer, session or current_conversation() or workspace.root, text)
    notes = notes_of(layer)
    if as_json:
        output.say_json([note._asdict() for note in notes])
    elif text is not None:
        output.say("shared" if text.strip() else "removed")
    else:
        output.say("\n".join(f"{note.time} {note.text}" for note in notes) or "there are no notes")
