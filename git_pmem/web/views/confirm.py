"""Changes that are previewed first. A GET shows one, and a POST makes the one that was shown."""

from collections.abc import Callable
from typing import NamedTuple

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from git_pmem.edit import tidy
from git_pmem.edit.correct import follow_moves
from git_pmem.edit.pages import remove_page
from git_pmem.edit.remarks import side_effects
from git_pmem.edit.tidy import promote, promote_private
from git_pmem.edit.write import write
from git_pmem.entry.collection import Selection
from git_pmem.entry.draft import Draft
from git_pmem.entry.layout import DEFAULT_FILES, LIBRARY, SOUL
from git_pmem.entry.pages import page_name
from git_pmem.errors import StaleWriteError, collected_warnings
from git_pmem.history.restore import (
    last_written,
    restore,
    source_for,
    source_in,
    source_with,
    take_back,
)
from git_pmem.history.versions import Subject
from git_pmem.review.decisions import last_marking, settle_restored, undo_marking
from git_pmem.review.queue import survey
from git_pmem.store import journal
from git_pmem.store.gate import Outcome
from git_pmem.store.layers import GLOBAL, PROJECT
from git_pmem.store.reviewed import ReviewStep
from git_pmem.web.context import (
    announce,
    back,
    begin,
    field,
    layer,
    snapshot,
    warning_text,
    workspace,
)
from git_pmem.web.previews import Preview, marks_in

views = Blueprint("confirm", __name__)


class Action(NamedTuple):
    verb: str
    subject: str
    done: str
    run: Callable[[bool], list[Outcome]]  # takes whether to apply
    then: str
    notes: tuple[str, ...] = ()  # for the preview


def _forget() -> Action:
    line = request.values.get("line", type=int)
    selection = Selection((field("id"),), file=field("file") or None, line=line)
    return Action(
        "Forget",
        field("id"),
        f"Forgotten: {field('id')}. You can bring it back under Removed.",
        lambda apply: [tidy.forget(layer(), selection, apply=apply)[1]],
        url_for("entries.index", layer=layer().name),
    )


def _remove() -> Action:
    return Action(
        "Remove",
        field("id"),
        f"Removed the page {field('id')}. You can bring it back under Removed.",
        lambda apply: [remove_page(layer(), field("id"), apply=apply)[1]],
        url_for("pages.index"),
    )


def _restore() -> Action | None:
    name = field("file") or field("id")
    if field("version"):
        subject = Subject(name, not field("file"))
        source = begin(source_with, layer().name, subject, field("version"), is_needed=True)()
    elif field("rev"):
        source = begin(source_in, field("rev"), name, True, is_needed=True)()
    else:
        source = begin(source_for, layer().name, name, is_needed=True)()
    if source is None:
        return None
    name, is_entry = source.version.subject
    if field("settles"):  # it was asked for in the review queue
        afterwards = back()
    elif is_entry:
        afterwards = _entry(layer().name)
    elif name == SOUL:
        afterwards = url_for("pages.index")
    else:
        afterwards = url_for("pages.show", name=page_name(name), layer=layer().name)

    def run(apply: bool) -> list[Outcome]:
        outcome = restore(layer(), source, apply=apply)
        if apply:
            settle_restored(workspace(), source.version.subject, outcome, marks_in("settles"))
        return [outcome]

    return Action("Restore", name, f"Restored: '{name}'.", run, afterwards)


def _promote() -> Action:
    is_move = layer().is_private
    operation, to = (promote_private, PROJECT.name) if is_move else (promote, GLOBAL.name)

    def run(apply: bool) -> list[Outcome]:
        promotion = operation(workspace(), field("id"), apply=apply)
        return list(filter(None, [promotion.outcome, promotion.removal]))

    replaced = operation(workspace(), field("id"), apply=False).replaced
    instead = f", replacing “{replaced.conclusion}”" if replaced else ""
    done = f"{'Moved' if is_move else 'Copied'} to the {to} layer: '{field('id')}'{instead}."
    return Action("Promote", f"{field('id')} to the {to} layer{instead}", done, run, _entry(to))


def _move(verb: str, where: str, file_for: Callable[[str], str]) -> Action:
    draft = Draft(field("id"), file=file_for(snapshot().catalogue.require(field("id")).entry.kind))
    return Action(
        verb,
        f"{draft.id} to the {where}",
        f"Now in the {where}: '{draft.id}'.",
        lambda apply: [write(layer(), [draft], apply=apply).outcome],
        _entry(layer().name),
    )


def _compact() -> Action:
    return Action(
        "Compact",
        f"the {layer().name} layer",
        "Compacted.",
        lambda apply: [tidy.compact(layer(), apply=apply)],
        url_for("overview.show", layer=layer().name),
    )


def _follow() -> Action | None:
    items = begin(survey, is_needed=True)()
    if items is None:
        return None
    ids_by_layer: dict[str, list[str]] = {}
    for item in items:
        if item.outdated and any(cause.moved_to for cause in item.outdated.causes):
            ids_by_layer.setdefault(item.layer, []).append(item.outdated.id)

    def run(apply: bool) -> list[Outcome]:
        asked = journal.Action("follow", words="renames")
        outcomes = []
        for name, ids in (ids_by_layer or {PROJECT.name: []}).items():
            followed = workspace().layer(name)
            outcomes.append(follow_moves(followed, ids, action=asked, apply=apply))
        return outcomes

    return Action("Follow renames", "", "Paths updated.", run, back())


def _undo_marking(step: ReviewStep) -> Action:
    def run(apply: bool) -> list[Outcome]:
        if apply:
            undo_marking(workspace(), step)
        return []

    what = f"“{step.description}”"
    note = f"What {what} took out of the review queue would wait there again."
    return Action("Undo", what, f"Undone: {what}.", run, back(afresh=True), (note,))


def _undo() -> Action:
    if not field("layer") and (step := last_marking(workspace())):
        return _undo_marking(step)
    layers = last_written(workspace(), layer().name if field("layer") else None)
    what = take_back(layers, apply=False)[0]
    where = f"in the {' and '.join(each.name for each in layers)} layer{'s' * (len(layers) > 1)}"
    return Action(
        "Undo",
        f"“{what}” {where}",
        f"Undone: “{what}” {where}.",
        lambda apply: take_back(layers, apply=apply)[1],
        back(afresh=True),
    )


def _entry(layer_name: str) -> str:
    return url_for("entry.show", id=field("id"), layer=layer_name)


# Each gives None while what it needs is still being looked up.
_ACTIONS: dict[str, Callable[[], Action | None]] = {
    "forget": _forget,
    "remove": _remove,
    "restore": _restore,
    "promote": _promote,
    "pin": lambda: _move("Pin", "core", DEFAULT_FILES.__getitem__),
    "unpin": lambda: _move("Move", "library", lambda _: LIBRARY),
    "compact": _compact,
    "follow": _follow,
    "undo": _undo,
}


@views.route("/do/<name>", methods=["GET", "POST"])
def change(name: str) -> ResponseReturnValue:
    if name not in _ACTIONS:
        abort(404)
    action = _ACTIONS[name]()
    if action is None:
        return render_template("confirm.html", title=name.capitalize(), preview=None)
    with collected_warnings() as warnings:  # or the next page would show them, too late
        planned = action.run(False)
    notes = [*action.notes, *map(warning_text, warnings)]
    preview, error = Preview(planned, notes), None
    if request.method == "POST":
        if preview.was_seen:
            remarks = []
            for outcome in action.run(True):
                remarks += side_effects(outcome)
            announce(action.done, remarks)
            return redirect(action.then, 303)
        error = StaleWriteError("The memory changed after the preview", "This is the new one.")
    shown = {"title": action.verb, "subject": action.subject, "preview": preview, "error": error}
    return render_template("confirm.html", **shown), 409 if error else 200
