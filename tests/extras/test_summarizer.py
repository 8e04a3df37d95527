"""With summarizers in Python, which every system's shell can start."""

import os
import sys

import pytest

from git_pmem.errors import PmemError
from git_pmem.extras.summarizer import MAX_CHARS, start_summarizer
from git_pmem.store.disk import locked
from tests.support import eventually, windows_only

HOLDER = """\
import time
from git_pmem.store.disk import locked
with locked("held", lambda: 5):
    open("started", "w").close()
    time.sleep(120)
"""


def summarize(repo, program, text="Text"):
    repo.pmem("write", "a", "Text")
    repo.put("summarize.py", program)
    repo.pmem("config", "summarizer", f'"{sys.executable}" summarize.py')
    start_summarizer(str(repo.path), "one", text, text)


def notes(repo):
    return [note["text"] for note in eventually(lambda: repo.json("note"))]


def test_the_longest_turn_arrives_whole(repo):
    program = "import sys; print(sys.stdin.buffer.read().decode().count(chr(0x1F642)))"
    summarize(repo, program, "🙂" * MAX_CHARS)
    assert notes(repo) == [str(2 * MAX_CHARS)]


@pytest.mark.skipif(sys.platform == "win32", reason="it has no zombies")
def test_a_process_that_lives_on_is_left_with_no_zombie(repo):
    summarize(repo, "import os; print(os.getpgid(0))")
    [child] = notes(repo)

    def is_gone():
        try:
            os.kill(int(child), 0)
        except ProcessLookupError:
            return True
        return False

    eventually(is_gone)


def test_a_late_summarizer_s_children_end_with_it(repo):
    def is_free():
        try:
            with locked(str(repo.path / "held"), lambda: 0):
                return True
        except PmemError:
            return False

    repo.put("holder.py", HOLDER)
    repo.pmem("config", "summarizerTimeout", "5")
    summarize(repo, "import subprocess, sys; subprocess.Popen([sys.executable, 'holder.py'])")
    eventually(lambda: repo.has("started"))
    eventually(is_free)


@windows_only
def test_a_summarizer_that_came_with_a_clone_is_never_run(repo):
    repo.pmem("write", "a", "Text")
    repo.put("git.bat", "@echo planted\r\n")
    repo.pmem("config", "summarizer", "git version")
    start_summarizer(str(repo.path), "one", "Text", "Text")
    assert notes(repo)[0].startswith("git version")
