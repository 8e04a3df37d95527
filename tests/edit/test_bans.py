"""What a write says of a ban, of too many entries, and of the layer that it is about."""

import re
import shlex

import pytest

from tests.support import entry


def test_a_ban_shows_what_it_matches_today_and_the_surprises_first(repo):
    repo.put("src/a.py", "".join(f"print({n})\n" for n in range(5)) + "x = fingerprint(y)\n")
    repo.put("docs/b.py", "print(1)\n")
    said = repo.pmem("write", "log", "Use the logger", "--forbid", "print(", "--path", "src").stderr
    assert "'forbid: print(' matches 6 lines of today's code" in said
    assert "refused: src/a.py:6: x = fingerprint(y) | src/a.py:1: print(0)" in said
    assert "matches" not in repo.pmem("write", "log", "--tag", "style").stderr
    assert "matches 7 lines" in repo.pmem("write", "log", "--path", "docs").stderr


def test_trimmed_spaces_are_named_and_backticks_keep_them(repo):
    repo.put("a.js", "let variable = 1;\nvar b = 2;\n")
    said = repo.pmem("write", "let", "Use let", "--forbid", "var ").stderr
    assert "were trimmed" in said
    assert "matches 2 lines" in said
    option = shlex.split(said.partition("in backticks: ")[2].partition("\n")[0])
    said = repo.pmem("write", "let", "--remove-detail", "var", *option).stderr
    assert ("trimmed" in said, "matches 1 line of" in said) == (False, True)


@pytest.mark.parametrize(
    ("pattern", "is_warned"), [(r"\bпароль\b", True), (r"\bve\b", True), (r"\bpass\b", False)]
)
def test_a_pattern_that_misreads_letters_is_named(repo, pattern, is_warned):
    repo.put("a.py", "naïve = 1\npass\n")
    said = repo.pmem("write", "a", "Text", "--forbid-regex", pattern).stderr
    assert ("only ASCII" in said) == is_warned


def test_far_too_many_entries_are_refused(memory):
    memory.pmem("config", "maxEntries", "10")
    rows = "".join(f'{{"id": "e{n}", "conclusion": "x"}}\n' for n in range(2_000))
    assert "2,000 entries" in memory.pmem("write", "--stdin", stdin=rows, status=1).stderr
    assert memory.ids() == []


@pytest.mark.parametrize(
    "command",
    ["write --private --global a Text", "--global --private", "page write a --force --if-hash 1"],
)
def test_flags_that_contradict_each_other_are_bad_usage(repo, command):
    assert "contradict" in repo.pmem(*command.split(), stdin="Text", status=2).stderr


def test_a_hint_s_command_reaches_its_layer(repo):
    repo.put(".git/pmem-private/memory.md", entry("a", status="superseded").replace("- 2", "* 2"))
    for failing in ("check --private --strict", "correct --private a confirmed --reason x"):
        said = repo.pmem(*failing.split(), status=1).output
        repo.run(*shlex.split(re.search(r"hint: .*`(git pmem .*)`", said)[1]))
        repo.pmem(*failing.split())


def test_a_ban_s_preview_reads_files_as_the_checks_do(repo):
    repo.put("wide.py", "x\nprint(1)\n".encode("utf-16"))
    repo.put("n.ipynb", '{"cells": [{"outputs": ["print(2)"], "source": ["a"]}]}')
    said = repo.pmem("write", "log", "Use the logger", "--forbid", "print(").stderr
    assert "matches 1 line of" in said
    assert "wide.py:2: print(1)" in said


@pytest.mark.parametrize("flag", ["--private", "--global"])
def test_restore_hints_no_log_for_a_layer_that_has_none(repo, flag):
    assert f"run `git pmem read {flag}`" in repo.pmem("restore", flag, "a", status=1).stderr
