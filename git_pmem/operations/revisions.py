"""The project's memory as a commit has it."""

from collections.abc import Iterator
from contextlib import contextmanager

from git_pmem.errors import PmemError
from git_pmem.repo.history import is_shallow, merge_bases
from git_pmem.repo.objects import open_objects, require_commit
from git_pmem.repo.program import Git
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace


@contextmanager
def project_at(workspace: Workspace, revision: str) -> Iterator[Snapshot]:
    commit = require_commit(workspace.git_here, revision)
    with open_objects(workspace.git_here) as objects:
        yield Snapshot(workspace.project, objects.files(commit))


def common_ancestors(git: Git, one: str, other: str) -> list[str]:
    """Empty for unrelated histories."""
    ancestors = merge_bases(git, one, other)
    if not ancestors and is_shallow(git):
        raise PmemError(
            "this clone is too shallow to hold the point where the branches part",
            "run `git fetch --unshallow`, or in CI check out with a depth of 0",
        )
    return ancestors
