"""The few library entries that a hook tells at the start. Recall brings the others later."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from git_pmem.memory.collection import Card
from git_pmem.memory.prompt.priority import CONSTRAINTS, OPEN_WORK, RANKS, rank_of
from git_pmem.memory.prompt.sections import MISSES, Section


def shortened(section: Section, chars: int, standing: Callable[[], Iterable[Card]]) -> Section:
    """The section with `chars` of its library.

    Only the `standing` constraints, which nothing would bring later, may go beyond that.
    """
    library = section.library
    if library is None or chars >= section.budget.chars:
        return section

    shortlist = _Shortlist(section)
    room = chars - shortlist.take(library.queue(OPEN_WORK), chars // 3)
    room -= shortlist.take(standing(), room)
    for rank in RANKS:
        room -= shortlist.take(library.queue(rank), room)
    if len(shortlist.cards) == library.areas.total():
        return section

    def queue(rank: int) -> Iterator[Card]:
        cards = (card for card in shortlist.cards if rank_of(card) == rank)
        if rank == CONSTRAINTS:
            return chain(cards, shortlist.unsaid(standing()))
        return cards

    return section._replace(library=library._replace(queue=queue, is_partial=True))


class _Shortlist:
    def __init__(self, section: Section) -> None:
        self.cards: list[Card] = []
        self._line = section.line
        self._said = {card.lesson for card in section.core if card.status == "active"}
        self._said.update(card.lesson for card in section.leading)

    def take(self, cards: Iterable[Card], room: int) -> int:
        """Adds those that fit, and returns the characters that they take."""
        used, misses = 0, 0
        for card in cards:
            if card.lesson in self._said or not self._line(card):
                continue
            length = len(self._line(card))
            if used + length <= room:
                used += length
                self.cards.append(card)
                self._said.add(card.lesson)
                continue
            misses += 1
            if misses > MISSES:
                break
        return used

    def unsaid(self, cards: Iterable[Card]) -> Iterator[Card]:
        said = set(self._said)
        for card in cards:
            if card.lesson not in said:
                said.add(card.lesson)
                yield card
