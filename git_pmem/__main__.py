"""The entry point. Start-up is nearly our whole cost, so what agents wait for skips click."""

import gc
import os
import sys


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":
        # Arguments and file names are UTF-8 whatever the locale, and only a restart changes that.
        restart = [sys.executable, "-X", "utf8", "-P", "-m", "git_pmem", *sys.argv[1:]]
        os.execv(sys.executable, restart)

    gc.set_threshold(500_000)  # or it would run many times during the imports alone
    status = _run(sys.argv[1:], may_fork=True)
    sys.stderr.flush()
    os._exit(status)  # all is written and closed; tearing down modules would only add to the wait


def _run(arguments: list[str], may_fork: bool = False) -> int:
    if arguments[:1] == ["hook"] and not {"-h", "--help"}.intersection(arguments):
        from git_pmem.agents.transport.relay import Relay

        relay = Relay(arguments[1:])
        if relay.is_answered():
            return 0
        if may_fork:
            _start_library_scan()
        from git_pmem.agents.transport.client import run_hook

        return run_hook(relay)
    # A server's first request comes too late to use the scan, and a commit is read from the index.
    if may_fork and arguments[:1] != ["mcp"] and arguments != ["check", "--hook"]:
        _start_library_scan()
    from git_pmem.cli.dispatch import dispatch

    return dispatch(arguments)


def _start_library_scan() -> None:
    """Start a child process that scans the library's files while this one loads its modules."""
    from contextlib import suppress

    from git_pmem.git.discover import find_root
    from git_pmem.store.stamps import begin_stamps

    with suppress(OSError):  # the command will say what is wrong
        if root := find_root(os.getcwd()):
            # Spelled out, since `layout` is slower to load. Every write changes `.local`.
            begin_stamps(os.path.join(root, ".ai"), "library", witness=".local")


if __name__ == "__main__":
    main()
