import os

import pytest

from tests.support import entry

A, B = entry("a", "Alpha", "one", "two", "path: a.py"), entry("b", "Beta")
BASE = "# Title\n\n" + A + B
LATER = "2026-02-01"


def diverge(repo, ours, theirs, base=BASE):
    repo.pmem("init", "--no-library", "--no-install")
    repo.put(".ai/memory.md", base)
    repo.commit()
    for command, text in ((["-c", "side"], theirs), (["main"], ours)):
        repo.git("switch", *command)
        repo.put(".ai/memory.md", text)
        repo.commit()
    repo.pmem("install")


CLEAN = {
    "both append": (BASE + entry("d"), BASE + entry("c"), BASE + entry("c") + entry("d")),
    "neighbours": (
        BASE.replace("a.py", "z.py"),
        BASE.replace("Beta", "Other"),
        BASE.replace("a.py", "z.py").replace("Beta", "Other"),
    ),
    "status and conclusion": (
        BASE.replace(B, entry("b", "Beta", status="done", date=LATER)),
        BASE.replace(B, entry("b", "Other", date="2026-01-20")),
        BASE.replace(B, entry("b", "Other", status="done", date=LATER)),
    ),
    "both add details": (BASE + "  - y\n", BASE + "  - x\n", BASE + "  - x\n  - y\n"),
    "coarsening and an edit": (
        BASE.replace(A, entry("a", "Alpha", "path: a.py")),
        BASE.replace(A, entry("a", "New", "one", "two", "path: a.py", "three", date=LATER)),
        BASE.replace(A, entry("a", "New", "path: a.py", "three", date=LATER)),
    ),
    "coarsening and a removal": (
        BASE.replace("  - one\n", ""),
        BASE.replace(A, ""),
        BASE.replace(A, ""),
    ),
    "a removal stays": (BASE.replace(B, ""), BASE + entry("c"), BASE.replace(B, entry("c"))),
    "the same on two days": (
        BASE + entry("c"),
        BASE + entry("c", date=LATER),
        BASE + entry("c", date=LATER),
    ),
    "a new section and a new entry": (
        BASE + "\n## More\n\n" + entry("c"),
        BASE + entry("z"),
        BASE + entry("z") + "\n## More\n\n" + entry("c"),
    ),
    "new line endings": (
        "\ufeff" + BASE.replace("\n", "\r\n"),
        BASE + entry("c"),
        "\ufeff" + (BASE + entry("c")).replace("\n", "\r\n"),
    ),
}


@pytest.mark.parametrize("case", CLEAN)
def test_clean_in_both_directions_and_under_rebase_and_cherry_pick(repo, case):
    ours, theirs, expected = CLEAN[case]
    repo.put(".git/info/attributes", "*.md !eol\n")  # as format 1 left line endings
    diverge(repo, ours, theirs)
    for start, other in (("main", "side"), ("side", "main")):
        for operation in ("merge", "rebase", "cherry-pick"):
            repo.git("switch", "--detach", start)
            if repo.git(operation, other, status=None).returncode:
                repo.git("cherry-pick", "--skip")  # where nothing is left to pick
                assert repo.git("diff", start).stdout == ""
            assert repo.get(".ai/memory.md") == expected


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        (B, entry("b", "Ours"), entry("b", "Theirs")),
        (B + "  - 30s\n", B + "  - 60s\n", B + "  - 10s\n"),
        (B, "", entry("b", "Theirs")),
        (B, entry("b", "Beta", "more"), ""),
        ("", entry("b", "Ours"), entry("b", "Theirs")),
    ],
)
def test_a_conflict_surrounds_that_entry_alone(repo, base, ours, theirs):
    diverge(repo, A + ours + entry("y"), A + theirs + entry("z"), A + base)
    repo.git("merge", "side", status=1)
    marked = f"<<<<<<< ours\n{ours}=======\n{theirs}>>>>>>> theirs\n"
    assert repo.get(".ai/memory.md") == A + marked + entry("y") + entry("z")
    assert repo.json("summary")["included"] == ["a", "y", "z"]


def test_taking_our_whole_file_names_what_it_drops(repo):
    diverge(repo, A + entry("b", "Ours"), A + entry("b", "Theirs") + entry("keep"), A + B)
    repo.git("merge", "side", status=1)
    repo.git("checkout", "--ours", ".ai/memory.md")
    assert "removes 1 active entry: keep" in repo.commit().output


def test_prose_conflicts_as_text_and_entries_stay_outside(repo):
    diverge(repo, BASE + "\nOurs.\n\n" + entry("y"), BASE + "\nTheirs.\n\n" + entry("z"))
    repo.git("merge", "side", status=1)
    assert "Ours.\n\n=======\n\nTheirs." in repo.get(".ai/memory.md")
    assert repo.ids() == ["a", "b", "y", "z"]


@pytest.mark.parametrize("program", [None, "exit 1", "exit 0", "kill -9 $$"])
def test_git_s_text_merge_takes_over_from_a_missing_or_broken_driver(repo, without_pmem, program):
    diverge(repo, BASE.replace("Title", "Ours") + entry("y"), BASE + entry("z"))
    repo.git("config", "--remove-section", "alias")  # which would find the program
    if program:
        folder = without_pmem["PATH"].split(os.pathsep)[0]
        repo.put(f"{folder}/git-pmem", f"#!/bin/sh\n{program}\n", 0o755)
    repo.git("merge", "side", status=1, env=without_pmem)
    marked = f"<<<<<<< ours\n{entry('y')}=======\n{entry('z')}>>>>>>> theirs\n"
    assert repo.get(".ai/memory.md") == BASE.replace("Title", "Ours") + marked


def test_uninstall_leaves_an_ordinary_merge(repo):
    config = repo.get(".git/config")
    diverge(repo, BASE.replace("Title", "Ours"), BASE + entry("z"))
    repo.pmem("uninstall")
    assert repo.get(".git/config") == config
    repo.git("merge", "side")
