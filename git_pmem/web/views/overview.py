from flask import Blueprint, render_template

from git_pmem.memory.rules.findings import Finding
from git_pmem.operations.checks.check import check_working_tree
from git_pmem.operations.history.growth import growth
from git_pmem.operations.lookup.budget import budget_use
from git_pmem.operations.lookup.status import status
from git_pmem.web.context import begin, layer, snapshot, snapshots, span
from git_pmem.web.views.review import begin_queue

views = Blueprint("overview", __name__)


@views.get("/")
def show() -> str:
    report = begin(check_working_tree, layer().name)
    samples = begin(growth) if layer().is_committed else list
    queue = begin_queue()
    return render_template(
        "overview.html",
        status=status(snapshot()),
        budget_use=budget_use(snapshots(), snapshot()),
        queue=queue(),
        report=report(),
        samples=samples(),
        span=span(20),
        id_at=_id_at,
    )


def _id_at(finding: Finding) -> str | None:
    """Return the id of the entry that a finding points into."""
    file = finding.file.removeprefix(layer().display(""))
    cards = (card for card in snapshot().catalogue.cards if card.file == file)
    for located in snapshot().catalogue.entries_in([file] if any(cards) else []):
        if 0 <= finding.line - located.line <= len(located.entry.details):
            return located.entry.id
    return None
