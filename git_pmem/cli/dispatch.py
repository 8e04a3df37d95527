"""From arguments to an exit status. Every expected failure ends here."""

import io
import os
import sys

from git_pmem.cli import output
from git_pmem.errors import PmemError, UsageError


def dispatch(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        status = _run(arguments)
        sys.stdout.flush()
    except PmemError as error:
        output.message("error", error.message, error.hint)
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
    return status


def _run(arguments: list[str]) -> int:
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        from git_pmem.agents.hook import run_hook

        return run_hook(arguments[1:])
    if arguments in (["summary"], ["summary", "--json"]):
        from git_pmem.cli.summary import print_summary
        from git_pmem.store.snapshot import both_layers
        from git_pmem.store.workspace import Workspace

        return print_summary(both_layers(Workspace()), as_json="--json" in arguments)

    from git_pmem.cli.group import run_command

    return run_command(arguments)
