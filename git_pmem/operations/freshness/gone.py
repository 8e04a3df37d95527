"""Which of the symbols that entries link to, and of the names in their text, have left the code.

Text names much that was never in the code, so such a name is gone only if it was there when the
entry was written. All entries go together, since one pass over the code serves any number of names.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from git_pmem.errors import PmemError
from git_pmem.memory.citations import symbol_word
from git_pmem.operations.freshness.assessment import GONE, MOVED, Sign
from git_pmem.operations.freshness.names import NameFinder
from git_pmem.operations.freshness.origins import Origin
from git_pmem.operations.freshness.subject import EntryCheck


def find_what_is_gone(finder: NameFinder, subjects: Sequence[EntryCheck]) -> None:
    """Adds a sign to each subject for each name that is gone."""
    seen = finder.seen_again(name for each in subjects for name in each.claims.names)
    unseen = {each: _not_in_own_files(finder, each, each.claims.names - seen) for each in subjects}
    mentions = {each: _may_be_gone(finder, each, names) for each, names in unseen.items()}
    symbols = {each: names & each.claims.symbol_words for each, names in unseen.items()}
    finder.search(_all([*mentions.values(), *symbols.values()]))

    for subject in subjects:
        with subject.unchecked_on_failure():
            for name in subject.claims.symbols:
                if symbol_word(name) in symbols[subject] and finder.is_absent(symbol_word(name)):
                    subject.signs.append(Sign(GONE, name=name))
    _note_lost_mentions(finder, mentions)

    # Only now does it matter whether any other name is there.
    for subject, names in unseen.items():
        subject.has_something_left |= names != subject.claims.names
    doubtful = [subject for subject in subjects if subject.seems_all_gone]
    finder.search(_all(unseen[subject] for subject in doubtful))
    for subject in doubtful:
        subject.has_something_left = not unseen[subject] <= finder.absent


def _not_in_own_files(finder: NameFinder, subject: EntryCheck, names: set[str]) -> set[str]:
    """Return the names that are in none of the files that the entry links to.

    The files that an entry links to count even if they are no code.
    """
    moved = {sign.citation: sign.now for sign in subject.signs if sign.kind == MOVED}
    if names:
        for citation in subject.claims.citations:
            names = names - finder.words_in_document((moved.get(citation) or citation).path, names)
    return names


def _may_be_gone(finder: NameFinder, subject: EntryCheck, names: set[str]) -> set[str]:
    """Return those of the names in an entry's text that are worth a search of the code.

    A name can only be gone if the code had it when the entry was committed.
    """
    mentioned = names - subject.claims.symbol_words
    with suppress(PmemError):
        if mentioned and (commit := subject.origins.statement.commit):
            return {name for name in mentioned if not finder.is_known_to_lack(commit, name)}
    return set()


def _note_lost_mentions(finder: NameFinder, mentions: dict[EntryCheck, set[str]]) -> None:
    by_origin: dict[Origin, set[str]] = {}
    for subject, names in mentions.items():
        if absent := names & finder.absent:
            by_origin.setdefault(subject.origins.statement._replace(text=""), set()).update(absent)
    newest_first = sorted(by_origin, key=lambda origin: -origin.time)
    with suppress(PmemError):  # each entry then finds that it is unknown
        finder.look_back({origin.commit: by_origin[origin] for origin in newest_first})
    for subject, names in mentions.items():
        # An entry without evidence claims nothing that would need a caveat.
        with subject.unchecked_on_failure() if subject.claims.is_verified else suppress(PmemError):
            for name in sorted(names):
                if finder.is_absent(name) and finder.was_in(subject.origins.statement.commit, name):
                    subject.signs.append(Sign(GONE, name=name))


def _all(sets: Iterable[set[str]]) -> set[str]:
    return set[str]().union(*sets)
