"""The commands that show how entries are used, and which are outdated."""

from collections.abc import Mapping

import click

from git_pmem.cli import options, output
from git_pmem.edit.correct import follow_moves
from git_pmem.entry.text import clipped, count, count_entries, some_of
from git_pmem.freshness.assess import assess_all
from git_pmem.freshness.assessment import MOVED, UNCHECKED, Assessment, Stale, stale_rows
from git_pmem.recall.usage import EntryUse, Usage, usage
from git_pmem.store.events import trail
from git_pmem.store.layers import Layer
from git_pmem.store.settings import AUDIT
from git_pmem.store.snapshot import every_layer
from git_pmem.store.workspace import Workspace

_SHOWN = 10

_HINTS = {
    "moved": "`git pmem stale --apply` follows the renames",
    "missing": "if a file is gone, retire it or run `git pmem correct ID confirmed --reason WHY`",
    "gone": "where a name is gone, update the entry or retire it",
    "changed": "if it still holds, run `git pmem correct ID confirmed --reason WHY`; or retire it",
}


@options.command("git pmem usage", "git pmem usage --json")
@options.json_option
def usage_command(as_json: bool) -> None:
    """Show which entries agents were told, and which errors come back.

    The record stays on this machine and holds no prompts. pmem.audit switches it off.
    """
    workspace = Workspace()
    snapshots = every_layer(workspace)
    found = usage(snapshots)
    if as_json:
        output.say_json(found.as_json())
    elif found.conversations or found.errors or found.refusing:
        _say_usage(found)
    if not workspace.personal[AUDIT]:
        output.message("note", "the record is off", "run `git pmem config audit true`")
    elif not found.conversations:
        hint = "`git pmem init HOST` adds the hooks that record one"
        output.message("note", "no conversation is recorded", hint)
    options.finish(output.report_skipped_in(snapshots))


def _say_usage(found: Usage) -> None:
    sizes = [each.chars for each in found.conversations]
    if sizes:
        output.say(
            f"{count(len(sizes), 'conversation')} since {found.conversations[-1].time[:10]}: "
            f"{found.median_chars:,} characters at the median, and {max(sizes):,} at most."
        )
    unanswered, answered = [], []
    for error in found.errors:
        if error.id:
            answered.append(f"{error.conversations} conversations, {error.id}: {error.text}")
        else:
            unanswered.append(f"{error.conversations} conversations: {error.text}")
    _say_list("Errors that need a lesson", unanswered)
    refusals = [f"{e.id}: {count(e.refused, 'time')}{_saying(e)}" for e in found.refusing]
    _say_list("Refused", refusals)
    _say_list("Errors that have a lesson", answered)
    _say_list(
        "Most told", [_told_line(each) + _saying(each) for each in found.entries if each.told]
    )
    never = [each.id + _saying(each) for each in found.entries if not each.told]
    _say_list(f"Never told ({count_entries(len(never))})", never)


def _saying(entry: EntryUse) -> str:
    return f" — {clipped(entry.conclusion, 100)}"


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


@options.command("git pmem audit --action recall")
@click.option("--action", metavar="ACTION", help="Only recall, write, correct, forget and so on.")
@options.limit_option(20)
@options.json_option
def audit_command(action: str | None, limit: int, as_json: bool) -> None:
    """Show recent recalls with their reasons, and recent writes.

    The trail stays on this machine and holds no prompts. pmem.audit switches it off.
    """
    workspace = Workspace()
    events = trail(workspace.project, action and action.lower())
    if as_json:
        output.say_json(events[:limit])
    for event in [] if as_json else events[:limit]:
        size = f" ({event['chars']:,} characters)" if "chars" in event else ""
        subjects = ", ".join([*event["ids"], *event.get("names", ())]) or "nothing"
        output.say(f"{event['time']} {event['action']} {subjects}{size}")
        for each in event.get("candidates", []):
            mark = "+" if each["id"] in event["ids"] else " "
            manner = " (one line)" if mark == "+" and each.get("whole") is False else ""
            reasons = "; ".join(each["reasons"])
            output.say(f"  {mark} {each['score']:.2f} {each['id']}{manner}: {reasons}", "dim")
    if len(events) > limit:
        output.message("note", f"{len(events) - limit:,} are older; raise --limit to see them")
    if not workspace.personal[AUDIT]:
        output.message("note", "the trail is off", "run `git pmem config audit true`")
    elif not events:
        output.message("note", f"no {action or 'event'} is recorded")


@options.command("git pmem stale", "git pmem stale --apply")
@click.option(
    "--apply", is_flag=True, help="Follow renamed files and moved lines, and add lacking digests."
)
@click.option(
    "--all", "is_all", is_flag=True, help="Also list finished entries, and aged evidence."
)
@options.json_option
def stale_command(apply: bool, is_all: bool, as_json: bool) -> None:
    """List the entries that the code may have outdated.

    That is where a file, a symbol or a named identifier is gone, or where cited lines or a
    symbol's definition have changed.
    """
    workspace = Workspace()
    snapshots = [each for each in every_layer(workspace) if each.layer.is_about_this_code]
    rows: list[tuple[Layer, Stale]] = []
    followed_lines: list[str] = []
    unchecked: dict[str, str] = {}  # the reason, by the entry's name
    for snapshot in snapshots:
        layer, assessments = snapshot.layer, assess_all(snapshot)
        rows += [(layer, row) for row in stale_rows(assessments)]
        for entry_id, assessment in assessments.items():
            if signs := assessment.of(UNCHECKED):
                unchecked[_named(layer, entry_id)] = signs[0].name
        if apply:
            followed_lines += _follow(layer, assessments)
    if as_json:
        output.say_json([row._asdict() | {"layer": layer.name} for layer, row in rows])
    else:
        _say_rows(rows, followed_lines, apply=apply, is_all=is_all)
    if unchecked:
        names = list(unchecked)
        text = f"{count_entries(len(names))} could not be checked: {some_of(names, 5)}"
        output.message("note", f"{text}; for the first, {unchecked[names[0]]}")
    if workspace.is_checkout:
        output.note_partial_history(workspace)
    options.finish(output.report_skipped(snapshots[0].skipped()))


def _named(layer: Layer, entry_id: str) -> str:
    """As other commands take it, such as `ID --private`."""
    return f"{entry_id} {layer.flag.strip()}".strip()


def _follow(layer: Layer, assessments: Mapping[str, Assessment]) -> list[str]:
    """Return a line for each move within a file and for new digests, as those have no row."""
    ids = [name for name, each in assessments.items() if each.of(MOVED) or each.recovered]
    lines, digested = [], 0
    for old, new in follow_moves(layer, ids).differences() if ids else ():
        if old and new:
            digested += len(new.entry.values("digest")) > len(old.entry.values("digest"))
    for entry_id in ids:
        for sign in assessments[entry_id].of(MOVED):
            if sign.citation and sign.now and sign.citation.path == sign.now.path:
                lines.append(f"followed {_named(layer, entry_id)}: {sign.citation} → {sign.now}")
    if digested:
        lines.append(f"added digests to {count_entries(digested)}")
    return lines


def _say_rows(
    rows: list[tuple[Layer, Stale]], followed_lines: list[str], *, apply: bool, is_all: bool
) -> None:
    shown = [(layer, row) for layer, row in rows if is_all or row.needs_review]
    for layer, row in shown:
        label = "followed" if apply and row.moved_to else row.state
        destination = f" → {row.moved_to}" if row.moved_to else ""
        output.say(f"{label:9}{_named(layer, row.id)}: {row.name or row.path}{destination}")
    for line in followed_lines:
        output.say(line)
    for state in dict.fromkeys(row.state for _, row in shown if not (apply and row.moved_to)):
        output.message("hint", _HINTS[state])
    if not shown:
        output.say("no entry is stale")
    hidden = {(layer.name, row.id) for layer, row in rows if not row.needs_review}
    if hidden and not is_all:
        text = f"--all adds {count_entries(len(hidden))} that need no review"
        output.message("note", text)
