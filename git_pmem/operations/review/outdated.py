"""A stale entry as a reviewer sees it: the code then and now, and what confirming would change."""

from collections.abc import Sequence
from typing import NamedTuple

from git_pmem.memory.citations import Citation, cited_lines
from git_pmem.operations.freshness.assess import assess_all
from git_pmem.operations.freshness.assessment import CHANGED, Sign
from git_pmem.operations.freshness.mending import Mends, mends_for, new_place
from git_pmem.operations.freshness.stale import Stale, rows_of
from git_pmem.repo.code import source_text
from git_pmem.store.snapshot import Snapshot

_MAX_SHOWN_LINES = 60


class Excerpt(NamedTuple):
    citation: str
    text: str


class Outdated(NamedTuple):
    id: str
    causes: list[Stale]
    lines: list[tuple[Excerpt, Excerpt | None]]  # then, and now unless they were deleted
    relinked: Mends


def find_outdated(snapshot: Snapshot) -> list[Outdated]:
    """First those with lines to compare, which are the quickest to judge."""
    root, found = snapshot.layer.git.directory, []
    for entry_id, assessment in assess_all(snapshot).items():
        if causes := [row for row in rows_of(entry_id, assessment) if row.needs_review]:
            entry = snapshot.catalogue.copies(entry_id)[0].entry
            lines = [_then_and_now(sign, root) for sign in assessment.of(CHANGED)]
            mends = mends_for(entry, assessment, root, is_confirmed=True)
            found.append(Outdated(entry_id, causes, lines, mends))
    return sorted(found, key=lambda each: not each.lines)


def _then_and_now(sign: Sign, root: str) -> tuple[Excerpt, Excerpt | None]:
    then, now = _excerpt(sign.citation, sign.then.cited if sign.then else []), new_place(sign, root)
    if not now.lines:
        return then, None
    return then, _excerpt(now, cited_lines(source_text(root, now.path) or "", now.lines).cited)


def _excerpt(citation: Citation | None, lines: Sequence[str]) -> Excerpt:
    shown = list(lines[:_MAX_SHOWN_LINES])
    if len(lines) > _MAX_SHOWN_LINES:
        shown.append("…")
    return Excerpt(str(citation), "".join(f"{line}\n" for line in shown))
