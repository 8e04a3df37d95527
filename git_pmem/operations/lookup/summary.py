"""What an agent is told at the start."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from git_pmem.errors import UnreadableFileError
from git_pmem.memory.collection import Card, card_of
from git_pmem.memory.layout import MAX_FILE_BYTES, SHARED, SOUL
from git_pmem.memory.pages import by_importance, outline, page_name, split_front_matter
from git_pmem.memory.prompt.briefing import quoted
from git_pmem.memory.prompt.sections import Budget, Library, Section, Summary, led_by, summarize
from git_pmem.memory.prompt.shortlist import shortened
from git_pmem.memory.syntax.parser import CONFLICT_START
from git_pmem.memory.text import clipped, escape, some_of
from git_pmem.operations.freshness.lines import CheckedLines
from git_pmem.operations.lookup.file_names import files_named
from git_pmem.operations.lookup.hidden import hidden_entries_notice, hidden_private_ids
from git_pmem.operations.lookup.recurring import lessons_for_start
from git_pmem.store.catalogue.catalogue import IndexSegment
from git_pmem.store.catalogue.waiting import SummaryQueue
from git_pmem.store.layer import PRIVATE
from git_pmem.store.settings import (
    LIBRARY_CHARS,
    PAGE_INDEX_CHARS,
    SOUL_CHARS,
    SUMMARY_CHARS,
    SUMMARY_TOKENS,
)
from git_pmem.store.snapshot import Snapshot, visible_segments

_QUOTED = ("brief", "handoff")
_ROUNDS = 3
_STILL_INDEXING = "part of the library is not indexed yet, and is not counted; search finds it"
_QUOTE_CHARS, _ABOUT_CHARS, _HEAD_BYTES = 700, 120, 4096
_SHARED_DIVISOR = 3  # shared memories together get a third as much as the project


class _Part(NamedTuple):
    """What one layer brings to a summary."""

    snapshot: Snapshot
    visible: list[IndexSegment]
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
    for part in map(_Part, snapshots, visible_segments(snapshots), lines, lessons):
        groups.setdefault(_section_name(part.snapshot.layer.name), []).append(part)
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


def listed_pages(snapshot: Snapshot) -> set[str]:
    """The files of the pages that the start text names."""
    lines = summary([snapshot], is_brief=True).text.split("\n")
    names = (line.removeprefix("- [page] ") for line in lines if line.startswith("- [page] "))
    listed = {name.partition(":")[0] for name in names}
    return {file for file in snapshot.page_files if escape(page_name(file)) in listed}


def _by_owner(snapshots: Sequence[Snapshot], ids: list[str]) -> list[list[Card]]:
    """For each layer, the entries that it is the first to have."""
    cards = []
    for snapshot in snapshots:
        copies = [copy for each in ids for copy in snapshot.catalogue.copies(each)[:1]]
        cards.append([card_of(copy) for copy in copies])
        ids = [each for each in ids if each not in snapshot.catalogue]
    return cards


def _section_name(layer_name: str) -> str:
    return layer_name.partition("/")[0]


def _section_of(
    project: Snapshot, parts: Sequence[_Part], folder: str, max_chars: int | None, *, is_brief: bool
) -> Section:
    first = parts[0].snapshot
    waiting = SummaryQueue([part.visible for part in parts], folder)
    if first.layer.is_read_only:
        section = _shared_section(project, parts, waiting, folder)
        library_chars = project.config[LIBRARY_CHARS] // _SHARED_DIVISOR
    else:
        section = _own_section(parts[0], waiting, folder)
        library_chars = first.config[LIBRARY_CHARS]
    section = led_by(section, [card for part in parts for card in part.lessons], max_chars)
    if not is_brief:
        return section
    files = _files_among(waiting.names_in_rules(), first)
    return shortened(section, library_chars, partial(waiting.standing_rules, files))


def _own_section(part: _Part, waiting: SummaryQueue, folder: str) -> Section:
    snapshot = part.snapshot
    return Section(
        snapshot.layer.name,
        waiting.core(),
        _own_budget(snapshot),
        unreadable=sum(finding.rule != "bad-config" for finding in snapshot.skipped()),
        line=part.line,
        page_lines=_page_index(snapshot),
        pages=len(snapshot.page_files),
        flag=snapshot.layer.flag,
        library=_library(waiting, folder) if snapshot.has_library else None,
        notice=_STILL_INDEXING if snapshot.is_partly_read else "",
    )


def _shared_section(
    project: Snapshot, parts: Sequence[_Part], waiting: SummaryQueue, folder: str
) -> Section:
    """Build the one section for all shared memories.

    The project's settings bound it, whatever theirs say.
    """

    def line(card: Card) -> str:
        return next(part.line(card) for part in parts if card.id in part.snapshot.catalogue)

    present = (part.snapshot for part in parts if not part.snapshot.layer.absence)  # else a gap
    faults = [finding for snapshot in present for finding in snapshot.skipped()]
    notice = ""
    if faults:
        messages = [clipped(finding.message, _ABOUT_CHARS) for finding in faults]
        notice = escape(f"{some_of(messages, 2)}; `git pmem check` says what to do")
    return Section(
        SHARED,
        waiting.core(),
        budget_of(parts[0].snapshot, project),
        line=line,
        library=_library(waiting, folder),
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


def _library(waiting: SummaryQueue, folder: str) -> Library:
    return Library(waiting.of_rank, waiting.areas(), waiting.finished(), folder)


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


def _page_index(snapshot: Snapshot) -> list[str]:
    """Return a line for each page that fits.

    Only the start of the pages that are listed is read.
    """
    lines, room = [], snapshot.config[PAGE_INDEX_CHARS]
    for file in by_importance(snapshot.page_files):
        line = _page_line(page_name(file), _head(snapshot, file), min(room, _QUOTE_CHARS), snapshot)
        if (room := room - len(line)) < 0:
            break
        lines.append(line)
    return lines


def _page_line(name: str, head: str, room: int, snapshot: Snapshot) -> str:
    if name in _QUOTED:
        rest = f"`git pmem page read{snapshot.layer.flag} {name}`"
        if quote := quoted(f"- [page] {name}:\n", split_front_matter(head)[1], room, rest):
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
