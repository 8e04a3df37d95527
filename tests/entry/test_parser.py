import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from git_pmem.entry.edit import formatted
from git_pmem.entry.entry import Entry
from git_pmem.entry.parse import parse
from tests import strategies
from tests.support import entry

CLEAN = Entry("Pool", "2026-10-04", "active", "bug", "It runs dry", ("at night", "path: a_b.py"))


@given(strategies.markdown | st.text())
def test_parse_then_render_is_the_identity(text):
    assert parse(text).text == text


@given(strategies.entry_lists)
def test_what_we_write_reads_back(entries):
    assert parse("".join(each.text for each in entries)).entries == entries


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.text.replace("\n", "\r\n"),
        CLEAN.text.replace("\n", "\r"),
        CLEAN.text.replace("\n", "  \n"),
        CLEAN.text.replace("\n", "\n\n"),
        "\ufeff" + CLEAN.text,
        "# Title\n" + CLEAN.text.rstrip(),
        CLEAN.text.replace("- ", "* "),
        CLEAN.text.replace("- ", "+   "),
        CLEAN.text.replace("status=active", "Status=ACTIVE").replace("id=", "ID = "),
        CLEAN.text.replace("[status=active] [kind=bug]", "[kind=bug][status=active]"),
        CLEAN.text.replace("]: ", "]：").replace("path: ", "Path："),
        CLEAN.text.replace("2026-10-04", "2026/10/4"),
        CLEAN.text.replace("2026-10-04", "2026年10月4日"),
        CLEAN.text.replace("2026-10-04", "4 Oct 2026"),
        CLEAN.text.replace("  - ", "\t- "),
        CLEAN.text.replace("- path", "path"),
        CLEAN.text.replace("path: ", "path:\n    - "),
        CLEAN.text.replace("It runs", "It\n  runs").replace("at night", "at\n    night"),
        CLEAN.text.replace(" [kind", "\n  [kind"),
        CLEAN.text.replace("[", "\\[").replace("]", "\\]").replace("_", "\\_"),
    ],
)
def test_hand_typed_forms_read_like_clean_ones(text):
    document = parse(text)
    assert (document.entries, document.problems) == ([CLEAN], ())
    assert formatted(document).entries == [CLEAN]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (entry("a", status="open"), "status 'open'"),
        (entry("a", kind="note"), "kind 'note'"),
        (entry("a", date="04/10/2026"), "ambiguous"),
        (entry("a", date="2026-02-30"), "no such date"),
        (entry("a b"), "space"),
        (entry("a", ""), "no conclusion"),
        ("- 2026-01-05 [id=a] [status=active]: Text\n", "no [kind="),
        ("- 2026-01-05 [id=a] [status=act\n", "closing bracket"),
        ("- [id=a] [status=active] [kind=fact]: Text\n", "no date"),
        (entry("a", status="open")[2:], "does not start with '- '"),
        ("## " + entry("a")[2:], "does not start with '- '"),
        (entry("a")[2:], "does not start with '- '"),
    ],
)
def test_a_near_miss_names_its_cause_and_the_rest_is_served(line, cause):
    document = parse(entry("before") + "\n" + line + entry("after"))
    assert [each.id for each in document.entries] == ["before", "after"]
    [problem] = document.problems
    assert (problem.rule, problem.line) == ("near-miss", 3)
    assert cause in problem.message


@pytest.mark.parametrize(
    "wrapper", ["```text\n{}```\n", "````\n```\n{}```\n````\n", "~~~\n{}~~~~\n", "<!--\n{}-->\n"]
)
def test_code_and_comments_hold_no_entries(wrapper):
    document = parse(wrapper.format(entry("example")) + entry("real"))
    assert ([each.id for each in document.entries], document.problems) == (["real"], ())


_FENCE_LINES = ["```", "````", "~~~", "``` py", "```a`", "   ```", "    ```", "", "text", None]


@given(st.lists(st.sampled_from(_FENCE_LINES), max_size=12))
def test_fences_agree_with_commonmark(lines):
    # A heading after each entry ends its list, so that only the rules for fences are compared.
    text = "".join(
        f"{line}\n" if line is not None else entry(f"e{index}") + "# End\n"
        for index, line in enumerate(lines)
    )
    items = [token for token in MarkdownIt().parse(text) if token.type == "list_item_open"]
    assert [b.line for b in parse(text).blocks if b.entry] == [item.map[0] + 1 for item in items]


def test_nested_details_keep_their_sense():
    text = entry("a", "Text", "avoid:\n    - redis\n    - kafka", "use pg")
    assert parse(text).entries[0].details == ("avoid: redis", "avoid: kafka", "use pg")


def test_a_comment_that_cuts_an_entry_short_is_named():
    [problem] = parse(entry("a") + "  <!-- later -->\n  - path: a.py\n").problems
    assert (problem.rule, problem.line) == ("split-entry", 2)


def test_neither_side_of_a_conflict_is_settled():
    text = f"<<<<<<< HEAD\n{entry('a', 'Yes')}=======\n{entry('a', 'No')}>>>>>>> b\n{entry('b')}"
    document = parse(text)
    assert [each.id for each in document.entries] == ["b"]
    assert [(p.rule, p.line, p.hidden_ids) for p in document.problems] == [
        ("conflict-markers", 1, ("a",))
    ]
