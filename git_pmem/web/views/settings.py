from collections.abc import Mapping

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from git_pmem.errors import PmemError, StaleWriteError
from git_pmem.install.configure import configure, own_settings
from git_pmem.store.settings import Setting, find_setting
from git_pmem.web.context import announce, field, layer, snapshot, status_for, workspace
from git_pmem.web.previews import KEEPS_TYPING

views = Blueprint("settings", __name__)


@views.get("/settings")
def form() -> ResponseReturnValue:
    return show(), KEEPS_TYPING


def show(typed: Mapping[Setting[object], str] = {}, error: PmemError | None = None) -> str:
    rows, faults = own_settings(workspace(), snapshot()), snapshot().config.findings
    return render_template(
        "settings.html", rows=rows, typed=typed, faults=snapshot().placed(faults), error=error
    )


@views.post("/settings")
def save() -> ResponseReturnValue:
    changes = _changes()
    typed = {setting: text for setting, (_, text) in changes.items()}
    for setting in (each for each in typed if each.names_path_or_program):
        refusal = PmemError(f"{setting.key} names a path or a program", "use `git pmem config`")
        return show(typed, refusal), 403
    try:
        _refuse_overtaken(changes)
        configure(workspace(), {each: text or None for each, text in typed.items()}, layer().name)
    except PmemError as error:
        return show(typed, error), status_for(error)
    announce(f"Saved {', '.join(each.key for each in typed)}." if typed else "Nothing was changed.")
    return redirect(url_for(".form", layer=layer().name), 303)


def _changes() -> dict[Setting[object], tuple[str | None, str]]:
    """Each value as it was and as it is typed. A program may send one key and its value.

    A field is named `KEY=OLD`, so that a browser refills it only while the old value stands.
    """
    if "key" in request.values:
        return {find_setting(field("key")): (None, field("value").strip())}
    changes: dict[Setting[object], tuple[str | None, str]] = {}
    for name, new in request.form.items():
        key, equals, old = name.partition("=")
        if equals and new != old:
            changes[find_setting(key)] = old, new.strip()
    return changes


def _refuse_overtaken(changes: Mapping[Setting[object], tuple[str | None, str]]) -> None:
    overtaken = []
    for setting, text, _ in own_settings(workspace(), snapshot()):
        if setting in changes and changes[setting][0] not in (None, text):
            overtaken.append(f"{setting.key} has become {text or 'unset'}")
    if overtaken:
        message = f"{' and '.join(overtaken)} since this form was opened"
        raise StaleWriteError(message, "Nothing was saved. Save again to replace that.")
