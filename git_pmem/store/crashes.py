"""Reports of the last unexpected errors, for `doctor` to show and a user to paste."""

import os
import platform
import sys
import tempfile
import traceback
from contextlib import suppress
from types import FrameType
from typing import NamedTuple

from git_pmem import __version__
from git_pmem.errors import PmemError
from git_pmem.rules.credentials import redact
from git_pmem.store.disk import now
from git_pmem.store.places import expired, make_private_directory, state_home

_KEPT_DAYS, _KEPT_REPORTS = 14, 20
_MAX_MESSAGE_CHARS = 500


class Failure(NamedTuple):
    headline: str  # when, where and what
    path: str


def explained(source: str, error: Exception) -> PmemError:
    """Saves a report of a command's error, and gives what to tell its user."""
    what = redact(f"{type(error).__name__}: {error}")[:_MAX_MESSAGE_CHARS]
    hint = "this is a fault in git-pmem; please report it"
    if path := _save(source, what, traceback.format_tb(error.__traceback__)):
        hint += f", and paste the log {path}"
    return PmemError(f"unexpected {what}", hint)


def report_hook_error(source: str, error: Exception) -> None:
    """Save a report of a hook's error.

    It leaves out the error's message, which may quote a prompt.
    """
    what = type(error).__name__
    if isinstance(error, OSError) and error.strerror:
        what += f": {error.strerror}"
    _save(source, what, traceback.format_tb(error.__traceback__))


def report_timeout(source: str, seconds: float, frame: FrameType) -> None:
    _save(source, f"timed out after {seconds} seconds", traceback.format_stack(frame))


def recent_failures() -> list[Failure]:
    """Return the saved failure reports, the newest first."""
    _prune()
    failures = []
    with suppress(OSError):
        for name in sorted(os.listdir(_folder()), reverse=True):
            path = os.path.join(_folder(), name)
            with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
                failures.append(Failure(file.readline().strip(), path))
    return failures


def _save(source: str, what: str, frames: list[str]) -> str:
    """The report's path, or nothing if it cannot be written."""
    time = now()
    report = [
        f"{time} {source}: {what}\n",
        f"git-pmem {__version__}, Python {platform.python_version()}, {sys.platform}\n",
        "Traceback (most recent call last):\n",
        *frames,
    ]
    try:
        make_private_directory(_folder())
        descriptor, path = tempfile.mkstemp(".log", time.replace(":", "") + "-", _folder())
        with open(descriptor, "w", encoding="utf-8", errors="replace") as file:
            file.writelines(report)
    except OSError:
        return ""
    _prune()
    return path


def _prune() -> None:
    for path in expired(_folder(), days=_KEPT_DAYS, at_most=_KEPT_REPORTS):
        with suppress(OSError):
            os.unlink(path)


def _folder() -> str:
    return os.path.join(state_home(), "failures")
