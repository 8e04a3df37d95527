"""Whatever a reader is served, `check` has judged."""

import os

import pytest

from git_pmem.entry.paths import FileSet, covers
from tests.support import entry, fake_token, new_repository

CONFLICT = "<<<<<<< HEAD\n{}=======\n{}>>>>>>> side\n"
ESCAPED = entry("a", fake_token()).replace("[", "\\[").replace("_", "\\_")


@pytest.mark.parametrize(
    ("files", "rule"),
    [
        ({"bugs.md": ESCAPED}, "credential"),
        ({"library/a.md": ESCAPED}, "credential"),
        ({"pages/a.md": fake_token().replace("_", "\\_")}, "credential"),
        ({f"pages/{fake_token()}.md": "Text"}, "credential"),
        ({f"library/{fake_token()}.md": entry("a")}, "credential"),
        ({"config": f"# {fake_token()}\n"}, "credential"),
        ({"pages/a\n::notice::b.md": "Text"}, "bad-name"),
        ({os.fsdecode(b"library/caf\xe9.md"): entry("a")}, "bad-name"),
        ({f"pages/{'d/' * 40}a.md": "Text"}, "bad-name"),
        ({f"library/{'d/' * 40}a.md": entry("a")}, "bad-name"),
        ({"pages/Db.md": "Text", "pages/db.md": "Text"}, "name-clash"),
        ({"library/é.md": entry("a"), "library/e\u0301.md": entry("b", "Other")}, "name-clash"),
        ({"pages/a.md": "```\n" + CONFLICT.format("1\n", "2\n") + "```\n"}, "conflict-markers"),
        ({"bugs.md": "<!--\n" + CONFLICT.format("1\n", "2\n") + "-->\n"}, "conflict-markers"),
    ],
    ids=range(14),
)
def test_every_check_finds_it(library, files, rule):
    library.pmem("install")
    for name, text in files.items():
        library.put(f".ai/{name}", text)
    expected = [rule, *["not-canonical"] * (ESCAPED in files.values())]
    assert library.rules() == expected
    output = library.commit(status=1).output
    library.git("commit", "--quiet", "--no-verify", "-m", "Anyway")
    assert library.rules("--rev", "HEAD") == library.rules("--base", "HEAD~") == expected
    output += library.pmem("diff", "HEAD~", "--format", "markdown", status=None).output
    assert fake_token() not in output
    assert "\n::" not in output


def test_nothing_in_conflict_is_served(repo):
    repo.put(".ai/pages/brief.md", "Goal\n" + CONFLICT.format("disputed\n", "other\n"))
    details = CONFLICT.format("", "  - cause: other\n")
    repo.put(".ai/bugs.md", entry("whole") + entry("a", "Its details are disputed") + details)
    for command in ("summary", "search disputed", "page read brief", "read"):
        assert "disputed" not in repo.pmem(*command.split(), status=None).stdout
    assert repo.ids() == ["whole"]


def test_an_indented_example_of_a_conflict_is_none(repo):
    example = CONFLICT.format("a\n", "b\n")
    repo.pmem("page", "write", "git", stdin=f"```\n{example}```\n", status=1)
    repo.pmem("page", "write", "git", stdin=f"```\n {example.replace(chr(10), chr(10) + ' ')}```\n")
    assert repo.rules() == []


def test_a_submodule_is_not_passed_as_checked(repo, tmp_path):
    other = new_repository(tmp_path / "other")
    other.put("memory.md", entry("a"))
    other.commit()
    repo.git("submodule", "add", other.path, ".ai")
    repo.commit()
    assert repo.rules("--rev", "HEAD") == ["submodule"]


@pytest.mark.parametrize("path", ["src/a.py", "app/[id]/page.tsx", "app/[...all]/*.tsx"])
@pytest.mark.parametrize("base", ["main", "side"])
def test_check_base_sees_that_either_side_renamed_a_file(repo, path, base):
    repo.put("app/i/page.tsx", "what the brackets would match as a glob")
    file = repo.put(path.replace("*", "page"), "text")
    repo.pmem("write", "rule", "Text", "--kind", "constraint", "--path", path)
    repo.commit()
    assert repo.rules() == []
    repo.git("switch", "--create", "side")
    file.rename(repo.path / "renamed")
    repo.commit()
    assert repo.rules() == ["missing-path"]
    repo.git("switch", "main")
    repo.commit()
    other = "side" if base == "main" else "main"
    assert set(repo.rules("--base", base, "--rev", other)) - {"related-entry"} == {"missing-path"}


def test_a_clean_merge_that_drops_the_other_side_s_entries_is_named(repo):
    repo.pmem("install")
    repo.commit()
    repo.git("switch", "--create", "side")
    repo.pmem("write", "theirs", "Text")
    repo.commit()
    repo.git("switch", "main")
    repo.commit("Another")
    assert "removes 1 active entry: theirs" in repo.git("merge", "-s", "ours", "side").output


def test_a_credential_that_came_and_went_gets_a_notice(repo):
    repo.commit()
    for text in (fake_token(), "It is in the vault"):
        repo.put(".ai/bugs.md", entry("a", text))
        repo.commit()
    assert repo.rules("--base", "HEAD~2") == ["past-credential"]
    assert repo.rules("--base", "HEAD~") == []


def test_two_changes_to_an_image_are_no_business_of_ours(repo):
    for switch, version in (("--orphan=a", 1), ("--create=b", 2), ("a", 3)):
        repo.git("switch", switch)
        repo.put(".ai/pages/diagram.png", b"\x89PNG%d" % version)
        repo.commit()
    assert repo.rules("--base", "b") == []


@pytest.mark.parametrize("variable", ["GIT_LITERAL_PATHSPECS", "GIT_ICASE_PATHSPECS"])
def test_pathspec_settings_change_no_answer(repo, variable):
    repo.put("src/a.py", "")
    repo.pmem("write", "a", "Text", "--path", "src/a.py")
    repo.commit()
    for command in (["log"], ["check", "--rev", "HEAD"], ["stale"]):
        assert repo.json(*command, env={variable: "1"}) == repo.json(*command)


def test_a_long_lead_is_not_copied_for_each_bullet(repo):
    repo.put(".ai/bugs.md", entry("a", "Text", "x" * 5000 + ":") + "    - a\n" * 500)
    assert len(repo.pmem("read").stdout) < 10_000


def test_lists_past_the_stated_depth_are_refused_and_not_dropped(repo):
    for depth, status in ((30, 0), (40, 1)):
        repo.put("notes.md", "".join(f"{'  ' * n}- level {n}\n" for n in range(depth)))
        repo.pmem("import", "markdown", "notes.md", "--apply", status=status)
    assert "level 29" in repo.pmem("read").stdout


def test_a_file_set_agrees_with_trying_every_file():
    files = ["a", "a.py", "a/b.py", "a-b/c", "a/[id]/c.ts", "a/i/c.ts", "b/a/b.py", "b/v1/x"]
    patterns = [
        ".",
        "a",
        "a/b.py",
        "*.py",
        "**/a/*.py",
        "a/[id]",
        "a/[id]/*",
        "*/v[0-9]",
        "**",
        "z",
    ]
    for pattern in patterns:
        expected = sorted(file for file in files if covers(pattern, file))
        assert list(FileSet(files).covered_by(pattern)) == expected
