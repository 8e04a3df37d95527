"""What a change would do, shown before it is made."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from git_pmem.errors import StaleWriteError
from git_pmem.memory.entry import blob_id
from git_pmem.operations.editing.remarks import WARNING, Remark, coarsened_text
from git_pmem.operations.editing.write import WriteReport
from git_pmem.operations.review.decisions import settle
from git_pmem.store.gate.change import Outcome
from git_pmem.web.context import announce, field, workspace

_Result = TypeVar("_Result", Outcome, WriteReport)


class Preview(NamedTuple):
    outcomes: Sequence[Outcome]
    notes: Sequence[str] = ()  # what the files do not show

    @property
    def files(self) -> list[tuple[str, str | None, str | None]]:
        """Return each changed file as it is and as it would be."""
        return [
            (outcome.after.layer.display(name), outcome.before.texts[name], text)
            for outcome in self.outcomes
            for name, text in outcome.texts.items()
        ]

    @property
    def fingerprint(self) -> str:
        return blob_id(repr([*self.files, *self.notes]).encode())

    @property
    def was_seen(self) -> bool:
        return field("seen") == self.fingerprint


class UnconfirmedError(StaleWriteError):
    """A save would take away more than was asked for, and that has not been shown yet."""

    def __init__(self, message: str, preview: Preview) -> None:
        super().__init__(message, "Nothing was saved. Look at the changes below, and then decide.")
        self.preview = preview


def with_confirmation(save: Callable[[bool], _Result]) -> _Result:
    """Run a save, asking first if it would take away more than was asked for.

    `save` takes whether to apply.
    """
    result = save(False)
    outcome = result.outcome if isinstance(result, WriteReport) else result
    preview = Preview([outcome])
    if outcome.coarsened and not preview.was_seen:
        lost = coarsened_text(outcome.coarsened)
        raise UnconfirmedError(f"To make room, older entries would lose details: {lost}", preview)
    if outcome.removes() and not preview.was_seen:
        raise UnconfirmedError(f"This would delete {', '.join(outcome.texts)}", preview)
    return save(True)


def report_write(report: WriteReport, verb: str = "", *, confirms: bool = False) -> None:
    found, action, _ = report.written[0]  # after a merge, the replacement follows
    skipped = [Remark(WARNING, f"{f.place}: {f.message}") for f in report.outcome.after.skipped()]
    announce(f"{verb or action.capitalize()}: '{found.entry.id}'.", [*report.remarks(), *skipped])
    settle(workspace().root, report, marks_in("settles"), confirms=confirms)


def marks_in(name: str) -> list[int]:
    """The review queue's marks in a field of the form."""
    return [int(mark) for mark in re.findall(r"\d{1,10}", field(name))]
