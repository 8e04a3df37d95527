"""Git's answers about its config and its ignore rules, kept for as long as they must be the same.

Starting git is a third of what a small event costs a living process. So the files that git would
read are compared instead, by content. Where it is not certain which those are, git is asked.
"""

import os
import re
import sys
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import lru_cache

from git_pmem.git.run import Git, decode, find_program, records

_ASKED_BEFORE_KEEPING = 3  # a single command gains nothing, and would pay for finding the files
_MAX_REPOSITORIES, _MAX_ANSWERS, _MAX_QUESTION_BYTES = 16, 200, 4096
_REDIRECTIONS = ("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE")

Setting = tuple[str, str, str]  # its origin, its key in lower case, and its value


class Config:
    """All of git's config for one checkout, and the answers that were given under it."""

    def __init__(self, settings: list[Setting], times_asked: int) -> None:
        self.settings = settings
        self.times_asked = times_asked
        self.files: list[str] | None = None  # all that git may read for it, even if missing
        self.state: object = None  # of those files before git read them; None if unknown
        self.answers: dict[Hashable, tuple[object, str]] = {}


_configs: dict[str, Config] = {}


def current_config(git: Git, git_directories: Callable[[], Sequence[str]]) -> Config:
    """`git_directories` gives the checkout's own and the common one, or none outside a checkout."""
    earlier = _configs.get(git.directory)
    times_asked = earlier.times_asked + 1 if earlier else 1
    directories = git_directories() if times_asked >= _ASKED_BEFORE_KEEPING else ()
    state = None
    if earlier and earlier.files and directories:
        state = _state(git, directories, earlier.files)
        if state == earlier.state:
            return earlier

    config = Config(_settings(git), times_asked)
    if directories:
        config.files = _config_files(git, directories, config.settings)
    if earlier and config.files == earlier.files:
        config.state = state
    if len(_configs) >= _MAX_REPOSITORIES:
        _configs.clear()
    _configs[git.directory] = config
    return config


def has_kept_config(git: Git) -> bool:
    config = _configs.get(git.directory)
    return bool(config and config.state)


def kept_answer(
    git: Git, config: Config, state: object, question: Sequence[str], stdin: bytes
) -> str:
    """Git's output for a question that depends only on the config and on `state`."""
    key = (*question, stdin)
    kept = config.answers.get(key)
    if kept and kept[0] == state:
        return kept[1]
    answer = git.begin(*question, stdin=stdin)()
    if len(config.answers) >= _MAX_ANSWERS:
        config.answers.clear()
    if len(stdin) <= _MAX_QUESTION_BYTES:
        config.answers[key] = state, answer
    return answer


def ignore_state(root: str, common: str, config: Config, paths: Sequence[str]) -> object:
    """All that decides whether these paths are ignored. One that equals no other, if unsure."""
    files = [os.path.join(common, "info", "exclude"), _in_config_home(root, "ignore")]
    for _, key, value in config.settings:
        if key == "core.excludesfile":
            if value.startswith(("%(", ":(")):
                return object()
            files.append(os.path.join(root, os.path.expanduser(value)))
    places = {root}
    for path in paths:
        parts = path.split("/")
        if path.startswith(":") or ".." in parts or os.path.isabs(path):
            return object()
        for depth in range(len(parts)):
            places.add(os.path.join(root, *parts[: depth + 1]))
    kinds = []
    for place in sorted(places):
        files.append(os.path.join(place, ".gitignore"))
        kinds += [_kind(place), _kind(files[-1])]
    return kinds, [hash(_content(file)) for file in files]


def _settings(git: Git) -> list[Setting]:
    fields = records(git.begin("config", "--list", "--show-origin", "-z")())
    settings = []
    for origin, record in zip(fields[::2], fields[1::2], strict=True):
        key, has_value, value = record.partition("\n")
        settings.append((origin, key, value if has_value else "true"))
    return settings


def _config_files(
    git: Git, directories: Sequence[str], settings: list[Setting]
) -> list[str] | None:
    """The files whose content decides the config, or None if there may be others."""
    is_redirected = any(name in os.environ for name in _REDIRECTIONS)
    if sys.platform == "win32" or is_redirected or not os.environ.get("HOME"):
        return None
    system = os.environ.get("GIT_CONFIG_SYSTEM") or _system_config(_program())
    if not system:
        return None
    own, common = directories
    files = [
        system,
        os.environ.get("GIT_CONFIG_GLOBAL") or os.path.expanduser("~/.gitconfig"),
        _in_config_home(git.directory, "config"),
        os.path.join(common, "config"),
        os.path.join(own, "config.worktree"),
    ]
    for origin, key, value in settings:
        file = origin.removeprefix("file:") if origin.startswith("file:") else ""
        if file:
            files.append(file)
        if key.startswith(("include.", "includeif.")) and key.endswith(".path"):
            if value.startswith(("%(", ":(")):  # only git knows where that is
                return None
            files.append(os.path.join(os.path.dirname(file), os.path.expanduser(value)))
        if key.startswith("includeif.onbranch:"):
            files += [os.path.join(own, "HEAD"), os.path.join(own, "reftable", "tables.list")]
    return sorted({os.path.join(git.directory, file) for file in files})


@lru_cache(1)
def _system_config(program: Hashable) -> str:
    """Where this git program looks for the system's config. Empty if it does not tell."""
    git = Git(os.sep)
    output, complaint = git.start("config", "--system", "--show-origin", "-lz").communicate()
    # It names the file for each setting, or in its complaint that there is no such file.
    found = re.match(r"file:([^\0]+)", decode(output)) or re.search(r"'(/.+)'", decode(complaint))
    if found:
        return found[1]
    output, _ = git.start("var", "GIT_CONFIG_SYSTEM").communicate()  # since git 2.42
    return decode(output).removesuffix("\n")


def _program() -> Hashable:
    """A value that changes when another git is installed."""
    with suppress(OSError):
        status = os.stat(find_program("git") or "")
        return status.st_ino, status.st_mtime_ns
    return None


def _in_config_home(root: str, name: str) -> str:
    home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.join(root, home, "git", name)


def _state(git: Git, directories: Sequence[str], files: list[str]) -> object:
    # Git passes over the config of a repository that someone else owns.
    folders = [(path, _kind(path)) for path in (git.directory, *directories)]
    return list(os.environ.items()), _program(), folders, list(map(_content, files))


def _kind(path: str) -> tuple[int, int] | None:
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return None
    return status.st_mode, status.st_uid


def _content(path: str) -> bytes | None:
    try:
        if not os.path.isfile(path):  # opening a pipe would wait
            return None
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except OSError:
        return None
