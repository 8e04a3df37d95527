import os

from git_pmem.cli import options, output
from git_pmem.memory.rules.credentials import redact
from git_pmem.memory.rules.findings import ERROR, WARNING, Finding
from git_pmem.memory.text import count, count_entries
from git_pmem.operations.checks.check import check_working_tree, import_hint
from git_pmem.operations.lookup.status import Status, holdings, status
from git_pmem.operations.setup.gaps import gaps
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

_BAR_WIDTH = 20


@options.command("git pmem status")
@options.layer_option
@options.json_option
def run(layer_name: str | None, as_json: bool) -> None:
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
    check = f"`git pmem check{layer.flag}`"
    lines = [f"{gap.message}; {gap.hint}" for gap in found]
    if not (access := workspace.agents).may_write:
        lines.append(f"agents cannot {'write' if access.may_read else 'use'} it: {access.reason}")
    severities = []
    if not any(gap.rule == "git-failed" for gap in found):
        severities = [each.severity for each in check_working_tree(workspace, layer.name).findings]
    faults = [count(severities.count(s), s) for s in (ERROR, WARNING) if s in severities]
    if faults:
        lines.append(f"{check} finds {' and '.join(faults)}")
    if not size.fits(limits.target):
        whole = "core" if snapshot.has_library else "memory"
        state = "above its target" if size.fits(limits.ceiling) else "over its ceiling"
        lines.append(f"the {whole} is {state}; {check} has a tidy-up plan")
    if lines:
        output.say("Needs attention:", "yellow")
    for line in lines:
        output.say(f"  {redact(line)}")


def _say_room(snapshot: Snapshot, report: Status) -> None:
    """Draw a bar for each part that is in use."""
    rows = []
    if (library := report.library) and library.entries:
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
        command = f'git pmem write{snapshot.layer.flag} ID "What is true"'
        output.message("hint", f"add an entry with `{command}`")


def _row(label: str, used: int, limit: int) -> str:
    filled = min(_BAR_WIDTH, -(-used * _BAR_WIDTH // limit))
    return f"{label:13}{'█' * filled:░<{_BAR_WIDTH}} {used:>7,} / {limit:>6,}"
