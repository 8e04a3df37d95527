"""The merge driver: its line in git's config, and what that line runs."""

import os

from git_pmem.git.discover import get_config, remove_config_section, set_config
from git_pmem.git.merge import merge_files_as_text
from git_pmem.git.run import Git
from git_pmem.install.aliases import IS_INSTALLED, REMEDY
from git_pmem.store import disk
from git_pmem.store.workspace import Workspace

KEY = "merge.pmem.driver"

# Git takes a crashed driver for a conflict and keeps only our side. So the driver must say how it
# ended, and anything else, silence included, falls back to git's text merge.
_BY_ENTRY = (
    f'case "$({IS_INSTALLED} && git pmem merge-driver %O %A %B %L)" in '
    "merged) exit 0;; conflict) exit 1;; esac; "
    f"echo 'warning: git-pmem did not run, so the memory is merged as text. {REMEDY}' >&2; "
)
_AS_TEXT = "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"

# A result that cannot be saved takes %A with it, since only that makes every git stop the merge.
# A binary file, which fails even with nothing to save, stays a conflict as it is in git.
_AS_TEXT_OR_STOP = (
    f'PATH="$PATH:/bin"; {_AS_TEXT} -p >%A.new; conflicts=$?; '
    "test $conflicts -lt 128 && mv -f %A.new %A && exit $((conflicts > 0)); rm -f %A.new; "
    f"{_AS_TEXT} -p >/dev/null 2>&1; test $? = 255 && test -f %A && exit 1; "
    "rm -f %A; echo 'error: the merged memory could not be saved: check the disk space' >&2; exit 1"
)
COMMAND = _BY_ENTRY + _AS_TEXT_OR_STOP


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
        remove_config_section(workspace.git, "--local", KEY.rpartition(".")[0])
    return [f"unset {KEY} in git config"]


def registered_driver(workspace: Workspace) -> str | None:
    return get_config(workspace.git, "--local", KEY)


def run_driver(git: Git, base: str, ours: str, theirs: str, marker_size: int) -> bool:
    """Merge into `ours`, by entry or else as text. Returns whether the result is clean.

    The text merge is done here, since the fallback in `COMMAND` warns of a broken installation.
    """
    before = os.stat(ours).st_ino
    try:
        from git_pmem.check.merge import merge_files

        return merge_files(git, base, ours, theirs, marker_size)
    except Exception:  # whatever it was, a text merge keeps both sides
        if os.stat(ours).st_ino != before:  # it no longer holds our side alone
            raise
    text, is_clean = merge_files_as_text(git, base, ours, theirs, marker_size)
    disk.replace(ours, text)
    return is_clean


def stop_merge(ours: str) -> bool:
    """Remove git's scratch copy of our side, which aborts the merge. No other file is removed."""
    is_scratch = os.path.basename(ours).startswith(".merge_file_")
    if is_scratch:
        disk.retry(lambda: os.unlink(ours))
    return is_scratch
