"""The assessments as the rows that `git pmem stale` lists."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from git_pmem.operations.freshness.assessment import (
    AGED,
    CHANGED,
    GONE,
    MISSING,
    MOVED,
    TOUCHED,
    Assessment,
)


class Stale(NamedTuple):
    id: str
    path: str  # empty where a name is gone
    state: str  # missing, moved, changed or gone
    moved_to: str | None = None
    name: str | None = None  # the symbol or identifier
    needs_review: bool = True  # not where all that is known is that a file changed


def stale_rows(assessments: Mapping[str, Assessment]) -> list[Stale]:
    """Return the rows that `stale` lists: first the paths of all entries, and then the names."""
    rows = [row for entry_id, each in assessments.items() for row in rows_of(entry_id, each)]
    return sorted(rows, key=lambda row: row.state == GONE)


def rows_of(entry_id: str, assessment: Assessment) -> Iterator[Stale]:
    signs = [(sign.citation.path, sign) for sign in assessment.signs if sign.citation]
    for path in dict.fromkeys(path for path, _ in signs):
        its = [sign for each, sign in signs if each == path]
        kinds = {sign.kind for sign in its}
        moved_to = next((s.now.path for s in its if s.now and s.now.path != path), None)
        if moved_to:
            yield Stale(entry_id, path, MOVED, moved_to)
        if MISSING in kinds:
            yield Stale(entry_id, path, MISSING)
        elif CHANGED in kinds:
            yield Stale(entry_id, path, CHANGED)
        elif kinds & {AGED, TOUCHED, MOVED} and not moved_to:
            yield Stale(entry_id, path, CHANGED, needs_review=False)
    yield from (Stale(entry_id, "", GONE, name=sign.name) for sign in assessment.of(GONE))
