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
        case ["write", entry_id, conclusion, *options] if _is_plain_write(arguments[1:]):
            return lambda: _write(entry_id, conclusion, options)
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

    text, included, omitted = summary(snapshots, max_chars, folder, is_brief=is_brief)
    if as_json:
        output.say_json({"text": text, "included": included, "omitted": omitted})
    else:
        print(text, end="")
    if omitted and not text:
        output.message("warning", f"no entry fits, so all {omitted:,} are omitted")
    return output.report_skipped(finding for each in snapshots for finding in each.skipped())


def _check(*, in_hook: bool) -> int:
    from git_pmem.cli.report import judge_commit, say_report
    from git_pmem.operations.checks.commit import check_staged
    from git_pmem.store.workspace import Workspace

    return say_report(
        judge_commit() if in_hook else check_staged(Workspace(is_own=True)), in_hook=in_hook
    )


def _is_plain_write(words: list[str]) -> bool:
    from git_pmem.memory.entry import KINDS, STATUSES
    from git_pmem.memory.labels import WRITABLE_LABELS

    def is_known(option: str, value: str) -> bool:
        choices = {"--kind": KINDS, "--status": STATUSES}
        return value in choices[option] if option in choices else option[2:] in WRITABLE_LABELS

    options, values = words[2::2], words[3::2]
    return (
        len(options) == len(values)
        and not any(word.startswith("-") for word in [*words[:2], *values])
        and all(option.startswith("--") for option in options)
        and all(map(is_known, options, values))
    )


def _write(entry_id: str, conclusion: str, options: list[str]) -> int:
    from git_pmem.cli.present import say_written
    from git_pmem.memory.draft import Draft
    from git_pmem.operations.editing.drafts import labelled_details
    from git_pmem.operations.editing.write import write
    from git_pmem.store.workspace import Workspace

    given: dict[str, list[str]] = {}
    for option, value in zip(options[::2], options[1::2], strict=True):
        given.setdefault(option[2:], []).append(value)
    kind, status = (given.pop(name, [""])[-1] or None for name in ("kind", "status"))
    workspace = Workspace()
    details = labelled_details(workspace, given)
    draft = Draft(entry_id, conclusion, kind, status, add_details=details)
    say_written(write(workspace.project, [draft]), as_json=False)
    return 0
