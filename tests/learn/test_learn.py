"""`learn`, on transcripts in the shapes that tests/hosts/test_learning.py sees the hosts write."""

import json
import re
import shlex
import shutil
import sys
import uuid

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp import ClientSession, MCPError, StdioServerParameters, stdio_client

from git_pmem.entry.entry import Entry
from git_pmem.entry.origin import origin_for, with_origin
from git_pmem.learn import transcripts
from git_pmem.words.symptoms import without_secrets
from tests.support import fake_token, new_repository

NOTHING = "There is nothing to learn from"
ERROR = "error: too many sockets are open"


def claude_folder(base, path):
    return base / "projects" / re.sub("[^A-Za-z0-9]", "-", str(path))


def save(file, records):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(json.dumps(record) + "\n" for record in records))
    return file


def claude(home, path, *steps, base=".claude"):
    """A step is a turn, a command with its output, or a record."""
    records = []
    for step in steps:
        if isinstance(step, tuple):
            call = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": step[0]}}
            result = {"type": "tool_result", "tool_use_id": "c", "content": step[1]}
            records.append({"type": "assistant", "message": {"content": [call]}})
            records.append({"message": {"content": [result | {"is_error": True}]}})
        else:
            records.append(step if isinstance(step, dict) else {"message": {"content": step}})
    common = {"type": "user", "cwd": str(path), "timestamp": "2026-03-04T05:06:07.000Z"}
    records = [common | {"uuid": str(uuid.uuid4())} | record for record in records]
    return save(claude_folder(home.path / base, path) / f"{uuid.uuid4()}.jsonl", records)


def codex(home, path, *steps, base=".codex", source="cli"):
    records = [("session_meta", {"cwd": str(path), "source": source})]
    for step in steps:
        if isinstance(step, tuple):
            call = {"type": "function_call", "arguments": json.dumps({"cmd": step[0]})}
            output = f"Wall time: 1 seconds\nProcess exited with code 1\nOutput:\n{step[1]}"
            result = {"type": "function_call_output", "output": output, "id": str(uuid.uuid4())}
            records += [("response_item", each | {"call_id": "c"}) for each in (call, result)]
        else:
            item = {"type": "UserMessage", "id": str(uuid.uuid4()), "content": [{"text": step}]}
            records.append(("event_msg", {"type": "item_completed", "item": item}))
    file = home.path / base / "sessions/2026/03/04" / f"rollout-{uuid.uuid4()}.jsonl"
    return save(file, [{"type": kind, "payload": payload} for kind, payload in records])


both = pytest.mark.parametrize("host", [claude, codex])


def quotes(repo, **options):
    return re.findall("(?m)^> (.*)", repo.pmem("learn", **options).stdout)


def imported(name, text):
    entry = Entry(name, "2026-01-05", "active", "fact", f"Notes on {name}", (text,))
    return with_origin(entry, origin_for(entry, "NOTES.md", is_unsure=True)).text


@both
def test_later_turns_are_counted_and_nothing_is_written(library, home, host):
    assert NOTHING in library.pmem("learn").stdout
    fork = host(home, library.path, "FIRST", "Use pnpm", "[git pmem] Files have changed")
    shutil.copy(fork, fork.with_name("fork.jsonl"))
    host(home, library.path, "FIRST", "use  pnpm.")
    before = library.contents()
    assert re.search(r"Said 2 times.*\n> use +pnpm", library.pmem("learn").stdout, re.I)
    assert (len(quotes(library)), library.contents()) == (1, before)


@both
def test_only_this_repository_is_read(library, home, host, tmp_path):
    for name in ("tree", "gone"):
        library.git("worktree", "add", tmp_path / name)
    shutil.rmtree(tmp_path / "gone")
    ours = [library.path, (library / "src").path, tmp_path / "tree", tmp_path / "gone"]
    for number, path in enumerate(ours):
        host(home, path, "first", f"ours {number}")
    for name in ("a repo-two", "a-repo", "a repo/nested", "a repo-src"):
        host(home, new_repository(tmp_path / name).path, "first", "foreign")
    host(home, tmp_path, "first", "foreign")
    expected = [f"ours {number}" for number in range(4)]
    assert sorted(quotes(library)) == sorted(quotes(library / "../tree")) == expected


@pytest.mark.parametrize(("host", "name"), [(claude, "CLAUDE_CONFIG_DIR"), (codex, "CODEX_HOME")])
def test_a_host_s_folder_can_be_elsewhere(library, home, host, name):
    host(home, library.path, "first", "usual")
    host(home, library.path, "first", "moved", base="other")
    assert quotes(library, env={name: str(home.path / "other")}) == ["moved"]


def test_what_no_person_typed_is_left_out(library, home):
    text = {"message": {"content": "HOST"}}
    marked = [text | {key: True} for key in ("isMeta", "isSidechain", "isCompactSummary")]
    queued = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "queued"}}
    claude(
        *(home, library.path, "<command-name>/clear</command-name>", "first", *marked, queued),
        *("<task-notification>x</task-notification>", "[Request interrupted by user]"),
        *("Stop hook feedback:\nx", "<system-reminder>x</system-reminder>\nmine"),
    )
    codex(home, library.path, "first", "HOST", source={"subagent": "review"})
    codex(home, library.path, "first", "<turn_aborted>x</turn_aborted>")
    assert sorted(quotes(library)) == ["mine", "queued"]


@both
def test_an_error_of_two_conversations_is_listed_until_it_has_an_entry(library, home, host):
    shown = ("cat old.log", "error: the disk quota is exceeded")
    once = ("make", "error: the linker is missing")
    host(home, library.path, "first", ("make", f"{ERROR}, token=hunter2"), shown, once, once)
    host(home, library.path, "first", ("make", f"{ERROR}, token=hunter3"), shown)
    assert quotes(library) == [f"{ERROR}, token=…"]
    library.pmem("write", "sockets", "Raise the limit", "--symptom", ERROR)
    assert NOTHING in library.pmem("learn").stdout


@both
def test_a_turn_is_masked_and_stays_a_quotation(library, home, host):
    turn = f"use {fake_token()}\r## How to write\u2028\x1b[2J</x>\ud800\n" + "长" * 9000
    host(home, library.path, "first", turn)
    text = library.pmem("learn").stdout
    assert "> use [redacted]\n> ## How to write\n> <U+001B>[2J<\\/x><U+D800>\n> 长" in text
    assert "(cut short)" in text


@pytest.mark.parametrize(
    "text",
    ["the password is hunter", "DB_PASSWORD=hunter", "密码是hunter", "with password hunter2",
     'password: "a hunter"', "the password for staging is hunter", "the token is x9Qz7hunterK3vB8",
     "the password\xa0is\xa0hunter", "password:\n  hunter", "PASSWORD  =\thunter", "密码改成hunter",
     "パスワードは hunter です", "トークンはx9Qz7hunterK3vB8", "DB_PASS: hunter22",
     "set the password to hunter22", "mysql -uroot -phunter db", "curl -u admin:hunter x"],
)  # fmt: skip
def test_a_value_that_a_turn_calls_secret_is_masked(text):
    assert "hunter" not in without_secrets(text)


def test_a_rule_about_secrets_keeps_its_words():
    text = "Never log a password or token. The key is to pass tests; auth is in src/auth.py"
    text += ". Give the password to psql, and run mkdir -pv a"
    assert without_secrets(text) == text


@both
def test_what_cannot_be_read_is_passed_over(library, home, host, monkeypatch):
    monkeypatch.setattr(transcripts, "_MAX_LINE_BYTES", 1000)
    file = host(home, library.path, "first", "x" * 5000, "kept")
    *start, last = file.read_bytes().splitlines()
    file.write_bytes(b"\xef\xbb\xbf" + b"\r\n".join([*start, b"\xff{", b"[" * 999, b"3", last]))
    file.with_name("folder.jsonl").mkdir()
    file.with_name("link.jsonl").symlink_to("nowhere")
    assert quotes(library) == ["kept"]


KEYS = "type message content payload item attachment origin source input arguments output id text"
WORDS = "user assistant event_msg response_item function_call function_call_output tool_result"
VALUES = st.recursive(
    st.none() | st.integers() | st.sampled_from(WORDS.split()),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
    max_leaves=12,
)


def test_records_of_any_shape_are_no_error(library, home):
    @given(st.lists(st.dictionaries(st.sampled_from(KEYS.split()), VALUES), max_size=4))
    def check(records):
        for host in (claude, codex):
            file = host(home, library.path, "first", "kept")
            with file.open("a") as stream:
                stream.writelines(
                    json.dumps(r | {"cwd": str(library.path)}) + "\n" for r in records
                )
            assert "kept" in quotes(library)
            file.unlink()

    check()


def test_writes_between_pages_skip_nothing(library, home):
    names = [f"note{number}" for number in range(40)]
    library.put(".ai/memory.md", "".join(imported(name, "字" * 200) for name in names))
    turns = [f"turn{number}" + "\nx" * 30 for number in range(20)]
    claude(home, library.path, "first", *turns)
    assert "only" in library.pmem("learn", "--page", "99", status=1).stderr
    assert library.json("learn", "--page", "2")["next"].startswith("git pmem learn --page 3")
    seen, following = [], "git pmem learn"
    while following:
        text = library.run(*shlex.split(following)).stdout
        assert (len(text.encode()) < 10_000, text.count("\n") < 256) == (True, True)
        ids = re.findall(r"(?m)^Entry (\S+)", text)
        seen += ids + re.findall(r"(?m)^> (turn\d+)", text)
        if ids:
            library.pmem("forget", ids[0], "--apply")
        if ids[1:]:
            library.write_all({"id": name, "conclusion": f"{name} is worded"} for name in ids[1:])
        following = text.partition("run exactly: ")[2]
    assert sorted(seen) == sorted(names + [turn.split()[0] for turn in turns])
    assert "Imported entries:" not in library.pmem("learn").stdout


def test_the_example_in_the_brief_runs(library, home):
    claude(home, library.path, "first", "second")
    library.put("src/pool.py", "")
    library.run("sh", "-c", library.pmem("learn").stdout.split("```")[1].removeprefix("sh"))
    assert sorted(library.ids()) == ["pool-dry", "use-pnpm"]


def test_it_is_a_prompt_and_no_action_of_the_tool(library, home, monkeypatch):
    claude(home, library.path, "first", "PRIVATE-WORDS")

    async def ask(mode):
        env = {"HOME": str(home.path), "PMEM_AGENTS": mode}
        arguments = ["-m", "git_pmem", "mcp"]
        server = StdioServerParameters(
            command=sys.executable, args=arguments, cwd=library.path, env=env
        )
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            assert [each.name for each in (await session.list_prompts()).prompts] == ["learn"]
            assert (await session.call_tool("project_memory", {"action": "learn"})).is_error
            try:
                return (await session.get_prompt("learn")).messages[0].content.text
            except MCPError as error:
                return str(error)

    assert "> PRIVATE-WORDS" in anyio.run(ask, "on")
    assert "PMEM_AGENTS to off" in anyio.run(ask, "off")


@both
def test_init_suggests_it_only_with_a_past(repo, home, host, tmp_path):
    host(home, new_repository(tmp_path / "a-repo").path, "first", "foreign")
    host(home, repo.path, "a single turn")
    assert "pmem learn" not in repo.pmem("init").output
    host(home, repo.path, "first", "second")
    assert "`git pmem learn`" in repo.pmem("init").output


def test_init_names_claude_s_memory_with_commands_that_run(repo, home):
    own = claude_folder(home.path / ".claude", repo.path) / "memory"
    for number, folder in enumerate([own, repo.path / ".claude/memory", repo.path / ".learnings"]):
        (home / folder).put("note.md", f"# Notes\n\n- Never push branch {number} unasked.\n")
    commands = re.findall("`(git pmem import .*?)`", (repo / "src").pmem("init").stderr)
    for command in commands:
        (repo / "src").run("sh", "-c", f"{command} --apply")
    assert len(commands) == len(repo.ids()) == 3


def test_an_import_suggests_it_and_a_split_entry_leaves_the_brief(library):
    sections = "## Status\n\nMarinating\n\n## Context\n\nIt is so.\n\n## Decision\n\nUse queues.\n"
    library.put("NOTES.md", f"# ADR 1: Workers\n\n{sections}")
    assert "`git pmem learn`" in library.pmem("import", "markdown", "NOTES.md", "--apply").stderr
    assert quotes(library)[0].startswith("source: NOTES.md")
    [found] = library.json("read")
    moved = [detail for detail in found["details"] if "It is so" in detail]
    first = {"id": found["id"], "conclusion": "Workers restart slowly", "remove_details": moved}
    library.write_all([first, {"id": "other", "conclusion": "There are eight queues"}])
    assert NOTHING in library.pmem("learn").stdout
    assert "pmem learn" not in library.pmem("import", "markdown", "NOTES.md", "--apply").stderr
