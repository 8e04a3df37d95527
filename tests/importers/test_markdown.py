import pytest

from tests.support import days_ago, entry, fake_token, told

SHAPES = {
    "adr": (
        "# Decisions\n\n## ADR-003: Use Postgres\n\nIt has zebra indexes.\n\n"
        "## ADR-004: Drop Redis\n\n### Status\n\nSuperseded by ADR-9\n\n"
        "### Context\n\nToo costly.\n",
        [
            ("ADR-003: Use Postgres", "decision", "active", None, ["It has zebra indexes."]),
            (
                "ADR-004: Drop Redis",
                "decision",
                "superseded",
                None,
                ["Status: Superseded by ADR-9", "Context: Too costly."],
            ),
        ],
    ),
    "numbered": (
        "## D4: 使用消息队列 (2026-03-18)\n- **原因**：削峰\n- 文件：`a.py`，b.py\n",
        [
            (
                "D4: 使用消息队列",
                "decision",
                "active",
                "2026-03-18",
                ["原因: 削峰", "path: a.py", "path: b.py"],
            )
        ],
    ),
    "dated": (
        "## 2026/3/1\n- Decision: Use tabs\n- Why: habit\n- Decision: Pin Node\n- Owner: ops\n\n"
        "## 2026/3/1\n- Decision: Ship weekly\n",
        [
            ("Pin Node", "decision", "active", "2026-03-01", ["Owner: ops"]),
            ("Ship weekly", "decision", "active", "2026-03-01", []),
            ("Use tabs", "decision", "active", "2026-03-01", ["Why: habit"]),
        ],
    ),
    "bullets": (
        "# Notes\n\n## Build\n- Never skip lint\n- 2026-02-03: Cache\n  is remote\n  - since May\n"
        "\n## Later\n- [ ] Add docs\n- [x] Add tests\n",
        [
            ("Later: Add docs", "task", "active", None, ["tag: Later"]),
            ("Later: Add tests", "task", "done", None, ["tag: Later"]),
            ("Build: Cache is remote", "fact", "active", "2026-02-03", ["since May", "tag: Build"]),
            ("Build: Never skip lint", "constraint", "active", None, ["tag: Build"]),
        ],
    ),
}


def meaning(repo):
    return sorted(
        (
            e["conclusion"],
            e["kind"],
            e["status"],
            None if e["date"] == days_ago(0) else e["date"],
            told(e),
        )
        for e in repo.json("read")
    )


@pytest.mark.parametrize("path", ["NOTES.md", ".ai/memory.md"])
@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_imports_once_is_findable_and_can_be_undone(repo, shape, path):
    text, expected = SHAPES[shape]
    text = "\ufeff" + text.replace("\n", "\r\n")
    repo.put(path, text)
    repo.pmem("import", "markdown", path)
    assert (repo.get(path), repo.ids()) == (text, [])

    repo.pmem("import", "markdown", path, "--apply")
    assert meaning(repo) == sorted(expected)
    assert (repo.get(path) == text) == (path == "NOTES.md")
    assert set(repo.rules()) <= {"missing-path"}
    for found in repo.json("read"):
        assert repo.ids("search", found["conclusion"])[0] == found["id"]
    before = repo.contents()
    repo.pmem("import", "markdown", path, "--apply")
    assert repo.contents() == before
    repo.pmem("undo")
    assert (repo.get(path), repo.ids()) == (text, [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "## Things you must never do\n- Push\n",
            [("Things you must never do: Push", "constraint", "active")],
        ),
        (
            "Do not:\n\n- push\n- pull\n",
            [(f"Do not: {x}", "constraint", "active") for x in ("pull", "push")],
        ),
        ("## 禁止事项\n- 改库\n", [("禁止事项: 改库", "constraint", "active")]),
        ("## App\n### Data\n- SQLite\n", [("App / Data: SQLite", "fact", "active")]),
        (
            "## Rejected ideas\n- GraphQL\n## 已完成\n- 登录\n",
            [("Rejected ideas: GraphQL", "fact", "superseded"), ("已完成: 登录", "fact", "done")],
        ),
        (
            "## D5: Keep (deprecated) v1\n- Status: Accepted (was rejected)\n",
            [("D5: Keep (deprecated) v1", "decision", "active")],
        ),
        ("## Empty\n>\n\n-\n- One\n", [("Empty: One", "fact", "active")]),
        ("## Never commit secrets\n", [("Never commit secrets", "constraint", "active")]),
        (
            "# Never force-push to main\n\nIt broke.\n",
            [("Never force-push to main", "constraint", "active")],
        ),
    ],
)
def test_headings_that_change_the_meaning_are_kept(repo, text, expected):
    repo.put("CLAUDE.md", text)
    repo.pmem("import", "markdown", "CLAUDE.md", "--apply")
    assert [found[:3] for found in meaning(repo)] == expected


@pytest.mark.parametrize(
    "text",
    [
        "# 1. Use Mongo\n\nDate: 2023-02-01\n\n## Status\n\nSuperseded by 2\n\n"
        "## Decision\n\nWe will.\n",
        "---\nstatus: rejected\ndate: 2023-02-01\n---\n# Use Mongo\n\n## Options\n\n- A\n- B\n",
        "# ADR-1: Use Mongo\n\n**Date:** 2023-02-01\n**Status:** Superseded by ADR-4\n",
    ],
    ids=["adr-tools", "madr", "bold"],
)
def test_a_decision_record_is_one_entry_with_its_date_and_status(repo, text):
    repo.put("adr/0001.md", text)
    repo.pmem("import", "markdown", "adr", "--apply")
    [found] = repo.json("read")
    assert "Use Mongo" in found["conclusion"]
    assert (found["date"], found["status"]) == ("2023-02-01", "superseded")
    repo.put("adr/0001.md", text.replace("Superseded", "Accepted").replace("rejected", "accepted"))
    assert repo.json("import", "markdown", "adr")["updated"] == 1


def test_in_place_keeps_the_title_entries_and_what_it_skips(repo):
    kept = f"# Decisions\n\nWhat we chose.\n\n{entry('old')}\n"
    leak = f"## ADR-2: Key\n\nUse {fake_token()}\n"
    repo.put(".ai/decisions.md", f"{kept}## ADR-1: Tabs\n\nAlways.\n\n## Misc\n\n- One\n\n{leak}")
    for command in ("init", "status"):
        assert "git pmem import markdown .ai/decisions.md" in repo.pmem(command).stderr
    result = repo.pmem("import", "markdown", ".ai/decisions.md", "--apply")
    assert "skipped  decisions.md:15: it seems to hold a GitHub token" in result.stdout
    text = repo.get(".ai/decisions.md")
    assert text.startswith("# Decisions\n\nWhat we chose.\n\n")
    assert text.endswith(leak)
    assert "## Misc" not in text
    assert len(repo.ids()) == 3


def test_our_own_templates_are_no_free_form_notes(repo):
    repo.pmem("init", "--no-library", "--no-install")
    assert "import" not in repo.pmem("status").stderr
    assert repo.json("import", "markdown", ".ai/decisions.md")["items"] == []


def test_a_file_far_over_the_ceiling_fills_the_target_with_the_newest(repo):
    notes = (
        f"## D{n}: Choice {n} ({1900 + n}-01-01)\n\nword{n} {'text ' * 60}\n\n" for n in range(120)
    )
    repo.put(".ai/decisions.md", "".join(notes))
    assert "git pmem import markdown" in repo.pmem("check", status=1).stdout
    report = repo.json("import", "markdown", ".ai/decisions.md", "--apply")
    assert (report["imported"] + report["paged"], report["skipped"]) == (120, 0)
    assert 18_000 < report["chars"] <= 19_000
    assert [item["result"] for item in report["items"]][::119] == ["page", "imported"]
    assert repo.json("search", "word0")[0]["kind"] == "page"
    assert repo.json("check") == {"ok": True, "findings": [], "plan": []}


def test_code_keeps_its_layout_in_a_page(repo):
    note = "## Build it\n\nRun this.\n\n```sh\nif x; then\n    make\nfi\n```\n"
    repo.put("CLAUDE.md", note)
    [item] = repo.json("import", "markdown", "CLAUDE.md", "--apply")["items"]
    assert repo.json("page", "read", item["page"])["text"] == note
    assert told(repo.json("read")[0]) == ["tag: Build it", f"page: {item['page']}"]


def test_notes_that_start_alike_get_ids_of_their_own(repo):
    repo.put("a.md", "".join(f"- {'数据库连接池' * 5}{end}\n" for end in "甲乙甲"))
    first, second, repeat = repo.json("import", "markdown", "a.md", "--apply")["items"]
    assert first["id"].startswith("数据库连接池")
    assert first["id"] != second["id"]
    assert repeat["reason"] == "it repeats a.md:1"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_our_own_block_is_no_note(repo, newline):
    repo.pmem("install", "agents-md")
    assert "AGENTS.md" not in repo.pmem("init", "--no-library", "--no-install").stderr
    text = f"- Tabs are wrong\n\n{repo.get('AGENTS.md')}\n- Spaces are right\n"
    repo.put("AGENTS.md", text.replace("\n", newline))
    assert "AGENTS.md" in repo.pmem("init", "--no-library", "--no-install").stderr
    items = repo.json("import", "markdown", "AGENTS.md", "--apply")["items"]
    last_line = text.count("\n")
    assert [item["source"] for item in items] == ["AGENTS.md:1", f"AGENTS.md:{last_line}"]
    assert {each["conclusion"] for each in repo.json("read")} == {
        "Tabs are wrong",
        "Spaces are right",
    }
