"""Replacing files so that a kill, a power cut or a full disk leaves each one whole."""

import os
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)
_BUSY_SECONDS = 3 if sys.platform == "win32" else 0

Result = TypeVar("Result")


def retry(action: Callable[[], Result]) -> Result:
    """Run a file operation, and try again for a moment if it is refused.

    Windows refuses to replace or remove an open file, and to open one that is being replaced.
    """
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            return action()
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
        time.sleep(0.01)


def flush(descriptor: int) -> None:
    if sys.platform == "darwin":  # whose `fsync` stops at the drive's own cache
        import fcntl

        with suppress(OSError):  # not every file system can
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def write_new(path: str, text: str, *, like: str | None = None) -> None:
    """Write and flush a fresh file, with the permissions of `like` if that exists."""
    with suppress(FileNotFoundError):
        retry(lambda: os.unlink(path))
    with open(path, "xb") as file:
        file.write(text.encode(errors="surrogateescape"))
        file.flush()
        flush(file.fileno())
    if like and os.path.exists(like):
        os.chmod(path, stat.S_IMODE(os.stat(like).st_mode))


def move(source: str, destination: str) -> None:
    folder = os.path.dirname(destination)
    os.makedirs(folder, exist_ok=True)
    retry(lambda: os.replace(source, destination))
    _flush_folder(folder)


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        retry(lambda: os.unlink(path))
        _flush_folder(os.path.dirname(path))


def replace(path: str, text: str) -> None:
    """Replace one file atomically. A layer's files are replaced by its journal instead."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    scratch = f"{path}.{os.getpid()}.tmp"
    try:
        write_new(scratch, text, like=path)
        move(scratch, path)
    finally:
        remove(scratch)


def _flush_folder(path: str) -> None:
    if sys.platform != "win32":  # which cannot open a folder
        descriptor = os.open(path, os.O_RDONLY)
        try:
            flush(descriptor)
        finally:
            os.close(descriptor)
