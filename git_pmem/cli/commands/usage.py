from git_pmem.cli import options, output
from git_pmem.memory.text import count, count_entries
from git_pmem.operations.lookup.usage import EntryUse, Usage, usage
from git_pmem.store.settings import AUDIT
from git_pmem.store.snapshot import every_layer
from git_pmem.store.workspace import Workspace

_SHOWN = 10


@options.command("git pmem usage", "git pmem usage --json")
@options.json_option
def run(as_json: bool) -> None:
    """Show which entries agents were told, and which errors come back.

    The record stays on this machine and holds no prompts. pmem.audit switches it off.
    """
    workspace = Workspace()
    snapshots = every_layer(workspace)
    found = usage(snapshots)
    if as_json:
        output.say_json(found.as_json())
    elif found.conversations or found.errors:
        _say(found)
    if not workspace.personal[AUDIT]:
        output.message("note", "the record is off", "run `git pmem config audit true`")
    elif not found.conversations:
        hint = "`git pmem init HOST` adds the hooks that record one"
        output.message("note", "no conversation is recorded", hint)
    options.finish(output.report_skipped(f for each in snapshots for f in each.skipped()))


def _say(found: Usage) -> None:
    if sizes := [each.chars for each in found.conversations]:
        output.say(
            f"{count(len(sizes), 'conversation')} since {found.conversations[-1].time[:10]}: "
            f"{found.median_chars:,} characters at the median, and {max(sizes):,} at most."
        )
    _say_list("Most told", [_told_line(entry) for entry in found.entries if entry.told])
    never = [entry.id for entry in found.entries if not entry.told]
    _say_list(f"Never told ({count_entries(len(never))})", never)
    errors = [
        f"{error.conversations} conversations, {error.id or 'no entry'}: {error.text}"
        for error in found.errors
    ]
    _say_list("Recurring errors", errors)


def _told_line(entry: EntryUse) -> str:
    events = ", ".join(f"{event} {times:,}" for event, times in entry.by_event.items())
    return (
        f"{entry.id}: {count(entry.told, 'time')} ({events}), last {(entry.last_told or '')[:10]}; "
        f"read {entry.read:,}, confirmed {entry.confirmed:,}"
    )


def _say_list(title: str, lines: list[str]) -> None:
    if lines:
        output.say("")
        output.say(title)
    for line in lines[:_SHOWN]:
        output.say(f"  {line}")
    if len(lines) > _SHOWN:
        output.say(f"  and {len(lines) - _SHOWN:,} more, which --json lists", "dim")
