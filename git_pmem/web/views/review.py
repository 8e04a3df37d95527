from collections.abc import Callable
from typing import NamedTuple

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from git_pmem.edit.correct import Merge, correct
from git_pmem.edit.write import WriteReport
from git_pmem.entry.draft import Draft
from git_pmem.entry.entry import Entry
from git_pmem.review.decisions import loses_last_path, mark_as_seen, pin
from git_pmem.review.queue import NEW, REASONS, STALE, Case, survey, waiting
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
from git_pmem.web.previews import Preview, marks_in, report_write, with_confirmation

views = Blueprint("review", __name__)
_SURVEY_SERVES_SECONDS = 600
# What the notice says after each button.
_WRITTEN = {"confirm": "Confirmed", "retire": "Retired", "merge": "Merged", "pin": "Pinned"}
_MARKED = {
    "confirm both": "Confirmed both.",
    "mark all as seen": "Marked all as seen.",
    "mark as seen": "Marked as seen.",
    "accept": "Accepted.",
    "keep": "Kept.",
    "dismiss": "Dismissed.",
}


class Queue(NamedTuple):
    cases: list[Case]
    age: float | None  # of the survey, in seconds; None while there is none

    def of(self, reason: str) -> list[Case]:
        return [case for case in self.cases if not reason or case.of(reason)]


def begin_queue() -> Callable[[], Queue]:
    """Build the review queue. Reuse the last scan if scanning is slow."""
    fresh = begin(survey)

    def queue() -> Queue:
        standing = waiting(workspace().root, snapshots())
        last, stand_in = background().slow_survey, Queue([], None)
        if last and last.age < _SURVEY_SERVES_SECONDS:
            stand_in = Queue(standing(last.future.result()), last.age)
        surveyed = fresh()
        if surveyed is None:
            return stand_in
        return Queue(standing(surveyed), 0)

    return queue


@views.get("/review")
def show() -> str:
    queue, shown = begin_queue()(), span(10)
    cases = queue.of(field("show"))
    has_renames, new_marks = False, set[int]()
    for case in cases:
        for item in case.of(STALE):
            if item.outdated and any(cause.moved_to for cause in item.outdated.causes):
                has_renames = True
    for case in queue.cases:
        new_marks.update(item.mark for item in case.of(NEW))
    return render_template(
        "review.html",
        queue=queue,
        rows=[_row(case) for case in cases[shown.start : shown.stop]],
        total=len(cases),
        span=shown,
        reasons=REASONS,
        has_renames=has_renames,
        new_marks=sorted(new_marks),
    )


def _row(case: Case) -> tuple[Case, list[Entry], list[str]]:
    """With its entries, and in a pair what retiring each would lose."""
    now = snapshot(case.layer)
    entries = []
    for entry_id in case.ids:
        copies = now.catalogue.copies(entry_id)
        if copies:
            entries.append(copies[0].entry)
    if len(entries) < 2:
        return case, entries, []
    one, other = entries
    return case, entries, [Merge(now, one, other.id).lacking(), Merge(now, other, one.id).lacking()]


@views.post("/review")
def decide() -> ResponseReturnValue:
    if field("marks"):
        action = field("button") if field("button") in _MARKED else "mark as seen"
        mark_as_seen(layer(), workspace().root, action, field("ids").split(), marks_in("marks"))
        announce(_MARKED[action])
        return redirect(back(), 303)
    action = "confirm" if field("verdict") == "confirmed" else "retire"
    if field("button") in ("merge", "pin"):
        action = field("button")
    planned = _write(action, apply=False)
    if action == "merge":
        notes = [f"{each.severity.capitalize()}: {each.text}." for each in planned.remarks()]
        preview = Preview([planned.outcome], notes)
        if not preview.was_seen:
            subject = f"{field('id')} into {field('by')}"
            return render_template("confirm.html", title="Merge", subject=subject, preview=preview)
        report = _write(action, apply=True)
    elif loses_last_path(planned):
        note = "The entry would have no path left, and so would no longer come with any file."
        preview = Preview([planned.outcome], [note])
        if not preview.was_seen:
            shown = {"title": "Confirm", "subject": f"{field('id')} without a path"}
            return render_template("confirm.html", **shown, preview=preview, needs_click=True)
        report = _write(action, apply=True)
    else:
        report = with_confirmation(lambda apply: _write(action, apply=apply))
    report_write(report, _WRITTEN[action])
    return redirect(back(), 303)


def _write(action: str, *, apply: bool) -> WriteReport:
    if action == "pin":
        return pin(layer(), field("id"), apply=apply)
    edit = Draft(
        field("id"),
        remove_details=tuple(request.form.getlist("drop")),
        add_details=tuple(request.form.getlist("add")),
        if_hash=field("hash"),
    )
    arguments = field("id"), field("verdict"), field("reason"), field("by") or None, edit
    return correct(layer(), *arguments, merge=action == "merge", action=action, apply=apply)
