"""Long work in one request: how far it has come, and how much of it is allowed."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Describe = Callable[[], str]

shown_by: ContextVar[Callable[[Describe], AbstractContextManager[object]]] = ContextVar("shown_by")
# In a hook: the reading of `time.monotonic` after which optional work is left undone.
deadline: ContextVar[float] = ContextVar("deadline")
# In a hook: the number of tracked files above which the code is not searched for a name.
max_searched_files: ContextVar[int] = ContextVar("max_searched_files")


@contextmanager
def limited(*, seconds: float, searched_files: int) -> Iterator[None]:
    """Bound the optional work of one request. The limits end with it."""
    earlier_deadline = deadline.set(time.monotonic() + seconds)
    earlier_files = max_searched_files.set(searched_files)
    try:
        yield
    finally:
        max_searched_files.reset(earlier_files)
        deadline.reset(earlier_deadline)


@contextmanager
def doing(work: str | Describe) -> Iterator[None]:
    with shown_by.get(nullcontext)((lambda: work) if isinstance(work, str) else work):
        yield


def counted(items: Collection[Item], work: str) -> Iterator[Item]:
    done = 0
    with doing(lambda: f"{work}: {done:,} of {len(items):,}"):
        for item in items:
            yield item
            done += 1
