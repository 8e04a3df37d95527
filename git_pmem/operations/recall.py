"""The few entries that bear on the work at hand."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from git_pmem.memory.briefing import Item, brief
from git_pmem.memory.credentials import may_hold_credential, redact
from git_pmem.memory.entry import Entry
from git_pmem.memory.layout import MAX_FILE_BYTES
from git_pmem.operations.found import Found, Hit
from git_pmem.operations.missing_paths import stale_marks
from git_pmem.search.relevance import Candidate, candidates
from git_pmem.store import audit
from git_pmem.store.settings import RECALL_CHARS, RECALL_ENTRIES
from git_pmem.store.snapshot import Snapshot

HEADING = "## Recalled from project memory\n"


class Recollection(NamedTuple):
    text: str
    hits: list[Hit]
    left_out: int = 0  # relevant too, but past the limits


def recall(
    snapshots: Sequence[Snapshot],
    prompt: str,
    paths: Sequence[str] = (),
    is_new: Callable[[Entry], bool] = lambda _: True,
    max_chars: int = MAX_FILE_BYTES,
    *,
    is_audited: bool = True,
) -> Recollection:
    """`snapshots` starts with the project's. `is_new` keeps out what the reader already has."""
    project, live = snapshots[0], live_entries(snapshots)
    if not live:
        return Recollection("", [])
    ranked = candidates([found.entry for found in live], prompt, paths)
    chosen = [each for each in ranked if each.is_relevant and is_new(live[each.position].entry)]
    hits = [Hit(live[each.position], each.score, each.reasons) for each in chosen]
    hits = hits[: project.config[RECALL_ENTRIES]]
    marks = stale_marks(project, [hit.found.entry for hit in hits if not hit.found.layer.is_global])
    items = [Item(hit.found.entry, marks.get(hit.found.entry.id)) for hit in hits]
    text, held = brief(HEADING, items, min(max_chars, project.config[RECALL_CHARS]))
    recollection = Recollection(text, hits[:held], len(chosen) - held)
    if is_audited and (prompt or text):  # or each file that an agent reads would leave a line
        _audit(project, live, ranked[:5], recollection)
    return recollection


def live_entries(snapshots: Sequence[Snapshot]) -> list[Found]:
    """An entry hides those of its id in later layers."""
    by_id: dict[str, Found] = {}
    for snapshot in snapshots:
        for located in snapshot.memory.located:
            by_id.setdefault(located.entry.id, Found(located, snapshot.layer))
    return [found for found in by_id.values() if found.entry.is_live]


def _audit(
    project: Snapshot, live: list[Found], best: list[Candidate], given: Recollection
) -> None:
    """Only terms that the memory has too are kept, and only from entries that hold no secret."""
    safe = [each for each in best if not may_hold_credential(live[each.position].entry.text)]
    audit.record(
        project.layer,
        "recall",
        terms=sorted({term for each in safe for term in each.terms})[:30],
        candidates=[
            {
                "id": redact(live[each.position].entry.id),
                "score": round(each.score, 2),
                "relevant": each.is_relevant,
                "reasons": each.reasons if each in safe else [],
            }
            for each in best
        ],
        ids=[redact(hit.found.entry.id) for hit in given.hits],
        chars=len(given.text),
    )
