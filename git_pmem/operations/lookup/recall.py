"""The few entries that bear on the work at hand."""

from collections.abc import Container, Sequence
from itertools import islice
from typing import NamedTuple

from git_pmem.memory.layout import MAX_FILE_BYTES
from git_pmem.memory.prompt.briefing import Briefed, brief
from git_pmem.memory.rules.credentials import may_hold_credential, redact
from git_pmem.operations.lookup.corpus import Corpus
from git_pmem.operations.lookup.read import Found, Hit
from git_pmem.operations.lookup.ties import Clues
from git_pmem.search.ranking import MAX_QUERY_CHARS, Position, Ranking
from git_pmem.search.relevance import on_topic, word_reason
from git_pmem.store.settings import RECALL_CHARS, RECALL_ENTRIES
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.state import audit

HEADING = "## Recalled from project memory\n"
_ADVICE = "(Check a stale entry against the code, then confirm or correct it: action correct.)\n"
_AUDITED = 5  # candidates


class Recollection(NamedTuple):
    text: str
    hits: list[Hit[Found]]
    left_out: int = 0  # relevant too, but past the limits


def recall(
    snapshots: Sequence[Snapshot],
    prompt: str,
    paths: Sequence[str] = (),
    shown: Container[int] = (),
    max_chars: int = MAX_FILE_BYTES,
    *,
    code: str = "",
    failure: str = "",
    is_audited: bool = True,
) -> Recollection:
    """`snapshots` starts with the project's. `shown` has the checksums of what the reader has."""
    project, corpus = snapshots[0], Corpus(snapshots, live_only=True)
    if not corpus:
        return Recollection("", [])
    candidates = _Candidates(corpus, Clues(paths, code, failure, prompt[:MAX_QUERY_CHARS]))
    chosen = {
        p: candidates.scores[p] for p in candidates.relevant if corpus.checksum(p) not in shown
    }
    best = islice(corpus.best_first(chosen), project.config[RECALL_ENTRIES])
    hits = [hit for hit in map(candidates.hit, best) if hit]

    items = [_briefed(hit.found) for hit in hits]
    hits = [hit._replace(doubts=item.doubts) for hit, item in zip(hits, items, strict=True)]
    advice = _ADVICE if any(item.doubts for item in items) else ""
    room = min(max_chars, project.config[RECALL_CHARS]) - len(advice)
    text, held = brief(HEADING, items, room, project.catalogue.__contains__)
    text += advice if any(item.doubts for item in items[:held]) else ""
    recollection = Recollection(text, hits[:held], len(chosen) - held)
    if is_audited and (prompt or text):  # or each file that an agent reads would leave a line
        _audit(project, candidates, recollection)
    return recollection


def relevant(
    snapshots: Sequence[Snapshot], prompt: str, paths: Sequence[str], limit: int
) -> list[Hit[Found]]:
    """What recall chooses from, the best first."""
    if not (corpus := Corpus(snapshots, live_only=True)):
        return []
    candidates = _Candidates(corpus, Clues(paths, prompt=prompt[:MAX_QUERY_CHARS]))
    best = corpus.best_first({at: candidates.scores[at] for at in candidates.relevant})
    return [hit for hit in map(candidates.hit, islice(best, limit)) if hit]


def _briefed(found: Found) -> Briefed:
    if not any(map(found.entry.values, ("path", "symbol", "verified"))):
        return Briefed(found.entry)
    from git_pmem.operations.lookup.truth import Inspector

    return Inspector(found.layer).briefed(found.located)


class _Candidates:
    """Every entry that has anything in common with the work at hand."""

    def __init__(self, corpus: Corpus, clues: Clues) -> None:
        self.corpus = corpus
        self.ranking = Ranking(corpus.parts, clues.prompt)
        self._ties = corpus.ties(clues)
        worths, scores = self._ties.worths(), self.ranking.scores
        self.scores = scores | {at: scores.get(at, 0) + worth for at, worth in worths.items()}
        self.relevant = {*worths, *on_topic(self.ranking, clues.prompt)}

    def hit(self, position: Position) -> Hit[Found] | None:
        if (found := self.corpus.found(position)) is None:
            return None
        reasons, matched = self._ties.reasons(position), self.ranking.terms_at(position)
        return Hit(found, self.scores[position], reasons + [word_reason(matched)] * bool(matched))


def _audit(project: Snapshot, candidates: _Candidates, given: Recollection) -> None:
    """Only terms that the memory has too are kept, and only from entries that hold no secret."""
    terms, rows = set[str](), []
    for position in islice(candidates.corpus.best_first(candidates.scores), _AUDITED):
        if hit := candidates.hit(position):
            is_safe = not may_hold_credential(hit.found.entry.text)
            terms.update(candidates.ranking.terms_at(position) if is_safe else ())
            rows.append(
                {
                    "id": redact(hit.found.entry.id),
                    "score": round(hit.score, 2),
                    "relevant": position in candidates.relevant,
                    "reasons": hit.reasons if is_safe else [],
                }
            )
    ids = [redact(hit.found.entry.id) for hit in given.hits]
    facts = {"terms": sorted(terms)[:30], "candidates": rows, "ids": ids, "chars": len(given.text)}
    audit.record(project.layer, "recall", **facts)
