"""What a conversation is told at one event: each entry whole, as one line, or not at all."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from git_pmem.memory.output import error_lines, symptom_lines
from git_pmem.memory.text import checksum, count, escape, shell_word
from git_pmem.operations.lookup.recall import (
    Choice,
    RecallResult,
    best_lessons,
    format_recall,
    record_recall,
    relevant,
)
from git_pmem.operations.lookup.scorer import Scorer, Signal
from git_pmem.operations.lookup.ties import FEW, Ties, identifier_ties, symbol_ties
from git_pmem.operations.lookup.told import Task, Told
from git_pmem.store.catalogue.corpus import Position
from git_pmem.store.settings import RECALL_CHARS, RECALL_ENTRIES
from git_pmem.store.snapshot import Snapshot

if TYPE_CHECKING:
    from git_pmem.search.ranking import Ranking

_BAR = 1.2  # the score that earns a line at the start of a turn
_RISE = 0.2  # for each 1,000 characters that the turn has been told
_WHOLE = 0.5  # above the bar
_ASKED, _ERROR, _SYMPTOM = 0.7, 1.4, 4.0  # against 1 for the written code
_BEST_FOR_AN_ERROR = 2
_SHORT_DETAILS = 160  # characters, which cost less to tell than to ask for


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
        from git_pmem.search.ranking import WeightedTerms
        from git_pmem.search.task import followed_by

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
        from git_pmem.search.ranking import WeightedTerms
        from git_pmem.search.task import followed_by, written_terms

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
    from git_pmem.search.failures import error_scores, quoting
    from git_pmem.search.relevance import word_reason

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
