import signal
import subprocess

import pytest

from tests.support import entry


@pytest.fixture
def address(repo):
    """A running server, on a repository with one committed entry."""
    repo.put(".ai/bugs.md", entry("pool", "The pool runs dry", "tried: more", kind="bug"))
    repo.commit()
    command = ["git-pmem", "web", "--no-open"]
    with subprocess.Popen(command, cwd=repo.path, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()
        server.send_signal(signal.SIGTERM)
