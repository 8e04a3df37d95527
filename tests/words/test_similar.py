from hypothesis import given
from hypothesis import strategies as st

from git_pmem.entry.collection import Located, card_of
from git_pmem.entry.entry import Entry
from git_pmem.words.similar import _NEARLY, _claim, _dice, find_similar

WORDS = "pool cache retry index queue token parser worker schema never".split()


@given(st.lists(st.sets(st.sampled_from(WORDS), min_size=1), max_size=12))
def test_comparing_by_rare_words_finds_what_comparing_all_does(conclusions):
    entries = [
        Entry(f"e{number:02}", "2026-01-05", "active", "fact", " ".join(sorted(words)))
        for number, words in enumerate(conclusions)
    ]
    cards = [card_of(Located(entry, "memory.md", 1)) for entry in entries]
    words = [_claim(entry.conclusion).words for entry in entries]
    expected = {}
    for number, entry in enumerate(entries):
        best = max(((_dice(words[number], words[n]), n) for n in range(number)), default=(0, 0))
        if best[0] >= _NEARLY:
            expected[entry.id] = entries[best[1]].id
    for known in (0, len(cards) // 2):
        found = find_similar(cards[known:], cards[:known])
        assert {new: similarity.other for new, similarity in found.items()} == {
            card.id: expected[card.id] for card in cards[known:] if card.id in expected
        }
