"""One process answers event after event, as fresh ones would."""

import json
import os
import shutil

from git_pmem import progress
from git_pmem.agents.main import answer
from tests.support import entry


def conversation(repo, session):
    read = {"tool_name": "Read", "tool_input": {"file_path": "src/retry.py"}}
    events = [
        {"hook_event_name": "SessionStart"},
        {"hook_event_name": "UserPromptSubmit", "prompt": "Why does the connection pool run dry?"},
        {"hook_event_name": "PostToolUse", **read},
    ]
    return [{"session_id": session, "cwd": str(repo.path), **event} for event in events]


def from_a_fresh_process(repo, event):
    command = ("git", "pmem", "hook", "--host", "claude")
    output = repo.run(*command, stdin=json.dumps(event), env=dict(os.environ)).stdout
    return json.loads(output) if output else None


def test_replies_equal_a_fresh_process_while_the_disk_changes(repo, tmp_path):
    repo.put("src/pool.py", "def acquire():\n    pass\n")
    repo.put("src/retry.py", "")
    repo.pmem("write", "pool", "The connection pool runs dry", "--path", "src/pool.py:1-2")
    repo.pmem("write", "retry", "Retries are capped", "--path", "src/retry.py")

    def link_the_folder_from_outside():
        shutil.move(repo.path / "src", tmp_path / "outside")
        (repo.path / "src").symlink_to(tmp_path / "outside")

    changes = [
        lambda: None,
        lambda: repo.pmem("write", "pool", "The connection pool runs dry at night"),
        lambda: repo.put("src/pool.py", "def take():\n    return 1\n"),
        link_the_folder_from_outside,
    ]
    told = []
    for number, change in enumerate(changes):
        change()
        living = [answer(event, "claude") for event in conversation(repo, f"living{number}")]
        fresh = [from_a_fresh_process(repo, e) for e in conversation(repo, f"fresh{number}")]
        assert living == fresh
        told.append(str(living))
    assert "Retries are capped" in told[0]
    assert "at night" in told[1]
    assert "[stale" not in told[1]
    assert "[stale" in told[2]


def test_the_limits_end_with_their_request(repo):
    repo.put(".ai/memory.md", entry("a"))
    assert answer(conversation(repo, "one")[0], "claude")
    assert progress.deadline.get(None) is None
    assert progress.max_searched_files.get(None) is None


def test_an_event_without_a_folder_gets_the_hooks_and_not_the_processes(repo, home, monkeypatch):
    repo.put(".ai/memory.md", entry("a", "Known here"))
    start = {"hook_event_name": "SessionStart"}
    assert "Known here" in str(from_a_fresh_process(repo, start))
    monkeypatch.chdir(repo.path)
    assert answer(start, "claude", folder=str(home.path)) is None
    monkeypatch.chdir(home.path)
    assert "Known here" in str(answer(start, "claude", folder=str(repo.path)))
