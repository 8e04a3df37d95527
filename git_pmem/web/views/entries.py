"""The list of entries, one entry, and its form."""

from flask import Blueprint, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from git_pmem.edit.correct import correct
from git_pmem.edit.write import ABSENT, WriteReport, write
from git_pmem.entry.collection import Selection
from git_pmem.entry.draft import VERDICTS, Draft
from git_pmem.entry.layout import FILES
from git_pmem.errors import PmemError, StaleWriteError
from git_pmem.freshness.assess import assess_id
from git_pmem.history.log import partial_history
from git_pmem.history.versions import Subject, past_of
from git_pmem.recall.read import Found, read, select
from git_pmem.recall.search import HELD, LEFT_OUT, Filters, choices, listing
from git_pmem.review.outdated import Outdated, outdated_entry
from git_pmem.store.snapshot import Snapshot
from git_pmem.web.context import (
    back,
    begin,
    field,
    layer,
    layer_names,
    snapshot,
    snapshots,
    span,
    status_for,
    workspace,
)
from git_pmem.web.previews import UnconfirmedError, keep_copy, report_write, with_confirmation

entries_views = Blueprint("entries", __name__)

entry_views = Blueprint("entry", __name__)


@entries_views.get("/entries")
def index() -> str:
    filters = Filters(
        field("layer"),
        field("q"),
        tuple(field("kind").split()),
        tuple(field("status").split()),
        workspace().path_from_root(field("folder")),
        field("tag").strip(),
        field("place"),
        field("summary"),
        field("area"),
    )
    shown = span(50)
    rows, total = listing(snapshots(), filters, shown)
    skipped = []
    for each in snapshots():
        skipped += each.skipped()
    return render_template(
        "entries.html",
        rows=rows,
        total=total,
        span=shown,
        is_filtered=any(filters[1:]),
        choices=choices([each for each in snapshots() if filters.layer in ("", each.layer.name)]),
        summary_choices=(HELD, LEFT_OUT),
        skipped=skipped,
    )


@entry_views.get("/entry")
def show(error: PmemError | None = None) -> ResponseReturnValue:
    entry_id, copies = field("id").strip(), _copies(snapshot())
    if copies:
        assessments = begin(assess_id, layer().name, entry_id, is_needed=True)
    else:
        assessments = dict
    past = begin(past_of, layer().name, Subject(entry_id, True), is_needed=not copies)
    names = layer_names()
    owners = [each.layer.name for each in snapshots() if entry_id in each.catalogue]
    is_in_git = workspace().is_checkout and layer().is_committed
    shallow = is_in_git and partial_history(workspace())
    steps = None if (known := past()) is None else known.steps()
    if not copies and steps == []:
        [elsewhere, *_] = read(snapshots(), Selection((entry_id,)))  # or raises, with a guess
        return redirect(url_for(".show", id=entry_id, layer=elsewhere.layer.name), 303)
    return render_template(
        "entry.html",
        copies=copies,
        hidden_by=[name for name in owners if name in names[: names.index(layer().name)]],
        is_pinned=copies and copies[0].located.file in FILES,
        has_library=snapshot().has_library,
        assessments=assessments(),
        steps=steps,
        span=span(20),
        shallow=shallow,
        verdicts=VERDICTS,
        error=error,
    )


@entry_views.get("/entry/edit")
def edit() -> str:
    form = {"id": field("id"), "kind": "fact", "status": "active", "hash": ABSENT}
    if found := snapshot().catalogue.find(field("id").strip()):
        details = "\n".join(found.entry.without_digests.details)
        form = {**found.entry._asdict(), "details": details, "hash": found.entry.hash}
    elif field("symptom"):
        form |= {"kind": "bug", "details": f"symptom: {field('symptom')}"}
    form |= {"review": field("review"), "evidence": field("review"), "settles": field("settles")}
    keep_copy()
    return render_template("entry_form.html", form=form, is_new=not found, outdated=_outdated())


@entry_views.post("/entry/edit")
def save() -> ResponseReturnValue:
    draft = Draft(
        field("id").strip(),
        field("conclusion"),
        field("kind"),
        field("status"),
        clear_details=True,
        add_details=tuple(field("details").split("\n")),
        if_hash=field("hash"),
    )

    confirms = bool(field("evidence")) and draft.status != "superseded"

    def run(apply: bool) -> WriteReport:
        if confirms:
            return correct(
                layer(),
                draft.id,
                "confirmed",
                field("evidence"),
                None,
                draft,
                action="save",
                apply=apply,
            )
        action = "save" if _is_from_the_queue() else "write"
        return write(layer(), [draft], action=action, apply=apply)

    try:
        return _after(with_confirmation(run))
    except PmemError as error:
        form, is_new, theirs = request.form.to_dict(), field("hash") == ABSENT, None
        if isinstance(error, StaleWriteError) and not isinstance(error, UnconfirmedError):
            theirs = next(iter(_copies(Snapshot(layer()))), None)
            if not is_new:  # having seen both, the user may now save over it
                form["hash"] = theirs.hash if theirs else ABSENT
        mine = theirs and theirs.entry._replace(
            status=field("status"),
            kind=field("kind"),
            conclusion=field("conclusion"),
            details=tuple(filter(str.strip, draft.add_details)),
        )
        shown = {"form": form, "is_new": is_new, "theirs": theirs, "mine": mine, "error": error}
        return render_template("entry_form.html", outdated=_outdated(), **shown), status_for(error)


@entry_views.post("/entry/correct")
def correct_entry() -> ResponseReturnValue:
    arguments = field("id"), field("verdict"), field("reason"), field("by").strip() or None
    seen = Draft(field("id"), if_hash=field("hash"))
    try:
        return _after(
            with_confirmation(lambda apply: correct(layer(), *arguments, seen, apply=apply))
        )
    except UnconfirmedError:
        raise
    except PmemError as error:
        return make_response(show(error), status_for(error))


def _outdated() -> Outdated | None:
    """Return why the entry is stale, for a form that was opened from the review queue."""
    if field("review"):
        return outdated_entry(snapshot(), field("id").strip())
    return None


def _copies(state: Snapshot) -> list[Found]:
    return select(state, Selection((field("id").strip(),)))


def _is_from_the_queue() -> bool:
    return bool(field("review") or field("settles"))


def _after(report: WriteReport) -> ResponseReturnValue:
    report_write(report)
    found = report.written[0].found
    own = url_for(".show", id=found.entry.id, layer=found.layer.name)
    return redirect(back() if _is_from_the_queue() else own, 303)
