"""A short name for an entry, made from its conclusion."""

import re
import unicodedata

from git_pmem.words.terms import STOP_WORDS, SYMBOL_NAME, needs_symbol

_MAX_WORDS, _MAX_WIDTH = 4, 28
# Without these a name could say the opposite of its entry.
_QUALIFIERS = {"no", "not", "never", "without", "only", "before", "after"}
_FILLERS = STOP_WORDS - _QUALIFIERS - {"off"}
_SPELLED = str.maketrans({"+": "p", "#": "sharp", ".": "dot", "$": "dollar"})


def short_name(conclusion: str) -> str:
    """Join the first few telling words, in any script. Empty if there are none."""
    name: list[str] = []
    for word in _words(conclusion[:200]):
        if word in _FILLERS or word.isdecimal():
            continue
        if len(name) == _MAX_WORDS or (name and _width("-".join([*name, word])) > _MAX_WIDTH):
            break
        while _width(word) > _MAX_WIDTH:
            word = word[:-1]
        name.append(word)
    while name and name[-1] in _QUALIFIERS:
        name.pop()
    return "-".join(name)


def _words(text: str) -> list[str]:
    text = re.sub(SYMBOL_NAME, _spelled, unicodedata.normalize("NFKC", text))
    text = re.sub(r"\b\w+n['’]t\b", "not", text.lower())
    # `\w` would break a word at each vowel sign of Hindi or Thai.
    kept = [each if unicodedata.category(each)[0] in "LMN" else " " for each in text]
    return [word for word in "".join(kept).split() if word[0].isalnum()]


def _spelled(name: re.Match[str]) -> str:
    """An id has no symbols, so C++ becomes cpp, and not c."""
    return name[0].translate(_SPELLED) if needs_symbol(name[0]) else name[0]


def _width(text: str) -> int:
    """A Chinese character says as much as several letters, and counts as two."""
    return sum(2 if unicodedata.east_asian_width(each) == "W" else 1 for each in text)
