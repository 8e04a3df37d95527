"""The two promises: what was stored still opens, and what the released docs show still exists.

Never edit `format-1/` or `format-2/`. `released.txt` has the names that the docs of the last
release show. A new name needs no line there, and a line goes only with an upgrade step.
"""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from git_pmem.agents.schema import ACTIONS, SCHEMA
from git_pmem.cli.group import COMMANDS
from git_pmem.rules.findings import RULES
from git_pmem.store.settings import SETTINGS
from scripts.generate_docs import described
from tests.support import ROOT

HERE = Path(__file__).parent
JSON_COMMANDS = [
    "init --no-library --no-install",
    *("install", "status", "summary", "read", "search pool", "recall acquire", "check"),
    *("log", "stale", "write new Text", "correct new confirmed --reason x", "promote --id new"),
    *(
        "diff",
        "audit",
        "usage",
        "compact",
        "forget --id new",
        "fmt",
        "undo",
        "restore utc",
        "config",
    ),
    *("doctor", "note Text", "page list", "page read brief", "page log brief", "uninstall"),
    "import markdown notes.md",
]


@pytest.fixture
def stored(repo):
    shutil.copytree(HERE / "format-1", repo.path / ".ai")
    repo.commit()
    return repo


def test_format_1_opens_whole(stored):
    for found, then in zip(
        stored.json("read"), json.loads(stored.get(".ai/entries.json")), strict=True
    ):
        assert found.items() >= then.items()
    assert stored.json("status")["max_chars"] == 30_000
    assert stored.json("page", "read", "brief")["text"] == "# Goal\n\nA shop.\n"
    stored.pmem("check")
    stored.put(".ai/.local/undo/000000001.json", stored.get(".ai/undo-record.json"))
    stored.pmem("undo")
    assert stored.ids() == ["utc", "typed", "old"]


def test_format_2_opens_whole(repo):
    shutil.copytree(HERE / "format-2", repo.path / ".ai")
    repo.commit()
    for found, then in zip(
        repo.json("read"), json.loads(repo.get(".ai/entries.json")), strict=True
    ):
        assert found.items() >= then.items()
    repo.pmem("check", "--rev", "HEAD")
    repo.put(".ai/.local/undo/000000001.json", repo.get(".ai/undo-record.json"))
    repo.pmem("undo")
    assert repo.places()["pinned"] == "library/pinned.md"


def shape(value, path):
    if isinstance(value, dict):
        return [line for key, each in value.items() for line in shape(each, f"{path}.{key}")]
    if isinstance(value, list):
        return [line for each in value for line in shape(each, f"{path}[]")]
    return [] if value is None else [f"{path} {type(value).__name__}"]


def surface(repo):
    repo.put("notes.md", "- A note\n")
    lines = []
    for command in JSON_COMMANDS:
        name = " ".join(command.split()[: 2 if command.startswith("page") else 1])
        lines += shape(repo.json(*command.split(), status=None), f"json {name} ")
    for name, command in described(tuple(COMMANDS)):
        lines += [
            f"{name} {flag}" for option in command.params for flag in option.opts if "-" in flag
        ]
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    names = {
        "rule": RULES,
        "setting": SETTINGS,
        "action": ACTIONS,
        "argument": SCHEMA["properties"],
    }
    names |= {"hook": [hook["id"] for hook in hooks]}
    for command in (
        "init --library --no-install",
        "write moved Text --in bugs",
        "write moved --in library",
    ):
        lines += shape(repo.json(*command.split()), f"json {command.split()[0]} ")
    repo.put("src/a.py", "")
    repo.pmem("write", "tied", "Text", "--path", "src/a.py")
    repo.commit()
    lines += shape(repo.json("check", "--base", "HEAD~", status=None), "json check ")
    lines += shape(repo.json("status"), "json status ")
    repo.pmem("write", "gone", "Text", "--kind", "constraint", "--path", "gone.py")
    lines += shape(repo.json("export", "claude"), "json export ")
    return {*lines, *(f"{kind} {name}" for kind, each in names.items() for name in each)}


def test_what_the_released_docs_show_still_exists(stored):
    released = set((HERE / "released.txt").read_text().splitlines())
    assert released - surface(stored) == set()
