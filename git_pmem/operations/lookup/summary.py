"""What an agent is told at the start."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from git_pmem.errors import UnreadableFileError
from git_pmem.memory.collection import Card, card_of
from git_pmem.memory.layout import MAX_FILE_BYTES, SOUL
from git_pmem.memory.pages import by_importance, outline, page_name, split_front_matter
from git_pmem.memory.prompt.briefing import quoted
from git_pmem.memory.prompt.sections import Budget, Library, Section, Summary, led_by, summarize
from git_pmem.memory.prompt.shortlist import shortened
from git_pmem.memory.syntax.parser import CONFLICT_START
from git_pmem.memory.text import clipped, inert
from git_pmem.operations.freshness.lines import CheckedLines
from git_pmem.operations.lookup.file_names import files_named
from git_pmem.operations.lookup.hidden import hidden_private_ids, hiding_notice
from git_pmem.operations.lookup.recurring import lessons_for_start
from git_pmem.store.catalogue.catalogue import Shelf
from git_pmem.store.catalogue.waiting import Waiting
from git_pmem.store.layer import PRIVATE
from git_pmem.store.settings import (
    LIBRARY_CHARS,
    PAGE_INDEX_CHARS,
    SOUL_CHARS,
    SUMMARY_CHARS,
    SUMMARY_TOKENS,
)
from git_pmem.store.snapshot import Snapshot, unhidden

_QUOTED = ("brief", "handoff")
_ROUNDS = 3
_QUOTE_CHARS, _ABOUT_CHARS, _HEAD_BYTES = 700, 120, 4096


def summary(
    snapshots: Sequence[Snapshot],
    max_chars: int | None = None,
    folder: str = ".",
    *,
    is_brief: bool = False,
    only_layer: str | None = None,
) -> Summary:
    """A section for each layer. A brief one is for hooks, which can tell the rest later."""
    lines = [CheckedLines(snapshot, is_start_text=is_brief) for snapshot in snapshots]
    layers = list(zip(snapshots, unhidden(snapshots), lines, strict=True))
    hidden = hidden_private_ids(snapshots)
    soul = "".join(_soul(each, max_chars) for each in snapshots if each.layer.is_everywhere)
    if only_layer:
        soul = ""  # it is outside every layer's budget
    lessons = _by_owner(snapshots, lessons_for_start(snapshots) if is_brief else [])

    def selection() -> Summary:
        sections = []
        for (snapshot, visible, line), leading in zip(layers, lessons, strict=True):
            section = led_by(_section(snapshot, visible, line, folder), leading, max_chars)
            sections.append(_shortened(section, snapshot, visible, folder) if is_brief else section)
        if hidden:
            notice = inert(hiding_notice(hidden))
            sections = [
                s._replace(notice=notice) if s.layer == PRIVATE.name else s for s in sections
            ]
        sections = [each for each in sections if only_layer in (None, each.layer)]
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
    cards = []
    for snapshot in snapshots:
        copies = [copy for each in ids for copy in snapshot.catalogue.copies(each)[:1]]
        cards.append([card_of(copy) for copy in copies])
        ids = [each for each in ids if each not in snapshot.catalogue]
    return cards


def _section(
    snapshot: Snapshot, visible: list[Shelf], line: Callable[[Card], str], folder: str
) -> Section:
    waiting, library = Waiting(visible, folder), None
    if snapshot.has_library:
        library = Library(waiting.of_rank, waiting.areas(), waiting.finished(), folder)
    return Section(
        snapshot.layer.name,
        waiting.core(),
        Budget(snapshot.config[SUMMARY_CHARS], snapshot.config[SUMMARY_TOKENS]),
        unreadable=sum(finding.rule != "bad-config" for finding in snapshot.skipped()),
        line=line,
        page_lines=_page_index(snapshot),
        pages=len(snapshot.page_files),
        flag=snapshot.layer.flag,
        library=library,
    )


def _shortened(section: Section, snapshot: Snapshot, visible: list[Shelf], folder: str) -> Section:
    waiting, is_file = Waiting(visible, folder), _file_test(snapshot)
    return shortened(
        section, snapshot.config[LIBRARY_CHARS], lambda: waiting.standing_rules(is_file)
    )


def _file_test(snapshot: Snapshot) -> Callable[[str], bool]:
    """Tells `setup.py` from `console.log`. Git is asked only about a name with no folder."""
    if snapshot.layer.is_everywhere:  # no file brings a global entry by its name
        return lambda _: False
    return lambda name: "/" in name or files_named(snapshot.layer.git, name) > 0


def _soul(snapshot: Snapshot, max_chars: int | None) -> str:
    """Under a tight cap, it leaves most of the room to the entries."""
    heading, room = "## The user's role and preferences\n", (max_chars or MAX_FILE_BYTES) // 4 - 1
    rest = f"the rest is in {snapshot.layer.display(SOUL)}"
    text = quoted(heading, snapshot.text(SOUL), room, rest, snapshot.config[SOUL_CHARS])
    return text and text + "\n"


def _page_index(snapshot: Snapshot) -> list[str]:
    """Only the start of the pages that are listed is read."""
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
    return inert(f"- [page] {name}: {about}".removesuffix(": ")) + "\n"


def _head(snapshot: Snapshot, file: str) -> str:
    with suppress(UnreadableFileError):  # the name alone is listed, and `check` says why
        head = (snapshot.source.read(file, _HEAD_BYTES) or b"").decode(errors="replace")
        return snapshot.text(file)[:_HEAD_BYTES] if CONFLICT_START in head else head
    return ""
