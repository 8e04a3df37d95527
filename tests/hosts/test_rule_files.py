"""Exported rules in the requests of real hosts, without our hooks and with them."""

import pytest

from tests.hosts.copilot import Copilot
from tests.hosts.real_hosts import Claude, Codex
from tests.support import entry

TARGETS = {"claude": "claude", "copilot": "copilot", "codex": "agents-md"}


@pytest.fixture(params=[Claude, Copilot, Codex], ids=lambda each: each.name)
def host(request, repo, home):
    host = request.param(repo, home)
    repo.put("src/db/pool.py", "content\n")
    repo.put("secret.txt", "INCLUDED-FILE\n")
    repo.put(
        ".ai/memory.md",
        entry("utc", "ALWAYS-RULE, see @secret.txt or @../../secret.txt", kind="constraint")
        + entry("pool", "SCOPED-RULE", "path: src/{db,cache}/*.py", kind="constraint"),
    )
    repo.commit()
    repo.pmem("export", TARGETS[host.name])
    yield host
    host.model.shutdown()


def test_without_our_hooks_the_rules_reach_the_model(host):
    steps = [host.read("src/db/pool.py")]
    if host.name == "copilot":  # it lists a scoped file with its globs, for the model to read
        steps.append(host.read(".github/instructions/pmem-pool.instructions.md"))
    requests = host.converse("hello", *steps)
    assert "ALWAYS-RULE" in requests[0]
    assert "SCOPED-RULE" in requests[-1]
    assert "INCLUDED-FILE" not in requests[-1]
    assert "How to use this memory" not in requests[-1]
    if host.name == "copilot":
        assert "pmem-pool.instructions.md" in requests[0]


def test_with_our_hooks_a_rule_comes_though_its_export_is_behind(host, repo):
    repo.pmem("install", host.name)
    repo.pmem("write", "later", "NOT-EXPORTED", "--kind", "constraint")
    first = host.converse("hello")[0]
    assert [rule in first for rule in ("ALWAYS-RULE", "SCOPED-RULE", "NOT-EXPORTED")] == [True] * 3
