from flask import Blueprint, render_template

from git_pmem.operations.lookup.listing import HELD, LEFT_OUT, Filters, choices, listing
from git_pmem.web.context import field, snapshots, span, workspace

views = Blueprint("entries", __name__)


@views.get("/entries")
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
    return render_template(
        "entries.html",
        rows=rows,
        total=total,
        span=shown,
        is_filtered=any(filters[1:]),
        choices=choices([each for each in snapshots() if filters.layer in ("", each.layer.name)]),
        summary_choices=(HELD, LEFT_OUT),
        skipped=[finding for each in snapshots() for finding in each.skipped()],
    )
