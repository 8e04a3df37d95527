import json
from pathlib import Path

import pytest

from git_pmem.store.places import state_home
from tests.agents.test_hook import Agent
from tests.support import entry


@pytest.mark.parametrize(
    ("prompt", "is_request"),
    [
        ("Never add runtime dependencies. Remember that.", True),
        ("Could you remember that we use tabs?", True),
        ("不要添加依赖，请记住。", True),
        ("No new packages.  Remember that.", True),
        ("OK so remember that we use uv", True),
        ("You should remember this: use uv", True),
        ("Remember that we use uv, can you fix the test?", True),
        ("Use uv and remember that", True),
        ("帮我记住这个", True),
        ("记得用 uv", True),
        ("我记得以前用 pip。你还记得吗？", False),
        ("I always remember to lint", False),
        ("The cache should load and remember the token", False),
        ("Call cache.remember here", False),
        ("Do you remember the pool bug?", False),
        ("I don't remember why. Fix remember_me.", False),
        ("我记住了。实现记住密码功能", False),
    ],
)
def test_a_request_to_remember_brings_one_reminder(repo, prompt, is_request):
    repo.put(".ai/memory.md", entry("a"))
    agent = Agent(repo)
    agent.prompt(prompt)
    state = [file for file in Path(state_home()).rglob("*") if file.is_file()]
    saved = b"".join(file.read_bytes() for file in state)
    assert saved
    assert prompt.encode() not in saved
    assert json.dumps(prompt)[1:-1].encode() not in saved
    assert ("remember" in agent.send("Stop")) == is_request
    assert agent.send("Stop") == ""


@pytest.mark.parametrize(
    ("command", "error", "is_failure"),
    [
        ("grep -r x src", "Exit code 1", False),
        ("grep x gone", "grep: gone: No such file or directory", True),
        ("pytest | grep passed", "Exit code 1", True),
    ],
)
def test_a_search_that_finds_nothing_is_no_failure(repo, command, error, is_failure):
    repo.put(".ai/memory.md", entry("a"))
    agent = Agent(repo)
    agent.prompt()
    for _ in range(2):
        agent.send(
            "PostToolUseFailure", tool_name="Bash", tool_input={"command": command}, error=error
        )
    assert ("Tools failed repeatedly" in agent.send("Stop")) == is_failure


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
