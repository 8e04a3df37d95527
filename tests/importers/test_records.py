"""What stays together as one entry, and what is a rule of its own."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from git_pmem.importers.items import Record
from git_pmem.importers.markdown.reader import notes_in
from tests.importers.test_meaning import entries
from tests.support import told

BODY = "## Context\n\n- Mail gets lost.\n\n## Decision\n\nWe use a queue.\n"


@pytest.mark.parametrize(
    ("head", "status"),
    [
        ("| Status | Date |\n|-|-|\n| Superseded by 2 | 2024-03-05 |\n\n", "superseded"),
        ("# Mail\n\n| Key | Value |\n|-|-|\n| **Status** | Deprecated |\n\n", "superseded"),
        ("# Mail\n\n| Status | Obsolete |\n|-|-|\n| Date | 2024-03-05 |\n\n", "superseded"),
        ("# Mail\n**Date:** 2024-03-05 · **Status:** ~~Accepted~~ Replaced\n\n", "superseded"),
        ("---\nsuperseded_by: 2\nstatus: accepted\n---\n# Mail\n\n", "superseded"),
        ("# Mail\n\n## ステータス\n\nADR-5 により置き換え\n\n", "superseded"),
        ("# Mail\n\n## 1. 状态\n\n已废弃\n\n", "superseded"),
        ("# Mail\n\n## Status\n\n- [x] Accepted\n- [ ] Deprecated\n\n", "active"),
        ("# Mail\n\nStatus: Accepted, partly superseded by 2\n\n", "active"),
        ("# Drop the deprecated template\n\nStatus: Accepted\n\n", "active"),
        ("# Mail\n\n## 状态\n\n已接受，取代 ADR-010\n\n", "active"),
        ("# Mail\n\n**状态**：已采纳（替代 ADR-002）\n\n", "active"),
        ("# Mail (replaced local disk)\n\nStatus: Accepted\n\n", "active"),
        ("# Mail (declined cards)\n\nStatus: Accepted\n\n", "active"),
        ("# Mail (replaced by 9)\n\n", "superseded"),
        ("# Mail\n\nStatus: Accepted | 2024-03-01 | Platform team\n\n", "active"),
        ("# Mail\n\n## Status\n\nAccepted\n\nSuperseded by: none\n\n", "active"),
        ("# Mail\n\nStatus: Proposed → Accepted\n\n", "active"),
        ("# Mail\n\n- Status: accepted\n- Superseded by: ADR-009\n\n", "superseded"),
        ("# Mail\n\n> **Superseded by [ADR-007](0007.md).**\n\n", "superseded"),
        ("# Mail\n\nStatus: Not accepted\n\n", "superseded"),
        ("# Mail\n\n## Status\n\nThis ADR has been deprecated.\n\n", "superseded"),
        ("# Mail\n\n状态：未采纳\n\n", "superseded"),
        ("# Mail\n\nステータス：ADR-015 に置き換え済み\n\n", "superseded"),
        ("# Mail\n## Status\n- 2024-01-01: Accepted\n- 2024-06-01: Deprecated\n\n", "superseded"),
        ("# Mail\n## Status\n- 2024-06-01: Accepted\n- 2024-01-01: Proposed\n\n", "active"),
        ("# Mail\n\n## Options\n\n### Cron\n\nStatus: rejected\n\n", "active"),
    ],
)
def test_a_record_is_one_entry_with_its_own_status(head, status):
    [found] = entries(head + BODY, "0007-mail-templates.md")
    assert (found.kind, found.status) == ("decision", status)
    assert found.conclusion.endswith(": We use a queue.")


@pytest.mark.parametrize(
    ("decision", "conclusion"),
    [
        ("### 1. Store\n\nUse Redis.\n\n### 2. Retry\n\nTwice.", "Store: Use Redis; Retry: Twice."),
        ("We do the following.\n\n- Use Redis\n- Retry", "We do the following: Use Redis; Retry"),
        ("![Plan](plan.png)\n\nWe use a queue for mail.", "We use a queue for mail."),
    ],
)
def test_the_conclusion_is_the_decision(decision, conclusion):
    [found] = entries(f"# Mail\n\n## Options\n\n- Option B: a queue\n\n## Decision\n\n{decision}\n")
    assert found.conclusion == f"Mail: {conclusion}"


@pytest.mark.parametrize(
    "consequences",
    [
        "### Pros\n- Fast\n- New\n### Cons\n- Costly\n- New\n",
        "**Pros**\n\n- Fast\n- New\n\n**Cons:**\n\n- Costly\n- New\n",
        "- Pros:\n  - Fast\n  - New\n- Cons:\n  - Costly\n  - New\n",
        "- Pros:\n- Fast\n- New\n- Cons:\n- Costly\n- New\n",
    ],
)
def test_each_detail_keeps_its_label(consequences):
    [found] = entries(f"# Mail\n## Decision\nWe use a queue.\n## Consequences\n{consequences}")
    assert [detail.removeprefix("Consequences / ") for detail in found.details] == [
        "Pros: Fast",
        "Pros: New",
        "Cons: Costly",
        "Cons: New",
    ]


def test_a_solved_problem_keeps_its_symptoms_beside_its_page():
    matter = '---\ntitle: No fonts\nsymptoms: ["cannot load, giving up"]\ntags: [ci]\n---\n'
    parts = "## Symptoms\n- Empty PDF\n## What didn't work\n- A cache\n"
    parts += "## Solution\nInstall DejaVu.\n"
    [record] = notes_in("fonts.md", f"{matter}{parts}\n```py\nif a:\n    b()\n```\n")
    assert record.entry[2:5] == ("resolved", "bug", "No fonts: Install DejaVu.")
    assert record.entry.values("symptom") == ["cannot load, giving up", "Empty PDF"]
    assert (record.entry.values("tried"), record.entry.values("tag")) == (["A cache"], ["ci"])
    assert "    b()" in record.long_form


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "## 2025-05-06 — Export\n### One column\n**Context:** A locale.\n"
            "**Rule:** Give a hint.\n"
            "### Flicker\n**Context:** Tiles.\n**Rule:** Keep them.\n",
            ["Export: One column: Give a hint.", "Export: Flicker: Keep them."],
        ),
        (
            "## 2025-05-06\n- 问题：连接超时\n- 教训：先预热\n- 问题：乱码\n- 教训：统一编码\n",
            ["问题: 连接超时: 先预热", "问题: 乱码: 统一编码"],
        ),
        ("## Stack\n- Vue\n- **Store**: SQLite\n", ["Stack: Vue; **Store**: SQLite"]),
        (
            "## Tools\n| Job | Run |\n|-|-|\n| a | b |\n| c | d |\n",
            ["Tools: Job: a, Run: b; Job: c, Run: d"],
        ),
        ("## Rules\n- Use tabs\n- Keep it short\n", ["Use tabs", "Keep it short"]),
        ("## Before a commit\n- [ ] Lint\n- [ ] Test\n", ["Before a commit: Lint; Test"]),
        ("## Known issues\n- None at present\n\n[a]: https://example.com\n", []),
        ("## 已知问题\n暂无\n\n## See also\n- [a](a.md)\n", []),
        (
            "# A\nThis file guides agents.\n\n## Style\n- No semicolons\n",
            ["A / Style: No semicolons"],
        ),
        (
            "# 指南\n## 背景\n一个商店。\n## 规则\n- 禁止改库\n",
            ["指南 / 背景: 一个商店。", "指南 / 规则: 禁止改库"],
        ),
    ],
)
def test_what_is_one_entry(text, expected):
    assert [found.conclusion for found in entries(text)] == expected


@pytest.mark.parametrize(
    ("text", "is_ban"),
    [
        *((text, True) for text in ("生产代码严禁打印", "请勿修改生成的文件", "日志里不要写密码")),
        *(
            (text, True)
            for text in ("any 型の使用は禁止", "main に push してはいけない", "var を使わない")
        ),
        *((text, False) for text in ("ビルドは不要です", "我们不得不升级", "キャッシュは効かない")),
    ],
)
def test_bans_in_chinese_and_japanese(text, is_ban):
    assert [found.kind == "constraint" for found in entries(f"- {text}\n")] == [is_ban]


def test_code_alone_becomes_a_page_and_no_entry(library):
    library.put("a.md", "## Layout\n\n```\nsrc/\n  db/\n```\n")
    assert library.json("import", "markdown", "a.md", "--apply")["paged"] == 1
    assert (library.ids(), library.json("search", "layout")[0]["kind"]) == ([], "page")
    assert library.json("import", "markdown", "a.md", "--apply")["files"] == []


@pytest.mark.parametrize(
    ("file", "matter", "paths"),
    [
        ("web/AGENTS.md", "", ["web"]),
        ("web/.claude/CLAUDE.md", "", ["web"]),
        (
            "web/.cursor/rules/a.mdc",
            "---\nglobs: src/*.ts, web/b.ts\n---\n",
            ["web/src/*.ts", "web/b.ts"],
        ),
        (
            ".kiro/steering/a.md",
            "---\ninclusion: fileMatch\nfileMatchPattern: '*.css'\n---\n",
            ["**/*.css"],
        ),
        (".github/copilot-instructions.md", "", []),
        ("docs/notes.md", "", []),
    ],
)
def test_rules_keep_their_scope(library, file, matter, paths):
    library.put("AGENTS.md", "- Never log a token.\n")
    library.pmem("import", "markdown", "AGENTS.md", "--apply")
    library.put(file, f"{matter}- Never log a token.\n- Never guess.\n")
    report = (library / file.rpartition("/")[0]).json("import", "markdown", ".")
    assert [d[6:] for d in told(report["entries"][-1])] == paths


@pytest.mark.parametrize("options", [[], ["--apply"]])
def test_an_agent_polishes_the_json_and_writes_it(library, options):
    library.put(
        "a.md", "## Build\n\nNever skip the build.\n\n```py\nif a:\n    b()\n```\n\n# B\n- It\n"
    )
    preview = library.pmem("import", "markdown", "a.md").stdout.splitlines()
    assert preview[0].startswith("2 imported, 0 to pages, 0 skipped, 1 to check")
    assert preview[1].startswith("imported a.md:11")
    report = library.json("import", "markdown", "a.md", *options)
    report["entries"][1] |= {"conclusion": "B is the backup job", "details": []}
    library.pmem("write", "--stdin", stdin=json.dumps(report))
    library.pmem("import", "markdown", "a.md", "--apply")
    assert sorted(each["conclusion"] for each in library.json("read")) == [
        "B is the backup job",
        "Build: Never skip the build.",
    ]
    assert library.rules() == []


def test_mulch_as_one_array_with_instructions_that_still_name_it(repo):
    records = [{"type": "decision", "title": name, "id": f"mx-{name}"} for name in "ab"]
    repo.put("records.json", json.dumps(records, indent=2))
    repo.put("CLAUDE.md", "Run `ml prime` at the start.\n")
    result = repo.pmem("import", "mulch", "records.json", "--apply")
    assert len(repo.ids()) == 2
    assert "agents are still sent to Mulch by CLAUDE.md" in result.stderr


def test_init_names_the_usual_places(repo):
    places = [
        ".serena/memories/a.md",
        ".kiro/steering/a.md",
        "docs/solutions/a.md",
        "tasks/Lessons.md",
    ]
    for place in places:
        repo.put(place, "- Keep whole cents.\n")
    hints = repo.pmem("init", "--no-library", "--no-install").stderr
    assert all(f"imports {place.removesuffix('/a.md')}" in hints for place in places)


LINES = ["# T", "## Decision", "### Fix", "## 2025-05-06", "## Status: old", "", "- {}", "  - {}:"]
LINES += [
    "1. {}",
    "{}:",
    "**Rule:** {}",
    "- [ ] {}",
    "**{}**",
    "> {}",
    "```\n{}\n```",
    "| {} |\n|-|",
]


@given(st.lists(st.sampled_from(LINES), max_size=14))
def test_no_word_of_any_file_is_lost(lines):
    text = "\n".join(line.format(f"word{number}x") for number, line in enumerate(lines)) + "\n"
    records = [item for item in notes_in("a.md", text) if isinstance(item, Record)]
    kept = "".join(record.entry.text + record.long_form for record in records)
    assert all(f"word{number}x" in kept for number, line in enumerate(lines) if "{}" in line)


def test_a_status_that_is_not_understood_is_flagged(library):
    library.put("adr.md", "# Mail\n\nStatus: Parked\n\n" + BODY)
    [item] = library.json("import", "markdown", "adr.md")["items"]
    assert "status was not understood" in item["unsure"]


def test_an_open_bug_with_a_workaround_stays_active():
    [found] = entries(
        "# Slow\n\nStatus: Open\n\n## Problem\n\nIt hangs.\n\n## Workaround\n\nRetry it.\n"
    )
    assert (found.kind, found.status) == ("bug", "active")


@pytest.mark.parametrize(
    ("text", "said", "unsaid"),
    [
        (
            "# Search\n## Context\nSlow.\n## Decision\nSolr would cover all that we need.\n\n"
            "However, we cannot run it, so we use Postgres.\n",
            "so we use Postgres",
            "Slow",
        ),
        (
            "# Crash\n## Problem\nIt dies.\n## Solution\nFirst we tried more memory. "
            "That did not help.\n\nThe fix was to set REDIS_URL in the worker.\n",
            "set REDIS_URL",
            "It dies",
        ),
        (
            "## 2025-01-02: Stale cache\n\n**Wrong:** Restart the workers first.\n\n"
            "**Right:** Flush the cache before the restart.\n",
            "Flush the cache",
            "workers first",
        ),
        (
            "# Lessons\n## 2025-05-02: Tests hit the API\n\n- **Mistake:** I mocked only HTTP.\n"
            "- **Correction:** The SDK has its own client.\n- **Rule:** Always mock the SDK.\n",
            "Always mock the SDK",
            "mocked only",
        ),
    ],
)
def test_the_conclusion_is_what_was_chosen_and_the_rest_stays_with_it(text, said, unsaid):
    [found] = entries(text)
    assert said in found.conclusion
    assert unsaid not in found.conclusion
    assert unsaid in found.text


def test_each_way_to_word_a_ban_gives_a_constraint():
    bans = ["本番 DB への直接接続は不可。", "不可直接修改生成的代码。"]
    bans += ["グローバル変数は避ける。", "any の使用は NG。"]
    found = entries("# Web\n\n" + "".join(f"- {ban}\n" for ban in bans))
    assert [each.kind for each in found] == ["constraint"] * 4


@pytest.mark.parametrize(
    "exception", ["Exception: security fixes may go out.", "例外：安全修复可以发布。"]
)
def test_an_exception_stays_with_its_rule(exception):
    [found] = entries(f"## Rules\n\n- Never deploy on Friday.\n- {exception}\n")
    assert found.kind == "constraint"
    assert exception.rstrip(".。") in found.text
