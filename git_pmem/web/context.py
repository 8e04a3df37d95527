"""What the current request is about."""

import re
import time
from collections.abc import Callable, Iterable
from concurrent.futures import wait
from typing import TypeVar, TypeVarTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from flask import current_app, g, request, url_for

from git_pmem.edit.remarks import WARNING, Remark
from git_pmem.entry.layout import SHARED
from git_pmem.errors import PmemError, StaleWriteError
from git_pmem.store.layers import LAYER_NAMES, Layer, shared_layers
from git_pmem.store.snapshot import Snapshot, every_layer
from git_pmem.store.workspace import Workspace
from git_pmem.web.background import Background

_COMMAND = r"`git pmem {}[^`]*`".format
_PHRASES = {
    r"since that hash was read": "since this form was opened",
    r"exists, and no hash was given": "already exists",
    r"to create it, give no hash": "save again to create it",
    rf"run {_COMMAND('read')}, and write again with its hash": "look at it, and try again",
    r"give its id with --by": "put its id in “Replaced by”",
    r"leave out --by": "leave “Replaced by” empty",
    rf"update it with {_COMMAND('write')}": "put another entry's id in “Replaced by”",
    rf"if it holds, run {_COMMAND('write')}": "if it holds, edit it and set “Status” to active",
    r"give a short id and a conclusion to add it": "fill in “Conclusion” to add it",
    rf"run {_COMMAND('read')} to list the entries|run {_COMMAND('log')}": "look under Entries",
    rf"run {_COMMAND('page list')}": "look under Pages",
    rf"run {_COMMAND('page remove')} on those": "remove those",
    rf"run {_COMMAND('stale')} to see": "look under Review to see",
    rf"; {_COMMAND('forget --id ID')} deletes one": "; the entry's page has a Forget for each",
    rf"or run {_COMMAND('forget --id ID')}": "or forget one on the entry's page",
    rf"in an editor, or with {_COMMAND('write')} or `forget`": "by editing, or from the history",
    r"run `git pmem init[^`]* --library` to turn it on": "turn on pmem.library under Settings",
    rf"or set the value with {_COMMAND('config')}": "or set the value under Settings",
    r"pin it with `--in FILE`": "pin it to the core",
}

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")

_PATIENCE_SECONDS = 0.2  # from the start of a request


def for_a_form(text: str) -> str:
    for pattern, phrase in _PHRASES.items():
        text = re.sub(pattern, phrase, text)
    return text


def workspace() -> Workspace:
    current: Workspace = g.workspace
    return current


def layer() -> Layer:
    name = field("layer")
    is_layer = name in LAYER_NAMES or name.startswith(f"{SHARED}/")
    return workspace().layer(name if is_layer else None)


def snapshots() -> list[Snapshot]:
    """Every layer, as this request first saw it."""
    if "snapshots" not in g:
        g.snapshots = every_layer(workspace())
    return list(g.snapshots)


def snapshot(name: str | None = None) -> Snapshot:
    name = name or layer().name
    return next(each for each in snapshots() if each.layer.name == name)


def layer_names() -> list[str]:
    """Return the names of all layers, with the shared ones."""
    project, *others = LAYER_NAMES
    return [project, *(each.name for each in shared_layers(workspace().project)), *others]


def field(name: str) -> str:
    """Return a field of the request, with LF for line breaks.

    Browsers send every line break as CRLF.
    """
    return request.values.get(name, "").replace("\r\n", "\n")


def span(size: int) -> range:
    """The rows of a long list that are asked for."""
    start = min(max(request.args.get("from", 0, type=int), 0), 10**9)
    return range(start, start + size)


def is_browser() -> bool:
    return request.headers.get("Sec-Fetch-Mode") == "navigate"


def here(**changes: object) -> str:
    """This address, with some arguments changed, or with None taken out."""
    return _with(request.script_root + request.path, {**request.args, "wait": None, **changes})


def here_whole(**changes: object) -> str:
    """The address that waits for this view's slow work."""
    return here(wait=g.started, **changes)


def back(*, afresh: bool = False) -> str:
    """The view that this one was reached from; `afresh` for a form as it would now be."""
    try:
        address = urlsplit(field("back") or request.referrer or "")
    except ValueError:
        address = urlsplit("")
    root = request.script_root
    if not address.path.startswith(f"{root}/") or address.path.startswith(f"{root}/do/"):
        return url_for("overview.show")
    arguments: dict[str, object] = {**dict(parse_qsl(address.query)), "wait": None}
    if afresh and arguments.pop("copy", None) and not any(arguments.values()):
        return url_for("overview.show")  # the answer to a POST
    return _with(address.path, arguments)


def _with(path: str, arguments: dict[str, object]) -> str:
    query = urlencode({name: value for name, value in arguments.items() if value is not None})
    return f"{path}?{query}" if query else path


def background() -> Background:
    found: Background = current_app.extensions["background"]
    return found


def begin(
    job: Callable[[Workspace, *_Arguments], _Result],
    *arguments: *_Arguments,
    is_needed: bool = False,
) -> Callable[[], _Result | None]:
    """Start slow work. Its result is None if that would hold up the view, which then says so.

    A view that is asked for again with `wait` has all the time it needs. So has one for which the
    result `is_needed`, unless a browser asks, which will come back by itself.
    """
    waits = "wait" in request.args or request.method == "POST" or (is_needed and not is_browser())
    task = background().begin(job, arguments, request.args.get("wait", ""))

    def result() -> _Result | None:
        left = max(g.started + _PATIENCE_SECONDS - time.monotonic(), 0)
        if not wait([task.future], None if waits else left).done:
            task.given_up_by.add(str(g.started))
            return None
        value: _Result = task.future.result()
        return value

    return result


def notices() -> dict[str, str]:
    """What the next page has to say, each with its severity. A cookie would hold too little."""
    found: dict[str, str] = current_app.extensions["notices"]
    return found


def announce(
    text: str = "", remarks: Iterable[Remark] = (), warnings: Iterable[PmemError] = ()
) -> None:
    remarks = [*remarks, *(Remark(WARNING, f"{each.message}; {each.hint}") for each in warnings)]
    notices().update({text: "done"} if text else {})
    notices().update({f"{r.severity.capitalize()}: {r.text}.": r.severity for r in remarks})


def status_for(error: PmemError) -> int:
    return 409 if isinstance(error, StaleWriteError) else 400
