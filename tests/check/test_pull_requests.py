import shutil

import pytest
import yaml

from tests.support import ROOT, Folder, entry, filler, new_repository

RULE = entry("rule", "Never force-push", kind="constraint")
OVERFLOWING = {"over-ceiling", "similar-entry"}  # since fillers are all alike


def branches(repo, on_main, on_side):
    repo.put(".ai/decisions.md", RULE)
    repo.commit()
    repo.git("branch", "side")
    for branch, files in (("main", on_main), ("side", on_side)):
        repo.git("switch", branch)
        for name, text in files.items():
            repo.put(f".ai/{name}", text)
        repo.commit()


def overflowing(repo):
    branches(repo, {"memory.md": filler(13_000, "m")}, {"memory.md": filler(13_000, "s")})


def test_branches_that_fit_alone_fail_together(any_repo):
    overflowing(any_repo)
    before = any_repo.contents()
    assert any_repo.rules("--rev", "main") == any_repo.rules("--rev", "side") == []
    assert set(any_repo.rules("--base", "main")) == OVERFLOWING
    assert any_repo.contents() == before


@pytest.mark.parametrize(
    ("on_main", "on_side", "rules"),
    [
        ({}, {"decisions.md": ""}, ["constraint-changed"]),
        ({}, {"decisions.md": RULE.replace("Never", "Always")}, ["constraint-changed"]),
        ({}, {"decisions.md": RULE.replace("active", "done")}, ["constraint-changed"]),
        ({}, {"decisions.md": RULE + "  - why\n"}, []),
        ({"decisions.md": ""}, {}, []),
        ({}, {"config": "[pmem]\nmaxChars = 30000\n"}, ["limit-raised"]),
        ({"config": "[pmem]\nmaxChars = 30000\n"}, {}, []),
        ({"bugs.md": entry("a", "One")}, {"bugs.md": entry("a", "Two")}, ["conflict-markers"]),
        ({"bugs.md": entry("a")}, {"tasks.md": entry("a")}, ["duplicate-id"]),
        ({"bugs.md": entry("a")}, {"bugs.md": b"\xff"}, ["not-utf8"]),
    ],
)
def test_what_a_merge_would_bring(repo, on_main, on_side, rules):
    branches(repo, on_main, on_side)
    assert repo.rules("--base", "main") == rules


@pytest.fixture
def checkout(repo, tmp_path):
    """What a CI job gets: one commit of one branch."""
    overflowing(repo)
    repo.git("clone", "--depth=1", "--branch=side", repo.path.as_uri(), tmp_path / "job")
    return Folder(tmp_path / "job")


def test_the_hints_for_a_missing_base_lead_to_a_verdict(checkout):
    for _ in range(2):
        hint = checkout.pmem("check", "--base", "origin/main", status=1).stderr
        if "`" in hint:
            checkout.run("sh", "-c", hint.split("`")[1])
    assert set(checkout.rules("--base", "origin/main")) == OVERFLOWING


@pytest.mark.parametrize(("base", "status"), [("main", 1), ("", 0)])
def test_the_action_s_script(checkout, tmp_path, base, status):
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]
    summary = tmp_path / "summary.md"
    env = {"GITHUB_ACTION_PATH": str(ROOT), "GITHUB_STEP_SUMMARY": str(summary)}
    env |= {"RUNNER_TEMP": str(tmp_path), "BASE": base, "STRICT": "false"}
    output = checkout.run("bash", "-e", "-c", step["run"], env=env, status=status).stdout
    assert ("::error file=.ai/memory.md" in output) == bool(base)
    if base:
        assert "`s-last`" in summary.read_text()
        assert "m-last" not in summary.read_text()


def test_the_gitlab_recipe(checkout):
    recipe = (ROOT / "docs/teams.md").read_text().split("```yaml\n")[2].split("```")[0]
    script = "\n".join(yaml.safe_load(recipe)["memory"]["script"][1:])
    checkout.git("fetch", "--unshallow")
    env = {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"}
    assert "over the ceiling" in checkout.run("sh", "-ec", script, env=env, status=1).stdout


@pytest.mark.parametrize("hash_format", ["sha1", "sha256"])
def test_a_server_refuses_a_bad_push(tmp_path, hash_format):
    server = new_repository(tmp_path / "server.git", "--bare", f"--object-format={hash_format}")
    repo = new_repository(tmp_path / "clone", f"--object-format={hash_format}")
    repo.put(".ai/memory.md", filler(25_000))
    repo.commit()
    repo.git("push", server.path, "main")
    shutil.copy(ROOT / "hooks/pre-receive", server.path / "hooks")

    repo.put("code.py", "")
    repo.commit()
    repo.git("push", server.path, "main", "main:other")
    repo.put(".ai/memory.md", filler(24_500))
    repo.commit()
    for destination in ("main", "main:new"):
        assert "500 over" in repo.git("push", server.path, destination, status=1).stderr
    repo.put(".ai/memory.md", entry("a"))
    repo.commit()
    repo.git("push", server.path, "main", ":other")
