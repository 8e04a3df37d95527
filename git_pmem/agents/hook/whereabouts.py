"""Which memory is meant, once an agent has left the folder where its conversation began."""

import os

from git_pmem.agents.hook.conversation import is_known, resumed
from git_pmem.agents.hosts.event import Event
from git_pmem.repo.discovery import common_directory
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace, memory_root


def is_same_repository(one: str, other: str) -> bool:
    """Whether two roots are the same repository or worktrees of it."""
    return one == other or common_directory(one) == common_directory(other)


def home_checkout(here: str, began_in: str) -> str:
    """Return the checkout of the conversation's own project: the worktree, if it works in one."""
    if is_same_repository(here, began_in) or not os.path.isdir(began_in):
        return here
    return began_in


def root_for_tool(event: Event) -> str:
    """Where a call of our tool belongs, if that is not where the host started the server."""
    here = memory_root(os.path.realpath(event.directory))
    if event.arguments.get("cwd") or not here or not is_known(event.session):
        return ""
    with resumed(event.session) as state:
        home, began_there = state.root, bool(state.told.start)
    if here == home:
        return "" if began_there else here
    if is_same_repository(here, home) or not memory_root(home):
        return here
    ours, theirs = (Snapshot(Workspace(root).project) for root in (home, here))
    entry_id = str(event.arguments.get("id"))
    is_of_home = entry_id in ours.catalogue and entry_id not in theirs.catalogue
    if theirs.is_started and not is_of_home:
        return here
    return ""
