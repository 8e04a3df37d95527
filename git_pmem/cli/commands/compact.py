from git_pmem.cli import options, output
from git_pmem.cli.present import (
    note_preview,
    outcome_json,
    say_remarks,
    size_change,
)
from git_pmem.memory.capacity.coarsen import lost_details
from git_pmem.memory.text import clipped
from git_pmem.operations.editing.remarks import coarsened_text, ignored_files, library_advice
from git_pmem.operations.editing.tidy import compact, without_copy
from git_pmem.store.workspace import Workspace


@options.command("git pmem compact", "git pmem compact --apply")
@options.apply_option
@options.layer_option
@options.json_option
def run(apply: bool, layer_name: str | None, as_json: bool) -> None:
    """Bring the five files down to their target.

    With the library, whole entries move there, finished and old ones first. Without it, old details
    are dropped, lessons last. Conclusions and links stay, and so does all of an active constraint,
    task or bug. The preview marks the details of which git has no copy.
    """
    layer = Workspace().layer(layer_name)
    outcome = compact(layer, apply=apply)
    before, after, moved = outcome.before, outcome.after, outcome.moved_out()
    coarsened = {} if after.has_library else lost_details(before.core, after.core)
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
        output.message("hint", library_advice(layer.flag))
    if not is_at_target:
        means = "moving entries" if after.has_library else "dropping details"
        hint = f"`git pmem check{layer.flag}` says what else to do"
        output.message("note", f"{means} does not reach the target", hint)
    say_remarks(ignored_files(outcome))
    if outcome.texts and not apply:
        note_preview()
