from git_pmem.cli import options, output
from git_pmem.cli.present import outcome_json, size_change
from git_pmem.operations.history.undo import last_written, take_back
from git_pmem.store.layer import PROJECT
from git_pmem.store.workspace import Workspace


@options.command("git pmem undo")
@options.layer_option
@options.json_option
def run(layer_name: str | None, as_json: bool) -> None:
    """Take back the last write in one layer. Repeat it to go further back.

    The last 20 writes are kept. It refuses to overwrite an edit made since by anything else.
    """
    workspace = Workspace()
    layers = last_written(workspace, layer_name or PROJECT.name)
    newest = last_written(workspace)[0]
    if not layer_name and newest.name not in (each.name for each in layers):
        hint = f"`git pmem undo{newest.flag}` takes that one back"
        output.message("warning", f"the newest write is in the {newest.name} layer", hint)
    description, [*_, outcome] = take_back(layers)
    if as_json:
        output.say_json({"undone": description, **outcome_json(outcome)})
    else:
        output.say(f"undid `{description}`: {size_change(outcome)}")
