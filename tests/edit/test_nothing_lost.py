import json

import pytest

from git_pmem.agents.tool import call_tool
from tests.support import entry, filler


@pytest.mark.parametrize(("ceiling", "target"), [(60_000, 47_500), (12_000, 9_500)])
def test_an_unset_target_follows_the_ceiling(repo, ceiling, target):
    repo.pmem("config", "maxChars", ceiling)
    assert repo.json("status")["target_chars"] == target


def test_a_new_conclusion_revives_a_retired_entry(memory):
    memory.pmem("write", "db", "We use SQLite", "--tag", "db")
    memory.pmem("correct", "db", "invalidated", "--reason", "we moved")
    assert "stays retired" in memory.pmem("write", "db", "We use SQLite").stderr
    assert "active again" in memory.pmem("write", "db", "We use Postgres").stderr
    [found] = memory.json("read")
    assert (found["status"], found["details"]) == ("active", ["tag: db"])


def test_people_and_agents_are_told_what_a_write_replaced(memory):
    memory.pmem("write", "a", "Never retry", "--kind", "constraint", "--path", "src/gone.py")
    told = memory.pmem("write", "a", "Second").stderr
    arguments = {"action": "write", "id": "a", "conclusion": "Third", "cwd": str(memory.path)}
    for text, old in ((told, "Never retry"), (call_tool(arguments)[0], "Second")):
        assert f"replaced the constraint 'a', which said: {old}" in text
        assert "keeps the links that it had: path: src/gone.py" in text
        assert "warning: 'a' is tied to src/gone.py, which is not there" in text


@pytest.mark.parametrize("name", ["project.md", "bugs.md"])
def test_a_plain_bullet_gets_a_notice_whose_remedy_works(memory, name):
    memory.put(f".ai/{name}", "# Title\n\n```\n- code\n```\n\n- Never deploy on Friday\n")
    [finding] = memory.json("check", "--strict")["findings"]
    assert (finding["rule"], finding["line"]) == ("free-form", 7)
    memory.run("sh", "-c", finding["hint"].split("`")[1] + " --apply")
    assert "Friday" in memory.pmem("summary").stdout
    assert memory.rules() == []


def test_the_plan_starts_with_what_loses_nothing_and_spares_what_is_active(repo):
    repo.put(".ai/decisions.md", filler(20_000, "rule", kind="constraint") + filler(2_000))
    [step] = repo.json("check")["plan"]
    before = {found["hash"] for found in repo.json("read")}
    repo.put(".ai/bugs.md", filler(2_300, "more"))
    last = repo.json("check", status=1)["plan"][-1]
    assert "rule-" not in last["action"]
    assert 'fill-000000 "xxx' in last["effect"]
    repo.run("sh", "-c", step["action"])
    assert repo.json("check")["plan"] == []
    assert before < {found["hash"] for found in repo.json("read")}


def test_following_a_rename_keeps_lines_and_symbols(memory):
    memory.put("src/a.py", "def acquire(): ...\n")
    memory.pmem("write", "a", "Text", "--path", "src/a.py:12", "--path", "src/a.py::acquire")
    memory.commit()
    memory.git("mv", "src/a.py", "src/b.py")
    memory.pmem("stale", "--apply")
    assert memory.json("read")[0]["details"] == ["path: src/b.py:12", "path: src/b.py::acquire"]


def test_a_promoted_entry_is_tied_to_no_other_repository_s_files(repo):
    repo.pmem("write", "a", "Text", "--path", "src/main.py")
    repo.pmem("promote", "--id", "a", "--apply")
    repo.pmem("forget", "--id", "a", "--apply")
    assert repo.json("recall", "--path", "src/main.py") == []
    assert repo.json("read", "a")[0]["details"] == ["seen-in: a repo, src/main.py"]


@pytest.mark.parametrize(
    ("file", "key"), [(".ai/config", "maxChars"), (".git/config", "lockTimeout")]
)
def test_config_keeps_the_comment_on_a_line(repo, file, key):
    before = repo.get(file) if repo.has(file) else ""
    repo.put(file, f'{before}[pmem]\n\t{key.lower()} = "30000"  ; agreed # twice\n')
    repo.pmem("config", key, "40000")
    assert f"{key} = 40000 ; agreed # twice\n" in repo.get(file)
    repo.pmem("config", "--unset", key)
    assert "; agreed # twice" in repo.get(file)


@pytest.mark.parametrize("layer", [[], ["--global"]])
@pytest.mark.parametrize("command", [["read"], ["search", "Text"]])
def test_what_is_printed_as_json_can_be_written_back(memory, layer, command):
    memory.pmem("write", *layer, "a", "Text", "--path", "*.py", "--date", "2026-01-05")
    printed = memory.pmem(*command, *layer, "--json").stdout
    memory.pmem("forget", *layer, "--id", "a", "--apply")
    memory.pmem("write", *layer, "--stdin", stdin=printed)
    assert memory.json("read", *layer)[0].items() <= json.loads(printed)[0].items()


def test_code_stays_under_its_entry(repo):
    typed = entry("a", "Deploy with this") + "  ```\n  make deploy\n\n  ```\n"
    repo.put(".ai/memory.md", typed + "\nProse.\n")
    repo.pmem("write", "b", "Text")
    assert repo.get(".ai/memory.md").startswith(typed)
    for command in ("write a --in bugs", "forget --id a --apply"):
        assert "hangs on 'a'" in repo.pmem(*command.split(), status=1).stderr


def test_links_that_look_like_markup_are_stored_in_backticks(repo):
    links = ["path: src/__tests__/a.js", "path: **/*.ts", "path: a_b.py", "symbol: __hash__"]
    repo.put(".ai/bugs.md", entry("as-format-1-had-it", "Text", "symbol: __eq__"))
    repo.write_all([{"id": "a", "conclusion": "Text", "details": links}])
    assert repo.json("read", "a")[0]["details"] == links
    assert repo.get(".ai/memory.md").count("`") == 6
    assert "not-canonical" not in repo.rules()


def test_a_checkout_with_autocrlf_keeps_lf_in_memory_files(memory, tmp_path):
    memory.pmem("write", "a", "Text")
    memory.commit()
    memory.git("-c", "core.autocrlf=true", "clone", ".", tmp_path / "clone")
    files = list(tmp_path.glob("clone/.ai/**/*.md"))
    assert [file for file in files if b"\r" not in file.read_bytes()] == files != []
