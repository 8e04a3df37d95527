"""What a commit is judged on, under our plain hooks and under the pre-commit framework."""

import re

import pytest

from tests.support import ROOT, entry, filler

GOOD, BAD = entry("a"), entry("a", status="open")


def readme_snippet():
    return re.search(
        r"```yaml\n(default_install.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S
    )[1]


@pytest.fixture(params=["plain", pytest.param("framework", marks=pytest.mark.slow)])
def guarded(request, repo):
    if request.param == "plain":
        repo.pmem("install")
    else:
        repo.put(".pre-commit-config.yaml", readme_snippet())
        repo.run("pre-commit", "install")
    repo.commit("A first commit, with no memory")
    assert not repo.has(".ai")
    repo.put(".ai/memory.md", GOOD)
    repo.commit()
    return repo


def test_a_block_says_by_how_much_where_and_what_to_run(guarded):
    guarded.put(".ai/tasks.md", filler(24_310 - len(GOOD), status="done"))
    output = guarded.commit(status=1).output
    assert "310 over the ceiling" in output
    assert ".ai/tasks.md:1" in output
    assert "git pmem forget --status done --apply" in output


@pytest.mark.parametrize("how", ["--all", ".ai/memory.md"])
def test_unstaged_content_that_is_being_committed_counts(guarded, how):
    guarded.put(".ai/memory.md", BAD)
    assert "near-miss" in guarded.git("commit", "-m", "Bad", how, status=1).output


@pytest.mark.parametrize(("staged", "on_disk", "status"), [(BAD, GOOD, 1), (entry("b"), BAD, 0)])
def test_the_index_is_judged_and_not_the_disk(guarded, staged, on_disk, status):
    guarded.put(".ai/memory.md", staged)
    guarded.git("add", ".ai")
    guarded.put(".ai/memory.md", on_disk)
    guarded.put(".ai/tasks.md", filler(30_000))
    guarded.git("commit", "-m", "Change", status=status)


def test_a_commit_that_leaves_the_memory_alone_is_never_blocked(guarded):
    guarded.put(".ai/tasks.md", filler(30_000))
    guarded.git("add", ".ai")
    guarded.git("commit", "--no-verify", "-m", "Too much")
    guarded.put("code.py", "pass\n")
    guarded.put(".ai/notes.md", "Not ours\n")
    guarded.commit()


def test_vanishing_active_entries_are_named(guarded):
    guarded.put(".ai/memory.md", "".join(entry(f"e{n}") for n in range(20)))
    guarded.commit()
    guarded.put(".ai/memory.md", entry("e0") + entry("e1") + "\n[rest unchanged]\n")
    assert "removes 18 active entries: e2, e3" in guarded.commit().output


def test_two_branches_that_overflow_together_do_not_merge(guarded):
    guarded.git("switch", "-c", "side")
    guarded.put(".ai/tasks.md", filler(13_000, "side"))
    guarded.commit()
    guarded.git("switch", "main")
    guarded.put(".ai/bugs.md", filler(13_000, "main"))
    guarded.commit()
    assert "over the ceiling" in guarded.git("merge", "side", status=1).output


@pytest.mark.slow
def test_the_published_hooks_work_from_a_git_url(repo, source_clone, pip_environment):
    hooks = "  hooks: [{id: pmem-fmt}, {id: pmem-check}]\n"
    source = f"repos:\n- repo: {source_clone.path.as_uri()}\n  rev: {source_clone.head()}\n"
    repo.put(".pre-commit-config.yaml", source + hooks)
    repo.put(".ai/memory.md", GOOD.replace("- ", "* ", 1))
    repo.run("pre-commit", "install", "--install-hooks", env=pip_environment)
    assert "modified" in repo.commit(status=1).output
    assert repo.get(".ai/memory.md") == GOOD
    repo.commit()

    repo.put(".ai/memory.md", BAD)
    assert "near-miss" in repo.run("pre-commit", "run", "--all-files", status=1).output
    repo.git("commit", "--no-verify", "-am", "Bad")
    repo.run("pre-commit", "run", "--all-files", status=1)
    repo.put(".ai/memory.md", GOOD)
    repo.commit()
    repo.run("pre-commit", "run", "--from-ref", "HEAD~2", "--to-ref", "HEAD~1", status=1)
