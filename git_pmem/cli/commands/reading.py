"""The commands that show entries, and what agents are told."""

import sys
from collections.abc import Mapping

import click

from git_pmem.cli import options, output
from git_pmem.cli.dispatch import print_summary
from git_pmem.cli.present import note_partial_history, say_entries
from git_pmem.edit.correct import follow_moves
from git_pmem.entry.collection import Selection
from git_pmem.entry.text import count, count_entries, some_of
from git_pmem.freshness.assess import assess_all
from git_pmem.freshness.assessment import MOVED, UNCHECKED, Assessment, Stale, stale_rows
from git_pmem.recall.read import read
from git_pmem.recall.search import AnyHit, Query, search
from git_pmem.recall.select import recall
from git_pmem.recall.usage import EntryUse, Usage, usage
from git_pmem.store.events import READ, note_use, trail
from git_pmem.store.layers import Layer
from git_pmem.store.settings import AUDIT
from git_pmem.store.snapshot import every_layer, searched_layers, with_lower_layers
from git_pmem.store.workspace import Workspace

_SHOWN = 10

_HINTS = {
    "moved": "`git pmem stale --apply` follows the renames",
    "missing": "if a file is gone, retire it or run `git pmem correct ID confirmed --reason WHY`",
    "gone": "where a name is gone, update the entry or retire it",
    "changed": "if it still holds, run `git pmem correct ID confirmed --reason WHY`; or retire it",
}


@options.command("git pmem read pool-dry", "git pmem read --kind task --status active --json")
@options.ids_parameters
@options.kinds_option
@options.statuses_option
@options.file_option("In this file.")
@click.option("--path", "paths", metavar="PATH", multiple=True, help="Linked to this path.")
@options.query_option
@options.rev_option
@options.readable_layer_option
@options.json_option
def read_command(
    ids: tuple[str, ...],
    more_ids: tuple[str, ...],
    kinds: tuple[str, ...],
    statuses: tuple[str, ...],
    file: str | None,
    paths: tuple[str, ...],
    query: str | None,
    rev: str | None,
    layer_name: str | None,
    as_json: bool,
) -> None:
    """Print entries with their details.

    An id that the project lacks is looked for in the shared, private and global layers, and so
    are the entries of a path.
    """
    workspace, ids = Workspace(), ids + more_ids
    with options.chosen_snapshot(workspace, rev, layer_name) as snapshot:
        snapshots = [snapshot]
        if (ids or paths) and not rev:
            snapshots = with_lower_layers(workspace, snapshot)
        linked = tuple(workspace.paths_asked_for(paths))
        found = read(snapshots, Selection(ids, kinds, statuses, file, query, paths=linked))
        skipped = snapshot.skipped()
    if (ids or paths) and not rev:  # a listing of everything says nothing of any one entry
        note_use(workspace.project, READ, (each.entry.id for each in found))
    if as_json:
        output.say_json([each.as_json() for each in found])
    elif found:
        say_entries(found)
    else:
        output.message("note", "no entry matches")
    options.finish(output.report_skipped(skipped))


@options.command('git pmem search "connection pool" --kind bug', "git pmem search 连接池 --history")
@click.argument(
    "words", metavar="QUERY", nargs=-1, required=True, help="Words, a path or an error message."
)
@click.option("--path", "paths", metavar="PATH", multiple=True, help="Tied to this path.")
@options.kinds_option
@options.statuses_option
@options.limit_option(10)
@click.option("--history", is_flag=True, help="Also find what was forgotten or coarsened.")
@options.readable_layer_option
@options.json_option
def search_command(
    words: tuple[str, ...],
    paths: tuple[str, ...],
    kinds: tuple[str, ...],
    statuses: tuple[str, ...],
    limit: int,
    history: bool,
    layer_name: str | None,
    as_json: bool,
) -> None:
    """Rank the entries and pages of every layer against some words.

    Retired entries are included, and marked.
    """
    if history and layer_name:
        raise click.UsageError(f"the {layer_name} layer has no history")
    workspace = Workspace()
    snapshots = searched_layers(workspace, workspace.layer(layer_name))
    selection = Selection(kinds=kinds, statuses=statuses)
    query = Query(" ".join(words), selection, workspace.paths_asked_for(paths))
    if history:
        # Reading history costs more than all the rest of a search.
        from git_pmem.cli.present import note_partial_history
        from git_pmem.history.search import searchable_history, with_lines

        shown, total = search(snapshots, query, limit, searchable_history(workspace, snapshots[0]))
        shown = with_lines(workspace, shown)
        note_partial_history(workspace)
    else:
        shown, total = search(snapshots, query, limit)

    if as_json:
        output.say_json([hit.as_json() for hit in shown])
    else:
        for hit in shown:
            _say_hit(hit)
    if total > limit:
        output.message("note", f"{total - limit:,} more match; raise --limit to see them")
    elif not total and not as_json:
        output.message("note", "nothing matches")
    options.finish(output.report_skipped(f for each in snapshots for f in each.skipped()))


def _say_hit(hit: AnyHit) -> None:
    found, past = hit.found, hit.past
    place = f"{past.commit[:10]}:" if past else ""
    output.say(f"{place}{found.file}:{found.line}", "dim")
    output.say(found.in_full().removesuffix("\n"))
    if past:
        output.say(f"  only in history: {past.restore}", "yellow")


@options.command(
    'git pmem recall "why does the pool run dry?"', "git pmem recall --path src/pool.py"
)
@click.argument(
    "words",
    metavar="[PROMPT]",
    nargs=-1,
    help="What the agent is asked, or - to read it from stdin.",
)
@click.option("--path", "paths", metavar="PATH", multiple=True, help="A file being worked on.")
@options.json_option
def recall_command(words: tuple[str, ...], paths: tuple[str, ...], as_json: bool) -> None:
    """Print the few live entries that bear on a prompt, or nothing.

    Only the first 20,000 characters of a prompt count.
    """
    if not words and not paths:
        raise click.UsageError("give a PROMPT, a --path, or both")
    prompt = " ".join(words)
    if prompt == "-":  # it is only matched against, so a stray byte in a pasted log is no harm
        prompt = options.read_stdin(errors="replace")
    workspace = Workspace()
    snapshots = every_layer(workspace)
    text, hits, _ = recall(snapshots, prompt, workspace.paths_asked_for(paths))
    if as_json:
        output.say_json([hit.as_json() for hit in hits])
    else:
        sys.stdout.write(text)
    options.finish(output.report_skipped(f for each in snapshots for f in each.skipped()))


@options.command("git pmem summary", "git pmem summary --max-chars 2000 --json")
@click.option(
    "--max-chars", type=click.IntRange(min=1), metavar="N", help="Fit the whole text within this."
)
@click.option(
    "--brief", "is_brief", is_flag=True, help="Select as a hook does, with less of the library."
)
@options.rev_option
@options.layer_option
@options.json_option
def summary_command(
    max_chars: int | None, is_brief: bool, rev: str | None, layer_name: str | None, as_json: bool
) -> None:
    """Print the conclusions that an agent gets at the start.

    The project's section comes first, then the global one. Each keeps to its budget, and says
    exactly how many entries it omits. A hook starts with fewer, and brings the others as the work
    calls for them.
    """
    workspace = Workspace()
    with options.chosen_snapshot(workspace, rev, layer_name) as first:
        snapshots = [first] if layer_name else with_lower_layers(workspace, first)
        status = print_summary(
            snapshots, workspace.folder, as_json=as_json, max_chars=max_chars, is_brief=is_brief
        )
        options.finish(status)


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
    elif found.conversations or found.errors:
        _say_usage(found)
    if not workspace.personal[AUDIT]:
        output.message("note", "the record is off", "run `git pmem config audit true`")
    elif not found.conversations:
        hint = "`git pmem init HOST` adds the hooks that record one"
        output.message("note", "no conversation is recorded", hint)
    options.finish(output.report_skipped(f for each in snapshots for f in each.skipped()))


def _say_usage(found: Usage) -> None:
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
        note_partial_history(workspace)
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
