import pytest

from git_pmem.entry.pages import outline, patched
from git_pmem.errors import PmemError


def test_front_matter_comes_before_the_heading():
    assert outline("---\ntitle: Pool\nsummary: Its size\n---\n# Other\n") == ("Pool", "Its size")


def test_a_patch_needs_exactly_one_match():
    assert patched("one two\r\n", "two\n", "2\n") == "one 2\r\n"
    with pytest.raises(PmemError, match="more than once"):
        patched("aaa", "aa", "b")
    with pytest.raises(PmemError, match="not in the page"):
        patched("one", "two", "2")
