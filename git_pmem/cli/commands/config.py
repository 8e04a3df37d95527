import click

from git_pmem.cli import options, output
from git_pmem.operations.setup.configure import configure, effective, list_settings
from git_pmem.store.settings import AGENTS, PERSONAL, SETTINGS, agent_access, find_setting, spelled
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace


def _complete_key(_: click.Context, __: click.Parameter, prefix: str) -> list[str]:
    return [setting.key for key, setting in SETTINGS.items() if key.startswith(prefix.lower())]


@options.command("git pmem config", "git pmem config pmem.maxChars 30000")
@click.argument(
    "key", required=False, shell_complete=_complete_key, help="The setting, such as pmem.maxChars."
)
@click.argument("value", required=False, help="Its new value.")
@click.option("--unset", is_flag=True, help="Go back to the default.")
@options.layer_option
@options.json_option
def run(
    key: str | None, value: str | None, unset: bool, layer_name: str | None, as_json: bool
) -> None:
    """List the settings, print one, or set one.

    Limits and budgets go to the layer's config file, which you commit. Personal settings go to
    git config: the repository's, or with --global your own.
    """
    if unset and (key is None or value is not None):
        raise click.UsageError("--unset takes a KEY and no VALUE")
    workspace = Workspace()
    setting = None if key is None else find_setting(key)
    if setting and (unset or value is not None):
        snapshot = configure(workspace, {setting: value}, layer_name)
    else:
        snapshot = Snapshot(workspace.layer(layer_name))

    rows = [effective(snapshot, setting)] if setting else list_settings(snapshot)
    if as_json:
        output.say_json([row._asdict() for row in rows])
    elif setting and value is None and not unset:
        output.say(spelled(rows[0].value))
    else:
        output.say(
            "\n".join(f"{row.key:20} {spelled(row.value):>8}  ({row.origin})" for row in rows)
        )
    _warn(snapshot)


def _warn(snapshot: Snapshot) -> None:
    output.report_skipped(snapshot.placed(snapshot.config.findings))
    personal = snapshot.layer.personal()
    for key, complaint in personal.complaints(PERSONAL).items():
        if key != AGENTS.key:
            output.message("warning", f"in git config, {complaint}; the default is used")
    if complaint := agent_access(personal).complaint:
        output.message("warning", complaint)
    if excess := snapshot.core.size.excess_over(snapshot.config.limits.ceiling):
        output.message(
            "warning", f"the memory has {excess}", f"run `git pmem check{snapshot.layer.flag}`"
        )
