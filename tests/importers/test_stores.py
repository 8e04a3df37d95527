import json

import pytest

from tests.support import fake_token, told


def imported(repo, form, path):
    """Also shows that the source stays, the result is sound, and once is enough."""
    sources = {file: content for file, content in repo.contents().items() if content}
    report = repo.json("import", form, path, "--apply")
    after = repo.contents()
    assert sources.items() <= after.items()
    assert set(repo.rules()) <= {"missing-path"}
    repo.pmem("import", form, path, "--apply")
    assert repo.contents() == after
    assert fake_token() not in str(report)
    skipped = {item["source"]: item["reason"] for item in report["items"] if item["reason"]}
    return {found["conclusion"]: found for found in repo.json("read")}, skipped


def lines(*records):
    usual = {"recorded_at": "2026-03-01T23:30:00-02:00", "classification": "tactical"}
    return "".join(json.dumps(usual | record) + "\n" for record in records)


def test_mulch(repo):
    failure = {
        "type": "failure",
        "description": "Pool dry",
        "resolution": "Close it",
        "files": ["a.py"],
    }
    failure |= {
        "evidence": {"commit": "abc"},
        "outcomes": [{"status": "failure", "notes": "bigger"}],
    }
    records = lines(
        {"id": "mx-1", "type": "convention", "content": "Stale copy", "recorded_at": "2026-01-01"},
        {"id": "mx-1", "type": "convention", "content": "Use WAL", "tags": ["sqlite"]},
        {"id": "mx-2", "type": "decision", "title": "Old way", "rationale": "Simple"},
        {
            "id": "mx-3",
            "type": "pattern",
            "name": "retry",
            "description": "Back off",
            "supersedes": ["mx-2"],
        },
        failure,
        {"type": "incident", "summary": "Outage", "severity": 2},
        {"type": "convention", "content": fake_token()},
    )
    repo.put(".mulch/expertise/db.jsonl", records + "{broken\n")
    repo.put(".mulch/archive/db.jsonl", "# ARCHIVED\n" + lines({"type": "guide", "name": "Gone"}))
    entries, skipped = imported(repo, "mulch", ".")

    assert list(skipped) == [f"expertise/db.jsonl:{line}" for line in (1, 7, 8)]
    assert {name: (e["kind"], e["status"]) for name, e in entries.items()} == {
        "Use WAL": ("fact", "active"),
        "Old way": ("decision", "superseded"),
        "retry: Back off": ("fact", "active"),
        "Pool dry": ("bug", "resolved"),
        "Outage": ("fact", "active"),
        "Gone": ("fact", "superseded"),
    }
    assert entries["Use WAL"]["date"] == "2026-03-02"
    assert f"superseded-by: {entries['retry: Back off']['id']}" in entries["Old way"]["details"]
    assert told(entries["Pool dry"]) == [
        "change: Close it",
        "path: a.py",
        "evidence: commit abc",
        "tried: status failure, notes bigger",
        "tag: db",
    ]


def test_a_store_over_every_limit_is_still_accounted_for(repo):
    repo.put("big.jsonl", lines(*({"content": f"Note {n} " + "word " * 200} for n in range(100))))
    repo.put(".ai/config", "[pmem]\nmaxPages = 2\nlibrary = false\n")
    entries, skipped = imported(repo, "mulch", "big.jsonl")
    paged = sum(path.read_text().count("[id=") for path in repo.path.glob(".ai/pages/*/*"))
    assert min(len(entries), paged, len(skipped)) > 0
    assert len(entries) + paged + len(skipped) == 100


def test_dsh_records(repo):
    def put(name, **record):
        usual = {"id": name, "project_path": f"{repo.path}/src", "created_at": 1772366400000}
        repo.put(f"dsh/records/{name}.json", json.dumps({"version": 1, "record": usual | record}))

    put("old", problem="旧结论", status="active", conclusion="fact")
    put("odd", problem="Unknown status", status="retired")
    put("seconds", problem="Ambiguous time", created_at=1772366400)
    put("far", problem="Elsewhere", project_path=f"{repo.path}-other")
    put(
        "new",
        problem="连接池耗尽",
        revised_at=1772452800000,
        root_cause="泄漏",
        verification="",
        facts=[{"statement": "只在夜间", "source": "log"}],
        hypotheses=[{"statement": "DNS", "status": "rejected"}],
        attempts=[{"action": "加大", "outcome": "failed", "why": "仍耗尽"}],
        related_files=["pool.py", f"{repo.path}/a.py"],
        supersedes=["old"],
    )
    repo.put("dsh/records/bad.json", b"\xff")
    entries, skipped = imported(repo, "dsh-records", "dsh")

    assert sorted(skipped) == ["bad.json", "far.json", "odd.json", "seconds.json"]
    assert (entries["旧结论"]["status"], entries["连接池耗尽"]["date"]) == (
        "superseded",
        "2026-03-02",
    )
    assert told(entries["连接池耗尽"]) == [
        "observed: 只在夜间 (log)",
        "ruled-out: DNS",
        "tried: 加大 (failed: 仍耗尽)",
        "cause: 泄漏",
        "path: src/pool.py",
        "path: a.py",
    ]


def test_memory_book(repo):
    files = {
        "core/核心记忆.md": "# 核心\n- 回答用中文\n",
        "wiki/concepts/缓存.md": "---\ntitle: 缓存\nsummary: # a: b\nrelated: [x, y]\n---\n"
        + "斑马\n" * 6000,
        "project/说明及目标.md": "目标" * 1500,
        "project/经验/构建.md": "先清理",
        "project/计划/20260301-0900.md": "旧计划",
        "project/计划/20260301-0900-2.md": "新计划",
        "project/状态/20260301-0900.md": "他们的状态",
        "project/决策历史/20260302-1000.md": "- 改用队列\n",
    }
    for name, text in files.items():
        repo.put(f".memory-book/{name}", text)
    repo.put(".ai/pages/status.md", "Ours")
    entries, skipped = imported(repo, "memory-book", ".")

    assert list(skipped) == ["project/计划/20260301-0900.md"]
    assert (entries["核心: 回答用中文"]["kind"], entries["改用队列"]["date"]) == (
        "constraint",
        "2026-03-02",
    )
    pages = {page["name"]: page["summary"][:6] for page in repo.json("page", "list")}
    assert pages == {
        "status": "Ours",
        "plan": "新计划",
        "concepts/缓存": "# a: b",
        "concepts/缓存-2": "斑马",
        "imported/brief": "目标目标目标",
        "imported/status": "他们的状态",
        "lessons/构建": "先清理",
    }


@pytest.mark.parametrize("form", ["markdown", "mulch", "dsh-records", "memory-book"])
@pytest.mark.parametrize("path", [".", "nowhere"])
def test_a_wrong_path_says_so(repo, form, path):
    assert "\nhint: check" in repo.pmem("import", form, path, status=1).stderr
