"""Braces and `!`, wherever a path is given."""

import pytest

from git_pmem.entry.paths import FileSet, alternatives, covers, fixed_part, overlapping
from git_pmem.freshness.disk import Disk
from git_pmem.importers.markdown.matter import front_matter_of
from git_pmem.rules.bans import violations
from git_pmem.rules.lines import Line
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace
from tests.support import entry

FILES = ["!odd.md", "lib/a.js", "src/a.test.ts", "src/ui/b.tsx", "{a,b}/c.py", "{{name}}/d.py"]


@pytest.mark.parametrize(
    ("pattern", "covered", "fixed"),
    [
        ("*.{js,{ts,tsx}}", FILES[1:4], "."),
        ("{lib,src/ui}", ["lib/a.js", "src/ui/b.tsx"], "."),
        ("src/{ui/*.tsx, gone}", ["src/ui/b.tsx"], "src"),
        ("{a,b}/*.py", ["{a,b}/c.py"], "."),
        ("{{name}}/d.py", ["{{name}}/d.py"], "{{name}}/d.py"),
        ("src/{a,", [], "src/{a,"),
    ],
)
def test_every_matcher_reads_braces_alike(pattern, covered, fixed):
    assert [file for file in FILES if covers(pattern, file)] == covered
    assert [file for file in FILES if overlapping([pattern], [file])] == covered
    assert overlapping(FILES, [pattern]) == covered
    assert list(FileSet(FILES).covered_by(pattern)) == covered
    assert fixed_part(pattern) == fixed


def test_too_many_alternatives_are_not_spelled_out():
    assert len(alternatives("{a,b}" * 8)) == 256
    assert alternatives("{a,b}" * 200) == ("{a,b}" * 200,)


@pytest.mark.parametrize(
    ("paths", "refused"),
    [
        (["src/**/*.{ts,tsx}", "!*.test.ts"], ["src/ui/b.tsx"]),
        (["!{src,lib}", "!*.py"], ["!odd.md"]),
        (["./!odd.md"], ["!odd.md"]),
    ],
)
def test_where_a_ban_holds(repo, paths, refused):
    details = [f"path: {path}" for path in paths]
    repo.put(".ai/memory.md", entry("ban", "No any", "forbid: any", *details, kind="constraint"))
    ban = Snapshot(Workspace(str(repo.path)).project).catalogue.require("ban").entry
    found = violations([ban], [Line(file, 1, "any") for file in FILES])
    assert [violation.line.file for violation in found] == refused


def test_braces_are_missing_only_if_every_alternative_is(repo):
    repo.put("src/a.ts", "")
    disk = Disk(str(repo.path))
    assert disk.has("{src,lib}/*.{js,ts}")
    assert not disk.has("{src,lib}/*.{js,py}")


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("!gen/**", "!src/gen/**"),
        ("*.{ts,tsx}", "src/*.{ts,tsx}"),
        ("src/{a,b}.ts", "src/{a,b}.ts"),
        ("{../lib,a.ts}", "{lib,src/a.ts}"),
        ("!../lib", "!lib"),
        ("../!odd.md", "./!odd.md"),
    ],
)
def test_a_pattern_typed_in_a_subfolder(repo, typed, stored):
    repo.put("src/a.ts", "")
    assert Workspace(str(repo.path / "src")).path_from_root(typed) == stored


def test_a_query_can_leave_files_out(repo):
    asked = Workspace(str(repo.path)).paths_asked_for(["!src", "!*.py"])
    assert overlapping(FILES, asked) == ["!odd.md", "lib/a.js"]
    assert overlapping(FILES, ["!odd.md"]) == ["!odd.md"]


@pytest.mark.parametrize(
    ("written", "globs"),
    [
        ("a/*.{js,{ts, tsx}}, b", ("a/*.js", "a/*.ts", "a/*.tsx", "b")),
        ('["**/*", "!{a,b}/**"]', ("!a/**", "!b/**")),
        ("[src/*.[ch], app/[id]/x]", ("src/*.[ch]", "app/[id]/x")),
        ("{a,b,c}/{d,e,f}/{g,h,i}", ("{a,b,c}/{d,e,f}/{g,h,i}",)),
    ],
)
def test_the_globs_of_front_matter(written, globs):
    assert front_matter_of(f"---\nglobs: {written}\n---\nText\n").globs == globs
