"""Exports and their checks follow what is committed, or will be."""

import pytest

from tests.support import entry


def rule(name, text, *details):
    return entry(name, text, *details, kind="constraint")


def commit(repo):
    repo.git("add", "-A")
    repo.git("commit", "-m", "Change")


@pytest.fixture
def exported(repo):
    repo.put(".ai/decisions.md", rule("npm", "Use npm"))
    repo.pmem("export", "claude", "agents-md")
    commit(repo)
    repo.git("branch", "target")
    return repo


def test_a_commit_and_a_merge_are_judged_by_their_own_files(exported):
    exported.put(".ai/decisions.md", rule("pnpm", "Use pnpm"))
    exported.git("add", "-A")
    exported.pmem("export")
    assert exported.rules("--staged").count("outdated-export") == 2
    exported.git("commit", "-m", "Leave the rule files out")
    assert exported.rules("--base", "target").count("outdated-export") == 2
    exported.git("add", "-A")
    assert "outdated-export" not in exported.rules("--staged")
    commit(exported)
    exported.put(".ai/decisions.md", rule("yarn", "Use yarn"))
    assert "outdated-export" not in exported.rules("--base", "target")


def test_an_ignored_constraint_is_named_and_not_published(exported):
    exported.put(".gitignore", ".ai/memory.md\n")
    exported.put(".ai/memory.md", rule("client", "Never name Acme"))
    assert "client" in exported.pmem("export").output
    assert "Acme" not in exported.get("AGENTS.md")
    assert not exported.has(".claude/rules/pmem-client.md")
    exported.git("add", "--force", ".ai/memory.md")
    exported.pmem("export")
    assert "Acme" in exported.get("AGENTS.md")


def test_the_block_excuses_a_shared_ban(repo):
    repo.pmem("init", "--no-install")
    repo.put(".ai/shared/org/decisions.md", rule("no-print", "Use the logger", "forbid: print("))
    repo.put(".ai/decisions.md", rule("echo", "Use echo, not print()"))
    repo.pmem("export", "agents-md")
    assert "pmem:allow no-print" in repo.get("AGENTS.md")
    repo.git("add", "-A")
    repo.pmem("check", "--staged")


def test_the_block_leaves_room_for_the_heaviest_chain_of_nested_files(repo):
    repo.put(".ai/decisions.md", "".join(rule(f"r{n}", "word " * 20) for n in range(30)))
    for folder in ("a", "a/b", "c"):
        repo.put(f"{folder}/AGENTS.md", "x" * 15_000)
    repo.pmem("export", "agents-md")
    assert 2_000 < len(repo.get("AGENTS.md")) <= 32 * 1024 - 30_000
