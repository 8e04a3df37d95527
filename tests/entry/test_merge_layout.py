"""Where a merge puts things, beyond which entries it keeps."""

from functools import partial

import pytest

from git_pmem.entry.merge import merge
from git_pmem.git.merge import merge_text
from git_pmem.git.run import Git
from tests.support import entry

A, B, C = map(entry, "abc")


@pytest.fixture
def merged(tmp_path):
    return partial(merge, merge_text=partial(merge_text, Git(str(tmp_path))))


def test_entries_added_at_one_place_are_sorted_and_the_last_newline_stays(merged):
    assert merged(A, A + C, A + B) == (A + B + C, True)


@pytest.mark.parametrize("top", ["# Bugs\n", "# Bugs\n\n"])
def test_an_entry_edited_here_and_deleted_there_conflicts_in_its_place(merged, top):
    text, is_clean = merged(top + A + B + C, top + A + entry("b", "New") + C, top + A + C)
    assert not is_clean
    assert text.startswith(top + A + "<<<<<<< ours\n")
    assert text.endswith(">>>>>>> theirs\n" + C)


def test_an_entry_stays_below_a_heading_that_the_other_side_reworded(merged):
    assert merged("# Old\n\n", "# Old\n\n" + A, "# New\n\n" + B) == ("# New\n\n" + A + B, True)
