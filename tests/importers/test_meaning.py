"""Read alone, an imported entry says what its source said."""

import json

import pytest

from git_pmem.importers.items import Record, made_entry
from git_pmem.importers.markdown.reader import notes_in
from tests.importers.test_stores import imported, lines
from tests.support import days_ago, told


def entries(text, name="AGENTS.md"):
    return [item.entry for item in notes_in(name, text) if isinstance(item, Record)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Out of scope\n- Offline use\n", ["Out of scope: Offline use"]),
        ("##\xa0Later\n-\u3000Sync\n", ["Later: Sync"]),
        ("--- \nglobs: a/* \n--- \n- Be brief\n", ["For `a/*`: Be brief"]),
        ("# Job 7\n## Cost\n- An hour\n- Owner: [your name]\n", ["Job 7 / Cost: An hour"]),
        ("# 不做\n- 多语言\n", ["不做: 多语言"]),
        ("## Style\n**Avoid**\n\n- Globals\n", ["Style / Avoid: Globals"]),
        ("## What this is for\nIt files receipts.\n", ["What this is for: It files receipts."]),
        ("Before a commit, run:\n```sh\nmake\n```\n", ["Before a commit, run: `make`"]),
        ("- **Latency**:\n  - under 200 ms\n", ["Latency: under 200 ms"]),
        ("## Release\n1. Tag it\n2. Push it\n", ["Release: (1) Tag it; (2) Push it"]),
        ("Merge only if:\n- CI passes\n- two approve\n", ["Merge only if: CI passes; two approve"]),
        ("- Use the cache\n- Otherwise rebuild\n", ["Use the cache; Otherwise rebuild"]),
        ("Mind this:\n\nThe clock is in UTC.\n", ["Mind this: The clock is in UTC."]),
    ],
)
def test_a_conclusion_is_whole_and_keeps_what_governs_it(text, expected):
    assert [entry.conclusion for entry in entries(text)] == expected


def test_among_ticked_tasks_a_plain_line_is_no_open_task():
    found = entries("## Sync\n- [x] Ship it\n- It took a day\n## Backlog\n- Undo\n", "tasks.md")
    assert [(e.kind, e.status) for e in found] == [
        ("task", "done"),
        ("fact", "active"),
        ("task", "active"),
    ]


def test_a_long_text_is_split_only_after_a_sentence():
    first = "Use a pool (e.g. the shared one. It is warm) " + "for every query " * 25 + "here."
    entry = made_entry("a", "2026-01-05", "active", "fact", f"{first} More follows.")
    assert (entry.conclusion, entry.details) == (first, ("More follows.",))


@pytest.mark.parametrize(
    "text",
    ["## Deprecated APIs\n- Do not call v1\n", "- Avoid v1 (deprecated)\n", "- ~~npm~~ Use pnpm\n"],
)
def test_a_warning_about_what_is_obsolete_stays_in_force(text):
    assert [entry.status for entry in entries(text)] == ["active"]


@pytest.mark.parametrize(
    ("status", "start", "expected"),
    [
        ("Accepted\n\nSupercedes [1](1.md)", "2. Queue: We use Kafka.", ("decision", "active")),
        ("Accepted\n\nSuperceded by [3](3.md)", "2. Queue", ("decision", "superseded")),
        ("Rejected", "Rejected: 2. Queue", ("decision", "superseded")),
        ("Proposed", "Proposed, not decided: 2. Queue", ("fact", "active")),
    ],
)
def test_a_record_s_status(status, start, expected):
    [entry] = entries(f"# 2. Queue\n\n## Status\n\n{status}\n\n## Decision\n\nWe use Kafka.\n")
    assert entry.conclusion.startswith(start)
    assert (entry.kind, entry.status) == expected


def test_madr_gives_its_outcome_and_keeps_each_option_under_its_heading():
    text = (
        "# Queue\n\n## Considered Options\n\n* Kafka\n* A table\n\n## Decision Outcome\n\n"
        'Chosen option: "A table", because\n\n* it is there\n\n'
        "## Pros and Cons of the Options\n\n### Kafka\n\n* Good, because it scales\n"
    )
    [entry] = entries(text)
    assert entry.conclusion == 'Queue: Chosen option: "A table", because it is there'
    assert tuple(each for each in entry.details if "Outcome" not in each) == (
        "Considered Options: Kafka",
        "Considered Options: A table",
        "Pros and Cons of the Options / Kafka: Good, because it scales",
    )
    assert entries(text, "adr-template.md") == []


@pytest.mark.parametrize(
    ("matter", "paths"),
    [
        ("globs: *.{ts,tsx}, api/**\nalwaysApply: false", ["**/*.ts", "**/*.tsx", "api/**"]),
        ('paths:\n  - "api/**"\n  - app/[id]/*', ["api/**", "app/[id]/*"]),
        ('globs: ["a/*", "b/*"]', ["a/*", "b/*"]),
        ("applyTo: '**'", []),
        ("globs: api/**\nalwaysApply: true", []),
    ],
)
def test_a_rule_file_s_globs_become_ties(matter, paths):
    [entry] = entries(f"---\n{matter}\n---\n- Keep whole cents.\n".replace("\n", "\r\n"))
    assert list(entry.values("path")) == paths
    assert all(path in entry.conclusion for path in paths)


def test_a_memory_note_is_one_entry_and_its_index_is_none():
    matter = "---\nname: db\ndescription: Tests use a real database\ntype: feedback\n---\n"
    [entry] = entries(matter + "Do not mock it.\n\n**Why:** mocks hid a fault.\n")
    assert entry.conclusion.startswith("Tests use a real database: Do not mock it")
    assert "mocks hid a fault" in entry.text
    assert entries("- [db](db.md) - real database\n", "MEMORY.md") == []


@pytest.mark.parametrize(
    "paths", [[".ai"], [".ai/decisions.md", ".ai/tasks.md"], [".ai/tasks.md", ".ai/decisions.md"]]
)
def test_in_place_live_knowledge_comes_before_finished_tasks(repo, paths):
    repo.put(".ai/decisions.md", "".join(f"- Service {n} has its own schema\n" for n in range(5)))
    repo.put(".ai/tasks.md", "".join(f"- [x] Chore {n}: {'tidied it ' * 7}\n" for n in range(300)))
    for path in paths:
        repo.pmem("import", "markdown", path, "--apply")
    assert len(repo.json("read", "--kind", "decision")) == 5
    assert not any("own schema" in page.read_text() for page in repo.path.glob(".ai/pages/*/*"))
    assert repo.rules() == []


@pytest.mark.parametrize("path", ["link.md", "folder", "folder/private.md"])
def test_no_link_in_a_clone_leads_an_import_outside_it(repo, home, path):
    home.put("notes/private.md", "- A private line\n")
    (repo.path / "link.md").symlink_to(home.path / "notes/private.md")
    (repo.path / "folder").symlink_to(home.path / "notes")
    assert "link out of" in repo.pmem("import", "markdown", path, "--apply", status=1).stderr
    assert repo.ids() == []


def test_mulch_by_its_schema(repo):
    nameless = {"type": "pattern", "name": "", "id": "mx-0a"}
    rule = {"type": "convention", "id": "mx-1", "content": "Use tabs"}
    seen = {"type": "convention", "classification": "observational"}
    api = [rule, nameless | {"description": "One"}, nameless | {"description": "Two"}]
    web = [
        rule | {"content": "Use spaces", "supersedes": ["api:mx-1"], "evidence": {"file": "a.py"}},
        {
            "type": "convention",
            "content": "Ban CSS",
            "status": "draft",
            "relates_to": ["mx-1", "mx-9"],
        },
        seen | {"content": "Old"},
        seen | {"content": "New", "recorded_at": days_ago(2)},
    ]
    repo.put(".mulch/expertise/api.jsonl", lines(*api))
    repo.put(".mulch/expertise/web.jsonl", lines(*web))
    found, skipped = imported(repo, "mulch", ".")
    live = {text for text, entry in found.items() if entry["status"] == "active"}
    assert (live, skipped) == (
        {"One", "Two", "Use spaces", "New", "Draft, not in force: Ban CSS"},
        {},
    )
    link = f"relates-to: {found['Use spaces']['id']}"
    assert told(found["Draft, not in force: Ban CSS"]) == [link, "tag: web"]
    assert "path: a.py" in found["Use spaces"]["details"]


def test_the_mcp_memory_server_s_graph_and_the_wrong_format(repo):
    ledger = {
        "type": "entity",
        "name": "ledger",
        "entityType": "service",
        "observations": ["Rounds"],
    }
    calls = {"type": "relation", "from": "ledger", "to": "mailer", "relationType": "calls"}
    repo.put("memory.jsonl", f"{json.dumps(ledger)}\n{json.dumps(calls)}\n")
    repo.put("notes/a.md", "- A note\n")
    wrong = [("markdown", "memory.jsonl"), ("mulch", "memory.jsonl"), ("mulch", "notes")]
    for (form, path), right in zip(wrong, ["mcp-memory", "mcp-memory", "markdown"], strict=True):
        assert f"git pmem import {right} {path}" in repo.pmem("import", form, path, status=1).stderr
    found, _ = imported(repo, "mcp-memory", "memory.jsonl")
    assert set(found) == {"ledger (service): Rounds", "ledger calls mailer"}


def test_the_first_day(repo):
    repo.put(".mulch/expertise/a.jsonl", "")
    repo.put("CLAUDE.md", "- Failed runs are retried twice\n- Failed runs are never retried\n")
    hints = repo.pmem("init", "--no-library", "--no-install").stderr
    assert "`git pmem import mulch .` imports .mulch\n" in hints
    assert "`git pmem import markdown CLAUDE.md` imports CLAUDE.md, but a host already" in hints
    preview = repo.pmem("import", "markdown", "CLAUDE.md").stdout
    assert "): Failed runs are retried twice\n" in preview
    assert "may oppose" in preview
