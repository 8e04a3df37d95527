import click

from git_pmem.cli import options, output
from git_pmem.store.settings import AUDIT
from git_pmem.store.state.audit import trail
from git_pmem.store.workspace import Workspace


@options.command("git pmem audit --action recall")
@click.option("--action", metavar="ACTION", help="Only recall, write, correct, forget and so on.")
@options.limit_option(20)
@options.json_option
def run(action: str | None, limit: int, as_json: bool) -> None:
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
