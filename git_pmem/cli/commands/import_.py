from collections import Counter
from pathlib import Path

import click

from git_pmem import progress
from git_pmem.cli import options, output
from git_pmem.cli.present import note_effects, outcome_json, size_change
from git_pmem.importers.formats import FORMATS, read_source
from git_pmem.importers.intake import ItemResult, import_items
from git_pmem.importers.sources import files_sending_to_mulch
from git_pmem.memory.text import some_of
from git_pmem.operations.editing.remarks import library_advice
from git_pmem.store.gate.change import Outcome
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
    if as_json:
        output.say_json({**_report_json(results), **outcome_json(outcome), "applied": apply})
    elif apply:
        for result in results:
            _say_item(result, is_preview=False)
        output.say(_totals(results, outcome))
    else:
        output.say(_totals(results, outcome))
        for result in sorted(results, key=lambda each: not (each.unsure or each.similar)):
            _say_item(result, is_preview=True)
    if any(each.result == "page" and each.id for each in results):
        output.message("hint", f"{library_advice(layer.flag)}; then import again")
    if form == "mulch" and (files := files_sending_to_mulch(Path(layer.git.directory))):
        hint = "remove those lines after the import, or new lessons go on being written there"
        output.message("note", f"agents are still sent to Mulch by {some_of(files)}", hint)
    note_effects(outcome, apply)


def _totals(results: list[ItemResult], outcome: Outcome) -> str:
    totals = Counter(each.result for each in results)
    parts = [f"{totals['imported']:,} imported", f"{totals['page']:,} to pages"]
    optional = {
        "updated": totals["updated"],
        "of an earlier import replaced": len({i for each in results for i in each.replaces}),
        "to check": len([each for each in results if each.unsure or each.similar]),
    }
    parts.append(f"{totals['skipped']:,} skipped")
    parts += [f"{number:,} {what}" for what, number in optional.items() if number]
    return f"{', '.join(parts)}: {size_change(outcome)}"


def _say_item(item: ItemResult, *, is_preview: bool) -> None:
    what = item.reason or " in the page ".join(filter(None, (item.id, item.page)))
    output.say(f"{item.result:9}{item.source}: {what}", "yellow" if item.reason else "")
    indent = " " * 9
    if is_preview and item.served:
        output.say(indent + item.served)
    if item.replaces:
        verb = "would replace" if is_preview else "replaced"
        output.say(f"{indent}{verb} {', '.join(item.replaces)}")
    if is_preview and item.unsure:
        output.say(f"{indent}unsure: {item.unsure}", "yellow")
    if item.similar:
        output.say(indent + item.similar, "yellow")


def _report_json(results: list[ItemResult]) -> dict[str, object]:
    """`write --stdin` takes the entries as they stand."""
    totals = Counter(each.result for each in results)
    items, entries = [], []
    for result in results:
        items.append({key: value for key, value in result._asdict().items() if key != "entry"})
        if result.entry:
            more = {"clear_details": True, "source": result.source, "unsure": result.unsure}
            entries.append(result.entry._asdict() | more)
    return {
        "imported": totals["imported"],
        "updated": totals["updated"],
        "paged": totals["page"],
        "skipped": totals["skipped"],
        "items": items,
        "entries": entries,
    }
