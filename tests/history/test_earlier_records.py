"""Records of writes that version 0.3 made, under each name that a record has had.

It wrote `gone` and forgot it, wrote `mine` privately, wrote `later` and undid that, and then moved
`mine` to the project. Nothing was committed, so the records hold the only copies.
"""

from pathlib import Path

import pytest

RECORDS = Path(__file__).with_name("records-0.3")
FOLDERS = {"project": ".ai/.local", "private": ".git/pmem-private/.local"}


@pytest.fixture(params=[".record", ".json"])
def earlier(repo, request):
    repo.put(".ai/memory.md", (RECORDS / "memory.md").read_bytes())
    repo.put(".git/pmem-private/memory.md", "")
    for layer, folder in FOLDERS.items():
        repo.put(f"{folder}/lock", "")
        for record in sorted((RECORDS / layer).rglob("*.record")):
            name = record.relative_to(RECORDS / layer).with_suffix(request.param)
            repo.put(f"{folder}/{name}", record.read_bytes())
    return repo


def test_each_write_is_undone_and_a_move_in_both_layers(earlier):
    assert "promote mine" in earlier.pmem("undo").stdout
    assert earlier.ids("read", "--private") == ["mine"]
    assert "mine" not in earlier.get(".ai/memory.md")
    assert "forget gone" in earlier.pmem("undo").stdout
    assert earlier.json("read", "gone")[0]["details"] == ["cause: the cause"]


@pytest.mark.parametrize("name", ["gone", "later"])
def test_the_only_copy_is_restored_and_a_preview_converts_nothing(earlier, name):
    before = earlier.contents()
    assert name in earlier.pmem("restore", name).stdout
    assert earlier.contents() == before
    earlier.pmem("write", "other", "Text")
    assert not list(earlier.path.glob(".ai/**/*.json"))
    earlier.pmem("restore", name, "--apply")
    assert name in earlier.ids()


@pytest.mark.parametrize(
    "name", ["cut-off/000000001.record", "cut-off/000000001.json", "undone.json"]
)
def test_a_record_without_a_place_today_is_kept_as_a_removal(repo, name):
    repo.pmem("write", "a", "Text")
    repo.pmem("undo")
    repo.put(f".ai/.local/{name}", (RECORDS / "project/undone.record").read_bytes())
    assert "later" in repo.pmem("restore", "later").stdout
    repo.pmem("write", "b", "Text")
    assert not repo.has(f".ai/.local/{name}")
    assert not repo.has(".ai/.local/cut-off")
    for entry_id in ("later", "a"):
        repo.pmem("restore", entry_id, "--apply")
    assert sorted(repo.ids()) == ["a", "b", "later"]
