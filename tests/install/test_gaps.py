import json
import subprocess

import pytest

from tests.agents.test_hook import Agent
from tests.support import Folder, entry, new_repository, posix_only

BAN = entry("no-eval", "Never evaluate input", "forbid: eval(", kind="constraint")


@pytest.fixture
def project(repo):
    repo.pmem("init", "--library")
    repo.pmem("install")
    repo.put("src/a.py", "x = 1\n")
    repo.commit()
    return repo


def start(folder, session="one"):
    return Agent(folder, session).send("SessionStart", source="startup")


def instructions(folder, *options):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["git-pmem", "mcp", *options], cwd=folder.path, **pipes) as server:
        server.stdin.write(json.dumps(request).encode() + b"\n")
        server.stdin.flush()
        return json.loads(server.stdout.readline())["result"].get("instructions", "")


def assert_said_everywhere(folder, rule):
    [gap] = folder.json("status")["gaps"]
    assert gap["rule"] == rule
    assert folder.rules().count(rule) == 1
    assert start(folder).count(gap["message"]) == 1
    for command in ("status", "doctor", "summary"):
        assert folder.pmem(command, status=None).output.count(gap["message"]) == 1, command


def test_a_sound_memory_has_no_gap(project):
    project.put(".ai/library/no-eval.md", BAN)
    project.put(".gitignore", "node_modules/\n*.log\n")
    project.put("node_modules/x/.ai/memory.md", entry("theirs"))
    project.put("tool/.ai/memory.md", "Another tool's notes\n")
    project.put(".ai/other-tool.log", "x")
    assert project.json("status")["gaps"] == []
    assert "Gaps" not in start(project)
    assert "attention" not in project.pmem("status").output


@pytest.mark.parametrize("state", ["tracked", "untracked", "ignored"])
@pytest.mark.parametrize("name", ["library/no-eval.md", "decisions.md"])
def test_a_package_s_own_memory_is_named(project, state, name):
    project.put(f"包/web/.ai/{name}", "\ufeff" + BAN.replace("\n", "\r\n"))
    if state == "tracked":
        project.commit()
    if state == "ignored":
        project.put(".gitignore", "包/**/.ai/\n")
    assert_said_everywhere(project / "包/web", "nested-memory")


def test_many_packages_are_counted_even_where_the_root_has_no_memory(repo):
    for name in "abcde":
        repo.put(f"{name}/.ai/memory.md", entry(name))
    text = start(repo)
    assert (text.count("neither told"), "3 more" in text) == (2, True)
    assert repo.rules() == ["nested-memory"] * 5


@pytest.mark.parametrize(
    "patterns",
    [["--cone", "src"], ["--cone", "--sparse-index", "src"], ["--no-cone", "/*", "!/.ai/library"]],
)
def test_a_sparse_checkout_is_named(project, patterns):
    project.put(".ai/library/no-eval.md", BAN)
    project.commit()
    project.git("sparse-checkout", "set", *patterns)
    assert_said_everywhere(project, "not-checked-out")


@pytest.mark.parametrize("patterns", [["--sparse-index", "src"], ["--no-cone", "/*", "!library"]])
@pytest.mark.parametrize("file", ["decisions.md", "library/rules.md", "shared/firm/decisions.md"])
def test_bans_that_a_sparse_checkout_leaves_out_stop_an_agent(project, patterns, file):
    def answer(tool, **arguments):
        event = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(project.path)}
        event |= {"tool_name": tool, "tool_input": arguments}
        return project.pmem("hook", "claude", stdin=json.dumps(event)).stdout

    project.put(f".ai/{file}", BAN + "  - forbid-command: npm install\n")
    project.commit()
    project.git("sparse-checkout", "set", *patterns)
    code = str(project.path / "src/b.py")
    assert "forbidden by 'no-eval'" in answer("Write", file_path=code, content="eval(x)\n")
    assert "forbidden by 'no-eval'" in answer("Bash", command="npm install")
    assert "forbidden" not in answer("Write", file_path=code, content="int(x)\n")


@pytest.mark.parametrize(
    ("place", "rule"), [(".ai", "not-checked-out"), (".ai/shared/company", "shared-memory")]
)
def test_a_submodule_is_named_until_it_is_checked_out(repo, tmp_path, place, rule):
    company = new_repository(tmp_path / "company")
    company.put("decisions.md", BAN)
    company.commit()
    if place != ".ai":
        repo.pmem("init", "--library")
    repo.git("submodule", "add", company.path, place)
    repo.commit()
    repo.git("clone", ".", tmp_path / "clone")
    clone = Folder(tmp_path / "clone")
    assert_said_everywhere(clone, rule)
    clone.git("submodule", "update", "--init")
    clone.pmem("install")
    assert clone.json("status")["gaps"] == []
    clone.put("a.py", "eval(x)\n")
    assert "[forbidden]" in clone.commit(status=1).output


def test_a_library_that_is_off_is_named(repo):
    repo.put(".ai/library/no-eval.md", BAN)
    assert_said_everywhere(repo, "unread-library")
    assert "the library is off" in instructions(repo)
    assert "the library is off" in instructions(repo, "--host", "gemini")


@pytest.mark.parametrize(
    ("file", "pattern"),
    [
        (".gitignore", ".ai/"),
        (".git/info/exclude", "/.ai"),
        ("../home/.config/git/ignore", ".ai/*"),
        (".gitignore", "no-eval.md"),
        (".gitignore", "config"),
    ],
)
def test_an_ignored_ban_stops_commits_and_merges(repo, file, pattern):
    repo.put(file, pattern + "\n")
    repo.pmem("init", "--library")
    repo.pmem("install")
    repo.put(".ai/library/no-eval.md", BAN)
    repo.commit()
    assert_said_everywhere(repo, "ignored-memory")
    repo.git("switch", "-c", "teammate")
    repo.put("theirs.py", "eval(theirs)\n")
    assert repo.commit(status=1).output.count("[forbidden]") == 1
    repo.git("commit", "--no-verify", "-m", "Theirs")
    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "--no-commit", "teammate")
    repo.put("mine.py", "eval(mine)\n")
    refusal = repo.commit(status=1).output
    assert ("mine.py:1" in refusal, "theirs.py:1" in refusal) == (True, False)
    repo.put("mine.py", "safe(mine)\n")
    repo.commit()


def test_a_memory_kept_out_of_git_is_quiet_at_a_commit_until_it_is_damaged(repo, tmp_path):
    repo.put(".gitignore", ".ai/\n")
    repo.pmem("init", "--library")
    repo.pmem("install")
    repo.put(".ai/library/no-eval.md", BAN)
    assert "notice" not in repo.commit().output
    repo.git("worktree", "add", tmp_path / "second")
    assert "in this worktree" in start(Folder(tmp_path / "second"))
    repo.put(".ai/library/no-eval.md", BAN.encode() + b"\xff")
    assert "may go unenforced" in repo.commit().output
    repo.put(".ai/library/no-eval.md", BAN)
    repo.pmem("uninstall")
    assert "pre-commit hook" in repo.pmem("doctor", status=1).stdout


def test_bans_without_a_commit_check_get_one_line(repo):
    repo.put(".ai/memory.md", entry("a"))
    assert "git pmem init" not in start(repo, "no ban")
    repo.put(".ai/decisions.md", BAN)
    assert start(repo, "no check").count("git pmem init") == 1
    assert "no commit check" in repo.pmem("status").stdout
    assert repo.rules() == []
    repo.pmem("install")
    assert "git pmem init" not in start(repo, "checked")


@posix_only
@pytest.mark.parametrize(("command", "lines"), [("git pmem check --hook", 0), ("echo fine", 1)])
def test_the_framework_counts_once_it_runs_our_check(repo, command, lines):
    repo.put(".ai/decisions.md", BAN)
    hook = f"  - id: memory\n    name: memory\n    language: system\n    entry: {command}\n"
    repo.put(".pre-commit-config.yaml", f"repos:\n- repo: local\n  hooks:\n{hook}")
    assert start(repo, "before").count("git pmem init") == 1
    repo.run("pre-commit", "install")
    assert start(repo, "after").count("git pmem init") == lines


def test_status_leads_with_what_is_held_and_draws_no_empty_file(project):
    project.put(".ai/library/no-eval.md", BAN)
    project.put(".ai/library/leak.md", entry("leak", "It leaks", "path: gone.py", kind="bug"))
    project.put(".ai/library/old.md", entry("old", kind="task", status="done"))
    shown = project.pmem("status").stdout
    assert shown.splitlines()[:4] == [
        "Project memory in .ai/: 3 entries",
        "  1 constraint (1 with a ban), 1 open bug, 1 finished or retired",
        "Needs attention:",
        "  `git pmem check` finds 1 warning",
    ]
    assert ".md" not in shown
    project.put(".ai/bugs.md", entry("pinned", kind="bug"))
    assert project.pmem("status").stdout.count(".md") == 1


def test_the_memory_is_still_told_where_git_fails(project):
    project.put(".ai/decisions.md", BAN)
    project.put(".git/index", "damaged" * 20)
    text = start(project)
    assert "Never evaluate input" in text
    assert "since git failed" in text
    assert "since git failed" in project.pmem("status").stdout
