import pytest

from git_pmem.entry.collection import Core, card_of
from git_pmem.entry.entry import MAX_CONCLUSION_CHARS
from git_pmem.entry.parse import parse
from git_pmem.errors import PmemError
from git_pmem.rules.stored import admit_entries, check_document, check_text, duplicate_ids
from tests.support import entry, fake_token


def test_the_gate_and_the_check_agree_on_the_longest_conclusion():
    longest, over = (parse(entry("a", "x" * (MAX_CONCLUSION_CHARS + n))) for n in (0, 1))
    admit_entries([], longest.entries)
    assert list(check_document("memory.md", longest)) == []
    with pytest.raises(PmemError, match="the limit is"):
        admit_entries([], over.entries)
    assert [each.rule for each in check_document("memory.md", over)] == ["long-conclusion"]


@pytest.mark.parametrize(
    ("line", "rule"), [("a\u202eb", "hidden-character"), (fake_token(), "credential")]
)
def test_a_fault_in_prose_is_found_on_its_line(line, rule):
    found = check_text("memory.md", f"Fine\n{line}\n")
    assert [(each.rule, each.line) for each in found] == [(rule, 2)]


def test_only_the_later_copy_of_an_id_is_a_duplicate():
    core = Core.parse({"memory.md": entry("a") + entry("b") + entry("a")})
    found = duplicate_ids([card_of(each) for each in core.located])
    assert [(each.rule, each.line) for each in found] == [("duplicate-id", 3)]
