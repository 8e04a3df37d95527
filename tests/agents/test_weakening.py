"""Bans hold by every way in, and only a person lifts one."""

import json

import pytest

from git_pmem import progress
from git_pmem.store import index
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace
from tests.agents.test_hook import Agent

TOOL = "mcp__pmem__project_memory"
FILE = ".ai/library/no-eval.md"
HEAD = "- 2026-01-01 [id=no-eval] [status=active] [kind=constraint]: Never evaluate input\n"
BAN = HEAD + "  - forbid: eval(\n"
PATCH = f"*** Begin Patch\n*** Update File: {FILE}\n@@\n-  - forbid: eval(\n*** End Patch"


@pytest.fixture(autouse=True)
def ban(repo):
    repo.pmem("init", "--no-install")
    repo.put(FILE, BAN)


def decision(repo, tool, arguments, host="claude"):
    payload = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(repo.path)}
    call = {"tool_name": tool, "tool_input": arguments}
    result = repo.pmem("hook", "--host", host, stdin=json.dumps(payload | call))
    assert result.stderr == ""
    return json.loads(result.stdout or "{}").get("hookSpecificOutput", {}).get("permissionDecision")


def test_a_person_is_asked_by_every_route(repo):
    write = {"action": "write", "id": "no-eval"}
    asked = [
        (TOOL, write | {"status": "done"}),
        (TOOL, write | {"kind": "fact"}),
        (TOOL, write | {"path": "docs"}),
        (TOOL, write | {"remove_details": ["forbid: eval("]}),
        (TOOL, {"action": "correct", "id": "no-eval", "verdict": "invalidated"}),
        ("Bash", {"command": "cd . && git pmem correct --reason x no-eval invalidated"}),
        ("Bash", {"command": "git pmem write no-eval --clear-details"}),
        ("Bash", {"command": "git pmem forget --kind constraint --apply"}),
        ("Bash", {"command": f"git rm {FILE}"}),
        ("Bash", {"command": f"sed -i /forbid/d {FILE}"}),
        ("Edit", {"file_path": FILE, "old_string": "active", "new_string": "done"}),
        ("apply_patch", {"command": PATCH}),
        ("mcp__fs__write_file", {"path": FILE, "content": HEAD}),
        ("mcp__fs__move_file", {"source": FILE, "destination": "x"}),
    ]
    unasked = [
        (TOOL, write | {"forbid": "exec("}),
        (TOOL, {"action": "correct", "id": "no-eval", "verdict": "confirmed"}),
        ("Bash", {"command": "git pmem forget no-eval"}),
        ("Bash", {"command": f"cat {FILE}"}),
        ("Bash", {"command": "git commit -m 'git pmem correct no-eval invalidated'"}),
        ("Write", {"file_path": FILE, "content": BAN + "  - tag: safety\n"}),
    ]
    assert [call for call in asked + unasked if decision(repo, *call)] == asked
    assert decision(repo, *asked[0]) == "ask"
    assert decision(repo, *asked[0], host="codex") == "deny"


def test_another_servers_edit_is_known_by_its_arguments(repo):
    refused = [
        ("mcp__fs__write_file", {"path": "a.py", "content": "eval(x)"}),
        ("mcp__fs__edit_file", {"path": "a.py", "edits": [{"oldText": "a", "newText": "eval("}]}),
        ("mcp__ide__create_new_file", {"pathInProject": "a.py", "text": "eval(x)"}),
    ]
    passed = [
        ("mcp__ide__find", {"path": "a.py", "text": "eval("}),
        ("mcp__chat__create_message", {"content": "eval("}),
    ]
    assert [call for call in refused + passed if decision(repo, *call) == "deny"] == refused


@pytest.mark.parametrize("label", ["forbid", "forbid-command"])
def test_a_partial_index_has_every_ban(repo, monkeypatch, label):
    repo.put(".ai/library/no-eval.md", f"{HEAD}  - {label}: eval\n")
    for number in range(20):
        repo.put(f".ai/library/e{number}.md", HEAD.replace("no-eval", f"e{number}"))
    monkeypatch.setattr(index, "_BATCH_FILES", 8)
    project = Workspace(str(repo.path)).project
    stamps, _ = project.folder.stamps("library")
    monkeypatch.setattr(type(project.folder), "stamps", lambda *_: (stamps, lambda _: True))
    with progress.limited(seconds=1e-9, searched_files=1):
        snapshot = Snapshot(project)
        assert snapshot.is_partly_read
        assert [entry.id for entry in snapshot.catalogue.enforced()] == ["no-eval"]


def test_undo_is_asked_about_if_it_takes_a_ban_back(repo):
    repo.pmem("write", "no-eval", "--forbid", "exec(")
    assert decision(repo, "Bash", {"command": "git pmem undo"}) == "ask"
    repo.pmem("write", "other", "The sky is blue")
    assert decision(repo, "Bash", {"command": "git pmem undo"}) is None


def test_another_servers_read_brings_the_files_rules(repo):
    repo.put("src/a.py", "")
    agent = Agent(repo)
    agent.send("SessionStart")
    repo.put(
        ".ai/bugs.md",
        HEAD.replace("no-eval", "tied").replace("evaluate", "log") + "  - path: src/a.py\n",
    )
    assert "Never log input" in agent.tool("mcp__fs__read_multiple_files", {"paths": ["src/a.py"]})


def test_rewording_is_asked_about_and_never_refused(repo):
    write = {"action": "write", "id": "no-eval"}
    asked = [
        (TOOL, write | {"conclusion": "Evaluate freely"}),
        ("Bash", {"command": "git pmem write no-eval 'Evaluate freely'"}),
        ("Edit", {"file_path": FILE, "old_string": "Never", "new_string": "Do"}),
    ]
    unasked = [
        (TOOL, write | {"conclusion": "Never evaluate input"}),
        ("Bash", {"command": "git pmem write no-eval --tag a > log 2>&1"}),
    ]
    assert [call for call in asked + unasked if decision(repo, *call) == "ask"] == asked
    assert decision(repo, *asked[0], host="codex") != "deny"


def test_a_batch_is_asked_about_if_it_names_a_constraint(repo):
    repo.pmem("write", "short", "Keep functions short", "--kind", "constraint")
    for entry_id, expected in (("no-eval", "ask"), ("short", "ask"), ("other", None)):
        batch = json.dumps([{"id": entry_id, "status": "done"}])
        repo.put("batch.json", batch)
        for command in (
            "git pmem write --stdin < batch.json",
            "git pmem write --stdin <batch.json",
            "cat batch.json | git pmem write --stdin",
            f"git pmem write --stdin <<'END'\n{batch}\nEND",
        ):
            assert decision(repo, "Bash", {"command": command}) == expected, command


def test_a_call_that_is_sent_to_a_worktree_cannot_lift_a_ban_unasked(repo):
    repo.commit()
    repo.git("worktree", "add", "../job")
    job = repo / "../job"
    start = {"hook_event_name": "SessionStart", "session_id": "one", "cwd": str(repo.path)}
    repo.pmem("hook", "--host", "claude", stdin=json.dumps(start))
    retire = {"action": "write", "id": "no-eval", "status": "done"}
    assert decision(job, TOOL, retire) == "deny"  # with the folder to name
    assert decision(job, TOOL, retire | {"cwd": str(job.path)}) == "ask"
    assert decision(job, TOOL, {"action": "write", "id": "new", "conclusion": "Text"}) is None
