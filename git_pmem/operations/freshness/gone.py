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
from git_pmem.operations.freshness.subject import Subject


def find_what_is_gone(finder: NameFinder, subjects: Sequence[Subject]) -> None:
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


def _not_in_own_files(finder: NameFinder, subject: Subject, names: set[str]) -> set[str]:
    """The files that an entry links to count even if they are no code."""
    moved = {sign.citation: sign.now for sign in subject.signs if sign.kind == MOVED}
    for citation in subject.claims.citations if names else ():
        names = names - finder.words_in_document((moved.get(citation) or citation).path, names)
    return names


def _may_be_gone(finder: NameFinder, subject: Subject, names: set[str]) -> set[str]:
    mentioned = names - subject.claims.symbol_words
    with suppress(PmemError):
        if mentioned and (commit := subject.origins.statement.commit):
            return {name for name in mentioned if not finder.never_was(commit, name)}
    return set()


def _note_lost_mentions(finder: NameFinder, mentions: dict[Subject, set[str]]) -> None:
    by_commit: dict[str, list[Subject]] = {}
    for subject, names in mentions.items():
        if names & finder.absent:
            by_commit.setdefault(subject.origins.statement.commit, []).append(subject)
        if subject.claims.is_verified:  # any other entry claims nothing that needs a caveat
            with subject.unchecked_on_failure():
                for name in names:
                    finder.is_absent(name)
    for commit, subjects in by_commit.items():
        absent = _all(mentions[subject] for subject in subjects) & finder.absent
        for subject in subjects:
            with subject.unchecked_on_failure():
                lost = finder.that_were_in(commit, absent) & mentions[subject]
                subject.signs += [Sign(GONE, name=name) for name in sorted(lost)]


def _all(sets: Iterable[set[str]]) -> set[str]:
    return set[str]().union(*sets)
