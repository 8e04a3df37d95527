"""Results go to stdout, messages to stderr. Users' text reaches a terminal only as text."""

import os
import re
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

from git_pmem.entry.text import visible
from git_pmem.progress import Describe
from git_pmem.rules.findings import WHOLE_FILE_RULES, Finding

if TYPE_CHECKING:
    from git_pmem.recall.read import Found
    from git_pmem.store.snapshot import Snapshot
    from git_pmem.store.workspace import Workspace

_COLOURS = {"red": 31, "green": 32, "yellow": 33, "dim": 2}
_MAX_WARNINGS = 20

_AFTER_SECONDS, _EVERY_SECONDS = 1, 0.1
_STARTED = time.monotonic()

_works: list[Describe] = []  # the innermost last


def say(text: str = "", colour: str = "") -> None:
    print(paint(text, colour, sys.stdout))


def paint(text: str, colour: str, stream: TextIO) -> str:
    if colour and stream.isatty() and not os.environ.get("NO_COLOR"):
        return f"\x1b[{_COLOURS[colour]}m{visible(text)}\x1b[0m"
    return visible(text)


def say_json(value: object) -> None:
    import json

    text = json.dumps(value, ensure_ascii=False, indent=2)
    if visible(text) != text:
        text = re.sub(r"[^\n -~]", lambda match: json.dumps(match[0])[1:-1], text)
    print(text)


def message(severity: str, text: str, hint: str = "") -> None:
    from git_pmem.rules.credentials import redact  # a message may quote an argument

    colour = {"error": "red", "warning": "yellow"}.get(severity, "dim")
    sys.stdout.flush()
    print(paint(f"{severity}:", colour, sys.stderr), visible(redact(text)), file=sys.stderr)
    if hint:
        message("hint", hint)


def report_skipped(findings: Iterable[Finding]) -> int:
    """Name what a reader passed over. Returns the exit status: 1 if it was a whole file."""
    findings = sorted(findings, key=lambda finding: finding.rule not in WHOLE_FILE_RULES)
    for finding in findings[:_MAX_WARNINGS]:
        severity = "error" if finding.rule in WHOLE_FILE_RULES else "warning"
        message(severity, f"{finding.place}: {finding.message}", finding.hint)
    rest = findings[_MAX_WARNINGS:]
    if rest:
        hint = "`git pmem check` lists the project's; add --private or --global for those layers"
        message("warning", f"{len(rest):,} more places were skipped", hint)
    return int(any(finding.rule in WHOLE_FILE_RULES for finding in findings))


def report_skipped_in(snapshots: "Iterable[Snapshot]") -> int:
    findings = []
    for snapshot in snapshots:
        findings += snapshot.skipped()
    return report_skipped(findings)


def say_entries(entries: "Iterable[Found]") -> None:
    file = None
    for found in entries:
        if found.file != file:
            gap = "\n" if file else ""
            say(f"{gap}# {found.file}", "dim")
            file = found.file
        say(found.entry.text.removesuffix("\n"))


def note_preview() -> None:
    message("hint", "this is a preview; add --apply to do it")


def note_partial_history(workspace: "Workspace") -> None:
    from git_pmem.history.log import partial_history  # most commands never read history

    advice = partial_history(workspace)
    if advice:
        message("note", advice)


@contextmanager
def showing(describe: Describe) -> Iterator[None]:
    _works.append(describe)
    is_over = threading.Event()
    drawer = threading.Thread(target=_draw, args=[is_over], daemon=True)
    is_outermost = len(_works) == 1
    if is_outermost:
        drawer.start()
    try:
        yield
    finally:
        _works.remove(describe)
        is_over.set()
        if is_outermost:
            drawer.join()


def _draw(is_over: threading.Event) -> None:
    width = 0
    while not is_over.wait(_EVERY_SECONDS):
        seconds = time.monotonic() - _STARTED
        if seconds >= _AFTER_SECONDS:
            for describe in _works[-1:]:
                line = f"{describe()} ({seconds:.0f} s)"
                width = max(width, len(line))
                print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)
    if width:
        print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
