"""The commands that show how a memory stands, its settings, and this machine's tools."""

import os

import click

from git_pmem.check.memory import import_hint
from git_pmem.check.run import check_working_tree
from git_pmem.cli import options, output
from git_pmem.entry.hints import command
from git_pmem.entry.text import count, count_entries
from git_pmem.extras.env import described, save_tools
from git_pmem.extras.env_probes import probe
from git_pmem.install.configure import configure, effective, list_settings
from git_pmem.install.gaps import gaps
from git_pmem.recall.status import Status, holdings, status
from git_pmem.rules.credentials import redact
from git_pmem.rules.findings import ERROR, WARNING, Finding
from git_pmem.store.settings import AGENTS, PERSONAL, SETTINGS, agent_access, find_setting, spelled
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

_BAR_WIDTH = 20


@options.command("git pmem status")
@options.layer_option
@options.json_option
def status_command(layer_name: str | None, as_json: bool) -> None:
    """Show what the memory holds, what needs attention, and how full it is."""
    workspace = Workspace()
    snapshot = Snapshot(workspace.layer(layer_name))
    report, found = status(snapshot), gaps(snapshot)
    if as_json:
        output.say_json({**report.as_json(), "gaps": [_gap_json(gap) for gap in found]})
    else:
        _say_holdings(snapshot, report)
        _say_attention(workspace, snapshot, found)
        _say_room(snapshot, report)
        _say_next_step(snapshot, report, found)
    options.finish(output.report_skipped(each for each in snapshot.skipped() if each not in found))


def _gap_json(gap: Finding) -> dict[str, str]:
    return {key: redact(getattr(gap, key)) for key in ("rule", "file", "message", "hint")}


def _say_holdings(snapshot: Snapshot, report: Status) -> None:
    held = count_entries(report.entries)
    if report.pages:
        held += f" and {count(report.pages, 'page')}"
    output.say(f"{report.layer.capitalize()} memory in {snapshot.layer.display('')}: {held}")
    if parts := holdings(snapshot):
        output.say("  " + ", ".join(parts))


def _say_attention(workspace: Workspace, snapshot: Snapshot, found: list[Finding]) -> None:
    layer, limits, size = snapshot.layer, snapshot.config.limits, snapshot.core.size
    check = f"`{command('check', layer=layer)}`"
    lines = [f"{gap.message}; {gap.hint}" for gap in found]
    access = workspace.agents
    if not access.may_write:
        lines.append(f"agents cannot {'write' if access.may_read else 'use'} it: {access.reason}")
    severities = []
    if not any(gap.rule == "git-failed" for gap in found):
        severities = [each.severity for each in check_working_tree(workspace, layer.name).findings]
    faults = []
    for severity in (ERROR, WARNING):
        if severity in severities:
            faults.append(count(severities.count(severity), severity))
    if faults:
        lines.append(f"{check} finds {' and '.join(faults)}")
    if not size.fits(limits.target):
        state = "above its target" if size.fits(limits.ceiling) else "over its ceiling"
        lines.append(f"the {limits.whole} is {state}; {check} has a tidy-up plan")
    if lines:
        output.say("Needs attention:", "yellow")
    for line in lines:
        output.say(f"  {redact(line)}")


def _say_room(snapshot: Snapshot, report: Status) -> None:
    """Draw a bar for each part that is in use."""
    rows = []
    library = report.library
    if library and library.entries:
        rows.append(f"{_row('library', library.entries, library.max_entries)}  entries")
    files = [file for file in report.files if file.entries or file.chars > file.quota]
    for file in files:
        row = _row(os.path.basename(file.file), file.chars, file.quota)
        rows.append(f"{row}  characters, {count_entries(file.entries)}")
    if files:
        rows.append(f"{_row('five files', report.chars, report.max_chars)}  characters")
        if report.bytes / report.max_bytes > report.chars / report.max_chars:
            rows.append(f"{_row('five files', report.bytes, report.max_bytes)}  bytes")
    if rows:
        output.say("\n  ".join(["Room used:", *rows]))


def _say_next_step(snapshot: Snapshot, report: Status, found: list[Finding]) -> None:
    if hint := import_hint(snapshot):
        output.message("hint", hint)
    if not report.entries and not found:
        write = command("write", "ID", layer=snapshot.layer)
        output.message("hint", f'add an entry with `{write} "What is true"`')


def _row(label: str, used: int, limit: int) -> str:
    filled = min(_BAR_WIDTH, -(-used * _BAR_WIDTH // limit))
    return f"{label:13}{'█' * filled:░<{_BAR_WIDTH}} {used:>7,} / {limit:>6,}"


@options.command("git pmem env --apply")
@options.apply_option
@options.json_option
def env_command(apply: bool, as_json: bool) -> None:
    """Record which tools are installed here, for the start of each conversation.

    It asks the runtimes and package managers that the repository's manifests call for, and runs
    nothing that the repository holds or names. The record stays outside the working tree.
    """
    root = Workspace().root
    tools = probe(root)
    if apply:
        save_tools(root, tools)
    if as_json:
        rows = [tool._asdict() for tool in tools]
        for row in rows:
            del row["stamp"]
        output.say_json({"tools": rows, "applied": apply})
        return
    output.say("\n".join(f"{described(tool):24} {tool.path}".rstrip() for tool in tools))
    if not apply:
        output.note_preview()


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
def config_command(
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
            "warning", f"the memory has {excess}", f"run `{command('check', layer=snapshot.layer)}`"
        )
