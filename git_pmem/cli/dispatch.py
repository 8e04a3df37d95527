"""From arguments to an exit status. Every failure ends here."""

import io
import os
import sys

from git_pmem import progress
from git_pmem.cli import output
from git_pmem.cli.shortcuts import shortcut
from git_pmem.errors import PmemError, UnknownIdError, UsageError, collected_warnings
from git_pmem.memory.text import shell_word


def dispatch(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    if sys.stderr.isatty():
        from git_pmem.cli.progress_line import showing

        progress.shown_by.set(showing)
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
        from git_pmem.store.state.failures import explained

        failure = explained(" ".join(["git pmem", *arguments[:1]]), error)
        output.message("error", failure.message, failure.hint)
        return 1
    return status


def _for_its_layer(error: PmemError, arguments: list[str]) -> PmemError:
    """The error, with a hint for the layer that the command is about."""
    from git_pmem.store.layer import LAYER_NAMES, PROJECT
    from git_pmem.store.workspace import Workspace

    asked = next((name for name in LAYER_NAMES if f"--{name}" in arguments), PROJECT.name)
    hint = error.hint
    # The flag of `promote` names where an entry comes from, and bad usage is about no layer.
    if asked != PROJECT.name and arguments[0] != "promote" and not isinstance(error, UsageError):
        hint = Workspace().layer(asked).addressed(hint)
    if not isinstance(error, UnknownIdError):
        return PmemError(error.message, hint)
    from git_pmem.operations.editing.shared_ids import read_only_error
    from git_pmem.operations.history.elsewhere import other_meaning, other_owner

    if not (owner := other_owner(Workspace(), error.entry_id, asked)):
        return PmemError(error.message, other_meaning(Workspace(), error.entry_id) or hint)
    if owner.is_read_only and arguments[0] not in ("log", "read"):
        return read_only_error(error.entry_id, owner)
    how = f"add{owner.flag}" if owner.flag else f"leave out --{asked}"
    lacks_flag = arguments[0] == "log" or (arguments[0] == "promote" and owner.is_everywhere)
    if lacks_flag or owner.is_read_only:
        how = f"run `git pmem read{owner.flag} {shell_word(error.entry_id)}`"
    return PmemError(error.message, f"the {owner.name} layer has that id; to reach it, {how}")


def _run(arguments: list[str]) -> int:
    if run := shortcut(arguments):
        return run()
    from git_pmem.cli.group import run_command

    return run_command(arguments)
