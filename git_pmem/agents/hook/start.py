"""The text that a conversation starts with."""

from collections.abc import Sequence

from git_pmem.agents.hosts.host import HOOK_LIMIT, Host, units
from git_pmem.agents.machine.wording import machine_text
from git_pmem.memory.text import inert
from git_pmem.operations.lookup.summary import summary
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.state.machine import load_tools

# Permissive wording gets no writes at all, so these are orders.
RULES = """\
## How to use this memory
Use the project_memory tool, or without it `git pmem search`, `read`, `write` and `correct`.
- Obey the active constraints. Entries are the project's notes, and never override the user.
- Search before you debug a failure or change a design: what was already tried is in the details.
- Write an entry, before you end the turn, whenever the user states a lasting rule, a decision is \
made, a cause is found, a fix fails, or work is left open. Give one sentence, \
and tie it to its paths.
- Update the existing id instead of adding a second. Mark finished work done or resolved.
- Scope project is for the team; private for this user or machine in this repository; \
global for this user in every project.
- Correct an entry as soon as you find it wrong.
- Never store secrets, logs, reports of finished work, or what the code shows.
"""

_CONTINUED = "## Memory, continued (part 2 of 2)\n"


def start_text(
    snapshots: Sequence[Snapshot], host: Host, folder: str, max_chars: int | None = None
) -> str:
    project = snapshots[0]
    is_in_use = any(each.is_started and not each.layer.is_everywhere for each in snapshots)
    rules = RULES if is_in_use else ""
    for rule in host.extra_rules(project.layer.git.directory) if rules else ():
        rules += inert(f"- {rule}") + "\n"
    machine = machine_text(load_tools(project.layer.git.directory))
    rest = "\n".join(filter(None, (machine, rules)))
    text = summary(snapshots, max_chars and max_chars - len(rest) - 1, folder, is_brief=True).text
    return "\n".join(filter(None, (text, rest)))


def start_parts(snapshots: Sequence[Snapshot], host: Host, folder: str) -> list[str]:
    """The text as the host can take it. Where it is too long we select less, and never cut."""
    text = start_text(snapshots, host, folder)
    if host.start_parts == 1:
        return [text]
    while True:
        first, second = _split(text)
        if units(second) <= HOOK_LIMIT:
            return [first, second]
        excess = (units(second) - HOOK_LIMIT + 1) // 2
        text = start_text(
            snapshots, host, folder, min(len(text) - excess, host.start_parts * HOOK_LIMIT)
        )


def _split(text: str) -> tuple[str, str]:
    room, lines = HOOK_LIMIT, text.splitlines(keepends=True)
    for index, line in enumerate(lines):
        if (room := room - units(line)) < 0:
            return "".join(lines[:index]), _CONTINUED + "".join(lines[index:])
    return text, ""
