"""Which project a call of our tool belongs to, and whether the user is asked before it writes."""

import os

from git_pmem.agents.conversation import Conversation, is_known, is_same_repository, resumed
from git_pmem.agents.event import Event, real_path
from git_pmem.entry.text import escape
from git_pmem.git.discover import find_root
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace, memory_root

_KEPT_FOLDERS = 100


def root_for_tool(event: Event) -> str:
    """Where a call of our tool belongs, if that is not where the host started the server."""
    here = memory_root(os.path.realpath(event.directory))
    if event.call.peek("cwd") or not here or not is_known(event.session):
        return ""
    with resumed(event.session) as state:
        home, began_there = state.root, bool(state.told.start)
    if here == home:
        return "" if began_there else here
    if is_same_repository(here, home) or not memory_root(home):
        return here
    ours, theirs = Snapshot(Workspace(home).project), Snapshot(Workspace(here).project)
    entry_id = event.call.peek("id")
    is_of_home = entry_id in ours.catalogue and entry_id not in theirs.catalogue
    if theirs.is_started and not is_of_home:
        return here
    return ""


def question(event: Event) -> str:
    """What to ask before a write to a folder that the conversation has not worked in."""
    if not _chosen_folder(event):
        return ""
    here = _project_of(real_path(event.directory, "."))
    began_in, worked_in = here, [here]
    if is_known(event.session):
        for agent in dict.fromkeys([event.agent, ""]):
            with resumed(event.session, agent) as state:
                began_in = state.root or began_in
                worked_in += state.worked_in
    # A relative path starts where the host started the server, which may be either of these.
    for start in (event.directory, began_in):
        target = _written_project(event, start)
        if not target or os.path.join(target, "").startswith(os.path.join(began_in, "")):
            continue
        if not any(is_same_repository(target, folder) for folder in [began_in, *worked_in]):
            return escape(
                f"This changes the memory in {target}, where this conversation has not worked."
            )
    return ""


def note_work(state: Conversation, event: Event) -> None:
    """Record the projects that an event shows work in. A write that ran was approved."""
    folders = [real_path(event.directory, ".")]
    if not event.calls_our_tool:
        folders += filter(None, map(find_root, event.touched_files()))
    elif not event.has_failed:
        folders.append(_written_project(event, event.directory))
    projects = map(_project_of, filter(None, folders))
    state.worked_in = list(dict.fromkeys([*projects, *state.worked_in]))[:_KEPT_FOLDERS]


def _written_project(event: Event, start: str) -> str:
    folder = real_path(start, _chosen_folder(event))
    if not os.path.isdir(folder):  # the tool refuses that
        return ""
    return _project_of(folder)


def _project_of(folder: str) -> str:
    return find_root(folder) or folder


def _chosen_folder(event: Event) -> str:
    """The `cwd` of a call that may change a project's memory."""
    call = event.call
    if not call.writes or call.peek("scope").strip().lower() == "global":
        return ""
    return os.path.expanduser(call.peek("cwd"))
