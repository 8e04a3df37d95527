import os

import pytest

from git_pmem.extras.env import Tool, machine_text
from git_pmem.extras.env_probes import satisfies
from tests.agents.test_hook import Agent


def program(folder, name, script):
    folder.put(name, f"#!/bin/sh\n{script}\n")
    (folder.path / name).chmod(0o755)


def test_it_previews_records_and_marks_what_changed(repo, home):
    repo.put("package.json", '{"engines": {"node": ">=20"}}')
    program(home, "bin/node", 'echo "v18.2.0 $SECRET"; echo ran >> "$HOME/runs"')
    env = {"PATH": f"{home.path}/bin:{os.environ['PATH']}", "SECRET": "hunter2"}
    repo.pmem("env", env=env)
    assert Agent(repo).send("SessionStart") == ""
    node = repo.json("env", "--apply", env=env)["tools"][0]
    assert (node["name"], node["version"], node["asked"]) == ("node", "18.2.0", ">=20")
    runs = home.get("runs")
    assert "node 18.2.0 (the project asks for >=20)" in Agent(repo).send("SessionStart", env=env)
    program(home, "bin/node", 'echo ran >> "$HOME/runs"')
    assert ">=20; changed since)" in Agent(repo, "two").send("SessionStart", env=env)
    assert home.get("runs") == runs
    assert repo.git("status", "--porcelain", "--ignored").stdout == "?? package.json\n"
    assert not any(b"hunter2" in content for content in home.contents().values() if content)


def test_it_runs_nothing_that_the_repository_holds(repo, home):
    repo.put("go.mod", "go 1.22\n")
    repo.put("yarn.lock", "")
    for name in ("go", "tools/go", "helper"):
        program(repo, name, f'touch "{home.path}/planted"; echo 9.9')
    program(home, "bin/yarn", "./helper; helper; echo 1.0")
    (home.path / "bin/go").symlink_to(repo.path / "go")
    path = f".::tools:{repo.path}:{repo.path}/tools:{home.path}/bin:{os.environ['PATH']}"
    versions = {t["name"]: t["version"] for t in repo.json("env", env={"PATH": path})["tools"]}
    assert (versions["yarn"], versions["go"] != "9.9", home.has("planted")) == ("1.0", True, False)


def test_a_probe_that_hangs_gives_no_version(repo, home):
    repo.put("deno.json", "{}")
    program(home, "bin/deno", "echo 1.0; sleep 600")
    output = repo.pmem("env", env={"PATH": f"{home.path}/bin:{os.environ['PATH']}"}).stdout
    assert "deno of unknown version" in output


@pytest.mark.parametrize(
    ("asked", "expected"),
    {
        **dict.fromkeys(["3.11", ">=3.9, <4", "^3.2", "~=3.10", "2.x || 3.x", "<=3.11"], True),
        **dict.fromkeys(["3.1", ">=3.12", "~3.10", "!=3.11.*", "^2 || ^4", "~=3.10.1"], False),
    }.items(),
)
def test_version_ranges(asked, expected):
    assert satisfies("3.11.7", asked) == expected


def test_the_start_text_has_at_most_500_characters_and_surprises_first():
    tools = [Tool(f"tool{n}", "", "", "2026-01-05", ">=2" * (n == 39)) for n in range(40)]
    text = machine_text(tools)
    assert 450 < len(text) <= 500
    assert ("\ntool39 " in text, text.endswith(" more\n")) == (True, True)
