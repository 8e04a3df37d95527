"""The chosen entries as text, checked against the code, and the record of why they were chosen."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from git_pmem.entry.briefing import AnnotatedEntry, brief
from git_pmem.entry.entry import Entry, label_of
from git_pmem.recall.read import Found, Hit, checked
from git_pmem.recall.ties import Scorer
from git_pmem.store import events
from git_pmem.store.entries import Position
from git_pmem.store.layers import Layer
from git_pmem.store.settings import agent_access
from git_pmem.store.snapshot import Snapshot

HEADING = "## Recalled from project memory\n"
_FOR_STALE = "(Check a stale entry against the code, then confirm or correct it: action correct.)\n"
_FOR_STALE_READ_ONLY = "(Check a stale entry against the code.)\n"
_FOR_LINES = "(For details: `git pmem read ID`.)\n"
_TIES = ("path", "symbol", "tag")
_RUNNERS_UP, _AUDITED_TERMS = 5, 30  # in the audit trail


class Audit(NamedTuple):
    """Why one memory's entries were told, and which came next."""

    layer: Layer
    facts: dict[str, object]

    def record(self) -> None:
        events.record(self.layer, "recall", **self.facts)


class Choice(NamedTuple):
    position: Position
    is_whole: bool = True
    is_reminder: bool = False  # a line of the start text, said again


class RecallResult(NamedTuple):
    text: str = ""
    hits: Sequence[Hit[Found]] = ()
    choices: Sequence[Choice] = ()  # one for each hit

    @property
    def ids(self) -> list[str]:
        return [hit.found.entry.id for hit in self.hits]


def render(scorer: Scorer, choices: Sequence[Choice], max_chars: int) -> RecallResult:
    """Load the chosen entries that may fit, check them against the code, and format them."""
    loaded, hits, room = [], [], max_chars
    for choice in choices:
        hit = scorer.hit(choice.position)
        if hit:
            loaded.append(choice)
            hits.append(hit)
            room -= len(hit.found.entry.id + hit.found.entry.conclusion)
        if room < 0:
            break
    if not hits:
        return RecallResult()

    items = checked([hit.found for hit in hits])
    for number, choice in enumerate(loaded):
        hits[number] = hits[number]._replace(doubts=items[number].doubts)
        if not choice.is_whole:
            items[number] = items[number]._replace(is_whole=False)
        if choice.is_reminder and not has_more_to_say(items[number].entry):
            items[number] = items[number]._replace(entry=items[number].entry._replace(details=()))

    may_write = agent_access(hits[0].found.layer.personal()).may_write
    text, held = brief(HEADING, items, max_chars - len(_advice(items, may_write)))
    return RecallResult(text + _advice(items[:held], may_write), hits[:held], loaded[:held])


def has_more_to_say(entry: Entry) -> bool:
    """Whether the whole entry would tell more than its line and what it is tied to."""
    return any(label_of(detail) not in _TIES for detail in AnnotatedEntry(entry).details)


def _advice(items: Sequence[AnnotatedEntry], may_write: bool) -> str:
    advice = ""
    if any(item.untold for item in items):
        advice += _FOR_LINES
    if any(item.doubts for item in items):
        advice += _FOR_STALE if may_write else _FOR_STALE_READ_ONLY
    return advice


def audit(project: Snapshot, scorer: Scorer, given: RecallResult) -> Audit:
    """Only terms that the memory has too are kept, and only from entries that hold no secret."""
    from git_pmem.rules.credentials import may_hold_credential, redact

    hits, whole = {}, set()
    for choice, told in zip(given.choices, given.hits, strict=True):
        hits[choice.position] = told
        if choice.is_whole:
            whole.add(choice.position)
    for position in islice(scorer.corpus.best_first(scorer.scores), _RUNNERS_UP):
        runner_up = None if position in hits else scorer.hit(position)
        if runner_up:
            hits[position] = runner_up

    terms, rows = set[str](), []
    for position, hit in hits.items():
        is_safe = not may_hold_credential(hit.found.entry.text)
        if is_safe:
            terms.update(scorer.matched_terms(position))
        rows.append(
            {
                "id": redact(hit.found.entry.id),
                "score": round(hit.score, 2),
                "relevant": position in scorer.relevant,
                "whole": position in whole,
                "reasons": hit.reasons if is_safe else [],
            }
        )
    facts = {
        "terms": sorted(terms)[:_AUDITED_TERMS],
        "candidates": rows,
        "ids": [redact(entry_id) for entry_id in given.ids],
        "chars": len(given.text),
    }
    return Audit(project.layer, facts)
