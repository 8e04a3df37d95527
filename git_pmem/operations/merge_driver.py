"""Registering the merge driver with git."""

from git_pmem.repo.config import set_config
from git_pmem.store.workspace import Workspace

KEY = "merge.pmem.driver"

# Git takes a crashed driver for a conflict and keeps only our side. So the driver must say how it
# ended, and anything else, silence included, falls back to git's text merge.
COMMAND = (
    'case "$(command -v git-pmem >/dev/null && git-pmem merge-driver %O %A %B %L)" in '
    "merged) exit 0;; conflict) exit 1;; esac; "
    "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
)


def registered_driver(workspace: Workspace) -> str | None:
    return workspace.git.ask("config", "--local", "--get", KEY)


def install_driver(workspace: Workspace, *, apply: bool = True) -> list[str]:
    if registered_driver(workspace) == COMMAND:
        return []
    if apply:
        set_config(workspace.git, "--local", KEY, COMMAND)
    return [f"set {KEY} in git config"]


def uninstall_driver(workspace: Workspace, *, apply: bool = True) -> list[str]:
    if registered_driver(workspace) is None:
        return []
    if apply:
        workspace.git.run("config", "--local", "--remove-section", KEY.rpartition(".")[0])
    return [f"unset {KEY} in git config"]
