import pytest

from git_pmem.agents.command_bans import banned_command
from git_pmem.entry.entry import Entry


def is_refused(script, root, *details):
    details = ("forbid-command: npm install", *details)
    rule = Entry("pnpm", "2026-01-01", "active", "constraint", "Use pnpm")._replace(details=details)
    return banned_command([rule], script, str(root), str(root)) is not None


@pytest.mark.parametrize(
    "script",
    [
        "npm --silent install x",
        "cd web && CI=1 sudo -u me /usr/bin/npm install | tail",
        "timeout 60 bash -lc 'npm install'",
        "$out = npm.cmd install",
        "pwsh -Command npm install",
        "cat <<EOF\n" + "text\n" * 2000 + "EOF\nnpm install",
    ],
    ids=lambda script: script[:30],
)
def test_a_banned_command_is_found_wherever_it_stands(script, tmp_path):
    assert is_refused(script, tmp_path)


@pytest.mark.parametrize(
    "script",
    [
        "pnpm install",
        "npm test",
        "git commit -m 'no; npm install'",
        "sudo grep -c 'npm install' README",
        "cat <<EOF\nnpm install\nEOF",
        "ls # then; npm install",
        "@'\nit's\nnpm install\n'@ | Set-Content a",
    ],
)
def test_the_same_words_as_data_pass(script, tmp_path):
    assert not is_refused(script, tmp_path)


@pytest.mark.parametrize("path", ["web", "web/**"])
def test_paths_limit_a_ban_to_their_folders(path, tmp_path):
    (tmp_path / "web").mkdir()
    assert is_refused("cd web; npm install", tmp_path, f"path: {path}")
    assert not is_refused("npm install", tmp_path, f"path: {path}")
