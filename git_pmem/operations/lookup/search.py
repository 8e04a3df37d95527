"""Ranked search over every layer."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from git_pmem.errors import UsageError
from git_pmem.memory.collection import Card, Selection, card_of
from git_pmem.memory.entry import blob_id
from git_pmem.memory.pages import outline, page_name
from git_pmem.memory.paths import exclusions, is_exclusion, overlapping, plain_path
from git_pmem.operations.lookup.read import Found, Hit, Passage
from git_pmem.operations.lookup.scorer import Scorer
from git_pmem.search.passages import passages
from git_pmem.search.ranking import (
    MAX_QUERY_CHARS,
    Part,
    Position,
    Ranking,
    Text,
    Texts,
    best_first,
    entry_text,
)
from git_pmem.search.terms import terms
from git_pmem.store.snapshot import Snapshot

AnyHit = Hit[Found | Passage]
Extra = tuple[AnyHit, Text]  # something to find that is no stored entry

# Pages have no index, and a server searches the same ones again and again.
_terms = lru_cache(20_000)(terms)
_cut = lru_cache(600)(lambda text: list(passages(text)))


class Query(NamedTuple):
    text: str
    selection: Selection = Selection()
    paths: Sequence[str] = ()
    only: Callable[[Card], bool] | None = None  # a further filter, which no page passes

    @property
    def has_filters(self) -> bool:
        return bool(self.paths or self.only) or self.selection != Selection()

    def admits(self, card: Card) -> bool:
        is_tied = not self.paths or bool(overlapping(card.paths, self.paths, card.excluded))
        is_wanted = not self.only or self.only(card)
        return is_tied and is_wanted and self.selection.may_match(card, card.file)

    def admits_passage(self, passage: Passage) -> bool:
        """Whether a page's passage passes the filters.

        It counts as active and of no kind. Entries that an import put in a page keep paths.
        """
        typed = [line.removeprefix("path: ") for line in passage.lines if line.startswith("path: ")]
        tied = [plain_path(path) for path in typed if not is_exclusion(path)]
        wanted = self.selection
        is_active = wanted == Selection(statuses=wanted.statuses) and "active" in wanted.statuses
        is_tied = not self.paths or bool(overlapping(tied, self.paths, exclusions(typed)))
        return is_tied and not self.only and (is_active or wanted == Selection())


class Results(NamedTuple):
    hits: list[AnyHit]  # the best first
    total: int


def search(
    snapshots: Sequence[Snapshot], query: Query, limit: int, extras: Sequence[Extra] = ()
) -> Results:
    """Rank the entries and pages against a query.

    The filters come last, so that they change no score.
    """
    if not query.text.strip():
        raise UsageError("the query is empty", "give some words, or list all with `git pmem read`")
    pages = [p for each in snapshots for file in each.page_files for p in _passages(each, file)]
    scorer = Scorer(snapshots, live_only=False)
    body = _Searchable(scorer, [*pages, *extras])
    scorer.add_words(Ranking(body.parts, query.text))
    # With no word in common: part of a word, punctuation, or nothing but stop words.
    scores = scorer.scores or dict.fromkeys(body.holding(query.text.strip()[:MAX_QUERY_CHARS]), 0)
    if query.has_filters:
        scores = {at: score for at, score in scores.items() if body.passes(at, query)}
    hits = []
    for position in islice(best_first(scores, body.order), limit):
        reasons = scorer.reasons(position) or ["exact text"]
        if hit := body.hit(position):
            hits.append(hit._replace(score=scores[position], reasons=reasons))
    return Results(hits, len(scores))


class _Searchable:
    """A corpus, with the extras as one more part."""

    def __init__(self, scorer: Scorer, extras: Sequence[Extra]) -> None:
        self._scorer, self._corpus = scorer, scorer.corpus
        self._extras = dict(enumerate(extras, start=scorer.corpus.end))
        self.parts = [*scorer.corpus.parts, Part(Texts([text for _, text in extras], _terms))]

    def order(self, position: Position) -> tuple[bool, object]:
        is_extra = position in self._extras
        return is_extra, position if is_extra else self._corpus.reading_order(position)

    def hit(self, position: Position) -> AnyHit | None:
        if position in self._extras:
            return self._extras[position][0]
        found = self._scorer.found(position)
        return found and Hit(found)

    def passes(self, position: Position, query: Query) -> bool:
        if position not in self._extras and query.selection.query is None:
            return query.admits(self._corpus.card(position))
        if (hit := self.hit(position)) is None:
            return False
        if isinstance(hit.found, Passage):
            return query.admits_passage(hit.found)
        located = hit.found.located
        return query.admits(card_of(located)) and query.selection.matches(located)

    def holding(self, words: str) -> list[Position]:
        found = ((at, self._corpus.located(at)) for at in self._corpus.positions())
        texts = [(at, entry_text(each.entry)) for at, each in found if each]
        texts += [(at, text) for at, (_, text) in self._extras.items()]
        return [at for at, text in texts if words.casefold() in "\n".join(text).casefold()]


def _passages(snapshot: Snapshot, file: str) -> Iterator[Extra]:
    text, name, layer = snapshot.text(file), page_name(file), snapshot.layer
    title, page_hash = outline(text).title or name, blob_id(text.encode())
    heading = f"{name} {title}"  # counts once, not in every passage
    for line, lines in _cut(text):
        passage = Passage(name, title, lines, layer.display(file), line, layer, page_hash)
        yield Hit(passage), Text(heading, "\n".join(lines))
        heading = ""
