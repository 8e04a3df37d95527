import pytest

from tests.support import Folder, new_repository


@pytest.fixture(params=["plain", "sha256", "reftable", "split-index", "sparse-index", "partial"])
def any_repo(request, tmp_path):
    """A repository with one commit, of each kind that needs its own care."""
    kind = request.param
    if kind == "reftable":
        request.getfixturevalue("new_git")
    options = {"sha256": ["--object-format=sha256"], "reftable": ["--ref-format=reftable"]}
    repo = new_repository(tmp_path / kind, *options.get(kind, []))
    repo.put("elsewhere/file", "x")
    repo.commit()
    if kind == "split-index":
        repo.git("config", "core.splitIndex", "true")
        repo.git("update-index", "--split-index")
    if kind == "sparse-index":
        repo.git("sparse-checkout", "set", "--cone", "--sparse-index", ".ai", "src")
    if kind == "partial":
        repo.git("config", "uploadpack.allowFilter", "true")
        repo.git("clone", "--filter=blob:none", repo.path.as_uri(), tmp_path / "clone")
        return Folder(tmp_path / "clone")
    return repo
