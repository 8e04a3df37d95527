import os
import sys

import pytest

from git_pmem.git.files import file_content
from git_pmem.git.run import Git, as_listed, find_program, is_link
from git_pmem.store.workspace import Workspace
from tests.support import IS_WINDOWS, entry, posix_only, windows_only


def test_a_git_that_came_with_a_clone_is_never_run(repo, monkeypatch):
    real = find_program("git")
    repo.put("git.exe" if IS_WINDOWS else "git", "#!/bin/sh\necho planted\n", 0o755)
    monkeypatch.chdir(repo.path)
    monkeypatch.setenv("PATH", os.pathsep.join(["", ".", os.environ["PATH"]]))
    assert find_program("git") == real
    git = Git(str(repo.path))
    assert git.text("version").startswith("git version")
    assert git.begin("version")().startswith("git version")


def test_a_path_takes_the_case_that_the_disk_has(repo):
    file = repo.put("Src/Pool.py", "")
    typed = repo.path / "src" / "POOL.py"
    is_same = typed.exists()  # it depends on the file system
    assert as_listed(str(typed)) == str(file if is_same else typed)
    assert as_listed(str(file.parent / "New" / "A")) == str(file.parent / "New" / "A")
    from_root = Workspace(repo.path).path_from_root("src/POOL.py")
    assert from_root == ("Src/Pool.py" if is_same else "src/POOL.py")


@windows_only
@pytest.mark.parametrize("link", [".ai", ".ai/library"])
def test_nothing_is_read_or_written_through_a_junction(repo, home, link):
    outside = home / "outside"
    outside.put("memory.md", entry("private"))
    (repo.path / link).parent.mkdir(exist_ok=True)
    try:
        sys.modules["_winapi"].CreateJunction(str(outside.path), str(repo.path / link))
    except OSError:
        pytest.skip("this file system has no junctions")
    before = outside.contents()
    assert is_link(repo.path / link)
    assert "private" not in repo.pmem("read", status=None).output
    repo.pmem("write", "a", "Text", "--in", "library", status=1)
    assert outside.contents() == before


@posix_only
def test_a_folder_that_has_become_a_symlink_is_no_longer_read_through(repo, tmp_path):
    root = str(repo.path.resolve())
    repo.put("src/deep/a.py", "code")
    assert file_content(root, "src/deep/a.py") == b"code"
    (repo.path / "src").rename(tmp_path / "outside")
    (repo.path / "src").symlink_to(tmp_path / "outside")
    assert file_content(root, "src/deep/a.py") is None
    assert file_content(root, "../outside/deep/a.py") is None
