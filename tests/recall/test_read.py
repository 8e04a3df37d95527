import os
import subprocess
import sys

import pytest

from tests.support import entry, filler


@pytest.mark.parametrize(
    ("arguments", "ids"),
    [
        ([], ["a", "b", "c"]),
        (["c", "a"], ["a", "c"]),
        (["--kind", "bug"], ["a", "b"]),
        (["--kind", "bug", "--status", "resolved"], ["b"]),
        (["--in", ".ai/memory.md"], ["c"]),
        (["--query", "NIGHT"], ["a"]),
    ],
)
def test_filters(repo, arguments, ids):
    bugs = entry("a", "T", "at night", kind="bug") + entry("b", kind="bug", status="resolved")
    repo.put(".ai/bugs.md", bugs)
    repo.put(".ai/memory.md", entry("c"))
    assert repo.ids("read", *arguments) == ids


@pytest.mark.parametrize("command", ["read", "summary", "status"])
def test_a_cut_line_is_named_and_the_rest_is_served(repo, command):
    repo.put(".ai/memory.md", entry("a") + entry("cut")[:30] + "\n" + entry("b"))
    assert ".ai/memory.md:2" in repo.pmem(command).stderr
    assert repo.json("summary")["included"] == ["a", "b"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("记忆".encode("gbk"), "UTF-8"), (b"x" * (2**23 + 1), "8 MiB")],
    ids=["gbk", "huge"],
)
def test_an_unreadable_file_fails_loudly_and_the_others_are_served(repo, content, cause):
    repo.put(".ai/bugs.md", content)
    repo.put(".ai/memory.md", entry("a"))
    result = repo.pmem("summary", status=1)
    assert cause in result.stderr
    assert "] a (" in result.stdout
    assert "could not be read" in result.stdout
    assert cause in repo.pmem("write", "b", "Text", status=1).stderr


def test_reading_works_over_the_ceiling(repo):
    repo.put(".ai/memory.md", filler(50_000))
    status, summary = repo.json("status"), repo.json("summary", "--max-chars", "2000")
    assert (status["chars"], status["max_chars"], status["max_bytes"]) == (50_000, 24_000, 65_536)
    assert len(summary["text"]) <= 2000
    assert len(summary["included"]) + summary["omitted"] == status["entries"]
    assert "over its ceiling" in repo.pmem().stdout


def test_escapes_never_reach_the_terminal(repo):
    repo.put(".ai/memory.md", entry("a\x1b[1m", "\x1b]0;title\x07 \x9b2J \u202e"))
    for arguments in (
        ["read"],
        ["read", "--json"],
        ["summary"],
        ["check"],
        ["forget", "--kind=fact"],
    ):
        assert not set(repo.pmem(*arguments, status=None).output) & set("\x1b\x07\x9b\u202e")
    assert repo.ids() == ["a\x1b[1m"]


@pytest.mark.parametrize(("env", "is_coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(repo, monkeypatch, env, is_coloured):
    monkeypatch.delenv("NO_COLOR", raising=False)
    screen, terminal = os.openpty()
    subprocess.run(["git", "pmem", "check"], cwd=repo.path, stdout=terminal, env=os.environ | env)
    assert (b"\x1b[" in os.read(screen, 1000)) == is_coloured


def test_a_closed_pipe_is_quiet(repo):
    repo.put(".ai/memory.md", filler(500_000))
    assert repo.run("sh", "-c", "git pmem read | head -1").stderr == ""


def test_summary_loads_neither_click_nor_pygit2(repo):
    repo.put(".ai/memory.md", entry("a"))
    imports = repo.run(sys.executable, "-X", "importtime", "-m", "git_pmem", "summary").stderr
    assert "git_pmem.recall.sections" in imports
    assert "click" not in imports
    assert "pygit2" not in imports
