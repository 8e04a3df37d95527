import json

import pytest

from git_pmem.store import events
from git_pmem.store.workspace import Workspace
from tests.support import days_ago, entry, fake_token, filler

POOL = entry(
    "pool",
    "The connection pool runs dry during imports",
    "seen at night",
    "path: src/db",
    "symbol: acquire",
    "cause: prefetching",
    "tried: a larger pool",
    kind="bug",
)
THREE = (
    POOL
    + entry("utc", "Store every time in UTC", "parse_stamp raises E4711 otherwise", "path: *.sql")
    + entry("缓存", "网关的缓存在重启后失效", "pgbouncer too")
)


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Migrations are retried", "retrying a migration"),
        ("Call getUserName first", "get_user_name"),
        ("HTTPServer leaks", "http server"),
        ("See src/db/pool.py", "pool.py"),
        ("KeyError: 'tenant_id'", "keyerror tenant"),
        ("Le café déborde", "CAFE"),
        ("用Redis做连接池缓存", "redis连接池"),
        ("连接池耗尽", "池"),
        ("データベース接続が切れる", "ﾃﾞｰﾀﾍﾞｰｽ"),
        ("데이터베이스에서 오류가 발생", "데이터베이스 오류"),
        ("Соединения обрываются", "соединение"),
        ("Use the ?. operator", "?."),
    ],
)
def test_search_finds_other_forms_of_a_word(repo, text, query):
    repo.put(".ai/memory.md", entry("a", "Something unrelated") + entry("b", text))
    assert repo.ids("search", query) == ["b"]


def test_search_covers_both_layers_and_retired_entries(repo):
    repo.put(".ai/memory.md", THREE + entry("old", "The pool is fine", status="superseded"))
    repo.pmem("write", "--global", "mine", "Never share a pool")
    assert sorted(repo.ids("search", "pool")) == ["mine", "old", "pool"]
    assert "[fact, superseded] old" in repo.pmem("search", "pool").stdout
    for option in ("--kind=bug", "--path=src/db/a.py", "--path=src", "--limit=1"):
        assert repo.ids("search", "pool", "dry", option) == ["pool"]
    assert "old" not in repo.ids("recall", "is the pool fine?")


def test_search_history_gives_commands_that_restore(repo):
    repo.put(".ai/memory.md", entry("gone", "Zebra crossing") + entry("thin", "T", "zebra " * 300))
    repo.put(".ai/tasks.md", filler(18_000))
    repo.commit()
    first = repo.head()
    repo.pmem("forget", "--id", "gone", "--apply")
    repo.pmem("compact", "--apply")
    repo.commit()
    assert repo.ids("search", "zebra") == []
    hits = repo.json("search", "zebra", "--history")
    assert sorted((h["id"], h["commit"], h["line"]) for h in hits) == [
        ("gone", first, 1),
        ("thin", first, 2),
    ]
    for hit in hits:
        repo.run("sh", "-c", hit["restore"])
    assert sorted(repo.ids("search", "zebra")) == ["gone", "thin"]


@pytest.mark.parametrize(
    ("arguments", "ids"),
    [
        (["why does the connection pool run dry?"], ["pool"]),
        (["重启后缓存失效了"], ["缓存"]),
        (["can you look at why parse_stamp is so slow today"], ["utc"]),
        (["customers report E4711 since the deploy"], ["utc"]),
        (["请看acquire的实现"], ["pool"]),
        (["--path", "src/db/pool.py"], ["pool"]),
        (["tidy this", "--path", "db/a.sql"], ["utc"]),
        (["acquired companies and their share prices"], []),
        (["fix the typo in the footer"], []),
        (["the"], []),
        (["run it again"], []),
    ],
)
def test_recall_in_a_memory_of_three(repo, arguments, ids):
    repo.put(".ai/memory.md", THREE)
    assert repo.ids("recall", *arguments) == ids
    assert bool(repo.pmem("recall", *arguments).output) == bool(ids)


def test_recall_is_silent_among_50_database_notes(repo):
    notes = (entry(f"n{n}", f"Fix the index in table{n} of the database") for n in range(50))
    repo.put(".ai/memory.md", "".join(notes))
    for prompt in ("fix the typo in the footer", "the", "in"):
        assert repo.pmem("recall", prompt).output == ""


def test_failed_attempts_come_first_and_stale_marks_show(repo):
    repo.put(".ai/memory.md", THREE)
    prompt = b"acquire \xff" + b" log" * 250_000
    lines = repo.pmem("recall", "-", stdin=prompt).stdout.splitlines()
    assert lines[1].endswith("src/db is missing] [stale: acquire is not in the code] [+5 details]")
    repo.put("src/db/pool.py", "")
    lines = repo.pmem("recall", "-", stdin=prompt).stdout.splitlines()
    assert lines[1].endswith("imports [stale: acquire is not in the code]")
    assert lines[2:4] == ["  - tried: a larger pool", "  - cause: prefetching"]


def test_recall_keeps_its_budget_and_says_what_it_left_out(repo):
    details = [f"note {n} " + "x" * 300 for n in range(5)]
    text = "".join(entry(f"e{n}", "T", *details, "tried: this", "path: a.py") for n in range(5))
    repo.put(".ai/memory.md", text)
    repo.put("a.py", "")
    printed = repo.pmem("recall", "--path", "a.py").stdout
    assert len(printed) <= 2600
    assert printed.count("tried: this") == printed.count("more details: `git pmem read e") == 3
    repo.pmem("config", "recallEntries", "1")
    assert len(repo.ids("recall", "--path", "a.py")) == 1


def test_findings_add_up_and_only_evidence_verifies(repo):
    repo.pmem("write", "a", "Text", "--tried", "one", "--ruled-out", "DNS")
    repo.pmem("write", "a", "--tried", "two", "--detail", "free")
    assert repo.json("read")[0]["details"] == ["free", "tried: one", "ruled-out: DNS", "tried: two"]
    repo.pmem("write", "a", "--verified", " ", status=1)
    repo.pmem("write", "a", "--add-detail", "verified:")
    assert "verified" not in repo.pmem("summary").stdout
    repo.pmem("write", "a", "--verified", "the test passes")
    assert "[fact, verified] a" in repo.pmem("summary").stdout


@pytest.mark.parametrize(
    "conclusion", ["During an import the connection pool runs dry", "网关的缓存在重启后会失效"]
)
def test_a_near_repeat_is_written_and_named(repo, conclusion):
    repo.put(".ai/memory.md", THREE)
    assert repo.pmem("write", "other", "The pool is configured in settings").stderr == ""
    assert "update it with `git pmem write " in repo.pmem("write", "new", conclusion).stderr
    assert "new" in repo.ids()


def test_a_correction_retires_links_and_keeps_the_reason(repo):
    repo.put(".ai/memory.md", entry("old") + entry("new"))
    correct = ["correct", "old", "corrected", "--reason", "measured again"]
    repo.pmem(*correct, status=2)
    for by in ("old", "nowhere"):
        repo.pmem(*correct, "--by", by, status=1)
    repo.pmem(*correct, "--by", "new")
    repo.pmem("correct", "new", "superseded", "--reason", "a cycle", "--by", "old", status=1)
    assert repo.json("read", "old")[0]["details"] == [
        "corrected: measured again",
        "superseded-by: new",
    ]
    assert repo.json("summary")["included"] == ["new"]
    repo.pmem("forget", "--id", "new", "--apply")
    assert repo.rules() == ["dangling-link"]


def test_confirming_clears_a_stale_mark(repo):
    repo.put(".ai/memory.md", entry("a", "Text", "path: a.py:1"))
    for content in ("one", "two"):
        repo.put("a.py", content)
        repo.commit()
    assert repo.ids("stale") == ["a"]
    repo.pmem("correct", "a", "confirmed", "--reason", "read it again")
    assert (repo.ids("stale"), repo.json("read")[0]["date"]) == ([], days_ago(0))


def test_the_audit_trail_explains_and_keeps_no_prompt(repo, home):
    repo.put(".ai/memory.md", THREE + entry("leak", f"The pool key is {fake_token()}"))
    printed = repo.pmem("recall", f"confidential: connection pool dry {fake_token()}").stdout
    repo.pmem("correct", "utc", "invalidated", "--reason", "gone")
    assert [event["action"] for event in repo.json("audit")] == ["correct", "recall"]
    [event] = repo.json("audit", "--action", "recall")
    assert (event["terms"], event["chars"]) == (["connect", "dri", "pool"], len(printed))
    assert "words: connect" in repo.pmem("audit").stdout
    stored = str(home.contents()).lower()
    assert "confidential" not in stored
    assert fake_token()[4:12].lower() not in stored

    repo.pmem("config", "audit", "off")
    repo.pmem("recall", "connection pool")
    assert len(repo.json("audit")) == 2


def test_the_trail_is_bounded_and_never_fails_a_recall(repo, home):
    layer = Workspace(repo.path).project
    for number in range(2000):
        events.record(layer, "write", ids=[str(number), "x" * 500])
    assert 2**18 < len(json.dumps(events.trail(layer))) < 2**19 + 3000
    assert events.trail(layer)[0]["ids"][0] == "1999"
    repo.put(".ai/memory.md", THREE)
    blocked = {"XDG_STATE_HOME": str(home.path / ".gitconfig")}
    assert repo.ids("recall", "acquire", env=blocked) == ["pool"]


def test_only_the_start_of_a_long_prompt_counts(repo):
    repo.pmem("write", "pool", "It leaks", "--symbol", "acquire_connection")
    assert "pool" in repo.pmem("recall", "-", stdin="acquire_connection " + "x " * 10_000).stdout
    assert repo.pmem("recall", "-", stdin="x " * 10_000 + "acquire_connection").stdout == ""
