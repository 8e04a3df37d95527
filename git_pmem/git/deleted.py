"""The files that commits have deleted."""

from git_pmem.git.discover import find_root, head_commit
from git_pmem.git.run import Git


def deleted_files(git: Git, folder: str) -> list[str]:
    """The paths below a folder that the history of HEAD has deleted or moved, the latest first."""
    if find_root(git.directory) is None or not head_commit(git):
        return []
    form = ("--format=", "--name-only", "-z", "--no-renames", "--no-show-signature", "--no-follow")
    listed = git.text("log", *form, "--diff-filter=D", "HEAD", "--", f":(literal){folder}")
    return [path for path in listed.split("\0") if path]
