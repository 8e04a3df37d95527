"""Keeps what a walk through history found, since the web page asks again at every visit."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar, TypeVarTuple

from git_pmem.repo.history import is_shallow
from git_pmem.store.workspace import Workspace

_Arguments = TypeVarTuple("_Arguments")
_Found = TypeVar("_Found")


def remembered(
    walk: Callable[[Workspace, *_Arguments], _Found],
) -> Callable[[Workspace, *_Arguments], _Found]:
    """For a walk that is given its tip. What lies behind one changes only in a shallow clone."""

    @lru_cache(4)
    def by_root(root: str, *arguments: *_Arguments) -> _Found:
        return walk(Workspace(root), *arguments)

    def ask(workspace: Workspace, *arguments: *_Arguments) -> _Found:
        if is_shallow(workspace.git):
            return walk(workspace, *arguments)
        return by_root(workspace.root, *arguments)

    return ask
