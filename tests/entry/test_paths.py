import pytest

from git_pmem.entry.layout import memory_file
from git_pmem.entry.paths import MAX_PATH_CHARS, covers, overlapping
from git_pmem.errors import UsageError


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        (".", "a.py", True),
        ("src", "src/db/pool.py", True),
        ("src", "srcs/pool.py", False),
        ("*.sql", "db/old/a.sql", True),
        ("src/*.py", "lib/a.py", False),
        ("src/**/pool.py", "src/pool.py", True),
        ("*/db/**", "src/db", True),
        ("src", "src2/a.py", False),
        ("src/*.py", "src/db/a.py", False),
        ("src/**/*.py", "src/a.py", True),
        ("*.sql", "db/a.sql", True),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
    ],
)
def test_what_a_pattern_covers(pattern, path, expected):
    assert covers(pattern, path) is expected


def test_text_too_long_for_a_path_overlaps_nothing():
    longest = "src/".ljust(MAX_PATH_CHARS, "a")
    assert overlapping(["src", "lib"], [longest]) == ["src"]
    assert overlapping(["src", "lib"], [longest + "a", "lib/a.py"]) == ["lib"]


@pytest.mark.parametrize(
    ("spelling", "file"),
    [
        ("Bugs", "bugs.md"),
        (".ai/bugs.md", "bugs.md"),
        ("/home/me/memory/bugs.md", "bugs.md"),
        ("C:\\memory\\library\\db\\a.md", "library/db/a.md"),
        ("Library/db/", "library/db"),
    ],
)
def test_the_spellings_of_a_memory_file(spelling, file):
    assert memory_file(spelling) == file


@pytest.mark.parametrize("spelling", ["notes", "library/../a.md", "library/.hidden.md"])
def test_no_other_name_is_a_memory_file(spelling):
    with pytest.raises(UsageError, match="not a memory file"):
        memory_file(spelling)
