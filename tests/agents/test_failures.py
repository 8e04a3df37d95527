"""What a hook or command leaves behind when it fails."""

import json
import re
import sys

import pytest

from tests.agents.test_hook import Agent
from tests.support import entry, fake_token

# Runs the program with one of its functions replaced.
BROKEN = """
import time
import git_pmem.store.snapshot as snapshot
from git_pmem.__main__ import main

def replacement(*_, **__):
    {body}

snapshot.Snapshot.__init__ = replacement
main()
"""


@pytest.fixture(autouse=True)
def memory(repo):
    repo.put(".ai/memory.md", entry("a"))


def run_broken(repo, body, *arguments, **options):
    script = (repo / "..").put("broken.py", BROKEN.format(body=body))
    return repo.run(sys.executable, script, *arguments, may_crash=True, **options)


def reports(repo, home):
    """The text of each that `doctor` names."""
    checks = repo.json("doctor", status=None)["checks"]
    messages = [check["message"] for check in checks if check["subject"] == "failure"]
    return [home.get(message.rpartition("; see ")[2]) for message in messages]


@pytest.mark.parametrize(
    ("body", "cause"),
    [("raise KeyError('PRIVATE'.lower())", "KeyError"), ("time.sleep(60)", "timed out")],
)
def test_a_hook_s_failure_is_kept_without_the_prompt(repo, home, body, cause):
    event = {"hook_event_name": "UserPromptSubmit", "prompt": "private", "cwd": str(repo.path)}
    assert run_broken(repo, body, "hook", "--host", "claude", stdin=json.dumps(event)).stdout == ""
    [report] = reports(repo, home)
    assert f"claude hook at UserPromptSubmit: {cause}" in report
    assert "in replacement" in report
    assert "private" not in report.replace("/private/", "")


def test_a_command_s_unexpected_error_names_its_log(repo, home):
    body = "import os; raise ValueError(os.environ['LEAK'])"
    result = run_broken(repo, body, "status", status=1, env={"LEAK": f"got {fake_token()}"})
    log = home.get(re.search(r"paste the log (.*)", result.stderr)[1])
    assert "git pmem status: ValueError: got" in log
    assert fake_token() not in log + result.stderr
    assert reports(repo, home) == [log]


def test_only_the_last_reports_are_kept(home):
    from git_pmem.store.crashes import recent_failures, report_hook_error

    for _ in range(25):
        report_hook_error("hook", ValueError())
    assert len(recent_failures()) == 20


def test_doctor_says_when_a_host_s_hook_last_ran(repo):
    repo.pmem("install", "claude")
    assert "claude hook: has not run here yet" in repo.pmem("doctor", status=None).stdout
    Agent(repo, "one", "--host", "claude").prompt()
    assert "claude hook: last ran here at 20" in repo.pmem("doctor", status=None).stdout
