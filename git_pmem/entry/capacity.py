"""Making room in the core: dropping old details, or moving entries to the library."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator, Set
from functools import partial
from itertools import count
from typing import NamedTuple

from git_pmem.entry.collection import Core, Limits, Located, Size, measure
from git_pmem.entry.entry import LESSON, Entry, blob_id, is_link, known_label
from git_pmem.entry.head import days_between
from git_pmem.entry.hints import Target, command
from git_pmem.entry.layout import LIBRARY, QUOTAS
from git_pmem.entry.text import clipped

_MAX_STEM_BYTES = 80
_DEVICES = r"con|prn|aux|nul|com\d|lpt\d"
# A host loads these as instructions, wherever they are. A forge shows a README.
_LOADED = """
    agent agents claude codebuddy codex conventions copilot-instructions crush gemini iflow
    opencode qwen readme skill soul warp
""".split()
_LEAVING_ORDER = ("history", "fact", "decision", "task", "bug", "constraint")

_MAX_IDS_NAMED = 8
_CONCLUSION_CHARS = 100


class Schedule(NamedTuple):
    keeps_all_for: int  # days
    keeps_two_for: int


NORMAL = Schedule(7, 30)
UNDER_PRESSURE = Schedule(3, 15)


Details = Set[tuple[str, str]]  # each with the id of its entry


def coarsen(
    core: Core, target: Size, today: str, spare: Container[str] = (), only: Details | None = None
) -> Core:
    """Drop details until `target` is met or nothing more may go. The least valuable go first.

    The entries in `spare` keep theirs. With `only`, no other details go.
    """
    coarser = partial(_coarser, today=today, spare=spare, only=only)
    for schedule in (NORMAL, UNDER_PRESSURE):
        for name in fullest_first(core):
            if core.size.fits(target):
                return core
            edits: dict[Located, Entry | None] = {}
            for located in core.located:
                new = coarser(located.entry, schedule, keeps_lessons=True)
                if located.file == name and new != located.entry:
                    edits[located] = new
            core = core.edited(edits)

    # As few lessons go as will reach the target: first those of retired entries, then the oldest.
    for schedule in (NORMAL, UNDER_PRESSURE):
        edits, size = {}, core.size
        for located in sorted(core.located, key=lambda each: (each.entry.is_live, each.entry.date)):
            new = coarser(located.entry, schedule, keeps_lessons=False)
            if new != located.entry and not size.fits(target):
                edits[located] = new
                size = size.minus(measure(located.entry.text).minus(measure(new.text)))
        core = core.edited(edits)
    return core


def _coarser(
    entry: Entry,
    schedule: Schedule,
    *,
    keeps_lessons: bool,
    today: str,
    spare: Container[str],
    only: Details | None,
) -> Entry:
    if entry.id in spare:
        return entry
    kept = set(coarsened_entry(entry, schedule, today, keeps_lessons=keeps_lessons).details)
    if only is not None:
        kept.update(each for each in entry.details if (entry.id, each) not in only)
    return entry._replace(details=tuple(each for each in entry.details if each in kept))


def fullest_first(core: Core) -> list[str]:
    return sorted(QUOTAS, key=lambda name: QUOTAS[name] - core.sizes[name].chars)


def coarsened_entry(
    entry: Entry, schedule: Schedule, today: str, *, keeps_lessons: bool = False
) -> Entry:
    age = days_between(entry.date, today)
    if entry.is_protected or age <= schedule.keeps_all_for:
        return entry
    droppable = []
    for index, detail in enumerate(entry.details):
        worth = known_label(detail).worth
        if worth is not None:
            droppable.append((worth, index))
    droppable.sort()
    doomed = droppable[:-2] if age <= schedule.keeps_two_for else droppable
    dropped = {index for worth, index in doomed if worth < LESSON or not keeps_lessons}
    kept = [detail for index, detail in enumerate(entry.details) if index not in dropped]
    return entry._replace(details=tuple(kept))


def lost_details(before: Core, after: Core) -> dict[str, int]:
    """How many details each entry lost to `coarsen`."""
    lost = {}
    for old, new in zip(before.entries, after.entries, strict=True):
        if old != new:
            lost[old.id] = len(old.details) - len(new.details)
    return lost


def was_due_for(old: Entry, new: Entry, day: str) -> bool:
    """Whether coarsening could have made `new` of `old` by that day, given the entry's age."""
    if not is_coarsened(old, new) or coarsened_entry(old, UNDER_PRESSURE, day) == old:
        return False
    # It never stops halfway: it leaves two details at most, or else only lessons.
    worths = [known_label(detail).worth for detail in new.details]
    left = [worth for worth in worths if worth is not None]
    return len(left) <= 2 or min(left) >= LESSON


def is_coarsened(old: Entry, new: Entry) -> bool:
    """Whether `new` is what coarsening could have made of `old`."""
    if old == new or old._replace(details=new.details) != new or old.is_protected:
        return False
    old_links = [detail for detail in old.details if is_link(detail)]
    new_links = [detail for detail in new.details if is_link(detail)]
    return old_links == new_links and set(new.details) <= set(old.details)


def file_names(entry_id: str, folder: str = LIBRARY) -> Iterator[str]:
    """The id's own name, then those to use if it is taken.

    Each depends on the id alone, so that two branches agree. An id that some file system would
    change, refuse or confuse with another gets a digest.
    """
    words = re.findall(r"\w+", folded(entry_id).upper().casefold())
    stem = unicodedata.normalize("NFC", "-".join(words))
    stem = stem.encode()[:_MAX_STEM_BYTES].decode(errors="ignore").rstrip("-") or "entry"
    if stem == entry_id and stem not in _LOADED and not re.fullmatch(_DEVICES, stem):
        yield f"{folder}/{stem}.md"
    stem += "--" + blob_id(entry_id.encode(errors="replace"))[:8]
    yield f"{folder}/{stem}.md"
    for number in count(2):
        yield f"{folder}/{stem}-{number}.md"


class LibraryNames:
    """Hands out file names that no file of the library has, on any file system."""

    def __init__(self, present: Iterable[str]) -> None:
        self._taken = set(folded("\0".join(present)).split("\0"))

    def claim(self, entry_id: str, folder: str = LIBRARY) -> str:
        names = file_names(entry_id, folder)
        name = next(each for each in names if folded(each) not in self._taken)
        self._taken.add(folded(name))
        return name


def folded(name: str) -> str:
    """Return a key that is equal for any two names that some file system takes for one."""
    return unicodedata.normalize("NFKC", name).casefold()


def fits_library(entry: Entry, entry_chars: int) -> bool:
    return measure(entry.text).chars <= entry_chars


def to_move_out(
    core: Core, target: Size, entry_chars: int, spare: Container[str] = ()
) -> list[Located]:
    """The entries whose move brings the core to `target`: finished and old ones first."""
    movable = []
    for located in core.movable:
        if fits_library(located.entry, entry_chars) and located.entry.id not in spare:
            movable.append(located)
    movable.sort(key=lambda located: _worth_in_core(located.entry))
    return movable[: how_many_must_go(core.size, target, (each.entry for each in movable))]


def how_many_must_go(size: Size, limit: Size, entries: Iterable[Entry]) -> int:
    gone = 0
    for entry in entries:
        if size.fits(limit):
            break
        size, gone = size.minus(measure(entry.text)), gone + 1
    return gone


def _worth_in_core(entry: Entry) -> tuple[bool, int, str, str]:
    rank = _LEAVING_ORDER.index(entry.kind) if entry.status == "active" else -1
    return entry.is_live, rank, entry.date, entry.id


class TidyStep(NamedTuple):
    action: str
    saves: int  # characters
    effect: str = ""  # what it costs

    def __str__(self) -> str:
        return f"{self.action} (frees {self.saves:,} characters; {self.effect})"


def tidy_plan(
    core: Core,
    limits: Limits,
    today: str,
    *,
    layer: Target | None = None,
    spare: Container[str] = (),
) -> list[TidyStep]:
    """Steps toward the target, the least lossy first."""
    compact = compact_command(layer)
    leaving = to_move_out(core, limits.target, limits.entry_chars, spare)
    rest = core.edited(dict.fromkeys(leaving))
    if limits.has_library:
        steps = [
            TidyStep(compact, core.size.chars - rest.size.chars, "moves entries to the library")
        ]
    else:
        effect = "loses nothing, and can take the place of every other step"
        action = library_commands(layer)
        steps = [TidyStep(action, core.size.chars - rest.size.chars, effect)]
        rest = coarsen(core, limits.target, today, spare)
        steps.append(TidyStep(compact, core.size.chars - rest.size.chars, "drops old details"))

    needed = _excess(rest.size, limits.target)
    entries = [entry for entry in rest.entries if entry.id not in spare]
    # With a library, forgetting by status would reach into it too.
    for status in () if limits.has_library else ("superseded", "done", "resolved"):
        saves = sum(len(entry.text) for entry in entries if entry.status == status)
        if needed > 0:
            action = str(command("forget", layer=layer, status=status, apply=True))
            steps.append(TidyStep(action, saves, f"removes every {status} entry"))
            needed -= saves
    if needed > 0:
        freed = _excess(rest.size, limits.target) - needed
        over = _excess(rest.size, limits.ceiling) - freed
        steps += _cut_prose(rest, needed) or _forget_active(entries, over, layer)
    return [step for step in steps if step.saves]


def library_commands(layer: Target | None) -> str:
    return f"{command('init', layer=layer, library=True)} && {compact_command(layer)}"


def compact_command(layer: Target | None) -> str:
    return str(command("compact", layer=layer, apply=True))


def _excess(size: Size, limit: Size) -> int:
    """Return how far a size is over a limit, in characters.

    If the bytes are further over, their share counts.
    """
    return max(size.chars - limit.chars, size.chars - size.chars * limit.bytes // (size.bytes or 1))


def _cut_prose(core: Core, needed: int) -> list[TidyStep]:
    """Return a step that shortens free-form text, if that is what fills the fullest file."""
    name = fullest_first(core)[0]
    prose = sum(len(block.text) for block in core.documents[name].blocks if not block.entry)
    if prose * 2 <= core.sizes[name].chars:
        return []
    return [
        TidyStep(f"shorten the free-form text in {name}", min(prose, needed), "no agent gets it")
    ]


def _forget_active(entries: list[Entry], needed: int, layer: Target | None) -> list[TidyStep]:
    """Return a step that forgets active entries, to get under the ceiling.

    It never names a constraint.
    """
    active = [e for e in entries if e.status == "active" and e.kind != "constraint"]
    by_worth = sorted(active, key=lambda e: (e.is_protected, e.kind != "history", e.date, e.id))
    chosen, saves = [], 0
    for entry in by_worth[:_MAX_IDS_NAMED]:
        if saves < needed:
            chosen.append(entry)
            saves += len(entry.text)
    ids = list(dict.fromkeys(entry.id for entry in chosen))
    forget = command("forget", layer=layer, id=ids, apply=True)
    lost = []
    for entry in chosen:
        lost.append(f'{entry.id} "{clipped(entry.conclusion, _CONCLUSION_CHARS)}"')
    return [TidyStep(str(forget), saves, f"removes {', '.join(lost)}")]
