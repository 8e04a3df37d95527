"""What this user has seen in the review queue, as checksums, and the steps that led there."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from git_pmem.errors import warn
from git_pmem.store import state

_MARKS, _STEPS, _START = "reviewed", "review-steps", "review-start"
_KEPT_STEPS = 200


class ReviewStep(NamedTuple):
    """One decision, kept so that it can be undone."""

    description: str
    time: int  # in nanoseconds; with a write, that of the write's record
    marks: list[int]  # those that it added
    is_write: bool


class Start(NamedTuple):
    """Where reviews began.

    Commits count if they are from this day on, or were not behind this tip.
    """

    day: str
    tip: str | None


def load_start(root: str) -> Start | None:
    start = state.load(root, _START)
    return Start(*start) if start else None


def save_start(root: str, start: Start) -> None:
    _update(root, _START, lambda _: start)


def load_reviewed(root: str) -> set[int] | None:
    """Load the marks of what has been reviewed. None before the first review."""
    marks = state.load(root, _MARKS)
    return None if marks is None else set(marks)


def add_reviewed(root: str, marks: Iterable[int]) -> None:
    added = set(marks)
    _update(root, _MARKS, lambda earlier: list(added.union(earlier)))


def load_steps(root: str) -> list[ReviewStep]:
    """Load the review's decisions, the oldest first."""
    return [_step(row) for row in state.load(root, _STEPS) or []]


def add_step(root: str, step: ReviewStep) -> None:
    added = sorted(set(step.marks) - (load_reviewed(root) or set()))
    if added:
        _update(root, _STEPS, lambda steps: [*steps, step._replace(marks=added)][-_KEPT_STEPS:])
        add_reviewed(root, added)


def withdraw_step(root: str, time: int) -> None:
    """Undo the decision made at that time, so that its items wait again."""
    withdrawn = [step for step in load_steps(root) if step.time == time]
    marks: set[int] = set()
    for step in withdrawn:
        marks.update(step.marks)
    if marks:
        _update(root, _MARKS, lambda earlier: list(set(earlier) - marks))
        _update(root, _STEPS, lambda rows: [row for row in rows if _step(row).time != time])


def _step(row: list[Any]) -> ReviewStep:
    return ReviewStep(*row[: len(ReviewStep._fields)])  # 0.3 stored one more


def _update(root: str, name: str, change: Callable[[list[Any]], object]) -> None:
    error = state.update(root, name, lambda earlier: change(earlier or []))
    if error:
        warn(f"what you have reviewed cannot be noted: {error.strerror}", f"check {error.filename}")
