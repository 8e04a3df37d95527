"""What this repository's conversations hold: the user's later turns, and the errors that recur."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from git_pmem.agents.event import AFTER_TOOL, Event
from git_pmem.agents.reminder import PREFIX
from git_pmem.entry.text import checksum
from git_pmem.learn import claude, codex
from git_pmem.learn.transcripts import Reply, Repository, Run, Step, Turn
from git_pmem.store.workspace import Workspace
from git_pmem.words.output import preventable_errors
from git_pmem.words.symptoms import as_symptom, is_recognisable

_HOSTS = (claude, codex)
_CONVERSATIONS = 2  # within one, an error belongs to the work in hand
_KEPT_CHARS = 8000  # far more than is shown, so that a credential at the cut is still whole
_GLANCED_AT = 200  # transcripts of each host
_FIRST_STEPS, _MANY = 100, 20  # a longer conversation, or so many, are worth a look


@dataclass
class Said:
    text: str  # not yet masked
    first_time: str
    last_time: str
    times: int = 0


class Past:
    def __init__(self) -> None:
        self.conversations = 0
        self.turns: dict[str, Said] = {}
        self._errors = Counter[str]()
        self._seen: set[tuple[str, int]] = set()
        self._symptom = lru_cache(10_000)(as_symptom)

    def recurring_errors(self) -> dict[str, int]:
        """Each masked error, with the number of conversations that had it."""
        recurring = {}
        for symptom, conversations in self._errors.items():
            if conversations >= _CONVERSATIONS and is_recognisable(symptom):
                recurring[symptom] = conversations
        return recurring

    def read(self, steps: Iterable[Step]) -> None:
        symptoms, is_later = set[str](), False
        for step in steps:
            if isinstance(step, Reply):
                is_later = True
            elif isinstance(step, Run):
                errors = _errors_of(step)
                if errors and self._is_new(step.id, step.output):
                    symptoms.update(map(self._symptom, errors))
            elif step.text.strip() and not step.text.lstrip().startswith(PREFIX):
                if is_later and self._is_new(step.id, step.text):  # the first one sets the task
                    self._add(step)
                is_later = True
        self._errors.update(symptoms)
        self.conversations += is_later

    def _is_new(self, name: str, text: str) -> bool:
        """A fork of a conversation begins with a copy of it."""
        key = (name, checksum(text))
        if name and key in self._seen:
            return False
        self._seen.add(key)
        return True

    def _add(self, turn: Turn) -> None:
        text = turn.text.strip()[:_KEPT_CHARS]
        wording = " ".join(text.casefold().split()).rstrip(".!。！")
        said = self.turns.setdefault(wording, Said(text, turn.time, turn.time))
        said.first_time = min(said.first_time, turn.time)
        said.last_time = max(said.last_time, turn.time)
        said.times += 1


def read_past(workspace: Workspace, *, with_errors: bool) -> Past:
    """Finding the errors takes most of the time."""
    past, repository = Past(), Repository(workspace)
    for host in _HOSTS:
        for file in host.files(repository):
            steps = host.steps(file, repository)
            past.read(step for step in steps if with_errors or not isinstance(step, Run))
    return past


def has_past(workspace: Workspace) -> bool:
    """A quick guess, from the first steps of a few conversations."""
    past, repository = Past(), Repository(workspace)
    for host in _HOSTS:
        for file in list(host.files(repository))[-_GLANCED_AT:]:
            steps = host.steps(file, repository)
            past.read(islice(steps, _FIRST_STEPS))
            is_long = next(steps, None) is not None or past.conversations >= _MANY
            if is_long or past.turns or past.recurring_errors():
                return True
    return False


def _errors_of(run: Run) -> list[str]:
    """As the hook would have found them."""
    response = {"output": run.output, "is_error": run.has_failed}
    event = Event({"tool_input": {"command": run.command}, "tool_response": response}, AFTER_TOOL)
    if event.uses_memory:
        return []
    return list(preventable_errors(event.own_output, has_failed=run.has_failed).values())
