from flask import Blueprint, render_template

from git_pmem.operations.lookup.usage import usage
from git_pmem.store.settings import AUDIT
from git_pmem.web.context import field, snapshots, span, workspace

views = Blueprint("use", __name__)


@views.get("/use")
def show() -> str:
    return render_template(
        "use.html",
        usage=usage(snapshots()),
        is_recording=workspace().personal[AUDIT],
        shows_never_told=field("show") == "never",
        span=span(20),
    )
