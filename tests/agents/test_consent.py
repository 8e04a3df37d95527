"""A write by our tool to a folder that the conversation has not worked in."""

import json

import pytest

from tests.agents.test_hook import POOL, Agent
from tests.support import new_repository

TOOL = "mcp__pmem__project_memory"


@pytest.fixture
def other(repo):
    other = new_repository(repo.path.parent / "other")
    other.put("src/a.py", "")
    return other


@pytest.fixture
def agent(repo):
    repo.put(".ai/bugs.md", POOL)
    agent = Agent(repo)
    agent.send("SessionStart")
    return agent


def reply(repo, arguments, host="claude", event="PreToolUse", **fields):
    payload = {"hook_event_name": event, "session_id": "one", "cwd": str(repo.path)}
    call = {"tool_name": TOOL, "tool_input": {"action": "write"} | arguments}
    result = repo.pmem("hook", "--host", host, stdin=json.dumps(payload | call | fields))
    assert result.stderr == ""
    return result.stdout


def is_asked(repo, arguments, **fields):
    return '"permissionDecision": "ask"' in reply(repo, arguments, **fields)


@pytest.mark.usefixtures("agent")
def test_only_a_write_elsewhere_is_asked_about(repo, other):
    there = str(other.path)
    repo.commit()
    repo.git("worktree", "add", "../work")
    (repo.path / "link").symlink_to(other.path)
    asked = [
        *({"cwd": each} for each in (there, "../other/src", "link", [there], "..")),
        {" CWD": there, "scope": "private"},
        *({"cwd": there, "action": each} for each in ("Save", "forget", "correct", "page_write")),
        {"cwd": there, "action": "note", "text": "Busy"},
    ]
    unasked = [
        *({"cwd": each} for each in ("", ".ai", "../work", "missing", "a\0b")),
        *({"cwd": there, "action": each} for each in ("search", "note")),
        {"cwd": there, "scope": "global"},
    ]
    assert [each for each in asked + unasked if is_asked(repo, each)] == asked


def test_work_in_a_repository_ends_the_questions_for_the_conversation(agent, repo, other):
    write = {"cwd": str(other.path)}
    agent.tool(TOOL, write | {"action": "search", "path": str(other.path / "src/a.py")})
    assert is_asked(repo, write)
    agent.tool("Edit", {"file_path": str(other.path / "src/a.py")})
    agent.send("SessionStart", source="compact")
    assert (is_asked(repo, write), is_asked(repo, write, agent_id="helper")) == (False, False)
    assert is_asked(repo, write, session_id="another")


def test_an_approved_write_is_asked_about_once(agent, repo, other):
    write = {"action": "write", "cwd": str(other.path)}
    agent.send("PostToolUseFailure", tool_name=TOOL, tool_input=write)
    assert is_asked(repo, write)
    agent.tool(TOOL, write)
    assert not is_asked(repo, write)


def test_each_host_is_asked_in_its_own_words_or_not_at_all(repo, other):
    write = {"cwd": str(other.path)}
    copilot = json.loads(reply(repo, write, "copilot"))
    assert copilot["permissionDecision"] == "ask"
    assert str(other.path) in copilot["permissionDecisionReason"]
    assert reply(repo, write, "codex") == ""


@pytest.mark.parametrize(
    ("arguments", "is_said"),
    [("claude copilot", True), ("claude --no-tool", False), ("copilot", False)],
)
def test_install_says_what_it_approves(repo, arguments, is_said):
    output = repo.pmem("install", *arguments.split()).stdout
    assert ("pre-approves the project_memory tool in claude. " in output) == is_said
