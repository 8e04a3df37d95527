"""Where a repository keeps things."""

import os
import re

from git_pmem.repo.places import true_path
from git_pmem.repo.program import Git


def find_root(directory: str) -> str | None:
    """The root of the git checkout that has this directory. It costs no process."""
    root = find_working_copy(directory)
    if root is None or _is_jj_alone(root):
        return None
    return root


def find_working_copy(directory: str) -> str | None:
    """The nearest directory upward that is a git checkout or a jj workspace."""
    while not (os.path.exists(os.path.join(directory, ".git")) or _is_jj_alone(directory)):
        directory, name = os.path.split(directory)
        if not name:
            return None
    return directory


def git_directory(root: str) -> str:
    """`.git`, or where it points in a linked worktree or a submodule."""
    pointer = _text(root, ".git").removeprefix("gitdir:").strip()
    return true_path(os.path.join(root, pointer or ".git"))


def common_directory(root: str) -> str:
    """The git directory that all worktrees and jj workspaces share."""
    if _is_jj_alone(root) and (behind := _git_behind_jj(root)):
        return behind
    own = git_directory(root)
    return true_path(os.path.join(own, _text(own, "commondir").strip()))


def shallow_ends(root: str) -> set[str]:
    """The commits before which a shallow clone has nothing."""
    return set(_text(common_directory(root), "shallow").split())


def head_commit(git: Git) -> str:
    """Return the id of HEAD, or an empty string before the first commit.

    A loose ref is read without a process.
    """
    head = _text(git_directory(git.directory), "HEAD").strip()
    if head.startswith("ref: refs/heads/"):
        head = _text(common_directory(git.directory), head.removeprefix("ref: ")).strip()
    if len(head) in (40, 64) and head.isalnum():
        return head
    return git.begin("rev-parse", "--quiet", "--verify", "HEAD")().strip()


def current_branch(git: Git) -> str:
    """The full name of the branch that is checked out, or `HEAD` if there is none."""
    head = _text(git_directory(git.directory), "HEAD").strip()
    if head == "ref: refs/heads/.invalid":  # reftable keeps it elsewhere
        return git.ask("symbolic-ref", "--quiet", "HEAD") or "HEAD"
    return head.removeprefix("ref: ") if head.startswith("ref: ") else "HEAD"


def is_sparse(root: str) -> bool:
    own = git_directory(root)
    if not os.path.exists(os.path.join(own, "info", "sparse-checkout")):
        return False
    settings = _text(common_directory(root), "config") + _text(own, "config.worktree")
    return re.findall(r"(?i)sparseCheckout *= *(\w+)", settings)[-1:] == ["true"]


def hook_directories(git: Git) -> dict[str, tuple[str, bool]]:
    """One directory, or with a relative `core.hooksPath` one in each worktree.

    With each comes its worktree, and whether the user's or the system's config names it for all.
    """
    answer = git.ask("config", "--show-scope", "--type=path", "--get", "core.hooksPath")
    scope, _, configured = (answer or "").partition("\t")
    if answer is None:
        configured = os.path.join(common_directory(git.directory), "hooks")
    configured = configured or os.devnull  # git finds no hook then
    is_inherited = scope in ("global", "system") and os.path.isabs(configured)
    directories: dict[str, tuple[str, bool]] = {}
    for root in (git.directory, *_worktrees(git)):
        directory = true_path(os.path.join(root, configured))
        if directory not in directories or directory.startswith(os.path.join(root, "")):
            directories[directory] = (root, is_inherited)
    return directories


def _is_jj_alone(directory: str) -> bool:
    is_workspace = os.path.isdir(os.path.join(directory, ".jj", "working_copy"))
    return is_workspace and not os.path.exists(os.path.join(directory, ".git"))


def _git_behind_jj(root: str) -> str | None:
    """Return the git directory behind a jj workspace.

    In a further workspace, `.jj/repo` is a file that names the first one's.
    """
    own = os.path.join(root, ".jj")
    store = os.path.join(own, _text(own, "repo").strip() or "repo", "store")
    target = true_path(os.path.join(store, _text(store, "git_target").strip()))
    if os.path.isfile(os.path.join(target, "HEAD")):
        return target
    return None


def _worktrees(git: Git) -> list[str]:
    lines = git.text("worktree", "list", "--porcelain").split("\n")  # `-z` needs git 2.36
    paths = [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]
    return [true_path(path) for path in paths if os.path.exists(os.path.join(path, ".git"))]


def _text(directory: str, name: str) -> str:
    path = os.path.join(directory, name)
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        return os.fsdecode(file.read())
