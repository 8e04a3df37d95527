"""Our aliases in git's config.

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
from git_pmem.git.discover import get_config, set_config
from git_pmem.git.run import Git, find_program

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
    f"{{ m='git-pmem does not start, so the project memory was not loaded. {REMEDY}'; "
    """printf '{"%s": "%s"' "$1" "$m"; """
    # Copilot's hook also serves VS Code, which does not read the CLI's key.
    """[ "$1" != additionalContext ] || printf ', "systemMessage": "%s"' "$m"; """
    "echo '}'; }; }; f"
)


def install_aliases(git: Git, scope: str, users: Iterable[str], *, apply: bool) -> list[str]:
    """Set the git aliases that find git-pmem without PATH.

    `scope` is --local or --global, and `users` are hosts' names or "git".
    """
    present = _users(git, scope)
    launcher = _launcher()
    if present is None or not launcher:
        return []
    names = " ".join(sorted({*present, *users}))
    wanted = {ALIAS_KEY: _heading(names) + _running(launcher), _FAILED_KEY: _FAILED}
    return _change(git, scope, wanted, apply)


def uninstall_aliases(git: Git, scope: str, users: Iterable[str], *, apply: bool) -> list[str]:
    present = _users(git, scope)
    if not present:
        return []
    rest = sorted(set(present).difference(users))
    if rest:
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
    found = find_program("git-pmem")
    if found:
        return found
    if Path(sys.argv[0]).stem == "git-pmem":
        return os.path.abspath(sys.argv[0])
    return None


def _users(git: Git, scope: str) -> list[str] | None:
    """Return the hosts that the alias was installed for, or None if it is the user's own."""
    value = get_config(git, scope, ALIAS_KEY)
    if value is None:
        return []
    heading = _HEADING.match(value)
    return heading[1].split() if heading else None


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
