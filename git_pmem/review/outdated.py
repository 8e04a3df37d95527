"""What a reviewer is shown of a stale entry: the cited lines then and now, and the mends."""

from collections.abc import Sequence
from typing import NamedTuple

from git_pmem.entry.claims import Citation, citations
from git_pmem.freshness.assess import assess, assess_all
from git_pmem.freshness.assessment import CHANGED, MISSING, Assessment, Stale, rows_of
from git_pmem.freshness.mending import Mends, mended, mends_for, then_and_now
from git_pmem.git.files import source_text
from git_pmem.git.run import Git
from git_pmem.store.snapshot import Snapshot

_MAX_SHOWN_LINES = 60


class Excerpt(NamedTuple):
    citation: str
    text: str


class Outdated(NamedTuple):
    id: str
    causes: list[Stale]
    lines: list[tuple[Excerpt | None, Excerpt | None]]  # then, if git has them, and now
    relinked: Mends
    kept: list[str]  # missing paths that stay, since the rule would hold everywhere without them


def find_outdated(snapshot: Snapshot) -> list[Outdated]:
    """Find the stale entries.

    Those with lines to compare come first, since they are the quickest to judge.
    """
    found = []
    for entry_id, assessment in assess_all(snapshot).items():
        outdated = _outdated(snapshot, entry_id, assessment)
        if outdated:
            found.append(outdated)
    return sorted(found, key=lambda each: not each.lines)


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
    git, entry = snapshot.layer.git, snapshot.catalogue.copies(entry_id)[0].entry
    lines = []
    for sign in assessment.of(CHANGED):
        if sign.citation:
            then, now = then_and_now(entry, assessment, sign, git)
            lines.append((_excerpt(sign.citation, then) if then else None, _today(git, now)))
    mends = mends_for(entry, assessment, git, is_confirmed=True)
    remaining = list(citations(mended(entry, mends)))
    kept = [str(sign.citation) for sign in assessment.of(MISSING) if sign.citation in remaining]
    return Outdated(entry_id, causes, lines, mends, kept)


def _today(git: Git, citation: Citation) -> Excerpt | None:
    cited = citation.lines
    if not cited:
        return None
    lines = (source_text(git.directory, citation.path) or "").split("\n")
    return _excerpt(citation, lines[cited.start - 1 : cited.stop - 1])


def _excerpt(citation: Citation | None, lines: Sequence[str]) -> Excerpt:
    shown = list(lines[:_MAX_SHOWN_LINES])
    if len(lines) > _MAX_SHOWN_LINES:
        shown.append("…")
    return Excerpt(str(citation), "".join(f"{line.rstrip()}\n" for line in shown))
