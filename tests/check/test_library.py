import pytest

from tests.support import ROOT, entry, new_repository

DETAILS = [f"a long line of detail that both entries have, number {n}" for n in range(8)]


def branches(repo, ours, theirs):
    """Each is a function that changes the memory. `main` stays checked out."""
    repo.commit()
    for switch, change in ((["--create", "side"], theirs), (["main"], ours)):
        repo.git("switch", *switch)
        change()
        repo.git("add", "--all")
        repo.git("commit", "--no-verify", "-m", "Change")


def test_branches_that_write_different_entries_merge_with_no_driver(library):
    library.write_all({"id": name, "conclusion": "Text"} for name in "ab")

    def side(old, new):
        rows = [{"id": old, "tag": "t"}, {"id": new, "conclusion": new * 9}]
        return lambda: library.write_all(rows)

    branches(library, side("a", "c"), side("b", "d"))
    assert library.rules("--base", "side") == []
    library.git("merge", "side")
    assert library.ids() == list("abcd")


def test_the_driver_merges_two_edits_and_check_warns_of_the_forge(library):
    library.pmem("install")
    library.pmem("write", "a", "Text")
    branches(library, *(lambda t=t: library.pmem("write", "a", "--tag", t) for t in "xy"))
    assert library.rules("--base", "side") == ["forge-conflict"]
    library.pmem("check", "--base", "side", "--strict")
    library.git("merge", "side")
    assert sorted(library.json("read")[0]["details"]) == ["tag: x", "tag: y"]


def test_an_edit_follows_a_file_that_was_sorted_into_a_folder(library):
    library.put(".ai/library/a.md", entry("a", "Text", *DETAILS))

    def sort():
        (library / ".ai/library/db").git("mv", "../a.md", ".")

    branches(library, sort, lambda: library.pmem("write", "a", "--tag", "t"))
    assert library.rules("--base", "side") == []
    library.pmem("install")
    library.git("merge", "side")
    assert library.json("read")[0]["details"][-1] == "tag: t"


@pytest.fixture
def alike(library):
    """`main` forgets an entry and adds a similar one, while `side` edits the first."""
    library.put(".ai/library/old.md", entry("old", "Text", *DETAILS))

    def replace():
        (library.path / ".ai/library/old.md").unlink()
        library.put(".ai/library/new.md", entry("new", "Text", *DETAILS))

    edited = entry("old", "Text", *DETAILS, "cause: only of the old one")
    branches(library, replace, lambda: library.put(".ai/library/old.md", edited))
    return library


def test_the_driver_and_check_base_refuse_git_s_guess_at_a_rename(alike):
    assert alike.rules("--base", "side") == ["conflict-markers"]
    alike.pmem("install")
    alike.git("merge", "side", status=1)
    assert "only of the old one" in alike.get(".ai/library/new.md")
    assert "cause: only of the old one" not in alike.json("read", "new")[0]["details"]


def test_the_merge_hook_refuses_it_where_there_is_no_driver(alike):
    alike.pmem("install")
    alike.git("config", "--remove-section", "merge.pmem")
    assert "[misplaced-edit]" in alike.git("merge", "side", status=1).output
    assert "[misplaced-edit]" in alike.git("commit", "--no-edit", status=1).output
    alike.git("checkout", "HEAD", "--", ".ai/library/new.md")
    alike.git("commit", "--no-edit")


def test_check_base_finds_it_in_a_merge_that_the_forge_made(alike):
    alike.git("merge", "side")
    assert alike.rules("--base", "side") == ["misplaced-edit"]
    alike.pmem("write", "new", "--remove-detail", "only of the old one")
    alike.commit()
    assert alike.rules("--base", "side") == []


@pytest.mark.parametrize(("start", "end"), [("bugs", "library"), ("library", "bugs")])
@pytest.mark.parametrize("other", ["write a --cause precious", "forget --id a --apply"])
@pytest.mark.parametrize("has_driver", [True, False])
def test_a_move_against_a_change_loses_no_text(library, start, end, other, has_driver):
    if has_driver:
        library.pmem("install")
    library.pmem("write", "a", "Moved text", "--in", start)
    branches(
        library,
        lambda: library.pmem("write", "a", "--in", end),
        lambda: library.pmem(*other.split()),
    )
    assert "moved-and-changed" in library.rules("--base", "side")
    is_edit = "precious" in other
    library.git("merge", "side", status=int(is_edit))
    text = "".join(file.read_text() for file in library.path.glob(".ai/**/*.md"))
    assert "Moved text" in text
    assert ("precious" in text) == is_edit


@pytest.mark.parametrize("is_upgrade", [False, True])
def test_a_commit_cannot_leave_a_moved_entry_behind(repo, is_upgrade):
    repo.pmem("init", "--no-library" if is_upgrade else "--library", "--no-install")
    repo.pmem("install")
    repo.pmem("write", "a", "Text", "--in", "bugs", "--status", "done")
    repo.commit()
    repo.pmem("init", "--library", "--no-install")
    repo.pmem("write", "a", "--in", "library")
    assert "[unstaged-move]" in repo.git("commit", "-am", "Move", status=1).output
    repo.git("add", ".ai/bugs.md", *([".ai/library"] if is_upgrade else []))
    assert "unstaged-move" in repo.rules("--staged")
    repo.commit()
    assert repo.ids("read", "--rev", "HEAD") == ["a"]


def test_other_unstaged_entries_get_a_notice(library):
    library.pmem("install")
    library.pmem("write", "a", "Text")
    assert "a.md [unstaged-entry]" in library.git("commit", "--allow-empty", "-am", "x").output
    assert "notice" not in library.commit().output


def test_a_server_refuses_a_bad_library_file(library, tmp_path):
    server = new_repository(tmp_path / "server", "--bare")
    server.put("hooks/pre-receive", (ROOT / "hooks/pre-receive").read_text(), 0o755)
    library.write_all({"id": f"e{n}", "conclusion": "Text"} for n in range(20))
    library.commit()
    library.git("push", server.path, "main")
    library.put(".ai/library/x/copy.md", entry("e3"))
    library.commit()
    assert "duplicate-id" in library.git("push", server.path, "main", status=1).output
