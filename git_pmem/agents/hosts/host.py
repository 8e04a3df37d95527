"""What most hosts do. A host's own module overrides where it differs."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from git_pmem.agents.event import AFTER_TOOL, BEFORE_TOOL, PROMPT, START, STOP, Event

# A hook must not wait for what set-up needs, so hosts import that inside `wiring`.
if TYPE_CHECKING:
    from pathlib import Path

    from git_pmem.agents.wire import Wiring

HOOK_LIMIT = 10_000  # in UTF-16 units: the least that a host takes from one hook without cutting

Json = dict[str, Any]


class Host:
    name = ""
    events: Mapping[str, int] = {
        "SessionStart": START,
        "SubagentStart": START,
        "UserPromptSubmit": PROMPT,
        "PreToolUse": BEFORE_TOOL,
        "PostToolUse": AFTER_TOOL,
        "PostToolUseFailure": AFTER_TOOL,
        "Stop": STOP,
    }
    session_variable = ""  # by which the commands that an agent runs know their conversation
    start_parts = 1  # with more, the start text is split among that many hooks
    may_omit_start = False  # then the start text comes with the first event that it does send
    digest_chars = 0  # of the summary, to serve as the MCP server's instructions
    needs_server = True
    filters_environment = False  # so that its server may lack a variable that its hooks have
    plugin = ""  # the name of our plugin for it, whose hooks may run beside those in its settings
    approves_tool = False  # whether our settings let the tool run without asking
    foreign_keys: tuple[str, ...] = ()  # in a payload, they hint that another host ran our hook
    own_traffic = ""  # a pattern for what it sends as a prompt, and no person typed
    always_asks = True  # whether a `question` reaches a person, for any tool and in any version
    added_arguments: tuple[str, ...] = ()  # which it puts into every tool's calls

    def wiring(self, root: "Path | None") -> "Wiring":
        """Return the edits that set this host up, for the repository at `root` or with None for the
        user.
        """
        raise NotImplementedError

    def has_plugin(self, root: "Path") -> bool:
        """Whether its settings enable our plugin in this repository."""
        return False

    def has_sent(self, payload: Json) -> bool:
        """For a host that also runs another's hooks: whether this payload is its own."""
        return False

    def hook_file(self, root: str | None) -> str:
        """Return the file with this host's own hooks, in a repository or with None for the user."""
        raise NotImplementedError

    def event(self, payload: Json) -> Event:
        return Event(payload, self.events.get(str(payload.get("hook_event_name"))))

    def asked(self, event: Event) -> str:
        """The person's part of a prompt."""
        if self.own_traffic:
            return re.sub(self.own_traffic, "", event.prompt)
        return event.prompt

    def is_unattended(self, event: Event) -> bool:
        """Whether the host shows that no person follows the conversation."""
        return False

    def extra_rules(self, root: str) -> list[str]:
        return []

    def context(self, event: Event, text: str) -> Json:
        """The reply that gives the model `text`. Some hosts drop one with a key too many."""
        if event.kind == STOP:
            return {"decision": "block", "reason": text}
        return specific(event, additionalContext=text)

    def refusal(self, event: Event, reason: str) -> Json:
        return specific(event, permissionDecision="deny", permissionDecisionReason=reason)

    def question(self, event: Event, reason: str) -> Json | None:
        """The reply that has a person approve a call. None where the host has no such reply."""
        return specific(event, permissionDecision="ask", permissionDecisionReason=reason)

    def no_objection(self) -> Json | None:
        """The reply that leaves a call to the host's own rules. It must never approve."""
        return None

    def max_bytes(self, event: Event) -> int | None:
        """Return the limit on the text for this event, if the host counts in UTF-8 bytes."""
        return None

    def redirection(self, event: Event, root: str) -> Json:
        """The reply that has a call of our tool run in `root`."""
        return self.refusal(event, f"Nothing was done. Call the tool again with this cwd: {root}")


def specific(event: Event, **fields: object) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event.name, **fields}}


def tagged(*names: str) -> str:
    """A pattern for an element of one of these names that starts a line."""
    return rf"(?ms)^[ \t]*<({'|'.join(names)})\b.*?(?:</\1>|\Z)"


def units(text: str) -> int:
    return len(text.encode("utf-16", "replace")) // 2 - 1  # less the byte order mark
