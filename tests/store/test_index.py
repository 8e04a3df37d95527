import os
import random
import shutil
import time
from contextlib import suppress

import pytest

from git_pmem.check.run import check_revision, check_working_tree
from git_pmem.edit.tidy import forget
from git_pmem.edit.write import write
from git_pmem.entry.collection import Selection
from git_pmem.entry.draft import Draft
from git_pmem.errors import PmemError
from git_pmem.recall.read import select
from git_pmem.recall.search import Query, search
from git_pmem.recall.select import recall
from git_pmem.recall.summary import summary
from git_pmem.store import stamps
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace
from tests.agents.test_hook import Agent
from tests.support import entry, fake_token

WORDS = "pool cache retry queue token parser worker schema socket cursor 连接池 缓存".split()


def settle():
    time.sleep(0.06)  # newer files are never indexed


def answers(workspace):
    now = [Snapshot(workspace.project)]
    hits, total = search(now, Query("pool retry 缓存"), 15)
    return [
        [hit.as_json() for hit in hits],
        total,
        recall(now, "the parser and its socket cursor", ["src/m1.py"], is_audited=False).text,
        summary(now, 1500, "src"),
        summary(now),
        [found.as_json() for found in select(now[0], Selection())],
        now[0].skipped(),
        check_working_tree(workspace),
        check_revision(workspace, "HEAD"),
    ]


class Player:
    def __init__(self, repo, cache, seed):
        self.repo, self.cache, self.chance = repo, cache, random.Random(seed)
        self.layer = Workspace(repo.path).project

    def files(self):
        return sorted(self.repo.path.glob(".ai/library/**/*.md"))

    def draft(self):
        pick = self.chance.choice
        return Draft(
            f"e{self.chance.randrange(70)}",
            " ".join(self.chance.choices(WORDS, k=4)),
            pick(["fact", "bug", "constraint", "decision"]),
            pick(["active", "active", "done", "superseded"]),
            f"2026-01-{self.chance.randint(1, 3)}",
            pick([None, None, None, "bugs.md", "library"]),
            add_details=(pick([f"path: src/m{self.chance.randrange(4)}.py", "tag: t", "path: a"]),),
        )

    def write(self):
        with suppress(PmemError):  # an id may be doubled or unreadable
            write(self.layer, [self.draft() for _ in range(self.chance.choice([1, 12]))])

    def forget(self):
        forget(self.layer, Selection(query=f"e{self.chance.randrange(70)}"), apply=True)

    def edit_in_place(self):
        """With the size and the modification time as they were."""
        file = self.chance.choice(self.files())
        before = file.stat()
        file.write_bytes(file.read_bytes().replace(b"cache", b"retry").replace(b"token", b"queue"))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    def type_a_file(self):
        texts = [entry("e1", "pool"), entry("two") + entry("more", "retry"), "- [id=x] cut"]
        texts += [b"\xff", entry("leak", fake_token()), "# Only prose\n"]
        self.repo.put(f".ai/library/typed/{self.chance.randrange(4)}.md", self.chance.choice(texts))

    def rename(self):
        file = self.chance.choice(self.files())
        file.rename(file.with_name(f"renamed-{self.chance.randrange(9)}.md"))

    def commit(self):
        self.repo.commit()

    def check_out(self):
        self.repo.commit()
        commits = self.repo.git("rev-list", "HEAD").stdout.split()[:-1]
        self.repo.git("checkout", "--quiet", self.chance.choice(commits))

    def damage(self):
        for file in sorted(self.cache.glob("*/*/cache.db")):
            content = bytearray(file.read_bytes())
            content[self.chance.randrange(len(content))] ^= 1
            file.unlink()
            cut = content[: self.chance.randrange(1, len(content) + 1)]
            file.write_bytes(self.chance.choice([content, cut]))
            if self.chance.random() < 0.5:
                break


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_whatever_happens_the_answers_are_those_with_no_index(library, tmp_path, monkeypatch, seed):
    monkeypatch.setattr("git_pmem.store.index._BATCH_FILES", 25)
    player = Player(library, tmp_path / "cache", seed)
    write(player.layer, [player.draft()._replace(file=None) for _ in range(60)])
    library.commit()
    moves = "write write forget edit_in_place type_a_file rename commit check_out damage".split()
    was_indexed = 0
    for move in player.chance.choices(moves, k=20):
        getattr(player, move)()
        if player.chance.random() < 0.6:
            settle()
        monkeypatch.setenv("XDG_CACHE_HOME", str(player.cache))
        with_index = answers(Workspace(library.path))
        was_indexed += bool(Snapshot(player.layer).index.saved)
        monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
        assert not Snapshot(player.layer).index.saved
        assert with_index == answers(Workspace(library.path)), move
    assert was_indexed > 10


@pytest.fixture
def indexed(library):
    library.write_all({"id": f"e{n}", "conclusion": f"Fact {n}"} for n in range(30))
    settle()
    library.pmem("summary")
    return library


def test_an_indexed_file_is_opened_only_when_it_is_wanted(indexed):
    snapshot = Snapshot(Workspace(indexed.path).project)
    assert len(summary([snapshot]).included) == 30
    assert snapshot.catalogue.require("e7").entry.conclusion == "Fact 7"
    assert [name for name in snapshot.texts if name.startswith("library/")] == ["library/e7.md"]


def test_the_index_is_outside_the_working_tree_and_can_go(indexed, home):
    before = indexed.pmem("summary").stdout
    assert len(list(home.path.glob(".cache/git-pmem/*/cache.db"))) == 1
    assert not list(indexed.path.rglob("cache.db"))
    shutil.rmtree(home.path / ".cache")
    assert indexed.pmem("summary").stdout == before


def test_a_file_that_may_still_change_unnoticed_is_not_indexed(library, monkeypatch):
    library.write_all({"id": f"e{n}", "conclusion": "Text"} for n in range(30))
    monkeypatch.setattr(stamps, "_TICK_NS", 3600 * 10**9)
    monkeypatch.setattr(stamps, "_COARSE_TICK_NS", 3600 * 10**9)
    index = Snapshot(Workspace(library.path).project).index
    assert (index.saved, len(index.unindexed)) == ([], 30)


def test_a_hook_with_no_time_to_index_tells_the_core_and_goes_on_later(library, monkeypatch):
    library.pmem("write", "utc", "Store times in UTC", "--kind", "constraint", "--in", "decisions")
    for number in range(10, 100):
        library.put(f".ai/library/e{number}.md", entry(f"e{number}", f"Fact {number}"))
    library.put(".ai/library/z.md", entry("z", "Never retry", kind="constraint"))
    settle()
    monkeypatch.setattr("git_pmem.store.index._BATCH_FILES", 35)
    monkeypatch.setattr("git_pmem.agents.main._TIME_FOR_CHECKS", 0)

    first, _, third = (Agent(library, name).send("SessionStart") for name in "abc")
    assert "Store times in UTC" in first
    assert "not indexed yet" in first
    assert "Never retry" not in first
    assert "Never retry" in third
    assert "not indexed yet" not in third
