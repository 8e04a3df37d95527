"""What recall would bring, and why, with no trace in the audit trail."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from git_pmem.memory.entry import Entry
from git_pmem.operations.lookup.recall import Choice, format_recall, relevant
from git_pmem.operations.lookup.scorer import Scorer
from git_pmem.store.settings import RECALL_CHARS, RECALL_ENTRIES
from git_pmem.store.snapshot import every_layer
from git_pmem.store.workspace import Workspace

_RUNNERS_UP = 20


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
    scorer, config = Scorer(snapshots), snapshots[0].config
    at_most = config[RECALL_ENTRIES]
    best = list(islice(relevant(scorer, scorer.rank(prompt), prompt, paths), at_most + _RUNNERS_UP))
    text, hits, _ = format_recall(scorer, map(Choice, best[:at_most]), config[RECALL_CHARS])
    rows = [
        Candidate(hit.found.entry, hit.found.layer.name, hit.score, hit.reasons, hit.doubts or ())
        for hit in [*hits, *filter(None, map(scorer.hit, best[len(hits) :]))]
    ]
    return Trial(text, rows[: len(hits)], rows[len(hits) :], len(scorer.relevant) - len(hits))
