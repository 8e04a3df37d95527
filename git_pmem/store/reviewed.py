"""What this user has seen in the review queue, as checksums, and the steps that led there."""

import json
import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from git_pmem.errors import warn
from git_pmem.store import disk
from git_pmem.store.places import make_private_directory, repository_state

_MARKS, _STEPS, _START = "reviewed.json", "review-steps.json", "review-start.json"
_KEPT_STEPS = 200


class ReviewStep(NamedTuple):
    """One decision, kept so that it can be undone."""

    description: str
    time: int  # in nanoseconds; with a write, that of the write's record
    marks: list[int]  # those that it added
    is_write: bool
    confirmed: str = ""  # the id of the entry whose confirmation it counted


class Start(NamedTuple):
    """Where reviews began.

    Commits count if they are from this day on, or were not behind this tip.
    """

    day: str
    tip: str | None


def load_reviewed(root: str) -> set[int] | None:
    """Load the marks of what has been reviewed. None before the first review."""
    try:
        return set(_load(root, _MARKS))
    except TypeError:
        return None


def add_reviewed(root: str, marks: Iterable[int]) -> None:
    _save(root, _MARKS, [*(load_reviewed(root) or set()).union(marks)])


def load_steps(root: str) -> list[ReviewStep]:
    """Load the review's decisions, the oldest first."""
    try:
        return [ReviewStep(*row) for row in _load(root, _STEPS)]
    except TypeError:
        return []


def add_step(root: str, step: ReviewStep) -> None:
    added = sorted(set(step.marks) - (load_reviewed(root) or set()))
    if added:
        _save(root, _STEPS, [*load_steps(root), step._replace(marks=added)][-_KEPT_STEPS:])
        add_reviewed(root, added)


def withdraw_step(root: str, time: int) -> list[ReviewStep]:
    """Undo the decision made at that time, so that its items wait again, and return it."""
    steps = load_steps(root)
    marks = {mark for step in steps if step.time == time for mark in step.marks}
    if marks:
        _save(root, _MARKS, [*(load_reviewed(root) or set()) - marks])
        _save(root, _STEPS, [step for step in steps if step.time != time])
    return [step for step in steps if step.time == time]


def load_start(root: str) -> Start | None:
    try:
        return Start(*_load(root, _START))
    except TypeError:
        return None


def save_start(root: str, start: Start) -> None:
    _save(root, _START, start)


def _load(root: str, name: str) -> Any:
    try:
        with open(os.path.join(repository_state(root), name), "rb") as file:
            return json.load(file)
    except (OSError, ValueError):
        return None


def _save(root: str, name: str, value: object) -> None:
    path = os.path.join(repository_state(root), name)
    try:
        make_private_directory(repository_state(root))
        disk.replace(path, json.dumps(value))
    except OSError as error:
        warn(f"what you have reviewed cannot be noted: {error.strerror}", f"check {path}")
