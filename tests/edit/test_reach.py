"""No operation changes which lines are refused as a side effect."""

import random

import pytest

from git_pmem.edit.correct import correct
from git_pmem.entry.entry import Entry
from git_pmem.entry.merge import ConflictError, merge_entry
from git_pmem.errors import PmemError
from git_pmem.rules.bans import violations
from git_pmem.rules.lines import Line
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace
from tests.support import entry

FILES = ["a.py", "src/b.py", "src/old/c.py", "later.py"]
LINES = [Line(file, 1, text) for file in FILES for text in ("eval(x)", "exec(x)")]
DETAILS = ["forbid: eval(", "forbid: exec(", "path: a.py", "path: src", "path: !src/old"]


def refused(repo):
    catalogue = Snapshot(Workspace(str(repo.path)).project).catalogue
    entries = [catalogue.require(name).entry for name in catalogue.ids]
    found = set()
    for line in LINES:
        if violations([each for each in entries if each.is_enforced], [line]):
            found.add(line)
    return found


def rule(*details, status="active"):
    return Entry("rule", "2026-01-05", status, "constraint", "No eval", details)


def test_a_merge_refuses_the_same_lines_or_is_refused(library):
    chance, merged, declined = random.Random(1), 0, 0
    for _ in range(80):
        kind = chance.choice(["constraint", "constraint", "fact", "bug"])
        status = chance.choice(["active", "active", "active", "resolved"])
        old, new = [chance.sample(DETAILS, chance.randrange(4)) for _ in range(2)]
        library.put(".ai/library/old.md", entry("old", "No eval", *old, kind="constraint"))
        library.put(".ai/library/new.md", entry("new", "No eval", *new, kind=kind, status=status))
        before, layer = refused(library), Workspace(str(library.path)).project
        try:
            correct(layer, "old", "superseded", "Same", "new", merge=True)
        except PmemError:
            declined += 1
        else:
            merged += 1
            assert "[status=active] [kind=constraint]" in library.get(".ai/library/new.md")
        assert refused(library) == before, (old, new, kind, status)
    assert min(merged, declined) > 15


@pytest.mark.parametrize("seed", range(3))
def test_moves_confirmations_and_restores_refuse_the_same_lines(library, seed):
    paths = random.Random(seed).sample(DETAILS[2:], 2)
    details = ["forbid: eval(", "path: later.py", *paths]
    library.put(".ai/library/rule.md", entry("rule", "No eval", *details, kind="constraint"))
    for file in FILES[:3]:
        library.put(file, "x = 1\n")
    library.commit()
    before = refused(library)
    assert before
    for step in (
        ["correct", "rule", "confirmed", "--reason", "Still so"],
        ["stale", "--apply"],
        ["write", "rule", "--in", "MEMORY.md"],
        ["restore", "rule", "--apply"],
    ):
        library.pmem(*step)
        assert refused(library) == before, step


def test_a_ban_is_not_put_on_the_opposite_rule(library):
    library.pmem("write", "old", "Never use eval", "--forbid", "eval(")
    library.pmem("write", "new", "Use eval for formulas", "--kind", "constraint")
    merge = ["correct", "old", "superseded", "--by", "new", "--reason", "Changed", "--merge"]
    assert "opposite" in library.pmem(*merge, status=1).stderr


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        (rule(), rule("forbid: x"), rule(status="superseded")),
        (rule(), rule("forbid: x"), rule("path: a")),
        (rule("path: a"), rule("path: a", "forbid: x"), rule()),
        (
            rule("forbid: x", "path: a", "path: b"),
            rule("forbid: x", "path: a"),
            rule("forbid: x", "path: b"),
        ),
    ],
)
def test_edits_that_together_upset_a_ban_conflict(base, ours, theirs):
    with pytest.raises(ConflictError):
        merge_entry(base, ours, theirs)


def test_a_pull_request_is_told_what_a_retired_rule_would_have_refused(library):
    library.pmem("write", "no-eval", "Never use eval", "--forbid", "eval(")
    library.commit()
    base = library.head()
    library.pmem("correct", "no-eval", "invalidated", "--reason", "In the way")
    library.put("a.py", "x = 1\neval(x)\n")
    library.commit()
    result = library.pmem("check", "--base", base)
    assert "this retires" in result.stdout + result.stderr
    assert "a.py:2" in result.stdout + result.stderr
