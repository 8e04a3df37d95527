import json
from pathlib import Path

import pytest

from git_pmem.agents.reminder import RULE_REQUEST
from git_pmem.store.places import state_home
from tests.agents.test_hook import Agent
from tests.support import entry

RULE = "We never use f-strings in translated text"
ERROR = "Error: cannot connect to the ledger database with password=hunter2"


@pytest.fixture
def agent(repo):
    repo.put(".ai/memory.md", entry("a"))
    return Agent(repo)


def saved_state():
    return b"".join(file.read_bytes() for file in Path(state_home()).rglob("*") if file.is_file())


def fail(agent, command, error=ERROR, times=2):
    for _ in range(times):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        agent.send("PostToolUseFailure", error=error, **call)


def run(agent, command, output="ok"):
    return agent.tool("Bash", {"command": command}, tool_response={"stdout": output})


@pytest.mark.parametrize(
    ("prompt", "is_asked"),
    [
        ("pnpm, not npm", True),
        ("以后都用中文回答", True),
        ("不要用npm", True),
        ("go on !", False),
        ("好的，继续。", False),
    ],
)
def test_a_prompt_after_work_asks_for_a_rule(agent, prompt, is_asked):
    assert agent.prompt(prompt) == ""
    run(agent, "make")
    assert agent.prompt(prompt) == (RULE_REQUEST + "\n" if is_asked else "")
    assert len(RULE_REQUEST) <= 120
    assert prompt.encode() not in saved_state()
    assert json.dumps(prompt)[1:-1].encode() not in saved_state()
    assert agent.send("Stop") == ""
    assert agent.prompt(prompt) == ""


@pytest.mark.parametrize("setting", [("remind", "off"), ("agents", "read-only")])
def test_nothing_is_asked_for_when_switched_off(agent, setting):
    agent.repo.pmem("config", *setting)
    fail(agent, "make")
    assert run(agent, "make") == ""
    assert agent.prompt(RULE) == ""


def test_a_command_that_passes_at_last_asks_once_for_the_lesson(agent):
    fail(agent, "npm run migrate")
    assert run(agent, "npm run lint") == ""
    told = run(agent, "PORT=5433 npm run migrate --silent 2>&1 | tail -5")
    assert "symptom: Error: cannot connect to the ledger database" in told
    assert "hunter2" not in told
    assert b"hunter2" not in saved_state()
    assert run(agent, "npm run migrate") == ""
    assert agent.send("Stop") == ""


def test_an_error_counts_without_an_exit_code(agent):
    for _ in range(3):
        assert run(agent, "make | tail", ERROR) == ""
    assert "now passes" in run(agent, "make | tail")


@pytest.mark.parametrize(("command", "times"), [("make", 1), ("grep -r x src", 2)])
def test_one_failure_or_an_empty_search_is_no_lesson(agent, command, times):
    fail(agent, command, "Exit code 1", times)
    assert run(agent, command) == ""


def test_a_known_lesson_is_not_asked_for_again(agent):
    agent.repo.pmem("write", "ledger", "Error: cannot connect to the ledger database", "--kind=bug")
    fail(agent, "make")
    assert "now passes" not in run(agent, "make")


@pytest.mark.parametrize(
    ("change", "is_reminded"),
    [
        (["--status", "done"], True),
        (["--status", "resolved"], True),
        (["Labels are cached"], False),
    ],
)
def test_a_new_status_records_no_lesson(library, change, is_reminded):
    library.pmem("write", "old", "Merge the three labels", "--kind", "task")
    agent = Agent(library)
    agent.prompt()
    library.pmem("write", "old", *change)
    assert bool(agent.changing_turn()) == is_reminded


@pytest.mark.parametrize(
    ("command", "is_change"),
    [
        ("echo x > a.txt", True),
        ("echo x >>'new file.txt'", True),
        ("cd .. && sed -i s/a/b/ 'a repo/a.txt'", True),
        ("rm gone.txt", True),
        ("mv ../out.txt src", True),
        ("git apply ../out.txt", True),
        ("cat a.txt > ../out.txt 2>&1", False),
        ("cat a.txt | tee ../out.txt", False),
        ("cd .. && echo x > out.txt", False),
        ("sed -i 's/a b/c/' ../out.txt", False),
        ('rm -rf "$SCRATCH" ../out.txt', False),
        ("cat > ../out.txt <<'END'\nif a > b: rm c\nEND", False),
        ("echo x > .git/message", False),
    ],
)
def test_only_a_command_that_changes_the_project_brings_a_reminder(repo, command, is_change):
    for name in ("a.txt", "../out.txt"):
        repo.put(name, "")
    repo.put(".ai/memory.md", entry("a"))
    agent = Agent(repo)
    agent.prompt()
    agent.tool("Bash", {"command": command})
    assert bool(agent.send("Stop")) == is_change


def test_an_edit_elsewhere_is_no_change_and_one_in_a_worktree_is(library, home):
    library.git("worktree", "add", "../other")
    agent = Agent(library)
    for folder, is_change in ((home.path, False), (library.path.parent / "other", True)):
        agent.prompt()
        agent.tool("Write", {"file_path": str(folder / "plan.md"), "content": "x"})
        assert ("end with your full answer" in agent.send("Stop")) == is_change


@pytest.mark.parametrize(
    ("entrypoint", "attended", "is_reminded"),
    [("cli", "1", True), ("sdk-ts", "1", True), ("sdk-cli", "0", False), ("sdk-py", "", False)],
)
def test_claude_is_reminded_only_if_someone_reads(
    library, monkeypatch, entrypoint, attended, is_reminded
):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", entrypoint)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ATTENDED", attended)
    assert bool(Agent(library, "one", "--host", "claude").changing_turn()) == is_reminded


@pytest.mark.parametrize("line", ['{"payload": {"source": "cli"}}', "[]", "{", ""])
def test_codex_is_reminded_unless_its_transcript_says_exec(library, home, line):
    agent = Agent(library, "one", "--host", "codex")
    agent.prompt()
    agent.tool("Bash", {"command": "echo x > a.txt"})
    assert agent.send("Stop", transcript_path=str(home.put("transcript", line)))
