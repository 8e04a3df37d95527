"""What an agent is told at the start, and what is left out of that."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

from git_pmem.entry.briefing import headline, quoted
from git_pmem.entry.collection import (
    CONSTRAINTS,
    FINISHED,
    Card,
    Queue,
    card_of,
    near_paths,
    recency,
)
from git_pmem.entry.layout import FILES, MAX_FILE_BYTES, SHARED, SOUL
from git_pmem.entry.pages import by_importance, outline, page_name, split_front_matter
from git_pmem.entry.parse import CONFLICT_START
from git_pmem.entry.paths import covers
from git_pmem.entry.text import clipped, escape, some_of
from git_pmem.errors import UnreadableFileError
from git_pmem.recall.read import hidden_entries_notice, hidden_private_ids
from git_pmem.recall.sections import (
    Budget,
    Library,
    Row,
    Section,
    Summary,
    estimate_tokens,
    led_by,
    shortened,
    summarize,
)
from git_pmem.recall.ties import files_named
from git_pmem.recall.usage import lessons_for_start
from git_pmem.store.batch import Segment
from git_pmem.store.layers import PRIVATE
from git_pmem.store.settings import (
    LIBRARY_CHARS,
    PAGE_INDEX_CHARS,
    SOUL_CHARS,
    SUMMARY_CHARS,
    SUMMARY_TOKENS,
)
from git_pmem.store.snapshot import Snapshot

_QUOTED = ("brief", "handoff")
_ROUNDS = 3
_STILL_INDEXING = "part of the library is not indexed yet, and is not counted; search finds it"
_QUOTE_CHARS, _ABOUT_CHARS, _HEAD_BYTES = 700, 120, 4096
_SHARED_DIVISOR = 3  # shared memories together get a third as much as the project


class SummaryQueue:
    """Hands out entries in the order in which a summary takes them.

    A library's card is unpacked only when its turn comes. `folder` is where the reader works.
    """

    def __init__(self, layers: Sequence[Sequence[Segment]], folder: str) -> None:
        self._cores = [segments[0] for segments in layers]
        self._library: list[Segment] = []
        for segments in layers:
            self._library += segments[1:]
        self._folder = folder

    def core(self) -> list[Card]:
        cards = []
        for core in self._cores:
            cards += core.cards(range(len(core.batch.ids)))
        return cards

    def areas(self) -> Counter[str]:
        """How many of the library's active entries each has."""
        areas = Counter[str]()
        for batch, _, absent in self._library:
            for area, rows in batch.areas.items():
                areas[area] += len(rows) - len(absent & set(rows) if absent else ())
        return +areas

    def finished(self) -> int:
        total = 0
        for segment in self._library:
            total += len(segment.present(segment.batch.queues.get(FINISHED, ())))
        return total

    def of_rank(self, rank: int) -> Iterator[Card]:
        """Yield a rank's entries: those tied to the folder, the untied ones, and last those tied
        elsewhere.
        """
        yield from self._merged((rank, True), self._near, are_wanted=True)
        yield from self._merged((rank, False), self._near, are_wanted=False)
        yield from self._merged((rank, True), self._near, are_wanted=False)

    def names_in_rules(self) -> set[str]:
        """What looks like a file's name in the constraints that have no path."""
        names: set[str] = set()
        for segment in self._library:
            names.update(key for key in segment.batch.queues if isinstance(key, str))
        return names

    def standing_rules(self, files: Set[str]) -> Iterator[Card]:
        """The constraints that cover the folder, and then those that name none of `files`."""
        for card in self._merged((CONSTRAINTS, True), self._near, are_wanted=True):
            if any(covers(path, self._folder) for path in card.paths):
                yield card
        brought = [_rules_naming(segment, files) for segment in self._library]
        yield from self._merged((CONSTRAINTS, False), brought, are_wanted=False)

    @cached_property
    def _near(self) -> list[set[int]]:
        rows = []
        for segment in self._library:
            paths = near_paths(segment.batch.paths, self._folder)
            rows.append(segment.rows_tied_to(paths))
        return rows

    def _merged(self, queue: Queue, marked: list[set[int]], *, are_wanted: bool) -> Iterator[Card]:
        """Yield a queue's cards, the newest first: only the rows marked for each segment, or only
        the others.
        """
        queues = []
        for segment, rows in zip(self._library, marked, strict=True):
            queues.append(_waiting(segment, queue, rows, are_wanted=are_wanted))
        return heapq.merge(*queues, key=recency)


def _waiting(
    segment: Segment, queue: Queue, marked: set[int], *, are_wanted: bool
) -> Iterator[Card]:
    for row in segment.batch.queues.get(queue, ()):
        if (row in marked) == are_wanted and row not in segment.absent:
            yield segment.batch.card(row)


def _rules_naming(segment: Segment, files: Set[str]) -> set[int]:
    rows: set[int] = set()
    for name in segment.batch.queues.keys() & files:
        rows.update(segment.batch.queues[name])
    return rows


class CheckedLines:
    """Only the entries that a summary has chosen are assessed."""

    def __init__(self, snapshot: Snapshot, *, is_start_text: bool) -> None:
        self._snapshot, self._is_start_text = snapshot, is_start_text
        self._unchecked: dict[str, Card] = {}
        self._lines: dict[str, str] = {}

    def __call__(self, card: Card) -> str:
        """Return an entry's line, or an empty string if the start text leaves it out."""
        if card.id in self._lines:
            return self._lines[card.id]
        self._unchecked.setdefault(card.id, card)
        return headline(card, self._snapshot.layer.marks)

    def check(self, ids: Iterable[str]) -> int:
        """Assess these entries, and return how many of their lines change."""
        snapshot, marks = self._snapshot, self._snapshot.layer.marks
        cards = [self._unchecked.pop(each) for each in ids if each in self._unchecked]
        cards = [card for card in cards if not snapshot.catalogue.claims(card)[1].is_empty]
        if not cards or snapshot.source is not snapshot.layer.folder:
            return 0
        from git_pmem.freshness.assess import assess_cards

        assessments, changed = assess_cards(snapshot, cards), 0
        for card in cards:
            found = assessments[card.id]
            line = headline(card, found.marks + marks, is_verified=found.is_verified)
            is_pinned = card.file in FILES and snapshot.has_library
            if (
                found.is_all_gone
                and self._is_start_text
                and not (is_pinned or found.is_standing_ban)
            ):
                line = ""
            self._lines[card.id] = line
            changed += line != headline(card, marks)
        return changed


class _Part(NamedTuple):
    """What one layer brings to a summary."""

    snapshot: Snapshot
    visible: list[Segment]
    line: CheckedLines
    lessons: list[Card]


def summary(
    snapshots: Sequence[Snapshot],
    max_chars: int | None = None,
    folder: str = ".",
    *,
    is_brief: bool = False,
    only_layer: str | None = None,
) -> Summary:
    """A section for each layer, and one for all shared memories.

    A brief summary is for hooks, which can tell the rest later.
    """
    lines = [CheckedLines(snapshot, is_start_text=is_brief) for snapshot in snapshots]
    lessons = _by_owner(snapshots, lessons_for_start(snapshots) if is_brief else [])
    groups: dict[str, list[_Part]] = {}
    for number, snapshot in enumerate(snapshots):
        visible = snapshot.catalogue.visible_segments([s.catalogue for s in snapshots[:number]])
        part = _Part(snapshot, visible, lines[number], lessons[number])
        groups.setdefault(_section_name(snapshot.layer.name), []).append(part)
    hidden = hidden_private_ids(snapshots)
    soul = "".join(_soul(each, max_chars) for each in snapshots if each.layer.is_everywhere)
    if only_layer:
        soul = ""  # it is outside every layer's budget

    def selection() -> Summary:
        sections = []
        for name, parts in groups.items():
            if only_layer and name != _section_name(only_layer):
                continue
            section = _section_of(snapshots[0], parts, folder, max_chars, is_brief=is_brief)
            if hidden and name == PRIVATE.name:
                section = section._replace(notice=escape(hidden_entries_notice(hidden)))
            sections.append(section)
        return summarize(sections, max_chars and max_chars - len(soul))

    # Only the chosen entries are checked. A mark takes room, and a dropped entry leaves some.
    rest = selection()
    for _ in range(_ROUNDS):
        changed_lines = sum(each.check(rest.included) for each in lines)
        if not changed_lines:
            break
        rest = selection()
    return rest._replace(text=soul + rest.text)


def _by_owner(snapshots: Sequence[Snapshot], ids: list[str]) -> list[list[Card]]:
    """For each layer, the entries that it is the first to have."""
    cards: list[list[Card]] = [[] for _ in snapshots]
    for entry_id in ids:
        for number, snapshot in enumerate(snapshots):
            if entry_id in snapshot.catalogue:
                cards[number] += map(card_of, snapshot.catalogue.copies(entry_id)[:1])
                break
    return cards


def _section_name(layer_name: str) -> str:
    return layer_name.partition("/")[0]


def _section_of(
    project: Snapshot, parts: Sequence[_Part], folder: str, max_chars: int | None, *, is_brief: bool
) -> Section:
    first = parts[0].snapshot
    waiting = SummaryQueue([part.visible for part in parts], folder)
    if first.layer.is_read_only:
        section = _shared_section(project, parts, waiting)
        library_chars = project.config[LIBRARY_CHARS] // _SHARED_DIVISOR
    else:
        section = _own_section(parts[0], waiting)
        library_chars = first.config[LIBRARY_CHARS]
    lessons = []
    for part in parts:
        lessons += part.lessons
    section = led_by(section._replace(folder=folder), lessons, max_chars)
    if not is_brief:
        return section
    files = _files_among(waiting.names_in_rules(), first)
    return shortened(section, library_chars, partial(waiting.standing_rules, files))


def _own_section(part: _Part, waiting: SummaryQueue) -> Section:
    snapshot = part.snapshot
    return Section(
        snapshot.layer.name,
        waiting.core(),
        _own_budget(snapshot),
        unreadable=sum(finding.rule != "bad-config" for finding in snapshot.skipped()),
        line=part.line,
        page_rows=_page_index(snapshot),
        pages=len(snapshot.page_files),
        flag=snapshot.layer.flag,
        library=_library(waiting) if snapshot.has_library else None,
        notice=_STILL_INDEXING if snapshot.is_partly_read else "",
    )


def _shared_section(project: Snapshot, parts: Sequence[_Part], waiting: SummaryQueue) -> Section:
    """Build the one section for all shared memories.

    The project's settings bound it, whatever theirs say.
    """

    def line(card: Card) -> str:
        return next(part.line(card) for part in parts if card.id in part.snapshot.catalogue)

    faults = []
    for part in parts:
        if not part.snapshot.layer.absence:  # which is told as a gap in the set-up
            faults += part.snapshot.skipped()
    notice = ""
    if faults:
        messages = [clipped(finding.message, _ABOUT_CHARS) for finding in faults]
        notice = escape(f"{some_of(messages, 2)}; `git pmem check` says what to do")
    return Section(
        SHARED,
        waiting.core(),
        budget_of(parts[0].snapshot, project),
        line=line,
        library=_library(waiting),
        notice=notice,
    )


def section_budgets(snapshots: Sequence[Snapshot]) -> dict[str, Budget]:
    return {_section_name(each.layer.name): budget_of(each, snapshots[0]) for each in snapshots}


def budget_of(snapshot: Snapshot, project: Snapshot) -> Budget:
    """Return the budget of the section in which a layer's entries are told."""
    if snapshot.layer.is_read_only:
        return _own_budget(project).share(1 / _SHARED_DIVISOR)
    return _own_budget(snapshot)


def _own_budget(snapshot: Snapshot) -> Budget:
    return Budget(snapshot.config[SUMMARY_CHARS], snapshot.config[SUMMARY_TOKENS])


def _library(waiting: SummaryQueue) -> Library:
    return Library(waiting.of_rank, waiting.areas(), waiting.finished())


def _files_among(names: set[str], snapshot: Snapshot) -> set[str]:
    """Return the names that are files, such as `setup.py` and unlike `console.log`."""
    if snapshot.layer.is_everywhere:  # no file brings a global entry by its name
        return set()
    counts = files_named(snapshot.layer.git, (name for name in names if "/" not in name))
    return {name for name in names if counts.get(name) != 0}


def _soul(snapshot: Snapshot, max_chars: int | None) -> str:
    """Quote `SOUL.md`. Under a tight cap, it leaves most of the room to the entries."""
    heading, room = "## The user's role and preferences\n", (max_chars or MAX_FILE_BYTES) // 4 - 1
    rest = f"the rest is in {snapshot.layer.display(SOUL)}"
    text = quoted(heading, snapshot.text(SOUL), room, rest, snapshot.config[SOUL_CHARS])
    return text and text + "\n"


def _page_index(snapshot: Snapshot) -> list[Row]:
    """Return a row for each page that fits.

    Only the start of the pages that are listed is read.
    """
    rows, room = [], snapshot.config[PAGE_INDEX_CHARS]
    for file in by_importance(snapshot.page_files):
        line = _page_line(page_name(file), _head(snapshot, file), min(room, _QUOTE_CHARS), snapshot)
        room -= len(line)
        if room < 0:
            break
        rows.append(Row(line, page_file=file))
    return rows


def _page_line(name: str, head: str, room: int, snapshot: Snapshot) -> str:
    if name in _QUOTED:
        rest = f"`git pmem page read{snapshot.layer.flag} {name}`"
        quote = quoted(f"- [page] {name}:\n", split_front_matter(head)[1], room, rest)
        if quote:
            return quote
    about = " — ".join(filter(None, outline(head)))
    about = clipped(about, _ABOUT_CHARS)
    return escape(f"- [page] {name}: {about}".removesuffix(": ")) + "\n"


def _head(snapshot: Snapshot, file: str) -> str:
    with suppress(UnreadableFileError):  # the name alone is listed, and `check` says why
        head = (snapshot.source.read(file, _HEAD_BYTES) or b"").decode(errors="replace")
        if CONFLICT_START in head:
            return snapshot.text(file)[:_HEAD_BYTES]
        return head
    return ""


class BudgetUse(NamedTuple):
    used: Budget
    budget: Budget
    held: Counter[str]  # live entries, by kind
    left_out: Counter[str]
    areas: Counter[str]  # those left out, by folder or tag


class StartTextSplit(NamedTuple):
    text: str
    held: list[Card]
    left_out: list[Card]


def split_by_start_text(snapshots: Sequence[Snapshot], chosen: Snapshot) -> StartTextSplit:
    """Split a layer's live entries into those that the start text holds and those that it leaves
    out.

    A hidden entry is in neither list.
    """
    told = summary(snapshots, is_brief=True, only_layer=chosen.layer.name)
    earlier = snapshots[: snapshots.index(chosen)]
    hidden: set[str] = set()
    for snapshot in earlier:
        hidden.update(snapshot.catalogue.ids)
    lines = Counter(told.included)  # an id may be used twice, and told once
    held, left_out = [], []
    for card in chosen.catalogue.cards:
        if not card.is_live or card.id in hidden:
            continue
        if lines[card.id]:
            lines[card.id] -= 1
            held.append(card)
        else:
            left_out.append(card)
    return StartTextSplit(told.text, held, left_out)


def budget_use(snapshots: Sequence[Snapshot], chosen: Snapshot) -> BudgetUse:
    text, held, left_out = split_by_start_text(snapshots, chosen)
    return BudgetUse(
        Budget(len(text), round(estimate_tokens(text))),
        budget_of(chosen, snapshots[0]),
        Counter(card.kind for card in held),
        Counter(card.kind for card in left_out),
        Counter(card.area for card in left_out if card.area),
    )
