"""Which entries speak of the errors in a command's output."""

import heapq
from collections.abc import Iterable, Sequence, Set
from itertools import pairwise

from git_pmem.search.ranking import Position, Ranking
from git_pmem.search.stop_words import FAILURE_WORDS
from git_pmem.search.terms import WHOLE, telling_terms, terms

_QUOTED = 0.7  # of a phrase's terms
_CROWD = 10  # the entry in this place shows what a line scores by chance
_FOR_A_TRAP = 1.3  # a lesson about the error, against an entry that shares its nouns


def quoting(phrases: Iterable[tuple[Position, list[str]]], lines: Sequence[str]) -> set[Position]:
    """The entries with a phrase that one line says, or two adjacent ones."""
    line_terms = [set(terms(line)) for line in dict.fromkeys(lines)]
    windows = [one | following for one, following in pairwise([*line_terms, set()])]
    everywhere, usual = set[str]().union(*line_terms), set(terms(FAILURE_WORDS))

    def is_said(words: list[str], said: set[str]) -> bool:
        shared = said.intersection(words)
        return len(shared) >= max(2, _QUOTED * len(words)) and bool(shared - usual)

    return {
        position
        for position, words in phrases
        if is_said(words, everywhere) and any(is_said(words, window) for window in windows)
    }


def is_recognisable(symptom: str) -> bool:
    """Whether an entry with this symptom would be found by it."""
    return bool(quoting([(0, telling_terms(symptom))], [symptom]))


def error_scores(ranking: Ranking, traps: Set[Position]) -> dict[Position, float]:
    """How far the entries stand out from the rest, when ranked against one error line.

    Error messages are made of common words, so in a large memory many entries match any of them.
    """
    best = heapq.nlargest(_CROWD, ranking.scores, key=ranking.scores.__getitem__)
    chance = ranking.scores[best[-1]] if len(best) == _CROWD else 0
    usual, scores = set(terms(FAILURE_WORDS)), {}
    for position in best:
        matched = {term for term in ranking.terms_at(position) if not term.startswith(WHOLE)}
        if len(matched) > 1 and matched - usual:
            weight = _FOR_A_TRAP if position in traps else 1
            scores[position] = weight * ranking.scores[position] - chance
    return scores
