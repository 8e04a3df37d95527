"""How relevant each entry is: the sum of its signals, each with a score and a reason."""

from collections.abc import Callable, Mapping, Sequence, Set
from typing import TYPE_CHECKING, NamedTuple

from git_pmem.memory.paths import exclusions, is_left_out, readings
from git_pmem.operations.lookup.read import Found, Hit
from git_pmem.operations.lookup.ties import Ties, closest, file_ties
from git_pmem.store.catalogue.corpus import Corpus, Position
from git_pmem.store.snapshot import Snapshot

if TYPE_CHECKING:
    from git_pmem.search.ranking import Ranking, WeightedTerms

# What each signal is worth. Words score about 1 where an entry is on their topic.
TIE = 0.4
TRAP = 0.1


class Signal(NamedTuple):
    scores: Mapping[Position, float]
    reason: Callable[[Position], str]
    weight: float = 1


class Scorer:
    def __init__(self, snapshots: Sequence[Snapshot], *, live_only: bool = True) -> None:
        self.corpus = Corpus([each.catalogue for each in snapshots], live_only=live_only)
        self.scores: dict[Position, float] = {}
        self.relevant: set[Position] = set()  # those that were good enough to be told
        self._snapshots = snapshots
        self._signals: list[Signal] = []
        self._rankings: list[Ranking] = []

    def add(self, signal: Signal) -> None:
        self._signals.append(signal)
        scores, weight = self.scores, signal.weight
        for position, score in signal.scores.items():
            scores[position] = scores.get(position, 0) + weight * score

    def rank(self, query: "str | WeightedTerms", among: Set[Position] | None = None) -> "Ranking":
        from git_pmem.search.ranking import Ranking  # ties alone need no stemmer

        return Ranking(self.corpus.parts, query, among=among)

    def add_words(self, ranking: "Ranking", label: str = "words", weight: float = 1) -> None:
        from git_pmem.search.relevance import word_reason

        self._rankings.append(ranking)
        self.add(
            Signal(ranking.scores, lambda at: word_reason(ranking.terms_at(at), label), weight)
        )

    def add_ties(self, ties: Ties) -> None:
        strengths = {position: tie.strength for position, tie in ties.items()}
        self.add(Signal(strengths, lambda position: ties[position].reason, TIE))

    def add_traps(self) -> None:
        """Among entries that score at all, prefer those that warn of a mistake."""
        traps = self.scores.keys() & self.corpus.traps()
        self.add(Signal(dict.fromkeys(traps, 1), lambda _: "it warns of a mistake", TRAP))

    def file_ties(self, paths: Sequence[str]) -> Ties:
        layers = [snapshot.layer for snapshot in self._snapshots]
        foreign = [number for number, layer in enumerate(layers) if layer.is_everywhere]
        unwanted = exclusions(paths)
        wanted = (
            each for path in paths for each in readings(path) if not is_left_out(each, unwanted)
        )
        local = (each for each in self._snapshots if paths and each.layer.is_about_this_code)
        git = layers[0].git
        moved = {}
        if linked := {path for each in local for path in each.catalogue.tied_paths()}:
            from git_pmem.operations.freshness.renames import moved_paths  # a prompt needs none

            moved = moved_paths(git, linked, paths)
        return closest(file_ties(self.corpus, git, p, foreign, unwanted, moved) for p in wanted)

    def reasons(self, position: Position) -> list[str]:
        """Return why an entry scores, the weightiest reason first."""
        signals = [signal for signal in self._signals if position in signal.scores]
        signals.sort(key=lambda signal: -signal.weight * signal.scores[position])
        return list(dict.fromkeys(signal.reason(position) for signal in signals))

    def matched_terms(self, position: Position) -> set[str]:
        return {term for ranking in self._rankings for term in ranking.terms_at(position)}

    def found(self, position: Position) -> Found | None:
        """Load the entry at a position. None if someone has just changed its file."""
        located = self.corpus.located(position)
        return located and Found(located, self._snapshots[self.corpus.layer(position)].layer)

    def hit(self, position: Position) -> Hit[Found] | None:
        found = self.found(position)
        return found and Hit(found, self.scores[position], self.reasons(position))
