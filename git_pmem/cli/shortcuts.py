"""The commonest command lines, run without click, which takes a quarter of their time to load.

Anything else, any mistake included, is left to click.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from git_pmem.cli import output

if TYPE_CHECKING:
    from git_pmem.store.snapshot import Snapshot


def shortcut(arguments: list[str]) -> Callable[[], int] | None:
    match arguments:
        case ["summary"] | ["summary", "--json"]:
            return lambda: _summary(as_json="--json" in arguments)
        case ["check", "--staged" | "--hook" as option]:
            return lambda: _check(in_hook=option == "--hook")
    return None


def _summary(*, as_json: bool) -> int:
    from git_pmem.store.snapshot import every_layer
    from git_pmem.store.workspace import Workspace

    workspace = Workspace()
    return print_summary(every_layer(workspace), workspace.folder, as_json=as_json)


def print_summary(
    snapshots: "list[Snapshot]",
    folder: str,
    *,
    as_json: bool,
    max_chars: int | None = None,
    is_brief: bool = False,
) -> int:
    from git_pmem.operations.lookup.summary import summary
    from git_pmem.operations.lookup.unread import unread_memory

    text, included, omitted = summary(snapshots, max_chars, folder, is_brief=is_brief)
    if as_json:
        output.say_json({"text": text, "included": included, "omitted": omitted})
    else:
        print(text, end="")
    if omitted and not text:
        output.message("warning", f"no entry fits, so all {omitted:,} are omitted")
    skipped = [finding for each in snapshots for finding in each.skipped()]
    if (first := snapshots[0]).source is first.layer.folder:  # and not a commit
        skipped += [finding for finding in unread_memory(first) if finding not in skipped]
    return output.report_skipped(skipped)


def _check(*, in_hook: bool) -> int:
    from git_pmem.cli.report import judge_commit, say_report
    from git_pmem.operations.checks.commit import check_staged
    from git_pmem.store.workspace import Workspace

    return say_report(
        judge_commit() if in_hook else check_staged(Workspace(is_own=True)), in_hook=in_hook
    )
