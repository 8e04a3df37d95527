"""Paths as they are stored: one to a detail, from the repository's root."""

import os
import re
from collections.abc import Collection, Iterable

from git_pmem.memory.draft import Draft, path_in
from git_pmem.memory.entry import Entry
from git_pmem.memory.paths import MAX_PATH_CHARS, fixed_part, is_glob, leaves_repository, plain_path
from git_pmem.store.workspace import Workspace

_COMMAS, _SPACES = ",，、;", " "


def with_stored_paths(draft: Draft, root: str) -> Draft:
    """Return the draft with each `path` as it is stored, by whichever way it came in."""
    if not any(map(path_in, (*(draft.details or ()), *draft.add_details))):
        return draft
    workspace = Workspace(draft.folder or root)
    details = draft.details and _stored(workspace, draft.details, draft.typed_paths)
    added = _stored(workspace, draft.add_details, draft.typed_paths)
    return draft._replace(details=details, add_details=added)


def entry_with_stored_paths(entry: Entry, root: str) -> Entry:
    """The same for an entry that comes in whole, as by an import."""
    if not any(map(path_in, entry.details)):
        return entry
    return entry._replace(details=_stored(Workspace(root), entry.details))


def _stored(
    workspace: Workspace, details: Iterable[str], from_folder: Collection[str] = ()
) -> tuple[str, ...]:
    result = []
    for detail in details:
        if (typed := path_in(detail)) is None:
            result.append(detail)
            continue
        for path in _split(workspace, typed):
            if detail in from_folder or not _starts_at_root(workspace, path):
                path = workspace.path_from_root(path.strip("`\"'"))
            result.append(f"path: {path}")
    return tuple(result)


def _starts_at_root(workspace: Workspace, typed: str) -> bool:
    """Whether a detail is in its stored form, as when it was read and is written back."""
    path = plain_path(plain_path(typed).removeprefix("!"))
    if leaves_repository(path) or "//" in path or "/./" in path:
        return False
    start = fixed_part(path)
    is_at_root = os.path.lexists(os.path.join(workspace.root, start))
    return is_at_root or not _exists(workspace, start)


def _split(workspace: Workspace, typed: str) -> list[str]:
    """Take apart several paths that were given as one, joined by commas or spaces."""
    paths = [typed]
    for separators in (_COMMAS, _SPACES):
        paths = [part for path in paths for part in _parts(workspace, path, separators)]
    return paths


def _parts(workspace: Workspace, typed: str, separators: str) -> list[str]:
    """Split a typed value into several paths.

    It stays whole if a file or folder has that name, or if a part does not read as a path.
    """
    if len(typed) > MAX_PATH_CHARS or "\0" in typed:
        return [typed]
    parts = _split_outside_brackets(typed, separators)
    if len(parts) < 2:
        return [typed]
    path = plain_path(typed).removeprefix("!")
    start = re.match(f"[^{separators}]*[{separators}][^/]*", path)  # up to the first joined name
    if start and _exists(workspace, start[0]):
        return [typed]
    for part in parts:
        name = plain_path(part).removeprefix("!")
        is_named_like_one = is_glob(name) or re.search(r"\.[A-Za-z]\w*$", name)
        is_in_folder = separators == _COMMAS and "/" in part
        if not (is_named_like_one or is_in_folder or _exists(workspace, name)):
            return [typed]
    return parts


def _split_outside_brackets(text: str, separators: str) -> list[str]:
    parts, depth = [""], 0
    for character in text:
        if character in "{[":
            depth += 1
        elif character in "}]":
            depth -= 1
        if character in separators and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


def _exists(workspace: Workspace, name: str) -> bool:
    folders = (workspace.directory, workspace.root)
    return any(os.path.lexists(os.path.join(folder, name)) for folder in folders)
