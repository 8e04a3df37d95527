"""Copilot's payloads have the shapes that it was seen to send, and Cursor's those of its manual."""

import json

import pytest

from tests.support import entry

START = "How to use this memory"
CLAUDE_STARTS = [("--host", "claude", "--part", part) for part in "12"]


@pytest.fixture(autouse=True)
def entries(repo, monkeypatch):
    monkeypatch.delenv("COPILOT_HOME", raising=False)
    repo.put("a.txt", "")
    repo.put(
        ".ai/bugs.md",
        entry("pool", "The connection pool runs dry", "tried: RECALLED", kind="bug")
        + entry("tied", "Mind this file", "TIED", "path: a.txt", kind="bug"),
    )


def send(repo, payload, options, env=None):
    result = (repo / "..").pmem("hook", *options, stdin=json.dumps(payload), env=env)
    assert result.stderr == ""
    return json.loads(result.stdout or "{}")


def cursor(repo, event, *options, **fields):
    common = {"conversation_id": "c", "hook_event_name": event, "workspace_roots": [str(repo.path)]}
    return send(repo, common | fields, options or ("--host", "cursor"))


def copilot(repo, event, *options, **fields):
    common = {"session_id": "s", "hook_event_name": event, "cwd": str(repo.path), "timestamp": "1"}
    return send(repo, common | fields, options or ("--host", "copilot"), {"COPILOT_CLI": "1"})


def test_cursor_gets_the_start_text_and_each_entry_once(repo):
    assert START in cursor(repo, "sessionStart")["additional_context"]
    reply = cursor(repo, "beforeSubmitPrompt", prompt="why does the connection pool run dry?")
    assert (reply["continue"], "RECALLED" in reply["additional_context"]) == (True, True)
    read = {
        "tool_name": "Read",
        "tool_input": {"file_path": "a.txt"},
        "tool_output": "x",
        "cwd": "",
    }
    assert "TIED" in cursor(repo, "postToolUse", **read)["additional_context"]
    assert cursor(repo, "postToolUse", **read) == {}
    assert cursor(repo, "preCompact", trigger="auto") == {}
    assert START in cursor(repo, "postToolUse", **read)["additional_context"]


@pytest.mark.parametrize(("path", "text"), [("file_path", "content"), ("path", "contents")])
def test_cursor_is_refused_a_forbidden_line(repo, path, text):
    repo.pmem("write", "no-eval", "Never evaluate input", "--forbid", "eval(")
    bad, good = (
        cursor(repo, "preToolUse", tool_name="Write", tool_input={path: "b.py", text: line})
        for line in ("eval(x)", "x")
    )
    assert (bad["permission"], "no-eval" in bad["agent_message"], good) == ("deny", True, {})


@pytest.mark.parametrize("status", [0, 1, 10])
def test_a_command_brings_the_entry_that_it_quotes_whatever_its_status(repo, status):
    repo.pmem("write", "limit", "Raise it", "--symptom", "too many sockets", "--cause", "CAUSE")
    call, output = {"tool_input": {"command": "make"}}, "error: too many sockets"
    result = {"text_result_for_llm": f"{output}\n<shellId: 0 completed with exit code {status}>"}
    encoded = json.dumps({"exitCode": status, "stdout": output})
    replies = [
        copilot(repo, "PostToolUse", tool_name="Bash", tool_result=result, **call),
        cursor(repo, "postToolUse", tool_name="Shell", tool_output=encoded, **call),
    ]
    assert ["CAUSE" in str(reply) for reply in replies] == [True, True]


@pytest.mark.parametrize(("status", "keys"), [("completed", ["followup_message"]), ("aborted", [])])
def test_cursor_is_reminded_once_unless_the_user_stopped_it(repo, status, keys):
    cursor(repo, "beforeSubmitPrompt", prompt="hello")
    cursor(repo, "postToolUse", tool_name="Write", tool_input={"file_path": "a.py"})
    assert list(reply := cursor(repo, "stop", status=status, loop_count=0)) == keys
    assert cursor(repo, "beforeSubmitPrompt", prompt=reply.get("followup_message", "")) == {}
    assert cursor(repo, "stop", status="completed", loop_count=1) == {}


def test_copilot_s_own_prompts_recall_nothing(repo):
    words = "why does the connection pool run dry?"
    assert copilot(repo, "UserPromptSubmit", prompt=f"<system_notification>\n{words}") == {}
    subagent = {"session_id": "a", "agent_id": "a", "parent_agent_id": "s"}
    assert copilot(repo, "UserPromptSubmit", prompt=words, **subagent) == {}
    assert "RECALLED" in copilot(repo, "UserPromptSubmit", prompt=words)["additionalContext"]


@pytest.mark.parametrize("scope", [[], ["--user"]], ids=["project", "user"])
@pytest.mark.parametrize(
    ("host", "event", "key"),
    [
        (copilot, "SessionStart", "additionalContext"),
        (cursor, "sessionStart", "additional_context"),
    ],
)
def test_claude_s_hooks_stand_in_until_a_host_has_its_own(repo, scope, host, event, key):
    first, second = (host(repo, event, *options) for options in CLAUDE_STARTS)
    assert (START in first[key], second) == (True, {})
    repo.pmem("install", *scope, host.__name__)
    assert [host(repo, event, *options) for options in CLAUDE_STARTS] == [{}, {}]


def test_claude_started_from_copilot_s_shell_is_still_answered(repo):
    repo.pmem("install", "copilot")
    payload = {"session_id": "s", "hook_event_name": "SessionStart", "cwd": str(repo.path)}
    assert "hookSpecificOutput" in send(repo, payload, CLAUDE_STARTS[0], {"COPILOT_CLI": "1"})


@pytest.mark.parametrize("scope", [[], ["--user"]], ids=["project", "user"])
def test_uninstall_gives_back_every_byte(repo, home, scope):
    theirs = {"version": 1, "hooks": {"stop": [{"command": "make"}]}}
    (home if scope else repo).put(".cursor/hooks.json", json.dumps(theirs, indent=2) + "\n")

    def files():
        return [{k: v for k, v in each.contents().items() if v} for each in (repo, home)]

    before = files()
    assert len(repo.json("install", *scope, "copilot", "cursor")["changes"]) == 5
    assert repo.json("install", *scope, "copilot", "cursor")["changes"] == []
    repo.pmem("uninstall", *scope, "copilot", "cursor")
    assert files() == before


@pytest.mark.parametrize(("first", "last"), [("claude", "copilot"), ("copilot", "claude")])
def test_the_shared_server_stays_until_its_last_host_goes(repo, first, last):
    for command in (["init", "--no-library", "--no-install"], ["install"], ["install", last]):
        repo.pmem(*command)
    alone = json.loads(repo.get(".mcp.json"))
    repo.pmem("install", first)
    repo.pmem("uninstall", first)
    assert json.loads(repo.get(".mcp.json")) == alone
    repo.pmem("doctor")
    repo.pmem("uninstall", last)
    assert not repo.has(".mcp.json")


def test_hosts_that_share_a_file_are_installed_and_uninstalled_together(repo):
    repo.pmem("install", "claude", "copilot")
    assert repo.json("install", "claude", "copilot")["changes"] == []
    repo.pmem("uninstall", "claude", "copilot")
    assert not repo.has(".mcp.json")


def test_the_user_s_hooks_leave_it_to_the_project_s(repo, home):
    repo.pmem("install", "--user", "cursor")
    [hook] = json.loads(home.get(".cursor/hooks.json"))["hooks"]["sessionStart"]
    options = ("--host", "cursor", "--scope", "user")
    assert " ".join(options) in hook["command"]
    assert START in cursor(repo, "sessionStart", *options)["additional_context"]
    repo.pmem("install", "cursor")
    assert cursor(repo, "sessionStart", *options) == {}


@pytest.mark.parametrize("tool", ["Write", "Shell"])
def test_cursor_gets_json_that_approves_nothing(repo, tool):
    payload = {"hook_event_name": "preToolUse", "cwd": str(repo.path), "tool_name": tool}
    assert repo.pmem("hook", "--host", "cursor", stdin=json.dumps(payload)).output == "{}\n"


@pytest.mark.parametrize("text", ["这是一条中文记忆" * 5, "𠮷" * 40], ids=["3 bytes", "4 bytes"])
def test_what_copilot_gets_after_a_tool_fits_in_ten_kilobytes(repo, home, text):
    repo.put(".ai/memory.md", "".join(entry(f"p{n}", f"{text}{n}") for n in range(140)))
    details = (f"cause: {text * 9}", "path: a.txt")
    tied = (entry(f"t{n}", f"{text * 5}{n}", *details, kind="constraint") for n in range(20))
    repo.put(".ai/bugs.md", "".join(tied))
    repo.pmem("config", "recallChars", "9000")
    assert len(copilot(repo, "SessionStart")["additionalContext"].encode()) > 10_000
    copilot(repo, "PreCompact")
    read = {"tool_name": "Read", "tool_input": {"path": "a.txt"}}
    start, recalled = (copilot(repo, "PostToolUse", **read)["additionalContext"] for _ in range(2))
    assert (START in start, text in start, text in recalled) == (True, True, True)
    assert max(len(start.encode()), len(recalled.encode())) <= 10_000


@pytest.mark.parametrize("event", ["beforeSubmitPrompt", "postToolUse"])
def test_cursor_s_cloud_agent_gets_the_start_text_at_its_first_event(repo, event):
    fields = {"prompt": "hello", "tool_name": "Shell", "tool_input": {"command": "ls"}}
    assert "How to use this memory" in cursor(repo, event, **fields)["additional_context"]
    assert cursor(repo, event, **fields) == {}


def test_cursor_gets_json_from_claude_s_hook_beside_its_own(repo):
    repo.pmem("install", "cursor")
    event = {"hook_event_name": "preToolUse", "tool_name": "Shell", "tool_input": {"command": "ls"}}
    payload = json.dumps(event | {"conversation_id": "c", "workspace_roots": [str(repo.path)]})
    assert repo.pmem("hook", "--host", "claude", stdin=payload).stdout.strip() == "{}"
