"""The commands that bring notes in, and write rules out."""

from collections import Counter
from pathlib import Path

import click

from git_pmem import progress
from git_pmem.cli import options, output
from git_pmem.cli.present import note_effects, outcome_json, size_change
from git_pmem.edit.remarks import library_advice
from git_pmem.entry.origin import needs_wording
from git_pmem.entry.text import count, some_of
from git_pmem.export.plan import (
    GONE,
    IGNORED,
    NAME_TAKEN,
    NO_ROOM,
    Plan,
    export,
    files_to_add,
    remove_exports,
)
from git_pmem.importers.formats import FORMATS, read_source
from git_pmem.importers.intake import import_items
from git_pmem.importers.results import ItemResult
from git_pmem.importers.sources import files_sending_to_mulch
from git_pmem.learn.brief import SUGGESTION
from git_pmem.rules.rule_files import HOSTS
from git_pmem.store.gate import Outcome
from git_pmem.store.transaction import refuse_shared_copy
from git_pmem.store.workspace import Workspace

_FOLLOWED = ("updated", "retired", "kept", "forgotten", "gone")
_LEFT_OUT = {
    IGNORED: ("whose file git ignores", "to publish one, track its file with `git add --force`"),
    GONE: ("whose paths are gone", "run `git pmem stale` to see where they went"),
    NO_ROOM: (
        "for lack of room",
        "narrow or retire some rules, or raise pmem.summaryChars; AGENTS.md also ends at 32 KiB",
    ),
    NAME_TAKEN: ("whose file name is taken by a file that is not ours", "rename that file"),
}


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
@click.option("--forgotten", is_flag=True, help="Also take in what was imported and forgotten.")
@options.apply_option
@options.layer_option
@options.json_option
def import_command(
    form: str, path: Path, forgotten: bool, apply: bool, layer_name: str | None, as_json: bool
) -> None:
    """Take in the notes that you already have.

    With the library, every entry arrives whole. Without it, they fill the memory up to its target,
    and the rest go to searchable pages. It is one write, which undo takes back.

    Importing again follows the source: an entry that nobody has edited is updated or retired.

    The source is left as it is, unless it is .ai or one of its five files: that is converted.
    """
    layer = Workspace().layer(layer_name)
    with progress.doing("importing"):
        source = read_source(form, path, layer)
        results, outcome = import_items(layer, source, apply=apply, with_forgotten=forgotten)
    if as_json:
        output.say_json({**_report_json(results), **outcome_json(outcome), "applied": apply})
    elif apply:
        for result in results:
            _say_item(result, is_preview=False)
        output.say(_totals(results, outcome))
    else:
        output.say(_totals(results, outcome))
        for result in sorted(results, key=_urgency):
            _say_item(result, is_preview=True)
    if any(each.result == "page" and each.id for each in results):
        output.message("hint", f"{library_advice(layer)}; then import again")
    if any(each.result == "forgotten" for each in results):
        restore = f"`git pmem restore{layer.flag} ID`"
        output.message("hint", f"{restore} brings a forgotten entry back, and --forgotten all")
    if any(each.result == "gone" for each in results):
        forget = f"`git pmem forget{layer.flag} ID`"
        output.message("hint", f"if an entry whose source is gone no longer holds, run {forget}")
    if form == "mulch" and (files := files_sending_to_mulch(Path(layer.git.directory))):
        hint = "remove those lines after the import, or new lessons go on being written there"
        output.message("note", f"agents are still sent to Mulch by {some_of(files)}", hint)
    unworded = [each for each in results if each.entry and needs_wording(each.entry)]
    if apply and unworded:
        need = count(len(unworded), "entry needs", "entries need")
        output.message("note", f"{need} wording", SUGGESTION)
    note_effects(outcome, apply)


def _urgency(item: ItemResult) -> tuple[bool, bool]:
    return item.result not in _FOLLOWED, not (item.unsure or item.similar)


def _totals(results: list[ItemResult], outcome: Outcome) -> str:
    totals = Counter(each.result for each in results)
    parts = [f"{totals['imported']:,} imported", f"{totals['page']:,} to pages"]
    parts.append(f"{totals['skipped']:,} skipped")
    parts += [f"{totals[result]:,} {result}" for result in _FOLLOWED if totals[result]]
    to_check = [each for each in results if each.unsure or each.similar]
    if to_check:
        parts.append(f"{len(to_check):,} to check")
    return f"{', '.join(parts)}: {size_change(outcome)}"


def _say_item(item: ItemResult, *, is_preview: bool) -> None:
    what = " in the page ".join(filter(None, (item.id, item.page)))
    what = ": ".join(filter(None, (what, item.reason)))
    output.say(f"{item.result:8} {item.source}: {what}", "yellow" if item.reason else "")
    indent = " " * 9
    if is_preview and item.served:
        output.say(indent + item.served)
    if is_preview and item.was and item.was != item.served:
        output.say(f"{indent}was: {item.was}")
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
        "paged": totals["page"],
        "skipped": totals["skipped"],
        **{result: totals[result] for result in _FOLLOWED},
        "items": items,
        "entries": entries,
    }


@options.command("git pmem export copilot agents-md", "git pmem export --check")
@click.argument(
    "hosts",
    metavar="[HOST]...",
    nargs=-1,
    type=click.Choice(HOSTS, case_sensitive=False),
    help=f"One of {', '.join(HOSTS)}. Without any, those already exported.",
)
@click.option("--dry-run", is_flag=True, help="Only say what would change.")
@click.option("--check", is_flag=True, help="Change nothing, and exit with 1 if a file is behind.")
@click.option("--remove", is_flag=True, help="Take the generated files out.")
@click.option("--hook", is_flag=True, help="Update, and exit with 1 if there is a file to stage.")
@options.json_option
def export_command(
    hosts: tuple[str, ...], dry_run: bool, check: bool, remove: bool, hook: bool, as_json: bool
) -> None:
    """Write the project's constraints into hosts' rule files.

    They reach review bots, cloud agents and teammates that run no hooks. Run it again to update
    them. Nothing private or global is exported, and your own rule files are left as they are.
    """
    if sum([check, remove, hook]) > 1 or (hook and dry_run):
        raise click.UsageError("--check, --remove and --hook exclude each other; give one")
    workspace, apply = Workspace(), not (dry_run or check)
    if apply:
        refuse_shared_copy(workspace.root)
    if remove:
        plans = remove_exports(workspace, hosts, apply=apply)
    else:
        plans = export(workspace, hosts, apply=apply)
    if as_json:
        output.say_json({"hosts": list(map(_as_json, plans)), "applied": apply})
    else:
        _say(plans, apply=apply, remove=remove)
    changed = []
    for plan in plans:
        changed += [change.file for change in plan.changes]
    if check and changed:
        output.message("error", "the rule files are behind the memory", _command(hosts))
        options.finish(1)
    unstaged = sorted({*changed, *files_to_add(workspace, plans)}) if hook else []
    if unstaged:
        message = f"the commit lacks the current {some_of(unstaged)}"
        output.message("error", message, "stage that with `git add`, and commit again")
        options.finish(1)


def _command(hosts: tuple[str, ...]) -> str:
    return f"run `{' '.join(['git pmem export', *hosts])}`"


def _as_json(plan: Plan) -> dict[str, object]:
    return {
        "host": plan.host,
        "changes": [{"file": each.file, "action": each.action} for each in plan.changes],
        "exported": plan.exported,
        "left_out": [{"id": entry_id, "reason": reason} for entry_id, reason in plan.left_out],
    }


def _say(plans: list[Plan], *, apply: bool, remove: bool) -> None:
    if not plans:
        output.say(f"nothing is exported; the hosts are {', '.join(HOSTS)}")
    verb = "would"
    if apply:
        verb = "done:"
    for plan in plans:
        for change in plan.changes:
            output.say(f"{verb} {change.action} {change.file}")
        if not remove:
            state = count(len(plan.exported), "rule")
            if not plan.changes:
                state += ", up to date"
            output.say(f"{plan.host}: {state}")
        elif not plan.changes:
            output.say(f"{plan.host}: nothing to remove")
    _say_left_out(plans)


def _say_left_out(plans: list[Plan]) -> None:
    """Hosts that leave out the same rules share a warning."""
    for reason, (why, hint) in _LEFT_OUT.items():
        hosts_by_ids: dict[tuple[str, ...], list[str]] = {}
        for plan in plans:
            if ids := tuple(entry_id for entry_id, each in plan.left_out if each == reason):
                hosts_by_ids.setdefault(ids, []).append(plan.host)
        for ids, hosts in hosts_by_ids.items():
            what = f"left out {count(len(ids), 'rule')} {why}: {some_of(list(ids))}"
            output.message("warning", f"{', '.join(hosts)}: {what}", hint)
