"""Three versions of one entry, merged by field and by detail line."""

from typing import TypeVar

from git_pmem.memory.capacity.coarsen import is_coarsened
from git_pmem.memory.entry import Entry
from git_pmem.memory.labels import label_of

Value = TypeVar("Value")


class ConflictError(Exception):
    """Both sides changed the same thing, so a person must choose."""


def pick(base: Value, ours: Value, theirs: Value) -> Value:
    """Return the side that changed, or raise ConflictError if both did."""
    if ours == base:
        return theirs
    if theirs in (base, ours):
        return ours
    raise ConflictError


def merge_entry(base: Entry | None, ours: Entry | None, theirs: Entry | None) -> Entry | None:
    """Merge the three versions of one entry. None stands for an entry that is not there."""
    if base in (ours, theirs) or ours == theirs:
        return pick(base, ours, theirs)
    if ours is None or theirs is None:
        survivor = ours or theirs
        if base and survivor and is_coarsened(base, survivor):  # which adds nothing to lose
            return None
        raise ConflictError
    older, newer = sorted((ours, theirs))  # the same, whichever side is ours
    if base is None:
        return pick(None, older._replace(date=newer.date), newer)
    for coarsened, other in ((older, newer), (newer, older)):
        if other.is_protected and is_coarsened(base, coarsened):  # reopened, it needs its details
            return other
    return Entry(
        base.id,
        older.date if newer.date == base.date else newer.date,
        pick(base.status, older.status, newer.status),
        pick(base.kind, older.kind, newer.kind),
        pick(base.conclusion, older.conclusion, newer.conclusion),
        _merge_details(base.details, older.details, newer.details),
    )


def _merge_details(
    base: tuple[str, ...], older: tuple[str, ...], newer: tuple[str, ...]
) -> tuple[str, ...]:
    if base in (older, newer):
        return pick(base, older, newer)
    replaced = set(base) - set(older) - set(newer)
    for label in set(map(label_of, replaced)):
        one, other = (
            {d for d in side if label_of(d) == label} - set(base) for side in (older, newer)
        )
        if one - other and other - one:  # each side rewrote the line in its own way
            raise ConflictError
    removed = set(base) - (set(older) & set(newer))
    return tuple(detail for detail in dict.fromkeys(older + newer) if detail not in removed)
