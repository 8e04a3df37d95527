"""An entry arrives with the file, symbol or failure that it is about."""

import pytest

from git_pmem.agents.main import answer
from tests.support import entry


@pytest.fixture
def after_tool(memory):
    def after_tool(tool="Bash", host=None, response=None, **arguments):
        payload = {"hook_event_name": "PostToolUse", "session_id": "s", "cwd": str(memory.path)}
        payload |= {"tool_name": tool, "tool_input": arguments, "tool_response": response}
        reply = answer(payload, host)
        return reply["hookSpecificOutput"]["additionalContext"] if reply else ""

    return after_tool


@pytest.fixture(params=[0, 12], ids=["few", "indexed"])
def write(memory, request):
    def write(**conclusions):
        rows = [{"id": f"other-{n}", "conclusion": f"Unrelated {n}"} for n in range(request.param)]
        rows += [
            {"id": name, **(text if isinstance(text, dict) else {"conclusion": text})}
            for name, text in conclusions.items()
        ]
        memory.write_all(rows)
        memory.commit()

    return write


def test_a_file_brings_the_entries_that_name_it(memory, write):
    for path in ("src/db/pool.py", "Makefile", *(f"src/{n}/index.ts" for n in "abcd")):
        memory.put(path, "")
    write(
        whole="Never block in `src/db/pool.py:12`.",
        bare="连接池在pool.py里",
        other="See web/pool.py and spool.py",
        shared="Export it from index.ts",
        exact="Mind a/index.ts, and the Makefile",
    )
    assert memory.ids("recall", "--path", "src/db/pool.py") == ["whole", "bare"]
    assert memory.ids("recall", "--path", "src/a/index.ts") == ["exact"]
    assert memory.ids("recall", "--path", "Makefile") == ["exact"]


def test_the_most_specific_come_first_and_only_those_about_the_file_are_told(
    memory, write, after_tool
):
    many = [f"src/{name}.py" for name in "abcdefghij"]
    write(
        a_folder={"conclusion": "T", "path": "src"},
        b_among_many={"conclusion": "T", "path": many},
        c_named="It is in src/a.py",
        d_alone={"conclusion": "T", "path": "src/a.py"},
    )
    assert memory.ids("recall", "--path", "src/a.py") == ["d_alone", "c_named", "b_among_many"]
    told = after_tool("Read", file_path="src/a.py")
    assert [line.split()[2] for line in told.splitlines() if line[0] == "-"] == [
        "d_alone",
        "c_named",
    ]


def test_a_symbol_in_a_tool_call_brings_its_entries_once(write, after_tool):
    common = {f"common-{n}": f"Use readConfig, {n}" for n in range(4)}
    write(linked={"conclusion": "T", "symbol": "acquire"}, named="flushQueue can hang", **common)
    assert after_tool(command="grep -rn readConfig . | wc") == ""
    assert "linked" in after_tool("Grep", pattern="def acquire")
    assert "named" in after_tool("Edit", file_path="a.js", new_string="await flushQueue()")
    assert after_tool(command="grep acquire flushQueue") == ""


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("E  TimeoutError: pool exhausted after 31 seconds", "symptom"),
        ("Error: listen: address already in use :::8080", "quoted"),
        ("错误：数据库连接已经关闭", "chinese"),
        ('  File "a.py", line 3, in load_locale_table', "identifier"),
        ("TypeError: undefined is not a function\nError: command failed with exit code 1", None),
        ("the pool is fine\n\n\nbut I am exhausted\n\n\n30 seconds", None),
    ],
    ids=range(6),
)
def test_a_failure_brings_only_the_entry_that_its_output_quotes(
    write, after_tool, output, expected
):
    write(
        symptom={"conclusion": "T", "symptom": "pool exhausted after 30 seconds"},
        quoted={"conclusion": 'Tests die of "address already in use"', "kind": "bug"},
        chinese={"conclusion": "T", "symptom": "数据库连接已经关闭"},
        identifier="load_locale_table raises a TypeError without the locale",
        vague={"conclusion": "T", "symptom": "command failed with an error"},
    )
    assert after_tool(command="cat build.log", response={"stdout": output}) == ""
    text = after_tool(command="make", response={"stderr": output, "exit_code": 1})
    assert [line.split()[2] for line in text.splitlines() if line[0] == "-"] == [expected] * bool(
        expected
    )


def test_in_a_host_that_gives_no_exit_status_the_words_tell(write, after_tool):
    write(a={"conclusion": "Raise the limit", "symptom": "too many open files"})
    output = "OSError: too many open files"
    assert after_tool(host="codex", command="cat old.log", response=output) == ""
    assert "Raise the limit" in after_tool(host="codex", command="make", response=output)


def test_recall_drops_no_detail_in_silence(repo):
    details = ["tried: timeout 3600000", "cause: limit 1048576", "evidence: commit " + "3a" * 20]
    repo.put(".ai/bugs.md", entry("a", "Text", *details, "path: ."))
    told = repo.pmem("recall", "--path", "x").stdout.splitlines()[1:]
    assert told == [
        "- [fact] a (2026-01-05): Text [+1 detail]",
        *(f"  - {detail}" for detail in [*details[:2], "path: ."]),
        "(For details: `git pmem read ID`.)",
    ]
