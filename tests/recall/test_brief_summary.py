"""What a hook selects for the start of a conversation."""

import json
from collections import Counter

import pytest

from tests.support import entry


@pytest.fixture
def library(repo):
    repo.pmem("init", "--library", "--no-install")
    repo.put("src/db.py", "")
    repo.git("add", "src")
    return repo


def fill(repo, name, kind, *details, text="Holds", number=30):
    for n in range(number):
        conclusion = f"{text} for {name} {n}, " + "and so on " * 8 + "to the end"
        repo.put(
            f".ai/library/{name}-{n}.md", entry(f"{name}-{n}", conclusion, *details, kind=kind)
        )


def shown(summary):
    return Counter(name.partition("-")[0] for name in summary["included"])


def chars(summary, start):
    return sum(len(line) for line in summary["text"].splitlines(True) if line.startswith(start))


def test_constraints_come_first_and_open_work_keeps_a_third(library):
    fill(library, "tied", "constraint", "path: src/db.py")
    fill(library, "task", "task")
    fill(library, "fact", "fact")
    library.put(".ai/memory.md", entry("pinned", "In the core", kind="fact"))
    brief = library.json("summary", "--brief")

    assert set(shown(brief)) == {"tied", "task", "pinned"}
    assert 850 < chars(brief, "- [task]") <= 1000
    assert 2850 < chars(brief, ("- [task]", "- [constraint]")) <= 3000
    assert brief["omitted"] == 91 - len(brief["included"])
    assert "Left out, by folder or tag" in brief["text"]

    event = {"hook_event_name": "SessionStart", "session_id": "a", "cwd": str(library.path)}
    told = str(library.pmem("hook", stdin=json.dumps(event)))
    assert "tied-0" in told
    assert "fact-0" not in told

    whole = library.json("summary")
    assert shown(whole)["fact"]
    library.pmem("config", "libraryChars", "12000")
    assert library.json("summary", "--brief") == whole


@pytest.mark.parametrize(
    ("text", "details", "goes_beyond"),
    [
        ("Holds", (), True),
        ("Never call console.log", (), True),
        ("Holds", ("path: .",), True),
        ("Holds", ("path: src",), False),
        ("Keep db.py small", (), False),
        ("Holds", ("why: see src/db.py",), False),
    ],
)
def test_only_rules_that_no_file_brings_go_beyond(library, text, details, goes_beyond):
    fill(library, "rule", "constraint", *details, text=text)
    assert (library.json("summary", "--brief")["omitted"] == 0) == goes_beyond


def test_copies_take_one_place(library):
    for name, text in {"a": "Never force a push", "b": "never force  a push."}.items():
        library.put(f".ai/library/{name}.md", entry(name, text, kind="constraint"))
    assert library.json("summary", "--brief")["included"] == ["a"]
    assert library.json("summary")["included"] == ["a", "b"]
