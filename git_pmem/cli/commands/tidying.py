"""The commands that remove, shorten, format and move entries."""

import os

import click

from git_pmem.cli import options, output
from git_pmem.cli.present import note_effects, outcome_json, say_remarks, size_change
from git_pmem.edit.remarks import coarsened_text, ignored_files, library_advice
from git_pmem.edit.tidy import (
    compact,
    fmt,
    forget,
    promote,
    promote_private,
    promote_to,
    without_copy,
)
from git_pmem.entry.collection import Selection
from git_pmem.entry.draft import parse_date
from git_pmem.entry.hints import command
from git_pmem.entry.layout import FOLDER, LIBRARY, LIBRARY_PATH, memory_file
from git_pmem.entry.text import clipped, count_entries
from git_pmem.store.workspace import Workspace


@options.command(
    "git pmem forget --status done --before 2026-06-01", "git pmem forget pool-dry --apply"
)
@options.ids_parameters
@options.query_option
@click.option("--date", metavar="DATE", help="Of this date.")
@click.option("--before", metavar="DATE", help="Older than this date.")
@options.statuses_option
@options.kinds_option
@options.file_option("In this file.")
@options.apply_option
@options.layer_option
@options.json_option
def forget_command(
    ids: tuple[str, ...],
    more_ids: tuple[str, ...],
    query: str | None,
    date: str | None,
    before: str | None,
    statuses: tuple[str, ...],
    kinds: tuple[str, ...],
    file: str | None,
    apply: bool,
    layer_name: str | None,
    as_json: bool,
) -> None:
    """Remove the entries that match every filter given.

    `git pmem restore` brings one back.
    """
    if date is not None:
        date = parse_date(date)
    if before is not None:
        before = parse_date(before)
    selection = Selection(ids + more_ids, kinds, statuses, file, query, date, before)
    found, outcome = forget(Workspace().layer(layer_name), selection, apply=apply)
    if as_json:
        entries = [each.as_json() for each in found]
        output.say_json({"entries": entries, **outcome_json(outcome), "applied": apply})
    elif found:
        output.say_entries(found)
        verb = "forgot" if apply else "would forget"
        output.say(f"\n{verb} {count_entries(len(found))}: {size_change(outcome)}")
    else:
        output.say("no entry matches")
    if found and not apply:
        output.note_preview()


@options.command("git pmem compact", "git pmem compact --apply")
@options.apply_option
@options.layer_option
@options.json_option
def compact_command(apply: bool, layer_name: str | None, as_json: bool) -> None:
    """Bring the five files down to their target.

    With the library, whole entries move there, finished and old ones first. Without it, old details
    are dropped, lessons last. Conclusions and links stay, and so does all of an active constraint,
    task or bug. The preview marks the details of which git has no copy.
    """
    layer = Workspace().layer(layer_name)
    outcome = compact(layer, apply=apply)
    after, moved = outcome.after, outcome.moved_out()
    coarsened = outcome.lost_to_compaction()
    unsaved = without_copy(outcome)
    is_at_target = after.core.size.fits(after.config.limits.target)
    if as_json:
        losses = {"thinned": list(coarsened), "not_in_git": unsaved}
        output.say_json({**outcome_json(outcome), **losses, "applied": apply})
    elif moved:
        output.say(f"{'moved' if apply else 'would move'} to the library: {', '.join(moved)}")
        output.say(size_change(outcome))
    elif coarsened:
        output.say(f"{'coarsened' if apply else 'would coarsen'} {coarsened_text(coarsened)}")
        for entry_id, details in unsaved.items():
            for detail in details:
                output.say(
                    f"  not committed, so git has no copy: {entry_id}: {clipped(detail, 100)}"
                )
        output.say(size_change(outcome))
    elif is_at_target:
        output.say("nothing to compact: the memory is within its target")
    else:
        output.say("nothing to compact")
    if coarsened:
        output.message("hint", library_advice(layer))
    if not is_at_target:
        means = "moving entries" if after.has_library else "dropping details"
        hint = f"`{command('check', layer=layer)}` says what else to do"
        output.message("note", f"{means} does not reach the target", hint)
    say_remarks(ignored_files(outcome))
    if outcome.texts and not apply:
        output.note_preview()


@options.command("git pmem fmt")
@click.argument(
    "files",
    metavar="[FILE]...",
    nargs=-1,
    help="A memory file or a library folder, instead of all.",
)
@options.layer_option
@options.json_option
def fmt_command(files: tuple[str, ...], layer_name: str | None, as_json: bool) -> None:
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
def promote_command(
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
