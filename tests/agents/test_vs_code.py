"""The payloads have the shapes of VS Code's manual, and its tools those of its source."""

import json

import pytest

from tests.agents.test_copilot_cursor import CLAUDE_STARTS, START, entries, send  # noqa: F401

TRANSCRIPT = "workspaceStorage/1/GitHub.copilot-chat/transcripts/s.jsonl"


def vs_code(repo, event, *options, **fields):
    """All that it reads of the reply."""
    common = {"session_id": "s", "hook_event_name": event, "cwd": str(repo.path)}
    common |= {"timestamp": "1", "transcript_path": TRANSCRIPT}
    reply = send(repo, common | fields, options or ("--host", "copilot"))
    return reply.get("hookSpecificOutput", {})


def edits(line):
    replace = {"filePath": "a.txt", "oldString": "old", "newString": line}
    harmless = {"filePath": "b.txt", "oldString": "", "newString": "x"}
    patch = f"*** Begin Patch\n*** Update File: a.txt\n+{line}\n*** End Patch"
    return {
        "create_file": {"filePath": "a.txt", "content": line},
        "insert_edit_into_file": {"filePath": "a.txt", "code": f"eval(kept)\n{line}"},
        "replace_string_in_file": replace,
        "multi_replace_string_in_file": {"replacements": [harmless, None, replace]},
        "apply_patch": {"input": patch},
        "edit_notebook_file": {"filePath": "a.ipynb", "editType": "insert", "newCode": ["", line]},
    }


@pytest.mark.parametrize("tool", edits(""))
def test_each_editing_tool_is_refused_a_forbidden_line(repo, tool):
    repo.put("a.txt", "eval(kept)\nold\n")
    repo.pmem("write", "no-eval", "Never evaluate input", "--forbid", "eval(")
    bad, good = (
        vs_code(repo, "PreToolUse", tool_name=tool, tool_input=edits(line)[tool])
        for line in ("eval(x)", "x")
    )
    assert (bad["permissionDecision"], good) == ("deny", {})


def test_it_gets_the_start_text_recall_and_a_reminder(repo):
    assert START in vs_code(repo, "SessionStart", source="new")["additionalContext"]
    assert "RECALLED" in str(vs_code(repo, "UserPromptSubmit", prompt="the connection pool is dry"))
    tool = "multi_replace_string_in_file"
    assert "TIED" in str(vs_code(repo, "PostToolUse", tool_name=tool, tool_input=edits("x")[tool]))
    stop = vs_code(repo, "Stop")
    assert (stop["decision"], stop["reason"].startswith("[git pmem]")) == ("block", True)


def test_the_common_fields_may_be_in_camel_case(repo):
    payload = {"hookEventName": "SessionStart", "sessionId": "s", "cwd": str(repo.path)}
    assert START in json.dumps(send(repo, payload, ("--host", "copilot"))["hookSpecificOutput"])


def test_claude_s_hooks_stand_in_until_it_has_copilot_s(repo):
    assert START in vs_code(repo, "SessionStart", *CLAUDE_STARTS[0])["additionalContext"]
    repo.pmem("install", "copilot")
    assert [vs_code(repo, "SessionStart", *options) for options in CLAUDE_STARTS] == [{}, {}]
