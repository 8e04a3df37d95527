"""Starting git without `subprocess`, whose import takes a tenth of the time that a hook has."""

import os
import sys
from collections.abc import Callable


def begin(directory: str, *arguments: str) -> Callable[[], bytes | None]:
    """Git runs while we go on. The result waits for its output, and is None on any failure."""
    if sys.platform == "win32":
        return lambda: None
    reader, writer = os.pipe()
    streams = [
        (os.POSIX_SPAWN_DUP2, writer, 1),
        (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
    ]
    try:
        command = ["git", "-C", directory, *arguments]
        process = os.posix_spawnp("git", command, os.environ, file_actions=streams)
    except OSError:
        os.close(reader)
        return lambda: None
    finally:
        os.close(writer)

    def finish() -> bytes | None:
        with open(reader, "rb") as pipe:
            output = pipe.read()
        status = os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])
        return output if status in (0, 1) else None  # 1 is git's answer "there is none"

    return finish
