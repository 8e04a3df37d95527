import pytest

from tests.support import entry, filler


def test_init_never_overwrites(repo):
    repo.put(".ai/decisions.md", "## ADR-1\n")
    repo.put(".ai/.gitignore", "scratch/")
    repo.pmem("init", "--no-library", "--no-install")
    assert repo.get(".ai/decisions.md") == "## ADR-1\n"
    assert repo.get(".ai/.gitignore") == "scratch/\n.local/\n*.bak\n"
    assert len(list(repo.path.glob(".ai/*.md"))) == 5
    assert repo.json("init", "--no-library", "--no-install")["files"] == []
    repo.pmem("check", "--strict")


def test_fmt_clears_the_warning(repo):
    repo.put(".ai/memory.md", "* 2026/1/5 [id=a] [kind=fact] [status=Active]： Text\n")
    repo.pmem("check")
    repo.pmem("check", "--strict", status=1)
    repo.pmem("fmt")
    assert repo.get(".ai/memory.md") == entry("a")


def test_compact_previews_and_acts_only_above_the_target(repo):
    repo.put(".ai/memory.md", entry("old", "Text", "x" * 3000))
    assert repo.json("compact", "--apply")["thinned"] == []
    repo.put(".ai/tasks.md", filler(18_000))
    before = repo.contents()
    assert repo.json("compact")["thinned"] == ["old"]
    assert repo.contents() == before
    repo.pmem("compact", "--apply")
    assert repo.get(".ai/memory.md") == entry("old")


@pytest.mark.parametrize(
    ("filters", "left"),
    [
        (["--id", "a"], ["b", "c"]),
        (["--status", "done", "--before", "2026/2/1"], ["a", "c"]),
        (["--date", "2026-03-01"], ["a", "b"]),
        (["--query", "text", "--kind", "bug"], ["a", "b", "c"]),
    ],
)
def test_forget_needs_every_filter_to_match(repo, filters, left):
    text = entry("a") + entry("b", status="done") + entry("c", status="done", date="2026-03-01")
    repo.put(".ai/memory.md", text)
    repo.pmem("forget", *filters)
    assert repo.get(".ai/memory.md") == text
    repo.pmem("forget", *filters, "--apply")
    assert repo.ids() == left


@pytest.mark.parametrize("filters", [[], ["--query", " "]])
def test_forget_refuses_to_match_everything(repo, filters):
    repo.pmem("forget", "--apply", *filters, status=2)


def test_promote_shows_what_it_would_replace(repo):
    repo.pmem("write", "--global", "a", "Earlier")
    repo.put(".ai/bugs.md", entry("a", "Later", kind="bug"))
    assert "Earlier" in repo.pmem("promote", "--id", "a").stdout
    assert repo.json("read", "--global")[0]["conclusion"] == "Earlier"
    repo.pmem("promote", "--id", "a", "--apply")
    assert repo.json("read", "--global")[0]["hash"] == repo.json("read")[0]["hash"]


def test_undo_goes_back_20_writes(repo):
    for number in range(22):
        repo.pmem("write", "a", f"Version {number}")
    for _ in range(20):
        repo.pmem("undo")
    assert repo.json("read")[0]["conclusion"] == "Version 1"
    repo.pmem("undo", status=1)


def test_undo_keeps_a_later_outside_edit(repo):
    repo.start_five_files()
    repo.pmem("write", "a", "Text")
    repo.put(".ai/memory.md", repo.get(".ai/memory.md") + "\nA note.\n")
    assert "was edited" in repo.pmem("undo", status=1).stderr
    assert "A note." in repo.get(".ai/memory.md")


def test_undo_keeps_to_the_ceiling(repo):
    repo.put(".ai/memory.md", filler(10_000))
    repo.pmem("forget", "--kind", "fact", "--apply")
    repo.put(".ai/tasks.md", filler(20_000, "other"))
    assert "over the ceiling" in repo.pmem("undo", status=1).stderr


def test_limits_come_from_the_committed_file_alone(repo):
    def setting(key):
        [row] = repo.json("config", key)
        return row["value"], row["origin"]

    repo.git("config", "pmem.maxChars", "5")
    assert setting("maxchars") == (24_000, "default")
    repo.put(".ai/config", "\ufeff# Ours\r\n[PMEM]\r\n\tglobalDir = /tmp\r\n")
    repo.pmem("config", "pmem.maxChars", "2,400")
    assert "# Ours" in repo.get(".ai/config")
    assert setting("maxChars") == (2400, ".ai/config")
    assert setting("targetChars") == (1900, "default")
    assert setting("globalDir") == ("", "default")
    repo.pmem("config", "--unset", "maxChars")
    assert repo.json("status")["max_chars"] == 24_000


def test_a_bad_config_stops_writes_until_it_is_mended(repo):
    repo.put(".ai/config", "[pmem]\nmaxChars = lots\nmaxBytes = -1\n")
    assert ".ai/config:2" in repo.pmem("summary").stderr
    repo.pmem("write", "a", "Text", status=1)
    repo.pmem("config", "maxChars", "many", status=2)
    repo.pmem("config", "maxChars", "100")
    repo.pmem("config", "maxBytes", "100")
    repo.pmem("config", "targetChars", "101", status=1)
    repo.pmem("write", "a", "Text")
