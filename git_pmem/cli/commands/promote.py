import click

from git_pmem.cli import options, output
from git_pmem.cli.present import note_effects, outcome_json
from git_pmem.operations.editing.promote import promote, promote_private, promote_to
from git_pmem.store.workspace import Workspace


@options.command("git pmem promote pool-dry --apply", "git pmem promote pool-dry --to ../company")
@options.id_parameter("The entry.")
@click.option(
    "--private",
    "layer_name",
    flag_value="private",
    help="Move it from the private layer to the project.",
)
@click.option("--to", "folder", metavar="FOLDER", help="Copy it to a checkout of another memory.")
@options.apply_option
@options.json_option
def run(
    entry_id: str, layer_name: str | None, folder: str | None, apply: bool, as_json: bool
) -> None:
    """Copy an entry to the global layer or another memory, or move a private one to the project."""
    workspace = Workspace()
    verb = "copied" if apply else "would copy"
    if folder is not None:
        promotion = promote_to(workspace.layer(layer_name), entry_id, folder, apply=apply)
    elif layer_name:
        promotion = promote_private(workspace, entry_id, apply=apply)
        verb = "moved" if apply else "would move"
    else:
        promotion = promote(workspace, entry_id, apply=apply)
    (found, action, _), replaced, outcome, _ = promotion
    if as_json:
        entries = {"entry": found.as_json(), "replaced": replaced and replaced._asdict()}
        output.say_json({**entries, **outcome_json(outcome), "applied": apply})
    elif action == "unchanged":
        output.say(f"{entry_id} is already in {found.file}")
    else:
        output.say(f"{verb} to {found.file}:")
        output.say(found.entry.text.rstrip(), "green")
        if replaced:
            output.say(f"replacing:\n{replaced.text.rstrip()}", "red")
    note_effects(outcome, apply)
