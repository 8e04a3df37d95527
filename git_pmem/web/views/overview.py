from flask import Blueprint, render_template

from git_pmem.operations.check import check_working_tree
from git_pmem.operations.growth import growth
from git_pmem.operations.stale import find_stale
from git_pmem.operations.status import status
from git_pmem.store.snapshot import Snapshot
from git_pmem.web.context import layer, workspace

views = Blueprint("overview", __name__)


@views.get("/")
def show() -> str:
    snapshot, is_global = Snapshot(layer()), layer().is_global
    return render_template(
        "overview.html",
        status=status(snapshot),
        verdict=check_working_tree(workspace(), is_global=is_global),
        stale=[] if is_global else find_stale(workspace(), snapshot),
        samples=[] if is_global else growth(workspace()),
    )
