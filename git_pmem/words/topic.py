"""Which of the ranked entries are on a prompt's topic, and so good enough to tell."""

import math
import re
from collections import Counter
from collections.abc import Set

from git_pmem.words.ranking import WEIGHTS, Position, Ranking
from git_pmem.words.terms import LIGHT_VERBS, SYMBOL_NAME, WHOLE, possible_names, terms

THRESHOLD = 1.33
_LENGTH = 1 / 8  # the power of a prompt's size by which its scores gain
_SUBJECT = WEIGHTS.heading  # the emphasis of a term that entries are about
_RARE = 3  # entries that hold a term
_SEVERAL = 3  # rare words in one entry, which are no chance
_SHORT_PROMPT = 12  # terms
_LONG_PROMPT = 8  # its size; then many entries share some of its words
_NEAR, _NEAR_IF_SHORT = 0.7, 0.6  # as a share of the best score, or of the bar


def on_topic(ranking: Ranking, prompt: str, threshold: float = THRESHOLD) -> list[Position]:
    """Return the best entry that is on the prompt's topic, and those that come near it."""
    scores = ranking.scores
    if not scores:
        return []
    topic = ranking.asked - ranking.meaning(set(terms(LIGHT_VERBS)))
    words = {term for term in topic if not term.startswith(WHOLE)}
    bar = threshold / _confidence(ranking)
    named = _named_entries(ranking, prompt, topic)
    near = _NEAR if ranking.query_size > _LONG_PROMPT else _NEAR_IF_SHORT
    possible = [at for at, score in scores.items() if score > _NEAR * bar or at in named]
    passed: list[Position] = []
    for position in sorted(possible, key=scores.__getitem__, reverse=True):
        best = scores[passed[0] if passed else position]
        if scores[position] < near * best:
            break
        shared = words.intersection(ranking.terms_at(position))
        if position in named or (best > bar and len(shared) > 1):
            passed.append(position)
    return passed


def _confidence(ranking: Ranking) -> float:
    """How far a score can be trusted for this prompt.

    A few words meet an entry by chance more easily than many do. And words that the memory uses
    in passing say less than those that its entries are about.
    """
    known = ranking.asked & ranking.holders.keys()
    emphasis = math.fsum(map(ranking.emphasis, known)) / len(known)
    return math.pow(ranking.query_size, _LENGTH) * math.sqrt(emphasis / _SUBJECT)


def _named_entries(ranking: Ranking, prompt: str, topic: Set[str]) -> set[Position]:
    """The entries that a short prompt singles out with rare terms, whatever their score."""
    if len(topic) > _SHORT_PROMPT:
        return set()
    names = {*_identifiers(prompt), *possible_names(prompt)}
    # A prompt of two terms is too short to share two with anything.
    subjects = topic - _command(prompt) if len(topic) <= 2 else set()
    named = set()
    rare_words = Counter[Position]()
    for term in ranking.holders.keys() & (names | topic):
        if ranking.holders[term] > _RARE:
            continue
        if not term.startswith(WHOLE):
            rare_words.update(ranking.positions_of(term))
        is_subject = term in subjects and ranking.emphasis(term) >= _SUBJECT
        for position in ranking.positions_of(term):
            if term in names or (is_subject and ranking.is_in_heading(term, position)):
                named.add(position)
    named.update(position for position, words in rare_words.items() if words >= _SEVERAL)
    return named & ranking.scores.keys()


def _command(prompt: str) -> set[str]:
    """The verb of a prompt such as "run it again", whose subject is earlier in the conversation."""
    verb, _, rest = prompt.strip().lower().partition(" ")
    following = rest.partition(" ")[0].rstrip(".,!?")
    if following in ("it", "them", "this", "that", "me"):
        return set(terms(verb))
    return set()


def _identifiers(prompt: str) -> set[str]:
    """The terms for names such as `getUser`, pool_size, src/a.py, E1101, ECONNRESET and C++."""
    names = set(re.findall(SYMBOL_NAME, prompt.lower()))
    for word in set(re.findall(r"`\w+`|\w+(?:[-./]\w+)*", prompt, re.ASCII)):
        if not re.fullmatch(r"[A-Z]?[a-z]+(?:-[a-z]+)*|[\d.]+|\w{,3}", word):
            found = terms(word)
            names |= {term for term in found if term.startswith(WHOLE) or len(found) == 1}
            in_small_letters = terms(word.lower())
            if len(in_small_letters) == 1:
                names.update(in_small_letters)
    return names
