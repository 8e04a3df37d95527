"""The lines of CC-CEDICT, a Chinese-English dictionary, and the senses that they give.

A line reads `TRADITIONAL SIMPLIFIED [pinyin] /sense/sense; sense/`.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from git_pmem.words.ranking import Sense
from git_pmem.words.terms import WHOLE, terms

LONGEST_WORD = 4  # characters; longer ones are sayings and names
_PHRASE, _EXPLANATION = 2, 4  # the most terms of each
_CLIPPED = range(4, 7)  # letters, as in "repo" and "config"
_BRACKETS = re.compile(r"\([^)]*\)")  # which may stand within a word: "colo(u)r"
_REMARK = re.compile(r"\([^)]*\)|\b(?:sb|sth|one's|oneself|etc|lit|fig)\b\.?")


class Definition(NamedTuple):
    traditional: str
    simplified: str
    meaning: str


def by_chinese(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield each line under both spellings of its word."""
    for line in lines:
        traditional, _, rest = line.partition(" ")
        if len(traditional) <= LONGEST_WORD and traditional != "#":
            yield traditional, line
            simplified = rest[: len(traditional)]
            if simplified != traditional:
                yield simplified, line


def by_english(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield the spellings of each word under the terms of its short senses."""
    for line in lines:
        if line.startswith("#") or not 1 < line.find(" ") <= LONGEST_WORD:
            continue
        traditional, simplified, meaning = definition(line)
        for phrase in _phrases(meaning):
            found = terms(phrase) if phrase.count(" ") <= _PHRASE else []
            if len(found) <= _PHRASE:
                for term in found:
                    yield term, f"{traditional} {simplified}"


def candidates(lines: Iterable[str], keys: Collection[str]) -> Iterable[str]:
    """Drop most of the lines that give none of these keys, since stemming is what takes time."""
    if not all(key.isascii() for key in keys):
        return lines
    pattern = re.compile("|".join(re.escape(_unchanged_start(key)) for key in keys))
    return (line for line in lines if pattern.search(_BRACKETS.sub("", line).lower()))


def _unchanged_start(term: str) -> str:
    """What every word with this stem has. A stem may end otherwise: "tri" for "try"."""
    return re.sub(r"(?<=.)(?:le|ie|[eily])$", "", term)


def definition(line: str) -> Definition:
    traditional, simplified, rest = line.split(" ", 2)
    return Definition(traditional, simplified, rest.partition("/")[2])


def senses_in(meaning: str) -> list[Sense]:
    """Return the terms of each sense. One that is all grammar words, such as "after", has none."""
    senses: list[Sense] = []
    for phrase in _phrases(meaning):
        found = tuple(term for term in terms(phrase) if not term.startswith(WHOLE))
        if len(found) <= _PHRASE:
            senses.append(found)
            senses += [(term,) for term in _as_programmers_write(phrase, found)]
        elif len(found) <= _EXPLANATION:  # "to act as an agent or proxy"
            senses += [(term,) for term in found[1:]]
    return senses


def _as_programmers_write(phrase: str, found: Sense) -> list[str]:
    """One word is often clipped, and two are joined, as in "lifecycle"."""
    if len(found) == 1:
        return [found[0][:length] for length in _CLIPPED if length < len(found[0]) - 1]
    return terms("".join(filter(str.isalpha, phrase.removeprefix("to ").lower()))) if found else []


def _phrases(meaning: str) -> Iterator[str]:
    for phrase in _REMARK.sub("", meaning).replace(";", "/").split("/"):
        phrase = phrase.strip()
        if phrase and phrase.isascii():  # the others point to another word
            yield phrase
