import os
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.support import entry, posix_only

# With no delay, so that the test does not depend on the machine's speed.
EAGER = """
from git_pmem.cli import output
output._AFTER_SECONDS, output._EVERY_SECONDS = 0, 0.001
from git_pmem.__main__ import main
main()
"""


@posix_only
@pytest.mark.parametrize(
    ("command", "shown"),
    [("import markdown notes.md --apply", " of 400 ("), ("summary", "indexing the library: 0 of ")],
)
def test_a_terminal_shows_progress_and_is_left_clean(library, command, shown):
    library.put("notes.md", "".join(f"- Note number {n}\n" for n in range(400)))
    for number in range(450):
        library.put(f".ai/library/{number}.md", entry(f"e{number}"))
    library.commit()
    ours, theirs = os.openpty()
    arguments, drawn = [sys.executable, "-c", EAGER, *command.split()], b""
    with subprocess.Popen(arguments, cwd=library.path, stdout=subprocess.DEVNULL, stderr=theirs):
        os.close(theirs)
        with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
            while part := terminal.read(4096):
                drawn += part
    assert shown in drawn.decode()
    assert drawn.endswith(b"  \r")


def test_a_pipe_gets_none(library):
    library.put("notes.md", "".join(f"- Note number {n}\n" for n in range(400)))
    command = ["import", "markdown", "notes.md", "--apply"]
    assert library.run(sys.executable, "-c", EAGER, *command).stderr == ""
