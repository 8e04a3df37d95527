"""Forms that survive Back and a double click, and changes that are shown before they are made.

A browser refills a form that it loads again, but not its hidden fields. So a form that holds a
text's hash is served as a fixed copy, at an address of its own, and the two stay together. A page
that answers a POST is too, since going back to a POST is an error.
"""

import re
import secrets
import time
from collections.abc import Callable, Sequence
from threading import Lock
from typing import NamedTuple, TypeVar

from flask import Response, g, redirect, request
from werkzeug.wrappers import Response as Answer

from git_pmem.edit.remarks import NOTE, WARNING, Remark, coarsened_text
from git_pmem.edit.write import WriteReport
from git_pmem.entry.entry import blob_id
from git_pmem.entry.layout import CONFIG, FILES, SOUL
from git_pmem.errors import PmemError, StaleWriteError
from git_pmem.review.decisions import settle
from git_pmem.store.gate import Outcome
from git_pmem.store.snapshot import every_layer
from git_pmem.store.workspace import Workspace
from git_pmem.web.context import announce, field, here, is_browser, notices, workspace

# With `no-store`, Firefox would drop what was typed on the way to another page.
KEEPS_TYPING = {"Cache-Control": "private, no-cache"}
_KEPT_COPIES = 1_000
_DOUBLE_CLICK_SECONDS = 2

_Result = TypeVar("_Result", Outcome, WriteReport)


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


class Preview(NamedTuple):
    outcomes: Sequence[Outcome]
    notes: Sequence[str] = ()  # what the files do not show

    @property
    def files(self) -> list[tuple[str, str | None, str | None]]:
        """Return each changed file as it is and as it would be."""
        files = []
        for outcome in self.outcomes:
            for name, text in outcome.texts.items():
                files.append((outcome.after.layer.display(name), outcome.before.texts[name], text))
        return files

    @property
    def fingerprint(self) -> str:
        return blob_id(repr([*self.files, *self.notes]).encode())

    @property
    def was_seen(self) -> bool:
        return field("seen") == self.fingerprint


class UnconfirmedError(StaleWriteError):
    """A save would take away more than was asked for, and that has not been shown yet."""

    def __init__(self, message: str, preview: Preview) -> None:
        super().__init__(message, "Nothing was saved. Look at the changes below, and then decide.")
        self.preview = preview


def with_confirmation(save: Callable[[bool], _Result]) -> _Result:
    """Run a save, asking first if it would take away more than was asked for.

    `save` takes whether to apply.
    """
    result = save(False)
    outcome = result.outcome if isinstance(result, WriteReport) else result
    preview = Preview([outcome])
    if outcome.coarsened and not preview.was_seen:
        lost = coarsened_text(outcome.coarsened)
        raise UnconfirmedError(f"To make room, older entries would lose details: {lost}", preview)
    if outcome.removes() and not preview.was_seen:
        raise UnconfirmedError(f"This would delete {', '.join(outcome.texts)}", preview)
    return save(True)


def report_write(report: WriteReport, verb: str = "") -> None:
    found, action, _ = report.written[0]  # after a merge, the replacement follows
    skipped = [Remark(WARNING, f"{f.place}: {f.message}") for f in report.outcome.after.skipped()]
    announce(f"{verb or action.capitalize()}: '{found.entry.id}'.", [*report.remarks(), *skipped])
    settle(workspace().root, report, marks_in("settles"))


def marks_in(name: str) -> list[int]:
    """The review queue's marks in a field of the form."""
    return [int(mark) for mark in re.findall(r"\d{1,10}", field(name))]
