"""An entry carries digests of what it saw, and no rewriting of history changes the answer."""

import json
import random
import shutil

import pytest

from git_pmem.agents.tool import call_tool
from git_pmem.entry.claims import FileLines
from git_pmem.entry.origin import is_origin
from tests.support import Folder, entry

CODE = """\
import os


@cached
def acquire(pool):
    for each in pool:
        each.open()
    return pool


def release(pool):
    size = 4
    return size
"""
FIXED = CODE.replace("each.open()", "each.open(retry=True)")
TEXT = "The flux capacitor overheats"


@pytest.fixture
def project(library):
    library.put("src/pool.py", CODE)
    library.commit()
    return library


def digests(repo, name="a", *layer):
    details = repo.json("read", name, *layer)[0]["details"]
    own = [d for d in details if d.startswith("digest: ") and not is_origin(d)]
    return dict(d.removeprefix("digest: ").split() for d in own)


def told(repo):
    return repo.pmem("recall", TEXT).stdout


def listed(repo):
    return [row["name"] or row["path"] for row in repo.json("stale") if row["needs_review"]]


@pytest.mark.parametrize(
    ("options", "subjects"),
    [
        ("--path src/pool.py:12-13", ["src/pool.py:12-13"]),
        ("--kind bug --symbol acquire", ["acquire"]),
        ("--kind task --path src/pool.py::acquire", ["acquire"]),
        (
            "--verified seen --symbol acquire --path src/pool.py",
            ["src/pool.py", "acquire", "(conclusion)"],
        ),
        ("--symbol acquire --path src/pool.py", []),
        ("--kind bug --status resolved --symbol acquire", []),
        ("--kind bug --symbol each", []),
        ("--verified seen --path src", []),
        ("--path src/pool.py:900", []),
    ],
)
def test_which_entries_get_digests(project, options, subjects):
    project.pmem("write", "a", TEXT, *options.split())
    assert list(digests(project)) == subjects


def test_a_file_s_digest_is_its_blob_id(project):
    project.pmem("write", "a", TEXT, "--verified", "seen", "--path", "src/pool.py")
    assert project.git("hash-object", "src/pool.py").stdout[:8] == digests(project)["src/pool.py"]


def test_a_symbol_with_two_definitions_is_singled_out_by_a_path(project):
    project.put("src/other.py", FIXED)
    said = project.pmem("write", "a", TEXT, "--kind", "bug", "--symbol", "acquire").stderr
    assert "no one definition of acquire" in said
    assert digests(project) == {}
    project.pmem(
        "write", "b", TEXT, "--kind", "bug", "--symbol", "acquire", "--path", "src/pool.py"
    )
    assert list(digests(project, "b")) == ["acquire"]


@pytest.mark.parametrize("symbol", ["Lock.acquire", "lock.acquire"])
def test_a_class_or_module_singles_out_a_definition_among_files(project, symbol):
    code = "class Lock:\n    def acquire(self):\n        return 1\n"
    project.put("src/lock.py", code)
    project.pmem("write", "a", TEXT, "--kind", "bug", "--symbol", symbol)
    project.put("src/pool.py", FIXED)
    assert listed(project) == []
    project.put("src/lock.py", code.replace("1", "2"))
    assert listed(project) == [symbol]


@pytest.mark.parametrize(
    ("code", "is_stale"),
    [
        (FIXED, True),
        (CODE.replace("@cached\n", ""), True),
        (CODE.replace("    return pool", "        return pool"), True),
        (CODE.replace("size = 4", "size = 8"), False),
        ("\ufeff# New\n" + CODE.replace("    ", "\t").replace("\n", "\r\n"), False),
    ],
)
@pytest.mark.parametrize("path", [[], ["--path", "src/pool.py"], ["--path", "src"]])
def test_an_open_bug_is_stale_once_its_function_changes(project, code, is_stale, path):
    project.pmem("write", "a", TEXT, "--kind", "bug", "--symbol", "acquire", *path)
    assert listed(project) == []
    project.put("src/pool.py", code)
    assert listed(project) == ["acquire"] * is_stale
    said = [told(project), project.pmem("summary", "--brief").stdout]
    for arguments in ({"action": "list"}, {"action": "read"}, {"action": "search", "query": TEXT}):
        said.append(call_tool({**arguments, "cwd": str(project.path)})[0])
    for text in said:
        assert TEXT in text
        assert ("[stale: the definition of acquire has changed" in text) == is_stale
        assert "digest" not in text


def test_a_function_that_moves_to_another_file_is_the_same(project):
    project.pmem(
        "write", "a", TEXT, "--kind", "bug", "--symbol", "acquire", "--path", "src/pool.py"
    )
    project.put("src/pool.py", "from other import acquire\n")
    project.put("src/other.py", CODE)
    assert listed(project) == []


def test_only_a_confirmation_renews_a_digest_and_finishing_needs_none(project):
    project.pmem("write", "a", TEXT, "--kind", "bug", "--symbol", "acquire")
    project.put("src/pool.py", FIXED)
    project.pmem("write", "a", f"{TEXT} again", "--symbol", "acquire", "--tag", "pool")
    assert listed(project) == ["acquire"]
    project.pmem("correct", "a", "confirmed", "--reason", "It still does")
    assert "verified] a" in told(project)
    project.put("src/pool.py", "gone = 1\n")
    project.pmem("write", "a", "--status", "resolved")
    assert listed(project) == []
    assert "stale" not in told(project)
    assert "verified]" not in told(project)


def test_new_evidence_is_for_the_cited_lines_wherever_they_are(project):
    project.pmem("write", "a", TEXT, "--path", "src/pool.py:12")
    project.put("src/pool.py", "import re\n" + CODE)
    project.pmem("write", "a", "--verified", "counted")
    assert list(digests(project)) == ["src/pool.py:13", "(conclusion)"]


def test_evidence_is_not_for_a_conclusion_that_was_edited_by_hand(project):
    project.pmem("write", "a", TEXT, "--verified", "seen", "--path", "src/pool.py:12")
    project.commit()
    assert "verified] a" in told(project)
    text = (project.path / ".ai/library/a.md").read_text()
    project.put(".ai/library/a.md", text.replace(TEXT, f"{TEXT} no more"))
    assert "[fact] a" in told(project)
    project.pmem("correct", "a", "confirmed", "--reason", "seen again")
    assert "verified] a" in told(project)


def test_giving_digests_does_not_vouch_for_a_later_conclusion(project):
    for conclusion in (TEXT, f"{TEXT} no more"):
        text = entry("a", conclusion, "verified: seen", "path: src/pool.py:12")
        project.put(".ai/library/a.md", text)
        project.commit()
    project.pmem("stale", "--apply")
    assert "[fact] a" in told(project)
    project.commit()
    assert "[fact] a" in told(project)


def test_digests_are_not_searched_and_survive_a_round_trip(project):
    project.pmem("write", "a", TEXT, "--path", "src/pool.py:12", "--symbol", "__init__")
    seen = digests(project)
    assert project.json("search", seen["src/pool.py:12"], status=None) == []
    assert project.json("search", "digest", status=None) == []
    printed = project.pmem("read", "--json").stdout
    project.put("src/pool.py", CODE.replace("4", "8"))
    project.pmem("forget", "a", "--apply")
    project.pmem("write", "--stdin", stdin=printed)
    project.pmem("fmt")
    form = {"id": "a", "clear_details": True, "add_details": ["path: src/pool.py:12"]}
    project.pmem("write", "--stdin", stdin=json.dumps(form))
    assert (digests(project), listed(project)) == (seen, ["src/pool.py"])


def test_an_import_keeps_digests(project):
    project.put(
        "old.md", entry("a", TEXT, "path: src/pool.py:12", "digest: src/pool.py:12 0a1b2c3d")
    )
    project.pmem("import", "markdown", "old.md", "--apply")
    assert digests(project) == {"src/pool.py:12": "0a1b2c3d"}


def test_promote_drops_them_and_a_merge_of_entries_carries_them(project):
    project.pmem("write", "a", TEXT, "--path", "src/pool.py:12")
    project.pmem("promote", "a", "--apply")
    assert digests(project, "a", "--global") == {}
    project.put("src/pool.py", CODE.replace("4", "8"))
    project.pmem("write", "b", "Another")
    project.pmem("correct", "a", "superseded", "--by", "b", "--reason", "Same", "--merge")
    assert digests(project, "b") == digests(project, "a")


def test_an_older_entry_is_compared_with_its_commit_and_then_gets_digests(project):
    for name, line in (("a", 5), ("b", 12)):
        details = ("verified: seen", f"path: src/pool.py:{line}", "symbol: acquire")
        project.put(f".ai/library/{name}.md", entry(name, f"{TEXT} {name}", *details))
    project.commit()
    assert "verified]" not in told(project)
    project.put("src/pool.py", CODE.replace("4", "8"))
    project.commit()
    assert "added digests" in project.pmem("stale", "--apply").stdout
    assert (list(digests(project)), list(digests(project, "b"))) == (
        ["src/pool.py:5", "acquire", "(conclusion)"],
        ["acquire", "(conclusion)"],
    )
    assert ("verified] a" in told(project), listed(project)) == (True, ["src/pool.py"])


@pytest.mark.parametrize("new_lines", ["", "import re\n"])
def test_giving_digests_does_not_clear_a_name_that_is_gone(project, new_lines):
    project.put("src/heat.py", "def cool_down():\n    pass\n")
    details = ("verified: seen", "path: src/pool.py:12")
    project.put(".ai/library/a.md", entry("a", f"{TEXT} without `cool_down`", *details))
    project.commit()
    project.put("src/heat.py", "")
    project.put("src/pool.py", new_lines + CODE)
    project.commit()
    assert listed(project) == ["cool_down"]
    project.pmem("stale", "--apply")
    project.commit()
    assert listed(project) == ["cool_down"]


def test_a_missing_file_in_a_linked_folder_has_its_successor(project):
    project.put("docs/guide.md", "Guide\n")
    (project.path / "manual").symlink_to("docs")
    project.put(".ai/library/a.md", entry("a", TEXT, "path: manual/guide.rst"))
    project.commit()
    assert [row["moved_to"] for row in project.json("stale")] == ["manual/guide.md"]


def test_two_branches_that_confirm_one_entry_do_not_conflict(project):
    project.pmem("install")
    project.pmem("write", "a", TEXT, "--path", "src/pool.py:12", "--verified", "seen")
    project.pmem("write", "a", "--symbol", "acquire")
    project.commit()
    sides = {"one": "import re\n" + FIXED, "other": CODE.replace("\ndef rel", "\n\n\ndef rel")}
    for branch, code in sides.items():
        project.git("switch", "-c", branch, "main")
        project.put("src/pool.py", code)
        project.pmem("correct", "a", "confirmed", "--reason", f"on {branch}")
        project.commit()
    project.git("merge", "one")
    assert "verified] a" in told(project)


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_file_with_another_suffix_has_moved(project, is_committed):
    project.put("CHANGES.rst", "Changes\n=======\n")
    project.pmem("write", "a", TEXT, "--kind", "constraint", "--path", "CHANGES.rst")
    project.commit()
    (project.path / "CHANGES.rst").unlink()
    project.put("CHANGES.md", "# What is new\n")
    if is_committed:
        project.commit()
    assert "CHANGES.rst is now CHANGES.md" in project.pmem("summary", "--brief").stdout
    assert project.ids("recall", "--path", "CHANGES.md") == ["a"]


def test_a_companion_is_no_successor(project):
    project.put("pool.c", "int size;\n")
    project.put("pool.h", "extern int size;\n")
    project.pmem("write", "a", TEXT, "--path", "pool.c")
    project.commit()
    project.git("rm", "pool.c")
    assert [row["state"] for row in project.json("stale")] == ["missing"]


@pytest.mark.parametrize("leftover", ["pool.o", "pool.d/notes"])
def test_neither_an_ignored_file_nor_a_folder_is_a_successor(project, leftover):
    project.put("pool.c", "int size;\n")
    project.put(".gitignore", "*.o\n")
    project.pmem("write", "a", TEXT, "--path", "pool.c")
    project.commit()
    project.put(leftover, "built")
    project.git("rm", "pool.c")
    assert [row["state"] for row in project.json("stale")] == ["missing"]
    project.put("pool.rs", "static SIZE: i32 = 0;\n")
    assert [row["moved_to"] for row in project.json("stale")] == ["pool.rs"]


def test_a_line_just_like_the_cited_one_is_not_it():
    text, cited = "a\nreturn\nb\nreturn\nc\n", range(4, 5)
    digest = [FileLines(text).digest(cited)]
    assert FileLines("new\n" * 3 + text).find(range(4, 5), digest) in (range(5, 6), range(7, 8))
    assert FileLines("a\nraise\nb\nreturn\nc\n").find(cited, digest) == cited
    assert FileLines("a\nreturn\nb\nraise\nc\n").find(cited, digest) is None


@pytest.mark.parametrize("seed", range(4))
def test_no_rewriting_of_history_changes_the_answer(library, tmp_path, seed):
    chance, repo, files = random.Random(seed), library, {}

    def save():
        for name, functions in files.items():
            repo.put(name, "".join(f"def {f}():\n    return '{f}', {n}\n\n" for f, n in functions))

    for name in "abc":
        files[f"{name}.py"] = [(f"{name}_{number}", 0) for number in range(12)]
    save()
    repo.commit()
    repo.git("switch", "-c", "work")
    for step in range(14):
        file = chance.choice(sorted(files))
        at = chance.randrange(len(files[file]))
        action = chance.choice(["cite", "cite", "edit", "edit", "insert", "rename"])
        if action == "cite" or step < 3:
            link = chance.choice(
                [
                    ["--path", f"{file}:{3 * at + 1}-{3 * at + 2}"],
                    ["--symbol", files[file][at][0]],
                ]
            )
            repo.pmem("write", f"e{step}", f"Lesson {step}", "--verified", "seen", *link)
            if chance.random() < 0.5:
                files[file][at] = (files[file][at][0], step + 1)
        elif action == "edit":
            files[file][at] = (files[file][at][0], step + 1)
        elif action == "insert":
            files[file].insert(at, (f"new_{step}", 0))
        else:
            repo.git("mv", file, f"moved{step}.py")
            files[f"moved{step}.py"] = files.pop(file)
        save()
        repo.commit()

    def answers(folder):
        lines = folder.pmem("summary").stdout.splitlines()
        entries = [line for line in lines if line.startswith("- [")]
        return [(line.partition(" (")[0], "[stale" in line) for line in entries]

    expected = answers(repo)
    assert len(expected) >= 3
    repo.git("clone", "--depth=1", repo.path.as_uri(), tmp_path / "shallow")
    assert answers(Folder(tmp_path / "shallow")) == expected
    shutil.copytree(repo.path, tmp_path / "copy", ignore=shutil.ignore_patterns(".git"))
    assert answers(Folder(tmp_path / "copy")) == expected
    repo.git("switch", "main")
    repo.put("unrelated.txt", "x")
    repo.commit()
    repo.git("switch", "work")
    repo.git("rebase", "main")
    assert answers(repo) == expected
    repo.git("switch", "main")
    repo.git("merge", "--squash", "work")
    repo.commit()
    assert answers(repo) == expected
