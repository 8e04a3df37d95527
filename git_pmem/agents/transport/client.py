"""`git pmem hook`: one event in, at most one JSON object out, and always exit status 0.

Any other status can make a host drop the user's prompt. All that belongs to the process is here:
its streams, its folder, and the watchdog that ends it.
"""

import _thread
import json
import os
import sys
import time
from contextlib import suppress

from git_pmem.agents.hosts import host_named
from git_pmem.agents.hosts.host import Host, Json
from git_pmem.agents.main import answer
from git_pmem.agents.transport.relay import MAX_EVENT_BYTES, Relay, expects_event

_INPUT_DEADLINE, _DEADLINE = 2, 5  # seconds; the second is half of what hosts are told to wait


class _Run:
    """How far this process has got, for the report of a failure."""

    def __init__(self) -> None:
        self.source = "hook"
        self.has_input = False
        self.thread = _thread.get_ident()  # `threading` is slow to import


def run_hook(relay: Relay) -> int:
    """Answer in this process, going on from where the try of a server ended."""
    if not expects_event():
        return 0
    run = _Run()
    _thread.start_new_thread(_exit_at_deadline, (run,))
    try:
        options = relay.options
        host, part = host_named(options.get("--host")), int(options.get("--part", 0))
        run.source = source_of(host, {})
        payload = _read_event(relay.received)
        run.has_input = True
        run.source = source_of(host, payload)
        scope = options.get("--scope", "")
        question = payload, options.get("--host"), part, scope, _current_folder()
        if relay.hung_server:
            from git_pmem.agents.conversation import break_locks_of

            break_locks_of(relay.hung_server)
        if relay.printed is None:
            sys.stdout.buffer.write(encoded(answer(*question)))
            sys.stdout.buffer.flush()
        else:
            from git_pmem.store.delivery import LeftToHook, awaiting

            with suppress(LeftToHook), awaiting() as delivery:
                if encoded(answer(*question)) == relay.printed:  # or it was recorded after all
                    delivery.confirm()
    except Exception as error:
        report_failure(run.source, error)
    return 0


def source_of(host: Host, payload: Json) -> str:
    """What the report of a failure calls this hook. It quotes nothing unknown from the event."""
    source, event_name = f"{host.name} hook".lstrip(), str(payload.get("hook_event_name"))
    return f"{source} at {event_name}" if event_name in host.events else source


def report_failure(source: str, error: Exception) -> None:
    from git_pmem.store.crashes import report_hook_error

    report_hook_error(source, error)
    print(f"warning: git pmem hook failed: {type(error).__name__}", file=sys.stderr)


def decoded(received: bytes | bytearray) -> Json:
    event: Json = json.loads(received.decode(errors="replace").removeprefix("\ufeff"))
    return event


def encoded(output: Json | None) -> bytes:
    if output is None:
        return b""
    # PowerShell may decode what passes through it in another code page.
    reply = json.dumps(output, ensure_ascii=os.name == "nt") + "\n"
    return reply.encode(errors="backslashreplace")


def _read_event(begun: bytes) -> Json:
    """Read the event from stdin, and return as soon as it is complete.

    Not every host closes stdin.
    """
    received = bytearray()
    while True:
        chunk, begun = begun or os.read(0, 1024 * 1024), b""
        received += chunk
        is_all = not chunk or len(received) > MAX_EVENT_BYTES
        if is_all or chunk.rstrip().endswith(b"}"):
            try:
                return decoded(received)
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
