"""Printing the summary, without click."""

from git_pmem.cli import output
from git_pmem.operations.summary import summary
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace


def print_summary(
    workspace: Workspace,
    first: Snapshot | None = None,
    *,
    as_json: bool,
    max_chars: int | None = None,
) -> int:
    """`first` takes the place of the project's working tree."""
    first = first or Snapshot(workspace.project)
    snapshots = [first] if first.layer.is_global else [first, Snapshot(workspace.global_layer)]
    text, included, omitted = summary(snapshots, max_chars)
    if as_json:
        output.say_json({"text": text, "included": included, "omitted": len(omitted)})
    else:
        print(text, end="")
    if omitted and not text:
        output.message("warning", f"no entry fits, so all {len(omitted):,} are omitted")
    return output.report_skipped(finding for each in snapshots for finding in each.skipped())
