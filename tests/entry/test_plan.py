import pytest

from git_pmem.entry.capacity import fits_library, tidy_plan
from git_pmem.entry.collection import Core, Limits, Size
from tests.strategies import TODAY
from tests.support import entry


def plan(text, ceiling, **options):
    """The steps other than turning the library on."""
    limits = Limits(ceiling, ceiling.chars, 4000, has_library=False)
    steps = tidy_plan(Core.parse({"memory.md": text}), limits, TODAY, **options)
    return [(step.action, step.saves) for step in steps if "--library" not in step.action]


def test_the_plan_counts_what_coarsening_frees_and_leaves_spared_entries_out():
    text = entry("a", "Text", "x" * 500) + entry("b", "Text", "x" * 300)
    steps = plan(text, Size(700, 10**6), spare={"a"})
    assert steps == [("git pmem compact --apply", len("  - \n") + 300)]


@pytest.mark.parametrize("binding", ["chars", "bytes"])
@pytest.mark.parametrize(("kept", "ids"), [(3, "--id a"), (2, "--id a --id b")])
def test_the_plan_forgets_no_more_than_it_must(binding, kept, ids):
    entries = [entry(name, "记" * 100) for name in "abcd"]
    rest = "".join(entries[:kept])
    ceiling = Size(len(rest), 10**6) if binding == "chars" else Size(10**6, len(rest.encode()))
    saves = len("".join(entries[kept:]))
    assert plan("".join(entries), ceiling) == [(f"git pmem forget {ids} --apply", saves)]


def test_an_empty_memory_needs_no_plan():
    assert plan("", Size(100, 100)) == []


def test_an_entry_of_exactly_the_limit_fits_the_library():
    [only] = Core.parse({"memory.md": entry("a")}).entries
    assert fits_library(only, len(entry("a")))
    assert not fits_library(only, len(entry("a")) - 1)
