"""The reply before a tool call: a refusal, a question for the user, another folder, or none.

Every tool call waits for this, so each reason is loaded only if the call may give it.
"""

import os

from git_pmem.agents.event import Event
from git_pmem.agents.hosts.host import Host, Json
from git_pmem.entry.layout import FOLDER


def objection(host: Host, event: Event, folder: str) -> Json | None:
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
