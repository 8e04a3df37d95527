"""`learn`, on the transcripts that the real hosts write."""

import re

import pytest

from tests.hosts.real_hosts import Claude, Codex


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_the_brief_has_the_later_turns_and_the_recurring_error(kind, repo, home):
    host = kind(repo, home)
    repo.pmem("init", "--no-install")
    host.install()
    repo.git("config", "pmem.remind", "strict")
    repo.put("build.sh", "echo 'error: too many sockets' >&2; exit 1\n")
    build = host.shell("sh build.sh")
    host.converse("one task", build)
    assert "[git pmem] " in host.converse("another task", build, host.create("one.txt"))[-1]
    if kind is Claude:
        host.converse("Use pnpm", host.delegate("SUBAGENT-TASK"), resume=True)
        host.converse("/compact", resume=True)
    else:
        host.model.tokens = 90_000  # which has it compact
        host.converse("Use pnpm", host.shell("echo hi"), resume=True)
        host.model.tokens = 10
    host.converse("Use pnpm", resume=True)
    requests = host.converse("不要改生成的文件", host.shell("git pmem learn"), resume=True)
    host.model.shutdown()

    brief = repo.pmem("learn").stdout
    quoted = sorted(re.findall("(?m)^> (.*)", brief))
    assert quoted == ["Use pnpm", "error: too many sockets", "不要改生成的文件"]
    assert re.search(r"Said 2 times, last on .*\n> Use pnpm", brief)
    assert "This is the last page" in requests[1]


def test_claude_offers_the_prompt_as_a_command(repo, home):
    host = Claude(repo, home)
    repo.pmem("init", "claude")
    host.converse("a task")
    host.converse("Use pnpm", resume=True)
    [request] = host.converse("/mcp__pmem__learn")
    host.model.shutdown()
    assert "> Use pnpm" in request
    assert re.findall("(?m)^> (.*)", repo.pmem("learn").stdout) == ["Use pnpm"]
