import os

from git_pmem.cli import options, output
from git_pmem.memory.text import count_entries
from git_pmem.operations.checks.check import import_hint
from git_pmem.operations.lookup.status import status
from git_pmem.store.settings import MAX_PAGES
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

_BAR_WIDTH = 20


@options.command("git pmem status")
@options.layer_option
@options.json_option
def run(layer_name: str | None, as_json: bool) -> None:
    """Show how full each file and the whole memory are."""
    snapshot = Snapshot(Workspace().layer(layer_name))
    if as_json:
        output.say_json(status(snapshot).as_json())
    else:
        _say_status(snapshot)
    options.finish(output.report_skipped(snapshot.skipped()))


def _say_status(snapshot: Snapshot) -> None:
    report, limits, flag = status(snapshot), snapshot.config.limits, snapshot.layer.flag
    output.say(f"{report.layer.capitalize()} memory in {snapshot.layer.display('')}")
    for file in report.files:
        row = _row(os.path.basename(file.file), file.chars, file.quota)
        output.say(f"{row}  {count_entries(file.entries)}")
    size = snapshot.core.size
    colour = "red"
    if size.fits(limits.target):
        colour = "green"
    elif size.fits(limits.ceiling):
        colour = "yellow"
    total = _row("characters", report.chars, report.max_chars)
    output.say(f"{total}  {count_entries(len(snapshot.core.located))}", colour)
    output.say(_row("bytes", report.bytes, report.max_bytes), colour)
    if library := report.library:
        row = _row("library", library.entries, library.max_entries)
        output.say(f"{row}  entries, {library.chars:,} characters")
    if report.pages:
        output.say(_row("pages", report.pages, snapshot.config[MAX_PAGES]))
    if hint := import_hint(snapshot):
        output.message("hint", hint)
    if not size.fits(limits.target):
        whole = "core" if report.library else "memory"
        state = "above its target" if size.fits(limits.ceiling) else "over its ceiling"
        output.message(
            "hint",
            f"the {whole} is {state}; `git pmem check{flag}` has a tidy-up plan",
        )
    elif not report.entries:
        output.message("hint", f'add an entry with `git pmem write{flag} ID "What is true"`')


def _row(label: str, used: int, limit: int) -> str:
    filled = min(_BAR_WIDTH, -(-used * _BAR_WIDTH // limit))
    return f"{label:13}{'█' * filled:░<{_BAR_WIDTH}} {used:>7,} / {limit:>6,}"
