"""The few entries that bear on a prompt or a tool call.

Each way in scores the entries and lists its choices. `render` then checks those against the code
and formats them. What a hook gets back is a `Telling`, which it records when its reply is complete.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from git_pmem.entry.briefing import headline
from git_pmem.entry.collection import Card
from git_pmem.entry.entry import Entry
from git_pmem.entry.hints import command
from git_pmem.entry.text import checksum, count, escape, text_digest
from git_pmem.recall.read import Found, Hit, checked
from git_pmem.recall.render import Audit, Choice, RecallResult, audit, has_more_to_say, render
from git_pmem.recall.ties import FEW, Scorer, Signal, Ties, identifier_ties, symbol_ties
from git_pmem.store.entries import Position
from git_pmem.store.settings import RECALL_CHARS, RECALL_ENTRIES
from git_pmem.store.snapshot import Snapshot, every_layer
from git_pmem.store.workspace import Workspace
from git_pmem.words.output import error_lines, errors_beside_tests, symptom_lines

if TYPE_CHECKING:
    from git_pmem.words.ranking import Ranking

Terms = tuple[dict[str, float], float]  # `WeightedTerms`, as a conversation's state holds them

_TRIAL_RUNNERS_UP = 20

_BAR = 1.2  # the score that earns a line at the start of a turn
_RISE = 0.25  # for each 1,000 characters that the turn has been told
_WHOLE = 0.5  # above the bar
_ASKED, _ERROR, _SYMPTOM = 0.7, 1.4, 4.0  # against 1 for the written code
_BEST_FOR_AN_ERROR = 2
_SHORT_DETAILS = 160  # characters, which cost less to tell than to ask for


class Task:
    """What the conversation works on. It holds only terms that the memory has too."""

    def __init__(self) -> None:
        self.asked: Terms = ({}, 0)
        self.written: Terms = ({}, 0)


class Told:
    """What the model has been given since it last lost its history."""

    def __init__(self) -> None:
        self.start: list[str] = []  # frozen, in the parts that the host needs
        self.start_ids: list[str] = []  # the entries in it
        self.has_lost_start = False
        self.shown: list[int] = []  # checksums of notes, and of entries that were told whole
        self.lessons: dict[str, str] = {}  # the id of each lesson that was told, by its checksum
        self.visited: list[str] = []  # other repositories
        self.turn_chars = 0
        self.turn_files: list[int] = []  # checksums of the paths that this turn has touched

    def start_line(self, card: Card) -> str:
        """Return the start text's line for the entry, unless the entry has changed since."""
        if card.id not in self.start_ids:
            return ""
        said = headline(card).partition("] ")[2].rstrip("\n")
        for line in "".join(self.start).split("\n"):
            rest = line.partition("] ")[2]
            if rest == said or rest.startswith(f"{said} ["):
                return line
        return ""

    def begin_turn(self) -> None:
        self.turn_chars, self.turn_files = 0, []


class ToolCall(NamedTuple):
    paths: Sequence[str] = ()  # from the repository's root
    code: str = ""  # what it searches for, runs or edits
    written: str | None = None  # None unless it is an edit
    output: str = ""  # without what it merely displays
    has_failed: bool = False
    is_search: bool = False


class Telling(NamedTuple):
    """A text for the model, with all that there is to record about it."""

    text: str = ""
    ids: Sequence[str] = ()  # of the entries in it
    audits: Sequence[Audit] = ()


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


class Selector:
    """Chooses the entries for one event. `task` and `told` keep what it learned and gave."""

    def __init__(self, snapshots: Sequence[Snapshot], task: Task, told: Told, room: int) -> None:
        self._project, self._task, self._told = snapshots[0], task, told
        self._scorer = Scorer(snapshots)
        self._corpus = self._scorer.corpus
        self._room = room

    def at_prompt(self, prompt: str) -> Telling:
        from git_pmem.words.ranking import WeightedTerms, followed_by

        if not self._corpus:
            return Telling()
        task, ranking = self._task, self._scorer.rank_prompt(prompt)
        if ranking.scores:  # "go on" leaves the task as it is
            asked = followed_by(WeightedTerms(*task.asked), ranking.known_terms)
            written = followed_by(WeightedTerms(*task.written), WeightedTerms())
            task.asked = dict(sorted(asked.weights.items())), asked.unknown
            task.written = dict(sorted(written.weights.items())), written.unknown
        best = _relevant(self._scorer, ranking, prompt, (), self._project.config[RECALL_ENTRIES])
        choices: list[Choice] = []
        for position in best:
            choices.append(self._by_score(position) if choices else Choice(position))
        given = self._give(choices)
        return Telling(given.text, given.ids, [audit(self._project, self._scorer, given)])

    def after_tool(self, call: ToolCall) -> Telling:
        if not self._corpus:
            return Telling()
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
        choices = self._for_errors(symptoms, about_errors - symptoms)
        others = _best_lessons(scorer, rules)
        others += self._above_bar(rivals)
        others += _best_lessons(scorer, subjects)
        for position in others:
            choices.append(self._by_score(position))

        given = self._give(choices, self._reminders(files) if is_edit else ())
        if not given.text:  # no audit, or each file that an agent reads would leave a line
            return Telling(self._left_out(rules, new_paths))
        text = given.text + self._left_out(rules, new_paths)
        return Telling(text, given.ids, [audit(self._project, scorer, given)])

    def _first_touched(self, paths: Sequence[str]) -> list[str]:
        """Return the paths that this turn has not touched before.

        A call on many files reads none of them closely, so each still has its first read.
        """
        root, new = self._project.layer.git.directory, []
        manner = "among many" if len(paths) > FEW else "alone"
        for path in paths:
            mark, read_alone = checksum(f"{root}/{path} {manner}"), checksum(f"{root}/{path} alone")
            if mark not in self._told.turn_files and read_alone not in self._told.turn_files:
                self._told.turn_files.append(mark)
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

    def _above_bar(self, among: Iterable[Position]) -> list[Position]:
        """Return the best of the entries that score high enough.

        Those already told are included, so that repeating an event never brings the next best.
        """
        scores, bar = self._scorer.scores, self._bar
        above = [position for position in among if scores[position] >= bar]
        return _best_lessons(self._scorer, above, self._project.config[RECALL_ENTRIES])

    def _for_errors(self, symptoms: set[Position], others: set[Position]) -> list[Choice]:
        """Choose the entries for an error. Those that state it as a symptom are told whole.

        So is the best of the others, except late in a turn.
        """
        choices = [Choice(at) for at in _best_lessons(self._scorer, symptoms, _BEST_FOR_AN_ERROR)]
        places_left = _BEST_FOR_AN_ERROR - len(choices)
        for rank, position in enumerate(_best_lessons(self._scorer, others, places_left)):
            is_whole = rank == 0 and self._scorer.scores[position] >= self._bar
            choices.append(Choice(position, is_whole or self._is_short(position)))
        return choices

    def _by_score(self, position: Position) -> Choice:
        is_best_match = self._scorer.scores[position] >= self._bar + _WHOLE
        return Choice(position, is_best_match or self._is_short(position))

    def _is_short(self, position: Position) -> bool:
        return self._corpus.detail_chars(position) <= _SHORT_DETAILS

    def _reminders(self, files: Ties) -> list[Choice]:
        """Choose a line for each constraint of the start text that governs the edited files."""
        rules = self._corpus.constraints([at for at, tie in files.items() if tie.is_link])
        choices = []
        for position in _best_lessons(self._scorer, filter(self._start_line, rules)):
            choices.append(Choice(position, is_whole=False, is_reminder=True))
        return choices

    def _start_line(self, position: Position) -> str:
        return self._told.start_line(self._corpus.card(position))

    def _echoes(self, choices: list[Choice]) -> set[Choice]:
        """Return the choices that would add no detail and no stale mark to the start text."""
        repeated: dict[Choice, Found] = {}
        for choice in choices:
            found = self._start_line(choice.position) and self._scorer.found(choice.position)
            if found and not (choice.is_whole and has_more_to_say(found.entry)):
                repeated[choice] = found
        echoes = set()
        for choice, item in zip(repeated, checked(list(repeated.values())), strict=True):
            if not item.doubts or "[stale: " in self._start_line(choice.position):
                echoes.add(choice)
        return echoes

    def _give(self, choices: list[Choice], reminders: Sequence[Choice] = ()) -> RecallResult:
        """Render the choices that are new to the conversation, and note them as told."""
        new: dict[str, Choice] = {}
        choices = list(filter(self._is_new, choices))
        echoes = self._echoes(choices)
        for choice in [*choices, *filter(self._is_new, reminders)]:
            if choice not in echoes:
                new.setdefault(self._lesson(choice.position), choice)
        room = min(self._room, self._project.config[RECALL_CHARS])
        given = render(self._scorer, list(new.values()), room)
        for position, is_whole, _ in given.choices:
            self._told.lessons[self._lesson(position)] = self._corpus.card(position).id
            if is_whole:
                self._told.shown.append(self._corpus.checksum(position))
        self._told.turn_chars += len(given.text)
        return given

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
        return text_digest(self._corpus.card(position).lesson)

    def _left_out(self, rules: set[Position], paths: Sequence[str]) -> str:
        rules = {position for position in rules if not self._start_line(position)}
        untold = sum(self._is_new(Choice(position, is_whole=False)) for position in rules)
        if not untold:
            return ""
        read = command("read", kind="constraint", status="active", path=paths)
        return escape(f"(Left out: {count(untold, 'more constraint')}. Run `{read}`.)") + "\n"


def recall(
    snapshots: Sequence[Snapshot],
    prompt: str,
    paths: Sequence[str] = (),
    *,
    is_audited: bool = True,
) -> RecallResult:
    """The answer to a person's question. `snapshots` starts with the project's."""
    scorer, config = Scorer(snapshots), snapshots[0].config
    best = _relevant(scorer, scorer.rank_prompt(prompt), prompt, paths, config[RECALL_ENTRIES])
    given = render(scorer, [Choice(position) for position in best], config[RECALL_CHARS])
    if is_audited and scorer.corpus and (prompt or given.text):
        audit(snapshots[0], scorer, given).record()
    return given


def try_recall(workspace: Workspace, prompt: str, path: str) -> Trial:
    """What a prompt would bring, and what it would just miss. Nothing is recorded."""
    from git_pmem.recall.attached import attached_paths  # few hooks need it

    snapshots, paths = every_layer(workspace), [workspace.path_from_root(path)] if path else []
    paths += attached_paths(workspace, prompt)
    scorer, config = Scorer(snapshots), snapshots[0].config
    at_most = config[RECALL_ENTRIES]
    best = _relevant(scorer, scorer.rank_prompt(prompt), prompt, paths, at_most + _TRIAL_RUNNERS_UP)
    choices = [Choice(position) for position in best[:at_most]]
    text, hits, _ = render(scorer, choices, config[RECALL_CHARS])
    runners_up = []
    for position in best[len(hits) :]:
        hit = scorer.hit(position)
        if hit:
            runners_up.append(_candidate(hit))
    given = [_candidate(hit) for hit in hits]
    return Trial(text, given, runners_up, len(scorer.relevant) - len(hits))


def answer_to(snapshots: Sequence[Snapshot], error: str) -> str:
    """The id of the best entry that states this error, as its symptom or its conclusion."""
    from git_pmem.words.symptoms import states

    scorer = Scorer(snapshots)
    if not scorer.corpus:
        return ""
    call = ToolCall(output=error, has_failed=True)
    symptoms, others = _score_output(scorer, call, error_lines(error, has_failed=True))
    stating = {at for at in others if states(scorer.corpus.card(at).conclusion, error)}
    best = _best_lessons(scorer, symptoms or stating, 1)
    return scorer.corpus.card(best[0]).id if best else ""


def _candidate(hit: Hit[Found]) -> Candidate:
    return Candidate(
        hit.found.entry, hit.found.layer.name, hit.score, hit.reasons, hit.doubts or ()
    )


def _relevant(
    scorer: Scorer, ranking: "Ranking", prompt: str, paths: Sequence[str], at_most: int
) -> list[Position]:
    """Score the entries for a question. Return the best that are tied to it or on its topic."""
    from git_pmem.words.ranking import MAX_QUERY_CHARS
    from git_pmem.words.topic import on_topic

    prompt = prompt[:MAX_QUERY_CHARS]
    files, symbols = scorer.file_ties(paths), symbol_ties(scorer.corpus, prompt)
    scorer.add_words(ranking)
    scorer.add_ties(files)
    scorer.add_ties(symbols)
    return _best_lessons(scorer, {*files, *symbols, *on_topic(ranking, prompt)}, at_most)


def _best_lessons(
    scorer: Scorer, among: Iterable[Position], at_most: int | None = None
) -> list[Position]:
    """Return the positions by score, the best first. Of a lesson's copies, only the best comes."""
    if at_most == 0:
        return []
    scores = {position: scorer.scores[position] for position in among}
    scorer.relevant.update(scores)
    best: dict[str, Position] = {}
    for position in scorer.corpus.best_first(scores):
        best.setdefault(scorer.corpus.card(position).lesson, position)
        if len(best) == at_most:
            break
    return list(best.values())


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
    # A failed test's report shares its words with any entry about tests.
    for ranking in map(scorer.rank, errors_beside_tests(call.output, has_failed=call.has_failed)):
        for position, score in error_scores(ranking, traps).items():
            if score > scores.get(position, 0):
                scores[position], rankings[position] = score, ranking
    scorer.add(Signal(scores, lambda at: word_reason(rankings[at].terms_at(at), "error"), _ERROR))
    return symptoms, {at for at, score in scores.items() if _ERROR * score >= _BAR}


def _subjects(ties: Ties) -> set[Position]:
    return {position for position, tie in ties.items() if tie.is_subject}
