"""A rule, an open bug or a finished status needs the source's own word. All else stays together."""

import pytest

from git_pmem.importers.items import Record
from git_pmem.importers.markdown.reader import notes_in


def records(text, name="notes.md"):
    return [item for item in notes_in(name, text) if isinstance(item, Record)]


@pytest.mark.parametrize("name", ["notes.md", "bugs.md", "AGENTS.md"])
@pytest.mark.parametrize("title", ["Common pitfalls", "Patterns & conventions", "踩坑记录"])
def test_descriptions_are_one_fact_that_needs_wording(name, title):
    text = f"# {title}\n## Ports\n- The inner one is for services\n- Login: always returns 302\n"
    [found] = records(text, name)
    assert found.entry[2:4] == ("active", "fact")
    assert found.entry.conclusion.startswith(f"{title} / Ports: The inner one is for services; ")
    assert found.doubt
    assert found.key == f"{title} / Ports"


@pytest.mark.parametrize(
    ("name", "text", "kinds"),
    [
        ("AGENTS.md", "## Db\n- Use the pool\n- It is warm\n", ["constraint"]),
        ("notes.md", "## Db\n- Use the pool\n- The pool is warm\n", ["fact"]),
        ("notes.md", "## Db\n- Never drop it\n- The pool is warm\n", ["constraint", "fact"]),
        ("notes.md", '## Db\n- The log says "must be set"\n', ["fact"]),
        ("AGENTS.md", "## Code style\n- Tabs\n- Files: never long\n", ["constraint"] * 2),
        ("AGENTS.md", "## Images\n- **Rule:** Pin them.\n- **Why:** Tags move.\n", ["constraint"]),
        ("notes.md", "## Known issues\n- Login hangs\n- Users must log in twice\n", ["bug", "bug"]),
        ("notes.md", "## Why tests never hang\n- A timer ends them\n", ["fact"]),
    ],
)
def test_what_gives_a_kind(name, text, kinds):
    assert [found.entry.kind for found in records(text, name)] == kinds


@pytest.mark.parametrize(
    ("matter", "is_standing"),
    [
        ("description: Hotfixes\nglobs:\nalwaysApply: false", False),
        ("inclusion: manual", False),
        ("trigger: model_decision", False),
        ("globs: '**/*'\nalwaysApply: false", True),
        ("alwaysApply: true", True),
    ],
)
def test_a_rule_on_request_is_no_constraint(matter, is_standing):
    [found] = records(f"---\n{matter}\n---\n- Always skip the slow tests.\n", "a.mdc")
    assert (found.entry.kind == "constraint") == is_standing
    assert found.entry.conclusion.startswith("Only on request") != is_standing


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("状态: 待修\n\n修复: 重算\n", ("active", "bug")),
        ("Status: fixed\n", ("resolved", "bug")),
        ("Fix: Sum it again.\n", ("resolved", "bug")),
        ("Workaround: Sum it by hand.\n", ("active", "fact")),
        ("Status: with the vendor\n\nFix: Sum it again.\n", ("active", "fact")),
    ],
)
def test_a_problem_is_open_or_solved_only_if_it_says_so(rest, expected):
    [found] = records(f"# Totals\n\nProblem: Refunds are left out.\n\n{rest}")
    assert found.entry[2:4] == expected


@pytest.mark.parametrize(
    ("text", "conclusion", "key"),
    [
        (
            "## [LRN-20250302-001] correction\n**Logged**: 2025-03-02T10:15:00+01:00\n"
            "**Priority**: high\n**Status**: pending\n### Summary\nCheck dialogs by eye.\n",
            "LRN-20250302-001: Check dialogs by eye.",
            "LRN-20250302-001",
        ),
        ("- [2025-03-02 10:15:00] - The queue moved\n", "The queue moved", ""),
        (
            "| ID | Decision | Date |\n|-|-|-|\n| DEC-7 | One queue | 2025-03-02 |\n",
            "DEC-7: One queue",
            "DEC-7",
        ),
        ("## 2025-03-02 **2. Images**\nThey are pinned.\n", "Images: They are pinned.", None),
    ],
)
def test_a_conclusion_has_the_name_and_no_metadata(text, conclusion, key):
    [found] = records(text)
    assert (found.entry.date, found.entry.conclusion) == ("2025-03-02", conclusion)
    assert key is None or found.key == key


def test_a_record_is_found_by_its_file_s_number(library):
    library.put("adr/012-mail.md", "# Mail\n\nStatus: Accepted\n\n## Decision\n\nUse a queue.\n")
    library.pmem("import", "markdown", "adr", "--apply")
    assert library.json("search", "ADR-012")[0]["conclusion"] == "Mail: Use a queue."


@pytest.mark.parametrize("count", [1, 2, 40])
def test_headings_that_take_turns_give_a_record_for_each_turn(count):
    turns = (f"## Decision\n- Move w{n} out.\n## Rationale\n- It hung.\n" for n in range(count))
    found = records("# Decision Log\n" + "".join(turns))
    assert [each.entry.conclusion for each in found] == [f"Move w{n} out." for n in range(count)]
    assert all("Rationale: It hung." in each.entry.details for each in found)


def test_a_bare_line_between_two_lists_heads_the_second():
    [found] = records("# Cache\nPros\n- Fast\nCons\n- Stale\n")
    assert found.entry.conclusion == "Cache: Pros: Fast; Cons: Stale"


def test_rules_under_yaml_titles():
    text = "rules:\n  - title: Logs\n    body: |\n      - Never log a key\n      - Never guess\n"
    assert [(each.source, each.entry.conclusion) for each in records(text)] == [
        ("notes.md:4", "Logs: Never log a key"),
        ("notes.md:5", "Logs: Never guess"),
    ]


def test_a_long_lead_in_is_never_the_whole_conclusion():
    lead = "Mail " * 25 + "is hard. These hold:"
    found = records(f"{lead}\n- Never send twice{' at all' * 30}\n- Never guess\n")
    assert ["Never" in each.entry.conclusion for each in found] == [True, True]


@pytest.mark.parametrize(
    ("text", "needs_wording"),
    [
        ("## Conventions\n- Lint: `pnpm lint` at the root\n", True),
        ("## Conventions\n- Never lint the vendored code\n", False),
        ("## The build is slow\n- Symptom: It takes an hour\n- Fix: `make -j4` `make all`\n", True),
        ("## The build is slow\n- Symptom: It takes an hour\n- Fix: Cache the modules\n", False),
    ],
)
def test_a_rule_without_an_order_and_a_bare_recipe_need_wording(text, needs_wording):
    [found] = records(text, "AGENTS.md")
    assert bool(found.doubt) == needs_wording
