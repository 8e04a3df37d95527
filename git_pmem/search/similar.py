"""Conclusions that say nearly the same thing."""

from collections.abc import Iterable

from git_pmem.memory.entry import Entry
from git_pmem.search.terms import query_terms

_NEARLY = 0.75  # Dice coefficient of the two sets of terms


def near_repeats(new: Iterable[Entry], known: Iterable[Entry]) -> dict[str, Entry]:
    """For each new id that has one, the live entry that it most nearly repeats."""
    others = [(entry, set(query_terms(entry.conclusion))) for entry in known if entry.is_live]
    repeats = {}
    for entry in new:
        words = set(query_terms(entry.conclusion))
        scored = ((2 * len(words & its) / (len(words) + len(its) or 1), o) for o, its in others)
        likeness, closest = max(scored, default=(0.0, entry))
        if likeness >= _NEARLY:
            repeats[entry.id] = closest
    return repeats
