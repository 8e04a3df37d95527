from collections.abc import Mapping

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from git_pmem.errors import PmemError, StaleWriteError
from git_pmem.operations.setup.configure import configure
from git_pmem.operations.setup.own_settings import own_settings
from git_pmem.store.settings import SETTINGS, Setting, find_setting
from git_pmem.web.context import announce, field, layer, snapshot, status_for, workspace

views = Blueprint("settings", __name__)


@views.get("/settings")
def show(typed: Mapping[Setting[object], str] = {}, error: PmemError | None = None) -> str:
    rows, faults = own_settings(workspace(), snapshot()), snapshot().config.findings
    return render_template(
        "settings.html", rows=rows, typed=typed, faults=snapshot().placed(faults), error=error
    )


@views.post("/settings")
def save() -> ResponseReturnValue:
    typed = _changed()
    for setting in (each for each in typed if each.names_path_or_program):
        refusal = PmemError(f"{setting.key} names a path or a program", "use `git pmem config`")
        return show(typed, refusal), 403
    try:
        _refuse_overtaken(typed)
        configure(workspace(), {each: text or None for each, text in typed.items()}, layer().name)
    except PmemError as error:
        return show(typed, error), status_for(error)
    announce(f"Saved {', '.join(each.key for each in typed)}." if typed else "Nothing was changed.")
    return redirect(url_for(".show", layer=layer().name), 303)


def _changed() -> dict[Setting[object], str]:
    """The form has each setting beside what it was. A program may send one key and its value."""
    if "key" in request.values:
        return {find_setting(field("key")): field("value").strip()}
    sent = {each: field(each.key).strip() for each in SETTINGS.values() if each.key in request.form}
    return {each: text for each, text in sent.items() if text != field(f"was {each.key}").strip()}


def _refuse_overtaken(typed: Mapping[Setting[object], str]) -> None:
    for setting, text, _ in own_settings(workspace(), snapshot()):
        if setting in typed and request.form.get(f"was {setting.key}", text) != text:
            message = f"{setting.key} has become {text or 'unset'} since this form was opened"
            raise StaleWriteError(message, "Nothing was saved. Save again to replace that.")
