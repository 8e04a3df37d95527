"""Which entry each record of a source became in an earlier import."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable
from typing import NamedTuple

from git_pmem.entry.entry import Entry
from git_pmem.entry.origin import Origin
from git_pmem.words.terms import query_terms

_REWORDED = 0.5  # the least Dice coefficient of two wordings of one note
_COMMON = 20  # a term that more notes have suggests no pair, which keeps the work linear


class Note(NamedTuple):
    """A record, or an entry that is or was in the memory."""

    entry: Entry
    origin: Origin


def paired(
    records: dict[int, Note], known: list[Note], movable: Container[str], *, has_sure_keys: bool
) -> dict[int, Note]:
    """Pair by the surest sign first. Of two known notes that fit, the earlier is taken.

    Only a note whose id is `movable` may have gone to another file.
    """
    work = _Pairing(records, known)
    work.by(lambda note: (note.origin.file, note.origin.key, note.origin.source))
    if not has_sure_keys:  # a heading can be reworded, and a list numbered anew
        work.by(lambda note: (note.origin.file, note.origin.source))
        work.by(lambda note: (note.origin.file, note.origin.wording))
    work.by_only(lambda note: note.origin.key and (note.origin.file, note.origin.key))
    work.by(lambda note: (note.origin.file, note.entry.id, note.origin.wording))
    work.by(lambda note: (note.origin.key, note.origin.source), movable)
    work.by(lambda note: (note.entry.id, note.origin.wording), movable)
    if has_sure_keys:
        work.by_only(lambda note: note.origin.key, movable)
        work.by_likeness(lambda note: (note.origin.file, note.origin.key))
    else:
        work.by_likeness(lambda note: note.origin.file)
        work.by(lambda note: (note.origin.file, note.entry.id))
        work.by_only(lambda note: note.origin.file)
    return work.pairs


class _Pairing:
    def __init__(self, records: dict[int, Note], known: list[Note]) -> None:
        self.pairs: dict[int, Note] = {}
        self._sides = (list(records.values()), known)
        self._records, self._known = dict(records), dict(enumerate(known))  # not yet paired

    def by(self, sign: Callable[[Note], Hashable], among: Container[str] | None = None) -> None:
        waiting = defaultdict(list)
        for number, note in reversed(self._known.items()):
            if sign(note) and (among is None or note.entry.id in among):
                waiting[sign(note)].append(number)
        for position, record in list(self._records.items()):
            if numbers := waiting.get(sign(record)):
                self._pair(position, numbers.pop())

    def by_only(
        self, sign: Callable[[Note], Hashable], among: Container[str] | None = None
    ) -> None:
        """Pair by a sign that no other note has, paired or not."""
        new, old = [Counter(map(sign, side)) for side in self._sides]
        self.by(lambda note: new[sign(note)] == old[sign(note)] == 1 and sign(note), among)

    def by_likeness(self, group: Callable[[Note], Hashable]) -> None:
        having = defaultdict(list)
        for number, note in self._known.items():
            for term in set(query_terms(note.entry.conclusion)):
                having[group(note), term].append(number)
        candidates = []
        for position, record in self._records.items() if having else ():
            shared = Counter[int]()
            for term in sorted(set(query_terms(record.entry.conclusion))):
                numbers = having.get((group(record), term), [])
                if len(numbers) <= _COMMON:
                    shared.update(numbers)
            for number, _ in shared.most_common(5):
                likeness = _likeness(record.entry.conclusion, self._known[number].entry.conclusion)
                if likeness >= _REWORDED:
                    candidates.append((-likeness, position, number))
        for _, position, number in sorted(candidates):
            if position in self._records and number in self._known:
                self._pair(position, number)

    def _pair(self, position: int, number: int) -> None:
        del self._records[position]
        self.pairs[position] = self._known.pop(number)


def _likeness(one: str, other: str) -> float:
    """Notes share their headings, so those are not compared."""
    first, second = one.split(": "), other.split(": ")
    while len(first) > 1 and len(second) > 1 and first[0] == second[0]:
        del first[0], second[0]
    ours, theirs = set(query_terms(" ".join(first))), set(query_terms(" ".join(second)))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)
