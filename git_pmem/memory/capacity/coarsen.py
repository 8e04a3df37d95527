"""Making room by dropping old details, those of least worth first."""

from collections.abc import Container, Set
from functools import partial
from typing import NamedTuple

from git_pmem.memory.collection import Core, Located
from git_pmem.memory.entry import Entry
from git_pmem.memory.labels import LESSON, is_link, known_label
from git_pmem.memory.layout import QUOTAS
from git_pmem.memory.size import Size, measure
from git_pmem.memory.syntax.dates import days_between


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
    worths = (known_label(detail).worth for detail in entry.details)
    droppable = sorted((worth, index) for index, worth in enumerate(worths) if worth is not None)
    doomed = droppable[:-2] if age <= schedule.keeps_two_for else droppable
    dropped = {index for worth, index in doomed if worth < LESSON or not keeps_lessons}
    kept = (detail for index, detail in enumerate(entry.details) if index not in dropped)
    return entry._replace(details=tuple(kept))


def lost_details(before: Core, after: Core) -> dict[str, int]:
    """How many details each entry lost to `coarsen`."""
    return {
        old.id: len(old.details) - len(new.details)
        for old, new in zip(before.entries, after.entries, strict=True)
        if old != new
    }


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
    old_links, new_links = (list(filter(is_link, each.details)) for each in (old, new))
    return old_links == new_links and set(new.details) <= set(old.details)
