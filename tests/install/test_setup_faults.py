"""Set-up and merges that are stopped part of the way."""

import itertools
import sys

import pytest

from git_pmem.install.driver import COMMAND, KEY
from tests.support import ROOT, entry, filler, new_repository

EARLIER = (
    'case "$(command -v git-pmem >/dev/null && git-pmem merge-driver %O %A %B %L)" in '
    "merged) exit 0;; conflict) exit 1;; esac; "
    "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
)
THEIRS = "#!/bin/sh\necho theirs ran\n"
FAULTY = """
import os, sys
from git_pmem.cli.dispatch import dispatch
steps = iter(range(int(sys.argv[2]), -99, -1))
def inject(event, arguments):
    if event == "os.rename" and next(steps) == 0:
        if sys.argv[1] == "kill":
            os._exit(9)
        raise OSError(28, "No space left on device")
sys.addaudithook(inject)
sys.exit(dispatch(sys.argv[3:]))
"""


def state(repo):
    paths = [*(repo.path / ".git/hooks").iterdir(), repo.path / ".git/config", *repo.contents()]
    return {path: (path.read_bytes(), path.stat().st_mode) for path in paths if path.is_file()}


@pytest.mark.parametrize("fault", ["kill", "full"])
@pytest.mark.parametrize("command", ["install", "uninstall", "install claude codex"])
@pytest.mark.slow
def test_a_fault_at_any_step_loses_nothing(tmp_path, fault, command):
    for step in itertools.count():
        repo = new_repository(tmp_path / str(step))
        repo.put(".git/hooks/pre-commit", THEIRS, 0o755)
        repo.put(".mcp.json", '{"a": 1}')
        if command == "uninstall":
            repo.pmem("install")
        before = state(repo)
        run = repo.run(sys.executable, "-c", FAULTY, fault, step, *command.split(), status=None)
        if not run.returncode:
            break
        if fault == "full":
            assert "as it was" in run.stderr
            assert state(repo) == before
        assert repo.commit().output.count("theirs ran") == 1
        repo.pmem(*command.split())
        assert not list(repo.path.rglob("*.pmem-new"))
    assert step


def test_a_locked_config_puts_the_hooks_back(repo):
    repo.put(".git/hooks/pre-commit", THEIRS, 0o755)
    repo.put(".git/config.lock", "")
    before = state(repo)
    assert "as it was" in repo.pmem("install", status=1).stderr
    assert state(repo) == before


def diverge(repo, driver, tail):
    repo.pmem("init", "--no-library", "--no-install")
    repo.git("config", KEY, driver)
    repo.commit()
    for branch in ("side", "ours"):
        repo.git("switch", "--create", branch, "main")
        repo.put(".ai/memory.md", filler(3000, branch).encode() + tail)
        repo.commit()


@pytest.mark.parametrize("tail", [b"", b"\xff\n"])
@pytest.mark.parametrize("case", ["current", "earlier", "missing"])
def test_a_merge_that_cannot_be_saved_is_aborted(repo, without_pmem, case, tail):
    diverge(repo, EARLIER if case == "earlier" else COMMAND, tail)
    # Under the limit, Python would leave cut-off bytecode behind.
    env = {"PYTHONDONTWRITEBYTECODE": "1"} | (without_pmem if case == "missing" else {})
    merge = repo.run("sh", "-c", "trap '' XFSZ; ulimit -f 8; git merge side", status=None, env=env)
    assert merge.returncode
    assert "could not be saved" in merge.stderr
    assert repo.git("status", "--porcelain").stdout == ""
    assert not repo.has(".git/MERGE_HEAD")


def test_a_binary_file_is_a_conflict_as_in_git(repo):
    diverge(repo, COMMAND, b"\xff\0")
    repo.git("merge", "side", status=1)
    assert repo.git("status", "--porcelain").stdout == "UU .ai/memory.md\n"


def test_the_earlier_driver_line_is_sound_and_is_upgraded(repo):
    repo.pmem("init", "--no-library", "--no-install")
    repo.pmem("install")
    repo.git("config", KEY, EARLIER)
    assert "`git pmem install` upgrades it" in repo.pmem("doctor").stdout
    repo.pmem("install")
    assert repo.git("config", KEY).stdout == COMMAND + "\n"


def test_the_action_checks_a_checkout_that_has_another_owner(repo, home):
    repo.put(".ai/memory.md", entry("a", status="open"))
    repo.commit()
    before = home.contents()[home.path / ".gitconfig"]
    env = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "BASE": "", "STRICT": "false"}
    assert "::error" in repo.run("bash", ROOT / "scripts/action.sh", env=env, status=1).stdout
    assert home.contents()[home.path / ".gitconfig"] == before
