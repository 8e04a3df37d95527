"""What a conversation has written, or had at its start, comes again only if that adds something."""

import shlex

import pytest

from tests.recall.test_telling import Conversation, ids
from tests.support import entry

DRY = "The pool runs dry when prefetch is above 1"
ASK = "why does the pool run dry with prefetch?"


def begun(repo, *entries):
    repo.put("src/pool.py", "def acquire():\n    pass\n")
    repo.put(".ai/memory.md", "".join(entries))
    repo.commit()
    agent = Conversation(repo)
    agent.start = agent.send("SessionStart", source="startup")
    return agent


@pytest.mark.parametrize("way", ["tool", "shell", "stdin", "variable"])
def test_an_own_write_is_not_told_back_until_a_compaction(repo, way):
    agent = begun(repo)
    words = ["dry", DRY, "--path", "src/pool.py", "--cause", "a leak"]
    output = repo.pmem("write", *words).stdout
    if way == "tool":
        told = agent.tool("mcp__pmem__project_memory", action="write", conclusion=DRY)
    elif way == "stdin":
        command = f"""echo '{{"conclusion":"{DRY}"}}' | git pmem write --stdin >/dev/null"""
        told = agent.tool("Bash", command=command)
    elif way == "variable":
        told = agent.tool("Bash", output, command='git pmem write "$ID" "$TEXT"')
    else:
        told = agent.tool("Bash", command=f"git pmem write {shlex.join(words)} >/dev/null")
    repo.pmem("write", "theirs", "Thumbnails are square")
    assert ids(told + agent.prompt(ASK) + agent.edit("src/pool.py", "prefetch = 2")) == ["theirs"]
    agent.send("SessionStart", source="compact")
    assert "a leak" in agent.prompt(ASK)


def test_a_rule_of_the_start_text_is_one_line_at_the_first_edit(repo):
    agent = begun(repo, entry("dry", DRY, "path: src/**", kind="constraint"))
    assert ids(agent.start) == ["dry"]
    assert agent.prompt(ASK) + agent.read("src/pool.py") == ""
    told = agent.edit("src/pool.py", "prefetch = 2")
    assert told.splitlines()[1:] == [f"- [constraint] dry (2026-01-05): {DRY}"]
    assert ids(agent.prompt(ASK) + agent.edit("src/pool.py", "prefetch = 3")) == []


def test_details_a_change_and_a_stale_mark_are_worth_telling(repo):
    agent = begun(
        repo,
        entry("dry", DRY, "tried: a larger pool"),
        entry("square", "Thumbnails are square"),
        entry("ledger", "The ledger locks each invoice", "path: src/pool.py"),
    )
    assert "a larger pool" in agent.prompt(ASK)
    assert agent.prompt("are thumbnails square?") == ""
    repo.pmem("write", "square", "Thumbnails are square or round")
    assert ids(agent.prompt("are thumbnails square?")) == ["square"]
    assert agent.prompt("does the ledger lock an invoice?") == ""
    repo.git("rm", "src/pool.py")
    assert "[stale: " in agent.prompt("does the ledger lock an invoice?")


def test_a_subagent_has_had_the_start_text_too(repo):
    agent = begun(repo, entry("dry", DRY, "path: src/**", kind="constraint"))
    assert ids(agent.send("SubagentStart", agent_id="a")) == ["dry"]
    call = {"tool_name": "Read", "tool_input": {"file_path": "src/pool.py"}}
    assert agent.send("PostToolUse", agent_id="a", **call) == ""
