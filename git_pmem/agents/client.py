"""`git pmem hook`: one event in, at most one JSON object out, and always exit status 0.

Any other status can make a host drop the user's prompt. All that belongs to the process is here:
its streams, its folder, and the watchdog that ends it.
"""

import _thread
import json
import os
import sys
import time

from git_pmem.agents.hosts import host_named
from git_pmem.agents.hosts.host import Json
from git_pmem.agents.main import answer

_INPUT_DEADLINE, _DEADLINE = 2, 5  # seconds; the second is half of what hosts are told to wait
_MAX_PAYLOAD_BYTES = 16 * 1024 * 1024


class _Run:
    """How far this process has got, for the report of a failure."""

    def __init__(self) -> None:
        self.source = "hook"
        self.has_input = False
        self.thread = _thread.get_ident()  # `threading` is slow to import


def run_hook(arguments: list[str]) -> int:
    if "PMEM_SUMMARIZING" in os.environ or sys.stdin is None or sys.stdin.isatty():
        return 0
    run = _Run()
    _thread.start_new_thread(_exit_at_deadline, (run,))
    try:
        words = []
        for argument in arguments:
            words += argument.split("=")
        options = dict(zip(words[::2], words[1::2], strict=False))
        host, part = host_named(options.get("--host")), int(options.get("--part", 0))
        run.source = f"{host.name} hook".lstrip()
        payload = _read_event()
        run.has_input = True
        event_name = str(payload.get("hook_event_name"))
        if event_name in host.events:
            run.source += f" at {event_name}"
        scope = options.get("--scope", "")
        output = answer(payload, options.get("--host"), part, scope, _current_folder())
        if output is not None:
            # PowerShell may decode what passes through it in another code page.
            reply = json.dumps(output, ensure_ascii=os.name == "nt") + "\n"
            sys.stdout.buffer.write(reply.encode(errors="backslashreplace"))
            sys.stdout.buffer.flush()
    except Exception as error:
        from git_pmem.store.crashes import report_hook_error

        report_hook_error(run.source, error)
        print(f"warning: git pmem hook failed: {type(error).__name__}", file=sys.stderr)
    return 0


def _read_event() -> Json:
    """Read the event from stdin, and return as soon as it is complete.

    Not every host closes stdin.
    """
    received = bytearray()
    while True:
        chunk = os.read(0, 1024 * 1024)
        received += chunk
        is_all = not chunk or len(received) > _MAX_PAYLOAD_BYTES
        if is_all or chunk.rstrip().endswith(b"}"):
            try:
                event: Json = json.loads(received.decode(errors="replace").removeprefix("\ufeff"))
                return event
            except ValueError:
                if is_all:
                    raise


def _current_folder() -> str:
    try:
        return os.getcwd()
    except OSError:  # it was deleted, which does not matter to an event that names its own
        return os.sep


def _exit_at_deadline(run: _Run) -> None:
    waited = _INPUT_DEADLINE
    time.sleep(waited)
    if run.has_input:
        time.sleep(_DEADLINE - waited)
        waited = _DEADLINE
    try:
        from git_pmem.store.crashes import report_timeout

        report_timeout(run.source, waited, sys._current_frames()[run.thread])
    finally:
        os._exit(0)
