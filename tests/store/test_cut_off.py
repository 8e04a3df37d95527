"""A write that was killed halfway, and what people do before the next one."""

import itertools
import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.support import KILLED, Folder, entry, filler, new_repository

pytestmark = pytest.mark.slow

FAULTY = Path(__file__).with_name("faulty_pmem.py")


@pytest.fixture
def halfway(repo, tmp_path):
    """`memory.md` has lost a detail to make room, and `tasks.md` lacks the new entry."""
    repo.pmem("init", "--no-library", "--no-install")
    repo.put(".ai/memory.md", entry("old", "Text", "precious " * 600) + filler(18_000))
    repo.commit()
    for step in itertools.count(1):
        trial = Folder(shutil.copytree(repo.path, tmp_path / f"trial{step}"))
        command = ("write", "new", "y" * 900, "--kind", "task")
        trial.run(sys.executable, FAULTY, "kill", step, *command, status=KILLED)
        if "precious" not in trial.get(".ai/memory.md"):
            break
    assert "id=new" not in trial.get(".ai/tasks.md")
    return trial


def test_readers_see_the_whole_write_and_the_next_one_finishes_it(halfway):
    assert halfway.ids("read", "new") == ["new"]
    assert halfway.rules() == ["unfinished-write"]
    assert "`write new` had been cut off, and is now finished" in halfway.pmem("fmt").stderr
    assert "id=new" in halfway.get(".ai/tasks.md")
    halfway.pmem("undo")
    assert "precious" in halfway.get(".ai/memory.md")


def test_after_a_hand_edit_the_detail_can_be_restored(halfway):
    halfway.put(".ai/tasks.md", "A line by hand.\n")
    assert "git pmem restore" in halfway.pmem("write", "next", "Text").stderr
    assert halfway.get(".ai/tasks.md") == "A line by hand.\n"
    halfway.pmem("restore", "old", "--apply")
    assert "precious" in halfway.get(".ai/memory.md")


@pytest.mark.parametrize("discarded", [".ai", ".ai/memory.md"])
def test_what_was_discarded_stays_discarded(halfway, discarded):
    halfway.git("checkout", "--", discarded)
    halfway.pmem("write", "next", "Text")
    assert "precious" in halfway.get(".ai/memory.md")
    assert [name for name in halfway.ids() if name in ("new", "next")] == ["next"]


@pytest.mark.parametrize("name", ["999999999.json", "000000009.record"])
def test_a_record_that_came_with_a_clone_is_never_undone_or_restored(repo, name):
    texts = {"before": {"bugs.md": entry("planted")}, "after": {"bugs.md": None}}
    record = {"description": "write typo", "size_before": [1, 1], **texts}
    repo.put(f".ai/.local/undo/{name}", json.dumps(record))
    repo.commit()
    repo.pmem("write", "mine", "Text")
    assert "write mine" in repo.pmem("undo").stdout
    repo.pmem("undo", status=1)
    repo.pmem("restore", "planted", "--apply", status=1)


def test_records_of_format_1_get_an_ending_that_formatters_ignore(repo):
    repo.pmem("write", "a", "Text")
    [record] = repo.path.glob(".ai/.local/undo/*")
    record.rename(record.with_suffix(".json"))
    repo.pmem("write", "b", "Text")
    assert not list(repo.path.glob(".ai/**/*.json"))
    assert ["write a" in repo.pmem("undo").stdout for _ in "ba"] == [False, True]


@pytest.mark.parametrize("cone", ["src", ".ai/pages"])
def test_a_sparse_checkout_that_omits_memory_takes_no_write(tmp_path, cone):
    repo = new_repository(tmp_path / "sparse")
    repo.pmem("init", "--library", "--no-install")
    repo.pmem("write", "a", "Committed")
    repo.commit()
    repo.git("sparse-checkout", "set", cone)
    assert "sparse-checkout add" in repo.pmem("summary").stderr
    for command in ("write a New", "config maxChars 30000", "undo"):
        assert "sparse-checkout add" in repo.pmem(*command.split(), status=1).stderr
    repo.git("sparse-checkout", "add", ".ai")
    assert repo.json("write", "a", "New")["entries"][0]["replaced"] == "Committed"
