"""What an agent is told at the start."""

from collections.abc import Sequence

from git_pmem.memory.summary import Budget, Section, Summary, summarize
from git_pmem.operations.missing_paths import stale_marks
from git_pmem.store.settings import SUMMARY_CHARS, SUMMARY_TOKENS
from git_pmem.store.snapshot import Snapshot


def summary(snapshots: Sequence[Snapshot], max_chars: int | None = None) -> Summary:
    """A section for each layer. An entry hides those of its id in later layers."""
    sections = []
    hidden: set[str] = set()
    for snapshot in snapshots:
        entries = [entry for entry in snapshot.memory.entries if entry.id not in hidden]
        budget = Budget(snapshot.config[SUMMARY_CHARS], snapshot.config[SUMMARY_TOKENS])
        unreadable = sum(finding.rule != "bad-config" for finding in snapshot.skipped())
        sections.append(
            Section(
                snapshot.layer.name, entries, budget, unreadable, stale_marks(snapshot, entries)
            )
        )
        hidden |= snapshot.memory.by_id.keys()
    return summarize(sections, max_chars)
