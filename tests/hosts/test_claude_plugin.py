"""The plugin beside the hooks in Claude Code's settings. Alone, it is in `test_real_hosts`."""

import pytest

from tests.hosts.claude_plugin import ClaudePlugin
from tests.hosts.real_hosts import Claude
from tests.support import Folder, entry


@pytest.fixture
def host(repo, home):
    host = ClaudePlugin(repo, home)
    repo.put("src/a.txt", "content\n")
    repo.put(
        ".ai/bugs.md",
        entry("pool", "The connection pool runs dry", "tried: RECALLED-DETAIL", kind="bug")
        + entry("tied", "Mind this file", "PATH-DETAIL", "path: src/a.txt", kind="bug"),
    )
    repo.pmem("write", "no-bad", "Never make that file", "--forbid-command", "touch bad")
    host.install()
    yield host
    host.model.shutdown()


@pytest.mark.parametrize("case", ["project", "user", "subfolder", "disabled", "settings unread"])
def test_with_hooks_in_the_settings_too_all_is_told_and_refused_once(host, repo, case):
    repo.pmem("install", "claude", *["--user"] * (case == "user"))
    calls = [host.read("src/a.txt"), host.shell("touch bad"), host.delegate("SUBAGENT-TASK")]
    options = ["--setting-sources", "user"] if case == "settings unread" else []
    if case == "subfolder":
        host.repo = Folder(repo.path / "src")
    if case == "disabled":
        host.run(["claude", "plugin", "disable", "git-pmem@git-pmem"])
    *_, subagent, last = host.converse(
        "why does the connection pool run dry?", *calls, options=options
    )
    told = ["How to use this memory", "RECALLED-DETAIL", "PATH-DETAIL", "is forbidden by 'no-bad'"]
    assert [last.count(text) for text in told] == [1, 1, 1, 1]
    assert subagent.count("Mind this file") == 1
    assert not host.repo.has("bad")
    assert (f'"name": "{host.tool}"' in last) == (case != "disabled")
    if case == "user":  # the host has kept both servers
        assert f'"name": "{Claude.tool}"' in last


def test_it_is_silent_without_a_repository(host, tmp_path):
    host.repo = Folder(tmp_path / "plain")
    options = ["--output-format", "stream-json", "--verbose", "--include-hook-events"]
    last = host.converse("hello", host.shell("true"), options=options)[-1]
    assert "hook additional context" not in last
    assert '"outcome":"success"' in host.printed
    assert '"outcome":"error"' not in host.printed


def test_doctor_finds_it_while_it_is_enabled(host, repo):
    assert "claude plugin" in repo.pmem("doctor", status=None).stdout
    host.run(["claude", "plugin", "disable", "git-pmem@git-pmem"])
    assert "claude plugin" not in repo.pmem("doctor", status=None).stdout
