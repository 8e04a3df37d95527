"""Which line an entry or a problem is said to be on, and where Markdown's blocks end."""

import pytest

from git_pmem.entry.collection import Core
from git_pmem.entry.parse import first_conflict, parse, unwrap
from tests.support import entry


@pytest.mark.parametrize("lines_before", [1, 2, 301])
@pytest.mark.parametrize(
    ("attached", "rule"), [("loose\n", "loose-line"), ("  ```\n  code\n  ```\n", "split-entry")]
)
def test_attached_text_is_reported_on_its_line_and_pins_only_its_entry(
    lines_before, attached, rule
):
    text = "\n" * (lines_before - 1) + entry("a") + entry("b") + attached + "\n" + entry("c")
    assert [(each.rule, each.line) for each in parse(text).problems] == [(rule, lines_before + 2)]
    assert [each.entry.id for each in Core.parse({"bugs.md": text}).movable] == ["a", "c"]


def test_a_near_miss_is_reported_on_its_line():
    [problem] = parse("# Bugs\n\n" + entry("a", status="open")).problems
    assert (problem.rule, problem.line) == ("near-miss", 3)
    assert "'open'" in problem.message


def test_a_long_bad_field_is_not_repeated_as_it_may_be_a_secret():
    [problem] = parse(entry("a", status="x" * 40)).problems
    assert "xxx" not in problem.message


def test_a_conflict_counts_inside_a_fence_but_a_lone_start_does_not():
    conflict = "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"
    assert first_conflict(f"```\n{conflict}```\n") == 2
    assert first_conflict(">>>>>>> theirs\n") == 1
    assert first_conflict("```\n<<<<<<< ours\n```\n") is None


def test_a_fence_in_a_list_item_ends_with_the_item():
    document = parse("- Example\n  ```\n  code\n" + entry("a"))
    assert [each.id for each in document.entries] == ["a"]


def test_only_the_characters_at_a_line_break_decide_on_a_space():
    assert unwrap(["Redis的", "连接池", "a", "b"]) == "Redis的连接池 a b"


@pytest.mark.parametrize(("side", "served"), [("  - a detail\n", []), ("Some prose\n", ["a"])])
def test_a_conflict_in_its_details_hides_an_entry(side, served):
    text = "# Bugs\n\n" + entry("a") + f"<<<<<<< ours\n=======\n{side}>>>>>>> theirs\n"
    assert [each.id for each in parse(text).entries] == served
