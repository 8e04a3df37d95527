"""BM25 over weighted fields."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from functools import lru_cache
from itertools import chain, compress, groupby
from typing import Any, NamedTuple, Protocol

from git_pmem.entry.entry import LABELS, Entry
from git_pmem.words.language import chinese_script
from git_pmem.words.terms import (
    WHOLE,
    is_character,
    possible_names,
    query_terms,
    terms,
)

MAX_QUERY_CHARS = 20_000
_K1, _B = 1.2, 0.75
# A small memory counts as part of one this large, or no word in it would seem rare.
_MIN_DOCUMENTS = 50
_COMMON = 0.2  # uses of a term, for each text
_MOST_USES = 300  # however many texts there are
_TITLE_TERMS = 4  # a first line with fewer, such as "Fix this:", only leads in
_UNKNOWN_CODE = 0.25  # the weight of a term of code that no text has
_HEADING_LABELS = [name for name, label in LABELS.items() if label.is_heading]
_BARE_LABELS = tuple(f"{name}: " for name, label in LABELS.items() if label.is_bare)

Position = int  # a text's number, counted through all the parts in order
# A term's rows, once for each time that it stands in a heading, and likewise in a body.
Occurrences = tuple[Sequence[int], Sequence[int]]
Sense = tuple[str, ...]  # terms that stand for a word, in a text that has them all
_OR, _AND = "|", " "  # in a term that spells out its senses, as a conversation keeps it

_FADING = 0.5  # what is left of a term's weight after each newer prompt or edit
_FORGOTTEN = 0.2  # below this weight
_FILE_NAME = 0.5  # the weight of its terms; a tie to the file is a signal of its own
_MAX_TERMS = 150  # which bounds the time that ranking takes


class Text(NamedTuple):
    heading: str
    body: str


class Weights(NamedTuple):
    heading: float = 2  # against the body's 1
    later_lines: float = 0.5  # of the query, against its first line's 1


WEIGHTS = Weights()


class WeightedTerms(NamedTuple):
    """A query, as the weight of each of its terms."""

    weights: Mapping[str, float] = {}
    unknown: float = 0  # the weight of further terms, which no text has
    is_code: bool = False  # and not prose
    senses: Mapping[str, Sequence[Sense]] = {}  # what is looked for in the place of a term


class Postings(Protocol):
    """Where terms stand in some texts: worked out now, or kept in the index."""

    @property
    def lengths(self) -> Sequence[int]: ...

    @property
    def chinese(self) -> Mapping[int, str]: ...

    def occurrences(self, wanted: Set[str]) -> Mapping[str, Occurrences]: ...


class Part(NamedTuple):
    postings: Postings
    skipped: Set[int] = frozenset()  # rows that count as not there


def entry_text(entry: Entry) -> Text:
    heading = [entry.id, entry.conclusion]
    for name in _HEADING_LABELS:
        heading += entry.values(name)
    body = []
    for detail in entry.without_digests.details:
        body.append(detail.partition(": ")[2] if detail.startswith(_BARE_LABELS) else detail)
    return Text("\n".join(heading), "\n".join(body))


class Texts:
    def __init__(self, texts: Sequence[Text], split: Callable[[str], list[str]] = terms) -> None:
        self._fields = [(split(head), split(body)) for head, body in texts]
        self.lengths = [len(head) + len(body) for head, body in self._fields]
        self._texts = texts

    @property
    def chinese(self) -> dict[int, str]:
        """The script of each row that is in Chinese."""
        scripts = [
            chinese_script(head + body) or chinese_script(head) for head, body in self._texts
        ]
        return {row: script for row, script in enumerate(scripts) if script}

    def occurrences(self, wanted: Set[str] | None = None) -> Mapping[str, Occurrences]:
        """Return where each term occurs, for all terms or only the wanted ones."""
        found: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for row, fields in enumerate(self._fields):
            for field, words in enumerate(fields):
                for term in words if wanted is None else filter(wanted.__contains__, words):
                    found[term][field].append(row)
        return dict(found)


class Ranking:
    """The score of every text that shares a term with the query, or only of some `among` them."""

    def __init__(
        self,
        parts: Sequence[Part],
        query: str | WeightedTerms,
        weights: Weights = WEIGHTS,
        among: Set[Position] | None = None,
    ) -> None:
        self.holders = Counter[str]()  # how many texts have each term
        self.query_size = 0.0  # what all its terms are worth, counted in terms that no text has
        self._query = weighted_terms(query, weights) if isinstance(query, str) else query
        self._counts: dict[str, dict[Position, float]] = {}  # how often each text has each term
        self._in_headings: dict[str, list[Position]] = {}
        self._senses = _senses_of(self._query)
        self._known_senses: dict[str, set[Sense]] = defaultdict(set)  # those that a text has
        # The rows in which a sense is a term's best, with the position at which their part starts.
        self._best_senses: dict[str, list[tuple[Sense, Position, set[int]]]] = defaultdict(list)
        wanted = self._query.weights.keys() - self._senses.keys()
        for senses in self._senses.values():
            wanted.update(*senses)
        found = [part.postings.occurrences(wanted) if wanted else {} for part in parts]
        if self._query.is_code:
            self._query = _reweighted_for_code(self._query, parts, found)
        start = 0
        for part, occurrences in zip(parts, found, strict=True):
            if self._senses:
                occurrences = self._with_senses(occurrences, part.skipped, start, weights)
            self._count(occurrences, part.skipped, start, weights, among)
            start += len(part.postings.lengths) if wanted else 0
        self.scores = self._scores(parts) if any(map(self._query.weights.get, self._counts)) else {}

    @property
    def known_terms(self) -> WeightedTerms:
        """The same query without the terms that no text has. It gives the same scores."""
        weights, unknown = self._query.weights, self._query.unknown
        unknown += sum(weight for term, weight in weights.items() if term not in self._counts)
        known: dict[str, float] = {}
        for term in sorted(self._counts):
            senses = sorted(self._known_senses.get(term, [(term,)]))
            spelled = _OR.join(map(_AND.join, senses))
            known[spelled] = known.get(spelled, 0) + weights[term]
        return WeightedTerms(known, unknown)

    @property
    def asked(self) -> set[str]:
        """The query's terms that can add to a score."""
        return {term for term, weight in self._query.weights.items() if weight}

    def emphasis(self, term: str) -> float:
        """How often a text that has the term says it, on average. A heading counts for more."""
        counts = self._counts[term]
        return sum(counts.values()) / len(counts)

    def terms_at(self, position: Position) -> dict[str, int]:
        """Each term that matched, and how many texts have it."""
        matched = [term for term, found in self._counts.items() if position in found]
        return {term: self.holders[term] for term in sorted(matched)}

    def matches_at(self, position: Position) -> dict[str, int]:
        """The same for people to read: a word that matched by a sense is `超时=timeout`."""
        matches = {}
        for term, holders in self.terms_at(position).items():
            sense = _written(self._best_sense(term, position))
            is_translated = sense != term and term in self._query.senses
            matches[f"{term}={sense}" if is_translated else sense] = holders
        return matches

    def meaning(self, english: Set[str]) -> set[str]:
        """These terms, and the query's words whose first English sense is one of them."""
        found = set(english)
        for term, senses in self._query.senses.items():
            in_english = [sense for sense in senses if sense[0].isascii()]
            if in_english and set(in_english[0]) <= english:
                found.add(term)
        return found

    def positions_of(self, term: str) -> list[Position]:
        return list(self._counts.get(term, ()))

    def is_in_heading(self, term: str, position: Position) -> bool:
        return position in self._in_headings[term]

    def _best_sense(self, term: str, position: Position) -> Sense:
        for sense, start, rows in self._best_senses.get(term, ()):
            if position - start in rows:
                return sense
        return (term,)

    def _with_senses(
        self, found: Mapping[str, Occurrences], skipped: Set[int], start: Position, weights: Weights
    ) -> dict[str, Occurrences]:
        """Let a word stand in each text as often as its best sense does there."""
        merged = {term: found[term] for term in found.keys() - self._senses.keys()}
        for term, senses in self._senses.items():
            uses = {sense: _uses(sense, found) for sense in senses}
            heads: list[int] = []
            bodies: list[int] = []
            for sense, rows in _rows_by_best_sense(uses, weights).items():
                in_headings, in_bodies = uses[sense]
                if any(row not in skipped for row in chain(in_headings, in_bodies)):
                    self._known_senses[term].add(sense)
                heads += filter(rows.__contains__, in_headings)
                bodies += filter(rows.__contains__, in_bodies)
                self._best_senses[term].append((sense, start, rows))
            merged[term] = heads, bodies
        return merged

    def _count(
        self,
        found: Mapping[str, Occurrences],
        skipped_rows: Set[int],
        start: Position,
        weights: Weights,
        among: Set[Position] | None,
    ) -> None:
        wanted_rows = None if among is None else {position - start for position in among}
        for term in found.keys() & self._query.weights.keys():
            heads, bodies = found[term]
            rows = {*heads, *bodies}.difference(skipped_rows)
            if not rows:
                continue
            self.holders[term] += len(rows)
            if wanted_rows is not None:
                rows &= wanted_rows
            in_headings = [start + row for row in filter(rows.__contains__, heads)]
            in_bodies = [start + row for row in filter(rows.__contains__, bodies)]
            counts: dict[Position, float] = dict(Counter(in_bodies))
            for position in in_headings:
                counts[position] = counts.get(position, 0) + weights.heading
            if term in self._counts:
                self._counts[term].update(counts)
                self._in_headings[term] += in_headings
            else:
                self._counts[term], self._in_headings[term] = counts, in_headings

    def _scores(self, parts: Sequence[Part]) -> dict[Position, float]:
        lengths = tuple(chain.from_iterable(part.postings.lengths for part in parts))
        skipped = []
        for part in parts:
            skipped += [part.postings.lengths[row] for row in part.skipped]
        total = len(lengths) - len(skipped)
        usual_length = (sum(lengths) - sum(skipped)) / total
        weights, unknown = self._query.weights, self._query.unknown
        worth = {term: w * _rarity(self.holders[term], total) for term, w in weights.items()}
        rarest = _rarity(0, total)
        self.query_size = math.fsum(worth.values()) / rarest + unknown
        scale = math.sqrt(self.query_size) * rarest
        damping = _damping(lengths, usual_length)
        sums = [0.0] * len(lengths)
        for term in sorted(self._counts):  # in one order, so that sums are rounded alike
            weight = worth[term] * (_K1 + 1)
            for position, times in self._counts[term].items():
                sums[position] += weight * times / (times + damping[position])
        return {position: sums[position] / scale for position in compress(range(len(sums)), sums)}


def _senses_of(query: WeightedTerms) -> dict[str, Sequence[Sense]]:
    senses = dict(query.senses)
    for term in query.weights:
        if _OR in term or _AND in term:
            senses[term] = [tuple(sense.split(_AND)) for sense in term.split(_OR)]
    return senses


def _uses(sense: Sense, found: Mapping[str, Occurrences]) -> Occurrences:
    """Where a sense stands: as often as the rarest of its terms does in that field."""
    if not all(term in found for term in sense):
        return (), ()
    heads, bodies = found[sense[0]]
    for term in sense[1:]:
        heads, bodies = _in_both(heads, found[term][0]), _in_both(bodies, found[term][1])
    return heads, bodies


def _in_both(some: Sequence[int], others: Sequence[int]) -> list[int]:
    is_shared = set(some).intersection(others).__contains__
    return list((Counter(filter(is_shared, some)) & Counter(filter(is_shared, others))).elements())


def _rows_by_best_sense(
    uses: Mapping[Sense, Occurrences], weights: Weights
) -> dict[Sense, set[int]]:
    """Give each row to the sense that it uses most, or to the first of equals.

    Only rows with several senses are weighed, since a large library has thousands with one.
    """
    rows = {sense: {*heads, *bodies} for sense, (heads, bodies) in uses.items() if heads or bodies}
    seen, contested = set[int](), set[int]()
    for own in rows.values():
        contested |= seen & own
        seen |= own
    best: dict[int, tuple[float, Sense]] = {}
    for sense, own in rows.items():
        heads, bodies = (Counter(filter(contested.__contains__, field)) for field in uses[sense])
        for row in own & contested:
            times = heads.get(row, 0) * weights.heading + bodies.get(row, 0)
            if row not in best or times > best[row][0]:
                best[row] = times, sense
        own -= contested
    for row, (_, sense) in best.items():
        rows[sense].add(row)
    return rows


def _written(sense: Sense) -> str:
    if sense[0].isascii():
        return " ".join(sense)
    return sense[0] + "".join(pair[1:] for pair in sense[1:])  # pairs of characters overlap


@lru_cache(1)  # one event ranks the same texts several times
def _damping(lengths: tuple[int, ...], usual_length: float) -> list[float]:
    """For each text, how much its length lowers the worth of a term in it."""
    by_length = {length: _K1 * (1 - _B + _B * length / usual_length) for length in set(lengths)}
    return [by_length[length] for length in lengths]


def best_first(
    scores: Mapping[Position, float], order: Callable[[Position], Any]
) -> Iterator[Position]:
    """Yield positions by score, the best first.

    Equal scores go by `order`, so that how the corpus is parted changes nothing.
    """
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    for _, equal in groupby(ranked, scores.__getitem__):
        yield from sorted(equal, key=order)


def _reweighted_for_code(
    query: WeightedTerms, parts: Sequence[Part], found: Sequence[Mapping[str, Occurrences]]
) -> WeightedTerms:
    """Adjust the weights of a query that is made of code.

    Code has many terms. The common ones say little, and would take most of the time. A small memory
    lacks most of the others, which must not drown the few that it has.
    """
    uses = Counter[str]()
    for part, occurrences in zip(parts, found, strict=True):
        for term, (heads, bodies) in occurrences.items():
            uses[term] += len(heads) + len(bodies)
            if part.skipped:
                uses[term] -= sum(map(part.skipped.__contains__, chain(heads, bodies)))
    total = sum(len(part.postings.lengths) - len(part.skipped) for part in parts)
    limit = min(max(_MIN_DOCUMENTS, total * _COMMON), _MOST_USES)
    weights = {term: weight for term, weight in query.weights.items() if uses[term] <= limit}
    weights |= {term: weight * _UNKNOWN_CODE for term, weight in weights.items() if not uses[term]}
    return query._replace(weights=weights)


def _rarity(holders: int, total: int) -> float:
    return math.log(1 + (max(total, _MIN_DOCUMENTS) - holders + 0.5) / (holders + 0.5))


def weighted_terms(query: str, weights: Weights = WEIGHTS) -> WeightedTerms:
    """The terms of a prompt, whose opening counts most."""
    query = query[:MAX_QUERY_CHARS]
    opening = set[str]()
    for line in query.split("\n"):
        opening.update(query_terms(line))
        if len(opening) >= _TITLE_TERMS:
            break
    later = dict.fromkeys(query_terms(query), weights.later_lines)
    names = dict.fromkeys(possible_names(query), 0.0)  # they are looked up, and add no score
    return WeightedTerms(names | later | dict.fromkeys(later.keys() & opening, 1.0))


def word_reason(matched: Mapping[str, int], label: str = "words") -> str:
    rarest_first = sorted(matched, key=matched.__getitem__)
    words = dict.fromkeys(term.removeprefix(WHOLE) for term in rarest_first[:8])
    return f"{label}: {', '.join(words)}"


def written_terms(code: str, paths: Sequence[str]) -> WeightedTerms:
    """The terms of an edit: those of its files' names, and the commonest of its code."""
    found = Counter(term for term in terms(code[:MAX_QUERY_CHARS]) if not is_character(term))
    commonest = [term for term, _ in found.most_common(_MAX_TERMS)]
    names = dict.fromkeys(query_terms(" ".join(paths)), _FILE_NAME)
    return WeightedTerms(names | dict.fromkeys(commonest, 1.0), is_code=True)


def followed_by(older: WeightedTerms, newer: WeightedTerms) -> WeightedTerms:
    """The newer terms, and as many of the older ones as still count."""
    weights = dict(newer.weights)
    for term, weight in sorted(older.weights.items(), key=lambda each: -each[1]):
        if weight * _FADING >= _FORGOTTEN and (term in weights or len(weights) < _MAX_TERMS):
            weights[term] = max(weights.get(term, 0), weight * _FADING)
    return newer._replace(weights=weights, unknown=newer.unknown + older.unknown * _FADING)
