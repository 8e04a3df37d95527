"""The same verdicts where libgit2 works and where it does not."""

import sys

import pytest

from git_pmem.errors import UnreadableFileError
from git_pmem.git.objects import open_objects
from git_pmem.git.run import Git, GitError
from tests.support import Folder, entry, filler, new_repository


@pytest.mark.parametrize("backend", ["program", "pygit2"])
def test_both_backends_read_a_commit_alike(repo, backend, monkeypatch):
    if backend == "program":
        monkeypatch.setenv("GIT_DIR", str(repo.path / ".git"))
    repo.put(".ai/memory.md", "记忆\r\n")
    repo.put(".ai/sub/名 字.md", "x")
    repo.put(".ai/tasks.md", b"x" * (2**23 + 1))
    (repo.path / ".ai/bugs.md").symlink_to("memory.md")
    repo.commit()
    with open_objects(Git(str((repo / "below").path)), walks_history=True) as objects:
        files = objects.files(repo.head())
        for name, cause in [("tasks.md", "8 MiB"), ("bugs.md", "symlink")]:
            with pytest.raises(UnreadableFileError, match=cause):
                files.read(name)
        assert files.read("memory.md") == "记忆\r\n".encode()
        assert files.read("project.md") is None
        assert files.names("sub") == ["sub/名 字.md"]
        with pytest.raises(GitError, match="is missing"):
            objects.blob("1" * 40)


@pytest.mark.parametrize("is_loaded", [False, True])
def test_pygit2_is_used_where_it_is_loaded_and_not_loaded_for_a_few_objects(repo, is_loaded):
    repo.put(".ai/memory.md", "Text")
    repo.commit()
    script = f"""
import sys
{"import pygit2" if is_loaded else ""}
from git_pmem.git.objects import open_objects
from git_pmem.git.run import Git
with open_objects(Git(".")) as objects:
    print(objects.files("{repo.head()}").read("memory.md").decode(), "pygit2" in sys.modules)
"""
    without_git = {"PATH": ""} if is_loaded else None
    assert repo.run(sys.executable, "-c", script, env=without_git).stdout.split() == [
        "Text",
        str(is_loaded),
    ]


def test_every_kind_of_repository_is_guarded(any_repo):
    any_repo.pmem("install")
    any_repo.pmem("write", "a", "Text")
    any_repo.commit()
    any_repo.put(".ai/tasks.md", filler(25_000))
    assert "over the ceiling" in any_repo.commit(status=1).output
    assert any_repo.rules("--staged") == ["over-ceiling"]
    assert any_repo.rules("--rev", "HEAD") == []
    any_repo.git("commit", "--no-verify", "-m", "Too much")
    assert any_repo.rules("--rev", "HEAD") == ["over-ceiling"]


@pytest.mark.parametrize("option", ["--depth=1", "--bare", "--filter=blob:none", "--sparse"])
def test_a_revision_is_checked_in_any_clone(repo, tmp_path, option):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.put(".ai/memory.md", entry("a") * 2)
    repo.commit()
    repo.git("branch", "bad")
    repo.put(".ai/memory.md", entry("a"))
    repo.commit()
    repo.git("clone", option, "--no-single-branch", repo.path.as_uri(), tmp_path / "clone")
    clone = Folder(tmp_path / "clone")
    assert clone.rules("--rev", "bad" if option == "--bare" else "origin/bad") == ["duplicate-id"]
    assert clone.rules("--rev", "HEAD") == []


def test_the_index_is_read_where_the_memory_is_outside_a_sparse_cone(tmp_path):
    repo = new_repository(tmp_path / "sparse")
    repo.put(".ai/memory.md", entry("a") * 2)
    repo.commit()
    repo.git("sparse-checkout", "set", "--cone", "--sparse-index", "src")
    assert not repo.has(".ai")
    assert repo.rules("--staged") == ["duplicate-id"]
