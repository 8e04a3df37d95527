"""Which entries bear on a prompt. Saying nothing is better than saying something off topic."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from git_pmem.memory.entry import Entry
from git_pmem.memory.paths import covers, tied_paths
from git_pmem.search.ranking import MAX_QUERY_CHARS, Index, Match, entry_text
from git_pmem.search.stop_words import INSTRUCTIONS
from git_pmem.search.terms import WHOLE, query_terms, terms

THRESHOLD = 0.95
_RARE = 3  # entries that hold a term
_SHORT_PROMPT = 12  # terms
_NEAR_THE_BEST = 0.6
_EXACT_TIE, _WIDER_TIE = 3.0, 2.0  # added to a score, so that a tie beats most wording


class Candidate(NamedTuple):
    position: int
    score: float
    terms: list[str]
    reasons: list[str]
    is_relevant: bool


def candidates(entries: Sequence[Entry], prompt: str, paths: Sequence[str]) -> list[Candidate]:
    """Every entry that has anything in common with the prompt or the paths, the best first."""
    prompt = prompt[:MAX_QUERY_CHARS]
    matches = Index(list(map(entry_text, entries))).rank(prompt) if prompt.strip() else []
    on_topic = {match.position for match in relevant(matches, entries, prompt)}
    by_position = {match.position: match for match in matches}
    found = []
    for position, entry in enumerate(entries):
        match = by_position.get(position, Match(position, 0, {}))
        ties = _ties(entry, prompt, paths)
        if ties or match.terms:
            score = match.score + max(ties.values(), default=0)
            reasons = [*ties, *([word_reason(match)] if match.terms else [])]
            is_relevant = bool(ties) or position in on_topic
            found.append(Candidate(position, score, list(match.terms), reasons, is_relevant))
    return sorted(found, key=lambda candidate: -candidate.score)


def relevant(
    matches: Sequence[Match], entries: Sequence[Entry], prompt: str, threshold: float = THRESHOLD
) -> list[Match]:
    topic = set(query_terms(prompt)) - set(terms(INSTRUCTIONS))
    names = _identifiers(prompt) if len(topic) <= _SHORT_PROMPT else set()

    def is_on_topic(match: Match) -> bool:
        if match.score > threshold and len(match.terms) > 1 and topic & match.terms.keys():
            return True
        rare = {term for term, holders in match.terms.items() if holders <= _RARE}
        if len(topic) <= 2 and rare & topic:  # too short to share two terms with anything
            return bool(rare & (names | topic & set(terms(entry_text(entries[match.position])[0]))))
        return bool(rare & names)

    passed = list(filter(is_on_topic, matches))
    return [match for match in passed if match.score >= _NEAR_THE_BEST * passed[0].score]


def word_reason(match: Match) -> str:
    rarest_first = sorted(match.terms, key=lambda term: match.terms[term])
    return "words: " + ", ".join(dict.fromkeys(t.removeprefix(WHOLE) for t in rarest_first[:8]))


def _identifiers(prompt: str) -> set[str]:
    """The terms for names such as `getUser`, pool_size, src/a.py, E1101 and ECONNRESET."""
    names = set()
    for word in re.findall(r"`\w+`|\w+(?:[-./]\w+)*", prompt, re.ASCII):
        found = terms(word)
        if not re.fullmatch(r"[A-Z]?[a-z]+(?:-[a-z]+)*|[\d.]+|\w{,3}", word):
            names |= {term for term in found if term.startswith(WHOLE) or len(found) == 1}
    return names


def _ties(entry: Entry, prompt: str, paths: Sequence[str]) -> dict[str, float]:
    ties = {}
    for tied in tied_paths(entry) if paths else ():
        if any(covers(tied, path) or covers(path, tied) for path in paths):
            ties[f"path: {tied}"] = _EXACT_TIE if tied in paths else _WIDER_TIE
    for symbol in entry.values("symbol"):
        name = symbol.strip("`").removesuffix("()")
        if name and name in prompt and re.search(rf"(?a)(?<!\w){re.escape(name)}(?!\w)", prompt):
            ties[f"symbol: {name}"] = _EXACT_TIE
    return ties
