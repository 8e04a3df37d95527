"""How far long work has come, for a way in that shows it."""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Describe = Callable[[], str]

shown_by: ContextVar[Callable[[Describe], AbstractContextManager[object]]] = ContextVar("shown_by")
# In a hook: the reading of `time.monotonic` after which optional work is left undone.
deadline: ContextVar[float] = ContextVar("deadline")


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
