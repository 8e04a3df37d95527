"""Back, Reload and a double click ask again for what was already answered.

A browser refills a form that it loads again, but not its hidden fields. So a form that holds a
text's hash is served as a fixed copy, at an address of its own, and the two stay together. A page
that answers a POST is too, since going back to a POST is an error.
"""

import secrets
import time
from collections.abc import Callable
from threading import Lock
from typing import NamedTuple

from flask import Response, g, redirect, request
from werkzeug.wrappers import Response as Answer

from git_pmem.errors import PmemError
from git_pmem.memory.layout import CONFIG, FILES, SOUL
from git_pmem.operations.editing.remarks import NOTE
from git_pmem.store.snapshot import every_layer
from git_pmem.store.workspace import Workspace
from git_pmem.web.context import here, is_browser, notices, workspace

# With `no-store`, Firefox would drop what was typed on the way to another page.
KEEPS_TYPING = {"Cache-Control": "private, no-cache"}
_KEPT_COPIES = 1_000
_DOUBLE_CLICK_SECONDS = 2


def keep_copy() -> None:
    g.keeps_copy = True


class _Post(NamedTuple):
    sent: object
    answered_at: float
    response: Answer
    said: dict[str, str]
    left: object  # the memory's state afterwards


def _state() -> object:
    """Return a value that differs after any change to an entry, a page or a setting."""
    try:
        current = Workspace(workspace().directory)
        state: list[object] = [current.personal.texts]
        for each in every_layer(current):
            texts = [each.text(name) for name in (*FILES, CONFIG, SOUL, *each.page_files)]
            state.append(hash((sum(each.catalogue.checksums), *texts)))
    except (PmemError, OSError):
        return object()
    return state


class RepeatedRequests:
    def __init__(self) -> None:
        self._copies: dict[str, tuple[bytes, int]] = {}
        self._posting = Lock()
        self._last_post: _Post | None = None

    def around(self, answer: Callable[[], Response]) -> Answer:
        if request.method == "POST":
            with self._posting:
                return self._once(lambda: self._as_copy(answer()))
        if "copy" not in request.args:
            response = answer()
            if g.get("keeps_copy"):
                return self._as_copy(response)
            return response
        if copy := self._copies.get(request.args["copy"]):
            return Response(*copy, headers=KEEPS_TYPING)
        return redirect(here(copy=None), 303)

    def _once(self, answer: Callable[[], Answer]) -> Answer:
        """Answer a repeated POST without running it again.

        `once` differs each time that a form is served, so only a second click repeats it. The first
        answer is given again only while the memory is as that answer left it.
        """
        if "once" not in request.form:
            self._last_post = None
            return answer()
        sent, last = (request.full_path, [*request.form.items(multi=True)]), self._last_post
        is_recent = last and time.monotonic() - last.answered_at < _DOUBLE_CLICK_SECONDS
        if last and is_recent and last.sent == sent and last.left == _state():
            was_shown = not last.said.keys() <= notices().keys()
            notices().update(last.said)
            if was_shown:
                notices()["That was the first click. The second changed nothing."] = NOTE
            return last.response
        response = answer()
        self._last_post = _Post(sent, time.monotonic(), response, dict(notices()), _state())
        return response

    def _as_copy(self, response: Response) -> Answer:
        if not is_browser() or response.location:
            return response
        key = secrets.token_urlsafe(6)
        self._copies[key] = response.get_data(), response.status_code
        for old in list(self._copies)[:-_KEPT_COPIES]:
            self._copies.pop(old, None)
        return redirect(here(copy=key), 303)
