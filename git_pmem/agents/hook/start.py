"""The start text, in the parts that a host can take."""

from collections.abc import Sequence
from functools import partial

from git_pmem.agents.hosts.host import HOOK_LIMIT, Host, units
from git_pmem.operations.lookup.start import start_text
from git_pmem.operations.setup.gaps import gaps_text
from git_pmem.store.snapshot import Snapshot

_CONTINUED = "## Memory, continued (part 2 of 2)\n"


def start_parts(
    snapshots: Sequence[Snapshot], host: Host, folder: str, max_bytes: int | None = None
) -> list[str]:
    """Return the start text in the parts that the host takes.

    Where it is too long, fewer entries are chosen, and the text is never cut.
    """
    rules = host.extra_rules(snapshots[0].layer.git.directory)
    build = partial(start_text, snapshots, folder, rules, gaps=gaps_text(snapshots[0]))
    text = build().text
    while max_bytes and (size := len(text.encode(errors="replace"))) > max_bytes:
        shorter = build(len(text) * max_bytes // size).text
        if len(shorter) >= len(text):
            break
        text = shorter
    if host.start_parts == 1:
        return [text]
    while True:
        first, second = _split(text)
        if units(second) <= HOOK_LIMIT:
            return [first, second]
        excess = (units(second) - HOOK_LIMIT + 1) // 2
        max_chars = min(len(text) - excess, host.start_parts * HOOK_LIMIT)
        text = build(max_chars).text


def _split(text: str) -> tuple[str, str]:
    room, lines = HOOK_LIMIT, text.splitlines(keepends=True)
    for index, line in enumerate(lines):
        if (room := room - units(line)) < 0:
            return "".join(lines[:index]), _CONTINUED + "".join(lines[index:])
    return text, ""
