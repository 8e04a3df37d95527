"""The writes of our tool that a person should approve, although the tool itself is approved."""

import os

from git_pmem.agents.hook.conversation import Conversation, is_known, resumed
from git_pmem.agents.hook.whereabouts import is_same_repository
from git_pmem.agents.hosts.event import Event, real_path
from git_pmem.memory.text import escape
from git_pmem.repo.discovery import find_root

_READING_ACTIONS = ("read", "get", "list", "search", "find", "audit", "page_read")
_KEPT_FOLDERS = 100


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


def writes(event: Event) -> bool:
    """Whether a call of our tool may change a memory."""
    given = _given(event)
    action = given.get("action", "").strip().lower()
    if action == "note":  # without a text it lists them
        return not given.keys() <= {"action", "cwd", "scope", "offset"}
    return action not in _READING_ACTIONS


def _chosen_folder(event: Event) -> str:
    """The `cwd` of a call that may change a project's memory."""
    given = _given(event)
    scope = given.get("scope", given.get("layer", "")).strip().lower()
    if not writes(event) or scope == "global":
        return ""
    return os.path.expanduser(given.get("cwd", ""))


def _given(event: Event) -> dict[str, str]:
    """A call's arguments, in any spelling that the tool takes."""
    given = {}
    for key, value in event.arguments.items():
        if isinstance(value, list) and len(value) == 1:
            value = value[0]
        if value not in (None, "", [], {}) and value is not False:
            given[key.strip().lower()] = str(value)
    return given
