"""Our patterns against RE2 itself, whose syntax they have."""

import pytest
import re2
from hypothesis import given, settings
from hypothesis import strategies as st

from git_pmem.rules.patterns import PatternError, matcher, translated

PIECES = r"""
    a b K k é 中 п 1 _ - & ~ # < ] } { , . ^ $ | * + ? *? {2} {1,} {0,2} {,2} {02} ( ) ) (?: (?i)
    (?i: (?P<n> (?s) (?U) [ [^ ] ] [a-c] [^a] []a] [a-] [a&&b] [+--] [[] [\w-.] [\d\s] [^\W] [~~]
    [[:alpha:]] [[:^digit:]] [\x41-\x{4e2d}] [\p{Han}\]] \b \d \D \s \S \w \W \A \z \. \< \> \- \_
    \t \x41 \101 \0 \pL \PL \p{Han} \p{^Han} \P{^Cyrillic} \p{Lu} \Qa.\E \Q* \1 \e (?= \
""".split()
LINES = st.text("abcAKkKéÉ中п1٣_-&~#<>]}{[,.*+ \t\v\r\u3000", max_size=6)


def theirs(pattern):
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern.encode(), options)
    except re2.error:
        return None


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=4), st.lists(LINES, min_size=8))
def test_a_pattern_means_what_it_does_in_re2(pieces, lines):
    pattern = "".join(pieces)
    if original := theirs(pattern):
        ours = matcher(translated(pattern))
        for line in [*lines, pattern]:
            assert ours(line) == bool(original.search(line.encode())), line


@pytest.mark.parametrize(
    "pattern", ["a(", "a)", "[a", "[]", "a**", "a++", r"(a)\1", "a(?=b)", "a{1001}", "[z-a]", "a\\"]
)
def test_what_re2_refuses_is_refused(pattern):
    assert theirs(pattern) is None
    with pytest.raises(PatternError):
        matcher(translated(pattern))


def test_a_pattern_that_would_hang_a_backtracking_engine_is_answered():
    assert not matcher(translated("(a+)+$"))("a" * 100_000 + "b")
