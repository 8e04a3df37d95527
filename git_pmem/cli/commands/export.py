import click

from git_pmem.cli import options, output
from git_pmem.memory.rule_files import HOSTS
from git_pmem.memory.text import count, some_of
from git_pmem.operations.export.export import export, files_to_add, remove_exports
from git_pmem.operations.export.plan import GONE, NAME_TAKEN, NO_ROOM, Plan
from git_pmem.store.workspace import Workspace

_LEFT_OUT = {
    GONE: ("whose paths are gone", "run `git pmem stale` to see where they went"),
    NO_ROOM: (
        "for lack of room",
        "narrow or retire some rules, or raise pmem.summaryChars; AGENTS.md also ends at 32 KiB",
    ),
    NAME_TAKEN: ("whose file name is taken by a file that is not ours", "rename that file"),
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
def run(
    hosts: tuple[str, ...], dry_run: bool, check: bool, remove: bool, hook: bool, as_json: bool
) -> None:
    """Write the project's constraints into hosts' rule files.

    They reach review bots, cloud agents and teammates that run no hooks. Run it again to update
    them. Nothing private or global is exported, and your own rule files are left as they are.
    """
    if sum([check, remove, hook]) > 1 or (hook and dry_run):
        raise click.UsageError("--check, --remove and --hook exclude each other; give one")
    workspace, apply = Workspace(), not (dry_run or check)
    if remove:
        plans = remove_exports(workspace, hosts, apply=apply)
    else:
        plans = export(workspace, hosts, apply=apply)
    if as_json:
        output.say_json({"hosts": list(map(_as_json, plans)), "applied": apply})
    else:
        _say(plans, apply=apply, remove=remove)
    changed = [change.file for plan in plans for change in plan.changes]
    if check and changed:
        output.message("error", "the rule files are behind the memory", _command(hosts))
        options.finish(1)
    if hook and (unstaged := sorted({*changed, *files_to_add(workspace, plans)})):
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
