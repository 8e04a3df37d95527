"""What recall would bring, and why, with no trace in the audit trail."""

from collections.abc import Sequence
from typing import NamedTuple

from git_pmem.memory.entry import Entry
from git_pmem.operations.lookup.recall import recall, relevant
from git_pmem.store.snapshot import every_layer
from git_pmem.store.workspace import Workspace

_CANDIDATES = 20


class Candidate(NamedTuple):
    entry: Entry
    layer: str
    score: float
    reasons: Sequence[str]
    doubts: Sequence[str]


class Trial(NamedTuple):
    text: str
    given: list[Candidate]
    runners_up: list[Candidate]  # the best of those past the limits
    left_out: int


def try_recall(workspace: Workspace, prompt: str, path: str) -> Trial:
    snapshots, paths = every_layer(workspace), [workspace.path_from_root(path)] if path else []
    text, hits, left_out = recall(snapshots, prompt, paths, is_audited=False)
    others = relevant(snapshots, prompt, paths, len(hits) + _CANDIDATES)[len(hits) :]
    rows = [
        Candidate(hit.found.entry, hit.found.layer.name, hit.score, hit.reasons, hit.doubts or ())
        for hit in [*hits, *others]
    ]
    return Trial(text, rows[: len(hits)], rows[len(hits) :], left_out)
