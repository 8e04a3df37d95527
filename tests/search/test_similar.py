from hypothesis import given
from hypothesis import strategies as st

from git_pmem.memory.collection import Located, card_of
from git_pmem.memory.entry import Entry
from git_pmem.search.similar import likenesses, likenesses_among

WORDS = "pool cache retry index queue token parser worker schema never".split()


@given(st.lists(st.sets(st.sampled_from(WORDS), min_size=1), max_size=12))
def test_comparing_by_rare_words_finds_what_comparing_all_does(conclusions):
    entries = [
        Entry(f"e{number:02}", "2026-01-05", "active", "fact", " ".join(sorted(words)))
        for number, words in enumerate(conclusions)
    ]
    cards = [card_of(Located(entry, "memory.md", 1)) for entry in entries]
    expected = {}
    for number, entry in enumerate(entries):
        expected |= likenesses([entry], cards[:number])
    assert likenesses_among(cards) == expected
