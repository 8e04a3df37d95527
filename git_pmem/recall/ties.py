"""How relevant each entry is: its ties to the code, and the sum of all its signals.

A tie says less the more entries share it, so its strength falls with their number.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from typing import TYPE_CHECKING, NamedTuple

from git_pmem.entry.mentions import MAX_SCANNED_CHARS, endings, identifiers
from git_pmem.entry.paths import covers, exclusions, fixed_part, is_left_out, readings
from git_pmem.git.discover import ignore_rules, is_tracked
from git_pmem.git.files import index_stamp, tracked_files
from git_pmem.git.run import Git
from git_pmem.recall.read import Found, Hit
from git_pmem.store.cache import Memo
from git_pmem.store.entries import Corpus, Position
from git_pmem.store.snapshot import Snapshot

if TYPE_CHECKING:
    from git_pmem.words.ranking import Ranking, WeightedTerms

FEW = 3  # entries about one thing, paths of one entry, and files of one name
_SMALL_MEMORY = 50  # entries; in one so small, any tie is worth a line

# Strengths, where 1 is a link to this file alone.
_NAMED_PATH, _NAMED_FILE, _AMONG_MANY, _FOLDER = 0.9, 0.85, 0.5, 0.3
_FOR_EACH_LEVEL = 0.01  # of a folder's depth, so that the nearest comes first

# What each signal is worth. Words score about 1 where an entry is on their topic.
TIE = 0.4
TRAP = 0.1


def files_named(git: Git, names: Iterable[str]) -> dict[str, int]:
    """Count the tracked files that have each of these names, in any folder."""
    names = set(names)
    stamp = index_stamp(git.directory) if names else ""
    if not stamp:
        return dict.fromkeys(names, 0)
    memo = Memo(git.directory, "names", stamp)
    counts = {name: memo.get(name) for name in names}
    if None in counts.values():
        tracked = Counter(path.rpartition("/")[2] for path in tracked_files(git))
        for name in names:
            counts[name] = tracked[name]
            memo.put(name, tracked[name])
        memo.save()
    return counts


class Tie(NamedTuple):
    strength: float  # at most 1
    reason: str
    is_subject: bool = False  # the entry is about this very thing, and few others are
    is_link: bool = False  # one of its `path` links covers the file


Ties = dict[Position, Tie]


def closest(found: Iterable[Ties]) -> Ties:
    """Merge ties, keeping each entry's strongest. It is a subject or a link if any of them is."""
    merged: Ties = {}
    for ties in found:
        shared = {at: _merged(merged[at], ties[at]) for at in merged.keys() & ties.keys()}
        merged |= ties | shared
    return merged


def file_ties(
    corpus: Corpus,
    git: Git,
    path: str,
    foreign_layers: Collection[int] = (),
    unwanted: Sequence[str] = (),
    moved: Mapping[str, str] = {},
) -> Ties:
    """The entries that link to the file or to what holds it, or that name it.

    A file that an entry of the `foreign_layers` names may be in any repository. Links that the
    `unwanted` patterns cover do not count, and those that have `moved` count at their new place.
    """
    links = corpus.linked_to(path, unwanted)
    for old, new in moved.items():
        if covers(new, path):
            links[new] = [*links.get(new, ()), *corpus.linked_to(old).get(old, ())]
    exact = links.pop(path, [])
    naming = corpus.naming(set(endings(path)))
    namesakes = files_named(git, (name for name in naming if "/" not in name))
    named = {}
    for name, positions in naming.items():
        if namesakes.get(name, 0) <= FEW:  # `index.ts` ties nothing
            named[name] = [at for at in positions if corpus.layer(at) not in foreign_layers]
    if links or named.keys() - {path}:
        links, named = _without_ignored(git, path, links, named)
    close = set(exact).union(*named.values())
    everyone = close.union(*links.values())

    subjects = _about_the_file(corpus, exact, named, everyone)

    found = []
    for link, positions in sorted(links.items()):
        strength = _FOLDER + _FOR_EACH_LEVEL * min(fixed_part(link).count("/"), 9)
        tie = Tie(_shared(strength, everyone), f"path: {link}", is_link=True)
        found.append(dict.fromkeys(positions, tie))
    for name, positions in sorted(named.items()):
        strength = _NAMED_PATH if "/" in name else _NAMED_FILE
        found.append(dict.fromkeys(positions, Tie(_shared(strength, close), f"names: {name}")))
    linked = {}
    for position in exact:
        strength = _AMONG_MANY + (1 - _AMONG_MANY) / corpus.file_count(position)
        linked[position] = Tie(_shared(strength, close), f"path: {path}", is_link=True)
    found.append(linked)
    ties = closest(found)
    return ties | {at: ties[at]._replace(is_subject=True) for at in subjects}


def symbol_ties(corpus: Corpus, text: str) -> Ties:
    """The entries with a `symbol` link to a name in the text."""
    text = text[:MAX_SCANNED_CHARS]

    def is_in_text(name: str) -> bool:
        return name in text and bool(re.search(rf"(?a)(?<!\w){re.escape(name)}(?!\w)", text))

    found = []
    for name, positions in sorted(corpus.with_symbols(is_in_text).items()):
        tie = Tie(_shared(1, positions), f"symbol: {name}", len(positions) <= FEW)
        found.append(dict.fromkeys(positions, tie))
    return closest(found)


def identifier_ties(corpus: Corpus, code: str) -> Ties:
    """The entries whose text names an identifier of the code that few others name."""
    found = []
    for name, positions in sorted(corpus.naming(identifiers(code)).items()):
        if len(positions) <= FEW:
            for at in positions:
                is_subject = name in corpus.card(at).conclusion
                found.append({at: Tie(1 / len(positions), f"names: {name}", is_subject)})
    ties = closest(found)
    if len(ties) <= FEW:
        return ties
    # Code that has many names is about none of them in particular.
    return {at: tie._replace(is_subject=False) for at, tie in ties.items()}


def _about_the_file(
    corpus: Corpus,
    exact: list[Position],
    named: Mapping[str, list[Position]],
    everyone: set[Position],
) -> set[Position]:
    """The entries that are about a file, and do not merely list it. None if there are many."""
    if len(everyone) <= FEW and len(corpus) <= _SMALL_MEMORY:
        return everyone
    close = set(exact).union(*named.values())
    about = {at for at in exact if corpus.file_count(at) <= FEW}
    if len(close) <= FEW:
        about = {at for at in close if corpus.file_count(at) <= FEW}
    return about if len(about) <= FEW else set()


def _merged(one: Tie, other: Tie) -> Tie:
    strongest = one if one.strength >= other.strength else other
    return strongest._replace(
        is_subject=one.is_subject or other.is_subject, is_link=one.is_link or other.is_link
    )


def _shared(strength: float, holders: Collection[Position]) -> float:
    return strength / math.sqrt(len(holders) or 1)


def _without_ignored(
    git: Git, path: str, links: Mapping[str, list[Position]], named: Mapping[str, list[Position]]
) -> tuple[dict[str, list[Position]], dict[str, list[Position]]]:
    """Drop the loose ties of a file that git ignores.

    A file that git ignores, such as a dependency's, keeps only the ties that aim at it.
    """
    places = {fixed_part(link) for link in links} - {"."}
    ignored = ignore_rules(git, [path, *places])
    if path not in ignored or is_tracked(git, [f":(literal){path}"]):
        return dict(links), dict(named)
    return (
        {link: found for link, found in links.items() if fixed_part(link) in ignored},
        {name: found for name, found in named.items() if name == path},
    )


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
        from git_pmem.words.ranking import Ranking  # ties alone need no stemmer

        return Ranking(self.corpus.parts, query, among=among)

    def rank_prompt(self, prompt: str) -> "Ranking":
        """Rank by what a person asks, which may be in another language than the memory."""
        from git_pmem.recall.prompt import query_for

        return self.rank(query_for(prompt, self.corpus.parts))

    def add_words(self, ranking: "Ranking", label: str = "words", weight: float = 1) -> None:
        from git_pmem.words.ranking import word_reason

        self._rankings.append(ranking)
        self.add(
            Signal(ranking.scores, lambda at: word_reason(ranking.matches_at(at), label), weight)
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
        linked: set[str] = set()
        for snapshot in self._snapshots:
            if paths and snapshot.layer.is_about_this_code:
                linked |= snapshot.catalogue.tied_paths()
        git = layers[0].git
        moved = {}
        if linked:
            from git_pmem.freshness.renames import moved_paths  # a prompt needs none

            moved = moved_paths(git, linked, paths)
        found = []
        for path in paths:
            for reading in readings(path):
                if not is_left_out(reading, unwanted):
                    found.append(file_ties(self.corpus, git, reading, foreign, unwanted, moved))
        return closest(found)

    def reasons(self, position: Position) -> list[str]:
        """Return why an entry scores, the weightiest reason first."""
        signals = [signal for signal in self._signals if position in signal.scores]
        signals.sort(key=lambda signal: -signal.weight * signal.scores[position])
        return list(dict.fromkeys(signal.reason(position) for signal in signals))

    def matched_terms(self, position: Position) -> set[str]:
        terms: set[str] = set()
        for ranking in self._rankings:
            terms.update(ranking.matches_at(position))
        return terms

    def found(self, position: Position) -> Found | None:
        """Load the entry at a position. None if someone has just changed its file."""
        located = self.corpus.located(position)
        return located and Found(located, self._snapshots[self.corpus.layer(position)].layer)

    def hit(self, position: Position) -> Hit[Found] | None:
        found = self.found(position)
        return found and Hit(found, self.scores[position], self.reasons(position))
