"""The project's memory as a commit has it, and what all walks through history share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TypeVar, TypeVarTuple

from git_pmem.errors import PmemError
from git_pmem.repo.history import is_shallow, merge_bases
from git_pmem.repo.objects import open_objects, require_commit
from git_pmem.repo.program import Git
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

_Arguments = TypeVarTuple("_Arguments")
_Found = TypeVar("_Found")


@contextmanager
def project_at(workspace: Workspace, revision: str) -> Iterator[Snapshot]:
    commit = require_commit(workspace.git_here, revision)
    with open_objects(workspace.git_here) as objects:
        yield Snapshot(workspace.project, objects.files(commit))


def common_ancestors(git: Git, one: str, other: str) -> list[str]:
    """Return the merge bases of two commits. Unrelated histories have none."""
    ancestors = merge_bases(git, one, other)
    if not ancestors and is_shallow(git):
        raise PmemError(
            "this clone is too shallow to hold the point where the branches part",
            "run `git fetch --unshallow`, or in CI check out with a depth of 0",
        )
    return ancestors


def cached_by_tip(
    walk: Callable[[Workspace, *_Arguments], _Found],
) -> Callable[[Workspace, *_Arguments], _Found]:
    """Keeps what a walk found, since the web page asks again at every visit.

    What lies behind a tip changes only in a shallow clone.
    """

    @lru_cache(4)
    def by_root(root: str, *arguments: *_Arguments) -> _Found:
        return walk(Workspace(root), *arguments)

    def ask(workspace: Workspace, *arguments: *_Arguments) -> _Found:
        if is_shallow(workspace.git):
            return walk(workspace, *arguments)
        return by_root(workspace.root, *arguments)

    return ask
