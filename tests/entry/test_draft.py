import pytest

from git_pmem.entry.collection import Core, card_of
from git_pmem.entry.draft import Draft, revise
from git_pmem.entry.entry import Entry
from tests.strategies import TODAY
from tests.support import entry

POOL = Entry("pool", "2026-01-05", "active", "bug", "It runs dry", ("cause: c", "middle"))


@pytest.mark.parametrize("new", ["earlier", "newer"])
def test_new_details_replace_the_unlabelled_ones(new):
    revised = revise(POOL, Draft("pool", details=(new,)), TODAY)
    assert revised == POOL._replace(date=TODAY, details=(new, "cause: c"))


def test_writing_the_same_details_changes_neither_order_nor_date():
    assert revise(POOL, Draft("pool", details=("middle",)), TODAY) == POOL


@pytest.mark.parametrize(("path", "stored"), [("*.sql", "`*.sql`"), ("a.sql", "a.sql")])
def test_a_path_that_reads_as_markup_is_stored_in_backticks(path, stored):
    revised = revise(POOL, Draft("pool", add_details=(f"path: {path}",)), TODAY)
    assert revised.lines[-1] == f"  - path: {stored}"


def test_only_a_superseded_entry_has_a_card_that_is_not_live():
    core = Core.parse({"bugs.md": entry("a", status="superseded") + entry("b", status="done")})
    assert [card_of(each).is_live for each in core.located] == [False, True]
