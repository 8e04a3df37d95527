"""Text to the terms by which it is matched."""

import re
from functools import lru_cache

from snowballstemmer import stemmer

from git_pmem.search.grammar.removal import without_grammar
from git_pmem.search.stop_words import STOP_WORDS

_WORD = re.compile(r"\w+(?:[-./]\w+)*")
# `\w` has no combining marks. All that folding leaves beyond ASCII is part of a word.
_FOLDED_WORD = _WORD.pattern.replace(r"\w", r"[^\x00-/:-@\[-^`{-\x7f]")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z]+[0-9]*|[0-9]+")
_SHORT_TEXT = 200  # characters
_ENGLISH, _RUSSIAN = stemmer("english"), stemmer("russian")

WHOLE = "="  # starts the term for an identifier as a whole


def terms(text: str) -> list[str]:
    if not text.isascii():
        from git_pmem.search.letters import folded

        text = folded(text)
    if text.isascii():
        words = _WORD.findall(text)
    else:
        words = re.findall(_FOLDED_WORD, text)
    return [term for word in words for term in _word_terms(word)]


def is_character(term: str) -> bool:
    return len(term) == 1 and _is_unspaced(term)


def query_terms(text: str) -> list[str]:
    """Return the terms of a query, without grammar words.

    A lone character counts only if its script has nothing longer here.
    """
    found = list(dict.fromkeys(terms(without_grammar(text))))
    is_lone = sum(map(is_character, found)) == sum(_is_unspaced(term[0]) for term in found)
    if is_lone:
        return found
    return [term for term in found if not is_character(term)]


def possible_names(text: str) -> list[str]:
    """The terms that the plain words of a short text would have as names, such as WebSocket."""
    words = _WORD.findall(text.lower()) if len(text) <= _SHORT_TEXT else []
    return [WHOLE + word for word in words if word.isalpha() and len(word) > 3]


def telling_terms(text: str) -> list[str]:
    """Return the terms by which an error is recognised.

    Numbers differ between runs, so they are left out, as are whole identifiers beside their parts.
    """
    return [t for t in query_terms(text) if not t.isdigit() and not t.startswith(WHOLE)]


@lru_cache(1 << 16)
def _word_terms(word: str) -> tuple[str, ...]:
    if not word.isascii():
        return _mixed_terms(word)
    if word.isalpha() and word.islower():
        return () if word in STOP_WORDS else (_ENGLISH.stemWord(word),)
    parts = [part.lower() for part in _PART.findall(word)]
    found = _ENGLISH.stemWords([part for part in parts if part not in STOP_WORDS])
    if len(parts) > 1:
        found.append(WHOLE + "".join(parts))
    if "/" in word or "." in word:  # each name in a path is an identifier too
        names = dict.fromkeys([*word.split("/"), *word.replace("/", ".").split(".")])
        inner = (_PART.findall(name) for name in names if name != word)
        found += [WHOLE + "".join(each).lower() for each in inner if len(each) > 1]
    if len(parts) > 1 and word != word.lower():  # WebSocket is also written websocket
        found += [term for term in _word_terms(word.lower()) if term not in found]
    return tuple(found)


def _mixed_terms(word: str) -> tuple[str, ...]:
    from itertools import groupby, pairwise

    from git_pmem.search.letters import with_their_marks

    found: list[str] = []
    for is_unspaced, characters in groupby(word, _is_unspaced):
        run = "".join(characters)
        if is_unspaced:
            letters = with_their_marks(run)
            found += [letter for letter in letters if len(letter) == 1]
            found += map("".join, pairwise(letters))
        elif run.isascii():
            found += _word_terms(run)
        else:
            parts = re.findall(r"[^-./_]+", run.casefold())
            stemmed = _RUSSIAN.stemWords([part for part in parts if part not in STOP_WORDS])
            found += _ENGLISH.stemWords(stemmed)  # each leaves the other's script alone
    return tuple(found)


@lru_cache(1 << 14)
def _is_unspaced(character: str) -> bool:
    if character.isascii():
        return False
    from git_pmem.search.letters import is_unspaced

    return is_unspaced(character)
