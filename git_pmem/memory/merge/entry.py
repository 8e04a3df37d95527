"""Three versions of one entry, merged by field and by detail line."""

from typing import TypeVar

from git_pmem.memory.capacity.coarsen import is_coarsened
from git_pmem.memory.citations import Citation, citations
from git_pmem.memory.digests import digests_of, with_digests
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
        if base and survivor:
            old, new = base.without_digests, survivor.without_digests
            if old == new or is_coarsened(old, new):  # which adds nothing to lose
                return None
        raise ConflictError
    older, newer = sorted((ours, theirs))  # the same, whichever side is ours
    if base is None:
        pick(None, older.without_digests._replace(date=newer.date), newer.without_digests)
        return newer._replace(details=tuple(dict.fromkeys(newer.details + older.details)))
    for coarsened, other in ((older, newer), (newer, older)):
        if other.is_protected and is_coarsened(base, coarsened):  # reopened, it needs its details
            return other
    merged = Entry(
        base.id,
        older.date if newer.date == base.date else newer.date,
        pick(base.status, older.status, newer.status),
        pick(base.kind, older.kind, newer.kind),
        pick(base.conclusion, older.conclusion, newer.conclusion),
        _merge_details(base.details, older.details, _renumbered(base, newer, older)),
    )
    return with_digests(merged, digests_of(merged))


def _renumbered(base: Entry, entry: Entry, other: Entry) -> tuple[str, ...]:
    """The entry's details, with the other side's line numbers where both followed a citation.

    Each side keeps its digest, by which the lines are found in the merged code.
    """
    details = list(entry.details)
    for old in citations(base):
        own, theirs = (_successors(old, base, side) for side in (entry, other))
        if len(own) == len(theirs) == 1 and str(own[0]) in digests_of(entry):
            for number, detail in enumerate(details):
                if detail == f"path: {own[0]}" or detail.startswith(f"digest: {own[0]} "):
                    details[number] = detail.replace(str(own[0]), str(theirs[0]), 1)
    return tuple(details)


def _successors(old: Citation, base: Entry, side: Entry) -> list[Citation]:
    if not old.lines or old in citations(side):
        return []
    added = [each for each in citations(side) if each not in citations(base)]
    return [each for each in added if each.path == old.path and each.lines]


def _merge_details(
    base: tuple[str, ...], older: tuple[str, ...], newer: tuple[str, ...]
) -> tuple[str, ...]:
    if base in (older, newer):
        return pick(base, older, newer)
    replaced = set(base) - set(older) - set(newer)
    for label in set(map(label_of, replaced)) - {"verified", "digest"}:  # both can hold
        one, other = (
            {d for d in side if label_of(d) == label} - set(base) for side in (older, newer)
        )
        if one - other and other - one:  # each side rewrote the line in its own way
            raise ConflictError
    removed = set(base) - (set(older) & set(newer))
    return tuple(detail for detail in dict.fromkeys(older + newer) if detail not in removed)
