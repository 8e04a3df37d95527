"""Where a repository keeps things."""

import os
import re

from git_pmem.repo.program import Git, records


def find_root(directory: str) -> str | None:
    """The nearest directory upward that has a `.git`. It costs no process."""
    while not os.path.exists(os.path.join(directory, ".git")):
        directory, name = os.path.split(directory)
        if not name:
            return None
    return directory


def git_directory(root: str) -> str:
    """`.git`, or where it points in a linked worktree or a submodule."""
    pointer = _text(root, ".git").removeprefix("gitdir:").strip()
    return os.path.realpath(os.path.join(root, pointer or ".git"))


def common_directory(root: str) -> str:
    """The git directory that all worktrees share."""
    own = git_directory(root)
    return os.path.realpath(os.path.join(own, _text(own, "commondir").strip()))


def is_sparse(root: str) -> bool:
    own = git_directory(root)
    if not os.path.exists(os.path.join(own, "info", "sparse-checkout")):
        return False
    settings = _text(common_directory(root), "config") + _text(own, "config.worktree")
    return re.findall(r"(?i)sparseCheckout *= *(\w+)", settings)[-1:] == ["true"]


def hook_directories(git: Git) -> list[str]:
    """One directory, or with a relative `core.hooksPath` one in each worktree."""
    configured = git.ask("config", "--type=path", "--get", "core.hooksPath")
    if configured is None:
        return [os.path.join(common_directory(git.directory), "hooks")]
    roots = [git.directory, *_worktrees(git)]
    return list(dict.fromkeys(os.path.realpath(os.path.join(root, configured)) for root in roots))


def _worktrees(git: Git) -> list[str]:
    lines = records(git.text("worktree", "list", "--porcelain", "-z"))
    paths = [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]
    return [path for path in paths if os.path.exists(os.path.join(path, ".git"))]


def _text(directory: str, name: str) -> str:
    path = os.path.join(directory, name)
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        return os.fsdecode(file.read())
