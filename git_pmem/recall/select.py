"""Choosing the few entries that bear on a prompt or a tool call."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from git_pmem.entry.briefing import AnnotatedEntry, brief
from git_pmem.entry.entry import Entry
from git_pmem.entry.text import checksum, count, escape, shell_word
from git_pmem.recall.read import Found, Hit, checked
from git_pmem.recall.ties import FEW, Scorer, Signal, Ties, identifier_ties, symbol_ties
from git_pmem.store import events
from git_pmem.store.entries import Position
from git_pmem.store.settings import RECALL_CHARS, RECALL_ENTRIES, agent_access
from git_pmem.store.snapshot import Snapshot, every_layer
from git_pmem.store.workspace import Workspace
from git_pmem.words.output import error_lines, symptom_lines

if TYPE_CHECKING:
    from git_pmem.words.ranking import Ranking

Terms = tuple[dict[str, float], float]  # `WeightedTerms`, as a conversation's state holds them

HEADING = "## Recalled from project memory\n"
_FOR_STALE = "(Check a stale entry against the code, then confirm or correct it: action correct.)\n"
_FOR_STALE_READ_ONLY = "(Check a stale entry against the code.)\n"
_FOR_LINES = "(For details: `git pmem read ID`.)\n"
_RUNNERS_UP = 5  # in the audit trail

_BAR = 1.2  # the score that earns a line at the start of a turn
_RISE = 0.2  # for each 1,000 characters that the turn has been told
_WHOLE = 0.5  # above the bar
_ASKED, _ERROR, _SYMPTOM = 0.7, 1.4, 4.0  # against 1 for the written code
_BEST_FOR_AN_ERROR = 2
_SHORT_DETAILS = 160  # characters, which cost less to tell than to ask for

_TRIAL_RUNNERS_UP = 20


class Task:
    """What the conversation works on. It holds only terms that the memory has too."""

    def __init__(self) -> None:
        self.asked: Terms = ({}, 0)
        self.written: Terms = ({}, 0)


class Told:
    """What the model has been given since it last lost its history."""

    def __init__(self) -> None:
        self.start: list[str] = []  # frozen, in the parts that the host needs
        self.has_lost_start = False
        self.shown: list[int] = []  # checksums of notes, and of entries that were told whole
        self.lessons: dict[str, str] = {}  # the id of each lesson that was told, by its checksum
        self.visited: list[str] = []  # other repositories
        self.turn_chars = 0
        self.turn_files: list[int] = []  # checksums of the paths that this turn has touched

    def begin_turn(self) -> None:
        self.turn_chars, self.turn_files = 0, []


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
    from git_pmem.words.ranking import MAX_QUERY_CHARS, on_topic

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
    from git_pmem.rules.credentials import may_hold_credential, redact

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
    events.record(project.layer, "recall", **facts)


def _advice(items: Sequence[AnnotatedEntry], may_write: bool) -> str:
    advice = ""
    if any(item.untold for item in items):
        advice += _FOR_LINES
    if any(item.doubts for item in items):
        advice += _FOR_STALE if may_write else _FOR_STALE_READ_ONLY
    return advice


class ToolCall(NamedTuple):
    paths: Sequence[str] = ()  # from the repository's root
    code: str = ""  # what it searches for, runs or edits
    written: str | None = None  # None unless it is an edit
    output: str = ""  # without what it merely displays
    has_failed: bool = False
    is_search: bool = False


class Selector:
    """Chooses the entries for one event, and records in `task` and `told` what
    it learned and gave.
    """

    def __init__(self, snapshots: Sequence[Snapshot], task: Task, told: Told, room: int) -> None:
        self._project, self._task, self._told = snapshots[0], task, told
        self._scorer = Scorer(snapshots)
        self._corpus = self._scorer.corpus
        self._room = room

    def at_prompt(self, prompt: str) -> str:
        from git_pmem.words.ranking import WeightedTerms, followed_by

        if not self._corpus:
            return ""
        task, ranking = self._task, self._scorer.rank(prompt)
        if ranking.scores:  # "go on" leaves the task as it is
            asked = followed_by(WeightedTerms(*task.asked), ranking.known_terms)
            written = followed_by(WeightedTerms(*task.written), WeightedTerms())
            task.asked = dict(sorted(asked.weights.items())), asked.unknown
            task.written = dict(sorted(written.weights.items())), written.unknown
        best = islice(relevant(self._scorer, ranking, prompt), self._project.config[RECALL_ENTRIES])
        given = self._give(chain(map(Choice, islice(best, 1)), map(self._by_score, best)))
        record_recall(self._project, self._scorer, given)
        return given.text

    def after_tool(self, call: ToolCall) -> str:
        if not self._corpus:
            return ""
        scorer, is_edit = self._scorer, call.written is not None
        new_paths = self._first_touched(call.paths)
        new_files = files = scorer.file_ties(new_paths)
        if is_edit and len(new_paths) < len(call.paths):
            files = scorer.file_ties(call.paths)
        errors = error_lines(call.output, has_failed=call.has_failed)
        code = "\n".join([call.code, *errors])
        symbols, names = symbol_ties(self._corpus, code), identifier_ties(self._corpus, code)
        for ties in (files, symbols, names):
            scorer.add_ties(ties)
        symptoms, about_errors = _score_output(scorer, call, errors)
        self._score_task(call)

        rules = self._corpus.constraints([at for at, tie in new_files.items() if tie.is_link])
        subjects = _subjects(symbols) | _subjects(identifier_ties(self._corpus, "\n".join(errors)))
        if is_edit or call.is_search:
            subjects |= _subjects(names)
        if len(call.paths) <= FEW:
            subjects |= _subjects(new_files)
        rivals = scorer.scores if is_edit else {*files, *symbols, *names}
        lessons = chain(
            map(Choice, best_lessons(scorer, symptoms)), self._for_errors(about_errors - symptoms)
        )
        others = chain(
            best_lessons(scorer, rules),
            islice(self._above_bar(rivals), self._project.config[RECALL_ENTRIES]),
            best_lessons(scorer, subjects),
        )
        given = self._give(chain(islice(lessons, _BEST_FOR_AN_ERROR), map(self._by_score, others)))
        if given.text:  # or each file that an agent reads would leave a line in the trail
            record_recall(self._project, scorer, given)
        return given.text + self._left_out(rules, new_paths)

    def _first_touched(self, paths: Sequence[str]) -> list[str]:
        """Return the paths that this turn has not touched before.

        A call on many files reads none of them closely, so each still has its first read.
        """
        root, new = self._project.layer.git.directory, []
        manner = "among many" if len(paths) > FEW else "alone"
        for path in paths:
            marks = [checksum(f"{root}/{path} {each}") for each in (manner, "alone")]
            if not any(mark in self._told.turn_files for mark in marks):
                self._told.turn_files.append(marks[0])
                new.append(path)
        return new

    def _score_task(self, call: ToolCall) -> None:
        """Add the scores for the written code and the earlier prompts.

        The prompts only add to what this call has in common with an entry.
        """
        if call.written is None and not self._scorer.scores:
            return
        from git_pmem.words.ranking import WeightedTerms, followed_by, written_terms

        if call.written is not None:
            earlier = WeightedTerms(self._task.written[0])
            written = self._scorer.rank(
                followed_by(earlier, written_terms(call.written, call.paths))
            )
            self._scorer.add_words(written, "code")
            self._task.written = dict(written.known_terms.weights), 0
        asked = self._scorer.rank(WeightedTerms(*self._task.asked), self._scorer.scores.keys())
        self._scorer.add_words(asked, "words", _ASKED)
        self._scorer.add_traps()

    @property
    def _bar(self) -> float:
        return _BAR + _RISE * self._told.turn_chars / 1000

    def _above_bar(self, among: Iterable[Position]) -> Iterator[Position]:
        """Yield the entries that score high enough, the best first.

        Those already told are included, so that repeating an event never brings the next best.
        """
        scores, bar = self._scorer.scores, self._bar
        return best_lessons(self._scorer, [at for at in among if scores[at] >= bar])

    def _for_errors(self, positions: Iterable[Position]) -> Iterator[Choice]:
        """Choose the entries for an error.

        The best is told whole, or late in a turn as one line.
        """
        for rank, position in enumerate(best_lessons(self._scorer, positions)):
            is_whole = rank == 0 and self._scorer.scores[position] >= self._bar
            yield Choice(position, is_whole or self._is_short(position))

    def _by_score(self, position: Position) -> Choice:
        is_best_match = self._scorer.scores[position] >= self._bar + _WHOLE
        return Choice(position, is_best_match or self._is_short(position))

    def _is_short(self, position: Position) -> bool:
        return self._corpus.detail_chars(position) <= _SHORT_DETAILS

    def _give(self, choices: Iterable[Choice]) -> RecallResult:
        room = min(self._room, self._project.config[RECALL_CHARS])
        given = format_recall(self._scorer, self._new(choices), room)
        for position, is_whole in given.choices:
            self._told.lessons[self._lesson(position)] = self._corpus.card(position).id
            if is_whole:
                self._told.shown.append(self._corpus.checksum(position))
        self._told.turn_chars += len(given.text)
        return given

    def _new(self, choices: Iterable[Choice]) -> Iterator[Choice]:
        chosen = set()
        for choice in choices:
            lesson = self._lesson(choice.position)
            if lesson not in chosen and self._is_new(choice):
                chosen.add(lesson)
                yield choice

    def _is_new(self, choice: Choice) -> bool:
        """Whether a choice would tell the conversation something new.

        An entry that was told as a line may come once more, whole. A copy of it may not.
        """
        if self._corpus.checksum(choice.position) in self._told.shown:
            return False
        told_as = self._told.lessons.get(self._lesson(choice.position))
        if told_as is None:
            return True
        return choice.is_whole and told_as == self._corpus.card(choice.position).id

    def _lesson(self, position: Position) -> str:
        return f"{checksum(self._corpus.card(position).lesson):08x}"

    def _left_out(self, rules: set[Position], paths: Sequence[str]) -> str:
        untold = sum(self._is_new(Choice(position, is_whole=False)) for position in rules)
        if not untold:
            return ""
        options = " ".join(f"--path {shell_word(path)}" for path in paths)
        command = f"git pmem read --kind constraint --status active {options}"
        return escape(f"(Left out: {count(untold, 'more constraint')}. Run `{command}`.)") + "\n"


def answer_to(snapshots: Sequence[Snapshot], error: str) -> str:
    """The id of the entry that a command which fails with this line brings first, if any."""
    scorer = Scorer(snapshots)
    if not scorer.corpus:
        return ""
    call = ToolCall(output=error, has_failed=True)
    symptoms, about_errors = _score_output(scorer, call, error_lines(error, has_failed=True))
    best = next(best_lessons(scorer, symptoms or about_errors), None)
    return "" if best is None else scorer.corpus.card(best).id


def _score_output(
    scorer: Scorer, call: ToolCall, errors: list[str]
) -> tuple[set[Position], set[Position]]:
    """The entries whose symptom the output shows, and those that speak of its errors."""
    stated = scorer.corpus.symptoms() if call.output else []
    lines = symptom_lines(call.output, has_failed=call.has_failed) if stated else []
    if not lines and not errors:
        return set(), set()
    from git_pmem.words.ranking import word_reason
    from git_pmem.words.symptoms import error_scores, quoting

    symptoms = quoting(stated, lines)
    if errors:
        symptoms |= quoting([*stated, *scorer.corpus.quotations()], errors)
    scorer.add(Signal(dict.fromkeys(symptoms, 1), lambda _: "symptom", _SYMPTOM))

    scores: dict[Position, float] = {}
    rankings: dict[Position, Ranking] = {}
    traps = set(scorer.corpus.traps())
    for ranking in map(scorer.rank, errors):
        for position, score in error_scores(ranking, traps).items():
            if score > scores.get(position, 0):
                scores[position], rankings[position] = score, ranking
    scorer.add(Signal(scores, lambda at: word_reason(rankings[at].terms_at(at), "error"), _ERROR))
    return symptoms, {at for at, score in scores.items() if _ERROR * score >= _BAR}


def _subjects(ties: Ties) -> set[Position]:
    return {position for position, tie in ties.items() if tie.is_subject}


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
    best = list(
        islice(relevant(scorer, scorer.rank(prompt), prompt, paths), at_most + _TRIAL_RUNNERS_UP)
    )
    text, hits, _ = format_recall(scorer, map(Choice, best[:at_most]), config[RECALL_CHARS])
    rows = [
        Candidate(hit.found.entry, hit.found.layer.name, hit.score, hit.reasons, hit.doubts or ())
        for hit in [*hits, *filter(None, map(scorer.hit, best[len(hits) :]))]
    ]
    return Trial(text, rows[: len(hits)], rows[len(hits) :], len(scorer.relevant) - len(hits))
