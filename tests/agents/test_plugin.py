"""The plugin's shipped hooks and server, driven as Claude Code drives them."""

import json
import os
import threading
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

from git_pmem.agents import claims, main, respond
from git_pmem.agents.hosts import host_named
from git_pmem.agents.main import answer
from git_pmem.agents.transport import event_tool
from git_pmem.agents.transport.resident import Resident
from git_pmem.store.places import state_home
from tests.support import Folder, new_repository

PLUGIN = Path(__file__).parents[2] / "plugins/claude"
HOOKS = json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"]
SERVER = json.loads((PLUGIN / ".mcp.json").read_text())["mcpServers"]["pmem"]
TOOL = "mcp__plugin_git-pmem_pmem__project_memory"


@pytest.fixture
def repo(repo):
    repo.put("a.txt", "content\n")
    repo.pmem("write", "pool", "The connection pool runs dry", "--cause", "RECALLED")
    repo.pmem("write", "tied", "Mind this file", "--cause", "TIED", "--path", "a.txt")
    repo.pmem("write", "limit", "Raise it", "--symptom", "too many sockets", "--cause", "FAILED")
    repo.pmem("write", "deps", "Cannot find package leftpad: install it", "--cause", "PRINTED")
    repo.pmem("write", "no-bad", "Never make that file", "--forbid-command", "touch bad")
    return repo


def event(folder, name, session="one", **fields):
    return {"hook_event_name": name, "session_id": session, "cwd": str(folder.path), **fields}


def call(folder, name, tool, arguments, session="one", **fields):
    fields |= {"tool_name": tool, "tool_input": arguments, "tool_use_id": str(arguments)}
    return event(folder, name, session, **fields)


def through_server(folder, events, env=None):
    env = os.environ | SERVER["env"] | (env or {})
    server = StdioServerParameters(**SERVER | {"env": env}, cwd=folder.path)

    async def converse():
        replies = []
        async with Client(server) as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == ["project_memory"]
            for each in events:
                [hook] = HOOKS[each["hook_event_name"]][0]["hooks"]
                fields = {}
                for name, template in hook["input"].items():
                    value = each.get(template.strip("${}"), "")
                    fields[name] = value if isinstance(value, str) else json.dumps(value)
                result = await client.call_tool(hook["tool"], fields)
                assert not result.is_error
                replies.append(json.loads(result.content[0].text or "null"))
        return replies

    return anyio.run(converse)


def test_the_server_replies_as_the_command_does(repo, tmp_path):
    repo.git("config", "pmem.remind", "strict")
    elsewhere = {"action": "write", "id": "x", "cwd": str(new_repository(tmp_path / "other").path)}
    printed = {"stdout": "error: Cannot find package 'leftpad'"}

    def conversation(session):
        def tool(name, *given, **fields):
            return call(repo, name, *given, session, **fields)

        answer(event(repo, "SessionStart", session), "claude")
        return [
            event(
                repo, "UserPromptSubmit", session, prompt="why does the connection pool run dry?"
            ),
            tool("PreToolUse", "Bash", {"command": "touch bad"}),
            tool("PreToolUse", TOOL, {"action": "write", "id": "no-bad", "status": "superseded"}),
            tool("PreToolUse", TOOL, elsewhere),
            tool("PostToolUse", "Write", {"file_path": "a.txt"}, tool_response="not JSON"),
            tool("PostToolUse", "Bash", {"command": "make | tail"}, tool_response=printed),
            tool("PostToolUseFailure", "Bash", {"command": "make"}, error="too many sockets"),
            event(repo, "Stop", session, stop_hook_active=False),
            event(repo, "Stop", session, stop_hook_active=True),
        ]

    replies = through_server(repo, conversation("one"))
    assert replies == [answer(each, "claude") for each in conversation("two")]
    expected = ["RECALLED", "'deny'", "'ask'", "'ask'", "TIED", "PRINTED", "FAILED", "[git pmem]"]
    for reply, text in zip(replies, [*expected, "None"], strict=True):
        assert text in str(reply)


def test_the_first_hook_to_get_an_event_answers_it(repo):
    first, second = (call(repo, "PreToolUse", "Bash", {"command": f"touch bad {n}"}) for n in "12")
    assert answer(first, "claude")
    assert [bool(reply) for reply in through_server(repo, [first, second])] == [False, True]
    assert answer(second, "claude") is None
    assert answer(first, "claude")  # as when a hook starts again after its server has hung


@pytest.mark.parametrize("plugin_is_first", [True, False])
def test_the_start_text_comes_once(repo, plugin_is_first):
    repo.pmem("install", "claude")
    own = json.loads(repo.get(".claude/settings.json"))["hooks"]
    told = []
    for hooks in [HOOKS, own] if plugin_is_first else [own, HOOKS]:
        command = hooks["SessionStart"][0]["hooks"][0]["command"]
        told.append(repo.run("sh", "-c", command, stdin=json.dumps(event(repo, "SessionStart"))))
    assert ["Mind this file" in each.stdout for each in told] == [True, False]


def test_an_old_damaged_or_unwritable_claim_loses_no_refusal(repo, monkeypatch):
    banned = call(repo, "PreToolUse", "Bash", {"command": "touch bad"})
    path = Path(state_home(), "claims")
    assert answer(banned, "claude", scope="plugin")
    with monkeypatch.context() as patch:
        patch.setattr(claims, "_KEPT_SECONDS", -1)
        assert answer(banned, "claude")
    path.write_bytes(b"\xff\0 x\n\n1 2 " + b"9" * 5000)
    assert answer(banned, "claude", scope="plugin")
    path.unlink()
    path.mkdir()
    assert answer(banned, "claude")


def test_it_is_silent_without_a_memory_and_for_a_summarizer(repo, tmp_path):
    folders = [Folder(tmp_path / "plain"), new_repository(tmp_path / "empty"), repo]
    asked = {"prompt": "why does the connection pool run dry?"}
    events = [event(each, "UserPromptSubmit", each.path.name, **asked) for each in folders]
    assert through_server(folders[0], events[:2]) == [None, None]
    assert through_server(repo, events[2:], {"PMEM_SUMMARIZING": "1"}) == [None]


def test_doctor_knows_whether_it_is_enabled(repo, home):
    home.put(".claude/settings.json", '{"enabledPlugins": {"git-pmem@git-pmem": true}}')
    assert "claude plugin" in repo.pmem("doctor", status=None).stdout
    repo.put(".claude/settings.local.json", '{"enabledPlugins": {"git-pmem@git-pmem": false}}')
    assert "claude plugin" not in repo.pmem("doctor", status=None).stdout


def test_a_late_event_delays_no_refusal_and_loses_no_entry(repo, monkeypatch):
    monkeypatch.setattr("gc.freeze", lambda: None)
    resident, may_go_on, real = Resident(), threading.Event(), respond.respond
    tool = event_tool.EventTool(resident, host_named("claude"))
    ask = event(repo, "UserPromptSubmit", prompt="why does the connection pool run dry?")
    answer(event(repo, "SessionStart"), "claude")
    with monkeypatch.context() as patch:
        patch.setattr(respond, "respond", lambda *given: may_go_on.wait(30) and real(*given))
        patch.setattr(event_tool, "_DEADLINE", 0.5)
        assert anyio.run(tool.answer, ask | {"prompt_id": "1"}) == ""
    refusal = anyio.run(tool.answer, call(repo, "PreToolUse", "Bash", {"command": "touch bad"}))
    may_go_on.set()
    resident.submit(lambda: None).result()
    assert "deny" in refusal
    assert "RECALLED" in anyio.run(tool.answer, ask | {"prompt_id": "2"})
    assert "RECALLED" not in anyio.run(tool.answer, ask | {"prompt_id": "3"})


def test_a_hook_that_comes_first_and_fails_loses_no_refusal(repo, monkeypatch):
    banned = call(repo, "PreToolUse", "Bash", {"command": "touch bad"})
    with monkeypatch.context() as patch:
        patch.setattr(main, "objection", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            answer(banned, "claude", scope="plugin")
    assert "deny" in str(answer(banned, "claude"))
