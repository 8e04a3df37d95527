"""Hosts give their hooks and their server different variables, and the server still answers."""

import os
import shlex
import sys

import pytest

from tests.hosts.test_real_hosts import ALL, host  # noqa: F401

# Runs the real program, and keeps the names of the modules that each hook loaded.
WRAPPER = """\
#!/bin/sh
test "$1" = hook || exec {python} -m git_pmem "$@"
exec {python} -X importtime -m git_pmem "$@" 2>{log}/$(date +%s%N)
"""


@pytest.mark.parametrize("host", ALL, indirect=True, ids=lambda each: each.__name__.lower())
def test_the_server_answers_once_it_has_started(host, home):  # noqa: F811
    log = (home / "log").path
    script = WRAPPER.format(python=shlex.quote(sys.executable), log=shlex.quote(str(log)))
    wrapper = home.put("bin/git-pmem", script, mode=0o755)
    folders = [wrapper.parent, f"{os.environ['AGENT_HOSTS']}/node_modules/.bin", "/usr/bin", "/bin"]
    env = {"PATH": os.pathsep.join(map(str, folders))}
    requests = host.converse("hello", host.shell("sleep 6"), host.read("a.txt"), env=env)
    assert [request.count("PATH-DETAIL") for request in requests[1:3]] == [0, 1]
    was_alone = ["git_pmem.agents.main" in run.read_text() for run in sorted(log.iterdir())]
    assert was_alone[-3:] == [False] * 3  # around the last call, and at the end of the turn
