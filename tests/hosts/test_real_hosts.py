"""What arrives in the model's request, in hosts that `git pmem install` alone has set up."""

import os

import pytest

from tests.hosts.claude_plugin import ClaudePlugin
from tests.hosts.copilot import Copilot
from tests.hosts.opencode import OpenCode, OpenCode2, OpenCode2Service, OpenCodeServer
from tests.hosts.qwen import Qwen
from tests.hosts.real_hosts import Claude, Codex, Dsh, Gemini
from tests.support import entry, new_repository

ALL = [Dsh, Claude, Codex, Gemini, Qwen, OpenCode, OpenCode2, Copilot]
REMINDER = "[git pmem] "
UTC = entry("utc", "Store times in UTC", kind="constraint")
LEARN = "git pmem write utc 'Store times in UTC' --kind constraint"


def hosts(*classes):
    if Claude in classes:
        classes += (ClaudePlugin,)
    return pytest.mark.parametrize(
        "host", classes, indirect=True, ids=lambda each: each.__name__.lower()
    )


@pytest.fixture
def host(request, repo, home):
    host = request.param(repo, home)
    repo.put("a.txt", "content\n")
    repo.put(
        ".ai/bugs.md",
        entry("pool", "The connection pool runs dry", "tried: RECALLED-DETAIL", kind="bug")
        + entry("tied", "Mind this file", "PATH-DETAIL", "path: a.txt", kind="bug"),
    )
    host.install()
    yield host
    host.model.shutdown()


@hosts(*ALL)
@pytest.mark.parametrize(
    "text", ["a plain English sentence " * 4, "这是一条中文记忆" * 5], ids=["en", "zh"]
)
def test_every_line_of_a_full_summary_is_in_the_first_request(host, repo, home, text):
    repo.put(".ai/memory.md", "".join(entry(f"p{n}", f"{text}{n}") for n in range(140)))
    home.put("global/memory.md", "".join(entry(f"g{n}", f"{text}{n}") for n in range(60)))
    home.put("global/SOUL.md", "I review in Chinese.")
    env = {"PMEM_HOME": str(home.path / "global")}
    summary = repo.json("summary", env=env)
    assert summary["omitted"] > 50
    first = host.converse("hello", env=env)[0]
    assert [line for line in summary["text"].splitlines() if line.lstrip("> ") not in first] == []
    assert "How to use this memory" in first


@hosts(*ALL)
def test_a_recalled_entry_and_a_path_entry_arrive_once(host):
    read = host.read("a.txt")
    first, second, third = host.converse("why does the connection pool run dry?", read, read)
    assert ("RECALLED-DETAIL" in first, "PATH-DETAIL" in first) == (True, False)
    assert second.count("PATH-DETAIL") == third.count("PATH-DETAIL") == 1


@hosts(Dsh, Claude, Codex, Gemini, Qwen, OpenCodeServer, OpenCode2, Copilot)
def test_a_reminder_is_exactly_one_extra_step(host, repo):
    repo.git("config", "pmem.remind", "strict")
    requests = host.converse("hello", host.create("one.txt"), None, host.create("two.txt"))
    assert repo.has("two.txt")
    assert [request.count(REMINDER) for request in requests] == [0, 0, 1, 1]


@hosts(Dsh, Claude, Gemini, Qwen, OpenCodeServer, OpenCode2, Copilot)
def test_a_command_that_passes_at_last_brings_a_request_for_the_lesson(host, repo):
    (repo.path / "build.sh").write_text('echo x >> tries\ntest "$(wc -l < tries)" -ge 3\n')
    command = "sh build.sh"
    requests = host.converse("hello", *[host.shell(command) for _ in range(3)])
    assert ["now passes" in request for request in requests[:4]] == [False, False, False, True]


@hosts(Claude, Codex)
def test_a_run_that_nobody_reads_prints_the_agent_s_answer(host, repo):
    # What a run inherits when an agent at a terminal starts it.
    env = {"CLAUDE_CODE_SESSION_ATTENDED": "1", "CLAUDE_CODE_ENTRYPOINT": "cli", "CLAUDECODE": "1"}
    for name, inherited in (("one.txt", {}), ("two.txt", env)):
        requests = host.converse("hello", host.create(name), "THE-ANSWER", env=inherited)
        assert (repo.has(name), len(requests), host.printed.strip()) == (True, 2, "THE-ANSWER")


@hosts(Claude)
def test_a_run_with_just_enough_turns_succeeds(host):
    host.converse("hello", host.create("one.txt"), "THE-ANSWER", options=["--max-turns", "2"])
    assert host.printed.strip() == "THE-ANSWER"


@hosts(Claude, Codex)
def test_a_strict_reminder_asks_for_the_answer_and_only_after_a_change_here(host, repo, tmp_path):
    repo.git("config", "pmem.remind", "strict")
    outside = host.shell(f"cat a.txt > {tmp_path}/copy.txt")
    assert len(host.converse("hello", outside)) == 2
    assert (tmp_path / "copy.txt").exists()
    assert "end with your full answer" in host.converse("hello", host.create("one.txt"))[2]


@hosts(Claude, Codex)
@pytest.mark.parametrize("mode", ["read-only", "off"])
def test_one_conversation_can_be_kept_from_the_memory(host, repo, mode):
    write = {"action": "write", "id": "new", "conclusion": "Learned"}
    calls = [host.shell("sleep 3"), (host.tool, write)]
    last = host.converse("hello", *calls, env={"PMEM_AGENTS": mode})[-1]
    assert "new" not in repo.ids()
    assert f"the user has set PMEM_AGENTS to {mode}" in last
    assert ("Mind this file" in last) == (mode == "read-only")
    assert "Write an entry" not in last
    assert "Write when you learn" not in last


@hosts(*ALL)
def test_a_tool_write_lands_and_reaches_the_next_conversation(host, repo, home):
    env = {"XDG_CONFIG_HOME": str(home.path / "elsewhere")}
    write = {"action": "write", "id": "new", "conclusion": "写入的结论", "kind": "decision"}
    write |= {"wait_for_previous": True} if host.name == "gemini" else {}
    personal = write | {"id": "mine", "conclusion": "Personal", "scope": "global"}
    pause = host.shell("sleep 3")  # not every host waits for the server to start
    host.converse("hello", pause, (host.tool, write), (host.tool, personal), env=env)
    assert "写入的结论" in repo.get(".ai/decisions.md")
    first = host.converse("hello", env=env)[0]
    assert "写入的结论" in first
    assert "] mine (" in first


@hosts(Claude, Codex, Gemini, Qwen, OpenCode, OpenCode2, Copilot)
def test_a_resume_keeps_the_frozen_text_and_brings_news(host, repo):
    host.converse("hello")
    repo.pmem("write", "later", "WRITTEN-SINCE")
    [request] = host.converse("again", resume=True)
    assert "Mind this file\\nEnd of project memory" in request
    assert "since this conversation began\\n- [fact] later" in request
    assert request.count("WRITTEN-SINCE") == 1 + (host.name == "gemini")  # which has a digest too


@hosts(Dsh, Claude, OpenCode, OpenCode2, Copilot)
def test_a_subagent_gets_the_summary(host):
    requests = host.converse("PARENT-PROMPT", host.delegate("SUBAGENT-TASK"))
    own = [request for request in requests if "PARENT-PROMPT" not in request]
    assert "Mind this file" in own[0]


@hosts(Dsh, Claude, Qwen, OpenCode, OpenCode2, Copilot)
def test_a_subagent_cannot_write_a_fixed_page(host, repo):
    writes = [{"action": "page_write", "id": name, "text": "Text"} for name in ("plan", "notes")]
    calls = [host.shell("sleep 3"), host.delegate("Help"), *((host.tool, each) for each in writes)]
    assert any("only the lead" in request for request in host.converse("hello", *calls))
    assert [page["name"] for page in repo.json("page", "list")] == ["notes"]


@hosts(Claude)
def test_the_summary_is_rebuilt_after_compacting_by_hand(host):
    host.converse("FIRST-PROMPT: why does the connection pool run dry?", host.shell(LEARN))
    host.converse("/compact", resume=True)
    [request] = host.converse("why does the connection pool run dry?", resume=True)
    assert "FIRST-PROMPT" not in request
    assert "[constraint] utc" in request
    assert "RECALLED-DETAIL" in request


@hosts(Codex, OpenCode, OpenCode2)
def test_the_summary_is_rebuilt_after_automatic_compaction(host):
    host.model.tokens = 90_000
    learn = host.shell(f"echo EARLIER-OUTPUT; echo '{UTC}' > .ai/memory.md")
    last = host.converse("hello", learn)[-1]
    assert "EARLIER-OUTPUT" not in last
    assert "[constraint] utc" in last


@hosts(*ALL)
def test_a_command_that_changes_folder_brings_its_file_s_entry(host, repo):
    repo.put("src/b.txt", "content\n")
    repo.pmem("write", "deep", "Mind it", "--cause", "THE-CAUSE", "--path", "src/b.txt")
    first, second = host.converse("hello", host.shell("cd src && cat b.txt"))
    assert ("THE-CAUSE" in first, "THE-CAUSE" in second) == (False, True)


@hosts(Claude)
def test_a_write_lands_in_the_worktree_that_the_agent_entered(host, repo):
    repo.commit()
    write = {"action": "write", "id": "lesson", "conclusion": "Learned on the branch"}
    enter = ("EnterWorktree", {"name": "job"})
    last = host.converse("hello", host.shell("sleep 3"), enter, (host.tool, write))[-1]
    assert "id=lesson" in repo.get(".claude/worktrees/job/.ai/memory.md")
    assert ("lesson" in repo.ids(), "Another repository" in last) == (False, False)


@hosts(Claude)
def test_a_background_task_s_notice_sets_off_no_recall(host):
    task = {
        "command": "sleep 1",
        "description": "connection pool runs dry",
        "run_in_background": True,
    }
    last = host.converse("hello", ("Bash", task), host.shell("sleep 3"))[-1]
    assert ("<task-notification>" in last, "RECALLED-DETAIL" in last) == (True, False)


@hosts(*ALL)
def test_an_edit_with_a_forbidden_line_is_refused_before_it_lands(host, repo):
    repo.pmem("write", "no-eval", "Never evaluate input", "--forbid", "eval(")
    requests = host.converse("hello", host.edit("bad.py", "eval(x)"), host.edit("good.py", "x"))
    assert (repo.has("bad.py"), repo.has("good.py")) == (False, True)
    assert "is forbidden by 'no-eval': Never evaluate input" in requests[1]


@hosts(*ALL)
def test_a_failed_command_brings_the_entry_that_its_output_quotes(host, repo):
    repo.pmem("write", "limit", "Raise it", "--symptom", "too many sockets", "--cause", "THE-CAUSE")
    repo.put("build.sh", "echo 'error: too many sockets' >&2; exit 1\n")
    first, second = host.converse("hello", host.shell("sh build.sh"))
    assert ("THE-CAUSE" in first, "THE-CAUSE" in second) == (False, True)


@hosts(*ALL)
def test_an_error_behind_a_pipe_brings_its_lesson_and_a_displayed_one_does_not(host, repo):
    repo.pmem("write", "deps", "Cannot find package leftpad: install it", "--cause", "THE-CAUSE")
    repo.put("old.log", "error: Cannot find package 'leftpad'\n")
    repo.put("build.sh", "cat old.log; exit 1\n")
    requests = host.converse("hello", host.shell("cat old.log"), host.shell("sh build.sh | tail"))
    assert ["THE-CAUSE" in request for request in requests] == [False, False, True]


@hosts(Qwen)
def test_the_summary_outlasts_a_compaction_that_keeps_the_last_step(host):
    host.model.tokens = 90_000
    last = host.converse("FIRST-PROMPT", host.shell("true"))[-1]
    assert "FIRST-PROMPT" not in last
    assert last.count("End of project memory") == 1


@hosts(Dsh, Claude, Qwen, OpenCode2, Copilot)
def test_a_write_to_another_repository_needs_a_person(host, repo):
    """No one is there to answer, so the question ends as a refusal."""
    other = new_repository(repo.path.parent / "other")
    write = {"action": "write", "id": "new", "conclusion": "Learned"}
    calls = [(host.tool, write | {"cwd": str(each.path)}) for each in (repo, other)]
    host.converse("hello", host.shell("sleep 3"), *calls)
    assert ("new" in repo.ids(), other.has(".ai")) == (True, False)


@hosts(OpenCode, OpenCode2)
def test_a_plugin_that_the_user_has_too_tells_nothing_twice(host, repo):
    repo.pmem("install", "--user", host.name)
    last = host.converse("why does the connection pool run dry?", host.read("a.txt"))[-1]
    told = ["How to use this memory", "RECALLED-DETAIL", "PATH-DETAIL"]
    assert [last.count(text) for text in told] == [1, 1, 1]


@hosts(OpenCode2)
def test_a_tool_that_fails_brings_its_file_s_entry(host, repo):
    edit = {"path": "a.txt", "oldString": "absent", "newString": "x"}
    assert "PATH-DETAIL" in host.converse("hello", ("edit", edit))[1]


@hosts(OpenCode2Service)
def test_a_background_service_finds_git_pmem_off_its_path(host):
    path = f"{os.environ['AGENT_HOSTS']}/node_modules/.bin:/usr/bin:/bin"
    assert "How to use this memory" in host.converse("hello", env={"PATH": path})[0]


@hosts(*ALL)
def test_a_banned_command_is_refused_before_it_runs(host, repo):
    repo.pmem("write", "no-bad", "Never make that file", "--forbid-command", "touch bad")
    requests = host.converse("hello", host.shell("touch bad"), host.shell("touch good"))
    assert (repo.has("bad"), repo.has("good")) == (False, True)
    assert "is forbidden by 'no-bad': Never make that file" in requests[1]
