import pytest


@pytest.mark.parametrize(
    ("damage", "subject"),
    [
        ("chmod -x .git/hooks/pre-commit", "pre-commit hook"),
        ("git config core.hooksPath elsewhere", "pre-commit hook"),
        ("git config core.hooksPath /dev/null", "pre-commit hook"),
        ("git config core.hooksPath ''", "pre-commit hook"),
        ("printf '#!/bin/sh\\n# git pmem:\\nexit' > .git/hooks/pre-commit", "pre-commit hook"),
        ("git config --remove-section merge.pmem", "merge driver"),
        ("echo > .ai/.gitattributes", "merge driver"),
        ("rm -r .ai/.gitignore .ai/.local", "ignore rules"),
        ("echo .ai/ > .gitignore", "ignore rules"),
        ("echo '*.md' > .gitignore", "ignore rules"),
        ("git sparse-checkout set --cone src", "memory"),
    ],
)
def test_each_fault_is_found_and_its_fix_works(repo, damage, subject):
    repo.pmem("init", "--no-library", "--no-install")
    repo.pmem("install")
    repo.commit()
    repo.pmem("doctor")
    repo.run("sh", "-c", damage)
    broken = [check for check in repo.json("doctor", status=1)["checks"] if not check["ok"]]
    assert broken[0]["subject"] == subject
    repo.run("sh", "-c", broken[0]["fix"].partition(", ")[0])
    repo.pmem("doctor")


def test_a_broken_global_layer_is_named(repo, home):
    home.put(".config/git-pmem/memory.md", b"\xff")
    assert "git pmem check --global" in repo.pmem("doctor", status=1).stdout
