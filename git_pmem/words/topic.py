"""Which of the ranked entries are on a prompt's topic, and so good enough to tell."""

import re

from git_pmem.words.ranking import Position, Ranking
from git_pmem.words.terms import LIGHT_VERBS, WHOLE, possible_names, query_terms, terms

THRESHOLD = 0.95
_RARE = 3  # entries that hold a term
_SHORT_PROMPT = 12  # terms
_NEAR_THE_BEST = 0.6


def on_topic(ranking: Ranking, prompt: str, threshold: float = THRESHOLD) -> list[Position]:
    scores, topic = ranking.scores, set(query_terms(prompt)) - set(terms(LIGHT_VERBS))
    names = (
        {*_identifiers(prompt), *possible_names(prompt)} if len(topic) <= _SHORT_PROMPT else set()
    )
    command = _command(prompt)
    rare = {term for term, holders in ranking.holders.items() if holders <= _RARE}

    def is_on_topic(position: Position) -> bool:
        matched = ranking.terms_at(position).keys()
        if scores[position] > threshold and len(matched) > 1 and topic & matched:
            return True
        if len(topic) <= 2:  # too short to share two terms with anything
            subjects = (rare & topic & matched) - command
            if any(ranking.is_in_heading(term, position) for term in subjects):
                return True
        return bool(rare & names & matched)

    possible = {position for position, score in scores.items() if score > threshold}
    for term in rare:
        possible.update(scores.keys() & ranking.positions_of(term))
    passed: list[Position] = []
    for position in sorted(possible, key=scores.__getitem__, reverse=True):
        if passed and scores[position] < _NEAR_THE_BEST * scores[passed[0]]:
            break
        if is_on_topic(position):
            passed.append(position)
    return passed


def _command(prompt: str) -> set[str]:
    """The verb of a prompt such as "run it again", whose subject is earlier in the conversation."""
    verb, _, rest = prompt.strip().lower().partition(" ")
    following = rest.partition(" ")[0].rstrip(".,!?")
    if following in ("it", "them", "this", "that", "me"):
        return set(terms(verb))
    return set()


def _identifiers(prompt: str) -> set[str]:
    """The terms for names such as `getUser`, pool_size, src/a.py, E1101 and ECONNRESET."""
    names = set()
    for word in set(re.findall(r"`\w+`|\w+(?:[-./]\w+)*", prompt, re.ASCII)):
        if not re.fullmatch(r"[A-Z]?[a-z]+(?:-[a-z]+)*|[\d.]+|\w{,3}", word):
            found = terms(word)
            names |= {term for term in found if term.startswith(WHOLE) or len(found) == 1}
            in_small_letters = terms(word.lower())
            if len(in_small_letters) == 1:
                names.update(in_small_letters)
    return names
