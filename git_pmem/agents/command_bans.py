"""The shell commands that constraints forbid. This prevents accidents, and is no sandbox."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from git_pmem.agents import shell
from git_pmem.entry.entry import Entry
from git_pmem.entry.paths import scope_of
from git_pmem.rules.bans import command_fault


class BannedCommand(NamedTuple):
    constraint: Entry
    ban: str


def banned_command(
    constraints: Sequence[Entry], script: str, directory: str, root: str
) -> BannedCommand | None:
    """Find the first ban that a script breaks when it starts in `directory`."""
    bans = []
    for entry in constraints:
        for value in entry.values("forbid-command"):
            ban = value.strip("`")
            if command_fault(ban):  # it bans nothing, and `check` names it
                continue
            for _, words in shell.programs(ban, root):
                bans.append((BannedCommand(entry, ban), words))
                break
    if not bans:
        return None
    for folder, command in shell.programs(script, directory):
        for found, words in bans:
            if _matches(words, command) and _holds_in(found.constraint, folder, root):
                return found
    return None


def _matches(ban: list[str], command: list[str]) -> bool:
    """Whether the program is the same, and the arguments hold the ban's other words in order."""
    remaining = iter(command[1:])
    return ban[0] == command[0] and all(word in remaining for word in ban[1:])


def _holds_in(constraint: Entry, folder: str, root: str) -> bool:
    if not constraint.values("path"):
        return True
    # Paths cover files, so ask about one in that folder. Then `web/**` holds in `web` too.
    file = os.path.join(os.path.realpath(folder), "-")
    start = os.path.join(os.path.realpath(root), "")
    if not file.startswith(start):
        return False
    return scope_of(constraint)(file.removeprefix(start).replace(os.sep, "/"))
