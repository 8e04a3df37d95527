import json

import pytest


@pytest.fixture
def mulch(repo):
    record = {"type": "failure", "resolution": "r" * 600, "recorded_at": "2026-01-05T00:00:00Z"}
    rows = [{**record, "id": f"mx-{n}", "description": f"Fault number {n}"} for n in range(80)]
    repo.put(".mulch/expertise/db.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    return repo


def test_every_record_arrives_live_and_whole(mulch):
    mulch.pmem("init", "--library", "--no-install")
    assert mulch.json("import", "mulch", ".", "--apply")["imported"] == 80
    assert all(f"change: {'r' * 600}" in each["details"] for each in mulch.json("read"))
    assert mulch.json("import", "mulch", ".", "--apply")["files"] == []


def test_what_went_to_pages_becomes_entries(mulch):
    mulch.start_five_files()
    assert "init --library" in mulch.pmem("import", "mulch", ".", "--apply").stderr
    assert len(mulch.ids()) < 40
    mulch.pmem("init", "--library", "--no-install")
    mulch.pmem("import", "mulch", ".", "--apply")
    assert (len(mulch.ids()), mulch.json("page", "list"), mulch.rules()) == (80, [], [])


def test_so_do_notes_that_were_converted_in_place(repo):
    notes = "".join(f"- Note number {n} {'word ' * 50}\n" for n in range(90))
    repo.put(".ai/memory.md", f"# Memory\n\n{notes}")
    assert repo.json("import", "markdown", ".ai/memory.md", "--apply")["paged"]
    repo.pmem("init", "--library", "--no-install")
    repo.pmem("import", "markdown", ".ai/memory.md", "--apply")
    assert (len(repo.ids()), repo.json("page", "list")) == (90, [])


def test_a_long_note_needs_no_page_and_code_still_does(repo):
    repo.start_five_files()
    code = "## ADR-2: Deploy\n\nRun this.\n\n```sh\nmake\n```\n"
    repo.put("notes.md", f"## ADR-1: Use Postgres\n\n{'Because. ' * 400}\n\n{code}")
    repo.pmem("import", "markdown", "notes.md", "--apply")
    assert len(repo.json("page", "list")) == 2
    repo.pmem("init", "--library", "--no-install")
    repo.pmem("import", "markdown", "notes.md", "--apply")
    assert [page["title"] for page in repo.json("page", "list")] == ["ADR-2: Deploy"]
    assert repo.pmem("read").stdout.count("Because.") == 400


def test_one_too_long_for_a_library_file_goes_to_the_core_while_that_has_room(library):
    rows = [{"id": name, "type": "decision", "title": name, "why": "x" * 12_000} for name in "ab"]
    library.put("in/db.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    assert library.json("import", "mulch", "in", "--apply")["imported"] == 2
    assert sorted(place.split("/")[0] for place in library.places().values()) == [
        "decisions.md",
        "library",
    ]
    assert (
        "x" * 12_000
        in library.json("page", "read", library.json("page", "list")[0]["name"])["text"]
    )
