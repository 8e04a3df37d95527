"""Which entries are tied to a file or to a name in the code, and how closely.

A tie says less the more entries share it, so its strength falls with their number.
"""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from git_pmem.memory.mentions import MAX_SCANNED_CHARS, endings, identifiers
from git_pmem.memory.paths import covers, fixed_part
from git_pmem.operations.lookup.file_names import files_named
from git_pmem.repo.attributes import ignore_rules, is_tracked
from git_pmem.repo.program import Git
from git_pmem.store.catalogue.corpus import Corpus, Position

FEW = 3  # entries about one thing, paths of one entry, and files of one name
_SMALL_MEMORY = 50  # entries; in one so small, any tie is worth a line

# Strengths, where 1 is a link to this file alone.
_NAMED_PATH, _NAMED_FILE, _AMONG_MANY, _FOLDER = 0.9, 0.85, 0.5, 0.3
_FOR_EACH_LEVEL = 0.01  # of a folder's depth, so that the nearest comes first


class Tie(NamedTuple):
    strength: float  # at most 1
    reason: str
    is_subject: bool = False  # the entry is about this very thing, and few others are
    is_link: bool = False  # one of its `path` links covers the file


Ties = dict[Position, Tie]


def closest(found: Iterable[Ties]) -> Ties:
    """Merge ties, keeping each entry's strongest. It is a subject or a link if any of them is."""
    merged: Ties = {}
    for ties in found:
        shared = {at: _merged(merged[at], ties[at]) for at in merged.keys() & ties.keys()}
        merged |= ties | shared
    return merged


def file_ties(
    corpus: Corpus,
    git: Git,
    path: str,
    foreign_layers: Collection[int] = (),
    unwanted: Sequence[str] = (),
    moved: Mapping[str, str] = {},
) -> Ties:
    """The entries that link to the file or to what holds it, or that name it.

    A file that an entry of the `foreign_layers` names may be in any repository. Links that the
    `unwanted` patterns cover do not count, and those that have `moved` count at their new place.
    """
    links = corpus.linked_to(path, unwanted)
    for old, new in moved.items():
        if covers(new, path):
            links[new] = [*links.get(new, ()), *corpus.linked_to(old).get(old, ())]
    exact = links.pop(path, [])
    naming = corpus.naming(set(endings(path)))
    namesakes = files_named(git, (name for name in naming if "/" not in name))
    named = {
        name: [at for at in positions if corpus.layer(at) not in foreign_layers]
        for name, positions in naming.items()
        if namesakes.get(name, 0) <= FEW  # `index.ts` ties nothing
    }
    if links or named.keys() - {path}:
        links, named = _without_ignored(git, path, links, named)
    close = set(exact).union(*named.values())
    everyone = close.union(*links.values())

    subjects = _about_the_file(corpus, exact, named, everyone)

    found = []
    for link, positions in sorted(links.items()):
        strength = _FOLDER + _FOR_EACH_LEVEL * min(fixed_part(link).count("/"), 9)
        tie = Tie(_shared(strength, everyone), f"path: {link}", is_link=True)
        found.append(dict.fromkeys(positions, tie))
    for name, positions in sorted(named.items()):
        strength = _NAMED_PATH if "/" in name else _NAMED_FILE
        found.append(dict.fromkeys(positions, Tie(_shared(strength, close), f"names: {name}")))
    strengths = {at: _AMONG_MANY + (1 - _AMONG_MANY) / corpus.file_count(at) for at in exact}
    found.append(
        {at: Tie(_shared(s, close), f"path: {path}", is_link=True) for at, s in strengths.items()}
    )
    ties = closest(found)
    return ties | {at: ties[at]._replace(is_subject=True) for at in subjects}


def symbol_ties(corpus: Corpus, text: str) -> Ties:
    """The entries with a `symbol` link to a name in the text."""
    text = text[:MAX_SCANNED_CHARS]

    def is_in_text(name: str) -> bool:
        return name in text and bool(re.search(rf"(?a)(?<!\w){re.escape(name)}(?!\w)", text))

    return closest(
        dict.fromkeys(found, Tie(_shared(1, found), f"symbol: {name}", len(found) <= FEW))
        for name, found in sorted(corpus.with_symbols(is_in_text).items())
        if found
    )


def identifier_ties(corpus: Corpus, code: str) -> Ties:
    """The entries whose text names an identifier of the code that few others name."""
    found = []
    for name, positions in sorted(corpus.naming(identifiers(code)).items()):
        if len(positions) <= FEW:
            for at in positions:
                is_subject = name in corpus.card(at).conclusion
                found.append({at: Tie(1 / len(positions), f"names: {name}", is_subject)})
    ties = closest(found)
    if len(ties) <= FEW:
        return ties
    # Code that has many names is about none of them in particular.
    return {at: tie._replace(is_subject=False) for at, tie in ties.items()}


def _about_the_file(
    corpus: Corpus,
    exact: list[Position],
    named: Mapping[str, list[Position]],
    everyone: set[Position],
) -> set[Position]:
    """The entries that are about a file, and do not merely list it. None if there are many."""
    if len(everyone) <= FEW and len(corpus) <= _SMALL_MEMORY:
        return everyone
    close = set(exact).union(*named.values())
    about = {at for at in exact if corpus.file_count(at) <= FEW}
    if len(close) <= FEW:
        about = {at for at in close if corpus.file_count(at) <= FEW}
    return about if len(about) <= FEW else set()


def _merged(one: Tie, other: Tie) -> Tie:
    strongest = one if one.strength >= other.strength else other
    return strongest._replace(
        is_subject=one.is_subject or other.is_subject, is_link=one.is_link or other.is_link
    )


def _shared(strength: float, holders: Collection[Position]) -> float:
    return strength / math.sqrt(len(holders) or 1)


def _without_ignored(
    git: Git, path: str, links: Mapping[str, list[Position]], named: Mapping[str, list[Position]]
) -> tuple[dict[str, list[Position]], dict[str, list[Position]]]:
    """Drop the loose ties of a file that git ignores.

    A file that git ignores, such as a dependency's, keeps only the ties that aim at it.
    """
    places = {fixed_part(link) for link in links} - {"."}
    ignored = ignore_rules(git, [path, *places])
    if path not in ignored or is_tracked(git, [f":(literal){path}"]):
        return dict(links), dict(named)
    return (
        {link: found for link, found in links.items() if fixed_part(link) in ignored},
        {name: found for name, found in named.items() if name == path},
    )
