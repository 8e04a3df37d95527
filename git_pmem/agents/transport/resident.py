"""Hook events, answered inside the MCP server, which the host keeps alive."""

import gc
import itertools
import queue
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from git_pmem.agents.hosts import host_named
from git_pmem.agents.hosts.host import Json
from git_pmem.agents.main import answer
from git_pmem.agents.transport.client import encoded, report_failure, source_of
from git_pmem.store.crashes import report_timeout

_Result = TypeVar("_Result")
_JOBS_PER_FULL_COLLECTION = 100


class Resident:
    """One thread that answers events in the order of their coming, beside the tool's calls."""

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._busy_since: float | None = None
        gc.freeze()  # or each full collection would go through the loaded SDK
        # Not an executor, whose thread would keep the process alive while an event hangs.
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def busy_seconds(self) -> float:
        """How long the present job has run."""
        since = self._busy_since
        return time.monotonic() - since if since else 0

    def submit(self, job: Callable[[], _Result]) -> Future[_Result]:
        """Run a job in its turn, unless it is cancelled before."""
        future: Future[_Result] = Future()

        def run() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)

        self._jobs.put(run)
        return future

    def report_timeout(self, source: str, seconds: float) -> None:
        """Save where the thread stands, for `doctor`."""
        report_timeout(source, seconds, sys._current_frames()[self._thread.ident or 0])

    def _work(self) -> None:
        for number in itertools.count(1):
            job = self._jobs.get()
            self._busy_since = time.monotonic()
            job()
            self._busy_since = None
            del job
            # An event leaves cycles that hold open databases, and the program seldom collects.
            gc.collect(0 if number % _JOBS_PER_FULL_COLLECTION else 2)


def printed_reply(payload: Json, host_name: str | None, part: int, scope: str, folder: str) -> str:
    source = "hook"
    try:
        source = source_of(host_named(host_name), payload)
        return encoded(answer(payload, host_name, part, scope, folder)).decode()
    except Exception as error:
        report_failure(source, error)
        return ""
