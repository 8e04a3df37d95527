from git_pmem.cli import options, output
from git_pmem.cli.present import note_preview, outcome_json, size_change, thinned_text
from git_pmem.memory.coarsen import lost_details
from git_pmem.operations.tidy import compact
from git_pmem.store.workspace import Workspace


@options.command("git pmem compact", "git pmem compact --apply")
@options.apply_option
@options.global_option
@options.json_option
def run(apply: bool, is_global: bool, as_json: bool) -> None:
    """Drop old details until the memory is at its target.

    Conclusions and links stay, and so does all of an active constraint, task or bug.
    """
    layer = Workspace().layer(is_global)
    outcome = compact(layer, apply=apply)
    thinned = lost_details(outcome.before.memory, outcome.after.memory)
    is_at_target = outcome.after.memory.size.fits(outcome.after.config.limits.target)
    if as_json:
        output.say_json({**outcome_json(outcome), "thinned": list(thinned), "applied": apply})
    elif thinned:
        output.say(f"{'thinned' if apply else 'would thin'} {thinned_text(thinned)}")
        output.say(size_change(outcome))
    elif is_at_target:
        output.say("nothing to compact: the memory is within its target")
    else:
        output.say("nothing to compact")
    if not is_at_target:
        hint = f"`git pmem check{layer.flag}` says what to forget"
        output.message("note", "dropping details does not reach the target", hint)
    if thinned and not apply:
        note_preview()
