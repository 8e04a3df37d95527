"""What the current request is about."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import wait
from typing import TypeVar, TypeVarTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from flask import current_app, g, request, url_for

from git_pmem.edit.remarks import WARNING, Remark
from git_pmem.entry.hints import browser_text
from git_pmem.entry.layout import SHARED
from git_pmem.errors import PmemError, StaleWriteError
from git_pmem.store.layers import LAYER_NAMES, Layer, shared_layers
from git_pmem.store.snapshot import Snapshot, every_layer
from git_pmem.store.workspace import Workspace
from git_pmem.web.background import Background

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")

_PATIENCE_SECONDS = 0.2  # from the start of a request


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
    if text:
        notices()[text] = "done"
    for remark in remarks:
        notices()[f"{remark.severity.capitalize()}: {remark.text}."] = remark.severity
    for warning in warnings:
        notices()[warning_text(warning)] = WARNING


def warning_text(warning: PmemError) -> str:
    return f"Warning: {browser_text(warning.message)}; {browser_text(warning.hint)}."


def status_for(error: PmemError) -> int:
    return 409 if isinstance(error, StaleWriteError) else 400
