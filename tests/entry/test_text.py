import shlex

import pytest

from git_pmem.entry.text import clipped, count, shell_word


@pytest.mark.parametrize("text", ["plain", "it's", "a b", "$HOME", "连接池"])
def test_a_suggested_word_reaches_the_command_unchanged(text):
    assert shlex.split(shell_word(text)) == [text]


def test_the_ellipsis_counts_toward_the_limit():
    assert [clipped("abcde", limit) for limit in (5, 4)] == ["abcde", "abc…"]


def test_plurals():
    assert [count(number, "page") for number in (0, 1, 1000)] == [
        "0 pages",
        "1 page",
        "1,000 pages",
    ]
