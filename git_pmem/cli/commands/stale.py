import click

from git_pmem.cli import options, output
from git_pmem.cli.differences import note_partial_history
from git_pmem.memory.text import count_entries
from git_pmem.operations.checks.stale import find_stale, follow_renames
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

_HINTS = {
    "moved": "`git pmem stale --apply` follows the renames",
    "missing": "where a file is gone, run `git pmem write ID --remove-detail PATH`, or retire it",
    "gone": "where a name is gone, update the entry or retire it",
    "changed": "where code changed, update it or run `git pmem correct ID confirmed --reason WHY`",
}


@options.command("git pmem stale", "git pmem stale --apply")
@click.option("--apply", is_flag=True, help="Follow renames. Nothing is removed.")
@click.option("--all", "is_all", is_flag=True, help="Also list files that merely changed.")
@options.json_option
def run(apply: bool, is_all: bool, as_json: bool) -> None:
    """List the entries that the code may have outdated.

    That is where a file, a symbol or a named identifier is gone, or cited lines have changed.
    """
    workspace = Workspace()
    snapshot = Snapshot(workspace.project)
    stale = find_stale(workspace, snapshot)
    if apply:
        follow_renames(workspace, stale)
    if as_json:
        output.say_json([each._asdict() for each in stale])
    else:
        hidden = 0 if is_all else len({each.id for each in stale if not each.needs_review})
        stale = [each for each in stale if is_all or each.needs_review]
        for entry_id, path, state, moved_to, name, _ in stale:
            label = "followed" if apply and moved_to else state
            output.say(
                f"{label:9}{entry_id}: {name or path}" + (f" → {moved_to}" if moved_to else "")
            )
        for state in dict.fromkeys(each.state for each in stale if not (apply and each.moved_to)):
            output.message("hint", _HINTS[state])
        if not stale:
            output.say("no entry is stale")
        if hidden:
            output.message("note", f"--all adds {count_entries(hidden)} whose files merely changed")
    if workspace.is_checkout:
        note_partial_history(workspace)
    options.finish(output.report_skipped(snapshot.skipped()))
