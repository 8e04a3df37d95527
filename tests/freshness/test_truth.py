"""At the moment of recall, an entry is checked against the code."""

import shutil

import pytest

from tests.support import Folder, entry

CODE = "".join(f"line {number}\n" for number in range(1, 21)) + "def acquire(): ...\n"
CHANGED = CODE.replace("line 6", "other")


@pytest.fixture(params=["as written here", "as a teammate has it"])
def recalled(memory, home, request):
    def recalled(folder=memory):
        if request.param != "as written here":
            shutil.rmtree(home.path / ".local", ignore_errors=True)
        return folder.pmem("recall", "the flux capacitor overheats").stdout

    return recalled


def cite(memory, *links):
    memory.put("src/a.py", CODE)
    memory.pmem("write", "a", "The flux capacitor overheats", "--verified", "by test", *links)
    memory.commit()


def test_lines_that_move_stay_verified_and_lines_that_change_do_not(memory, recalled):
    cite(memory, "--path", "src/a.py:5-7")
    memory.put("src/a.py", ("import os\n" * 3 + CODE + "more\n").replace("\n", "\r\n"))
    assert "verified] a" in recalled()
    assert "src/a.py:5-7 is now src/a.py:8-10" in recalled()
    memory.git("mv", "src/a.py", "src/b.py")
    memory.put("src/b.py", "import os\n" + CODE)
    memory.commit()
    assert "verified] a" in recalled()
    assert "is now src/b.py:6-8" in recalled()
    memory.pmem("stale", "--apply")
    memory.put("src/b.py", CHANGED)
    for _ in range(2):
        text = recalled()
        assert "[stale: the lines cited at src/b.py:6-8 have changed]" in text
        assert "verified" not in text
        assert "confirm or correct" in text
        memory.commit()
    assert [row["needs_review"] for row in memory.json("stale")] == [True]


def test_only_new_evidence_renews_it(memory, recalled):
    cite(memory, "--path", "src/a.py")
    memory.put("src/a.py", CHANGED)
    memory.commit()
    for command in ("write a --tag t", "write a --in bugs"):
        memory.pmem(*command.split())
        memory.commit()
        assert "- [fact] a" in recalled()
        assert "stale" not in recalled()
    memory.pmem("correct", "a", "confirmed", "--reason", "by test")
    assert "verified] a" in recalled()
    memory.commit()
    assert "verified] a" in recalled()


def test_a_conclusion_rewritten_after_its_evidence_is_not_verified(memory, recalled):
    cite(memory)
    memory.pmem("write", "a", "The flux capacitor never overheats")
    assert "- [fact] a" in recalled()
    assert "stale" not in recalled()


def test_a_symbol_is_gone_only_when_no_code_has_it(memory, recalled):
    cite(memory, "--symbol", "Pool.acquire()")
    memory.put("CHANGELOG.md", "acquire")
    memory.git("mv", "src/a.py", "src/b.py")
    assert "verified] a" in recalled()
    memory.put("src/b.py", CODE.replace("acquire", "acquire_all"))
    assert "[stale: Pool.acquire is not in the code]" in recalled()
    assert "gone     a: Pool.acquire" in memory.pmem("stale").stdout


def test_code_that_changes_before_the_entry_is_committed_counts(memory):
    memory.put("src/a.py", CODE)
    memory.pmem("write", "a", "Text", "--path", "src/a.py:6")
    memory.put("src/a.py", CHANGED)
    assert memory.json("recall", "--path", "src/a.py")[0]["doubts"]


def test_a_renamed_library_file_keeps_its_baseline(library, home):
    cite(library, "--path", "src/a.py:6")
    library.put("src/a.py", CHANGED)
    library.git("mv", ".ai/library/a.md", ".ai/library/renamed.md")
    library.commit()
    shutil.rmtree(home.path / ".local")
    assert library.json("recall", "--path", "src/a.py")[0]["doubts"]


def test_a_shallow_clone_cannot_check_an_entry_without_digests(memory, recalled, tmp_path):
    memory.put("src/a.py", CODE)
    details = ("verified: by test", "path: src/a.py:6")
    memory.put(".ai/bugs.md", entry("a", "The flux capacitor overheats", *details))
    memory.commit()
    memory.commit()
    memory.git("clone", "--depth=1", memory.path.as_uri(), tmp_path / "shallow")
    text = recalled(Folder(tmp_path / "shallow"))
    assert "[unchecked" in text
    assert "verified]" not in text


def test_stale_lists_what_is_gone_and_leaves_mere_changes_to_all(memory):
    memory.put("src/a.py", "def flush_queue(): ...\n")
    memory.put("src/b.py", "")
    memory.write_all(
        [
            {"id": "identifier", "conclusion": "flush_queue hangs; other_tool_flag never was here"},
            {"id": "file", "conclusion": "See src/b.py, and elsewhere/c.py"},
            {"id": "merely", "conclusion": "Text", "path": "src/a.py", "verified": "seen"},
        ]
    )
    memory.commit()
    memory.put("src/a.py", "def flush(): ...\n")
    memory.git("rm", "src/b.py")
    rows = {(r["id"], r["name"] or r["path"], r["needs_review"]) for r in memory.json("stale")}
    assert rows == {
        ("identifier", "flush_queue", True),
        ("file", "src/b.py", True),
        ("merely", "src/a.py", False),
    }
    assert "merely" not in memory.pmem("stale").stdout
    assert "merely" in memory.pmem("stale", "--all").stdout


def test_confirming_follows_lines_that_only_moved(repo):
    repo.put("a.py", "one\ntwo\nthree\n")
    repo.pmem("write", "two", "It is two", "--path", "a.py:2")
    repo.put("a.py", "zero\none\ntwo\nthree\n")
    repo.pmem("correct", "two", "confirmed", "--reason", "Seen")
    assert repo.json("read")[0]["details"][:2] == ["path: a.py:3", "verified: Seen"]
