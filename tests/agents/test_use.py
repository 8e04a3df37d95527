"""The record of use, and the two responses to an error that comes back."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from git_pmem.agents.main import answer
from git_pmem.agents.tool import call_tool
from git_pmem.recall.summary import summary
from git_pmem.recall.usage import usage
from git_pmem.store import events, state
from git_pmem.store.cache import Memo
from git_pmem.store.events import record_error
from git_pmem.store.snapshot import every_layer
from git_pmem.store.workspace import Workspace
from git_pmem.words.output import preventable_errors
from tests.support import entry, fake_token

ERROR = "ModuleNotFoundError: No module named 'yaml'"
REQUEST = "write the lesson"


def hook(repo, session, name, **fields):
    payload = {"hook_event_name": name, "session_id": session, "cwd": str(repo.path), **fields}
    return str(answer(payload, "claude") or "")


def fail(repo, session, error=ERROR, **fields):
    call = {"tool_name": "Bash", "tool_input": {"command": "make run"}, "error": error}
    return hook(repo, session, "PostToolUseFailure", **call, **fields)


def layers(repo):
    return every_layer(Workspace(str(repo.path)))


def test_a_failure_brings_one_request_and_keeps_no_secret(library, home):
    error = f"error: the registry refused {fake_token()}\n{ERROR}"
    assert not fail(library, "a", error) + fail(library, "a", error, agent_id="sub")
    assert not fail(library, "b", error)
    assert not files_with(home, "registry")
    assert fail(library, "c", error).count(REQUEST) == 1
    assert not fail(library, "c", error) + fail(library, "c")
    assert files_with(home, "registry")
    assert not files_with(home, fake_token())


def test_the_answer_leads_the_start_until_it_is_retired(library):
    for number in range(40):
        rule = entry(f"r{number}", f"Rule {number} " + "holds " * 30, kind="constraint")
        library.put(f".ai/library/r{number}.md", rule)
    for session in "abc":
        fail(library, session)
    assert usage(layers(library)).errors == [(ERROR, 3, None)]
    library.put(".ai/library/deps.md", entry("deps", "Install first", f"symptom: {ERROR}"))
    told = summary(layers(library), is_brief=True)
    assert told.included[0] == "deps"
    assert len(told.included) + told.omitted == 41
    assert "Install first" in hook(library, "d", "SessionStart")
    assert REQUEST not in fail(library, "d")
    library.pmem("correct", "deps", "invalidated", "--reason", "vendored")
    assert library.json("usage")["errors"] == [{"text": ERROR, "conversations": 4, "id": None}]
    assert "Install first" not in hook(library, "e", "SessionStart")


def test_tellings_reads_and_confirmations_are_counted(library):
    path = library.path / ".ai/library/deps.md"
    library.put(".ai/library/deps.md", entry("deps", "Install first", f"symptom: {ERROR}"))
    library.commit()
    library.git("worktree", "add", "../other")
    hook(library, "a", "SessionStart")
    fail(library / "../other", "b")
    hook(library, "a", "PostToolUse", tool_name="Read", tool_input={"file_path": str(path)})
    call_tool({"action": "read", "id": "deps", "cwd": str(library.path)})
    library.pmem("read", "deps")
    library.pmem("correct", "deps", "confirmed", "--reason", "ran it")
    found = usage(layers(library))
    [deps] = found.entries
    assert (deps.by_event, deps.read, deps.confirmed) == ({"start": 1, "error": 1}, 3, 1)
    assert len(found.conversations) == 2
    assert "deps: 2 times" in library.pmem("usage").stdout


def test_it_can_be_switched_off(library, home):
    library.git("config", "pmem.audit", "false")
    hook(library, "a", "SessionStart")
    assert not any(fail(library, session) for session in "abc")
    assert not state.read("SELECT * FROM events WHERE kind != 'audit'")


def test_writers_at_once_lose_nothing_and_the_oldest_make_room(library):
    layer = layers(library)[0].layer
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: events.note_told(layer, str(n), "start", ["x"], 5), range(900)))
    counted = events.totals(layer)
    assert counted.entries["x"]["by_event"] == {"start": 900}
    assert len(counted.conversations) == 500
    assert state.read("SELECT count(*) FROM events WHERE kind = 'cost'") == [(500,)]


@pytest.mark.parametrize(
    "output",
    [
        "E   assert 1 == 2\nE    +  where 1 = f()\nFAILED tests/test_a.py::test_b - assert 1 == 2",
        "error: expect(received).toBe(expected)\n(fail) adds up [1ms]\n2 tests failed:",
        "--- FAIL: TestAdd (0.00s)\nFAIL\texample/pkg 0.1s\nFAIL",
        'error: script "test" exited with code 1',
        "make: *** [Makefile:3: all] Error 2",
        "1 failed, 3 passed in 0.2s",
        "Command timed out after 2m",
    ],
)
def test_failing_tests_and_wrappers_are_no_obstacles(output):
    assert preventable_errors(output, has_failed=True) == {}
    assert list(preventable_errors(f"{ERROR}\n{output}", has_failed=True)) == [ERROR]


def test_an_error_may_say_passed():
    assert preventable_errors("Error: invalid option passed to the linker", has_failed=True)


@pytest.mark.parametrize(
    "secret", ["password=hunter2", "postgres://bob:hunter2secret@db/app", "X-Tenant: hunter2"]
)
def test_the_symptom_that_is_asked_for_has_no_secret_and_recalls_its_lesson(library, secret):
    error = f"Error: cannot connect with {secret} today"
    for session in "abc":
        fail(library, session, error)
    [seen] = usage(layers(library)).errors
    assert "hunter2" not in seen.text
    library.put(".ai/library/vpn.md", entry("vpn", "Start the VPN", f"symptom: {seen.text}"))
    assert "Start the VPN" in fail(library, "d", error)
    assert usage(layers(library)).errors[0].id == "vpn"


def files_with(home, text):
    files = filter(lambda path: path.is_file(), home.path.rglob("*"))
    return [path for path in files if text.encode() in path.read_bytes()]


def test_an_error_recurs_although_its_value_changes(library, home):
    told = [fail(library, each, f"Error: sync refused with DB_PASS=tuna{each}") for each in "abc"]
    assert "symptom: Error: sync refused with DB_PASS=…" in told[2]
    assert files_with(home, "tuna") == []


def test_no_lesson_is_asked_for_a_symptom_that_would_not_recall_it(library):
    assert not any(fail(library, each, "Error: Zq8vN3kLp0Xw7RtB5mYc") for each in "abc")


def test_a_secret_that_is_already_stored_is_erased(library, home):
    text, root = "Error: sync refused with DB_PASS=tunafish", str(library.path)
    for conversation in "abc":
        record_error(root, conversation, {"0badf00d": text})
    memo = Memo(root, "answers", "earlier")
    memo.put("ids", {text: ""})
    memo.save()
    assert {".cache", ".local"} == {
        path.relative_to(home.path).parts[0] for path in files_with(home, "tunafish")
    }
    for session in "def":
        fail(library, session, text)
    assert usage(layers(library)).errors == [("Error: sync refused with DB_PASS=…", 6, None)]
    assert files_with(home, "tunafish") == []


def test_refused_edits_commands_and_commits_are_counted(repo):
    repo.pmem("init")
    repo.pmem("write", "no-eval", "Never evaluate input", "--forbid", "eval(")
    repo.pmem("write", "pnpm", "Use pnpm", "--forbid-command", "npm install")
    repo.commit()
    for command in ("npm install", "pnpm install"):
        hook(repo, "a", "PreToolUse", tool_name="Bash", tool_input={"command": command})
    edit = {"file_path": str(repo.path / "a.py"), "content": "eval(x)"}
    hook(repo, "a", "PreToolUse", tool_name="Write", tool_input=edit)
    repo.git("config", "pmem.agents", "off")
    assert not hook(repo, "a", "PreToolUse", tool_name="Write", tool_input=edit)
    repo.put("a.py", "eval(x)\neval(y)\n")
    repo.git("add", "a.py")
    repo.pmem("check", "--staged", status=1)
    repo.git("commit", "-m", "Evaluate", status=1)
    refused = {each["id"]: each["refused"] for each in repo.json("usage")["entries"]}
    assert refused == {"no-eval": 2, "pnpm": 1}
    lines = "Refused\n  no-eval: 2 times — Never evaluate input\n  pnpm: 1 time — Use pnpm\n"
    assert lines in repo.pmem("usage").stdout
