"""`pmem.agents` and `PMEM_AGENTS`."""

import pytest

from git_pmem.agents.main import answer
from git_pmem.agents.tool import call_tool
from tests.agents.test_hook import Agent
from tests.agents.test_use import REQUEST, fail, hook
from tests.support import entry, new_repository

WRITES = [
    {"action": "save", "conclusion": "New"},
    {"action": "write", "conclusion": "New", "scope": "global"},
    {"action": "correct", "id": "ban", "verdict": "invalidated", "reason": "No"},
    {"action": "forget", "id": "ban"},
    {"action": "note", "text": "Working"},
    {"action": "page_write", "id": "plan", "text": "Text"},
]
EDIT = {"tool_name": "Write", "tool_input": {"file_path": "a.py", "content": "eval(x)"}}


@pytest.fixture(params=["setting", "variable"])
def choose(request, library, monkeypatch):
    library.pmem("write", "ban", "Never evaluate", "--forbid", "eval(")
    monkeypatch.chdir(library.path)
    if request.param == "setting":
        return lambda mode: library.git("config", "pmem.agents", mode)
    library.git("config", "pmem.agents", "on")
    return lambda mode: monkeypatch.setenv("PMEM_AGENTS", mode)


@pytest.mark.parametrize("mode", ["read-only", "off", "of"])
def test_the_tool_writes_nowhere(library, choose, mode):
    other = new_repository(library.path.parent / "other")
    choose(mode)
    for arguments in [*WRITES, WRITES[0] | {"cwd": str(other.path)}]:
        assert call_tool(arguments)[0].startswith("error: nothing was done: ")
    assert (library.ids(), other.has(".ai")) == (["ban"], False)
    for action in ("list", "note"):
        assert call_tool({"action": action})[1] == (mode == "off")


def test_read_only_tells_and_refuses_and_asks_for_nothing(library, choose):
    library.put(".ai/library/old.md", entry("old", "The pool runs dry", "path: gone.py"))
    choose("Read_Only")
    start = hook(library, "a", "SessionStart")
    assert ("Never evaluate" in start, "Write an entry" in start) == (True, False)
    recalled = hook(library, "a", "UserPromptSubmit", prompt="Why does the pool run dry?")
    assert ("stale entry" in recalled, "correct" in recalled) == (True, False)
    assert "forbidden" in hook(library, "a", "PreToolUse", **EDIT)
    assert not any(REQUEST in fail(library, session) for session in "abc")
    assert Agent(library).changing_turn() == ""


def test_off_silences_the_hooks_and_leaves_people_and_the_commit_gate(library, choose):
    choose("off")
    for event in ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"):
        assert hook(library, "a", event, prompt="Never evaluate", **EDIT) == ""
    library.pmem("write", "mine", "Written by a person")
    library.pmem("install")
    library.put("a.py", "eval(x)\n")
    assert "forbidden" in library.commit(status=1).output


def test_a_bad_value_is_told(library, choose):
    choose("of")
    assert "Tell the user: " in hook(library, "a", "SessionStart")
    shown = library.pmem("config", "agents")
    assert shown.stdout == "read-only\n"
    assert "must be on, read-only or off" in shown.stderr


def test_the_variable_overrides_the_setting(library, monkeypatch):
    library.pmem("config", "agents", "off")
    monkeypatch.setenv("PMEM_AGENTS", "on")
    assert "Write an entry" in hook(library, "a", "SessionStart")


def test_the_hook_refuses_for_a_server_that_may_lack_the_variable(library, monkeypatch):
    monkeypatch.setenv("PMEM_AGENTS", "read-only")
    call = {"hook_event_name": "PreToolUse", "tool_name": "mcp__pmem__project_memory"}
    call["cwd"] = str(library.path)
    for arguments in WRITES:
        assert "deny" in str(answer(call | {"tool_input": arguments}, "codex"))
    assert answer(call | {"tool_input": {"action": "list"}}, "codex") is None
