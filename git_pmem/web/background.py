"""Slow work, kept from holding up a view.

It runs in processes of its own: a busy thread would slow each of the thousands of system calls
that a view makes in a large library.
"""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import Any, Generic, TypeVar

from git_pmem.errors import PmemError
from git_pmem.history.versions import removals
from git_pmem.review.queue import Item, survey
from git_pmem.store.workspace import Workspace

Result = TypeVar("Result")
Job = Callable[..., Any]  # takes the workspace first

_RESUMED_SECONDS, _SLOW_SECONDS = 60, 2


class BackgroundTask(Generic[Result]):
    def __init__(self, future: "Future[Result]") -> None:
        self.future, self.begun = future, time.monotonic()
        self.given_up_by: set[str] = set()  # views, which may come back for it

    @property
    def age(self) -> float:
        return time.monotonic() - self.begun


class Background:
    def __init__(self, directory: str) -> None:
        # A survey can take seconds each time, and so has a worker to itself.
        self._surveyor, self._other = _Worker(directory), _Worker(directory)
        self._tasks: dict[object, BackgroundTask[Any]] = {}
        self._lock = threading.Lock()
        self.slow_survey: BackgroundTask[list[Item]] | None = None  # the last, if it took long

    @contextmanager
    def starting(self) -> Iterator[None]:
        ready = [worker.submit(_load, ()) for worker in (self._surveyor, self._other)]
        yield
        wait(ready)
        self.begin(survey, ())
        self.begin(removals, ())  # which leaves the history read, for every other view

    def begin(
        self, job: Job, arguments: tuple[object, ...], resumed_by: str = ""
    ) -> BackgroundTask[Any]:
        """Start a job in a worker process.

        A view that comes back gets the task that it gave up on.
        """
        with self._lock:
            last = self._tasks.get((job, arguments))
            if last and not last.future.running() and not last.future.done():
                return last  # it has not looked yet
            if last and resumed_by in last.given_up_by and last.age < _RESUMED_SECONDS:
                last.given_up_by.remove(resumed_by)
                return last
            worker = self._surveyor if job is survey else self._other
            task = self._tasks[job, arguments] = BackgroundTask(worker.submit(job, arguments))
            if job is survey:
                task.future.add_done_callback(lambda _: self._keep_if_slow(task))
            return task

    def _keep_if_slow(self, task: BackgroundTask[list[Item]]) -> None:
        is_slow = task.age > _SLOW_SECONDS and not task.future.exception()
        self.slow_survey = task if is_slow else None


class _Worker:
    def __init__(self, directory: str) -> None:
        self._directory = directory
        self._queue = ThreadPoolExecutor(1)
        self._pipe: Any = None

    def submit(self, job: Job, arguments: tuple[object, ...]) -> "Future[Any]":
        return self._queue.submit(self._run, job, arguments)

    def _run(self, job: Job, arguments: tuple[object, ...]) -> Any:
        self._pipe = self._pipe or self._start()
        try:
            self._pipe.send((job, arguments))
            result, error = self._pipe.recv()
        except (EOFError, OSError):
            self._pipe = None
            raise PmemError("the work for this view was cut off", "load it again") from None
        if error:
            raise PmemError(*error)
        return result

    def _start(self) -> Any:
        os.environ["PYTHONSAFEPATH"] = "1"  # or the new Python would import from the repository
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        with theirs:
            context.Process(target=_work, args=(self._directory, theirs), daemon=True).start()
        return ours


def _work(directory: str, pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(5)  # a view goes first
    threading.Thread(target=_end_with_server, daemon=True).start()
    with suppress(EOFError, BrokenPipeError):
        while True:
            job, arguments = pipe.recv()
            try:
                pipe.send((job(Workspace(directory), *arguments), None))
            except PmemError as error:
                pipe.send((None, (error.message, error.hint)))
            except OSError as error:
                pipe.send((None, (str(error), "check the path, its permissions and the disk")))


def _end_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)


def _load(_: Workspace) -> None:
    import git_pmem.git.libgit2  # noqa: F401
