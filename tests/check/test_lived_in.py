"""Pull requests, rebases and cherry-picks on a memory with a past."""

import pytest

from tests.support import ROOT, entry, filler, posix_only

DETAILS = ("the nightly import opens one connection for each worker", "seen in the month end run")


def commit(repo, files):
    for name, text in files.items():
        if text is None:
            (repo.path / ".ai" / name).unlink()
        else:
            repo.put(f".ai/{name}", text)
    repo.git("add", "--all")
    repo.git("commit", "--no-verify", "--allow-empty", "-m", "Change")


def diverge(repo, base, on_main, on_side):
    commit(repo, base)
    repo.git("branch", "side")
    commit(repo, on_main)
    repo.git("switch", "side")
    commit(repo, on_side)


def tied(name, text="Text"):
    return entry(name, text, f"path: gone/{name}.py")


def alike(name, *more):
    return entry(name, "Pool dry", *DETAILS, *more)


def test_old_findings_stay_old_when_they_shift_or_move(library):
    miss = "\n- [id=miss] no date\n"
    base = {"bugs.md": tied("a") + tied("b") + miss, "tasks.md": entry("d") + entry("d")}
    side = {
        "bugs.md": "# Bugs\n\n" + tied("c", "Quite another thing") + tied("a", "Reworded") + miss,
        "library/b.md": tied("b"),
        "tasks.md": "\n" + base["tasks.md"],
    }
    diverge(library, base, {}, side)
    report = library.json("check", "--base", "main", "--new")
    [finding] = report["findings"]
    assert "'c'" in finding["message"]
    assert report["old"] == {"error": 2, "warning": 2, "notice": 0}
    said = library.pmem("check", "--base", "main", "--new", "--strict", status=1).stdout
    assert "the base has them too: 2 errors, 2 warnings" in said


@pytest.mark.parametrize(("chars", "rules"), [(25_100, ["over-ceiling"]), (24_900, [])])
def test_an_excess_is_new_only_where_it_grows(repo, chars, rules):
    diverge(repo, {"memory.md": filler(25_000)}, {}, {"memory.md": filler(chars)})
    assert repo.rules("--base", "main", "--new") == rules


@pytest.mark.parametrize(
    "line", ["check --new", "check --json --format github", "diff --json --format markdown"]
)
def test_flags_that_contradict_each_other(repo, line):
    repo.pmem(*line.split(), status=2)


def test_a_guessed_rename_that_conflicts_is_foreseen_and_the_hint_avoids_it(library):
    sides = ({"library/a.md": None, f"library/{name}.md": alike(name)} for name in "bc")
    diverge(library, {"library/a.md": alike("a")}, *sides)
    library.git("config", "--global", "merge.renames", "false")
    assert library.rules("--base", "main").count("rename-conflict") == 1
    library.git("config", "--global", "--unset", "merge.renames")
    library.git("merge", "main", status=1)
    library.git("merge", "--abort")
    library.git("merge", "-s", "resolve", "main")
    assert library.ids() == ["b", "c"]


def test_a_clean_merge_that_mixes_entries_is_foreseen(library):
    rewritten = entry("a", "Wholly other words")
    main = {"library/a.md": None, "library/x/moved.md": rewritten, "library/b.md": alike("b")}
    side = {"library/a.md": alike("a", "only of a")}
    diverge(library, {"library/a.md": alike("a")}, main, side)
    assert "rename-conflict" in library.rules("--base", "main")
    library.git("merge", "main")
    assert "only of a" in library.get(".ai/library/b.md")


def test_a_rename_that_git_follows_is_no_finding(library):
    main = {"library/a.md": None, "library/x/a.md": alike("a")}
    diverge(library, {"library/a.md": alike("a")}, main, {"library/a.md": alike("a", "More")})
    assert library.rules("--base", "main") == []


@pytest.mark.parametrize(
    ("command", "end", "side_moves"),
    [
        ("rebase main", "library/a.md", False),
        ("rebase main", "library/a.md", True),
        ("rebase --apply main", "tasks.md", True),
        ("cherry-pick main", "library/a.md", False),
        ("merge main", "tasks.md", False),
    ],
)
def test_a_forgotten_entry_does_not_come_back_in_silence(library, command, end, side_moves):
    library.pmem("install")
    forget = {"bugs.md": entry("z")}
    move = {**forget, end: entry("a")}
    sides = (forget, move) if side_moves else (move, forget)
    diverge(library, {"bugs.md": entry("a") + entry("z")}, *sides)
    # Newer versions of git run no hook after a rebase that keeps no commit.
    library.put("other.txt", "Other work\n")
    library.commit()
    assert library.git(*command.split()).output.count("[moved-and-changed]") == 1


def test_a_commit_says_that_it_leaves_out_the_config(repo):
    repo.pmem("init", "--no-library", "--no-install")
    repo.pmem("install")
    repo.commit()
    repo.pmem("init", "--library", "--no-install")
    repo.put(".ai/library/a.md", entry("a"))
    repo.git("add", ".ai/library")
    assert repo.rules("--staged") == ["unread-library"]
    assert "git add --force .ai/config" in repo.git("commit", "-m", "Add").output


@posix_only
def test_the_action_keeps_within_github_s_limits(library, tmp_path):
    files = {f"library/e{n}.md": entry(f"e{n}", "Text", "é" * 3_000) for n in range(210)}
    changed = {name: text.replace("é", "è") for name, text in files.items()}
    changed["bugs.md"] = "".join(tied(f"t{n}") for n in range(13))
    diverge(library, {**files, "tasks.md": tied("old")}, {}, changed)
    library.git("update-ref", "refs/remotes/origin/main", "main")
    summary = tmp_path / "summary.md"
    env = {"GITHUB_STEP_SUMMARY": str(summary), "BASE": "main", "STRICT": "true", "NEW": "true"}
    said = library.run("bash", ROOT / "scripts/action.sh", env=env, status=1).stdout
    assert (said.count("::warning "), said.count("\nwarning: .ai/bugs.md:")) == (10, 3)
    assert "(.ai/bugs.md:1)" in said
    assert "0 errors, 1 warning." in said
    assert summary.stat().st_size < 2**20
    assert "cut off" in summary.read_text(encoding="utf-8")
