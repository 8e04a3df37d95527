"""The few entries that bear on a question, and how chosen entries are put into words."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from git_pmem.memory.prompt.briefing import AnnotatedEntry, brief
from git_pmem.operations.lookup.read import Found, Hit, checked
from git_pmem.operations.lookup.scorer import Scorer
from git_pmem.operations.lookup.ties import symbol_ties
from git_pmem.store.catalogue.corpus import Position
from git_pmem.store.settings import RECALL_CHARS, RECALL_ENTRIES, agent_access
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.state import audit

if TYPE_CHECKING:
    from git_pmem.search.ranking import Ranking

HEADING = "## Recalled from project memory\n"
_FOR_STALE = "(Check a stale entry against the code, then confirm or correct it: action correct.)\n"
_FOR_STALE_READ_ONLY = "(Check a stale entry against the code.)\n"
_FOR_LINES = "(For details: `git pmem read ID`.)\n"
_RUNNERS_UP = 5  # in the audit trail


class Choice(NamedTuple):
    position: Position
    is_whole: bool = True


class RecallResult(NamedTuple):
    text: str = ""
    hits: Sequence[Hit[Found]] = ()
    choices: Sequence[Choice] = ()  # one for each hit


def recall(
    snapshots: Sequence[Snapshot],
    prompt: str,
    paths: Sequence[str] = (),
    *,
    is_audited: bool = True,
) -> RecallResult:
    """The answer to a person's question. `snapshots` starts with the project's."""
    scorer, config = Scorer(snapshots), snapshots[0].config
    best = islice(relevant(scorer, scorer.rank(prompt), prompt, paths), config[RECALL_ENTRIES])
    given = format_recall(scorer, list(map(Choice, best)), config[RECALL_CHARS])
    if is_audited and scorer.corpus and (prompt or given.text):
        record_recall(snapshots[0], scorer, given)
    return given


def relevant(
    scorer: Scorer, ranking: "Ranking", prompt: str, paths: Sequence[str] = ()
) -> Iterator[Position]:
    """Scores the entries for a question, and gives those that are tied to it or on its topic."""
    from git_pmem.search.ranking import MAX_QUERY_CHARS
    from git_pmem.search.relevance import on_topic

    prompt = prompt[:MAX_QUERY_CHARS]
    files, symbols = scorer.file_ties(paths), symbol_ties(scorer.corpus, prompt)
    scorer.add_words(ranking)
    scorer.add_ties(files)
    scorer.add_ties(symbols)
    return best_lessons(scorer, {*files, *symbols, *on_topic(ranking, prompt)})


def best_lessons(scorer: Scorer, among: Iterable[Position]) -> Iterator[Position]:
    """Yield the positions by score, the best first.

    Of several copies of one lesson, only the best comes.
    """
    scores, seen = {at: scorer.scores[at] for at in among}, set()
    scorer.relevant.update(scores)
    for position in scorer.corpus.best_first(scores):
        if (lesson := scorer.corpus.card(position).lesson) not in seen:
            seen.add(lesson)
            yield position


def format_recall(scorer: Scorer, choices: Iterable[Choice], max_chars: int) -> RecallResult:
    """Format as many of the chosen entries as fit, each checked against the code."""
    chosen: list[tuple[Choice, Hit[Found]]] = []
    room = max_chars
    for choice in choices:
        if hit := scorer.hit(choice.position):
            chosen.append((choice, hit))
            room -= len(hit.found.entry.id + hit.found.entry.conclusion)
        if room < 0:
            break
    items = checked([hit.found for _, hit in chosen])
    for number, (choice, _) in enumerate(chosen):
        if not choice.is_whole:
            items[number] = items[number]._replace(is_whole=False)
    may_write = all(agent_access(hit.found.layer.personal()).may_write for _, hit in chosen[:1])
    text, held = brief(HEADING, items, max_chars - len(_advice(items, may_write)))
    return RecallResult(
        text + _advice(items[:held], may_write),
        [hit._replace(doubts=i.doubts) for (_, hit), i in zip(chosen[:held], items, strict=False)],
        [choice for choice, _ in chosen[:held]],
    )


def record_recall(project: Snapshot, scorer: Scorer, given: RecallResult) -> None:
    """Notes in the audit trail why each entry was told, and which came next.

    Only terms that the memory has too are kept, and only from entries that hold no secret.
    """
    from git_pmem.memory.rules.credentials import may_hold_credential, redact

    told = {choice.position: choice.is_whole for choice in given.choices}
    best = islice(scorer.corpus.best_first(scorer.scores), _RUNNERS_UP)
    terms, rows = set[str](), []
    for position in dict.fromkeys([*told, *best]):
        if (hit := scorer.hit(position)) is None:
            continue
        is_safe = not may_hold_credential(hit.found.entry.text)
        if is_safe:
            terms.update(scorer.matched_terms(position))
        rows.append(
            {
                "id": redact(hit.found.entry.id),
                "score": round(hit.score, 2),
                "relevant": position in scorer.relevant,
                "whole": told.get(position, False),
                "reasons": hit.reasons if is_safe else [],
            }
        )
    ids = [redact(hit.found.entry.id) for hit in given.hits]
    facts = {"terms": sorted(terms)[:30], "candidates": rows, "ids": ids, "chars": len(given.text)}
    audit.record(project.layer, "recall", **facts)


def _advice(items: Sequence[AnnotatedEntry], may_write: bool) -> str:
    advice = ""
    if any(item.untold for item in items):
        advice += _FOR_LINES
    if any(item.doubts for item in items):
        advice += _FOR_STALE if may_write else _FOR_STALE_READ_ONLY
    return advice
