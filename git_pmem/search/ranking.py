"""BM25 over weighted fields, scaled so that one threshold serves any query and memory."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from git_pmem.memory.entry import Entry
from git_pmem.search.terms import query_terms, terms

MAX_QUERY_CHARS = 20_000
_K1, _B = 1.2, 0.75
# A small memory counts as part of one this large, or no word in it would seem rare.
_MIN_DOCUMENTS = 50


class Text(NamedTuple):
    heading: str
    body: str


class Weights(NamedTuple):
    heading: float = 2  # against the body's 1
    later_lines: float = 0.5  # of the query, against its first line's 1


WEIGHTS = Weights()


class Match(NamedTuple):
    position: int  # among the texts
    score: float
    terms: dict[str, int]  # each that matched, and how many texts have it


def entry_text(entry: Entry) -> Text:
    names = [*entry.values("tag"), *entry.values("symbol")]
    values = (detail.removeprefix("path: ").removeprefix("tag: ") for detail in entry.details)
    return Text("\n".join([entry.id, entry.conclusion, *names]), "\n".join(values))


class Index:
    def __init__(self, texts: Sequence[Text]) -> None:
        self._fields = [(terms(head), terms(body)) for head, body in texts]
        self._lengths = [len(head) + len(body) for head, body in self._fields]

    def rank(self, query: str, weights: Weights = WEIGHTS) -> list[Match]:
        """Every text that shares a term with the query, the best first."""
        wanted = _weighted(query[:MAX_QUERY_CHARS], weights)
        shared = [wanted.keys() & (head + body) for head, body in self._fields]
        holders = Counter(term for found in shared for term in found)
        if not holders:
            return []
        worth = {term: weight * self._rarity(holders[term]) for term, weight in wanted.items()}
        scale = math.sqrt(sum(worth.values()) * self._rarity(0))
        usual_length = sum(self._lengths) / len(self._lengths)

        matches = []
        for position, found in enumerate(map(sorted, shared)):
            if not found:
                continue
            head, body = self._fields[position]
            damping = _K1 * (1 - _B + _B * self._lengths[position] / usual_length)
            counts = {term: weights.heading * head.count(term) + body.count(term) for term in found}
            score = sum(worth[term] * n * (_K1 + 1) / (n + damping) for term, n in counts.items())
            matches.append(Match(position, score / scale, {t: holders[t] for t in found}))
        return sorted(matches, key=lambda match: -match.score)

    def _rarity(self, holders: int) -> float:
        total = max(len(self._fields), _MIN_DOCUMENTS)
        return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


def _weighted(query: str, weights: Weights) -> dict[str, float]:
    first_line = query.strip().partition("\n")[0]
    later = dict.fromkeys(query_terms(query), weights.later_lines)
    return later | dict.fromkeys(later.keys() & query_terms(first_line), 1.0)
