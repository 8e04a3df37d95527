import os

import click

from git_pmem.cli import options, output
from git_pmem.cli.present import note_effects, outcome_json
from git_pmem.memory.layout import FOLDER, LIBRARY, LIBRARY_PATH, memory_file
from git_pmem.operations.editing.tidy import fmt
from git_pmem.store.workspace import Workspace


@options.command("git pmem fmt")
@click.argument(
    "files",
    metavar="[FILE]...",
    nargs=-1,
    help="A memory file or a library folder, instead of all.",
)
@options.layer_option
@options.json_option
def run(files: tuple[str, ...], layer_name: str | None, as_json: bool) -> None:
    """Rewrite hand-typed entries in canonical form.

    No meaning changes, and prose keeps its bytes.
    """
    layer = Workspace().layer(layer_name)
    outcome = fmt(layer, list(map(_place, files)))
    if as_json:
        output.say_json(outcome_json(outcome))
    else:
        lines = [f"formatted {layer.display(name)}" for name in outcome.texts]
        output.say("\n".join(lines) or "nothing to format")
    note_effects(outcome)


def _place(typed: str) -> str:
    """A file of the core is known by its name, wherever it is typed from."""
    path = Workspace().path_from_root(typed)
    if f"{path}/".startswith(f"{LIBRARY_PATH}/"):
        return path.removeprefix(f"{FOLDER}/")
    return memory_file(typed if typed.startswith(f"{LIBRARY}/") else os.path.basename(typed))
