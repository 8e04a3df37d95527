"""The aliases and the merge driver in git's config.

Git tries an alias only if it finds no program of that name. So `git pmem` works under a desktop
program's bare PATH, while the files that a project commits name no path of one machine.
"""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from git_pmem.errors import PmemError, warn
from git_pmem.git.discover import get_config, remove_config_section, set_config
from git_pmem.git.merge import merge_files_as_text
from git_pmem.git.run import Git, find_program
from git_pmem.store import disk
from git_pmem.store.workspace import Workspace

ALIAS_KEY = "alias.pmem"
IS_INSTALLED = f"{{ command -v git-pmem || git config {ALIAS_KEY}; }} >/dev/null"
REMEDY = (
    "If Python was upgraded, reinstall git-pmem, as with pipx reinstall git-pmem. "
    "If it has moved, run git pmem install again."
)
_FAILED_KEY = "alias.pmem-failed"
# The alias lists what it was set for, so that it can go with the last of those.
_HEADING = re.compile(r"!: set by git pmem install for ([\w -]+);")

# A start hook calls this with the key that its host reads, and the status of `git pmem hook`.
_FAILED = (
    '!f() { case "$2" in 0|True) exit;; esac; git pmem --version >/dev/null 2>&1 || '
    f"""printf '{{"%s": "%s"}}\\n' "$1" 'git-pmem does not start, so the project memory """
    f"was not loaded. {REMEDY}'; }}; f"
)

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


def install_aliases(git: Git, scope: str, users: Iterable[str], *, apply: bool) -> list[str]:
    """Set the git aliases that find git-pmem without PATH.

    `scope` is --local or --global, and `users` are hosts' names or "git".
    """
    present = _users(git, scope)
    if present is None or not (launcher := _launcher()):
        return []
    names = " ".join(sorted({*present, *users}))
    wanted = {ALIAS_KEY: _heading(names) + _running(launcher), _FAILED_KEY: _FAILED}
    return _change(git, scope, wanted, apply)


def uninstall_aliases(git: Git, scope: str, users: Iterable[str], *, apply: bool) -> list[str]:
    if not (present := _users(git, scope)):
        return []
    if rest := sorted(set(present).difference(users)):
        script = _HEADING.sub("", get_config(git, scope, ALIAS_KEY) or "", count=1)
        return _change(git, scope, {ALIAS_KEY: _heading(" ".join(rest)) + script}, apply)
    return _change(git, scope, {_FAILED_KEY: None, ALIAS_KEY: None}, apply)


def _heading(names: str) -> str:
    return f"!: set by git pmem install for {names};"


def _running(launcher: str) -> str:
    """Return the alias that runs a launcher.

    Git runs an alias at the root, and may set GIT_DIR, which would hide other repositories.
    """
    program = shlex.quote(Path(launcher).as_posix())
    return (
        f' f() {{ program={program}; test -e .git && unset GIT_DIR; cd "./$GIT_PREFIX" || exit; '
        '"$program" "$@" && exit; status=$?; "$program" --version >/dev/null 2>&1 || '
        f'echo "error: $program does not start. {REMEDY}" >&2; exit $status; }}; f'
    )


def _launcher() -> str | None:
    if found := find_program("git-pmem"):
        return found
    if Path(sys.argv[0]).stem == "git-pmem":
        return os.path.abspath(sys.argv[0])
    return None


def _users(git: Git, scope: str) -> list[str] | None:
    """Return the hosts that the alias was installed for, or None if it is the user's own."""
    value = get_config(git, scope, ALIAS_KEY)
    if value is None:
        return []
    if heading := _HEADING.match(value):
        return heading[1].split()
    return None


def _change(git: Git, scope: str, wanted: Mapping[str, str | None], apply: bool) -> list[str]:
    """Set or remove the aliases.

    All else works without the aliases, so a config that is read-only stops nothing.
    """
    changed = {key: value for key, value in wanted.items() if get_config(git, scope, key) != value}
    place = f"{scope.removeprefix('--')} git config"
    try:
        if apply:
            for key, value in changed.items():
                set_config(git, scope, key, value)
    except PmemError as error:
        hint = "a program that is started from the desktop then needs git-pmem on its PATH"
        warn(f"{ALIAS_KEY} could not be changed in the {place}: {error.message}", hint)
        return []
    if not changed:
        return []
    if wanted[ALIAS_KEY] is None:
        return [f"unset {ALIAS_KEY} and {_FAILED_KEY} in the {place}"]
    return [f"set {' and '.join(changed)} in the {place}"]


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


def registered_driver(workspace: Workspace) -> str | None:
    return get_config(workspace.git, "--local", KEY)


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
