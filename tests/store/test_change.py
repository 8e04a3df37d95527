"""What the gate decides, with nothing written."""

import pytest

from git_pmem.entry.parse import parse
from git_pmem.errors import PmemError
from git_pmem.store.gate import Change, decide
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace
from tests.support import entry, filler


def decided(repo, documents, **options):
    change = Change({name: parse(text) for name, text in documents.items()}, **options)
    return decide(Snapshot(Workspace(str(repo.path)).project), change)


@pytest.mark.parametrize("detail", ["an aside", "cause: a lesson"])
def test_making_room_spares_the_entry_being_written_however_old(repo, detail):
    repo.put(".ai/memory.md", filler(20_000) + entry("old", "Text", detail + "x" * 3000))
    repo.commit()
    written = entry("new", "Text", detail + "y" * 2000, date="2020-01-05")
    outcome = decided(repo, {"bugs.md": written}, written=["new"])
    assert outcome.coarsened == {"old": 1}
    assert outcome.texts == {"bugs.md": written, "memory.md": filler(20_000) + entry("old")}


def test_the_file_that_shrinks_most_is_replaced_first(repo):
    repo.put(".ai/memory.md", entry("a", "x" * 900))
    repo.put(".ai/tasks.md", entry("b", "x" * 100))
    documents = {"bugs.md": entry("c"), "tasks.md": entry("b"), "memory.md": entry("a", "x" * 500)}
    assert list(decided(repo, documents).texts) == ["memory.md", "tasks.md", "bugs.md"]


def test_an_entry_arrives_before_it_leaves(repo):
    repo.put(".ai/memory.md", entry("a"))
    outcome = decided(repo, {"memory.md": "", "bugs.md": entry("a")})
    assert list(outcome.texts) == ["bugs.md", "memory.md"]


def test_a_page_is_written_before_the_entries_that_it_takes_text_from(repo):
    repo.put(".ai/memory.md", entry("a", "Text", "long story"))
    outcome = decided(repo, {"memory.md": entry("a")}, files={"pages/a.md": "long story\n"})
    assert list(outcome.texts) == ["pages/a.md", "memory.md"]


def test_a_long_page_is_refused_with_its_excess(repo):
    with pytest.raises(PmemError, match="2,005 characters, 5 over its limit of 2,000"):
        decided(repo, {}, files={"pages/brief.md": "x" * 2005})
