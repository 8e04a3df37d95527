from collections import Counter
from pathlib import Path

import click

from git_pmem import progress
from git_pmem.cli import options, output
from git_pmem.cli.present import note_effects, outcome_json, size_change
from git_pmem.importers.formats import FORMATS, read_source
from git_pmem.importers.intake import import_items
from git_pmem.operations.editing.remarks import library_advice
from git_pmem.store.workspace import Workspace


@options.command("git pmem import markdown .ai/decisions.md --apply")
@click.argument(
    "form",
    metavar="FORMAT",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    help=f"One of {', '.join(FORMATS)}.",
)
@click.argument(
    "path", type=click.Path(path_type=Path), help="The file or folder that has the notes."
)
@options.apply_option
@options.layer_option
@options.json_option
def run(form: str, path: Path, apply: bool, layer_name: str | None, as_json: bool) -> None:
    """Take in the notes that you already have.

    With the library, every entry arrives whole. Without it, they fill the memory up to its target,
    and the rest go to searchable pages. It is one write, which undo takes back.

    The source is left as it is, unless it is .ai or one of its five files: that is converted.
    """
    layer = Workspace().layer(layer_name)
    with progress.doing("importing"):
        results, outcome = import_items(layer, read_source(form, path, layer), apply=apply)
    totals = Counter(each.result for each in results)
    if as_json:
        counts = {
            "imported": totals["imported"],
            "updated": totals["updated"],
            "paged": totals["page"],
            "skipped": totals["skipped"],
        }
        items = [each._asdict() for each in results]
        output.say_json({**counts, "items": items, **outcome_json(outcome), "applied": apply})
    else:
        for source, result, entry_id, page, reason, served, similar in results:
            what = reason or " in the page ".join(filter(None, (entry_id, page)))
            output.say(f"{result:9}{source}: {what}", "yellow" if reason else "")
            if served and not apply:
                output.say(f"{'':9}{served}")
            if similar:
                output.say(f"{'':9}{similar}", "yellow")
        counted = f"{totals['imported']:,} imported, {totals['page']:,} to pages"
        if totals["updated"]:
            counted += f", {totals['updated']:,} updated"
        output.say(f"{counted}, {totals['skipped']:,} skipped: {size_change(outcome)}")
    if any(each.result == "page" and each.id for each in results):
        output.message("hint", f"{library_advice(layer.flag)}; then import again")
    note_effects(outcome, apply)
