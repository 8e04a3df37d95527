from flask import Blueprint, render_template

from git_pmem.memory.prompt.sections import estimate_tokens
from git_pmem.operations.lookup.start import start_text
from git_pmem.operations.lookup.summary import section_budgets
from git_pmem.operations.lookup.trial import try_recall
from git_pmem.operations.setup.gaps import gaps_text
from git_pmem.store.state.audit import trail
from git_pmem.store.state.notes import load_notes
from git_pmem.web.context import begin, field, snapshots, span, workspace

views = Blueprint("agent", __name__)


@views.get("/agent")
def show() -> str:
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
