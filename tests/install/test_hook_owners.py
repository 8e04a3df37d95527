"""Hooks that belong to a hook manager, to the project or to several repositories."""

import json

import pytest

from tests.node_tools import require
from tests.support import ROOT, entry, new_repository

pytestmark = pytest.mark.slow

BAD = entry("a", status="open")
THEIRS = "#!/bin/sh\necho theirs ran\nexit 0\n"


def lines_to_add(repo):
    return [advice.partition("\n\n")[2] for advice in repo.json("install")["to_do"]]


def assert_guarded(repo):
    repo.pmem("doctor")
    repo.put(".ai/memory.md", BAD)
    assert "near-miss" in repo.commit(status=1).output


def install_prek_s_hook_files(repo):
    """With a recent git, prek would register its hooks in git's config, and write no file."""
    hooks = ["--hook-type", "pre-commit", "--hook-type", "pre-merge-commit"]
    repo.run("prek", "install", "--git-dir", ".git", *hooks)


@pytest.fixture
def repo(repo):
    repo.pmem("init", "--no-library", "--no-install")
    repo.commit()
    return repo


@pytest.mark.parametrize("has_run", [True, False])
def test_the_guard_outlives_husky_s_rewrites(repo, monkeypatch, has_run):
    require("husky", monkeypatch)
    repo.put(".husky/pre-commit", "echo theirs ran\n")
    if has_run:
        repo.run("husky")
    commit, merge = lines_to_add(repo)
    repo.run("husky")
    repo.pmem("doctor", status=1)
    repo.put(".husky/pre-commit", commit + "echo theirs ran\n")
    repo.put(".husky/pre-merge-commit", merge)
    repo.run("husky")
    assert lines_to_add(repo) == []
    assert "theirs ran" in repo.commit().output
    assert_guarded(repo)


@pytest.mark.parametrize("has_run", [True, False])
def test_the_guard_outlives_lefthook_s_rewrites(repo, monkeypatch, has_run):
    require("lefthook", monkeypatch)
    repo.put("lefthook.yml", "pre-commit:\n  commands:\n    theirs:\n      run: echo theirs\n")
    if has_run:
        repo.run("lefthook", "install")
    [lines] = lines_to_add(repo)
    repo.run("lefthook", "install")
    repo.pmem("doctor", status=1)
    repo.put("lefthook.yml", lines)
    repo.run("lefthook", "install", "--force")
    assert lines_to_add(repo) == []
    assert_guarded(repo)
    assert "lefthook.yml" in repo.pmem("uninstall").stdout
    assert not repo.has(".git/hooks/pre-commit.old")


def test_a_tracked_hook_is_left_alone_and_the_line_must_be_reached(repo):
    repo.put(".githooks/pre-commit", THEIRS, 0o755)
    repo.git("config", "core.hooksPath", ".githooks")
    repo.commit()
    [line] = lines_to_add(repo)
    assert repo.git("diff").stdout == ""
    for useless in (THEIRS + line, THEIRS.replace("echo", f"# {line}echo")):
        repo.put(".githooks/pre-commit", useless)
        repo.pmem("doctor", status=1)
    repo.put(".githooks/pre-commit", THEIRS.replace("echo", f"{line}echo"))
    assert_guarded(repo)


@pytest.mark.parametrize("scope", ["--global", "--local"])
def test_shared_hooks_check_only_the_repository_that_asked(repo, home, tmp_path, scope):
    other = new_repository(tmp_path / "other")
    home.put("hooks/pre-commit", THEIRS, 0o755)
    for each in (repo, other):
        each.git("config", scope, "core.hooksPath", "~/hooks")
    lines = lines_to_add(repo)
    assert home.get("hooks/pre-commit") == THEIRS
    assert home.has("hooks/pre-merge-commit") == (scope == "--local")
    for name, line in zip(("pre-commit", "pre-merge-commit"), lines, strict=False):
        home.put(f"hooks/{name}", f"#!/bin/sh\n{line}", 0o755)
    assert_guarded(repo)
    other.put(".ai/memory.md", BAD)
    other.commit()
    other.run("sh", home.path / "hooks/pre-merge-commit")
    assert "passes over" in other.pmem("doctor", status=1).stdout


def test_an_earlier_install_in_a_global_folder_is_narrowed(repo, home, tmp_path):
    home.put("hooks/pre-commit", (ROOT / "hooks/pre-commit").read_text(), 0o755)
    repo.git("config", "--global", "core.hooksPath", "~/hooks")
    repo.pmem("install")
    for each, status in ((repo, 1), (new_repository(tmp_path / "other"), 0)):
        each.put(".ai/memory.md", BAD)
        each.commit(status=status)


def test_a_hook_that_was_written_over_ours_loses_nothing(repo):
    repo.put(".git/hooks/pre-commit.before-pmem", "#!/bin/sh\necho first\n", 0o755)
    repo.put(".git/hooks/pre-commit", THEIRS, 0o755)
    repo.pmem("install")
    assert "first" in repo.get(".git/hooks/pre-commit.before-pmem.1")
    assert "theirs ran" in repo.commit().output
    assert_guarded(repo)


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_a_hook_that_was_only_set_aside_runs_again(repo, command):
    repo.put(".git/hooks/pre-commit.before-pmem", THEIRS, 0o755)
    repo.pmem(command)
    assert "theirs ran" in repo.commit().output


def test_a_linked_hook_comes_back_as_a_link(repo):
    repo.put("lint.sh", THEIRS, 0o755)
    hook = repo.path / ".git/hooks/pre-commit"
    hook.symlink_to("../../lint.sh")
    repo.pmem("install")
    assert "theirs ran" in repo.commit().output
    repo.pmem("uninstall")
    assert (str(hook.readlink()), repo.get("lint.sh")) == ("../../lint.sh", THEIRS)


@pytest.mark.parametrize("has_run", [True, False])
@pytest.mark.parametrize("file", ["package.json", ".simple-git-hooks.json"])
def test_the_guard_outlives_the_rewrites_of_simple_git_hooks(repo, monkeypatch, has_run, file):
    require("simple-git-hooks", monkeypatch)

    def configure(hooks):
        repo.put("package.json", "{}")
        repo.put(file, json.dumps({"simple-git-hooks": hooks} if file == "package.json" else hooks))

    configure({"pre-commit": "echo theirs ran"})
    if has_run:
        repo.run("simple-git-hooks")
    commit, merge = (line.strip() for line in lines_to_add(repo))
    repo.run("simple-git-hooks")
    repo.pmem("doctor", status=1)
    configure({"pre-commit": f"{commit} echo theirs ran", "pre-merge-commit": merge})
    repo.pmem("doctor", status=1)  # the hooks still hold the old commands
    repo.run("simple-git-hooks")
    assert lines_to_add(repo) == []
    assert "theirs ran" in repo.commit().output
    assert_guarded(repo)


@pytest.mark.parametrize(
    ("file", "start"),
    [
        ("prek.toml", '[[repos]]\nrepo = "local"\nhooks = []\n'),
        ("pyproject.toml", '[[tool.prek.repos]]\nrepo = "local"\nhooks = []\n'),
        (".pre-commit-config.yml", "repos:\n- repo: local\n  hooks: []\n"),
    ],
)
def test_the_advice_is_for_the_file_that_prek_reads(repo, file, start):
    repo.put(file, start)
    install_prek_s_hook_files(repo)
    [lines] = set(lines_to_add(repo))
    repo.pmem("doctor", status=1)
    repo.put(file, start + lines)
    assert lines_to_add(repo) == []
    assert_guarded(repo)


def test_doctor_does_not_trust_a_file_that_prek_ignores(repo):
    repo.put(".pre-commit-config.yaml", "repos:\n")
    install_prek_s_hook_files(repo)
    repo.put(".pre-commit-config.yaml", "repos:\n" + lines_to_add(repo)[0])
    repo.pmem("doctor")
    repo.put("prek.toml", "repos = []\n")
    assert "prek.toml does not run git pmem" in repo.pmem("doctor", status=1).stdout
