"""The time, the lock, and replacing files so that a kill or a full disk leaves each one whole."""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from git_pmem.errors import PmemError

NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)
_BUSY_SECONDS = 3 if sys.platform == "win32" else 0

Result = TypeVar("Result")


def today() -> str:
    return time.strftime("%Y-%m-%d", time.gmtime())


def now() -> str:
    return timestamp(time.time())


def timestamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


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


def write_new(path: str, text: str, *, like: str | None = None, mode: int | None = None) -> None:
    """Write and flush a fresh file, with the permissions of `like` if that exists, or `mode`."""
    if like and os.path.exists(like):
        mode = os.stat(like).st_mode
    with suppress(FileNotFoundError):
        retry(lambda: os.unlink(path))
    with open(path, "xb") as file:
        if mode is not None:  # before the text, which may hold keys
            os.chmod(path, stat.S_IMODE(mode))
        file.write(text.encode(errors="surrogateescape"))
        file.flush()
        flush(file.fileno())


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


if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _try_lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def locked(path: str, patience: Callable[[], float]) -> Iterator[None]:
    """Hold the lock at `path`.

    `patience` gives the seconds to wait, and is asked only if there is a queue.
    """
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | NO_FOLLOW, 0o666)
    try:
        started = time.monotonic()
        while not _acquire(descriptor):
            if time.monotonic() - started > patience():
                raise PmemError(
                    f"another writer held the lock for {patience():g} s, so nothing was written",
                    "try again, or raise pmem.lockTimeout",
                )
            time.sleep(0.01)
        yield
    finally:
        os.close(descriptor)


def _acquire(descriptor: int) -> bool:
    try:
        _try_lock(descriptor)
    except (BlockingIOError, PermissionError):
        return False
    return True
