import pytest

from git_pmem.store.journal import KEPT_REMOVALS
from tests.support import entry


@pytest.mark.parametrize("name", ["ops/Notes", "pages/ops/notes.md", ".ai/pages/ops/notes.md"])
def test_a_removed_page_comes_back_as_it_last_was(repo, name):
    repo.start_five_files()
    repo.put(".ai/pages/ops/notes.md", "Committed\n")
    repo.commit()
    repo.put(".ai/pages/ops/notes.md", "Typed since\r\n")
    repo.pmem("page", "remove", "ops/notes", "--apply")
    assert repo.pmem("restore", name).stdout == "would restore .ai/pages/ops/notes.md\n"
    assert repo.json("restore", name, "--apply")["files"] == [".ai/pages/ops/notes.md"]
    assert repo.get(".ai/pages/ops/notes.md") == "Typed since\r\n"
    assert "no earlier version" in repo.pmem("restore", name, "--apply").stdout
    repo.pmem("restore", name, "--from", "HEAD", "--apply")
    assert repo.get(".ai/pages/ops/notes.md") == "Committed\n"


def test_an_id_comes_before_a_page_of_that_name(repo):
    repo.put(".ai/pages/notes.md", "A page")
    repo.put(".ai/memory.md", entry("notes"))
    repo.commit()
    repo.git("rm", "-r", ".ai")
    repo.pmem("restore", "notes", "--apply")
    assert (repo.ids(), repo.has(".ai/pages")) == (["notes"], False)


def test_only_exact_takes_away_later_details(memory):
    memory.pmem("write", "pool", "Dry", "--tag", "db")
    memory.commit()
    memory.pmem("write", "pool", "--cause", "wrong", "--remove-detail", "db")
    memory.pmem("restore", "pool", "--from", "HEAD", "--apply")
    assert memory.json("read")[0]["details"] == ["cause: wrong"]
    memory.pmem("restore", "pool", "--from", "HEAD", "--exact", "--apply")
    assert memory.git("status", "--short").stdout == ""
    memory.pmem("restore", "pool", "--exact", status=2)


def test_what_an_undo_took_away_outlasts_the_next_undo(repo):
    for name in ("one", "two", "three"):
        repo.pmem("write", name, f"Number {name}")
    for _ in range(3):
        repo.pmem("undo")
    repo.pmem("restore", "three", "--apply")
    assert repo.ids() == ["three"]


def test_the_oldest_removals_make_room(repo):
    repo.pmem("write", "one", "Text")
    repo.pmem("undo")
    record = repo.get(".ai/.local/undone.record")
    for number in range(1, KEPT_REMOVALS + 1):
        repo.put(f".ai/.local/removed/{number:09}.record", record)
    repo.pmem("write", "two", "Text")
    repo.pmem("undo")
    kept = sorted(int(path.stem) for path in repo.path.glob(".ai/.local/removed/*"))
    assert kept == list(range(2, KEPT_REMOVALS + 2))
