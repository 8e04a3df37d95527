import ast
import os
import shutil
import subprocess
import sys
import sysconfig

import pytest
from hypothesis import HealthCheck, settings

from git_pmem.store import dictionary
from git_pmem.store.places import checkout_cache
from git_pmem.words import cedict
from tests.support import IS_WINDOWS, ROOT, Folder, new_repository

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile(
    "long", settings.get_profile("quick"), derandomize=False, max_examples=5000
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

OUTER_ENVIRONMENT = dict(os.environ)
GIT_CONFIG = """\
[user]
name = Test
email = test@example.invalid
[init]
defaultBranch = main
[protocol "file"]
allow = always
[gc]
auto = 0
[maintenance]
auto = false
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Seals off the real HOME and git config, and puts this environment's programs first."""
    home = Folder(tmp_path / "home")
    home.put(".gitconfig", GIT_CONFIG)
    for name in list(os.environ):
        if name.startswith(
            ("GIT_", "PMEM_", "DSH_", "XDG_", "PRE_COMMIT", "CLAUDE", "CODEX", "GEMINI")
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home.path))
    monkeypatch.setenv("USERPROFILE", str(home.path))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_EDITOR", "true")
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    return home


@pytest.fixture(scope="session")
def dictionary_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("dictionary")


@pytest.fixture(autouse=True)
def shared_dictionary(dictionary_folder, monkeypatch):
    """Commands that run in this process build the dictionary once, and not for each HOME."""
    monkeypatch.setattr(dictionary, "checkout_cache", lambda _: str(dictionary_folder))


@pytest.fixture
def built_dictionary(home, shared_dictionary, dictionary_folder):
    """Gives that dictionary to the processes that a test starts, too."""
    for filing in (cedict.by_chinese, cedict.by_english):
        dictionary.Dictionary(filing).look_up(["word"])
    shutil.copytree(dictionary_folder, checkout_cache("cc-cedict"))


@pytest.fixture
def repo(tmp_path):
    return new_repository(tmp_path / "a repo")


@pytest.fixture
def library(repo):
    """A repository with the library on, in its first commit."""
    repo.pmem("init", "--library", "--no-install")
    repo.commit()
    return repo


@pytest.fixture(params=["--no-library", "--library"], ids=["core", "library"])
def memory(repo, request):
    """A repository with a memory, with the library off and on."""
    repo.pmem("init", request.param, "--no-install")
    return repo


@pytest.fixture
def without_pmem(tmp_path):
    """The environment of a teammate who has git and a shell, and no git-pmem."""
    folder = Folder(tmp_path / "bare-path").path
    if IS_WINDOWS:  # whose programs need the libraries beside them
        others = [each for each in os.get_exec_path() if not os.path.exists(f"{each}/git-pmem.exe")]
        return {"PATH": os.pathsep.join([str(folder), *others])}
    for name in ("git", "sh", "dirname", "basename", "cat", "cp", "rm", "mktemp", "cmp"):
        (folder / name).symlink_to(shutil.which(name))
    return {"PATH": str(folder)}


@pytest.fixture
def new_git(monkeypatch):
    """A git that knows reftable: the one on PATH, or the one that `.ci/run` installs."""
    if (ROOT / ".tools/bin/git").exists():
        monkeypatch.setenv("PATH", str(ROOT / ".tools/bin"), prepend=os.pathsep)
    usage = subprocess.run(["git", "init", "-h"], capture_output=True, text=True)
    if "ref-format" not in usage.stdout + usage.stderr:
        pytest.skip("reftable needs git 2.45 or later")


@pytest.fixture(scope="session")
def pip_environment():
    """The user's package index, which a sealed HOME would hide."""
    command = [sys.executable, "-m", "pip", "config", "list"]
    listing = subprocess.check_output(command, env=OUTER_ENVIRONMENT, text=True)
    pairs = (line.partition(".")[2].split("=", 1) for line in listing.splitlines())
    return {f"PIP_{key.upper().replace('-', '_')}": ast.literal_eval(value) for key, value in pairs}


@pytest.fixture
def source_clone(tmp_path):
    """This project, as it is in the working tree, committed to a repository of its own."""
    listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = Folder(ROOT).git("-c", "safe.directory=*", *listing).stdout.split("\0")
    clone = new_repository(tmp_path / "source")
    for name in names:
        if (ROOT / name).is_file():
            clone.put(name, (ROOT / name).read_bytes(), (ROOT / name).stat().st_mode)
    clone.commit()
    return clone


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
