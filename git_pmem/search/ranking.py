"""BM25 over weighted fields, scaled so that one threshold serves any query and memory."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from itertools import groupby
from typing import Any, NamedTuple, Protocol

from git_pmem.memory.entry import Entry
from git_pmem.memory.labels import LABELS
from git_pmem.search.terms import query_terms, terms

MAX_QUERY_CHARS = 20_000
_K1, _B = 1.2, 0.75
# A small memory counts as part of one this large, or no word in it would seem rare.
_MIN_DOCUMENTS = 50
_HEADING_LABELS = [name for name, label in LABELS.items() if label.is_heading]
_BARE_LABELS = tuple(f"{name}: " for name, label in LABELS.items() if label.is_bare)

Position = tuple[int, int]  # a part of the corpus, and a row in it
# A term's rows, once for each time that it stands in a heading, and likewise in a body.
Occurrences = tuple[Sequence[int], Sequence[int]]


class Text(NamedTuple):
    heading: str
    body: str


class Weights(NamedTuple):
    heading: float = 2  # against the body's 1
    later_lines: float = 0.5  # of the query, against its first line's 1


WEIGHTS = Weights()


class Postings(Protocol):
    """Where terms stand in some texts: worked out now, or kept in the index."""

    @property
    def lengths(self) -> Sequence[int]: ...

    def occurrences(self, wanted: Set[str]) -> Mapping[str, Occurrences]: ...


class Part(NamedTuple):
    postings: Postings
    skipped: Set[int] = frozenset()  # rows that count as not there


def entry_text(entry: Entry) -> Text:
    names = [value for name in _HEADING_LABELS for value in entry.values(name)]
    values = (d.partition(": ")[2] if d.startswith(_BARE_LABELS) else d for d in entry.details)
    return Text("\n".join([entry.id, entry.conclusion, *names]), "\n".join(values))


class Texts:
    def __init__(self, texts: Sequence[Text], split: Callable[[str], list[str]] = terms) -> None:
        self._fields = [(split(head), split(body)) for head, body in texts]
        self.lengths = [len(head) + len(body) for head, body in self._fields]

    def occurrences(self, wanted: Set[str] | None = None) -> Mapping[str, Occurrences]:
        """Of every term, unless only some are wanted."""
        found: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for row, fields in enumerate(self._fields):
            for field, words in enumerate(fields):
                for term in words if wanted is None else filter(wanted.__contains__, words):
                    found[term][field].append(row)
        return dict(found)


class Ranking:
    """The score of every text that shares a term with the query."""

    def __init__(self, parts: Sequence[Part], query: str, weights: Weights = WEIGHTS) -> None:
        wanted = _weighted(query[:MAX_QUERY_CHARS], weights)
        self._found = [part.postings.occurrences(wanted.keys()) for part in parts if wanted]
        self._counts = [
            {term: _counted(found[term], part.skipped, weights) for term in sorted(found)}
            for part, found in zip(parts, self._found, strict=False)
        ]
        self.holders = Counter[str]()  # how many texts have each term
        for counts in self._counts:
            self.holders.update({term: len(rows) for term, rows in counts.items()})
        self.scores = self._scores(parts, wanted) if self.holders.total() else {}

    def terms_at(self, position: Position) -> dict[str, int]:
        """Each term that matched, and how many texts have it."""
        part, row = position
        counts = self._counts[part] if self._counts else {}
        return {term: self.holders[term] for term, rows in counts.items() if row in rows}

    def positions_of(self, term: str) -> list[Position]:
        return [(n, row) for n, counts in enumerate(self._counts) for row in counts.get(term, ())]

    def is_in_heading(self, term: str, position: Position) -> bool:
        return position[1] in self._found[position[0]][term][0]

    def _scores(self, parts: Sequence[Part], wanted: dict[str, float]) -> dict[Position, float]:
        lengths = [part.postings.lengths for part in parts]
        skipped = [lengths[n][row] for n, part in enumerate(parts) for row in part.skipped]
        total = sum(map(len, lengths)) - len(skipped)
        usual_length = (sum(map(sum, lengths)) - sum(skipped)) / total
        worth = {term: w * _rarity(self.holders[term], total) for term, w in wanted.items()}
        scale = math.sqrt(sum(worth.values()) * _rarity(0, total))

        scores = {}
        for number, counts in enumerate(self._counts):
            damping = [_K1 * (1 - _B + _B * length / usual_length) for length in lengths[number]]
            sums = [0.0] * len(damping)
            for term, rows in counts.items():
                weight = worth[term] * (_K1 + 1)
                for row, times in rows.items():
                    sums[row] += weight * times / (times + damping[row])
            scores.update({(number, row): s / scale for row, s in enumerate(sums) if s})
        return scores


def best_first(
    scores: Mapping[Position, float], order: Callable[[Position], Any]
) -> Iterator[Position]:
    """Equal scores go by `order`, so that how the corpus is parted changes nothing."""
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    for _, equal in groupby(ranked, scores.__getitem__):
        yield from sorted(equal, key=order)


def _counted(found: Occurrences, skipped: Set[int], weights: Weights) -> dict[int, float]:
    in_headings, in_bodies = found
    counts: dict[int, float] = dict(Counter(in_bodies))
    for row in in_headings:
        counts[row] = counts.get(row, 0) + weights.heading
    for row in skipped & counts.keys() if skipped else ():
        del counts[row]
    return counts


def _rarity(holders: int, total: int) -> float:
    return math.log(1 + (max(total, _MIN_DOCUMENTS) - holders + 0.5) / (holders + 0.5))


def _weighted(query: str, weights: Weights) -> dict[str, float]:
    first_line = query.strip().partition("\n")[0]
    later = dict.fromkeys(query_terms(query), weights.later_lines)
    return later | dict.fromkeys(later.keys() & query_terms(first_line), 1.0)
