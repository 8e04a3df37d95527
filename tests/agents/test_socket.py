"""Hooks that a real server answers through its socket, and hooks whose server lets them down."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pytest

from git_pmem.agents.transport import relay
from git_pmem.store.places import cache_home, state_home
from tests.support import ROOT, entry, eventually, posix_only

pytestmark = posix_only

POOL = entry("pool", "The connection pool runs dry", "tried: POOL-DETAIL", kind="bug")
ASK = {"hook_event_name": "UserPromptSubmit", "prompt": "Why does the connection pool run dry?"}
# A real server, in which a function first meets with a mishap, once.
FAULTY = """
import signal, sys, time
from git_pmem.__main__ import main
from git_pmem.agents import conversation, respond
real = {function}
def faulty(*arguments):
    {function} = real
    {mishap}
    return real(*arguments)
{function} = faulty
sys.argv[1:] = ["mcp"]
main()
"""
KILL, STOP = "signal.raise_signal(signal.SIGKILL)", "signal.raise_signal(signal.SIGSTOP)"


class Reply(NamedTuple):
    text: str
    is_served: bool


def hook(repo, event, *options, env=None):
    stdin = json.dumps({"session_id": "one", "cwd": str(repo.path)} | event)
    env = {"PYTHONPROFILEIMPORTTIME": "1"} | (env or {})
    result = repo.pmem("hook", "--host", "claude", *options, stdin=stdin, env=env)
    assert "warning:" not in result.stderr
    return Reply(result.stdout, "git_pmem.agents.main" not in result.stderr)


def sockets():
    folder = os.path.join(state_home(), "sockets")
    return os.listdir(folder) if os.path.isdir(folder) else []


def is_listening(server):
    return any(name.endswith(f"-{server.pid}") for name in sockets())


@pytest.fixture
def serve(repo):
    repo.put(".ai/bugs.md", POOL)
    servers = []

    def start(*command, env=None, waits=True):
        command = [sys.executable, *(command or ["-m", "git_pmem", "mcp"])]
        env = os.environ | (env or {})
        servers.append(subprocess.Popen(command, cwd=repo.path, env=env, stdin=subprocess.PIPE))
        eventually(lambda: not waits or is_listening(servers[-1]))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()
        server.communicate()


@pytest.mark.usefixtures("built_dictionary")
def test_conversations_are_the_same_bytes_by_both_routes(repo, home, serve):  # noqa: C901
    chance = random.Random(7)
    topics = ["invoice rounding", "websocket backoff", "thumbnail cropping", "locale fallback"]
    repo.pmem("init", "--library", "--no-install")

    def file(topic):
        return f"src/{topic.split()[0]}.py"

    def write(topic):
        text = f"The {topic} fails after {chance.randrange(99)} tries"
        repo.pmem("write", topic.replace(" ", "-"), text, "--path", f"{file(topic)}:1-2")

    def edit(topic):
        repo.put(file(topic), f"def run():\n    return {chance.random()}\n")

    def switch(_):
        repo.commit()
        is_main = repo.git("branch", "--show-current").stdout.strip() == "main"
        repo.git("checkout", "other" if is_main else "main")

    def configure(_):
        repo.git("config", "pmem.remind", chance.choice(["strict", "strict", "off"]))
        repo.git("config", "pmem.agents", chance.choice(["on", "on", "read-only"]))

    def ban(_):
        banned = chance.choice(["npm install", "yarn add"])
        repo.put(
            ".ai/memory.md",
            entry("ban", "Use pnpm", f"forbid-command: {banned}", kind="constraint"),
        )

    def turn(topic):
        read = {"tool_name": "Read", "tool_input": {"file_path": file(chance.choice(topics))}}
        shell = {"tool_name": "Bash", "tool_input": {"command": "npm install"}}
        return [
            {"hook_event_name": "UserPromptSubmit", "prompt": f"Why does the {topic} fail? 为什么"},
            {"hook_event_name": "PostToolUse", **read},
            {"hook_event_name": "PreToolUse", **shell},
            {"hook_event_name": "PostToolUse", **read, "tool_name": "Edit"},
            {"hook_event_name": "Stop"},
        ]

    for topic in topics:
        edit(topic)
        write(topic)
    ban(None)
    repo.commit()
    repo.git("branch", "other")
    serve()
    apart = {"XDG_STATE_HOME": str(home.path / "state"), "XDG_CACHE_HOME": str(home.path / "cache")}
    changes, told = [write, edit, switch, configure, ban], ""
    for session, source in (("one", "startup"), ("two", "startup"), ("one", "compact")):
        repo.git("config", "pmem.remind", "strict")
        repo.git("config", "pmem.agents", "on")
        events = [{"hook_event_name": "SessionStart", "source": source}]
        for event in events + turn(chance.choice(topics)) + turn(chance.choice(topics)):
            event["session_id"] = session
            served, alone = hook(repo, event), hook(repo, event, env=apart)
            assert (served, alone.is_served) == ((alone.text, True), False)
            told += served.text
            # A change of the memory within a turn would take the place of its reminder.
            choices = changes if event["hook_event_name"] == "Stop" or session == "one" else [edit]
            chance.choice(choices)(chance.choice(topics))
    for sign in ("fails after", "[stale", '"deny"', '"Stop"'):
        assert sign in told
    usages = [repo.json("usage", env=env)["entries"] for env in ({}, apart)]
    counts = [{row["id"]: row | {"last_told": ""} for row in usage} for usage in usages]
    assert counts[0] == counts[1]


@pytest.mark.parametrize(
    ("function", "mishap"),
    [
        ("respond._occasion", KILL),
        ("respond._occasion", STOP),
        ("respond._occasion", "time.sleep(4.5)"),
        ("conversation._save", KILL),
        ("conversation._save", STOP),
    ],
    ids=["killed", "stopped", "late", "killed after replying", "stopped after replying"],
)
def test_an_entry_is_told_once_whenever_the_server_fails(repo, serve, function, mishap):
    server = serve("-c", FAULTY.format(function=function, mishap=mishap))
    first = hook(repo, ASK)
    assert ("POOL-DETAIL" in first.text, first.is_served) == (True, False)
    assert "POOL-DETAIL" not in hook(repo, ASK).text
    if mishap != KILL:
        server.send_signal(signal.SIGCONT)
        eventually(lambda: hook(repo, {"hook_event_name": "Stop"}).is_served)
        assert hook(repo, ASK) == ("", True)


def test_a_stopped_server_is_waited_for_once_and_costs_no_refusal(repo, serve):
    repo.pmem(
        "write", "pnpm", "Use pnpm", "--kind", "constraint", "--forbid-command", "npm install"
    )
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash"}
    call["tool_input"] = {"command": "npm install"}
    server = serve()
    server.send_signal(signal.SIGSTOP)
    refusal = hook(repo, call).text
    assert '"deny"' in refusal
    assert sockets() == []
    server.send_signal(signal.SIGCONT)
    eventually(sockets)
    assert hook(repo, call) == (refusal, True)


def test_a_busy_server_leaves_other_events_to_their_hooks(repo, serve, tmp_path):
    mishap = f"open({str(tmp_path / 'busy')!r}, 'w'); time.sleep(3)"
    serve("-c", FAULTY.format(function="respond._occasion", mishap=mishap))
    slow = threading.Thread(target=hook, args=[repo, ASK])
    slow.start()
    eventually((tmp_path / "busy").exists)
    other = hook(repo, ASK | {"session_id": "two"})
    assert ("POOL-DETAIL" in other.text, other.is_served, len(sockets())) == (True, False, 1)
    slow.join()


@pytest.mark.parametrize("ending", [None, signal.SIGTERM, signal.SIGINT])
def test_a_server_leaves_nothing_behind(serve, ending):
    # A run in the background ignores SIGINT, and the server would inherit that.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    server = serve()
    signal.signal(signal.SIGINT, earlier)
    server.send_signal(ending) if ending else server.stdin.close()
    server.wait(30)
    server.stdin = server.stdin.close()
    assert not os.path.exists(os.path.join(state_home(), "sockets"))


def test_the_socket_of_a_killed_server_is_cleared_and_another_answers(repo, serve):
    killed, other = serve(), serve()
    killed.kill()
    killed.wait()
    assert hook(repo / "below", ASK).is_served
    other.kill()
    other.wait()
    last = serve()
    assert len(sockets()) == 1
    last.kill()
    last.wait()
    assert (hook(repo, ASK).is_served, sockets()) == (False, [])


def test_only_a_hook_that_would_answer_alike_is_served(repo, home, serve):
    serve()
    other_git = home.put("bin/git", f'#!/bin/sh\nexec {shutil.which("git")} "$@"\n', mode=0o755)
    for env in ({"PMEM_AGENTS": "off"}, {"GIT_CONFIG_GLOBAL": os.devnull}, {"DSH_HOME": "/none"}):
        assert not hook(repo, ASK, env=env).is_served
    assert hook(repo, ASK, env={"GIT_EDITOR": "vi", "DSH_HOME": "", "TERM": "odd"}).is_served
    assert not hook(home, ASK).is_served
    before = relay.circumstances()
    os.environ["PATH"] = f"{other_git.parent}:{os.environ['PATH']}"
    assert relay.circumstances() != before


def test_what_a_host_tells_only_its_hooks_counts(repo, serve):
    serve(env={"CLAUDE_CODE_SESSION_ATTENDED": "0"})
    edit = {"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": {"file_path": "a"}}
    reminded = []
    for attended in ("0", "1"):
        env = {"CLAUDE_CODE_SESSION_ATTENDED": attended}
        for event in (ASK, edit, {"hook_event_name": "Stop"}):
            reply = hook(repo, event | {"session_id": attended}, env=env)
            assert reply.is_served
        reminded.append(bool(reply.text))
    assert reminded == [False, True]


def test_a_server_stops_answering_after_an_upgrade(repo, serve, tmp_path):
    def install():
        shutil.copytree(ROOT / "git_pmem", tmp_path / "lib/git_pmem", dirs_exist_ok=True)

    install()
    env = {"PYTHONPATH": str(tmp_path / "lib")}
    serve(env=env)
    assert (hook(repo, ASK, env=env).is_served, hook(repo, ASK).is_served) == (True, False)
    install()
    assert not hook(repo, ASK, env=env).is_served


def test_a_folder_that_others_can_enter_or_a_link_is_not_used(repo, serve, tmp_path):
    serve()
    folder = os.path.join(state_home(), "sockets")
    assert hook(repo, ASK).is_served
    os.chmod(folder, 0o750)
    assert not hook(repo, ASK).is_served
    os.chmod(folder, 0o700)
    os.rename(folder, tmp_path / "moved")
    os.symlink(tmp_path / "moved", folder)
    assert not hook(repo, ASK).is_served


def test_the_server_builds_the_dictionary(repo, serve):
    serve()
    reply = hook(repo, ASK | {"prompt": "为什么连接池会耗尽"})
    assert reply.is_served
    assert list(Path(cache_home()).glob("cc-cedict-*/by_chinese.db"))


def test_a_summarizer_gets_the_environment_of_the_hook(repo, serve, tmp_path):
    repo.git("config", "pmem.summarizer", f"echo $ONLY_HERE > '{tmp_path}/seen'")
    serve()
    assert hook(repo, ASK).is_served
    hook(repo, {"hook_event_name": "Stop"}, env={"ONLY_HERE": "yes"})
    eventually(lambda: (tmp_path / "seen").exists() and (tmp_path / "seen").read_text() == "yes\n")


@pytest.mark.parametrize("is_split", [False, True])
def test_an_event_is_answered_while_stdin_stays_open(repo, serve, is_split):
    serve()
    event = json.dumps({"padding": ["x" * 300_000, {}], "session_id": "one"} | ASK).encode()
    command = [sys.executable, "-X", "importtime", "-m", "git_pmem", "hook"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, cwd=repo.path, bufsize=0, **pipes) as process:
        middle = event.index(b"}") + 1 if is_split else len(event)
        process.stdin.write(event[:middle])
        was_alone = any(b"git_pmem.agents.main" in line for line in process.stderr)
        if is_split:
            process.stdin.write(event[middle:])
        assert (b"POOL-DETAIL" in process.stdout.read(), was_alone) == (True, is_split)


def test_a_served_hook_loads_next_to_nothing(repo, serve):
    serve()
    program = "import os; from git_pmem.__main__ import main; main()"
    command = (sys.executable, "-S", "-X", "importtime", "-c", program, "hook")
    env = {"PYTHONPATH": str(ROOT)}
    result = repo.run(*command, stdin=json.dumps(ASK), env=env)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "POOL-DETAIL" in result.stdout
    assert loaded.isdisjoint({"json", "re", "socket", "typing", "contextlib", "enum"})


def test_parallel_tool_calls_tell_an_entry_once_and_are_each_refused(repo, serve):
    repo.put("a.txt", "content\n")
    repo.pmem("write", "tied", "Mind this file", "--cause", "TIED", "--path", "a.txt")
    repo.pmem("write", "no-bad", "Never make that file", "--forbid-command", "touch bad")
    serve()
    hook(repo, {"hook_event_name": "SessionStart"})
    edit = {"hook_event_name": "PostToolUse", "tool_name": "Write"}
    edit["tool_input"] = {"file_path": "a.txt"}
    banned = {"hook_event_name": "PreToolUse", "tool_name": "Bash"}
    banned["tool_input"] = {"command": "touch bad"}
    events = [each | {"tool_use_id": str(n)} for n, each in enumerate([edit, banned] * 4)]
    with ThreadPoolExecutor(8) as pool:
        told = "".join(reply.text for reply in pool.map(lambda each: hook(repo, each), events))
    assert (told.count("TIED"), told.count('"deny"')) == (1, 4)
