"""What a write does when nobody has chosen anything."""

import json

import pytest

from git_pmem.store.journal import KEPT_WRITES
from tests.support import entry, filler

LAYERS = [[], ["--private"], ["--global"]]
FIVE_FILES = ["--no-library", "--no-install"]


@pytest.mark.parametrize("layer", LAYERS)
def test_a_first_write_starts_the_library_and_undo_takes_that_back(repo, layer):
    assert repo.json("write", *layer, "a", "Text")["entries"][0]["file"].endswith("library/a.md")
    assert repo.json("config", *layer, "format")[0]["value"] == 2
    repo.pmem("undo", *layer)
    assert repo.json("status", *layer)["library"] is None


def test_a_first_page_starts_it_too_and_a_setting_does_not(repo):
    repo.pmem("config", "maxChars", "30000")
    assert repo.json("status")["library"] is None
    repo.pmem("page", "write", "notes", stdin="Text")
    assert repo.json("status")["library"]["entries"] == 0
    assert repo.json("status")["max_chars"] == 30_000


@pytest.mark.parametrize("start", [["init", *FIVE_FILES], ["config", "library", "false"]])
def test_a_chosen_form_stays(repo, start):
    repo.pmem(*start)
    repo.pmem("write", "a", "Text")
    assert repo.places() == {"a": "memory.md"}


def test_a_first_write_may_be_larger_than_the_ceiling(repo):
    repo.write_all({"id": f"e{n}", "conclusion": f"Lesson {n}"} for n in range(600))
    assert repo.json("status")["library"]["entries"] == 600


@pytest.mark.parametrize("layer", LAYERS[1:])
def test_a_full_layer_without_commits_moves_whole_entries(repo, layer):
    repo.start_five_files(*layer)
    old = {"conclusion": "Text", "date": "2020-01-05", "details": ["word " * 80 + "end"]}
    rows = [{"id": f"e{n}", **old} for n in range(48)]
    repo.pmem("write", *layer, "--stdin", stdin=json.dumps(rows))
    before = {each["hash"] for each in repo.json("read", *layer)}
    said = repo.pmem("write", *layer, "last", "Text", "--detail", "long " * 400).stderr
    assert "the library is now on" in said
    assert before < {each["hash"] for each in repo.json("read", *layer)}
    assert repo.json("status", *layer)["chars"] <= 19_000
    repo.pmem("undo", *layer)
    assert before == {each["hash"] for each in repo.json("read", *layer)}


def test_a_write_drops_only_details_that_the_last_commit_has(repo):
    committed, typed = "c" * 2000, "t" * 2000
    repo.put(".ai/tasks.md", filler(19_500))
    repo.put(".ai/memory.md", entry("old", "Text", committed))
    write = ["write", "new", "Text", "--detail", "n" * 2600]
    before = repo.contents()
    refusal = repo.pmem(*write, status=1).stderr
    assert "commit .ai/" in refusal
    assert "init --library" in refusal
    assert repo.contents() == before

    repo.commit()
    repo.put(".ai/memory.md", entry("old", "Text", committed, typed))
    assert repo.json("write", "new", "Text", "--detail", "n" * 900)["thinned"] == ["old"]
    assert repo.json("read", "old")[0]["details"] == [typed]


@pytest.mark.parametrize("between", ["writes", "clean"])
def test_restore_brings_back_what_a_write_dropped_however_much_later(repo, between):
    repo.put(".ai/tasks.md", filler(19_500))
    repo.put(".ai/memory.md", entry("old", "Text", "c" * 2000))
    repo.commit()
    repo.pmem("write", "new", "Text", "--detail", "n" * 2600)
    for number in range(KEPT_WRITES + 1 if between == "writes" else 1):
        repo.pmem("write", "new", "--detail", number)
    if between == "clean":
        repo.git("clean", "-xdf", ".ai/.local")
    repo.pmem("restore", "old", "--apply")
    assert repo.json("read", "old")[0]["details"] == ["c" * 2000]


def test_compact_marks_the_details_that_git_lacks(repo):
    repo.put(".ai/tasks.md", filler(19_500))
    repo.put(".ai/memory.md", entry("old", "Text", "in git"))
    repo.commit()
    repo.put(".ai/memory.md", entry("old", "Text", "in git", "only here"))
    assert repo.json("compact")["not_in_git"] == {"old": ["only here"]}
    assert "git has no copy: old: only here" in repo.pmem("compact").stdout


def test_restore_takes_this_branch_s_version(any_repo):
    repo = any_repo
    repo.pmem("write", "pool", "The pool holds 4")
    repo.commit()
    repo.git("branch", "trial")
    repo.pmem("forget", "pool", "--apply")
    repo.commit()
    repo.git("switch", "trial")
    repo.pmem("write", "pool", "There is no pool")
    repo.git("stash")
    repo.git("switch", "main")
    repo.pmem("restore", "pool", "--apply")
    assert repo.json("read", "pool")[0]["conclusion"] == "The pool holds 4"


def test_restore_finds_what_was_never_committed_after_a_switch(library):
    library.pmem("write", "pool", "The pool holds 4")
    library.git("switch", "-c", "other")
    library.git("clean", "-df")
    library.pmem("restore", "pool", "--apply")
    assert library.ids() == ["pool"]


@pytest.mark.parametrize(("kind", "status"), [("bug", "resolved"), ("task", "done")])
@pytest.mark.parametrize("more", [{}, {"status": "active"}, {"symptom": ["again"]}])
def test_finished_work_that_is_written_again_without_an_id_is_open(library, kind, status, more):
    row = {"conclusion": "The nightly import times out", "kind": kind}
    library.write_all([row])
    [name] = library.ids()
    library.pmem("write", name, "--status", status)
    said = library.pmem("write", "--stdin", stdin=json.dumps(row | more)).stderr
    assert f"was {status}, and is active again" in said
    assert [(each["id"], each["status"]) for each in library.json("read")] == [(name, "active")]


def test_a_new_symptom_under_a_resolved_id_says_that_it_stays_resolved(library):
    library.pmem("write", "slow", "It times out", "--kind", "bug", "--status", "resolved")
    assert "stays resolved" in library.pmem("write", "slow", "--symptom", "again").stderr


@pytest.mark.parametrize("option", ["--detail", "--add-detail", "--path"])
@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("{root}/src/a.py", ["src/a.py"]),
        ("`{root}/src/a.py:3`", ["src/a.py:3"]),
        ("!{root}/src/a.py", ["!src/a.py"]),
        ("src/a.py, src/b.py", ["src/a.py", "src/b.py"]),
        ("src/a.py，b.py", ["src/a.py", "src/b.py"]),
        ("../src/a.py", ["src/a.py"]),
        ("a.py", ["src/a.py"]),
    ],
)
def test_paths_are_stored_alike_by_every_option(library, option, typed, stored):
    library.put("src/a.py", "x")
    library.put("src/b.py", "x")
    typed = typed.format(root=library.path)
    value = typed if option == "--path" else f"Path：{typed}"
    (library / "src").pmem("write", "a", "Text", option, value)
    assert library.json("read")[0]["details"] == [f"path: {path}" for path in stored]


def test_stored_paths_are_written_back_unchanged_from_any_folder(library):
    library.put("README.md", "x")
    library.put("src/README.md", "x")
    library.pmem("write", "a", "Text", "--path", "README.md", "--path", "gone.py")
    printed = library.pmem("read", "--json").stdout
    assert "unchanged a" in (library / "src").pmem("write", "--stdin", stdin=printed).stdout


def test_an_import_stores_paths_as_a_write_does(library):
    library.put("src/a.py", "x")
    library.put("src/b.py", "x")
    library.put("N.md", f"- Keep the pool small\n  - path: {library.path}/src/a.py, src/b.py\n")
    for _ in range(2):
        library.pmem("import", "markdown", "N.md", "--apply")
        [stored] = library.json("read")
        assert stored["details"][:-1] == ["path: src/a.py", "path: src/b.py"]


def test_a_path_from_the_home_folder_is_stored_from_the_root(library, monkeypatch):
    library.put("src/a.py", "x")
    monkeypatch.setenv("HOME", str(library.path.parent))
    library.pmem("write", "a", "Text", "--detail", f"path: ~/{library.path.name}/src/a.py")
    assert library.json("read")[0]["details"] == ["path: src/a.py"]


@pytest.mark.parametrize(("mode", "verb"), [("off", "use"), ("read-only", "write")])
def test_status_says_that_agents_are_limited(library, mode, verb):
    assert "agents cannot" not in library.pmem("status").stdout
    library.pmem("config", "pmem.agents", mode)
    assert f"agents cannot {verb} it" in library.pmem("status").stdout


def test_a_bug_that_returns_with_an_absolute_path_is_the_same_bug(library):
    library.put("src/a.py", "x")
    details = [f"path: {library.path}/src/a.py"]
    row = json.dumps({"kind": "bug", "conclusion": "It times out", "details": details})
    library.pmem("write", "--stdin", stdin=row)
    [name] = library.ids()
    library.pmem("write", name, "--status", "resolved")
    library.pmem("write", "--stdin", stdin=row)
    assert [(each["id"], each["status"]) for each in library.json("read")] == [(name, "active")]
