"""The failures that a user can act on, and what they should hear of even when nothing fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class PmemError(Exception):
    """What failed, and what to do next."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


class UsageError(PmemError):
    """The request is malformed, whatever the memory holds."""


class StaleWriteError(PmemError):
    """What the writer read has changed since."""


class UnknownIdError(PmemError):
    """One layer lacks the id, which another may have."""

    def __init__(self, entry_id: str, hint: str) -> None:
        super().__init__(f"no entry has the id '{entry_id}'", hint)
        self.entry_id = entry_id


class UnreadableFileError(PmemError):
    """A whole file cannot be read. `rule` is the check rule that reports it."""

    def __init__(self, rule: str, message: str, hint: str) -> None:
        super().__init__(message, hint)
        self.rule = rule


def missing_extra(name: str) -> PmemError:
    return PmemError(
        f"the optional part '{name}' is not installed",
        f"in git-pmem's checkout, run `pip install '.[{name}]'` or `pipx install -f '.[all]'`",
    )


_heard: ContextVar[list[PmemError]] = ContextVar("heard")


def warn(message: str, hint: str = "") -> None:
    """Record a warning, which the user sees whether or not the operation succeeds."""
    _heard.get([]).append(PmemError(message, hint))


@contextmanager
def collected_warnings() -> Iterator[list[PmemError]]:
    token = _heard.set(warnings := list[PmemError]())
    try:
        yield warnings
    finally:
        _heard.reset(token)
