"""What a whole conversation is told: whole entries, single lines, or nothing."""

import json
import re
import shlex

import pytest

from git_pmem.agents import shell
from git_pmem.agents.main import answer
from git_pmem.store import state
from git_pmem.words.output import error_lines
from tests.support import entry

LONG = "the reasons are long " * 12
TOPICS = "invoice thumbnail webhook locale export audit quota avatar coupon ledger".split()


class Conversation:
    def __init__(self, repo):
        self.repo = repo

    def send(self, event, **fields):
        payload = {"hook_event_name": event, "session_id": "s", "cwd": str(self.repo.path)}
        reply = answer(payload | fields, None)
        return reply["hookSpecificOutput"]["additionalContext"] if reply else ""

    def prompt(self, text):
        return self.send("UserPromptSubmit", prompt=text)

    def tool(self, name, output="", **arguments):
        response = {"stdout": output}
        return self.send(
            "PostToolUse", tool_name=name, tool_input=arguments, tool_response=response
        )

    def read(self, path):
        return self.tool("Read", file_path=path)

    def edit(self, path, code):
        return self.tool("Edit", file_path=path, old_string="x", new_string=code)


@pytest.fixture
def start(repo):
    """Begins a conversation on these entries, among 60 on other subjects."""

    def start(*entries):
        others = [
            entry(
                f"other-{n}", f"The {TOPICS[n % 10]} page {n} shows {TOPICS[n // 10]} totals", LONG
            )
            for n in range(60)
        ]
        repo.put(".ai/memory.md", "".join([*others, *entries]))
        repo.put("src/pool.py", "")
        return Conversation(repo)

    return start


def ids(text):
    return re.findall(r"(?m)^- \[.*?\] (\S+)", text)


def test_entries_that_share_a_file_wait_for_the_task(start):
    crowd = [entry(f"c{n}", f"Fact on {t}", "path: src/pool.py") for n, t in enumerate(TOPICS)]
    retry = entry("retry", "Reconnect with jittered backoff", LONG, "path: src/pool.py")
    agent = start(*crowd, retry)
    assert [agent.read("src/pool.py") for _ in range(3)] == [""] * 3
    told = agent.edit("src/pool.py", "def reconnect(): sleep(jittered(backoff))")
    assert (ids(told), LONG.strip() in told) == (["retry"], True)
    assert agent.edit("src/pool.py", "def reconnect(): sleep(jittered(backoff))") == ""


def test_an_entry_about_the_file_comes_as_a_line_and_later_whole(start):
    agent = start(entry("retry", "Reconnect with jittered backoff", LONG, "path: src/pool.py"))
    line = agent.read("src/pool.py")
    assert "Reconnect with jittered backoff [+2 details]\n" in line
    assert LONG.strip() not in line
    assert LONG.strip() in agent.prompt("make it reconnect with a jittered backoff")
    assert agent.read("src/pool.py") == ""


def test_constraints_that_do_not_fit_are_counted_and_wait_for_the_next_prompt(start, repo):
    rules = [
        entry(f"r{n}", f"Rule {n}: {LONG}", "path: src/**/*.py", kind="constraint")
        for n in range(20)
    ]
    agent = start(*rules)
    told = agent.read("src/pool.py")
    number, command = re.search(r"Left out: (\d+) more constraints. Run `(.*)`", told).groups()
    assert len(ids(told)) + int(number) == 20
    assert repo.run(*shlex.split(command)).stdout.count("Rule ") == 20
    assert agent.read("src/pool.py") == ""
    agent.prompt("go on")
    later = ids(agent.read("src/pool.py"))
    assert later
    assert not set(later) & set(ids(told))


def test_the_bar_rises_within_a_turn_and_a_late_constraint_still_comes(start, repo):
    names = [f"{a}{b}" for a in ("zor", "quib", "wend", "plax") for b in ("ak", "ov", "um", "it")]
    facts = [entry(n, f"The {n}cache needs {n}lock and {n}token", LONG) for n in names]
    agent = start(*facts, entry("utc", "Store UTC", "path: db", kind="constraint"))
    told = [agent.edit("a.py", f"{n}cache({n}lock, {n}token)") for n in names]
    assert (ids(told[0]), told[-1]) == ([names[0]], "")
    assert ids(agent.read("db/schema.sql")) == ["utc"]
    agent.prompt("go on")
    assert names[-1] in ids(agent.edit("a.py", "plaxitcache(plaxitlock, plaxittoken)"))


def test_copies_of_a_lesson_take_one_place(start):
    texts = ["Staging is reset every night.", "staging is reset every night", "Seed it by make"]
    agent = start(*(entry(f"e{n}", text, "path: src/pool.py") for n, text in enumerate(texts)))
    assert ids(agent.read("src/pool.py")) == ["e0", "e2"]
    assert ids(agent.prompt("why is staging reset every night")) == []


def test_an_ignored_file_brings_only_the_rules_that_aim_at_it(start, repo):
    repo.put(".gitignore", "node_modules/\ndist/\n")
    repo.put("dist/a.ts", "")
    agent = start(
        entry("ts", "Document exports", "path: **/*.ts", "path: !**/*.test.ts", kind="constraint"),
        entry("dist", "Never edit the build", "path: dist/**", kind="constraint"),
    )
    assert agent.read("node_modules/dep/index.d.ts") == agent.read("src/a.test.ts") == ""
    assert ids(agent.read("dist/a.ts")) == ["dist"]
    assert ids(agent.read("src/a.ts")) == ["ts"]


def test_an_error_brings_its_lesson_whatever_the_status_unless_it_is_only_displayed(start):
    agent = start(entry("deps", "Cannot find package leftpad means nothing is installed", LONG))
    output = "3 passed\nerror: Cannot find package 'leftpad' from '/srv/app/a.ts'\n"
    assert agent.tool("Bash", output, command="grep -r leftpad logs | tail") == ""
    assert agent.tool("Bash", "package leftpad installed", command="npm ls") == ""
    told = agent.tool("Bash", output, command="npm test 2>&1 | tail")
    assert (ids(told), LONG.strip() in told) == (["deps"], True)


def test_a_symptom_needs_no_word_of_error(start):
    agent = start(entry("slow", "Add the index", "symptom: falling back to a sequential scan"))
    assert agent.tool("Bash", "✓ falling back to a sequential scan", command="make test") == ""
    assert ids(agent.tool("Bash", "falling back to a sequential scan", command="make")) == ["slow"]


def test_the_state_holds_only_terms_of_the_memory(start, home):
    agent = start()
    agent.prompt("the invoice of zanzibar")
    agent.edit("a.py", "coupon = quixotic()")
    [(content,)] = state.read("SELECT content FROM conversations")
    saved = json.loads(content)
    assert (list(saved["asked"][0]), list(saved["written"][0])) == (["invoic"], ["coupon"])
    assert not re.search("zanzibar|quixot", str(home.contents()))


@pytest.mark.parametrize("event", ["PostToolUse", "PostToolUseFailure"])
@pytest.mark.parametrize(
    ("symptom", "output"),
    [
        ("database is locked", "12:01:05 ERROR database is locked"),
        ("SyntaxError: Unexpected token {", "SyntaxError: Unexpected token {"),
        ("Could not resolve all files", "> Could not resolve all files for configuration"),
        ("Invalid provider configuration", "│ Error: Invalid provider configuration"),
        ("OOM worker exited with code 137", "OOM worker exited with code 137"),
    ],
)
def test_a_symptom_is_found_in_a_line_that_looks_like_a_listing(start, event, symptom, output):
    agent = start(entry("known", "Ask for a larger machine", f"symptom: {symptom}"))
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    assert ids(agent.send(event, tool_response={"stdout": output}, **call)) == ["known"]


def test_the_audit_explains_every_entry_that_was_told(start, repo):
    rules = [entry(f"r{n}", f"Rule number {n}", "path: src", kind="constraint") for n in range(9)]
    start(*rules).read("src/pool.py")
    [event] = repo.json("audit")
    reasons = {each["id"]: each["reasons"] for each in event["candidates"]}
    assert [reasons[each] for each in event["ids"]] == [["path: src"]] * 9


def test_a_name_in_small_letters_recalls_its_entry_in_a_longer_prompt(start):
    agent = start(entry("idle", "The WebSocket closes after sixty idle seconds"))
    assert ids(agent.prompt("users report that our websocket drops on mobile networks")) == ["idle"]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("\x1b[31merror\x1b[0m: disk full", ["error: disk full"]),
        ("src/a.c:3:9: error: unknown type name", ["error: unknown type name"]),
        ("error[E0382]: use of moved value", ["error[E0382]: use of moved value"]),
        ("KeyError: 'host'\nKeyError: 'host'", ["KeyError: 'host'"]),
        ("npm ERR! code ERESOLVE", ["npm ERR! code ERESOLVE"]),
        ("sh: tsc: command not found", ["sh: tsc: command not found"]),
        ("./main.go:5:2: undefined: pool", ["undefined: pool"]),
        ("app.db.UniqueViolation: duplicate key", ["app.db.UniqueViolation: duplicate key"]),
        ("SyntaxError: Unexpected token {", ["SyntaxError: Unexpected token {"]),
        ("> Task :app:compile FAILED", ["> Task :app:compile FAILED"]),
        ("Makefile:2: *** missing separator.", ["Makefile: : *** missing separator."]),
        ("curl: (7) Failed to connect", ["curl: ( ) Failed to connect"]),
        ("12:01:05 ERROR disk full", [": : ERROR disk full"]),
        ("处理错误 ... ok\nraise KeyError\nonError: retry,\n12: error: string", []),
        ("连接数据库失败", ["连接数据库失败"]),
        ("test_error: handles failure ... ok\n0 failed\nErrors: 0\nsrc/errors.ts", []),
        ('12 │ throw new Error("no")\n  except KeyError: raise(\n通过 3，失败 0', []),
    ],
)
def test_the_error_lines_of_an_output(output, expected):
    assert error_lines(output) == expected


@pytest.mark.parametrize(
    ("command", "only_displays"),
    [
        ("cd logs && cat a.log 2>&1 | grep -i error | tail -5", True),
        ("git -C app --no-pager diff HEAD~", True),
        ("bash -lc 'sed -n 1,9p a.log'", True),
        ("for f in *.log; do head $f; done", True),
        ("timeout 5 tail -f a.log", True),
        ("find . -name '*.py' -exec pytest {} +", False),
        ("cat a.log; make", False),
        ("CI=1 make 2>&1 | grep error", False),
        ("git push", False),
        ("bash build.sh", False),
    ],
)
def test_which_commands_only_display(command, only_displays):
    assert shell.only_displays(command) == only_displays


@pytest.mark.parametrize(
    "symptom",
    ["PytestWarning: Passing an iterable is deprecated", "AssertionError: assert pool == 1"],
)
def test_a_failed_assertion_recalls_no_unrelated_bug(start, symptom):
    text = "pytest fails at collection, because tests/test_basic.py has warnings as errors"
    agent = start(entry("other-bug", text, f"symptom: {symptom}", kind="bug"))
    output = "E       AssertionError: assert 2 == 1\ntests/test_args.py:660: AssertionError\n"
    output += "FAILED tests/test_args.py::test_help - AssertionError: assert 2...\n"
    assert agent.tool("Bash", output, command="pytest -q") == ""
    assert ids(agent.tool("Bash", f"E   {symptom}", command="pytest -q")) == ["other-bug"]
