import json
import os

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters

from git_pmem.agents.schema import SCHEMA
from git_pmem.agents.tool import call_tool
from git_pmem.edit.correct import correct
from git_pmem.entry.draft import stable_id
from git_pmem.store.workspace import Workspace
from tests.support import entry, fake_token, new_repository


@pytest.fixture
def call(repo):
    def call(is_error=False, **arguments):
        text, failed = call_tool({"cwd": str(repo.path), **arguments})
        assert failed == is_error, text
        assert len(text) <= 8000
        return text

    return call


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_official_client_against_the_real_server(repo, tmp_path, mode):
    other = new_repository(tmp_path / "other")
    server = StdioServerParameters(
        command="git", args=["pmem", "mcp"], cwd=repo.path, env=os.environ
    )

    async def converse():
        async with Client(server, mode=mode) as client:
            [tool] = (await client.list_tools()).tools
            assert len(json.dumps(tool.model_dump(by_alias=True, exclude_none=True))) < 4000
            for name, argument in tool.input_schema["properties"].items():
                assert argument.get("description") or argument.get("enum"), name

            async def call(**arguments):
                result = await client.call_tool("project_memory", arguments)
                return result.is_error, result.content[0].text

            await call(action="write", id="池", conclusion="连接池耗尽", kind="bug", file="bugs.md")
            await call(action="write", id="there", conclusion="Text", cwd=str(other.path))
            assert "连接池耗尽" in (await call(action="search", query="耗尽"))[1]
            assert (await call(action="forget", id="池"))[0]
            assert "write" in (await call(action="audit", wait_for_previous=True))[1]
            with pytest.raises(MCPError) as unknown:
                await client.call_tool("other", {})
            assert unknown.value.code == -32602

    anyio.run(converse)
    assert (repo.ids(), other.ids()) == (["池"], ["there"])


@pytest.mark.parametrize(
    "sloppy",
    [
        {"details": ["one", "tried: two"]},
        {"details": "- one\n- Tried：two\n"},
        {"details": '["one", "tried: two"]'},
        {"details": ["one", {"tried": "two"}]},
        {"details": "one", "tried": "two"},
        {
            "details": "one\ntried: two",
            "action": " Add",
            "kind": "FACT",
            "query": "",
            "append": False,
            "by": None,
        },
    ],
)
def test_sloppy_arguments_keep_their_plain_meaning(repo, call, sloppy):
    call(**{"action": "write", "id": "a", "conclusion": "Text", **sloppy})
    assert repo.json("read")[0]["details"] == ["one", "tried: two"]


@pytest.mark.parametrize(
    "arguments",
    [
        {"action": "write", "details": ["Text"]},
        {"action": "write", "conclusion": "Text", "status": "closed"},
        {"action": "write", "id": "a", "conclusion": "Text", "rationale": "would be lost"},
        {"action": "write", "id": "a", "conclusion": "Text", "text": "would be lost"},
        {"action": "write", "id": "a", "conclusion": fake_token()},
        {"action": "write", "id": "a", "conclusion": "Text", "file": "../README.md"},
        {"action": "read", "conclusion": "would be lost"},
        {"action": "write", "id": "a", "conclusion": "Text", "cwd": "/no/such/folder"},
        {"id": "a", "conclusion": "Text"},
        {"action": "write", "id": "a", "conclusion": "Text", "remove_detail": "not in the schema"},
    ],
)
def test_the_rest_is_refused_with_the_fix(repo, call, arguments):
    text = call(is_error=True, **arguments)
    assert "\nhint: " in text
    assert fake_token() not in text
    assert not repo.has(".ai")


def test_an_update_adds_findings_and_respects_the_hash(repo, call):
    seen = call(action="write", id="a", conclusion="Text", details=["plain"]).split()[-1]
    assert seen in call(action="read", id="a")
    call(action="write", id="a", details=["tried: x", f"path: {repo.path}/a.py"], hash=seen)
    assert repo.json("read")[0]["details"] == ["plain", "tried: x", "path: a.py"]
    call(is_error=True, action="write", id="a", conclusion="Late", hash=seen)
    assert "replaced the detail: plain" in call(action="write", id="a", details=["other"])
    call(action="correct", id="a", verdict="invalidated", reason="Wrong")
    assert repo.json("summary")["included"] == []


@pytest.mark.parametrize("action", ["read", "list", "search"])
def test_a_long_result_says_what_it_left_out_and_can_be_continued(repo, call, action):
    repo.put(".ai/memory.md", "".join(entry(f"e{n}", "word " * 30) for n in range(100)))
    seen = 0
    while seen < 100:
        text = call(action=action, query="word", offset=seen)
        seen += text.count("- [fact]")
        assert seen == 100 or f"{100 - seen} more left out: call again with offset {seen}" in text


@pytest.mark.parametrize("offset", [0, 37, 90])
def test_every_line_of_a_long_list_has_its_marks(repo, call, offset):
    entries = [entry(f"e{n}", "word " * 30, "path: gone.py") for n in range(100)]
    repo.put("gone.py", "pass\n")
    repo.put(".ai/memory.md", "".join(entries))
    repo.commit()
    (repo.path / "gone.py").unlink()
    text = call(action="list", offset=offset)
    assert text.count("gone.py") == text.count("- [fact]") >= 10


def test_a_long_page_is_written_and_read_in_parts(repo, call):
    seen = call(action="page_write", id="notes", text="a" * 7000).split()[-1]
    call(is_error=True, action="page_write", id="notes", text="unread")
    call(is_error=True, action="page_write", id="notes", text="unread", hash="force")
    seen = call(action="page_write", id="notes", text="b" * 7000 + "!", append=1, hash=seen)[-40:]
    call(action="page_write", id="notes", old="!", text="", hash=seen)
    first = call(action="page_read", id="notes")
    rest = call(action="page_read", id="notes", offset=first.split()[-1].strip(".)"))
    assert "".join(first.split("\n")[2:-1] + rest.split("\n")[2:]) == "a" * 7000 + "b" * 7000
    assert "notes" in call(action="page_read")


def test_an_entry_longer_than_a_result_is_read_in_parts(repo, call):
    repo.put(".ai/memory.md", entry("a", "Text", *(f"{n} {'x' * 400}" for n in range(30))))
    assert "offset 1" in call(action="read", id="a")
    assert "- 29 x" in call(action="read", id="a", offset=1)


def test_false_is_no_evidence_and_layer_means_scope(repo, call):
    call(action="write", id="a", conclusion="Text", details={"verified": False}, scope="global")
    assert repo.json("read", "--global")[0]["details"] == ["not verified"]


def test_notes_and_the_global_scope(repo, call):
    call(action="note", text="Busy")
    assert "Busy" in call(action="note")
    call(action="write", id="mine", conclusion="Text", scope="global")
    assert (repo.ids("read", "--global"), repo.has(".ai")) == (["mine"], False)


def test_the_hint_after_an_unknown_argument_lists_only_what_the_tool_has(call):
    listed = call(is_error=True, action="write", id="a", why="x").rpartition(" are ")[2]
    assert {"conclusion", "hash"} < set(listed.split(", ")) <= SCHEMA["properties"].keys()


def test_above_the_repositories_a_write_names_the_choices(tmp_path, monkeypatch):
    above = tmp_path / "code"
    above.mkdir()
    inner = new_repository(above / "shop")
    monkeypatch.chdir(above)
    write = {"action": "write", "id": "a", "conclusion": "Text"}
    text, is_error = call_tool(write)
    assert (is_error, (above / ".ai").exists()) == (True, False)
    assert str(inner.path) in text
    assert "scope global" in text
    assert call_tool(write | {"cwd": str(above)})[0].startswith(f"warning: {above} is not in a git")
    assert call_tool(write)[0].startswith("unchanged")


def test_an_id_in_another_layer_gets_its_scope(repo, call):
    repo.pmem("write", "--private", "mine", "Text")
    text = call(True, action="correct", id="mine", verdict="confirmed", reason="Seen")
    assert text.endswith("give scope private")


def follow(call, reply):
    for line in reply.splitlines():
        if ", call: " in line:
            call(**json.loads(line.partition(", call: ")[2]))


@pytest.mark.parametrize(
    ("text", "start"), [("Pool runs dry", "pool-runs"), ("连接池耗尽", "连接池")]
)
def test_a_derived_id_neither_doubles_nor_replaces(repo, call, text, start):
    name = call(action="write", conclusion=text, kind="gotcha").split()[1]
    assert name.startswith(start)
    assert call(action="write", conclusion=text, kind="gotcha").startswith("unchanged")
    call(action="write", id=name, conclusion="Other")
    second = call(action="write", conclusion=text).split()[1]
    assert second.startswith(f"{name}-")
    repo.pmem("forget", name, "--apply")
    repo.pmem("write", "--stdin", stdin=json.dumps({"conclusion": text}) * 2)
    assert repo.ids() == [second]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("A pytest newer than the locked 9.0 breaks the plugin", "pytest-newer-locked-breaks"),
        ("Use pnpm, not npm", "use-pnpm-not-npm"),
        ("Don't mock the database", "not-mock-database"),
        ("用 pnpm，不要用 npm", "用-pnpm-不要用-npm"),
        ("हिंदी लिखें", "हिंदी-लिखें"),
        ("?!", stable_id("?!", "?!")),
    ],
)
def test_a_derived_id_is_a_few_telling_words(call, text, name):
    assert call(action="write", conclusion=text).startswith(f"added {name} in")


def test_a_conclusion_finds_the_entry_that_the_last_release_named(repo, call):
    text = "The pool runs dry"
    call(action="write", id=stable_id(text, text), conclusion=text)
    assert call(action="write", conclusion=text).startswith("unchanged the-pool-runs-dry-")


def test_conclusions_that_start_alike_get_ids_of_their_own(repo, call):
    call(action="write", id="pool-runs-dry", conclusion="Mine", scope="global")
    texts = ["The pool runs dry", "Cache misses rise at 1", "Cache misses rise at 2"]
    for _ in range(2):
        repo.pmem("write", "--stdin", stdin=json.dumps([{"conclusion": each} for each in texts]))
    assert len(repo.ids()) == 3
    assert "pool-runs-dry" not in repo.ids()


def test_joined_paths_are_taken_apart(repo, call):
    repo.put("x.py,y.py", "")
    whole = ["x.py,y.py", "src/{a, b}.py", "docs/My File.md", "e.py:1,5"]
    call(action="write", id="a", conclusion="Text", path=["a.py, src/b", "c.py d.py", *whole])
    paths = ["a.py", "src/b", "c.py", "d.py", *whole]
    assert repo.json("read")[0]["details"] == [f"path: {path}" for path in paths]


def test_a_report_of_work_is_saved_with_a_warning(call):
    for text in ("Added X; all tests pass", "已添加导出功能，测试全部通过"):
        assert "no lesson" in call(action="write", conclusion=text)
    for text in ("Removed rows are kept for a week", "Added a lock because workers race"):
        assert "no lesson" not in call(action="write", conclusion=text)


def test_the_calls_in_the_reply_mend_a_reused_id(repo, call):
    call(action="write", id="a", conclusion="Pool runs dry", symptom="Timeout", scope="private")
    reply = call(action="write", id="a", conclusion="Dates use UTC", tag="t", scope="private")
    assert "warning: 'a' keeps the symptom" in reply
    follow(call, reply)
    found = {each["conclusion"]: each["details"] for each in repo.json("read", "--private")}
    assert found == {"Dates use UTC": ["tag: t"], "Pool runs dry": ["symptom: Timeout"]}


def test_a_merge_carries_all_but_evidence(repo, call):
    repo.pmem("init", "--library", "--no-install")
    details = ["forbid: eval(", "verified: seen", "tried: x"]
    call(action="write", id="a", conclusion="No eval", details=details, file="decisions.md")
    call(action="write", id="b", conclusion="Run no text as code", kind="rule")
    layer, before = Workspace(str(repo.path)).project, repo.contents()
    preview = correct(layer, "a", "superseded", "Same", "b", merge=True, apply=False)
    assert repo.contents() == before
    reply = call(action="correct", id="a", verdict="superseded", by="b", reason="Same")
    assert "'b' lacks what 'a' had: forbid: eval(, and the pin" in reply
    follow(call, reply)
    [found] = repo.json("read", "b")
    assert found["details"] == ["forbid: eval(", "tried: x"]
    assert (found["file"], found["hash"]) == (".ai/decisions.md", preview.written[1].found.hash)


@pytest.mark.parametrize("guess", ["content", "paths", "layer"])
def test_a_guessed_name_gets_the_right_ones_and_writes_nothing(repo, call, guess):
    text = call(True, action="write", id="a", conclusion="Text", **{guess: "private"})
    assert f"there is no argument {guess}" in text
    assert "conclusion, details" in text
    assert not (repo.path / ".ai").exists()


@pytest.mark.parametrize("first", ["project", "private", "global"])
@pytest.mark.parametrize("second", ["project", "private", "global"])
def test_a_derived_id_neither_hides_nor_is_hidden(call, first, second):
    one = call(action="write", conclusion="Cache keys include tenant names", scope=first)
    other = call(action="write", conclusion="Cache keys include tenant regions", scope=second)
    assert one.split()[1] != other.split()[1]


@pytest.mark.parametrize(
    "start", ["Cache keys include tenant ", "数据库连接池在高负载下会耗尽所有连接因为"]
)
def test_two_branches_that_derive_one_id_lose_neither(repo, call, start):
    repo.pmem("init")
    repo.commit()
    for branch in ("one", "two"):
        repo.git("checkout", "-b", branch, "HEAD" if branch == "one" else "HEAD~")
        call(action="write", conclusion=start + branch)
        repo.commit()
    repo.git("merge", "one", status=1)
    [file] = (repo.path / ".ai/library").glob("*.md")
    assert f"{start}one" in file.read_text()
    assert f"{start}two" in file.read_text()
