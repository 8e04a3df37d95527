"""Runs git pmem with a fault at its Nth change to the disk: FAULT N ARGUMENT..."""

import errno
import os
import sys

from git_pmem.cli.dispatch import dispatch

fault, remaining = sys.argv[1], int(sys.argv[2])


def inject(event, arguments):
    global remaining
    is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if (is_write or event in ("os.rename", "os.remove", "os.mkdir")) and ".ai" in str(arguments[0]):
        remaining -= 1
        if remaining == 0:
            print("fault injected", flush=True)
            if fault == "kill":
                os.kill(os.getpid(), 9)  # Windows has no name for this signal
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


sys.addaudithook(inject)
sys.exit(dispatch(sys.argv[3:]))
