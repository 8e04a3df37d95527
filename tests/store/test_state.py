"""The local state under stress, and its conversion from the files of release 0.3."""

import json
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from unittest import mock

import pytest

from git_pmem.agents.conversation import resumed
from git_pmem.store import reviewed
from git_pmem.store.places import repository_key, state_home
from tests.support import entry

PROMPT = "why does acquire_connection hang?"
POOL = "The pool leaks on a timeout"
KILLED_WHILE_WRITING = """
import time
from git_pmem.agents.conversation import resumed
from git_pmem.store import state

def change(connection):
    connection.execute("DELETE FROM conversations")
    print("writing", flush=True)
    time.sleep(120)

with resumed("one"):
    state.write(change)
"""

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX limits")


def hook(repo, session, name="UserPromptSubmit", command=("git-pmem",), options=None, **fields):
    """Send an event to a process of its own."""
    event = {"hook_event_name": name, "session_id": session, "cwd": str(repo.path)}
    stdin = json.dumps(event | {"prompt": PROMPT} | fields)
    result = repo.run(*command, "hook", "--host", "claude", stdin=stdin, **(options or {}))
    assert result.stderr == ""
    return result.stdout


def changing_turn(repo, session, **how):
    hook(repo, session, "PostToolUse", tool_name="Edit", tool_input={"file_path": "a.py"}, **how)
    return hook(repo, session, "Stop", **how)


def database():
    return Path(state_home(), "state.db")


@pytest.fixture
def project(library):
    library.put("pool.py", "def acquire_connection(): pass\n")
    library.put(".ai/library/pool.md", entry("pool", POOL, "symbol: acquire_connection"))
    return library


def test_eight_hooks_of_one_conversation_tell_an_entry_once(project):
    with ThreadPoolExecutor(8) as pool:
        told = list(pool.map(lambda _: hook(project, "one"), range(8)))
    assert "".join(told).count(POOL) == 1
    assert not list(database().parent.glob("*.lock"))


def test_eight_conversations_at_once_are_all_told_and_counted(project):
    with ThreadPoolExecutor(8) as pool:
        told = list(pool.map(lambda session: hook(project, session), "abcdefgh"))
    assert all(POOL in text for text in told)
    usage = project.json("usage")
    assert (usage["entries"][0]["told"], len(usage["conversations"])) == (8, 8)


def test_a_slow_hook_holds_up_no_other_conversation(project):
    with resumed("slow"):
        assert POOL in hook(project, "other")
        assert hook(project, "other") == ""  # so its state was saved


@pytest.mark.parametrize("name", ["SessionStart", "UserPromptSubmit"])
def test_a_writer_that_never_finishes_stops_no_hook(project, name):
    hook(project, "earlier")
    with closing(sqlite3.connect(database(), isolation_level=None)) as stuck:
        stuck.execute("BEGIN IMMEDIATE")
        project.put(".ai/library/new.md", entry("new", "So that there is a baseline to save"))
        assert POOL in hook(project, "one", name)


@posix_only
def test_a_conversation_survives_the_removal_of_its_lock(project):
    with resumed("one") as conversation:
        conversation.root = "here"
        (lock,) = database().parent.glob("*.lock")
        lock.unlink()
    with resumed("one") as conversation:
        assert conversation.root == "here"


def test_a_killed_writer_leaves_no_lock_and_half_a_change_is_dropped(project):
    assert POOL in hook(project, "one")
    command = [sys.executable, "-c", KILLED_WHILE_WRITING]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
        assert writer.stdout.readline() == "writing\n"
        writer.kill()
    assert hook(project, "one") == ""
    assert "[git pmem]" in changing_turn(project, "one")  # which needs the lock


@pytest.mark.parametrize("start", [0, 4096], ids=["header", "pages"])
def test_a_damaged_file_is_set_aside(project, start):
    hook(project, "one")
    with closing(sqlite3.connect(database())) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    content = database().read_bytes()
    database().write_bytes(content[:start].ljust(len(content), b"x"))
    assert POOL in hook(project, "two")
    assert hook(project, "two") == ""
    assert list(database().parent.glob("state.db.damaged-*"))
    assert project.ids("read", "pool") == ["pool"]


def test_damage_inside_a_value_costs_only_that_value(project):
    project.pmem("note", "Earlier")
    hook(project, "one", "SessionStart")
    with closing(sqlite3.connect(database())) as connection:
        connection.executescript(
            "UPDATE named_values SET value = CAST(x'ff' AS TEXT); UPDATE events SET text = '{';"
            "UPDATE conversations SET content = '{'; UPDATE baselines SET content = '{'"
        )
    assert POOL in hook(project, "one")
    assert hook(project, "one") == ""
    project.pmem("note", "Later")
    assert [note["text"] for note in project.json("note")] == ["Later"]
    assert [event["action"] for event in project.json("audit")] == ["recall", "recall"]


@posix_only
def test_a_full_disk_stops_no_prompt_and_starts_no_loop(project):
    def fill_disk():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    full = {"preexec_fn": fill_disk}
    project.run("git-pmem", "note", "Earlier")
    assert POOL in hook(project, "one", options=full)
    assert changing_turn(project, "one", options=full) == ""
    refused = project.run("git-pmem", "note", "Later", status=1, **full)
    assert "the note cannot be saved" in refused.stderr
    assert [note["text"] for note in project.json("note")] == ["Earlier"]


@posix_only
def test_read_only_state_is_still_read_and_stops_no_write(project):
    command = ["git-pmem"]
    if os.geteuid() == 0:  # who may write anywhere
        command = ["setpriv", "--bounding-set=-dac_override", *command]
        if subprocess.run([*command, "--version"], capture_output=True).returncode:
            pytest.skip("root cannot give up its right to write")
    project.run("git-pmem", "note", "Earlier")
    for path in database().parent.glob("state.db*"):
        path.chmod(0o400)
    database().parent.chmod(0o500)
    try:
        told = hook(project, "one", command=command)
        assert POOL in told
        assert "Earlier" in told
        assert changing_turn(project, "one", command=command) == ""
        project.run(*command, "write", "ledger", "Refunds go through the ledger")
    finally:
        database().parent.chmod(0o700)
    assert project.ids("read", "ledger") == ["ledger"]


@pytest.fixture
def old(repo):
    """A memory and its state as release 0.3 left them, and what that release then answered."""
    made = json.loads(Path(__file__).with_name("state_of_0.3.json").read_bytes())
    for name, text in made["files"].items():
        repo.put(name, text)
    for name, text in made["state"].items():
        path = Path(state_home(), name.replace("@KEY@", repository_key(str(repo.path))))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.replace('"@ROOT@"', json.dumps(str(repo.path))).encode("latin-1"))
    return json.loads(json.dumps(made["answers"]).replace('"@ROOT@"', json.dumps(str(repo.path))))


def test_the_state_of_the_last_release_gives_the_same_answers(repo, old):
    for use in old["usage"]["entries"]:
        use["refused"] = 0  # that release did not count them
        use["conclusion"] = mock.ANY  # nor give this
    for command, answer in old.items():
        assert repo.json(*command.split()) == answer
    assert all(name.startswith("state.db") for name in os.listdir(state_home()))
    root = str(repo.path)
    assert reviewed.load_reviewed(root) == {7, 11}
    assert reviewed.load_steps(root) == [("keep pool", 5, [11], False)]
    assert reviewed.load_start(root) == ("2026-12-25", None)
    repo.git("config", "pmem.summarizer", "false")
    assert "exited with status 3" in repo.pmem("doctor", status=None).output
    assert "## This machine" in hook(repo, "new", "SessionStart")


def test_a_conversation_of_the_last_release_goes_on(repo, old):
    repo.put(".ai/library/later.md", entry("later", "Invoices are numbered by year"))
    told = hook(repo, "a")
    assert "Invoices are numbered" in told
    assert "ledger" not in told
    assert POOL not in told
    assert POOL in hook(repo, "b")


def test_damaged_files_of_the_last_release_are_passed_over(repo, old):
    for path in Path(state_home()).rglob("*.*"):
        if path.suffix == ".jsonl":
            path.write_bytes(path.read_bytes() + b'\n[1]\n{"errors": 2}\n{"cut')
        elif path.is_file():
            path.write_bytes(b"\xff{")
    assert repo.json("audit") == old["audit"]
    assert POOL in hook(repo, "a")
