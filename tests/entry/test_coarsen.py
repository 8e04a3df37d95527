import pytest
from hypothesis import given
from hypothesis import strategies as st

from git_pmem.entry.capacity import NORMAL, UNDER_PRESSURE, coarsen, coarsened_entry
from git_pmem.entry.collection import Core, Size, measure
from git_pmem.entry.entry import Entry
from tests.strategies import TODAY, memories
from tests.support import entry


@given(memories(), st.integers(0, 2000))
def test_coarsening_keeps_conclusions_links_and_protected_entries(memory, target):
    result = coarsen(memory, Size(target, 10**6), TODAY)
    for old, new in zip(memory.entries, result.entries, strict=True):
        assert new[:5] == old[:5]
        assert new.values("path") == old.values("path")
        assert new == old or not old.is_protected


@pytest.mark.parametrize(
    ("schedule", "date", "kept"),
    [
        (NORMAL, "2026-06-23", "abc"),
        (NORMAL, "2026-06-22", "bc"),
        (NORMAL, "2026-05-31", "bc"),
        (NORMAL, "2026-05-30", ""),
        (UNDER_PRESSURE, "2026-06-27", "abc"),
        (UNDER_PRESSURE, "2026-06-26", "bc"),
        (UNDER_PRESSURE, "2026-06-15", "bc"),
        (UNDER_PRESSURE, "2026-06-14", ""),
    ],
)
def test_the_schedules(schedule, date, kept):
    original = Entry("a", date, "active", "fact", "Text", ("a", "b", "c", "tag: t"))
    assert coarsened_entry(original, schedule, TODAY).details == (*kept, "tag: t")


def test_the_file_furthest_over_its_quota_goes_first_and_it_stops_at_the_target():
    texts = {"memory.md": entry("m", "T", "x" * 5000), "decisions.md": entry("d", "T", "x" * 6000)}
    result = coarsen(Core.parse(texts), Size(7000, 10**6), TODAY)
    assert {each.id: len(each.details) for each in result.entries} == {"m": 0, "d": 1}


def test_size_is_the_same_in_every_checkout():
    assert measure("\ufeff记🙂\r\n") == measure("记🙂\n") == Size(3, 8)


KEPT = ("page: db", "invalidated: wrong", "owner: ops", "new_label2: x")


def test_lessons_go_last_and_some_details_never():
    details = ("cause: c", "tried: t", "see chat", "hypothesis: h", *KEPT)
    original = Entry("a", "2026-06-10", "superseded", "bug", "Text", details)
    assert coarsened_entry(original, NORMAL, TODAY).details == ("cause: c", "tried: t", *KEPT)
    assert coarsened_entry(original, UNDER_PRESSURE, TODAY).details == KEPT


def test_no_lesson_goes_while_an_aside_could_and_no_more_than_must():
    lessons = "".join(entry(name, "T", "cause: " + "x" * 3000) for name in "abc")
    core = Core.parse({"memory.md": lessons, "bugs.md": entry("chat", "T", "x" * 500)})
    for target, kept in ((9400, "abc"), (9000, "bc")):
        result = coarsen(core, Size(target, 10**6), TODAY)
        assert "".join(each.id for each in result.entries if each.details) == kept


def test_spared_entries_keep_everything():
    core = Core.parse({"bugs.md": entry("a", "T", "x", "cause: y") + entry("b", "T", "x")})
    result = coarsen(core, Size(0, 0), TODAY, spare={"a"})
    assert [each.details for each in result.entries] == [("x", "cause: y"), ()]
