"""The text of a summary: as many conclusions as fit, and an exact count of the rest."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, takewhile
from typing import NamedTuple

from git_pmem.entry.briefing import headline
from git_pmem.entry.collection import (
    CONSTRAINTS,
    OPEN_WORK,
    RANKS,
    Card,
    by_priority,
    near_paths,
    rank_of,
)
from git_pmem.entry.paths import fixed_part, is_left_out, readings
from git_pmem.entry.text import count, count_entries, escape

# Of the room, for each rank. What one leaves goes to the others, the most binding first.
_SHARES = (0.4, 0.2, 0.2, 0.2, 0)
_PAGE_SHARE = 0.2
MISSES = 20  # entries of one rank that are passed over for their length, before it gives up
_MAP_AREAS, _MAP_CHARS, _AREA_CHARS = 8, 320, 40
_SHORTEST_LINE = len("- [bug] a (2026-10-04): b\n")
_HERE, _ANYWHERE, _ELSEWHERE = range(3)  # where an entry holds, seen from the reader's folder


class Row(NamedTuple):
    """What a summary says of one entry or one page."""

    line: str
    entry_id: str = ""
    page_file: str = ""


class Budget(NamedTuple):
    chars: int
    tokens: float

    def minus(self, text: str) -> "Budget":
        return Budget(self.chars - len(text), self.tokens - estimate_tokens(text))

    def share(self, part: float) -> "Budget":
        return Budget(int(self.chars * part), self.tokens * part)

    def within(self, chars: int) -> "Budget":
        return Budget(min(self.chars, chars), self.tokens)

    @property
    def is_overdrawn(self) -> bool:
        return self.chars < 0 or self.tokens < 0


class Library(NamedTuple):
    """Its live entries, of which a summary needs only the first few."""

    queue: Callable[[int], Iterable[Card]]  # the active ones of a rank, in order
    areas: Counter[str]  # how many active ones each has
    finished: int
    is_partial: bool = False  # whether the queues leave some active entries out


class Section(NamedTuple):
    layer: str
    core: Sequence[Card]
    budget: Budget
    unreadable: int = 0  # places in the files that could not be read
    line: Callable[[Card], str] = headline  # empty for an entry that is not to be told
    page_rows: Sequence[Row] = ()
    pages: int = 0  # in all, listed or not
    library: Library | None = None
    flag: str = ""  # what a command needs to reach the layer
    notice: str = ""  # a sentence for its last line
    leading: Sequence[Card] = ()  # told before all others, and in neither `core` nor `library`
    folder: str = "."  # where the reader works, from the root

    @property
    def entries(self) -> int:
        library = self.library
        held = len(self.leading) + len(self.core)
        return held + (library.areas.total() + library.finished if library else 0)

    @property
    def is_empty(self) -> bool:
        return not (self.entries or self.unreadable or self.pages or self.notice)


class Summary(NamedTuple):
    text: str
    included: list[str]
    omitted: int
    pages: list[str]  # the files of those that it lists


def led_by(section: Section, cards: Iterable[Card], max_chars: int | None) -> Section:
    """The section with these of its live entries first, as far as half its room holds them."""
    room, leading = section.budget.within(max_chars or section.budget.chars).share(0.5), []
    for card in cards:
        rest = room.minus(section.line(card))
        if not rest.is_overdrawn:
            room = rest
            leading.append(card)
    if not leading:
        return section
    ids, library = {card.id for card in leading}, section.library
    if library:
        queue, in_core = library.queue, {card.id for card in section.core}
        shelved = [card for card in leading if card.id not in in_core]
        areas = Counter(card.area for card in shelved if card.status == "active")
        library = library._replace(
            queue=lambda rank: (card for card in queue(rank) if card.id not in ids),
            areas=library.areas - areas,
            finished=library.finished - (len(shelved) - areas.total()),
        )
    core = [card for card in section.core if card.id not in ids]
    return section._replace(leading=leading, core=core, library=library)


def estimate_tokens(text: str) -> float:
    """Estimate the tokens: one for each code point from U+2E80 up, and one for
    every four others.
    """
    wide = 0 if text.isascii() else len([c for c in text if c >= "\u2e80"])
    return wide + (len(text) - wide) / 4


def summarize(sections: Sequence[Section], max_chars: int | None = None) -> Summary:
    """The sections in order. `max_chars` bounds them together, and earlier ones choose first."""
    sections = [section._replace(core=by_priority(section.core)) for section in sections]
    sections = [section for section in sections if not section.is_empty]
    text, included, omitted, pages = "", [], 0, []
    for index, section in enumerate(sections):
        gap = "\n" if text else ""
        budget = section.budget
        if max_chars is not None:
            room = max_chars - len(text + gap)
            # Leave later sections the room to say what they omit, if this one can spare it.
            reserve = sum(len(_frame(later)) + 1 for later in sections[index + 1 :])
            budget = budget.within(
                room - reserve if room - reserve >= len(_frame(section)) else room
            )
        part = _fill(section, budget)
        text += gap + part.text if part.text else ""
        included += part.included
        omitted += part.omitted
        pages += part.pages
    return Summary(text, included, omitted, pages)


def _fill(section: Section, budget: Budget) -> Summary:
    library, cards = section.library, section.core
    if library is None or _may_fit_whole(library, budget):
        if library:
            cards = by_priority([*cards, *chain.from_iterable(map(library.queue, RANKS))])
        rows = _rows(section, cards)
        whole = _written(section, rows)
        if not budget.minus(whole.text).is_overdrawn:
            return whole

    budget = budget.minus(_frame(section))
    if budget.is_overdrawn:
        return Summary("", [], section.entries, [])
    if library:
        return _fill_by_shares(section, library, budget)
    # The rules that hold in the reader's folder keep their place, however much else is about it.
    rules = set()
    for card in cards:
        if rank_of(card) == CONSTRAINTS and _place(section.folder, card) != _ELSEWHERE:
            rules.add(card.id)
    kept = set()
    for number, row in sorted(enumerate(rows), key=lambda each: each[1].entry_id not in rules):
        rest = budget.minus(row.line)
        if not rest.is_overdrawn:
            budget = rest
            kept.add(number)
    return _written(section, [rows[number] for number in sorted(kept)])


def _may_fit_whole(library: Library, budget: Budget) -> bool:
    return not library.is_partial and library.areas.total() * _SHORTEST_LINE <= budget.chars


def _fill_by_shares(section: Section, library: Library, room: Budget) -> Summary:
    """Fill a section so that each kind of entry gets its share of the room."""
    has_map = not room.share(0.25).minus("x" * _MAP_CHARS).is_overdrawn
    if has_map:
        room = room.minus("x" * _MAP_CHARS)
    pages = ""
    page_rows = []
    for row in section.page_rows:
        if not room.share(_PAGE_SHARE).minus(pages + row.line).is_overdrawn:
            pages += row.line
            page_rows.append(row)
    room = shared = room.minus(pages)

    place = partial(_place, section.folder)
    core = sorted(section.core, key=partial(_distance, section.folder))
    queues = []
    for rank in RANKS:
        of_rank = [card for card in core if rank_of(card) == rank]
        queues.append(_Queue(section, heapq.merge(of_rank, library.queue(rank), key=place)))
    for queue, share in zip(queues, _SHARES, strict=True):
        room = room.minus(queue.take(shared.share(share), is_strict=True))
    for reach in (_ANYWHERE, _ELSEWHERE):
        for queue in queues:
            room = room.minus(queue.take(room, is_strict=False, reach=reach))

    kept = []
    for queue in queues:
        kept += queue.taken
    left_out = library.areas + Counter(card.area for card in section.core)
    left_out -= Counter(card.area for card in kept)
    rows = _rows(section._replace(page_rows=page_rows), kept)
    return _written(section, rows, _map(left_out, library.finished) if has_map else "")


def _place(folder: str, card: Card) -> int:
    """Where an entry holds. Seen from the root, no entry is nearer than another."""
    if folder == "." or not card.paths:
        return _ANYWHERE
    near = near_paths(card.paths, folder)
    if not near:
        return _ELSEWHERE
    for path in near:
        if fixed_part(readings(path)[0]) != "." and not is_left_out(folder, card.excluded):
            return _HERE
    return _ANYWHERE


def _distance(folder: str, card: Card) -> tuple[int, int]:
    """Return a sort key: entries tied to the reader's folder first, those tied elsewhere last."""
    if not card.paths:
        return _ANYWHERE, 1
    return _place(folder, card), 0 if set(near_paths(card.paths, folder)) & set(card.paths) else 2


class _Queue:
    """The entries of one rank, looked at only as far as there is room."""

    def __init__(self, section: Section, cards: Iterator[Card]) -> None:
        self._cards, self._line, self._folder = cards, section.line, section.folder
        self._seen: list[tuple[Card, str]] = []
        self._places: set[int] = set()

    @property
    def taken(self) -> list[Card]:
        return [self._seen[place][0] for place in sorted(self._places)]

    def take(self, room: Budget, *, is_strict: bool, reach: int = _ANYWHERE) -> str:
        """Take the lines that fit in the room, up to the first entry that is beyond `reach`.

        With `is_strict`, stop at the first that does not, unless it could never fit.
        """
        text, left, misses = "", room, 0
        for place, line in self._waiting():
            if _place(self._folder, self._seen[place][0]) > reach:
                break
            rest = left.minus(line)
            if not rest.is_overdrawn:
                text, left = text + line, rest
                self._places.add(place)
                continue
            misses += 1
            if misses > MISSES or (is_strict and not room.minus(line).is_overdrawn):
                break
        return text

    def _waiting(self) -> Iterator[tuple[int, str]]:
        for place, (_, line) in enumerate(self._seen):
            if place not in self._places:
                yield place, line
        for card in self._cards:
            line = self._line(card)
            if line:
                self._seen.append((card, line))
                yield len(self._seen) - 1, line


def _map(areas: Counter[str], finished: int) -> str:
    """Format the line that counts the omitted entries by folder or tag."""
    largest = sorted(filter(None, areas), key=lambda area: (-areas[area], area))[:_MAP_AREAS]
    while True:
        parts = [f"{area[:_AREA_CHARS]} ({areas[area]:,})" for area in largest]
        other = areas.total() - sum(areas[area] for area in largest)
        parts += [f"{name} ({n:,})" for name, n in (("other", other), ("finished", finished)) if n]
        line = escape(f"Left out, by folder or tag: {', '.join(parts)}.") + "\n"
        if estimate_tokens(line) <= _MAP_CHARS / 4:
            return line if parts else ""
        largest.pop()


def _rows(section: Section, cards: Sequence[Card]) -> list[Row]:
    """Return the lines of a section in order, from the reader's folder outwards.

    Pages come after the constraints and open work that hold there.
    """
    place = partial(_place, section.folder)
    cards = sorted(filter(section.line, cards), key=place)
    rows = [Row(section.line(card), entry_id=card.id) for card in cards]
    urgent = 0
    for card in cards:
        urgent += place(card) == _HERE or (place(card) == _ANYWHERE and card.is_protected)
    rows[urgent:urgent] = section.page_rows
    return rows


def _written(section: Section, rows: list[Row], outline: str = "") -> Summary:
    rows = [*_leading_rows(section), *rows]
    included = [row.entry_id for row in rows if row.entry_id]
    pages = [row.page_file for row in rows if row.page_file]
    omitted = section.entries - len(included)
    footer = _footer(section, omitted, section.pages - len(pages))
    text = _heading(section) + "".join(row.line for row in rows) + outline + footer
    return Summary(text, included, omitted, pages)


def _leading_rows(section: Section) -> list[Row]:
    rows = []
    for card in section.leading:
        line = section.line(card)
        if line:
            rows.append(Row(line, entry_id=card.id))
    return rows


def _frame(section: Section) -> str:
    """The heading, the leading entries, and the longest footer that the section can need."""
    leading = "".join(row.line for row in _leading_rows(section))
    return _heading(section) + leading + _footer(section, section.entries, section.pages)


def _heading(section: Section) -> str:
    return f"## {section.layer.capitalize()} memory\n"


def _footer(section: Section, omitted: int, unlisted: int) -> str:
    flag = section.flag
    text = f"End of {section.layer} memory: {count_entries(omitted)} omitted."
    if omitted and section.library:
        text += f" Find them with `git pmem search{flag} WORDS`."
    elif omitted:
        text += f" Read all with `git pmem read{flag}`."
    if unlisted:
        text += f" {count(unlisted, 'page')} not listed: `git pmem page list{flag}`."
    if section.unreadable:
        places = count(section.unreadable, "place")
        text += f" {places} could not be read: run `git pmem check{flag}`."
    return text + (f" Note: {section.notice}." if section.notice else "") + "\n"


def shortened(section: Section, chars: int, standing: Callable[[], Iterable[Card]]) -> Section:
    """The section with `chars` of its library.

    Only the `standing` constraints, which nothing would bring later, may go beyond that.
    """
    library = section.library
    if library is None or chars >= section.budget.chars:
        return section

    shortlist = _Shortlist(section)
    room = chars - shortlist.take(library.queue(OPEN_WORK), chars // 3)
    # The standing constraints may go beyond the room, so they need not have all of it.
    room -= shortlist.take(_of_the_folder(library, section.folder), room // 2)
    room -= shortlist.take(standing(), room)
    room -= shortlist.take(_of_the_folder(library, section.folder), room)
    for rank in RANKS:
        room -= shortlist.take(library.queue(rank), room)
    if len(shortlist.cards) == library.areas.total():
        return section

    def queue(rank: int) -> Iterable[Card]:
        cards = [card for card in shortlist.cards if rank_of(card) == rank]
        place = partial(_place, section.folder)
        cards.sort(key=place)
        if rank == CONSTRAINTS:
            return heapq.merge(cards, shortlist.unsaid(standing()), key=place)
        return cards

    return section._replace(library=library._replace(queue=queue, is_partial=True))


def _of_the_folder(library: Library, folder: str) -> Iterator[Card]:
    """Yield the entries that belong to the reader's folder, the most binding first."""
    if folder == ".":
        return
    for rank in RANKS:
        for card in takewhile(lambda card: near_paths(card.paths, folder), library.queue(rank)):
            if _place(folder, card) == _HERE:
                yield card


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
