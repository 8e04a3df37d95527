"""`git pmem init` as the whole set-up."""

import os
import subprocess

import pytest

from tests.support import ROOT, Folder, entry, posix_only

BAD = entry("a", status="open")


def clone_of(repo):
    repo.git("clone", "--quiet", ".", "../clone")
    return Folder(repo.path.parent / "clone")


def is_untouched(repo):
    return not repo.git("status", "--porcelain").stdout and not repo.has(".git/hooks/pre-commit")


def test_one_command_sets_up_the_memory_git_and_a_host(repo):
    said = repo.pmem("init", "claude").stdout
    assert said.endswith("next: commit .ai, .claude/settings.json, .mcp.json\n")
    assert repo.git("ls-files").stdout == ""
    repo.pmem("doctor")
    repo.pmem("write", "a", "Text")
    assert repo.places() == {"a": "library/a.md"}
    before = repo.contents()
    assert repo.pmem("init", "claude").stdout.count("already set up") == 3
    assert repo.contents() == before
    repo.put(".ai/memory.md", BAD)
    repo.commit(status=1)


@pytest.mark.parametrize("lacks_files", [False, True])
def test_in_a_clone_it_guards_commits_and_changes_no_file(repo, lacks_files):
    repo.put(".ai/memory.md", entry("old"))
    repo.put(".ai/.gitattributes", "*.png binary\n")
    if not lacks_files:
        repo.pmem("init", "claude")
    repo.commit()
    clone = clone_of(repo)
    said = clone.pmem("init").stdout
    assert clone.git("status", "--porcelain").stdout == ""
    assert ("`git pmem install` adds them" in said) == lacks_files
    assert clone.git("config", "merge.pmem.driver").stdout
    clone.put(".ai/memory.md", BAD)
    clone.commit(status=1)


@pytest.mark.parametrize("text", [BAD, "<<<<<<< ours\n", entry("a") * 900], ids=range(3))
def test_a_faulty_memory_does_not_keep_a_clone_from_its_hooks(repo, text):
    repo.put(".ai/memory.md", text)
    repo.commit()
    assert "installed the commit check" in repo.pmem("init").stdout


def test_a_memory_that_cannot_be_read_is_not_called_set_up(repo):
    repo.put(".ai/memory.md", b"\xff\xfe\0")
    repo.commit()
    assert "save the file as UTF-8" in repo.pmem("init", status=1).stderr


def test_a_committed_hook_of_ours_is_not_renewed_in_a_clone(repo):
    repo.pmem("init", "--no-install")
    older = (ROOT / "hooks/pre-commit").read_text().replace(" || does_not_start", "")
    repo.put("hooks/pre-commit", older, 0o755)
    repo.commit()
    repo.git("config", "core.hooksPath", "hooks")
    assert "`git pmem install` renews it" in repo.pmem("init").stdout
    assert repo.get("hooks/pre-commit") == older


def test_an_existing_memory_keeps_its_form_until_asked(repo):
    repo.pmem("init", "--no-library")
    repo.pmem("init", "claude")
    repo.pmem("write", "a", "Text")
    repo.commit()
    repo.pmem("init", "--library")
    assert "keeps it" in repo.pmem("init", "--no-library").stderr
    repo.pmem("write", "b", "Text")
    assert repo.places() == {"a": "memory.md", "b": "library/b.md"}


@pytest.mark.parametrize("option", ["--no-install", "--private", "--global"])
def test_some_options_make_only_files(repo, option):
    assert "with the library" in repo.pmem("init", option).stdout
    assert not repo.has(".git/hooks/pre-commit")
    assert repo.has(".ai") == (option == "--no-install")


@pytest.mark.parametrize(
    "words", ["claude clod", "claude --no-install", "claude --global", "--library --no-library"]
)
def test_bad_usage_changes_nothing(repo, words):
    assert "hint:" in repo.pmem("init", *words.split(), status=2).stderr
    assert is_untouched(repo)


def test_settings_that_cannot_be_edited_stop_it_before_any_change(repo):
    repo.put(".mcp.json", "{broken")
    repo.commit()
    assert ".mcp.json" in repo.pmem("init", "claude", status=1).stderr
    assert is_untouched(repo)


def test_outside_a_repository_it_makes_the_files_and_says_what_is_missing(tmp_path):
    folder = Folder(tmp_path / "plain")
    assert "run `git init`" in folder.pmem("init").stdout.splitlines()[-1]
    folder.git("init")
    assert "installed the commit check" in folder.pmem("init").stdout


def test_it_does_not_claim_a_check_that_a_hook_manager_must_run(repo):
    repo.put(".husky/_/h", "")
    repo.git("config", "core.hooksPath", ".husky/_")
    said = repo.pmem("init").stdout
    assert "commits are not checked yet" in said
    assert "git pmem check --hook" in said


@posix_only
def test_it_offers_the_hosts_that_it_finds_only_at_a_terminal(repo, without_pmem, tmp_path):
    programs = Folder(tmp_path / "programs")
    for name in ("claude", "codex"):
        programs.put(name, "#!/bin/sh\n", 0o755)
    env = {"PATH": f"{programs.path}:{without_pmem['PATH']}"}
    program = repo.run("sh", "-c", "command -v git-pmem").stdout.strip()
    assert "Found" not in repo.run(program, "init", env=env, stdin="y\ny\n").output

    ours, theirs = os.openpty()
    os.write(ours, b"n\ny\n")
    streams = {"stdin": theirs, "stdout": theirs, "timeout": 60}
    subprocess.run([program, "init"], cwd=repo.path, env=os.environ | env, check=True, **streams)
    os.close(theirs)
    os.close(ours)
    assert (repo.has(".claude"), repo.has(".codex")) == (False, True)
