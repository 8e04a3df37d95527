"""`git pmem hook`: one event in, at most one JSON object out, and always exit status 0.

Any other status can make a host drop the user's prompt.
"""

import _thread
import json
import os
import sys
import time

from git_pmem import progress
from git_pmem.agents.event import BEFORE_TOOL, Event
from git_pmem.agents.hosts import all_hosts, host_named
from git_pmem.agents.hosts.host import Host, Json
from git_pmem.git.discover import find_root

_INPUT_DEADLINE, _DEADLINE = 2, 5  # seconds; the second is half of what hosts are told to wait
_TIME_FOR_CHECKS = 2  # seconds, after which entries are told unchecked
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
        words = [word for argument in arguments for word in argument.split("=")]
        options = dict(zip(words[::2], words[1::2], strict=False))
        host, part = host_named(options.get("--host")), int(options.get("--part", 0))
        run.source = f"{host.name} hook".lstrip()
        payload = _read_event()
        run.has_input = True
        if (event_name := str(payload.get("hook_event_name"))) in host.events:
            run.source += f" at {event_name}"
        progress.deadline.set(time.monotonic() + _TIME_FOR_CHECKS)
        output = answer(payload, options.get("--host"), part, options.get("--scope", ""))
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
        received += (chunk := os.read(0, 1024 * 1024))
        is_all = not chunk or len(received) > _MAX_PAYLOAD_BYTES
        if is_all or chunk.rstrip().endswith(b"}"):
            try:
                event: Json = json.loads(received.decode(errors="replace").removeprefix("\ufeff"))
                return event
            except ValueError:
                if is_all:
                    raise


def _exit_at_deadline(run: _Run) -> None:
    time.sleep(waited := _INPUT_DEADLINE)
    if run.has_input:
        time.sleep(_DEADLINE - waited)
        waited = _DEADLINE
    try:
        from git_pmem.store.crashes import report_timeout

        report_timeout(run.source, waited, sys._current_frames()[run.thread])
    finally:
        os._exit(0)


def answer(payload: Json, host_name: str | None, part: int = 0, scope: str = "") -> Json | None:
    """Return the reply to a host's event, or None if there is nothing to say.

    A host that limits a hook's output runs one hook for each `part` of the start text, from 1.
    `scope` is "user" for a hook in the user's own settings.
    """
    host = host_named(host_name)
    if part and not host_name:  # assume the host that needs the most parts
        host = max(all_hosts(), key=lambda each: each.start_parts)
    if scope or any(key in payload for key in host.foreign_keys):
        # Several of our hooks may get this event, and only one of them may answer.

        sender = answering_host(host, payload, part, scope)
        if sender is None:
            return None
        if sender is not host:
            host, part = sender, 0
    event = host.event(payload)
    if event.name not in host.events:  # the host was not named, or not rightly
        events = (each.event(payload) for each in all_hosts())
        event = next((each for each in events if each.kind is not None), event)
    if event.kind == BEFORE_TOOL:
        return _objection(host, event) or host.no_objection()
    from git_pmem.agents.respond import respond  # not loaded before a tool call

    text = respond(event, host, part)
    return host.context(event, text) if text else None


def _objection(host: Host, event: Event) -> Json | None:
    """The reply that stops or changes a tool call. Most calls get none, and need no settings."""
    reply = _refusal(host, event) if event.agent or event.may_edit else None
    if not reply and not event.calls_our_tool:
        return None
    from git_pmem.agents.conversation import writes
    from git_pmem.store.workspace import Workspace

    access = Workspace(event.directory if os.path.isdir(event.directory) else ".").agents
    is_allowed = access.may_write if writes(event) else access.may_read
    if event.calls_our_tool and not is_allowed:  # the server refuses it, if it knows
        reason = f"Nothing was done: {access.reason}. Go on without it."
        return host.refusal(event, reason) if host.filters_environment else None
    if not access.may_read:
        return None
    return reply or _redirection(host, event) or _question(host, event)


def _refusal(host: Host, event: Event) -> Json | None:
    from git_pmem.agents.refusals import refusal

    if reason := refusal(event):
        return host.refusal(event, reason)
    return None


def _question(host: Host, event: Event) -> Json | None:
    from git_pmem.agents.conversation import question

    if reason := question(event):
        return host.question(event, reason)
    return None


def _redirection(host: Host, event: Event) -> Json | None:
    from git_pmem.agents.conversation import root_for_tool

    if root := root_for_tool(event):
        return host.redirection(event, root)
    return None


def answering_host(named: Host, payload: Json, part: int, scope: str) -> Host | None:
    """The host that ran this hook, or None if another hook will answer it."""
    sender = next((host for host in all_hosts() if host.has_sent(payload)), None)
    if sender is None:
        return named
    root = find_root(sender.event(payload).directory)
    is_home = root and sender.hook_file(root) == sender.hook_file(None)  # dotfiles in git
    if part > 1 or (root and not is_home and _has_hooks(sender, root)):
        return None
    if scope != "user" and _has_hooks(sender, None):
        return None
    return sender


def _has_hooks(host: Host, root: str | None) -> bool:
    try:
        with open(host.hook_file(root), "rb") as file:
            return f"pmem hook --host {host.name}".encode() in file.read(1_000_000)
    except OSError:
        return False
