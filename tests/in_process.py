"""Running `git pmem` inside the test's own process, which spares the start of Python.

Git itself still runs for real. So does every command where the process is what matters.
"""

import contextlib
import contextvars
import io
import os
import subprocess
import sys
import tempfile
import threading
from unittest import mock

from git_pmem import __main__ as program

# Servers, and what git or a shell answers in our place.
_OWN_PROCESS = {"mcp", "web", "complete", "--help"}


def can_run(arguments, env, options):
    """A test that sets the environment or the process's limits asks for a real process."""
    if env is not None or options or _OWN_PROCESS.intersection(arguments[:1]):
        return False
    if "-h" in arguments:  # click keeps the first help option that it makes for a command
        return False
    # The current folder and the streams belong to the whole process.
    return threading.current_thread() is threading.main_thread()


def run(arguments, folder, stdin):
    with contextlib.ExitStack() as stack:
        files = [stack.enter_context(tempfile.TemporaryFile()) for _ in range(3)]
        files[0].write(stdin)
        files[0].seek(0)
        streams = [io.TextIOWrapper(file, encoding="utf-8", write_through=True) for file in files]
        stack.enter_context(contextlib.chdir(folder))
        stack.enter_context(mock.patch.dict(os.environ))
        stack.enter_context(
            mock.patch.multiple(sys, stdin=streams[0], stdout=streams[1], stderr=streams[2])
        )
        stack.enter_context(_as_standard_input(files[0]))
        # At its deadline the hook would end the tests' own process.
        stack.enter_context(mock.patch("git_pmem.agents.transport.client._exit_at_deadline"))
        status = contextvars.copy_context().run(program._run, arguments)
        for file in files:
            file.seek(0)
        return subprocess.CompletedProcess(arguments, status, files[1].read(), files[2].read())


@contextlib.contextmanager
def _as_standard_input(file):
    earlier = os.dup(0)
    os.dup2(file.fileno(), 0)
    try:
        yield
    finally:
        os.dup2(earlier, 0)
        os.close(earlier)
