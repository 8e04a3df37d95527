"""The rebase or cherry-pick that is under way."""

import os
from contextlib import suppress
from typing import NamedTuple

from git_pmem.repo.discovery import git_directory
from git_pmem.repo.history import merge_bases
from git_pmem.repo.objects import find_commit
from git_pmem.repo.program import Git


class Replay(NamedTuple):
    """What changed from `base` to `tip` is applied to `onto`."""

    base: str | None
    tip: str
    onto: str


def current_replay(git: Git) -> Replay | None:
    tip, onto = _ends_of_rebase(git)
    if tip and onto:
        return Replay(next(iter(merge_bases(git, tip, onto)), None), tip, onto)
    picked, head = find_commit(git, "CHERRY_PICK_HEAD"), find_commit(git, "HEAD")
    if picked and head:
        return Replay(find_commit(git, f"{picked}^"), picked, head)
    return None


def _ends_of_rebase(git: Git) -> tuple[str | None, str | None]:
    """Return the branch as it was before the rebase, and the commit that it is put on."""
    for backend in ("rebase-merge", "rebase-apply"):
        tip, onto = (_commits_in(git, backend, name) for name in ("orig-head", "onto"))
        if tip and onto:
            return tip[0], onto[0]
    # `rebase --apply` saves those only if it stops. Its list has each old commit, then the new.
    if rewritten := _commits_in(git, "rebase-apply", "rewritten"):
        return find_commit(git, "ORIG_HEAD"), find_commit(git, f"{rewritten[1]}^")
    return None, None


def _commits_in(git: Git, folder: str, name: str) -> list[str]:
    with suppress(OSError), open(os.path.join(git_directory(git.directory), folder, name)) as file:
        return file.read().split()
    return []
