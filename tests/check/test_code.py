"""Constraints that enforce themselves, and the entries that a change touches."""

import json

import pytest

from tests.support import ROOT, entry, new_repository

OLD = "".join(f"line {n}\n" for n in range(20)) + "eval(old)\n"


@pytest.fixture
def guarded(memory):
    memory.put("src/old.py", OLD)
    memory.commit()
    memory.pmem("write", "no-eval", "Never evaluate input", "--forbid", "eval(", "--path", "src")
    memory.pmem("write", "no-print", "Use the logger", "--forbid-regex", r"^\s*print\(")
    memory.commit()
    memory.pmem("install")
    return memory


@pytest.mark.parametrize("name", ["src/new.py", 'src/有 "quote".py'])
def test_an_added_line_is_an_error_everywhere(guarded, name):
    guarded.put(".gitattributes", "*.py -diff\n")
    guarded.put(name, "ok\r\n++ b/x\r\neval(x)\r\n")
    output = guarded.commit(status=1).output
    assert f"{name}:3: error: `eval(` is forbidden by 'no-eval': Never evaluate input" in output
    assert guarded.rules("--staged") == ["forbidden"]
    guarded.git("commit", "--no-verify", "-m", "Anyway")
    assert guarded.rules("--base", "HEAD~")[0] == "forbidden"


@pytest.mark.parametrize(
    "command",
    [
        "echo 'eval(x)' > elsewhere.py",
        "echo 'eval(x)  # pmem:allow no-eval' > src/new.py",
        "git mv src/old.py src/renamed.py",
        "git rm -q src/old.py; mkdir -p src/x; printf 'all\\nnew\\n  eval(old)\\n' > src/x/old.py",
        "echo more >> src/old.py",
        "echo 'x = print(1)' > a.py",
        "git pmem write no-eval --status done; echo 'eval(x)' > src/new.py",
    ],
)
def test_what_passes(guarded, command):
    guarded.run("sh", "-c", command)
    guarded.commit()


def test_an_excuse_is_for_one_constraint(guarded):
    guarded.put("src/a.py", "print(eval(x))  # pmem:allow no-eval pmem:allow no-print-2\n")
    guarded.git("add", "--all")
    [finding] = guarded.json("check", "--staged", status=1)["findings"]
    assert "'no-print'" in finding["message"]


def test_in_a_merge_only_what_no_parent_has_is_added(guarded):
    guarded.git("switch", "--create", "side")
    guarded.put("src/side.py", "eval(theirs)\n")
    guarded.git("add", "--all")
    guarded.git("commit", "--no-verify", "-m", "Side")
    guarded.git("switch", "main")
    guarded.commit("Main")
    guarded.git("merge", "side")
    guarded.git("reset", "--hard", "HEAD~")
    guarded.git("merge", "--no-commit", "side")
    guarded.put("src/side.py", "eval(theirs)\neval(slipped_in)\n")
    output = guarded.commit(status=1).output
    assert ("side.py:1:" in output, "side.py:2:" in output) == (False, True)


def test_a_server_judges_only_commits_that_are_new_to_it(guarded, tmp_path):
    server = new_repository(tmp_path / "server", "--bare")
    server.put("hooks/pre-receive", (ROOT / "hooks/pre-receive").read_text(), 0o755)
    guarded.git("push", server.path, "main", "main:copy")
    guarded.put("src/new.py", "eval(x)\n")
    guarded.git("add", "--all")
    guarded.git("commit", "--no-verify", "-m", "Bad")
    for ref in ("main", "main:new-branch"):
        assert "src/new.py:1: error" in guarded.git("push", server.path, ref, status=1).output
    guarded.put("src/new.py", "mended\n")
    guarded.commit()
    guarded.git("push", server.path, "main", ":copy")


@pytest.mark.parametrize("pattern", ["(?<=a)b", "(", "a*"])
def test_a_bad_pattern_is_refused_when_written_and_named_when_typed(repo, pattern):
    assert pattern in repo.pmem("write", "a", "Text", "--forbid-regex", pattern, status=1).stderr
    repo.put(".ai/bugs.md", entry("a", "Text", f"forbid-regex: {pattern}", kind="constraint"))
    assert repo.rules() == ["bad-pattern"]


def test_only_a_constraint_forbids(repo):
    repo.pmem("write", "a", "Text", "--kind", "fact", "--forbid", "x", status=1)


@pytest.mark.parametrize("change", ["no-eval --remove-detail eval(", "no-print --path src"])
def test_weakening_one_shows_in_review(guarded, change):
    guarded.pmem("write", *change.split())
    guarded.commit()
    assert guarded.rules("--base", "HEAD~") == ["constraint-changed"]


PATCH = "*** Begin Patch\n*** Update File: src/old.py\n@@\n-line 1\n+{}\n*** End Patch"


@pytest.mark.parametrize(
    ("tool", "arguments", "is_refused"),
    [
        ("Write", {"file_path": "src/new.py", "content": "eval(x)"}, True),
        ("Write", {"file_path": "src/old.py", "content": "new\n" + OLD}, False),
        ("Write", {"file_path": "src/ignored.py", "content": "eval(x)"}, False),
        ("Edit", {"file_path": "src/old.py", "old_string": "old", "new_string": "new"}, True),
        ("Edit", {"file_path": "src/old.py", "old_string": "line 3", "new_string": "x"}, False),
        ("MultiEdit", {"file_path": "src/old.py", "edits": [1, {"new_string": "eval("}]}, True),
        ("apply_patch", {"command": PATCH.format("eval(x)")}, True),
        ("apply_patch", {"command": PATCH.format("eval(x) # pmem:allow no-eval")}, False),
    ],
)
def test_an_edit_is_refused_before_it_lands(guarded, tool, arguments, is_refused):
    guarded.put(".gitignore", "ignored.py\n")
    payload = {"hook_event_name": "PreToolUse", "cwd": str(guarded.path), "tool_name": tool}
    reply = guarded.pmem("hook", stdin=json.dumps(payload | {"tool_input": arguments})).stdout
    assert bool(reply) == is_refused == ("Never evaluate input" in str(reply))


def test_a_review_shows_the_entries_that_the_change_touches(memory):
    memory.put("src/pool.py", "")
    memory.write_all(
        [
            {"id": "fixed", "conclusion": "pool.py leaked", "kind": "bug", "status": "resolved"},
            {"id": "symbol", "conclusion": "Slow", "symbol": "acquire"},
            {"id": "retired", "conclusion": "T", "path": "src", "status": "superseded"},
            {"id": "retries", "conclusion": "Runs are never retried"},
            *(
                {"id": f"wide-{n}", "conclusion": "T", "kind": "bug", "path": "src"}
                for n in range(25)
            ),
        ]
    )
    memory.commit()
    memory.pmem("install")
    memory.put("src/pool.py", "acquire()\n")
    memory.pmem("write", "twice", "Runs retry twice")
    assert memory.commit().output.count("note:") == 4
    report = memory.json("check", "--base", "HEAD~", "--strict")
    assert [each["id"] for each in report["related"][:2]] == ["symbol", "fixed"]
    assert report["related"][1] == {**memory.json("read", "fixed")[0], "files": ["src/pool.py"]}
    assert (len(report["related"]), report["related_omitted"]) == (20, 7)
    [similar] = (each for each in report["findings"] if each["rule"] == "similar-entry")
    assert "'twice' may oppose the entry 'retries'" in similar["message"]
    annotations = memory.pmem("check", "--base", "HEAD~", "--format", "github").stdout
    assert "::notice file=src/pool.py,line=1,title=related-entry::the resolved bug" in annotations
    assert "pool.py leaked" in memory.pmem("diff", "HEAD~...HEAD", "--format", "markdown").stdout


@pytest.mark.parametrize("change", ["mv src lib", "rm src/old.py"])
def test_the_commit_that_breaks_a_tie_is_warned_and_no_later_one(guarded, change):
    guarded.git(*change.split())
    assert "'no-eval' is tied to src, which is not there" in guarded.commit().output
    guarded.put("other.py", "")
    guarded.commit()
    guarded.git("rm", "other.py")
    assert "missing-path" not in guarded.commit().output
