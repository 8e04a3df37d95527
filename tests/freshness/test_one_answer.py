"""Recall, the summary, `stale` and the review queue agree, whatever the cache holds."""

import random
import shutil

import pytest

from tests.support import Folder, new_repository
from tests.web.client import serving_in_process, whole

CODE = "".join(f"line {number}\n" for number in range(1, 21)) + "def drain_pool(): ...\n"
TEXT, PROOF = "The flux capacitor overheats", "verified: by test"


class Project:
    def __init__(self, repo):
        self.repo = repo

    def write(self, conclusion, *details, name="a"):
        self.repo.pmem("write", name, conclusion, *(f"--add-detail={each}" for each in details))

    def confirm(self):
        self.repo.pmem("correct", "a", "confirmed", "--reason", "seen")

    def links(self):
        details = self.repo.json("read", "a")[0]["details"]
        return [detail for detail in details if not detail.startswith(("verified", "digest"))]

    def recalled(self, path=None):
        return self.repo.pmem("recall", *(["--path", path] if path else [TEXT])).stdout

    def start(self):
        return self.repo.pmem("summary", "--brief").stdout

    def listed(self):
        return {row["state"] for row in self.repo.json("stale") if row["needs_review"]}

    def queued(self):
        with serving_in_process(self.repo) as address:
            return whole(address, "review?show=stale").count('<article class="card item"')

    def answers(self):
        """All that is known of each entry: its rows, and its marks where it is told."""
        recalled = [self.repo.pmem("recall", f"e{number} drain_pool").stdout for number in range(4)]
        return self.repo.json("stale", "--all"), self.repo.pmem("summary").stdout, recalled


@pytest.fixture
def project(library):
    library.put("src/a.py", CODE)
    library.put("src/b.py", "other = 1\n")
    library.put("docs/api.md", "Call open_gate first.\n")
    return Project(library)


# The entry's details and the end of its conclusion; what happens; what recall then says; what
# `stale` lists; and whether the start text has it.
SITUATIONS = {
    "nothing": ([PROOF, "path: src/a.py:5-7"], "", "echo x >> src/b.py", "verified]", set(), True),
    "lines move": (
        [PROOF, "path: src/a.py:5-7"],
        "",
        "sed -i 1d src/a.py",
        "verified]",
        set(),
        True,
    ),
    "lines change": (
        [PROOF, "path: src/a.py:5-7"],
        "",
        "sed -i 6d src/a.py",
        "stale:",
        {"changed"},
        True,
    ),
    "blank line": ([PROOF, "path: src/a.py"], "", "echo >> src/a.py", "[fact] a", set(), True),
    "folder changes": ([PROOF, "path: src"], "", "echo >> src/a.py", "verified]", set(), True),
    "reworded": ([PROOF], "", "sed -i s/heats/heats,/ .ai/library/a.md", "[fact] a", set(), True),
    "renamed": (
        ["path: src/a.py"],
        "",
        "git mv src/a.py src/c.py",
        "is now src/c.py",
        {"moved"},
        True,
    ),
    "deleted": (["path: src/a.py"], "", "git rm -q src/a.py", "stale:", {"missing"}, False),
    "one of two": (
        ["path: src/a.py", "path: src/b.py"],
        "",
        "rm src/a.py",
        "stale:",
        {"missing"},
        True,
    ),
    "glob": (["path: **/a.py"], "", "rm src/a.py", "stale:", {"missing"}, False),
    "named": ([], " in drain_pool of src/a.py", "git rm -q src/a.py", "stale:", {"gone"}, False),
    "one name": ([], " in drain_pool of a.py", "sed -i /def/d src/a.py", "stale:", {"gone"}, True),
    "ignored": (
        ["path: src/local.json"],
        "",
        "echo '*.json' > .gitignore",
        "unchecked",
        set(),
        True,
    ),
    "never there": ([], " with other_flag", "rm src/a.py", "[fact] a", set(), True),
    "document": (["symbol: open_gate", "path: docs/api.md"], "", "true", "[fact] a", set(), True),
    "ban": (
        ["forbid: drain_pool", "path: src/a.py"],
        "",
        "rm src/a.py",
        "stale:",
        {"missing"},
        True,
    ),
}


@pytest.mark.parametrize("name", SITUATIONS)
def test_every_consumer_gives_the_same_answer(project, name):
    details, ending, command, said, listed, is_at_start = SITUATIONS[name]
    project.write(TEXT + ending, *details)
    project.repo.commit()
    project.repo.run("sh", "-c", command)
    for _ in ("before the commit", "after it"):
        recalled, start = project.recalled(), project.start()
        assert said in recalled
        assert ("stale:" in recalled) == (said == "stale:")
        assert ("verified]" in start) == ("verified]" in recalled)
        assert (project.listed(), TEXT in start) == (listed, is_at_start)
        assert project.queued() == len(listed)
        project.repo.commit()


def test_an_entry_comes_with_the_new_path_of_its_file(project):
    project.write(TEXT, "path: src/a.py")
    project.repo.commit()
    assert project.recalled("lib/c.py") == ""
    (project.repo.path / "lib").mkdir()
    project.repo.git("mv", "src/a.py", "lib/c.py")
    assert TEXT in project.recalled("lib/c.py")


def test_with_all_its_code_gone_an_entry_gets_one_line(project):
    project.write(TEXT, "path: src/a.py", "cause: DETAIL")
    project.repo.commit()
    project.repo.git("rm", "src/a.py")
    assert (TEXT in project.recalled(), "DETAIL" in project.recalled()) == (True, False)


@pytest.mark.parametrize(
    ("details", "command", "links"),
    [
        (
            ["path: src/a.py:5-7"],
            "sed -i -e 1d -e 's/line 6/six/' src/a.py",
            ["path: src/a.py:4-6"],
        ),
        (["path: src/a.py:6"], "sed -i 's/line 6/six/' src/a.py", ["path: src/a.py:6"]),
        (["path: src/a.py:5-7"], "sed -i 5,7d src/a.py", ["path: src/a.py"]),
        (["path: src/a.py:6"], "sed -i 6d src/a.py", ["path: src/a.py"]),
        (["path: src/a.py:6"], "git mv src/a.py c.py", ["path: c.py:6"]),
        (["path: src/a.py", "symbol: drain_pool"], "rm src/a.py", []),
        (["path: src", "path: !src/b.py"], "rm -r src", []),
        (["forbid: x(", "path: src/a.py"], "rm src/a.py", ["forbid: x(", "path: src/a.py"]),
        (
            ["forbid: x(", "path: src/a.py", "path: docs"],
            "rm src/a.py",
            ["forbid: x(", "path: src/a.py", "path: docs"],
        ),
    ],
)
def test_confirming_mends_the_links(project, details, command, links):
    project.write(TEXT, *details)
    project.repo.commit()
    project.repo.run("sh", "-c", command)
    project.confirm()
    assert project.links() == links


def test_following_a_rename_does_not_vouch_for_changed_lines(project):
    project.repo.commit()
    project.write(TEXT, "path: src/a.py:5-7")
    project.repo.git("mv", "src/a.py", "c.py")
    project.repo.put("c.py", CODE.replace("line 6", "six"))
    project.repo.pmem("stale", "--apply")
    assert (project.links(), project.listed()) == (["path: c.py:5-7"], {"changed"})


def test_a_submodule_that_is_not_checked_out_is_unchecked(project, tmp_path):
    inner = new_repository(tmp_path / "inner")
    inner.put("m.py", "def inner_call(): ...\n")
    inner.commit()
    project.repo.git("submodule", "add", inner.path, "lib")
    project.write(TEXT, PROOF, "path: lib/m.py:1", "symbol: inner_call")
    project.repo.commit()
    assert "verified]" in project.recalled()
    project.repo.git("clone", project.repo.path, tmp_path / "clone")
    clone = Project(Folder(tmp_path / "clone"))
    assert ("[unchecked" in clone.recalled(), clone.listed()) == (True, set())


@pytest.mark.parametrize("seed", range(3))
def test_the_cache_changes_no_answer(project, home, seed):
    chance, repo = random.Random(seed), project.repo
    repo.commit()
    repo.git("branch", "other")

    def some_file():
        return chance.choice(sorted(path.name for path in (repo.path / "src").iterdir()))

    def cite():
        file, name = f"src/{some_file()}", f"e{chance.randrange(4)}"
        link = chance.choice([f"path: {file}", f"path: {file}:3-4", "symbol: drain_pool", PROOF])
        project.write(f"Mind drain_pool in {file}", link, name=name)

    def edit():
        repo.put(f"src/{some_file()}", chance.choice([CODE, "new\n" + CODE, CODE[:40], "x = 1\n"]))

    def rename():
        repo.git("add", "src")
        repo.git("mv", f"src/{some_file()}", f"src/n{chance.randrange(10**6)}.py")

    def switch():
        repo.commit()
        repo.git(
            "switch",
            "-" if repo.git("rev-parse", "@{-1}", status=None).returncode == 0 else "other",
        )

    for _ in range(20):
        chance.choice([cite, cite, edit, edit, rename, repo.commit, repo.commit, switch])()
        warm = project.answers()
        with_cache = home.path / ".cache"
        kept = shutil.move(with_cache, home.path / "kept") if with_cache.exists() else None
        assert project.answers() == warm
        if kept:
            shutil.rmtree(with_cache, ignore_errors=True)
            shutil.move(kept, with_cache)


def test_stale_lists_and_mends_private_entries_too(project):
    repo = project.repo
    repo.commit()
    repo.pmem("write", "mine", TEXT, "--private", "--path", "src/a.py", "--path", "src/b.py")
    repo.run("sh", "-c", "git mv src/a.py c.py && rm src/b.py")
    rows = [(row["layer"], row["id"], row["state"]) for row in repo.json("stale", "--apply")]
    assert rows == [("private", "mine", "moved"), ("private", "mine", "missing")]
    assert repo.json("read", "mine", "--private")[0]["details"][0] == "path: c.py"
