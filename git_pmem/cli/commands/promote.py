import click

from git_pmem.cli import options, output
from git_pmem.cli.present import note_effects, outcome_json
from git_pmem.operations.editing.promote import promote, promote_private
from git_pmem.store.workspace import Workspace


@options.command("git pmem promote pool-dry --apply")
@options.id_parameter("The entry.")
@click.option(
    "--private",
    "layer_name",
    flag_value="private",
    help="Move it from the private layer to the project.",
)
@options.apply_option
@options.json_option
def run(entry_id: str, layer_name: str | None, apply: bool, as_json: bool) -> None:
    """Copy an entry to the global layer, or move a private one to the project."""
    operation, verbs = (
        (promote_private, ("would move", "moved"))
        if layer_name
        else (promote, ("would copy", "copied"))
    )
    (found, action, _), replaced, outcome, _ = operation(Workspace(), entry_id, apply=apply)
    if as_json:
        entries = {"entry": found.as_json(), "replaced": replaced and replaced._asdict()}
        output.say_json({**entries, **outcome_json(outcome), "applied": apply})
    elif action == "unchanged":
        output.say(f"{entry_id} is already in {found.file}")
    else:
        output.say(f"{verbs[apply]} to {found.file}:")
        output.say(found.entry.text.rstrip(), "green")
        if replaced:
            output.say(f"replacing:\n{replaced.text.rstrip()}", "red")
    note_effects(outcome, apply)
