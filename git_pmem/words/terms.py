"""Text to the terms by which it is matched, without its grammar words."""

import re
import unicodedata
from _thread import allocate_lock  # `threading` is slower to load
from functools import cache, lru_cache

from snowballstemmer import stemmer

STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are as at be because been before being both but by
    can could d did didn do does doesn doing don each for from had has have he her here his how i
    if in into is isn it its just let lets ll m may me might more most must my no nor not now of
    off ok okay on once only or other our out over own please re s same shall she should so some
    such t than thank thanks that the their them then there these they this those through to too
    under until up us ve very via was we were what when where which while who why will with would
    yes you your
    """.split()
)

# Verbs that take their meaning from another word: the light verbs, and those of a phase or an
# attempt. They can be searched for, but alone they recall nothing.
LIGHT_VERBS = """
    come get give go make put take
    begin cease continue finish keep proceed repeat resume start stop
    attempt try
"""

# What any failure's output says. Alone, these match no symptom.
FAILURE_WORDS = """
    assertion call cannot code command denied directory error exception exit expected failed failure
    file find found last line module permission recent run status test traceback type undefined
    typeerror value valueerror 错误 失败
"""

# English grammar words that other languages have too, and so are no sign of English.
_SHARED = "a also am an as by d do for had has he her i in is m me my no of on or s so t to was we"
_ONLY_ENGLISH = STOP_WORDS.difference(_SHARED.split(), ["ok", "okay", "over", "ve", "via", "will"])
_ENGLISH_SHARE = 0.2  # of a line's words
_TELLING_LETTERS = 4  # a shorter word, alone, may be an abbreviation
_TOKEN = r"(`[^`]*`|[^\s,;:!?'\"()]+)"
_PUNCTUATION = str.maketrans("’¿¡“”„«»…।،؟、。，？！", "'" + " " * 16)
_BETWEEN_WORDS = str.maketrans(".,;:!?'\"()", " " * 10)
_PAST_LATIN = "\u0370"

_WORD = re.compile(r"\w+(?:[-./]\w+)*")
# `\w` has no combining marks. All that folding leaves beyond ASCII is part of a word.
_FOLDED_WORD = _WORD.pattern.replace(r"\w", r"[^\x00-/:-@\[-^`{-\x7f]")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z]+[0-9]*|[0-9]+")
_SHORT_TEXT = 200  # characters
_ENGLISH, _RUSSIAN = stemmer("english"), stemmer("russian")
_STEMMING = allocate_lock()  # a stemmer keeps the word in hand, so threads must take turns

WHOLE = "="  # starts the term for an identifier as a whole
# A name that a symbol sets apart from a word: C++, F#, .NET or $x, but not a+b or page#top.
SYMBOL_NAME = (
    r"(?a)(?=[.$])(?<![\w.$)\]}>/*])[.$][A-Za-z]\w*(?![\w(]|[-./]\w)"
    r"|\b[A-Za-z]+\+\+(?![A-Za-z_+])|\b[A-Za-z]#(?![\w#])"
)


def without_grammar(text: str) -> str:
    """Remove the grammar words from a query.

    It goes line by line, since a question in one language often quotes output in another.
    """
    return "\n".join(map(_line_without_grammar, text.split("\n")))


def _line_without_grammar(line: str) -> str:
    if not line.isascii():
        line = unicodedata.normalize("NFC", line).translate(_PUNCTUATION)
        if any(character >= _PAST_LATIN and character.isalpha() for character in line):
            from git_pmem.words import grammar

            line = grammar.without_grammar(line)
            line = re.sub(_TOKEN, lambda word: grammar.unless_grammar(word[0]), line)
    if not _may_be_foreign(line):
        return line
    pieces = re.split(_TOKEN, line)  # the words are at the odd places
    keeps_capitals = not line.isupper()
    words = [_plain_spelling(piece, keeps_capitals) for piece in pieces[1::2]]
    unwanted = _latin_grammar(set(words))
    for number, word in enumerate(words if unwanted else ()):
        if unwanted.issuperset(word.split("-")):
            pieces[2 * number + 1] = " "
    return "".join(pieces)


def _may_be_foreign(line: str) -> bool:
    """Whether a line may not be English. This quick test spares English lines the rest."""
    words = line.replace("İ", "i").lower().translate(_BETWEEN_WORDS).split()
    if len(_ONLY_ENGLISH.intersection(words)) >= _ENGLISH_SHARE * len(words):
        return False
    return not _signs().isdisjoint(words)


def _plain_spelling(word: str, keeps_capitals: bool) -> str:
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
    from git_pmem.words.grammar import ALSO_TERMS, LATIN_LANGUAGES

    return frozenset(" ".join(LATIN_LANGUAGES.values()).split()).difference(
        ALSO_TERMS.split(), STOP_WORDS
    )


@cache
def _languages() -> list[frozenset[str]]:
    from git_pmem.words.grammar import LATIN_LANGUAGES

    return [frozenset(words.split()) for words in LATIN_LANGUAGES.values()]


def terms(text: str) -> list[str]:
    if not text.isascii():
        from git_pmem.words.letters import folded

        text = folded(text)
    found: list[str] = []
    if "++" in text or "#" in text or "$" in text or "." in text:
        found += map(str.lower, re.findall(SYMBOL_NAME, text))
    if found:
        text = re.sub(SYMBOL_NAME, lambda name: " " if needs_symbol(name[0]) else name[0], text)
    if text.isascii():
        words = _WORD.findall(text)
    else:
        words = re.findall(_FOLDED_WORD, text)
    for word in words:
        found += _word_terms(word)
    return found


def needs_symbol(name: str) -> bool:
    """Whether a name is another without its symbol, as C++ and .NET are, and $HOME is not."""
    letters = name.strip(".$+#")
    return len(letters) == 1 or (name.startswith(".") and letters.isupper())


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


def forget_words() -> None:
    """Free the memory that the terms of the words seen so far take."""
    _word_terms.cache_clear()


@lru_cache(1 << 16)
def _word_terms(word: str) -> tuple[str, ...]:
    if not word.isascii():
        return _mixed_terms(word)
    if word.isalpha() and word.islower():
        return tuple(_stems([word]))
    parts = [part.lower() for part in _PART.findall(word)]
    found = _stems(parts)
    if len(parts) > 1:
        found.append(WHOLE + "".join(parts))
    if "/" in word or "." in word:  # each name in a path is an identifier too
        names = dict.fromkeys([*word.split("/"), *word.replace("/", ".").split(".")])
        for name in names:
            if name == word:
                continue
            name_parts = _PART.findall(name)
            if len(name_parts) > 1:
                found.append(WHOLE + "".join(name_parts).lower())
    if len(parts) > 1 and word.isupper() and "." in word:  # ASP.NET is .NET too
        found.append(word[word.rindex(".") :].lower())
    if len(parts) > 1 and word != word.lower():  # WebSocket is also written websocket
        found += [term for term in _word_terms(word.lower()) if term not in found]
    return tuple(found)


def _mixed_terms(word: str) -> tuple[str, ...]:
    from itertools import groupby, pairwise

    from git_pmem.words.letters import with_their_marks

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
            found += _stems(parts, may_be_russian=True)
    return tuple(found)


def _stems(words: list[str], *, may_be_russian: bool = False) -> list[str]:
    """Stem the words that are not stop words. Each stemmer leaves the other's script alone."""
    words = [word for word in words if word not in STOP_WORDS]
    with _STEMMING:
        if may_be_russian:
            words = _RUSSIAN.stemWords(words)
        stems: list[str] = _ENGLISH.stemWords(words)
    return stems


@lru_cache(1 << 14)
def _is_unspaced(character: str) -> bool:
    if character.isascii():
        return False
    from git_pmem.words.letters import is_unspaced

    return is_unspaced(character)
