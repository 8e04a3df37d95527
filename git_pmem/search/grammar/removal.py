"""A query without its grammar words. Each list is loaded only when a line may need it."""

import re
from functools import cache

from git_pmem.search.stop_words import STOP_WORDS

# English grammar words that other languages have too, and so are no sign of English.
_SHARED = "a also am an as by d do for had has he her i in is m me my no of on or s so t to was we"
_ONLY_ENGLISH = STOP_WORDS.difference(_SHARED.split(), ["ok", "okay", "over", "ve", "via", "will"])
_ENGLISH_SHARE = 0.2  # of a line's words
_TELLING_LETTERS = 4  # a shorter word, alone, may be an abbreviation
_TOKEN = r"(`[^`]*`|[^\s,;:!?'\"()]+)"
_PUNCTUATION = str.maketrans("’¿¡“”„«»…।،؟、。，？！", "'" + " " * 16)
_BETWEEN_WORDS = str.maketrans(".,;:!?'\"()", " " * 10)
_PAST_LATIN = "\u0370"


def without_grammar(text: str) -> str:
    """Remove the grammar words from a query.

    It goes line by line, since a question in one language often quotes output in another.
    """
    return "\n".join(map(_line_without_grammar, text.split("\n")))


def _line_without_grammar(line: str) -> str:
    if not line.isascii():
        import unicodedata

        line = unicodedata.normalize("NFC", line).translate(_PUNCTUATION)
        if any(character >= _PAST_LATIN and character.isalpha() for character in line):
            from git_pmem.search.grammar import other_scripts, unspaced

            line = unspaced.without_grammar(line)
            line = re.sub(_TOKEN, lambda word: other_scripts.unless_grammar(word[0]), line)
    if not _may_be_foreign(line):
        return line
    pieces = re.split(_TOKEN, line)  # the words are at the odd places
    keeps_capitals = not line.isupper()
    words = [_spelling(piece, keeps_capitals) for piece in pieces[1::2]]
    grammar = _latin_grammar(set(words))
    for number, word in enumerate(words if grammar else ()):
        if grammar.issuperset(word.split("-")):
            pieces[2 * number + 1] = " "
    return "".join(pieces)


def _may_be_foreign(line: str) -> bool:
    """Whether a line may not be English. This quick test spares English lines the rest."""
    words = line.replace("İ", "i").lower().translate(_BETWEEN_WORDS).split()
    if len(_ONLY_ENGLISH.intersection(words)) >= _ENGLISH_SHARE * len(words):
        return False
    return not _signs().isdisjoint(words)


def _spelling(word: str, keeps_capitals: bool) -> str:
    """Spell a word as the lists do.

    A word in capitals, such as MIT, is a name and is in no list.
    """
    word = word.rstrip(".")
    if keeps_capitals and len(word) > 1 and word.isupper():
        return word
    return word.replace("İ", "i").lower()


def _latin_grammar(words: set[str]) -> frozenset[str]:
    """The grammar words of the language that these words are in; none if it may be English."""
    english = len(words & _ONLY_ENGLISH)
    best, most = frozenset[str](), english + 1
    for language in _languages():
        shared = words & language
        signs = shared & _signs()
        is_clear = any(len(word) >= _TELLING_LETTERS or not word.isascii() for word in signs)
        if not signs or not (is_clear or len(shared) > 1):
            continue
        if len(shared) > most:
            best, most = language, len(shared)
        elif len(shared) == most:  # related languages share many words
            best |= language
    return best


@cache
def _signs() -> frozenset[str]:
    """The grammar words that mean nothing in English or in code."""
    from git_pmem.search.grammar.latin import ALSO_TERMS, LANGUAGES

    return frozenset(" ".join(LANGUAGES.values()).split()).difference(
        ALSO_TERMS.split(), STOP_WORDS
    )


@cache
def _languages() -> list[frozenset[str]]:
    from git_pmem.search.grammar.latin import LANGUAGES

    return [frozenset(words.split()) for words in LANGUAGES.values()]
