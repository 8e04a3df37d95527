"""The views that only show: the overview, what agents see, use, and what was removed."""

from flask import Blueprint, render_template

from git_pmem.agents.start import start_text
from git_pmem.check.run import check_working_tree
from git_pmem.extras.notes import load_notes
from git_pmem.history.log import growth
from git_pmem.history.versions import removals
from git_pmem.install.gaps import gaps_text
from git_pmem.recall.sections import estimate_tokens
from git_pmem.recall.select import try_recall
from git_pmem.recall.status import status
from git_pmem.recall.summary import budget_use, section_budgets
from git_pmem.recall.usage import usage
from git_pmem.rules.findings import Finding
from git_pmem.store.events import trail
from git_pmem.store.journal import KEPT_REMOVALS
from git_pmem.store.settings import AUDIT
from git_pmem.web.context import begin, field, layer, snapshot, snapshots, span, workspace
from git_pmem.web.views.review import begin_queue

overview_views = Blueprint("overview", __name__)

agent_views = Blueprint("agent", __name__)

use_views = Blueprint("use", __name__)

removed_views = Blueprint("removed", __name__)


@overview_views.get("/")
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
    catalogue = snapshot().catalogue
    if not any(card.file == file for card in catalogue.cards):
        return None
    for located in catalogue.entries_in([file]):
        if 0 <= finding.line - located.line <= len(located.entry.details):
            return located.entry.id
    return None


@agent_views.get("/agent", endpoint="show")
def show_agent() -> str:
    question = field("prompt").strip(), field("path").strip()
    trial = begin(try_recall, *question, is_needed=True) if any(question) else None
    told = start_text(snapshots(), gaps=gaps_text(snapshots()[0]))
    return render_template(
        "agent.html",
        summary=told,
        tokens=round(estimate_tokens(told.text)),
        budgets=section_budgets(snapshots()),
        notes=load_notes(workspace().root)[::-1],
        global_notes=load_notes(None)[::-1],
        trail=trail(workspace().project),
        span=span(20),
        is_tried=any(question),
        trial=trial and trial(),
    )


@use_views.get("/use", endpoint="show")
def show_use() -> str:
    return render_template(
        "use.html",
        usage=usage(snapshots()),
        is_recording=workspace().personal[AUDIT],
        shows_never_told=field("show") == "never",
        span=span(20),
    )


@removed_views.get("/removed")
def index() -> str:
    found, words = begin(removals)(), field("q").strip().casefold()
    matching = None
    if found is not None:
        matching = []
        for removal in found:
            if words in f"{removal.version.file}\n{removal.version.text}".casefold():
                matching.append(removal)
    return render_template("removed.html", removals=matching, span=span(50), kept=KEPT_REMOVALS)
