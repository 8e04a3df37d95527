"""One definition of an added line, at the edit, the commit, the base and the push."""

import json
import random

import pytest
import re2

from git_pmem.entry.parse import parse
from git_pmem.rules.bans import violations
from git_pmem.rules.lines import Line, blocks_of
from tests.support import entry

BAN = entry("no-print", "Log", r"forbid-regex: ^\s*print\(", "path: src", kind="constraint")
OLD = "def f():\n    print('é')\n    return 1\n"
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "latin-1", "gb18030"]


def assert_forbidden(repo, expected, *options):
    printed = repo.pmem("check", "--json", *options, status=1 if expected else 0).stdout
    findings = json.loads(printed)["findings"] if printed else []
    places = [(each["file"], each["line"]) for each in findings if each["rule"] == "forbidden"]
    assert sorted(places) == expected


def start(repo, files):
    for name, content in {".ai/project.md": BAN, **files}.items():
        repo.put(name, content)
    repo.commit()


def is_refused(repo, tool, arguments):
    payload = {"hook_event_name": "PreToolUse", "cwd": str(repo.path), "tool_name": tool}
    event = json.dumps(payload | {"tool_input": arguments})
    return '"deny"' in repo.pmem("hook", stdin=event).stdout


def notebook(*lines):
    cell = {"id": "c", "outputs": [{"text": [f"print({len(lines)})"]}], "source": list(lines)}
    return json.dumps({"cells": [cell]}, indent=1)


def random_change(rng, files, step):
    """Changes `files`, and gives the lines that it plants where they are forbidden."""
    name = rng.choice(sorted(files))
    lines, fresh = files[name], f"{name.partition('/')[0]}/f{step}.py"
    action = rng.choice(["indent", "rename", "stub", "split", "shuffle", "delete", "encode"])
    if action == "indent":
        files[name] = ["  " + line for line in lines]
    elif action == "rename":
        files[fresh] = files.pop(name)
    elif action == "stub":
        files[fresh], files[name] = lines, [f"import f{step}"]
    elif action == "split" and len(lines) > 3:  # a line that moves alone is a new one
        files[name], files[fresh] = lines[:2], [*lines[2:], f"end{step}"]
    elif action == "shuffle":
        files[name] = rng.sample(lines, len(lines))
    elif action == "delete" and len(files) > 2:
        del files[name]
    if rng.random() < 0.5:
        return []
    name = rng.choice(sorted(files))
    at = rng.randint(0, len(files[name]))
    files[name] = [*files[name][:at], f"print('é', {step})", *files[name][at:]]
    return [(name, at + 1)] if name.startswith("src/") else []


@pytest.mark.parametrize("seed", range(3))
def test_the_four_places_agree_on_a_random_history(repo, seed):
    rng = random.Random(seed)
    names = ("src/a.py", "src/b.py", "tools/c.py")
    files = {name: [f"x = '{name}'", "print('é')", "y = 1", "print(y)"] for name in names}
    start(repo, {name: "\n".join(lines) for name, lines in files.items()})
    for step in range(8):
        before, old = dict(files), repo.head()
        planted = random_change(rng, files, step)
        gone = sorted(before.keys() - files.keys())
        patch = [f"*** Delete File: {name}" for name in gone]
        for name, lines in files.items():
            patch += [f"*** Add File: {name}", *(f"+{line}" for line in lines)]
        command = "\n".join(["*** Begin Patch", *patch, "*** End Patch"])
        assert is_refused(repo, "apply_patch", {"command": command}) == bool(planted)

        for name in gone:
            (repo.path / name).unlink()
        for name, lines in files.items():
            repo.put(name, rng.choice(["\n", "\r\n"]).join(lines).encode(rng.choice(ENCODINGS[:6])))
        repo.git("add", "--all")
        assert_forbidden(repo, planted, "--staged")
        tree = repo.git("write-tree").stdout.strip()
        new = repo.git("commit-tree", "-p", old, "-m", "Step", tree).stdout.strip()
        assert_forbidden(repo, planted, "--base", old, "--rev", new)
        assert_forbidden(repo, planted, "--push", old, "--rev", new)
        repo.git("update-ref", "HEAD", new)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({"t/a": "print(1)"}, {"src/b": "print(1)\nnew"}, [("src/b", 1)]),
        ({"src/a": "a\nprint(1)", "src/b": "b"}, {"src/b": "b\nprint(1)"}, [("src/b", 2)]),
        ({"src/a": OLD, "src/b": "b\n"}, {"src/b": "b\n" + OLD}, []),
        ({"src/a": OLD}, {"src/a": OLD, "src/b": OLD}, [("src/b", 2)]),
        ({"src/a": OLD}, {"src/a": "print('é')\n" + OLD}, [("src/a", 1)]),
        ({"t/a": OLD}, {"src/a": OLD + "more"}, []),
        ({"t/a": OLD}, {"src/b": OLD}, []),
        ({"src/a": "print('表示')".encode("gbk")}, {"src/a": "print('表示')"}, []),
        ({"src/a": "print('表示')"}, {"src/a": "print('显示')"}, [("src/a", 1)]),
        ({"src/a": b"print('\xe9')"}, {"src/a": b"print('\xe8')"}, [("src/a", 1)]),
        ({"src/n.ipynb": notebook("print(1)")}, {"src/n.ipynb": notebook("print(1)\n", "x")}, []),
        ({}, {"src/n.ipynb": notebook("print(1)")}, [("src/n.ipynb", 13)]),
        ({}, {"src/a": b"\0\0\1\nprint(1)\n" * 99_999, "src/b": "print(1)"}, [("src/b", 1)]),
        ({"src/a": "a\nprint(1)"}, {"src/b": "b\nprint(1)"}, [("src/b", 2)]),
        ({"src/a": "a\nprint(1)"}, {"src/a": "a", "src/b": "print(1)"}, [("src/b", 1)]),
        ({"src/a": "print(1)"}, {"src/b": "  print(1)"}, []),
        ({"src/a": "a\nprint(1)"}, {"src/x/a": "b\nprint(1)"}, []),
        ({"src/a": "a\nprint(1)\nb"}, {"src/x/a": "a\nprint(1)\nprint(1)\nb"}, [("src/x/a", 3)]),
    ],
    ids=range(18),
)
def test_which_lines_are_added(repo, before, after, expected):
    start(repo, before)
    for name in before:
        (repo.path / name).unlink()
    for name, content in after.items():
        repo.put(name, content)
    repo.git("add", "--all")
    assert_forbidden(repo, expected, "--staged")


@pytest.mark.parametrize("encoding", ENCODINGS[:5])
def test_lines_do_not_depend_on_where_chunks_end(encoding):
    data = "first line\r\né\r\n\r\nlast".encode(encoding)
    for cut in range(8, len(data)):
        blocks = blocks_of("a", [data[:cut], data[cut:]])
        lines = [pair for block in blocks for pair in zip(*block, strict=True)]
        assert lines == [(1, "first line"), (2, "é"), (3, ""), (4, "last")]


def test_a_cell_keeps_its_old_lines(repo):
    start(repo, {"src/n.ipynb": notebook("print(1)\n", "x")})
    edit = {"notebook_path": "src/n.ipynb", "cell_id": "c", "new_source": "print(1)\ny"}
    assert not is_refused(repo, "NotebookEdit", edit)
    assert is_refused(repo, "NotebookEdit", edit | {"edit_mode": "insert"})
    assert is_refused(repo, "NotebookEdit", edit | {"new_source": "print(2)"})


def test_a_file_that_no_rule_covers_is_not_read(repo):
    start(repo, {"data/rows": "print(0)"})
    repo.put("data/rows", "print(2)")
    repo.put("src/a", "print(1)")
    repo.git("add", "--all")
    for oid in repo.git("rev-parse", ":data/rows", "HEAD:data/rows").stdout.split():
        stored = repo.path / ".git/objects" / oid[:2] / oid[2:]
        stored.chmod(0o600)
        stored.unlink()
    assert_forbidden(repo, [("src/a", 1)], "--staged")


def test_a_base_that_moved_excuses_only_the_same_change(repo, monkeypatch):
    start(repo, {"src/a": "a\n", "src/b": "b\n"})
    repo.git("switch", "--create", "side")
    repo.put("src/a", "a\nprint(1)\n")
    repo.put("src/new", "print(2)\n")
    repo.commit()
    repo.git("switch", "main")
    repo.put("src/a", "a\nprint(1)\n")
    repo.put("src/other", "print(2)\n")
    repo.commit()
    assert_forbidden(repo, [("src/new", 1)], "--base", "main", "--rev", "side")
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "main")
    monkeypatch.setenv("PRE_COMMIT_TO_REF", "side")
    assert_forbidden(repo, [("src/new", 1)], "--hook")


def test_a_push_tells_old_lines_from_new_ones(repo):
    old = "".join(f"print({n})\n" for n in range(250))
    repo.put("src/a", old)
    repo.commit()
    start(repo, {})
    repo.put("src/a", old.replace("print", "  print") + "print('new')\n")
    repo.commit()
    tip = repo.head()
    repo.git("update-ref", "-d", "refs/heads/main")
    assert_forbidden(repo, [("src/a", 251)], "--push", "0" * 40, "--rev", tip)


def test_git_settings_change_nothing(repo, monkeypatch):
    start(repo, {"src/a": "word\n" * 8})
    repo.put("src/a", "word\n" * 8 + "print(1)\n")
    repo.commit()
    for setting in ("diff.orderFile=no", "blame.ignoreRevsFile=no", "submodule.recurse=true"):
        repo.git("config", *setting.split("="))
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u3")
    assert_forbidden(repo, [("src/a", 9)], "--base", "HEAD~")
    assert [each["id"] for each in repo.json("log")] == ["no-print"]


def test_a_search_of_many_lines_finds_what_a_search_of_each_does():
    rng = random.Random(0)
    patterns = [r"^a", r"b$", r"\Aa", r"a\s+b", r"^$", r"a[^b]b", r"(?i)A\b", r"\Qa.", r"(?s)a.b"]
    for _ in range(200):
        chosen = rng.sample(patterns, 2)
        details = ["forbid: b.", *(f"forbid-regex: {each}" for each in chosen)]
        [ban] = parse(entry("ban", "No", *details, kind="constraint")).entries
        texts = ["".join(rng.choices("ab .", k=rng.randrange(4))) for _ in range(4)]
        lines = [Line("f", number, text) for number, text in enumerate(texts)]
        searches = [re2.compile(each).search for each in [r"b\.", *chosen]]
        expected = [line for line in lines if any(search(line.text) for search in searches)]
        assert [each.line for each in violations([ban], lines)] == expected
