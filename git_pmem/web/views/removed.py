from flask import Blueprint, render_template

from git_pmem.operations.history.versions import removals
from git_pmem.store.journal import KEPT_REMOVALS
from git_pmem.web.context import begin, field, span

views = Blueprint("removed", __name__)


@views.get("/removed")
def index() -> str:
    found, words = begin(removals)(), field("q").strip().casefold()
    matching = found and [
        each for each in found if words in f"{each.version.file}\n{each.version.text}".casefold()
    ]
    return render_template("removed.html", removals=matching, span=span(50), kept=KEPT_REMOVALS)
