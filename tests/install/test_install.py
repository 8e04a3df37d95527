import shutil
import textwrap

import pytest

from tests.support import ROOT, Folder, entry

BAD = entry("a", status="open")


@pytest.mark.parametrize(
    "script",
    [
        '#!/bin/sh\necho "ran $(basename "$0")"\ntest ! -e veto\n',
        '#!/usr/bin/env python\nimport os\nprint("ran pre-commit")\nexit(os.path.exists("veto"))\n',
    ],
)
def test_an_existing_hook_still_runs_and_comes_back(repo, script):
    repo.put(".git/hooks/pre-commit", script, 0o755)
    repo.pmem("install")
    assert repo.json("install")["changes"] == []
    assert repo.commit().output.count("ran pre-commit\n") == 1
    repo.put("veto", "")
    repo.commit(status=1)
    (repo.path / "veto").unlink()
    repo.put(".ai/memory.md", BAD)
    repo.commit(status=1)

    repo.pmem("uninstall")
    assert repo.get(".git/hooks/pre-commit") == script
    assert not repo.has(".git/hooks/pre-merge-commit")
    repo.commit()


@pytest.mark.parametrize("hooks_path", [None, "my hooks", "~/hooks"])
def test_installing_from_a_linked_worktree_guards_every_checkout(repo, tmp_path, hooks_path):
    repo.commit()
    if hooks_path:
        repo.git("config", "core.hooksPath", hooks_path)
    repo.git("worktree", "add", tmp_path / "linked")
    linked = Folder(tmp_path / "linked")
    (linked / "sub").pmem("install")
    for checkout in (repo, linked):
        checkout.put(".ai/memory.md", BAD)
        assert "near-miss" in checkout.commit(status=1).output


def test_where_the_framework_owns_the_hooks_it_gives_lines_that_work(repo):
    repo.put(".pre-commit-config.yaml", "repos: []\n")
    repo.run("pre-commit", "install")
    hook = repo.get(".git/hooks/pre-commit")
    lines = repo.json("install")["to_do"][0].partition("\n\n")[2]
    assert repo.get(".git/hooks/pre-commit") == hook
    repo.put(".pre-commit-config.yaml", "repos:\n" + textwrap.indent(lines, "  "))
    assert repo.json("install")["to_do"] == []
    repo.put(".ai/memory.md", BAD)
    assert "near-miss" in repo.commit(status=1).output


def test_lines_added_to_our_hook_run_and_are_kept(repo):
    repo.pmem("install")
    edited = repo.get(".git/hooks/pre-commit") + "echo linted\n"
    repo.put(".git/hooks/pre-commit", edited)
    repo.pmem("install")
    repo.pmem("uninstall", status=1)
    assert repo.get(".git/hooks/pre-commit") == edited
    assert "linted" in repo.commit().output


def test_an_installed_hook_finds_us_without_the_shell_s_path(repo, without_pmem):
    repo.pmem("install")
    repo.put(".ai/memory.md", BAD)
    assert "near-miss" in repo.commit(status=1, env=without_pmem).output


def test_a_copied_hook_works_and_only_warns_where_we_are_missing(repo, without_pmem):
    shutil.copy(ROOT / "hooks/pre-commit", repo.path / ".git/hooks")
    repo.put(".ai/memory.md", BAD)
    repo.commit(status=1)
    assert "not checked" in repo.commit(env=without_pmem).output
