"""From arguments to an exit status. The commonest lines skip click, and every failure ends here.

Anything else, any mistake included, is left to click.
"""

import io
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from git_pmem import progress
from git_pmem.cli import output
from git_pmem.entry.hints import command, for_layer
from git_pmem.errors import PmemError, UnknownIdError, UsageError, collected_warnings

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
    from git_pmem.recall.status import unread_memory
    from git_pmem.recall.summary import summary

    text, included, omitted, _ = summary(snapshots, max_chars, folder, is_brief=is_brief)
    if as_json:
        output.say_json({"text": text, "included": included, "omitted": omitted})
    else:
        print(text, end="")
    if omitted and not text:
        output.message("warning", f"no entry fits, so all {omitted:,} are omitted")
    skipped = []
    for snapshot in snapshots:
        skipped += snapshot.skipped()
    first = snapshots[0]
    if first.source is first.layer.folder:  # and not a commit
        skipped += [finding for finding in unread_memory(first) if finding not in skipped]
    return output.report_skipped(skipped)


def _check(*, in_hook: bool) -> int:
    from git_pmem.check.run import check_staged
    from git_pmem.cli.report import judge_commit, say_report
    from git_pmem.store.workspace import Workspace

    return say_report(
        judge_commit() if in_hook else check_staged(Workspace(is_own=True)), in_hook=in_hook
    )


def dispatch(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    if sys.stderr.isatty():
        progress.shown_by.set(output.showing)
    try:
        with collected_warnings() as warnings:
            try:
                status = _run(arguments)
            finally:
                for warning in warnings:
                    output.message("warning", warning.message, warning.hint)
        sys.stdout.flush()
    except PmemError as error:
        explained_error = _for_its_layer(error, arguments)
        output.message("error", explained_error.message, explained_error.hint)
        return 2 if isinstance(error, UsageError) else 1
    except OSError as error:
        # Or the message below would try to flush it once more.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            what = ": ".join(str(part) for part in (error.filename, error.strerror) if part)
            output.message("error", what, "check the path, its permissions and the disk space")
        return 1
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        from git_pmem.store.crashes import explained

        failure = explained(" ".join(["git pmem", *arguments[:1]]), error)
        output.message("error", failure.message, failure.hint)
        return 1
    return status


def _for_its_layer(error: PmemError, arguments: list[str]) -> PmemError:
    """The error, with a hint for the layer that the command is about."""
    from git_pmem.store.layers import LAYER_NAMES, PROJECT, Layer
    from git_pmem.store.workspace import Workspace

    asked = next((name for name in LAYER_NAMES if f"--{name}" in arguments), PROJECT.name)
    # The flag of `promote` names where an entry comes from, and bad usage is about no layer.
    if asked != PROJECT.name and arguments[0] != "promote" and not isinstance(error, UsageError):
        error.hint = for_layer(error.hint, Workspace().layer(asked))
    if not isinstance(error, UnknownIdError):
        return error
    from git_pmem.history.versions import explain_unknown_id

    def way_to(owner: Layer) -> str:
        lacks_flag = arguments[0] == "log" or (arguments[0] == "promote" and owner.is_everywhere)
        if lacks_flag or owner.is_read_only:
            return f"run `{command('read', error.entry_id, layer=owner)}`"
        return f"add{owner.flag}" if owner.flag else f"leave out --{asked}"

    is_change = arguments[0] not in ("log", "read")
    return explain_unknown_id(Workspace(), error, asked, way_to, is_change=is_change)


def _run(arguments: list[str]) -> int:
    run = shortcut(arguments)
    if run:
        return run()
    from git_pmem.cli.group import run_command

    return run_command(arguments)
