"""A host's event in, its reply out. One process may answer any number of them."""

import os

from git_pmem import progress
from git_pmem.agents import PLUGIN_SCOPE
from git_pmem.agents.event import BEFORE_TOOL, Event
from git_pmem.agents.hosts import all_hosts, host_named
from git_pmem.agents.hosts.host import Host, Json
from git_pmem.entry.layout import FOLDER
from git_pmem.git.discover import find_root

_TIME_FOR_CHECKS = 2  # seconds, after which entries are told unchecked
_MAX_SEARCHED_FILES = 10_000


def answer(
    payload: Json, host_name: str | None, part: int = 0, scope: str = "", folder: str = os.sep
) -> Json | None:
    """Return the reply to a host's event, or None if there is nothing to say.

    A host that limits a hook's output runs one hook for each `part` of the start text, from 1.
    `scope` is "user" for a hook in the user's own settings, and "plugin" for a plugin's. `folder`
    is where the host ran the hook, which stands in if the event names none.
    """
    host = host_named(host_name)
    if part and not host_name:  # assume the host that needs the most parts
        host = max(all_hosts(), key=lambda each: each.start_parts)
    if scope or any(key in payload for key in host.foreign_keys):
        # Several of our hooks may get this event, and only one of them may answer.
        sender = _answering_host(host, payload, part, scope, folder)
        if sender is None:
            return _silence(payload)
        if sender is not host:
            host, part = sender, 0
    event = _event(host, payload)
    event.directory = os.path.join(folder, event.directory)

    with progress.limited(seconds=_TIME_FOR_CHECKS, searched_files=_MAX_SEARCHED_FILES):
        if event.kind == BEFORE_TOOL:
            # Claimed only once it is ready, so that a hook that fails or is late silences no other.
            objection = _objection(host, event, folder)
            if objection and _claim(host, event, part, scope):
                return objection
            return host.no_objection()
        if not _claim(host, event, part, scope):
            return None
        from git_pmem.agents.respond import respond  # not loaded before a tool call

        text = respond(event, host, part)
    return host.context(event, text) if text else None


def _claim(host: Host, event: Event, part: int, scope: str) -> bool:
    if not host.plugin:
        return True
    from git_pmem.agents.claims import claim

    return claim(event, part, is_plugin=scope == PLUGIN_SCOPE)


def _answering_host(named: Host, payload: Json, part: int, scope: str, folder: str) -> Host | None:
    """The host that ran this hook, or None if another hook will answer it."""
    for sender in all_hosts():
        if sender.has_sent(payload):
            break
    else:
        return named
    root = find_root(os.path.join(folder, sender.event(payload).directory))
    is_home = root and sender.hook_file(root) == sender.hook_file(None)  # dotfiles in git
    if part > 1 or (root and not is_home and _has_hooks(sender, root)):
        return None
    if scope != "user" and _has_hooks(sender, None):
        return None
    return sender


def _silence(payload: Json) -> Json | None:
    """The reply of a hook that leaves an event to another. A host may block a call on none."""
    for sender in all_hosts():
        if sender.has_sent(payload) and sender.event(payload).kind == BEFORE_TOOL:
            return sender.no_objection()
    return None


def _has_hooks(host: Host, root: str | None) -> bool:
    try:
        with open(host.hook_file(root), "rb") as file:
            return f"pmem hook --host {host.name}".encode() in file.read(1_000_000)
    except OSError:
        return False


def _event(host: Host, payload: Json) -> Event:
    event = host.event(payload)
    if event.name not in host.events:  # the host was not named, or not rightly
        for other in all_hosts():
            theirs = other.event(payload)
            if theirs.kind is not None:
                return theirs
    return event


def _objection(host: Host, event: Event, folder: str) -> Json | None:
    """The reply that stops or changes a tool call. Most calls get none, and need no settings."""
    reason = ""
    if event.agent or event.may_edit or event.runs_command:
        from git_pmem.agents.refusals import refusal

        reason = refusal(event)
    may_weaken = _may_change_memory(event)
    if not reason and not event.calls_our_tool and not may_weaken:
        return None
    from git_pmem.agents import consent
    from git_pmem.store.workspace import Workspace

    access = Workspace(event.directory if os.path.isdir(event.directory) else folder).agents
    is_allowed = access.may_write if event.call.writes else access.may_read
    if event.calls_our_tool and not is_allowed:  # the server refuses it, if it knows
        reason = f"Nothing was done: {access.reason}. Go on without it."
        return host.refusal(event, reason) if host.filters_environment else None
    if not access.may_read:
        return None

    reply = host.refusal(event, reason) if reason else None
    if not reply:
        root = consent.root_for_tool(event)
        if root and may_weaken and _weakening(host, event, ""):
            return Host.redirection(host, event, root)  # a call that the host changes is not asked
        reply = host.redirection(event, root) if root else None
    if not reply:
        question = consent.question(event) if event.calls_our_tool else ""
        reply = _weakening(host, event, question) if may_weaken else None
        if question and not reply:
            reply = host.question(event, question)
    return reply


def _may_change_memory(event: Event) -> bool:
    """A quick look, which spares most calls the loading of the memory."""
    if event.calls_our_tool:
        return event.call.writes
    if event.command and not event.may_edit:
        return "pmem" in event.command or FOLDER in event.command + event.tool_directory
    return any(FOLDER in path for path in event.changed_paths())


def _weakening(host: Host, event: Event, other_question: str) -> Json | None:
    """Have a person approve the loss of a constraint. If nobody can be asked, a ban stays."""
    from git_pmem.agents import weakening

    losses = weakening.losses(event)
    if not losses:
        return None
    text = weakening.described(losses)
    reply = host.question(event, f"{text}\n{other_question}".strip())
    if (reply and host.always_asks) or not any(loss.lifts_ban for loss in losses):
        return reply
    advice = "Nothing was done: only a person lifts a ban. Ask the user to make this change."
    return host.refusal(event, f"{text}\n{advice}")
