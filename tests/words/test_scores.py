import pytest

from git_pmem.recall.search import passages
from git_pmem.words.ranking import Part, Ranking, Text, Texts
from git_pmem.words.terms import terms


def scores(query, *bodies, skipped=frozenset()):
    part = Part(Texts([Text("", body) for body in bodies]), skipped)
    return Ranking([part], query).scores


def test_a_word_counts_for_more_the_fewer_texts_have_it():
    found = scores("pool lock", "pool", "lock", "lock", "lock")
    assert found[0] > found[1] == found[2]


def test_a_word_counts_for_more_in_a_short_text():
    found = scores("pool", "pool dry", "pool dry night import worker")
    assert found[0] > found[1]


def test_each_repeat_adds_less():
    found = scores("pool", "pool dry dry", "pool pool dry", "pool pool pool")
    assert found[1] - found[0] > found[2] - found[1] > 0


def test_a_skipped_text_changes_no_score():
    kept = ("pool dry", "pool lock night")
    found = scores("pool", *kept, "pool pool import worker", skipped={2})
    assert found == pytest.approx(scores("pool", *kept))


def test_each_name_in_a_path_is_an_identifier():
    assert set(terms("pool_size")) <= set(terms("src/pool_size.py"))


@pytest.mark.parametrize("word", ["ภาษา", "连接池"])
def test_a_script_without_spaces_is_matched_by_pairs(word):
    assert {word[:2], word[1:3]} <= set(terms(word))


def test_a_heading_or_much_text_starts_a_passage():
    long = "x" * 700
    found = list(passages(f"\n# One\n- first\n\n# Two\n{long}\nrest\n"))
    assert found == [(2, ["# One", "first"]), (5, ["# Two", long]), (7, ["rest"])]
