"""Running the git program, and what a path or a program's name stands for."""

import os
import sys
from collections.abc import Callable

from git_pmem.errors import PmemError

TYPE_CHECKING = False  # `typing` would hold up the start of `store/stamps.py`
if TYPE_CHECKING:
    import subprocess

_STANDS_FOR_ANOTHER = 0x20000000  # in a reparse tag; a file that a cloud drive keeps lacks it

_PIPE_BYTES = 4096  # what any pipe holds before it is read
# Git's defaults for the settings that would change what it tells us, or make it fail.
_SETTINGS = (
    "color.ui=never",
    "core.quotePath=true",
    "diff.autoRefreshIndex=true",
    "diff.ignoreSubmodules=untracked",
    "diff.orderFile=/dev/null",  # git knows this name on Windows too
    "diff.relative=false",
    "diff.renameLimit=1000",
    "grep.column=false",
    "grep.fullName=false",
    "i18n.logOutputEncoding=UTF-8",
    "log.follow=false",
    "log.showSignature=false",
    "submodule.recurse=false",
)
_VARIABLES = ("GIT_CONFIG", "GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF", "GIT_FLUSH")

if sys.platform == "win32":

    def is_link(path: str | os.PathLike[str]) -> bool:
        """A symlink or a junction, which `islink` takes for a folder."""
        try:
            return bool(os.lstat(path).st_reparse_tag & _STANDS_FOR_ANOTHER)
        except (OSError, ValueError):
            return False

else:
    is_link = os.path.islink


def true_path(path: str | os.PathLike[str]) -> str:
    """Return the path without links and in the case that the disk has, so that paths compare as
    text.
    """
    real = os.path.realpath(path)  # on Windows, this mends the case too
    return as_listed(real) if sys.platform == "darwin" else real


def as_listed(path: str) -> str:
    """An absolute path, with each part that exists spelled as its folder lists it."""
    top, *parts = path.split(os.sep)
    listed = top + os.sep
    for name in parts:
        try:
            names = os.listdir(listed) if os.path.lexists(os.path.join(listed, name)) else []
        except OSError:
            names = []
        if name not in names:
            name = next((each for each in names if _folded(each) == _folded(name)), name)
        listed = os.path.join(listed, name)
    return listed


def find_program(name: str) -> str | None:
    """Find a program on PATH.

    The current folder is never tried, since a clone could have put one there.
    """
    name += ".exe" if sys.platform == "win32" else ""
    for folder in os.environ.get("PATH", os.defpath).split(os.pathsep):
        path = os.path.join(folder.strip('"'), name)
        if os.path.isabs(path) and os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    return None


def _folded(name: str) -> str:
    import unicodedata

    return unicodedata.normalize("NFD", name).casefold()


class GitError(PmemError):
    """Git refused, in its own words."""


class Git:
    def __init__(self, directory: str, *options: str) -> None:
        """`options` are git's own, and stand before every command."""
        self.directory = directory
        self._options = options

    def start(self, *arguments: str) -> "subprocess.Popen[bytes]":
        import subprocess  # see `_spawn`

        pipe = subprocess.PIPE
        if (program := find_program("git")) is None:
            raise GitError("the git program was not found", "put git on PATH")
        command = _command(program, self.directory, self._options + arguments)
        try:
            return subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, env=_environment()
            )
        except ValueError:
            raise GitError("git cannot be given a NUL character", "leave it out") from None

    def run(self, *arguments: str, stdin: bytes = b"", ok: range = range(1)) -> tuple[int, bytes]:
        """Run git. Return the exit status, which must be in `ok`, and the output."""
        process = self.start(*arguments)
        output, complaint = process.communicate(stdin)
        if process.returncode not in ok:
            reason = decode(complaint).strip().partition("\n")[0].removeprefix("fatal: ")
            raise GitError(f"git failed: {reason}", "run `git status` to see what is wrong")
        return process.returncode, output

    def begin(self, *arguments: str, stdin: bytes = b"") -> Callable[[], str]:
        """Start git in the background, and return a function that waits for its output.

        That is empty where git says no.
        """
        answer = _spawn(self.directory, *self._options, *arguments, stdin=stdin)

        def finish() -> str:
            if (output := answer()) is None:  # run it again, to hear why
                _, output = self.run(*arguments, stdin=stdin, ok=range(2))
            return decode(output)

        return finish

    def text(self, *arguments: str, stdin: bytes = b"") -> str:
        return decode(self.run(*arguments, stdin=stdin)[1]).removesuffix("\n")

    def ask(self, *arguments: str) -> str | None:
        """The output, or None where git answers no with status 1."""
        status, output = self.run(*arguments, ok=range(2))
        return None if status else decode(output).removesuffix("\n")


def decode(output: bytes) -> str:
    return output.decode(errors="surrogateescape")


def records(output: str | None) -> list[str]:
    """The fields of `-z` output."""
    return (output or "").split("\0")[:-1]


def _command(program: str, directory: str, arguments: tuple[str, ...]) -> list[str]:
    settings = []
    for setting in _SETTINGS:
        settings += ["-c", setting]
    return [program, "-C", directory, *settings, *arguments]


def _environment() -> dict[str, str]:
    """Return the environment for git, without what would change the meaning of paths or the form of
    answers.
    """
    environment = {}
    for name, value in os.environ.items():
        if name not in _VARIABLES and not name.endswith("_PATHSPECS"):
            environment[name] = value
    return environment


def _spawn(directory: str, *arguments: str, stdin: bytes = b"") -> Callable[[], bytes | None]:
    """Start git, and return a function that waits for its output and gives None on any failure.

    It does without `subprocess`, whose import would add a tenth to the time of a hook.
    """
    git = find_program("git")
    if sys.platform == "win32" or len(stdin) > _PIPE_BYTES or not git:
        return lambda: None
    source, feeder = os.pipe()
    with open(feeder, "wb") as pipe:
        pipe.write(stdin)
    reader, writer = os.pipe()
    streams = [
        (os.POSIX_SPAWN_DUP2, source, 0),
        (os.POSIX_SPAWN_DUP2, writer, 1),
        (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
    ]
    try:
        command = _command(git, directory, arguments)
        process = os.posix_spawn(git, command, _environment(), file_actions=streams)
    except OSError:
        os.close(reader)
        return lambda: None
    finally:
        os.close(source)
        os.close(writer)

    def finish() -> bytes | None:
        with open(reader, "rb") as pipe:
            output = pipe.read()
        status = os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])
        return output if status in (0, 1) else None  # 1 is git's answer "there is none"

    return finish
