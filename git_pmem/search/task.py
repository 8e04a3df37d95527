"""What a conversation is working on, as terms of which the newest count most."""

from collections import Counter
from collections.abc import Sequence

from git_pmem.search.ranking import MAX_QUERY_CHARS, WeightedTerms
from git_pmem.search.terms import is_character, query_terms, terms

_FADING = 0.5  # what is left of a term's weight after each newer prompt or edit
_FORGOTTEN = 0.2  # below this weight
_FILE_NAME = 0.5  # the weight of its terms; a tie to the file is a signal of its own
_MAX_TERMS = 150  # which bounds the time that ranking takes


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
