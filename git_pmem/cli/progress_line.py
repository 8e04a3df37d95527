"""A line on the terminal that says what is being done, once that has taken a second."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from git_pmem.progress import Describe

_AFTER_SECONDS, _EVERY_SECONDS = 1, 0.1
_STARTED = time.monotonic()

_works: list[Describe] = []  # the innermost last


@contextmanager
def showing(describe: Describe) -> Iterator[None]:
    _works.append(describe)
    is_over = threading.Event()
    drawer = threading.Thread(target=_draw, args=[is_over], daemon=True)
    if is_outermost := len(_works) == 1:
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
