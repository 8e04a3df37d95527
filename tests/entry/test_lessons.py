from git_pmem.entry.capacity import NORMAL, coarsened_entry
from git_pmem.entry.entry import Entry
from tests.strategies import TODAY


def test_a_symptom_is_a_lesson_and_an_observation_is_not():
    old = Entry("a", "2020-01-05", "resolved", "bug", "Text", ("observed: o", "symptom: s"))
    assert coarsened_entry(old, NORMAL, TODAY, keeps_lessons=True).details == ("symptom: s",)
