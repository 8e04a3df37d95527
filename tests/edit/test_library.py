import json
import re

import pytest

from git_pmem.agents.tool import call_tool
from tests.support import entry, fake_token, filler


def test_init_upgrades_a_memory_and_loses_nothing(repo):
    repo.start_five_files()
    repo.pmem("write", "old", "Text", "--tried", "this")
    repo.put(".ai/config", "# ours\n[pmem]\n\tmaxChars = 30000\n")
    repo.put(".ai/.gitattributes", repo.get(".ai/.gitattributes") + "*.png binary\n")
    before = repo.json("read")
    repo.pmem("init", "--library", "--no-install")
    assert repo.json("read") == before
    assert repo.get(".ai/config").startswith("# ours\n[pmem]\n\tmaxChars = 30000\n")
    assert repo.pmem("config", "format").stdout == "2\n"
    assert "*.png binary" in repo.get(".ai/.gitattributes")
    assert "merge: pmem" in repo.git("check-attr", "merge", ".ai/library/a/b.md").stdout
    assert "already set up" in repo.pmem("init", "--library", "--no-install").stdout


def test_a_write_touches_only_its_own_file_and_undo_takes_it_back(library):
    library.put(".ai/memory.md", entry("old", "Text", "x" * 6000) + filler(17_600))
    before = {path: text for path, text in library.contents().items() if ".local" not in path.parts}
    written = library.json("write", "new", "y" * 900, "--kind", "constraint")
    assert written["files"] == [".ai/library/new.md"]
    assert library.contents().items() >= before.items()
    library.pmem("undo")
    assert not library.has(".ai/library/new.md")


def test_pinning_and_moving_out_keep_the_entry_as_it_is(library):
    library.pmem("write", "a", "Text", "--date", "2026-01-05", "--cause", "why")
    [seen] = library.json("read")
    for place, file in (("decisions", "decisions.md"), ("library", "library/a.md")):
        library.pmem("write", "a", "--in", place)
        assert library.places() == {"a": file}
        assert library.json("read")[0]["hash"] == seen["hash"]
        assert library.has(".ai/library/a.md") == (place == "library")


def test_an_update_that_would_overflow_the_core_moves_that_entry_alone(library):
    library.put(".ai/memory.md", entry("a") + entry("b", "Text", "x" * 3000) + filler(20_500))
    assert library.json("write", "a", "--detail", "y" * 900)["moved"] == ["a"]
    assert [place for place in library.places().values() if "library" in place] == ["library/a.md"]
    assert library.json("read", "b")[0]["details"] == ["x" * 3000]
    assert "compact" in library.pmem("write", "a", "--in", "bugs", status=1).stderr


def test_compact_moves_whole_entries_finished_and_old_ones_first(library):
    text = entry("rule", "Text", "x" * 4000, kind="constraint", date="2020-01-01")
    text += entry("newer", "Text", "x" * 4000) + entry("older", "T", "x" * 4000, date="2025-01-01")
    text += entry("done", "Text", "x" * 2000, status="done", date="2026-06-01")
    text += entry("huge", "Text", "x" * 8100, status="done")
    library.put(".ai/memory.md", text)
    hashes = {found["hash"] for found in library.json("read")}
    assert library.json("compact", "--apply")["moved"] == ["done", "older"]
    assert {found["hash"] for found in library.json("read")} == hashes


def test_people_may_rename_files_and_none_is_overwritten(library):
    library.put(
        ".ai/library/db/Notes.MD", "\ufeff# Title\r\n\r\n" + entry("a").replace("\n", "\r\n")
    )
    library.put(".ai/library/B.md", entry("other"))
    library.write_all([{"id": "a", "conclusion": "New"}, {"id": "b", "conclusion": "Text"}])
    places = library.places()
    assert (places["a"], places["other"]) == ("library/db/Notes.MD", "library/B.md")
    assert re.fullmatch(r"library/b--\w{8}\.md", places["b"])
    assert library.ids("read", "--in", "library/db") == ["a"]
    library.pmem("forget", "--id", "a", "--id", "b", "--apply")
    assert library.get(".ai/library/db/Notes.MD") == "\ufeff# Title\r\n\r\n"
    assert not library.has(f".ai/{places['b']}")


def test_a_large_batch_is_all_or_nothing(library):
    rows = [{"id": f"e{n}", "conclusion": "x" * 300} for n in range(300)]
    lines = "".join(json.dumps(row) + "\n" for row in [*rows, {"id": "a", "conclusion": "\x1b"}])
    library.pmem("write", "--stdin", stdin=lines, status=1)
    assert library.ids() == []
    library.write_all(rows)
    assert library.json("status")["library"]["entries"] == 300
    library.pmem("undo")
    assert library.ids() == []


def test_the_limits_refuse_growth_and_allow_mending(library):
    assert "8,000" in library.pmem("write", "a", "Text", "--detail", "x" * 8000, status=1).stderr
    library.put(".ai/library/a.md", entry("a", "Text", "x" * 9000, "y" * 50))
    library.pmem("write", "a", "--remove-detail", "y" * 50)
    library.pmem("config", "maxEntries", "1")
    assert "limit is 1" in library.pmem("write", "b", "Text", status=1).stderr
    library.put(".ai/library/b.md", entry("b"))
    assert sorted(library.rules()) == ["entry-too-long", "too-many-entries"]


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (entry("b", status="open"), "near-miss"),
        (entry("b", fake_token()), "credential"),
        (entry("a"), "duplicate-id"),
        (entry("b", "Other", "x" * 8000), "entry-too-long"),
        (b"\xff", "not-utf8"),
    ],
    ids=range(5),
)
def test_the_gate_holds_at_any_depth(library, text, rule):
    library.pmem("install")
    library.pmem("write", "a", "Text", "--in", "bugs")
    library.put(".ai/library/x/y/z/b.md", text)
    assert f"[{rule}]" in library.commit(status=1).output
    assert library.rules("--staged") == [rule]
    library.git("commit", "--no-verify", "-m", "Anyway")
    assert library.rules("--rev", "HEAD") == library.rules("--base", "HEAD~") == [rule]


@pytest.mark.parametrize("link", ["library", "library/folder", "library/a.md"])
def test_no_symlink_is_followed(library, home, link):
    target = home.put("outside/a.md", entry("private"))
    (library.path / ".ai" / link).parent.mkdir(exist_ok=True)
    (library.path / ".ai" / link).symlink_to(target if link.endswith(".md") else target.parent)
    assert "private" not in library.pmem("summary", status=1).output
    assert library.rules() == ["symlink"]
    library.commit()
    assert library.rules("--rev", "HEAD") == ["symlink"]


def test_turning_it_off_deletes_nothing_and_counts_what_goes_unread(library):
    library.write_all({"id": name, "conclusion": "Text"} for name in "ab")
    library.put(".ai/library/another-tool.md", b"\xff")
    assert "2 entries unread" in library.pmem("config", "library", "false").stderr
    assert (library.ids(), library.rules()) == ([], ["unread-library"])
    library.pmem("check", "--strict")
    library.pmem("fmt", ".ai/library/a.md")
    assert "init --library" in library.pmem("write", "c", "T", "--in", "library", status=1).stderr
    library.pmem("config", "library", "true")
    assert library.ids(status=1) == ["a", "b"]


def test_without_it_a_full_memory_names_it_as_the_way_out(repo):
    repo.put(".ai/memory.md", entry("old", "Text", "x" * 5000) + filler(18_500))
    repo.commit()
    assert "init --library" in repo.pmem("write", "a", "x" * 900).stderr
    repo.put(".ai/memory.md", filler(23_900))
    assert "init --library" in repo.pmem("write", "b", "x" * 900, status=1).stderr


def test_a_newer_format_is_named_and_not_written(library):
    library.pmem("write", "a", "Text")
    library.put(".ai/config", library.get(".ai/config").replace("2", "3"))
    assert "format 3" in library.pmem("read", "a").stderr
    assert "upgrade" in library.pmem("write", "b", "Text", status=1).stderr


def test_an_ignored_file_gets_a_warning(library):
    library.put(".gitignore", "build*\n")
    assert ".gitignore:1" in library.pmem("write", "build-cache", "Text").stderr
    assert library.pmem("write", "other", "Unlike it").stderr == ""


def test_fmt_history_restore_and_promote(library):
    library.put(".ai/library/db/a.md", entry("a", "First").replace("- ", "* "))
    assert library.json("fmt", ".ai/library/db/a.md")["files"] == [".ai/library/db/a.md"]
    for command in ("write a Second", "write a --in bugs", "write a --in library"):
        library.commit()
        library.pmem(*command.split())
    library.pmem("promote", "--id", "a", "--apply")
    assert library.json("read", "--global")[0]["file"].endswith("library/a.md")
    library.commit()
    library.pmem("forget", "--id", "a", "--apply")
    assert [each["id"] for each in library.json("diff")["removed"]] == ["a"]
    library.commit()
    changes = [event["change"] for event in library.json("log", "a")]
    assert changes == ["removed", "changed", "changed", "changed", "added"]
    assert library.json("search", "Second", "--history")[-1]["file"] == ".ai/library/db/a.md"
    library.pmem("restore", "a", "--apply")
    assert library.places() == {"a": "library/db/a.md"}


def crowd(repo):
    """More of each kind than a summary holds."""
    kinds = ("constraint", "task", "decision", "fact")
    repo.write_all(
        {
            "id": f"{kind}-{area or 'untied'}-{n}",
            "conclusion": "x" * 200,
            "kind": kind,
            "path": [f"{area}/a.py"] if area else [],
        }
        for kind in kinds
        for area in ("api", "", "web")
        for n in range(25)
    )
    return kinds


def test_the_summary_shares_its_room_and_counts_all_that_it_leaves_out(library):
    kinds = crowd(library)
    library.pmem("write", "pinned", "Text", "--path", "web/a.py", "--in", "memory")
    library.pmem("write", "finished", "Text", "--status", "done")
    library.pmem("write", "retired", "Text", "--status", "superseded")
    text, included, omitted = library.json("summary").values()
    assert len(text) <= 12_000
    assert len(included) + omitted == 302
    assert all(sum(name.startswith(kind) for name in included) >= 8 for kind in kinds)
    assert next(name for name in included if name.startswith(("fact", "pinned"))) == "pinned"
    assert all("untied" in name for name in included if name != "pinned")
    outline, footer = text.splitlines()[-2:]
    assert "api/ (100), web/ (100)" in outline
    assert "finished (1)" in outline
    assert sum(map(int, re.findall(r"\((\d+)\)", outline))) == omitted
    assert f"{omitted} entries omitted" in footer
    assert all("web" in name for name in (library / "web").json("summary")["included"][:15])


def test_a_library_that_fits_is_summarised_as_the_core_is(library):
    library.write_all({"id": kind, "conclusion": "T", "kind": kind} for kind in ("fact", "task"))
    library.pmem("write", "finished", "Text", "--status", "done")
    assert list(library.json("summary").values())[1:] == [["task", "fact"], 1]


def hook(repo, event, **fields):
    payload = {"hook_event_name": event, "session_id": "s", "cwd": str(repo.path), **fields}
    return repo.pmem("hook", stdin=json.dumps(payload)).stdout


def test_hooks_recall_from_it_and_tell_its_news_once(library):
    library.pmem("write", "pool", "The pool runs dry", "--path", "src/pool.py", "--status", "done")
    library.pmem("write", "doomed", "Text")
    assert "runs dry" not in hook(library, "SessionStart")
    assert "runs dry" in hook(library, "PostToolUse", tool_input={"file_path": "src/pool.py"})
    library.pmem("write", "mine", "My own")
    hook(library, "PostToolUse", tool_input={"command": "git pmem write mine 'My own'"})
    library.pmem("write", "pool", "--in", "bugs")
    assert hook(library, "UserPromptSubmit", prompt="go on") == ""
    crowd(library)
    library.pmem("forget", "--id", "doomed", "--apply")
    news = hook(library, "UserPromptSubmit", prompt="go on")
    assert "[removed] doomed" in news
    assert f"({300 - news.count('[constraint]')} entries more" in news
    assert hook(library, "UserPromptSubmit", prompt="go on") == ""


def test_one_detail_or_link_can_be_removed(library):
    library.pmem("write", "a", "Text", "--path", "src/tpyo.py", "--tag", "x", "--cause", "x")
    assert (
        "src/tpyo.py"
        in library.pmem("write", "a", "--remove-detail", "src/typo.py", status=1).stderr
    )
    assert "more than one" in library.pmem("write", "a", "--remove-detail", "x", status=1).stderr
    library.pmem("write", "a", "--remove-detail", "src/tpyo.py")
    arguments = {"action": "write", "id": "a", "remove_details": "Tag: x"}
    assert "removed the detail: tag: x" in call_tool({**arguments, "cwd": str(library.path)})[0]
    assert library.json("read")[0]["details"] == ["cause: x"]


@pytest.mark.parametrize("status", ["active", "done", "resolved", "superseded"])
def test_an_agent_forgets_only_what_is_finished_or_retired(library, status):
    library.pmem("write", "a", "Text", "--status", status)
    _, is_refused = call_tool({"action": "forget", "id": "a", "cwd": str(library.path)})
    assert is_refused == (status == "active") == bool(library.ids())


def test_the_shortcut_writes_what_click_would(library):
    options = ["--tag", "t", "--kind", "bug", "--cause", "c", "--path", "./a", "--tag", "u"]
    library.pmem("write", "quick", "Text", *options)
    library.json("write", "usual", "Text", *options)
    quick, usual = ((each["kind"], each["details"]) for each in library.json("read"))
    assert quick == usual


def test_undo_counts_the_library_as_it_was_before(repo):
    repo.pmem("init", "--library", "--no-install")
    repo.write_all({"id": name, "conclusion": name} for name in "abc")
    assert "3 → 0 entries in the library" in repo.pmem("undo").stdout
