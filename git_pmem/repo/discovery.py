"""Where a repository keeps things."""

import os

from git_pmem.repo.program import Git, records


def find_root(directory: str) -> str | None:
    """The nearest directory upward that has a `.git`. It costs no process."""
    while not os.path.exists(os.path.join(directory, ".git")):
        directory, name = os.path.split(directory)
        if not name:
            return None
    return directory


def common_directory(git: Git) -> str:
    """The git directory that all worktrees share."""
    return git.text("rev-parse", "--path-format=absolute", "--git-common-dir")


def hook_directories(git: Git) -> list[str]:
    """One directory, or with a relative `core.hooksPath` one in each worktree."""
    configured = git.ask("config", "--type=path", "--get", "core.hooksPath")
    if configured is None:
        return [os.path.join(common_directory(git), "hooks")]
    roots = [git.directory, *_worktrees(git)]
    return list(dict.fromkeys(os.path.realpath(os.path.join(root, configured)) for root in roots))


def _worktrees(git: Git) -> list[str]:
    lines = records(git.text("worktree", "list", "--porcelain", "-z"))
    paths = [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]
    return [path for path in paths if os.path.exists(os.path.join(path, ".git"))]
