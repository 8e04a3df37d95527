"""One writer at a time. The lock is the kernel's, so a killed writer leaves none behind."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from git_pmem.errors import PmemError
from git_pmem.store.durable import NO_FOLLOW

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
