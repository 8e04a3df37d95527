"""Several paths that were given as one, joined by commas or spaces."""

import os
import re
from collections.abc import Iterable

from git_pmem.memory.paths import MAX_PATH_CHARS, is_glob, plain_path
from git_pmem.store.workspace import Workspace

_COMMAS, _SPACES = ",，、;", " "


def paths_from_root(workspace: Workspace, typed: Iterable[str]) -> list[str]:
    """Each path as it is stored, with a list taken apart."""
    paths = list(typed)
    for separators in (_COMMAS, _SPACES):
        paths = [part for path in paths for part in _parts(workspace, path, separators)]
    return list(map(workspace.path_from_root, paths))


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
