"""A prompt's words in the memory's language: English, or Chinese in either script.

A word stays one term of the query, and gains senses. So it weighs no more for having many.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import groupby, pairwise, product

from git_pmem.words.cedict import LONGEST_WORD, definition, senses_in
from git_pmem.words.language import SIMPLIFIED, TRADITIONAL, is_han
from git_pmem.words.ranking import Sense, WeightedTerms
from git_pmem.words.terms import without_grammar

LookUp = Callable[[Collection[str]], Mapping[str, list[str]]]  # the lines for each of some keys

# Only so much of a prompt is looked up, which bounds the time. It is taken from both ends, since
# a request either leads, as a title does, or follows its background.
_MAX_CHARACTERS, _MAX_WORDS = 100, 25


def from_english(query: WeightedTerms, scripts: Counter[str], look_up: LookUp) -> WeightedTerms:
    """Give the query's English words their Chinese senses, in the scripts that the memory has."""
    words = [term for term in query.weights if term.isascii() and term.isalpha()]
    senses: dict[str, list[Sense]] = {}
    for word, lines in look_up(_both_ends(words, _MAX_WORDS)).items():
        senses[word] = [(word,)]
        for line in lines:
            traditional, simplified = line.split()
            if scripts[TRADITIONAL]:
                senses[word].append(_pairs(traditional))
            if scripts[SIMPLIFIED] or not scripts[TRADITIONAL]:
                senses[word].append(_pairs(simplified))
    return query._replace(senses={**query.senses, **senses})


def from_chinese(
    query: WeightedTerms, prompt: str, chinese_share: float, look_up: LookUp
) -> WeightedTerms:
    """Give the prompt's Chinese words their English senses, and their other spellings.

    A query has every pair of characters, whether it is a word or not. The pairs that are none can
    match only Chinese entries, so they weigh as much as those entries' share of the memory.
    """
    runs = _runs(prompt)
    lines = look_up(set(_pieces(runs)))
    if not lines:
        return query
    weights, senses = {}, dict[str, list[Sense]]()
    for term, weight in query.weights.items():
        if not is_han(term[0]):
            weights[term] = weight
        elif chinese_share:
            weights[term] = weight * chinese_share
            senses[term] = [(spelling,) for spelling in _spellings(term, lines)]
    for word in dict.fromkeys(_words(runs, lines) if chinese_share < 1 else ()):
        # A single character means too many things, so a query has it only if it has no pair.
        if word[:2] not in query.weights:
            continue
        english = _english(word, lines)
        if english[:1] == [()]:  # a grammar word
            continue
        if len(word) > 2:  # a compound is often said by one of its halves
            english += _english(word[:2], lines) + _english(word[-2:], lines)
        spellings = _spellings(word, lines) if chinese_share else []
        weights[word] = query.weights[word[:2]]
        senses[word] = [*map(_pairs, spellings), *dict.fromkeys(filter(None, english))]
    return query._replace(weights=weights, senses=senses)


def _both_ends(items: list[str], most: int) -> list[str]:
    if len(items) <= most:
        return items
    last = most // 2
    return items[: most - last] + items[-last:]


def _runs(prompt: str) -> list[str]:
    """The first and last stretches of Chinese characters, without grammar words."""
    characters: list[str] = []
    for is_chinese, run in groupby(without_grammar(prompt), is_han):
        if is_chinese:
            characters += run
            characters[-1] += " "
    return "".join(_both_ends(characters, _MAX_CHARACTERS)).split()


def _pieces(runs: list[str]) -> Iterator[str]:
    """All that may be a word."""
    for run in runs:
        for start, length in product(range(len(run)), range(1, LONGEST_WORD + 1)):
            yield run[start : start + length]


def _words(runs: list[str], known: Collection[str]) -> Iterator[str]:
    """Cut the runs into words, always taking the longest that is known."""
    for run in runs:
        while run:
            word = run[:LONGEST_WORD]
            while len(word) > 1 and word not in known:
                word = word[:-1]
            yield word
            run = run[len(word) :]


def _english(word: str, lines: Mapping[str, list[str]]) -> list[Sense]:
    senses = []
    for line in lines.get(word, ()):
        senses += senses_in(definition(line).meaning)
    return senses


def _spellings(word: str, lines: Mapping[str, list[str]]) -> list[str]:
    """The word as it is, and then with its characters in either script."""
    choices = []
    for character in word:
        forms = [character]
        for traditional, simplified, _ in map(definition, lines.get(character, ())):
            forms += [traditional, simplified]
        choices.append(dict.fromkeys(forms))
    return ["".join(characters) for characters in product(*choices)]


def _pairs(word: str) -> Sense:
    """The terms by which a Chinese word is found."""
    return tuple(map("".join, pairwise(word))) or (word,)
