"""Ranked search over every layer, and browsing by filters."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from git_pmem.entry.collection import Card, Selection, card_of
from git_pmem.entry.entry import blob_id
from git_pmem.entry.hints import Wording, command
from git_pmem.entry.layout import FILES, LIBRARY
from git_pmem.entry.pages import outline, page_name
from git_pmem.entry.parse import split_lines
from git_pmem.entry.paths import exclusions, is_exclusion, is_left_out, overlapping, plain_path
from git_pmem.errors import UsageError
from git_pmem.recall.prompt import query_for
from git_pmem.recall.read import Found, Hit, Passage
from git_pmem.recall.ties import Scorer
from git_pmem.store.snapshot import Snapshot
from git_pmem.words.ranking import (
    MAX_QUERY_CHARS,
    Part,
    Position,
    Ranking,
    Text,
    Texts,
    best_first,
    entry_text,
)
from git_pmem.words.terms import terms

_PASSAGE_CHARS = 600

AnyHit = Hit[Found | Passage]
Extra = tuple[AnyHit, Text]  # something to find that is no stored entry

# Pages have no index, and a server searches the same ones again and again.
_terms = lru_cache(20_000)(terms)

CORE = "core"
HELD, LEFT_OUT = "held", "left out"  # of the start text
_SUGGESTED = 200


def passages(text: str) -> Iterator[tuple[int, list[str]]]:
    """Cut a page into passages, each with the number of its first line.

    A heading or an entry starts a new one.
    """
    start, lines, size = 1, list[str](), 0
    for number, line in enumerate(split_lines(text), start=1):
        is_break = line.startswith("#") or (line.startswith("- ") and "[id=" in line)
        if lines and (is_break or size > _PASSAGE_CHARS):
            yield start, lines
            lines, size = [], 0
        if line.strip():
            start = start if lines else number
            lines.append(line.strip().removeprefix("- "))
            size += len(line)
    if lines:
        yield start, lines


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
        raise UsageError(
            "the query is empty", Wording("give some words, or list all with ", command("read"))
        )
    pages: list[Extra] = []
    for snapshot in snapshots:
        for file in snapshot.page_files:
            pages += _passages(snapshot, file)
    scorer = Scorer(snapshots, live_only=False)
    body = _Searchable(scorer, [*pages, *extras])
    scorer.add_words(Ranking(body.parts, query_for(query.text, body.parts)))
    # With no word in common: part of a word, punctuation, or nothing but stop words.
    scores = scorer.scores or dict.fromkeys(body.holding(query.text.strip()[:MAX_QUERY_CHARS]), 0)
    if query.has_filters:
        scores = {at: score for at, score in scores.items() if body.passes(at, query)}
    hits = []
    for position in islice(best_first(scores, body.order), limit):
        reasons = scorer.reasons(position) or ["exact text"]
        hit = body.hit(position)
        if hit:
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
        hit = self.hit(position)
        if hit is None:
            return False
        if isinstance(hit.found, Passage):
            return query.admits_passage(hit.found)
        located = hit.found.located
        return query.admits(card_of(located)) and query.selection.matches(located)

    def holding(self, words: str) -> list[Position]:
        texts = []
        for position in self._corpus.positions():
            located = self._corpus.located(position)
            if located:
                texts.append((position, entry_text(located.entry)))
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


class Filters(NamedTuple):
    layer: str = ""
    words: str = ""
    kinds: tuple[str, ...] = ()
    statuses: tuple[str, ...] = ()
    folder: str = ""  # of the code that an entry is tied to
    tag: str = ""
    place: str = ""  # the core, one of its files, the library, or a folder of that
    summary: str = ""
    area: str = ""  # the one folder or tag under which the start text counts an entry


class Row(NamedTuple):
    item: Card | Passage
    layer: str


class Choices(NamedTuple):
    folders: list[str]
    tags: list[str]
    places: list[str]


def listing(snapshots: Sequence[Snapshot], filters: Filters, span: range) -> tuple[list[Row], int]:
    """The rows in `span`, and how many there are in all. With no words, the newest come first."""
    chosen = [each for each in snapshots if filters.layer in ("", each.layer.name)]
    selection = Selection(kinds=filters.kinds, statuses=filters.statuses)
    by_layer = {each.layer.name: _cards(snapshots, each, filters.summary) for each in chosen}
    query = Query(filters.words, selection, only=_test(snapshots, filters, by_layer))
    if filters.words.strip():
        hits, total = search(chosen, query, span.stop)
        page = []
        for hit in hits[span.start :]:
            item = card_of(hit.found.located) if isinstance(hit.found, Found) else hit.found
            page.append(Row(item, hit.found.layer.name))
        return page, total
    rows = []
    for name, cards in by_layer.items():
        admitted = filter(query.admits, cards) if query.has_filters else cards
        rows += [(card, name) for card in admitted]
    rows.sort(key=lambda row: row[0].date, reverse=True)
    return [Row(*row) for row in rows[span.start : span.stop]], len(rows)


def choices(snapshots: Sequence[Snapshot]) -> Choices:
    """The commonest folders and tags."""
    cards = []
    for snapshot in snapshots:
        cards += snapshot.catalogue.cards
    folders = Counter(card.area for card in cards if card.area.endswith("/"))
    tags = Counter[str]()
    for card in cards:
        tags.update(card.tags)
    subfolders = {card.file.rpartition("/")[0] for card in cards} - {"", LIBRARY}
    folder_names = sorted(dict(folders.most_common(_SUGGESTED)))
    tag_names = sorted(dict(tags.most_common(_SUGGESTED)))
    return Choices(
        folder_names, tag_names, [CORE, *FILES, LIBRARY, *sorted(subfolders)[:_SUGGESTED]]
    )


def _cards(snapshots: Sequence[Snapshot], chosen: Snapshot, part: str) -> Sequence[Card]:
    from git_pmem.recall.summary import split_by_start_text  # a search never needs it

    if not part:
        return chosen.catalogue.cards
    divided = split_by_start_text(snapshots, chosen)
    return divided.held if part == HELD else divided.left_out


def _test(
    snapshots: Sequence[Snapshot], filters: Filters, by_layer: dict[str, Sequence[Card]]
) -> Callable[[Card], bool] | None:
    tests: list[Callable[[Card], bool]] = []
    if filters.folder:
        paths: set[str] = set()
        for snapshot in snapshots:
            paths |= snapshot.catalogue.tied_paths()
        near = set(overlapping(paths, [filters.folder]))
        tests.append(lambda card: not near.isdisjoint(card.paths))
        tests.append(lambda card: not is_left_out(filters.folder, card.excluded))
    tag = filters.tag.removeprefix("#").casefold()
    if tag:
        tests.append(lambda card: tag in map(str.casefold, card.tags))
    if filters.place:
        places = FILES if filters.place == CORE else [filters.place]
        below = tuple(f"{name}/" for name in places)
        tests.append(lambda card: f"{card.file}/".startswith(below))
    if filters.area:
        tests.append(lambda card: card.area == filters.area)
    if filters.summary:
        wanted: set[tuple[str, str]] = set()
        for cards in by_layer.values():
            wanted.update((card.id, card.file) for card in cards)
        tests.append(lambda card: (card.id, card.file) in wanted)
    if tests:
        return lambda card: all(test(card) for test in tests)
    return None
