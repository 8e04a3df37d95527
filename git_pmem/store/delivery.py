"""A server records an event only once the hook has printed its reply.

Until then the hook may give up and answer by itself, and must find the state as it was.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar


class LeftToHook(BaseException):
    """The event needs the hook's own process. This is no failure, so nothing reports it."""


class Delivery:
    def __init__(self, marks: dict[str, str] | None) -> None:
        self.marks = marks  # None in the hook's own process
        self.locks = ExitStack()
        self.records: list[Callable[[], object]] = []

    def confirm(self) -> None:
        for record in self.records:
            record()


awaited: ContextVar[Delivery | None] = ContextVar("awaited", default=None)


@contextmanager
def awaiting(marks: dict[str, str] | None = None) -> Iterator[Delivery]:
    delivery = Delivery(marks)
    earlier = awaited.set(delivery)
    try:
        with delivery.locks:
            yield delivery
    finally:
        awaited.reset(earlier)


def host_mark(name: str) -> str:
    """One of `HOST_MARKS` in `agents/transport/relay.py`, as the event's hook has it."""
    delivery = awaited.get()
    return delivery.marks[name] if delivery and delivery.marks else os.environ.get(name, "")


def leave_to_hook() -> None:
    """Give the event back, if a server is answering for a hook."""
    delivery = awaited.get()
    if delivery and delivery.marks is not None:
        raise LeftToHook


def once_delivered(record: Callable[[], object]) -> None:
    if delivery := awaited.get():
        delivery.records.append(record)
    else:
        record()
