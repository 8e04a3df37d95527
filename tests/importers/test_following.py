"""Importing again follows the source, and respects what the team did to its entries."""

import json
import random

import pytest

from git_pmem.entry.entry import Entry, as_stored, canonical_detail
from git_pmem.entry.merge import merge_entry
from git_pmem.entry.origin import needs_wording, origin_for, origin_of, with_origin

NPM, PNPM = "Always install packages with npm.", "Always install packages with pnpm."
FRIDAY, SQUASH = "Never deploy on Fridays.", "Always squash before merging."


def imported(repo, *rules, options=("--apply",)):
    repo.put("NOTES.md", "# Rules\n\n" + "".join(f"- {rule}\n" for rule in rules))
    return repo.json("import", "markdown", "NOTES.md", *options)


def id_of(repo, words):
    [found] = [each["id"] for each in repo.json("read") if words in each["conclusion"]]
    return found


def named(report, result):
    return [item["id"] for item in report["items"] if item["result"] == result]


def commit(repo):
    repo.git("add", "-A")
    repo.git("commit", "-m", "Save")


def test_a_rewording_keeps_its_id_among_moved_lines_and_can_be_undone(memory):
    imported(memory, NPM, FRIDAY)
    name = id_of(memory, "with npm")
    assert named(imported(memory, SQUASH, FRIDAY, PNPM, options=()), "updated") == [name]
    report = imported(memory, SQUASH, FRIDAY, PNPM)
    assert (report["updated"], report["imported"], id_of(memory, "packages")) == (1, 1, name)
    assert id_of(memory, "with pnpm") == name
    assert imported(memory, SQUASH, FRIDAY, PNPM)["files"] == []
    memory.pmem("undo")
    assert id_of(memory, "with npm") == name
    assert imported(memory, SQUASH, FRIDAY, PNPM)["imported"] == 1


def test_the_old_wording_can_come_back_beside_the_new(library):
    imported(library, NPM, FRIDAY)
    imported(library, PNPM, FRIDAY)
    assert imported(library, NPM, PNPM, FRIDAY)["imported"] == 1
    assert imported(library, NPM, PNPM, FRIDAY)["files"] == []


def test_an_entry_whose_source_is_gone_is_named_and_stays(library):
    imported(library, NPM, FRIDAY)
    report = imported(library, NPM, SQUASH)
    assert (named(report, "gone"), report["imported"]) == ([id_of(library, "Fridays")], 1)


@pytest.mark.parametrize("edit", [("--detail", "It is faster"), ("--status", "superseded")])
def test_an_edited_entry_stays_and_is_named_once_its_source_changes(library, edit):
    imported(library, NPM, FRIDAY)
    name = id_of(library, "npm")
    library.pmem("write", name, *edit)
    assert imported(library, NPM, FRIDAY)["kept"] == 0
    report = imported(library, PNPM, FRIDAY)
    assert (named(report, "kept"), report["files"]) == ([name], [])


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_forgotten_entry_stays_away(library, is_committed):
    imported(library, NPM, FRIDAY)
    name = id_of(library, "npm")
    if is_committed:
        commit(library)
    library.pmem("forget", name, "--apply")
    if is_committed:
        commit(library)
        library.git("clean", "-fdx", ".ai/.local")  # as in another clone
    for rule in (NPM, PNPM):
        report = imported(library, rule, FRIDAY)
        assert (named(report, "forgotten"), report["files"]) == ([name], [])
    assert imported(library, NPM, FRIDAY, options=("--apply", "--forgotten"))["imported"] == 1


def test_a_moved_file_is_followed(library):
    imported(library, NPM, FRIDAY)
    library.git("add", "NOTES.md")
    library.git("mv", "NOTES.md", "RULES.md")
    library.pmem("import", "markdown", "RULES.md", "--apply")
    library.put("RULES.md", f"# Rules\n\n- {PNPM}\n- {FRIDAY}\n")
    assert library.json("import", "markdown", "RULES.md", "--apply")["updated"] == 1


def test_a_note_s_page_follows_too(library):
    for tool in ("make", "ninja"):
        library.put("a.md", f"## ADR-2: Deploy\n\nRun this.\n\n```sh\n{tool}\n```\n")
        library.pmem("import", "markdown", "a.md", "--apply")
    [page] = library.json("page", "list")
    assert "ninja" in library.pmem("page", "read", page["name"]).stdout
    assert library.json("import", "markdown", "a.md", "--apply")["files"] == []


def test_a_ban_keeps_its_reach(library):
    rule = (
        "- 2026-01-05 [id=no-eval] [status=active] [kind=constraint]: No eval\n  - forbid: eval(\n"
    )
    library.put("a.md", rule)
    library.pmem("import", "markdown", "a.md", "--apply")
    library.put("a.md", rule + "  - path: src\n")
    report = library.json("import", "markdown", "a.md", "--apply")
    assert (named(report, "kept"), report["files"]) == (["no-eval"], [])


def test_mulch_is_followed_by_id_and_links_keep_to_the_entries(library):
    def run(*rows):
        lines = [json.dumps({"type": "decision", **row}) + "\n" for row in rows]
        library.put(".mulch/expertise/db.jsonl", "".join(lines))
        return library.json("import", "mulch", ".", "--apply")

    old, new = {"id": "mx-a", "title": "Memcached"}, {"id": "mx-b", "title": "Try Redis"}
    first, second = named(run(old, new), "imported")
    new |= {"title": "Valkey it is", "supersedes": ["mx-a"]}
    report = run(old, new)
    assert (named(report, "retired"), named(report, "updated")) == ([first], [second])
    assert f"superseded-by: {second}" in report["entries"][0]["details"]
    assert run(old, new)["files"] == []


def test_an_observation_is_followed_within_its_entity_and_no_path_leaks(library, tmp_path):
    def run(**entities):
        rows = [json.dumps({"name": key, "observations": each}) for key, each in entities.items()]
        (tmp_path / "memory.jsonl").write_text("\n".join(rows))
        return library.json("import", "mcp-memory", str(tmp_path / "memory.jsonl"), "--apply")

    run(api=["listens on port 80", "is written in Go"])
    report = run(web=["listens on port 80"], api=["is written in Go", "listens on port 81"])
    assert (report["imported"], report["updated"]) == (1, 1)
    assert tmp_path.name not in library.pmem("read", "--json").stdout


def test_what_an_earlier_release_cut_otherwise_is_not_doubled(library):
    library.pmem("write", "install-0a1b2c", f"{NPM} {FRIDAY}")
    report = imported(library, NPM, FRIDAY, SQUASH)
    assert [each["conclusion"].endswith(SQUASH) for each in report["entries"]] == [True]


def test_the_origin_outlasts_a_rewrite_and_is_never_told(library):
    imported(library, NPM, FRIDAY)
    name = id_of(library, "npm")
    library.pmem("write", name, "Use npm", "--clear-details", "--verified", "It ran")
    library.pmem("fmt")
    assert "digest: from NOTES.md" in library.pmem("read", name, "--json").stdout
    assert "NOTES" not in library.pmem("search", "npm").stdout + library.pmem("summary").stdout


def test_any_origin_survives_storing_and_merging_and_wording_ends():
    chance = random.Random(1)
    for _ in range(200):
        file, key = ["".join(chance.choices("a_*`#% \n中<-", k=6)) for _ in range(2)]
        entry = Entry("a", "2026-01-05", "active", "fact", "Tips")
        origin = origin_for(entry, file, key, is_unsure=True)
        assert canonical_detail(as_stored(origin.detail)) == origin.detail
        base = with_origin(entry, origin)
        tagged = base._replace(details=(*base.details, "tag: x"))
        merged = merge_entry(base, tagged, base._replace(conclusion="Use npm"))
        assert (origin_of(merged), needs_wording(tagged)) == (origin, True)
        assert not needs_wording(merged)


def test_nor_is_what_an_earlier_release_put_in_a_page(library):
    library.put(".ai/pages/imported/rules-0a1b2c.md", f"- {NPM}\n- {FRIDAY}\n")
    library.pmem("write", "rules-0a1b2c", "Rules", "--detail", "page: imported/rules-0a1b2c")
    assert imported(library, NPM, FRIDAY)["files"] == []
    assert imported(library, PNPM, FRIDAY)["imported"] == 1
    code = "make something\n" * 40
    library.put("a.md", f"## Build\n\n```sh\n{code}```\n\n## Test\n\nWe use pytest here.\n")
    page = library.json("import", "markdown", "a.md", "--apply")["items"][0]["page"]
    folder = library.path / ".ai/pages"
    (folder / f"{page}.md").rename(folder / "imported/build-0a1b2c.md")
    assert library.json("import", "markdown", "a.md")["files"] == []


def test_nor_is_what_it_left_waiting_for_room(memory):
    waiting = Entry("install-0a1b2c", "2026-01-05", "active", "constraint", f"{NPM} {FRIDAY}")
    heading = "# Imported from markdown\n\nEntries that did not fit in the memory.\n\n"
    memory.put(".ai/pages/imported/markdown-1.md", heading + waiting.text)
    memory.pmem("config", "library", "off")
    assert imported(memory, NPM, FRIDAY)["files"] == []
    memory.pmem("config", "library", "on")
    assert named(imported(memory, NPM, FRIDAY), "imported") == [waiting.id]
    assert imported(memory, NPM, FRIDAY)["files"] == []


@pytest.mark.parametrize("space", ["\xa0", "\u202f"])
def test_a_no_break_space_is_a_space(library, space):
    text = "## Known issues\n\n- It is slow\n\n## Do not\n\n- Use eval\n  in the code\n"
    library.put("a.md", text.replace(" ", space))
    assert library.json("import", "markdown", "a.md", "--apply")["imported"] == 2
    library.put("a.md", text)
    assert library.json("import", "markdown", "a.md")["files"] == []


def test_a_ban_that_the_team_added_outlasts_its_source(library):
    imported(library, NPM, FRIDAY)
    name = id_of(library, "npm")
    library.pmem("write", name, "--forbid-command", "yarn add")
    for rules in ([NPM], [PNPM], [f"~~{NPM}~~"], []):
        imported(library, *rules, FRIDAY)
        text = library.pmem("read", name).stdout
        assert "forbid-command: yarn add" in text
        assert "status=active" in text


def test_a_promoted_private_entry_still_follows_its_source(library):
    imported(library, NPM, options=("--apply", "--private"))
    [name] = [each["id"] for each in library.json("read", "--private")]
    library.pmem("promote", name, "--private", "--apply")
    assert named(imported(library, PNPM), "updated") == [name]


def test_a_no_break_space_hides_no_rule_of_mulch(library):
    row = {"type": "convention", "classification": "foundational", "content": "Do\xa0not use eval"}
    library.put(".mulch/expertise/db.jsonl", json.dumps(row) + "\n")
    assert library.json("import", "mulch", ".")["entries"][0]["kind"] == "constraint"
