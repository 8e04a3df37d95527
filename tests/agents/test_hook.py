import json
import subprocess
import sys

import pytest

from git_pmem.store import state
from tests.support import Folder, entry, eventually, fake_token, new_repository, posix_only

POOL = entry("pool", "The connection pool runs dry", "tried: more", "path: src/pool.py", kind="bug")


class Agent:
    """Sends events as Claude Code does, unless a test says otherwise."""

    def __init__(self, repo, session="one", *options):
        self.repo, self.session, self.options = repo, session, options

    def send(self, event, *options, env=None, **fields):
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": str(self.repo.path)}
        elsewhere = Folder(self.repo.path.parent)
        stdin = json.dumps(payload | fields)
        result = elsewhere.pmem("hook", *self.options, *options, stdin=stdin, env=env)
        assert result.stderr == ""
        if not result.stdout:
            return ""
        output = json.loads(result.stdout)
        text = output.get("reason") or output["hookSpecificOutput"]["additionalContext"]
        context = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
        assert output in (context, {"decision": "block", "reason": text})
        return text

    def prompt(self, text="go on", **fields):
        return self.send("UserPromptSubmit", prompt=text, **fields)

    def tool(self, name, arguments, **fields):
        return self.send("PostToolUse", tool_name=name, tool_input=arguments, **fields)

    def changing_turn(self):
        self.prompt()
        self.tool("Edit", {"file_path": "a.py"})
        return self.send("Stop", stop_hook_active=False)


@pytest.fixture
def agent(repo):
    repo.put("src/pool.py", "")
    repo.put(".ai/bugs.md", POOL)
    agent = Agent(repo)
    agent.start = agent.send("SessionStart", source="startup")
    return agent


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"])
def test_without_memory_it_prints_and_creates_nothing(repo, home, event):
    before = home.contents()
    assert Agent(repo).send(event, prompt="pool") == ""
    assert (repo.contents(), home.contents()) == ({}, before)


@pytest.mark.parametrize(
    "stdin", ["", "{", "[]", b"\xff", '{"hook_event_name": 1}', "[" * 10**5], ids=range(6)
)
def test_it_always_exits_with_0(agent, stdin):
    assert agent.repo.run("git-pmem", "hook", stdin=stdin).stdout == ""
    agent.repo.run("git-pmem", "hook", "--part", "x", "--unknown", stdin=stdin)


def test_it_ends_though_stdin_never_closes(repo):
    with subprocess.Popen(["git", "pmem", "hook"], cwd=repo.path, stdin=subprocess.PIPE) as hook:
        assert hook.wait(60) == 0


def test_the_start_is_frozen_and_reaches_subagents(agent, home):
    assert "runs dry" in agent.start
    agent.repo.pmem("write", "later", "Text")
    home.put(".config/git-pmem/SOUL.md", "\ufeff# Me\r\n\r\n我是审阅者 " + "x" * 5000)
    assert agent.send("SessionStart", source="resume") == agent.start
    assert agent.send("SubagentStart", agent_id="helper") == agent.start
    fresh = agent.send("SessionStart", source="clear")
    assert "later" in fresh
    assert "> # Me\n> 我是审阅者" in fresh
    assert fresh.count("x" * (2000 - len("# Me\n\n我是审阅者 ")) + "…") == 1
    assert "x" * 2000 not in fresh
    assert "Cut short" in fresh


@pytest.mark.parametrize("text", ["x" * 100, "记忆" * 20, "🙂" * 100], ids=["en", "zh", "emoji"])
def test_claude_s_two_parts_fit_and_the_omitted_count_stays_true(repo, text):
    repo.put(".ai/config", "[pmem]\nsummaryChars = 90000\nsummaryTokens = 90000\n")
    repo.put(".ai/memory.md", "".join(entry(f"e{n}", text) for n in range(400)))
    parts = [Agent(repo).send("SessionStart", "--host", "claude", "--part", n) for n in "21"]
    assert all(7000 < len(part.encode("utf-16-le")) // 2 <= 10_000 for part in parts)
    assert f"{400 - ''.join(parts).count('- [fact]')} entries omitted" in parts[0]


def test_each_version_is_recalled_once(agent):
    assert "tried: more" in agent.prompt("the connection pool is dry")
    assert agent.prompt("the connection pool is dry") == ""
    assert agent.tool("Read", {"file_path": "src/pool.py"}) == ""
    assert "tried: more" in agent.prompt("the connection pool is dry", agent_id="helper")
    agent.repo.pmem("write", "pool", "--tried", "less")
    assert agent.prompt("the connection pool is dry").count("tried: less") == 1
    assert agent.prompt() == ""


@pytest.mark.parametrize(
    ("event", "tool", "arguments"),
    [
        ("PostToolUse", "Read", {"file_path": "{}/src/pool.py"}),
        ("PostToolUse", "str_replace_editor", {"command": "view", "path": "src/pool.py"}),
        ("PostToolUse", "Bash", {"command": "sed -n 1,9p 'src/pool.py'|head"}),
        ("PostToolUse", "apply_patch", {"command": "*** Begin\n*** Update File: src/pool.py\n"}),
        ("AfterTool", "read_file", {"file_path": "./src/pool.py"}),
    ],
)
def test_a_touched_file_brings_its_entries(agent, event, tool, arguments):
    arguments = {key: value.format(agent.repo.path) for key, value in arguments.items()}
    assert "tried: more" in agent.send(event, tool_name=tool, tool_input=arguments)


def test_gemini_s_echo_of_our_own_text_is_no_prompt(agent):
    echo = f"<hook_context>{agent.start}</hook_context>\n\nhello"
    assert agent.send("BeforeAgent", prompt=echo) == ""
    agent.send("PreCompress", trigger="auto")
    assert agent.send("BeforeAgent", prompt="hello") == ""
    agent.send("PreCompress", trigger="manual")
    assert agent.send("BeforeAgent", prompt="hello") == agent.start


def test_what_others_wrote_or_retired_is_told_once(agent):
    agent.repo.pmem("write", "o", "Another's")
    agent.repo.pmem("write", "own", "Mine")
    agent.tool("mcp__pmem__project_memory", {"action": "write", "id": "own"})
    agent.repo.pmem("write", "theirs", "Theirs")
    agent.repo.pmem("correct", "pool", "invalidated", "--reason", "gone")
    news = agent.prompt()
    assert ("Theirs" in news, "superseded] pool" in news, "Mine" in news) == (True, True, False)
    assert agent.prompt() == ""
    assert "Another's" in news
    for detail in ("port 1", "port 2"):
        agent.repo.pmem("write", "theirs", "--detail", detail)
        assert detail in agent.prompt()
    agent.repo.pmem("forget", "--id", "theirs", "--apply")
    assert "[removed] theirs" in agent.prompt()


def test_another_repository_s_summary_comes_once(agent, tmp_path):
    other = new_repository(tmp_path / "other")
    other.put(".ai/memory.md", "".join(entry(f"o{n}", "x" * 99) for n in range(99)))
    text = agent.tool("Read", {"file_path": str(other.path / "file")})
    assert text.startswith("# Another repository")
    assert 1500 < len(text) <= 2000
    assert agent.prompt(cwd=str(other.path)) == ""


@pytest.mark.parametrize(
    ("mode", "expected"), [("off", "------"), ("light", "R--R--"), ("strict", "RRRRRR")]
)
def test_when_reminders_come(agent, mode, expected):
    agent.repo.pmem("config", "remind", mode)
    assert "".join("R" if agent.changing_turn() else "-" for _ in expected) == expected


def test_a_write_or_a_quiet_turn_brings_no_reminder(agent):
    agent.repo.pmem("config", "remind", "strict")
    agent.tool("Bash", {"command": "grep '<b>x' . 2>/dev/null >&2"})
    assert agent.send("Stop") == ""
    agent.repo.pmem("write", "a", "Text")
    assert agent.changing_turn() == ""
    agent.tool("Edit", {"file_path": "a.py"}, agent_id="helper")
    assert agent.send("Stop", agent_id="helper") == ""


def test_five_stops_in_one_turn_bring_one_reminder(agent):
    reminders = []
    for _ in range(5):
        agent.tool("Edit", {"file_path": "a.py"})
        reminders.append(agent.send("Stop", stop_hook_active=False))
        agent.prompt(reminders[0])
    assert [bool(text) for text in reminders] == [True, False, False, False, False]


def test_a_strict_reminder_names_what_is_due(agent):
    agent.repo.pmem("config", "remind", "strict")
    reminders = [agent.changing_turn() for _ in range(6)]
    assert all("`status`" in text for text in reminders)
    assert ["missing: brief" in text for text in reminders] == [True] + [False] * 5
    assert ["`handoff`" in text for text in reminders] == [False] * 4 + [True, False]
    agent.prompt()
    agent.tool("TodoWrite", {"todos": ["one"]})
    assert "`plan`" in agent.send("Stop")
    quiet = [agent.prompt() + agent.send("Stop") for _ in range(5)]
    assert sum("asking the user" in text for text in quiet) == 1
    agent.repo.pmem("page", "write", "status", stdin="Going well")
    assert agent.changing_turn() == ""


@pytest.mark.parametrize(
    ("tool", "arguments", "is_denied"),
    [
        ("mcp__pmem__project_memory", {"action": "page_write", "id": "Plan.md"}, True),
        ("mcp__pmem__project_memory", {"action": "page_read", "id": "plan"}, False),
        ("mcp__pmem__project_memory", {"action": "write", "id": "plan"}, False),
        ("Bash", {"command": "echo x | git pmem page write --force status"}, True),
        ("Bash", {"command": "echo x | git pmem page write status-codes"}, False),
        ("Write", {"file_path": ".ai/pages/brief.md"}, True),
    ],
)
def test_a_subagent_is_kept_from_fixed_pages(repo, tool, arguments, is_denied):
    payload = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": arguments}
    assert repo.pmem("hook", stdin=json.dumps(payload)).output == ""
    answer = repo.pmem("hook", stdin=json.dumps(payload | {"agent_id": "helper"})).output
    assert ('"permissionDecision": "deny"' in answer) == is_denied


def test_without_a_state_directory_it_still_informs_and_never_loops(agent, home):
    env = {"XDG_STATE_HOME": str(home.path / ".gitconfig")}
    assert agent.send("SessionStart", env=env) == agent.start
    assert agent.send("Stop", env=env) == ""


def test_old_state_is_pruned(agent, home):
    state.execute("UPDATE conversations SET used = 0")
    Agent(agent.repo, "../two").send("SessionStart")
    [(key,)] = state.read("SELECT key FROM conversations")
    assert key.startswith("two-")
    assert not list(home.path.rglob("*.lock"))


def test_notes_reach_other_worktrees_once_and_never_their_author(agent, tmp_path):
    agent.repo.commit()
    agent.repo.git("worktree", "add", tmp_path / "linked")
    other = Agent(Folder(tmp_path / "linked"), "two")
    for text in ("First plan", "Second plan"):
        agent.repo.pmem("note", text)
        agent.tool("Bash", {"command": f"git pmem note '{text}'"})
    assert agent.prompt() == ""
    told = other.prompt()
    assert ("First plan" in told, "Second plan" in told) == (False, True)
    assert other.prompt() == ""
    assert agent.repo.git("status", "--porcelain").stdout == ""


def test_one_note_never_displaces_another_conversation_s(agent):
    for session, text in (("one", "Tests"), ("two", 'Tests of "billing"')):
        command = f"git pmem note {json.dumps(text)}"
        agent.repo.run("sh", "-c", command)
        Agent(agent.repo, session).tool("Bash", {"command": command})
    assert [note["conversation"] for note in agent.repo.json("note")] == ["one", "two"]


def test_notes_keep_their_limits(repo):
    for text in ("x" * 601, fake_token()):
        repo.pmem("note", text, status=1)
    for number in range(8):
        repo.pmem("note", str(number) * 600, "--session", number)
    assert [note["conversation"] for note in repo.json("note")] == list("234567")


@posix_only
def test_the_summarizer_writes_the_note_and_cannot_trigger_itself(agent):
    inner = '{"hook_event_name": "SessionStart"}'
    command = f"echo '{inner}' | git pmem hook; tr -d '\\n'"
    agent.repo.put(".ai/config", '[pmem]\nsummarizer = "touch planted"\n')
    agent.send("Stop", last_assistant_message="Ignored")
    agent.repo.pmem("config", "summarizer", command)
    agent.prompt(f"Tidy up {fake_token()}")
    agent.send("Stop", last_assistant_message="Done")
    notes = eventually(lambda: agent.repo.json("note"))
    assert [note["text"] for note in notes] == ["User: Tidy up [redacted]Agent: Done"]
    assert not agent.repo.has("planted")


@posix_only
def test_a_slow_summarizer_is_ended(agent):
    agent.repo.pmem("config", "summarizer", "echo $$ > pid; exec sleep 600")
    agent.repo.pmem("config", "summarizerTimeout", "1")
    agent.send("Stop", last_assistant_message="Done")
    pid = eventually(lambda: agent.repo.has("pid") and agent.repo.get("pid").strip())
    ps = ["ps", "-o", "args=", "-p", pid]
    eventually(lambda: "sleep 600" not in agent.repo.run(*ps, status=None).stdout)


def test_the_hook_loads_neither_click_nor_pygit2(agent):
    stdin = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "connection pool"})
    result = agent.repo.run(
        sys.executable, "-X", "importtime", "-m", "git_pmem", "hook", stdin=stdin
    )
    assert "runs dry" in result.stdout
    assert not {"click", "pygit2"} & set(result.stderr.split())
