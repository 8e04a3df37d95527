"""Back, Reload and a double click ask again for what was already answered.

A browser refills a form that it loads again, but not its hidden fields. So a form that holds a
text's hash is served as a fixed copy, at an address of its own, and the two stay together. A page
that answers a POST is too, since going back to a POST is an error.
"""

import secrets
import time
from collections.abc import Callable
from threading import Lock

from flask import Response, g, redirect, request
from werkzeug.wrappers import Response as Answer

from git_pmem.web.context import here, is_browser, notices

# With `no-store`, Firefox would drop what was typed on the way to another page.
KEEPS_TYPING = {"Cache-Control": "private, no-cache"}
_KEPT_COPIES = 1_000
_DOUBLE_CLICK_SECONDS = 2


def keep_copy() -> None:
    g.keeps_copy = True


class Revisits:
    def __init__(self) -> None:
        self._copies: dict[str, tuple[bytes, int]] = {}
        self._posting = Lock()
        self._last_post: tuple[object, float, Answer, dict[str, str]] | None = None

    def around(self, answer: Callable[[], Response]) -> Answer:
        if request.method == "POST":
            with self._posting:
                return self._once(lambda: self._as_copy(answer()))
        if "copy" not in request.args:
            response = answer()
            return self._as_copy(response) if g.get("keeps_copy") else response
        if copy := self._copies.get(request.args["copy"]):
            return Response(*copy, headers=KEEPS_TYPING)
        return redirect(here(copy=None), 303)

    def _once(self, answer: Callable[[], Answer]) -> Answer:
        """`once` differs each time that a form is served, so only a second click repeats it."""
        sent = request.full_path, [*request.form.items(multi=True)]
        if self._last_post and "once" in request.form:
            earlier, answered_at, response, said = self._last_post
            if earlier == sent and time.monotonic() - answered_at < _DOUBLE_CLICK_SECONDS:
                notices().update(said)
                return response
        response = answer()
        self._last_post = sent, time.monotonic(), response, dict(notices())
        return response

    def _as_copy(self, response: Response) -> Answer:
        if not is_browser() or response.location:
            return response
        key = secrets.token_urlsafe(6)
        self._copies[key] = response.get_data(), response.status_code
        for old in list(self._copies)[:-_KEPT_COPIES]:
            self._copies.pop(old, None)
        return redirect(here(copy=key), 303)
