"""A living process starts no git for what it knows, and sees every change that git would."""

import sys

import pytest

from git_pmem.git.discover import head_commit, ignore_rules, user_config
from git_pmem.git.run import Git

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="nothing is kept there")
OFF = "[pmem]\n\tagents = off\n"


@pytest.fixture
def settled(repo, tmp_path, monkeypatch):
    """Asks until git is no longer started, and returns the first answer, which all must equal."""
    monkeypatch.delenv("GIT_CONFIG_NOSYSTEM")
    monkeypatch.setenv("GIT_CONFIG_SYSTEM", str(tmp_path / "system"))
    trace = tmp_path / "trace"
    monkeypatch.setenv("GIT_TRACE", str(trace))

    def ask(question, *arguments):
        git = Git(str(repo.path))
        answers = []
        for _ in range(6):
            trace.write_text("")
            user_config(git)
            answers.append(question(git, *arguments))
        assert trace.read_text() == ""
        assert answers == answers[:1] * 6
        return answers[0]

    return ask


@pytest.mark.parametrize(
    "name", [".gitconfig", ".config/git/config", "included", "sub/nested", "../system"]
)
def test_a_config_file_that_appears_changes_or_goes_is_seen(repo, home, settled, name):
    repo.git("config", "include.path", "~/included")
    repo.git("config", f"includeIf.gitdir:{repo.path}/.path", "~/sub/outer")
    home.put("sub/outer", "[include]\n\tpath = nested\n")
    assert settled(user_config) == {}
    home.put(name, OFF)
    assert settled(user_config) == {"pmem.agents": "off"}
    home.put(name, OFF.replace("off", "yes"))
    assert settled(user_config) == {"pmem.agents": "yes"}
    (home.path / name).unlink()
    assert settled(user_config) == {}


def test_the_branch_the_worktree_and_the_environment_are_seen(repo, home, settled, monkeypatch):
    home.put("on-quiet", OFF)
    repo.git("config", "includeIf.onbranch:quiet.path", "~/on-quiet")
    repo.git("config", "extensions.worktreeConfig", "true")
    assert settled(user_config) == {}
    repo.git("switch", "--create", "quiet")
    assert settled(user_config) == {"pmem.agents": "off"}
    repo.git("config", "--worktree", "pmem.agents", "on")
    assert settled(user_config) == {"pmem.agents": "on"}
    monkeypatch.setenv("GIT_CONFIG_KEY_0", "pmem.agents")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "read-only")
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    assert settled(user_config) == {"pmem.agents": "read-only"}


def test_every_source_of_ignore_rules_is_seen(repo, home, settled):
    def place():
        return settled(ignore_rules, ["a/b"]).get("a/b")

    assert place() is None
    home.put(".config/git/ignore", "b\n")
    assert place() == f"{home.path / '.config/git/ignore'}:1"
    repo.git("config", "core.excludesFile", "~/mine")
    assert place() is None
    home.put("mine", "b\n")
    assert place() == f"{home.path / 'mine'}:1"
    repo.put(".git/info/exclude", "b\n")
    assert place() == ".git/info/exclude:1"
    repo.put(".gitignore", "b\n")
    assert place() == ".gitignore:1"
    repo.put("a/.gitignore", "b/\n")
    assert place() == ".gitignore:1"
    (repo.path / "a/b").mkdir()
    assert place() == "a/.gitignore:1"


def test_a_packed_branch_is_read_without_git(repo, settled):
    repo.put("a", "")
    repo.commit()
    repo.git("pack-refs", "--all")
    assert settled(head_commit) == repo.git("rev-parse", "HEAD").stdout.strip()
