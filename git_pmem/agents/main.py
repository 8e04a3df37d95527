"""A host's event in, its reply out. One process may answer any number of them."""

import os

from git_pmem import progress
from git_pmem.agents import PLUGIN_SCOPE
from git_pmem.agents.event import BEFORE_TOOL, Event
from git_pmem.agents.hosts import all_hosts, host_named
from git_pmem.agents.hosts.host import Host, Json
from git_pmem.agents.objection import objection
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
            reply = objection(host, event, folder)
            if reply and _claim(host, event, part, scope):
                return reply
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
