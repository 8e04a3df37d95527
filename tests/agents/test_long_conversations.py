import json
import subprocess

import pytest

from git_pmem.agents import shell
from tests.agents.test_hook import POOL, Agent
from tests.support import Folder, entry, new_repository

DRY = "the connection pool is dry"


@pytest.fixture
def started(repo):
    repo.put("src/pool.py", "")
    repo.put(".ai/bugs.md", POOL)
    repo.commit()

    def start(host):
        agent = Agent(repo, "one", "--host", host)
        agent.send("SessionStart", source="startup")
        return agent

    return start


def before_write(agent, directory, **arguments):
    """What the hook answers before a call of our tool."""
    payload = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(directory)}
    call = {"tool_name": "mcp__pmem__project_memory", "tool_input": {"id": "new", **arguments}}
    answer = agent.repo.pmem("hook", *agent.options, stdin=json.dumps(payload | call)).output
    return answer and json.loads(answer)["hookSpecificOutput"]


def test_compaction_rebuilds_the_start_and_forgets_what_was_shown(started, repo):
    agent = started("codex")
    assert "tried: more" in agent.prompt(DRY)
    repo.pmem("write", "utc", "Store times in UTC", "--kind", "constraint")
    assert "UTC" in agent.prompt()
    fresh = agent.send("SessionStart", source="compact")
    assert "UTC" in fresh
    again = agent.prompt(DRY)
    assert ("tried: more" in again, "UTC" in again) == (True, False)
    assert agent.send("SessionStart", source="resume") == fresh


@pytest.mark.parametrize(
    ("event", "fields"),
    [("PreCompress", {"trigger": "manual"}), ("SessionStart", {"source": "clear"})],
)
def test_gemini_gets_a_fresh_start_with_the_next_prompt(started, repo, event, fields):
    agent = started("gemini")
    agent.send("BeforeAgent", prompt=DRY)
    repo.pmem("write", "utc", "Store times in UTC")
    assert agent.send(event, **fields) == ""
    text = agent.send("BeforeAgent", prompt=DRY)
    assert (text.count("UTC"), "tried: more" in text, "How to use" in text) == (1, True, True)
    assert agent.send("BeforeAgent", prompt=DRY) == ""


def test_a_worktree_is_the_same_project_and_gets_the_writes(started, repo):
    agent, work = started("claude"), repo.path / ".claude/worktrees/job"
    repo.git("worktree", "add", work)
    Folder(work).pmem("write", "branch", "Only on the branch")
    told = agent.prompt(cwd=str(work))
    assert ("Another repository" in told, "cwd" in told) == (False, True)
    assert "Only on the branch" in told
    assert before_write(agent, work)["updatedInput"] == {"id": "new", "cwd": str(work)}
    assert before_write(agent, work, cwd=str(repo.path)) == before_write(agent, repo.path) == ""
    refusal = before_write(Agent(repo, "one", "--host", "codex"), work)
    assert refusal["permissionDecisionReason"].endswith(f"cwd: {work}")


def test_a_file_in_a_worktree_brings_its_entries_from_the_main_checkout(started, repo, tmp_path):
    agent = started("claude")
    repo.git("worktree", "add", tmp_path / "job")
    assert "tried: more" in agent.tool("Read", {"file_path": str(tmp_path / "job/src/pool.py")})


def test_in_another_project_the_first_is_still_recalled_and_written(started, repo, tmp_path):
    agent, other = started("claude"), new_repository(tmp_path / "other")
    assert before_write(agent, other.path) == ""  # which keeps no memory
    other.put(".ai/memory.md", entry("theirs"))
    assert f"In {repo.path}:\n## Recalled" in agent.prompt(DRY, cwd=str(other.path))
    assert before_write(agent, other.path, id="pool") == ""
    assert before_write(agent, other.path)["updatedInput"]["cwd"] == str(other.path)
    assert "runs dry" in agent.send("SessionStart", source="compact", cwd=str(other.path))


@pytest.mark.parametrize(
    ("host", "event", "traffic"),
    [
        ("claude", "UserPromptSubmit", "<task-notification>\n{}\n</task-notification>"),
        ("claude", "UserPromptSubmit", "<ide_selection>{}</ide_selection>\nthanks"),
        ("codex", "UserPromptSubmit", "<subagent_notification>{}</subagent_notification>"),
        ("gemini", "BeforeAgent", "see @a\n--- Content from referenced files ---\n{}"),
    ],
)
def test_only_what_a_person_asked_sets_off_recall(started, host, event, traffic):
    agent = started(host)
    assert agent.send(event, prompt=traffic.format(DRY)) == ""
    assert "tried: more" in agent.send(event, prompt=f"{DRY}\n{traffic.format('x')}")


@pytest.mark.parametrize(
    "command",
    [
        "cd src && cat a.py",
        "cd 'src'; nl -ba a.py | sed -n 1,9p",
        "(cd src/deep && ls) && cat src/a.py",
        "cd src/deep\nhead ../a.py",
        "pushd src >/dev/null && wc <a.py",
        'bash -lc "cd src && cat a.py"',
        "git -C src diff -- a.py",
        "git show HEAD:src/a.py",
        "pytest src/a.py::test_one",
        "ruff --stdin-filename=src/a.py",
        "cat src/*.py",
        "if cd src; then cat a.py; fi",
        'echo "$(date)" `cat src/a.py`',
        "Set-Location src; Get-Content -Path .\\a.py",
    ],
)
def test_the_common_shell_forms_name_their_file(repo, command):
    for name in ("a.py", "src/a.py", "src/deep/b.py"):
        repo.put(name, "")
    named = shell.named_files(command, str(repo.path))
    assert {(repo.path / each).resolve() for each in named} == {repo.path / "src/a.py"}


@pytest.mark.parametrize(
    ("arguments", "folder"),
    [
        ({"command": "cd src && cat pool.py"}, "."),
        ({"command": "cd src && cat pool.py"}, "src"),
        ({"cmd": "cat pool.py", "workdir": "src"}, "."),
        ({"command": ["sh", "-c", "cd src; cat pool.py"]}, "."),
        (
            {"command": "cd src && apply_patch <<E\n*** Begin Patch\n*** Update File: pool.py\nE"},
            ".",
        ),
    ],
)
def test_a_command_that_changes_folder_brings_its_file_s_entries(started, repo, arguments, folder):
    assert "tried: more" in started("codex").tool("Bash", arguments, cwd=str(repo.path / folder))


def test_a_whole_event_is_answered_though_stdin_stays_open(started, repo):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(["git", "pmem", "hook"], cwd=repo.path, **pipes) as hook:
        for part in (b'{"a": {}', b', "hook_event_name": "SessionStart"}\n'):
            hook.stdin.write(part)
        assert b"runs dry" in hook.stdout.read()


def test_a_team_sets_the_reminder_and_a_person_s_own_setting_wins(started, repo):
    agent = started("codex")
    repo.put(".ai/config", "[pmem]\nremind = off\n")
    assert (repo.rules(), agent.changing_turn()) == ([], "")
    assert repo.json("config", "remind")[0]["origin"] == ".ai/config"
    repo.pmem("config", "remind", "light")
    assert "nothing was written" in agent.changing_turn()
    repo.put(".ai/config", "[pmem]\nremind = often\n")
    assert repo.rules() == ["bad-config"]
