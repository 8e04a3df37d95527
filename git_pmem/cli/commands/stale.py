import click

from git_pmem.cli import options, output
from git_pmem.cli.differences import note_partial_history
from git_pmem.memory.text import count_entries, some_of
from git_pmem.operations.editing.follow import follow_moves
from git_pmem.operations.freshness.assess import assess_all
from git_pmem.operations.freshness.assessment import MOVED, UNCHECKED, Sign
from git_pmem.operations.freshness.stale import Stale, stale_rows
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

_HINTS = {
    "moved": "`git pmem stale --apply` follows the renames",
    "missing": "where a file is gone, run `git pmem write ID --remove-detail PATH`, or retire it",
    "gone": "where a name is gone, update the entry or retire it",
    "changed": "where code changed, update it or run `git pmem correct ID confirmed --reason WHY`",
}


@options.command("git pmem stale", "git pmem stale --apply")
@click.option(
    "--apply", is_flag=True, help="Follow renamed files and moved lines. Nothing is removed."
)
@click.option("--all", "is_all", is_flag=True, help="Also list files that merely changed.")
@options.json_option
def run(apply: bool, is_all: bool, as_json: bool) -> None:
    """List the entries that the code may have outdated.

    That is where a file, a symbol or a named identifier is gone, or cited lines have changed.
    """
    workspace = Workspace()
    snapshot = Snapshot(workspace.project)
    assessments = assess_all(snapshot)
    stale = stale_rows(assessments)
    moves = [(entry_id, sign) for entry_id, each in assessments.items() for sign in each.of(MOVED)]
    if apply:
        follow_moves(workspace.project, dict(moves).keys())
    if as_json:
        output.say_json([each._asdict() for each in stale])
    else:
        _say_rows(stale, moves, apply=apply, is_all=is_all)
    if unchecked := [entry_id for entry_id, each in assessments.items() if each.of(UNCHECKED)]:
        reason = assessments[unchecked[0]].of(UNCHECKED)[0].name
        text = f"{count_entries(len(unchecked))} could not be checked: {some_of(unchecked, 5)}"
        output.message("note", f"{text}; for the first, {reason}")
    if workspace.is_checkout:
        note_partial_history(workspace)
    options.finish(output.report_skipped(snapshot.skipped()))


def _say_rows(
    stale: list[Stale], moves: list[tuple[str, Sign]], *, apply: bool, is_all: bool
) -> None:
    hidden = 0 if is_all else len({each.id for each in stale if not each.needs_review})
    stale = [each for each in stale if is_all or each.needs_review]
    for entry_id, path, state, moved_to, name, _ in stale:
        label = "followed" if apply and moved_to else state
        output.say(f"{label:9}{entry_id}: {name or path}" + (f" → {moved_to}" if moved_to else ""))
    for entry_id, sign in moves if apply else ():
        if sign.citation and sign.now and sign.citation.path == sign.now.path:
            output.say(f"followed {entry_id}: {sign.citation} → {sign.now}")
    for state in dict.fromkeys(each.state for each in stale if not (apply and each.moved_to)):
        output.message("hint", _HINTS[state])
    if not stale:
        output.say("no entry is stale")
    if hidden:
        output.message("note", f"--all adds {count_entries(hidden)} whose files merely changed")
