import re
from collections.abc import Callable
from typing import NamedTuple

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from git_pmem.memory.draft import Draft
from git_pmem.operations.editing.correct import correct
from git_pmem.operations.review.queue import NEW, REASONS, Item, survey, waiting
from git_pmem.store.state.reviewed import add_reviewed
from git_pmem.web.context import (
    announce,
    back,
    background,
    begin,
    field,
    layer,
    snapshot,
    snapshots,
    span,
    workspace,
)
from git_pmem.web.previews import carefully, report_write

views = Blueprint("review", __name__)
_SURVEY_SERVES_SECONDS = 600


class Queue(NamedTuple):
    items: list[Item]
    age: float | None  # of the survey, in seconds; None while there is none

    def of(self, reason: str) -> list[Item]:
        return [item for item in self.items if reason in ("", item.reason)]


def begin_queue() -> Callable[[], Queue]:
    """Where surveys take long, a recent one stands in for it."""
    fresh = begin(survey)

    def queue() -> Queue:
        standing = waiting(workspace().root, snapshots())
        last, stand_in = background().slow_survey, Queue([], None)
        if last and last.age < _SURVEY_SERVES_SECONDS:
            stand_in = Queue(standing(last.future.result()), last.age)
        surveyed = fresh()
        return stand_in if surveyed is None else Queue(standing(surveyed), 0)

    return queue


@views.get("/review")
def show() -> str:
    queue, shown = begin_queue()(), span(10)
    items = queue.of(field("show"))
    rows = [
        (
            item,
            [copy.entry for i in item.ids for copy in snapshot(item.layer).catalogue.copies(i)[:1]],
        )
        for item in items[shown.start : shown.stop]
    ]
    return render_template(
        "review.html",
        queue=queue,
        rows=[(item, entries) for item, entries in rows if len(entries) == len(item.ids)],
        total=len(items),
        span=shown,
        reasons=REASONS,
        has_renames=any(c.moved_to for i in items if i.outdated for c in i.outdated.causes),
        new_marks=" ".join(str(item.mark) for item in queue.of(NEW)),
    )


@views.post("/review")
def decide() -> ResponseReturnValue:
    if field("marks"):
        add_reviewed(workspace().root, map(int, re.findall(r"\d{1,10}", field("marks"))))
        announce("Marked as seen.")
    else:
        edit = Draft(
            field("id"),
            remove_details=tuple(request.form.getlist("drop")),
            add_details=tuple(request.form.getlist("add")),
            if_hash=field("hash"),
        )
        arguments = field("id"), field("verdict"), field("reason"), field("by") or None, edit
        report = carefully(lambda apply: correct(layer(), *arguments, apply=apply))
        report_write(report, "Confirmed" if field("verdict") == "confirmed" else "Retired")
    return redirect(back(), 303)
