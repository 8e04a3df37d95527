"""Conclusions that say nearly the same thing, or its opposite."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from git_pmem.entry.collection import Card
from git_pmem.words.terms import query_terms

_NEARLY = 0.75  # Dice coefficient of the two sets of terms
_SAME_SUBJECT = 0.6
_COMPARED_BY_WORD = 50  # the latest that have it, which keeps the work linear
_NEGATION = r"(?i)\b(?:never|not|no|cannot|avoid|without|\w+n['’]t)\b|禁止|不[要得能再]?|没有|无需"
_QUANTITY = (
    r"(?i)\b(?:\d+|once|twice|one|two|three|four|five|times|always)\b|必须|总是|[一两三四五]次"
)


class Similarity(NamedTuple):
    other: str  # its id
    is_opposite: bool

    def about(self, entry_id: str) -> str:
        verb = "may oppose" if self.is_opposite else "nearly repeats"
        return f"'{entry_id}' {verb} the entry '{self.other}'"


class _Claim(NamedTuple):
    words: set[str]
    is_negative: bool
    quantities: set[str]


def find_similar(new: Iterable[Card], known: Iterable[Card] = ()) -> dict[str, Similarity]:
    """For each live new card that has one, the known or earlier live card that is most like it.

    Two claims that are nearly the same share one of their rarer words, so only those are compared.
    """
    cards = [card for card in known if card.is_live]
    first_new = len(cards)
    cards += [card for card in new if card.is_live]
    claims = [_claim(card.conclusion) for card in cards]
    commonness = Counter[str]()
    for claim in claims:
        commonness.update(claim.words)
    earlier: dict[str, list[int]] = {}
    found = {}
    for number, claim in enumerate(claims):
        words = sorted(claim.words, key=lambda word: (commonness[word], word))
        others = set[int]()
        for word in words[: int(len(words) * (1 - _NEARLY / (2 - _NEARLY)) + 1.01)]:
            if number >= first_new:
                others.update(earlier.get(word, [])[-_COMPARED_BY_WORD:])
            earlier.setdefault(word, []).append(number)
        similarity, best = 0.0, 0
        for other in sorted(others):
            if cards[other].id == cards[number].id:
                continue
            overlap = _dice(claim.words, claims[other].words)
            if overlap >= similarity:  # of equals, the latest
                similarity, best = overlap, other
        if similarity >= _NEARLY:
            found[cards[number].id] = Similarity(cards[best].id, _are_opposed(claim, claims[best]))
    return found


def is_rewording(one: str, other: str) -> bool:
    """Whether two conclusions share enough words to be about one subject."""
    return _dice(_claim(one).words, _claim(other).words) >= _SAME_SUBJECT


def may_oppose(one: str, other: str) -> bool:
    """Whether two conclusions share a word, and differ in a negation or a number."""
    first, second = _claim(one), _claim(other)
    return bool(first.words & second.words) and _are_opposed(first, second)


def _are_opposed(one: _Claim, other: _Claim) -> bool:
    differs = one.quantities and other.quantities and one.quantities != other.quantities
    return bool(differs) or one.is_negative != other.is_negative


def _claim(text: str) -> _Claim:
    rest, negations = re.subn(_NEGATION, "", text)
    quantities = set(re.findall(_QUANTITY, rest.lower()))
    return _Claim(set(query_terms(re.sub(_QUANTITY, "", rest))), negations % 2 == 1, quantities)


def _dice(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)
