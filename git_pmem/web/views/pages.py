from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from git_pmem.edit import pages
from git_pmem.entry.briefing import quotable
from git_pmem.entry.layout import FIXED_PAGES, PAGES, SOUL
from git_pmem.entry.pages import is_fixed, page_file
from git_pmem.errors import PmemError, StaleWriteError
from git_pmem.history.log import project_at
from git_pmem.history.versions import Step, Subject, Version, past_of
from git_pmem.store.gate import char_limit
from git_pmem.store.layers import GLOBAL
from git_pmem.store.settings import SOUL_CHARS
from git_pmem.store.snapshot import Snapshot
from git_pmem.web.context import (
    announce,
    begin,
    field,
    layer,
    snapshot,
    snapshots,
    span,
    status_for,
    workspace,
)
from git_pmem.web.previews import UnconfirmedError, keep_copy, with_confirmation

views = Blueprint("pages", __name__)


@views.get("/pages")
def index() -> str:
    own = snapshot(GLOBAL.name)
    found, unreadable = [], []
    for each in snapshots():
        found += [page.as_json() for page in pages.list_pages(each)]
    soul = own.text(SOUL)
    for each in snapshots():  # reading them has found those that cannot be read
        for finding in each.placed(each.unreadable.values()):
            if finding.file.startswith((each.layer.display(PAGES), each.layer.display(SOUL))):
                unreadable.append(finding)
    written = snapshots()[0].page_files
    unwritten = [name for name in FIXED_PAGES if page_file(name) not in written]
    return render_template(
        "pages.html",
        pages=found,
        unreadable=unreadable,
        unwritten=unwritten,
        soul=soul,
        soul_chars=len(quotable(soul)),
        soul_limit=own.config[SOUL_CHARS],
    )


@views.get("/page")
def show() -> str:
    file = page_file(field("name"), snapshot().page_files)
    stored = _stored(snapshot())
    page = None if field("version") else stored
    past = begin(past_of, layer().name, Subject(file, False), is_needed=not page)
    if field("rev"):
        with project_at(workspace(), field("rev")) as then:
            page = pages.read_page(then, field("name"))
    steps = None if (known := past()) is None else known.steps()
    if page is None and steps == []:
        pages.read_page(snapshot(), field("name"))  # raises, with a guess
    version = _version(steps) if field("version") and steps is not None else None
    return render_template(
        "page.html",
        version=version,
        file=file,
        page=page,
        stored=stored,
        steps=steps,
        span=span(20),
        is_fixed=is_fixed(file),
    )


@views.get("/page/edit")
def edit() -> str:
    form = {"name": field("name"), "text": "", "hash": ""}
    if page := _stored(_state()):
        form |= {"text": page.text, "hash": page.hash}
    keep_copy()
    return _form(form, is_new=not page)


@views.post("/page/edit")
def save() -> ResponseReturnValue:
    name, seen = field("name"), field("hash") or None
    try:
        stored = _stored(_state())
        text = field("text").replace("\n", "\r\n" if stored and "\r\n" in stored.text else "\n")
        if field("soul"):
            with_confirmation(
                lambda apply: pages.write_soul(_state().layer, text, seen, apply=apply)
            )
        else:
            name = pages.write_page(layer(), name, text, seen).name
    except PmemError as error:
        form, theirs = request.form.to_dict(), None
        if isinstance(error, StaleWriteError) and not isinstance(error, UnconfirmedError):
            theirs = _stored(Snapshot(_state().layer))
            if seen or field("soul"):  # having seen both, the user may now save over it
                form["hash"] = theirs.hash if theirs else ""
        return _form(form, is_new=not seen, error=error, theirs=theirs), status_for(error)
    announce("Saved SOUL.md." if field("soul") else f"Saved the page {name}.")
    if field("soul"):
        there = url_for(".index")
    else:
        there = url_for(".show", name=name, layer=layer().name)
    return redirect(there, 303)


def _version(steps: list[Step]) -> Version:
    for step in steps:
        for version in (step.new, step.old):
            if version and version.hash == field("version"):
                return version
    raise PmemError("the page's history has no such version", "open the page and choose another")


def _form(form: dict[str, str], **shown: object) -> str:
    state = _state()
    if field("soul"):
        limit = state.config[SOUL_CHARS]
    else:
        limit = char_limit(state, field("name"))
    return render_template("page_form.html", form=form, limit=limit, **shown)


def _state() -> Snapshot:
    return snapshot(GLOBAL.name if field("soul") else None)


def _stored(state: Snapshot) -> pages.Page | None:
    if field("soul"):
        return pages.read_soul(state)
    exists = field("name") and state.exists(page_file(field("name"), state.page_files))
    return pages.read_page(state, field("name")) if exists else None
