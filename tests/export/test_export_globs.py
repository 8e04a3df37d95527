"""An exported glob may match more than its entry covers, and never less."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from git_pmem.entry.paths import FileSet, covers
from git_pmem.export.globs import globs_for

FILES = ["Makefile", "src/a.py", "src/v1.2/b.py", "app/[id]/page.tsx", "my docs/a,b.md"]
NAMES = ["a", "b", "a.py", "b.ts", "[id]", "a b", "{a,b}", "é"]
PARTS = [*NAMES, "*", "**", "*.py", "?", "[a-b]", "a*", "*.{py,ts}", "{a,b/a}", "a**", "[a-b].py"]


def paths_of(parts):
    return st.lists(st.sampled_from(parts), min_size=1, max_size=3).map("/".join)


def strictly_matches(glob, file):
    """From the root, and with nothing implied below a match."""
    meanings = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}
    pieces = re.split(r"(\*\*/|\*\*|\*)", glob)
    return re.fullmatch("".join(meanings.get(each, re.escape(each)) for each in pieces), file)


@pytest.mark.parametrize(
    ("path", "globs"),
    [
        ("src", "src/**"),
        ("src/*", "src/**"),
        ("src/a.py", "src/a.py"),
        ("src/v1.2", "src/v1.2/**"),
        ("Makefile", "Makefile"),
        ("*.{py,ts}", "**/*.py **/*.ts"),
        ("app/[id]/page.tsx", "app/*/page.tsx"),
        ("my docs/a,b.md", "my*docs/a*b.md"),
        ("src/[a-c]?.py", "src/*.py"),
        ("dist", "dist dist/**"),
        (".", ""),
        ("**/*", ""),
        ("src/" + "{a,b}" * 9, "src/**"),
    ],
)
def test_translation(path, globs):
    assert globs_for([path], FileSet(FILES)) == tuple(globs.split())


@given(paths_of(PARTS), st.lists(paths_of(NAMES), min_size=20, max_size=40))
def test_no_covered_file_is_missed(path, names):
    files = [name for name in names if not any(other.startswith(f"{name}/") for other in names)]
    globs = globs_for([path], FileSet(files))
    assert not re.search(r"[][{},?!\"' ]", "".join(globs))
    for file in files:
        if globs and covers(path, file):
            assert any(strictly_matches(glob, file) for glob in globs)
