"""A stale entry as a reviewer sees it: the code then and now, and what confirming would change."""

from collections.abc import Sequence
from typing import NamedTuple

from git_pmem.memory.citations import Citation, citations, cited_lines
from git_pmem.operations.freshness.assess import assess, assess_all
from git_pmem.operations.freshness.assessment import CHANGED, MISSING, Assessment, Sign
from git_pmem.operations.freshness.mending import Mends, mended, mends_for, new_place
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
    kept: list[str]  # missing paths that stay, since the rule would hold everywhere without them


def find_outdated(snapshot: Snapshot) -> list[Outdated]:
    """Find the stale entries.

    Those with lines to compare come first, since they are the quickest to judge.
    """
    found = (_outdated(snapshot, *each) for each in assess_all(snapshot).items())
    return sorted(filter(None, found), key=lambda each: not each.lines)


def outdated_entry(snapshot: Snapshot, entry_id: str) -> Outdated | None:
    """Return how the code has outdated one entry, or None if the entry needs no review."""
    located = snapshot.catalogue.find(entry_id)
    if located is None or not snapshot.layer.is_about_this_code:
        return None
    [assessment] = assess(snapshot.layer, [located])
    return _outdated(snapshot, entry_id, assessment)


def _outdated(snapshot: Snapshot, entry_id: str, assessment: Assessment) -> Outdated | None:
    causes = [row for row in rows_of(entry_id, assessment) if row.needs_review]
    if not causes:
        return None
    root, entry = snapshot.layer.git.directory, snapshot.catalogue.copies(entry_id)[0].entry
    lines = [_then_and_now(sign, root) for sign in assessment.of(CHANGED)]
    mends = mends_for(entry, assessment, root, is_confirmed=True)
    remaining = list(citations(mended(entry, mends)))
    kept = [str(sign.citation) for sign in assessment.of(MISSING) if sign.citation in remaining]
    return Outdated(entry_id, causes, lines, mends, kept)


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
