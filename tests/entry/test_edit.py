import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from git_pmem.entry.edit import edit, formatted
from git_pmem.entry.entry import Entry
from git_pmem.entry.parse import parse
from git_pmem.errors import PmemError
from tests import strategies
from tests.support import entry


def new(name):
    return Entry(name, "2026-01-05", "active", "fact", "Text")


@given(strategies.memories(), strategies.entries | st.none(), st.data())
def test_an_edit_changes_only_its_entry(memory, replacement, data):
    assume(memory.located)
    target = data.draw(st.sampled_from(memory.located))
    edited = memory.edited({target: replacement})
    for name, document in memory.documents.items():
        new_text = replacement.text.replace("\n", document.newline) if replacement else ""
        expected = [
            new_text if (name, block.line) == target[1:] else block.text
            for block in document.blocks
        ]
        assert edited.documents[name].text == document.bom + "".join(expected)


@given(strategies.markdown, strategies.entries)
def test_adding_to_any_text_keeps_it_or_is_refused(text, added):
    document = parse(text)
    try:
        result = edit(document, {}, [added])
    except PmemError:
        assume(False)
    assert sorted(result.entries) == sorted([*document.entries, added])
    remaining = iter(result.text)
    assert all(character in remaining for character in text)


def test_a_new_entry_joins_the_last_run_in_order():
    text = entry("z") + "\n## Later\n\n" + entry("a") + entry("m") + "\nClosing words.\n"
    result = edit(parse(text), {}, [new("x"), new("B")])
    assert [each.id for each in result.entries] == ["z", "a", "B", "m", "x"]
    assert result.text.endswith(entry("x") + "\nClosing words.\n")


def test_a_first_entry_stands_apart_from_prose():
    assert edit(parse("# Title"), {}, [new("a")]).text == "# Title\n\n" + entry("a")


def test_an_open_fence_cannot_swallow_a_write():
    with pytest.raises(PmemError, match="nothing was written"):
        edit(parse("```\n"), {}, [new("a")])


def test_formatting_keeps_prose_line_endings_and_the_bom():
    text = "\ufeff#  Title \r\n* 2026/1/5 [ID=a] [kind=Fact] [status=active]： Text\r\n\r\n*  x\r\n"
    expected = "\ufeff#  Title \r\n" + entry("a").replace("\n", "\r\n") + "\r\n*  x\r\n"
    assert formatted(parse(text)).text == expected
