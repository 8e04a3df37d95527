"""The server's socket, on which it takes events from hooks. `relay.py` has their side."""

import os
import signal
import socket
import threading
from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from functools import partial

from git_pmem.agents.hosts.host import Json
from git_pmem.agents.transport import relay
from git_pmem.agents.transport.client import decoded
from git_pmem.agents.transport.relay import SocketFolder
from git_pmem.agents.transport.resident import Resident, printed_reply
from git_pmem.git.discover import find_root
from git_pmem.store import delivery
from git_pmem.store.crashes import report_hook_error
from git_pmem.store.places import make_private_directory, state_home

_BEAT_SECONDS = 0.1  # also how long an event waits for its turn
_CHECK_SECONDS = 2  # between looks at whether the socket is still there


@contextmanager
def listening(resident: Resident) -> Iterator[None]:
    """Take events for the current repository, where the system allows it."""
    if not hasattr(socket, "AF_UNIX"):
        yield
        return
    listener = _Listener(resident)

    def end(number: int, _: object) -> None:
        listener.close()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, end)
    threading.Thread(target=listener.run, daemon=True).start()
    try:
        yield
    finally:
        listener.close()


class _Listener:
    def __init__(self, resident: Resident) -> None:
        self._resident = resident
        self._name = ""
        self._is_closed = threading.Event()
        self._binding = threading.RLock()

    def run(self) -> None:
        while not self._is_closed.is_set():
            try:
                with socket.socket(socket.AF_UNIX) as server:
                    self._bind(server)
                    self._accept(server)
            except OSError:  # hooks answer by themselves meanwhile
                self._is_closed.wait(_CHECK_SECONDS)

    def close(self) -> None:
        with self._binding, suppress(OSError):
            self._is_closed.set()
            with SocketFolder() as folder:
                folder.remove(self._name)
            os.rmdir(folder.path)  # unless another server is there

    def _bind(self, server: socket.socket) -> None:
        with self._binding:
            if self._is_closed.is_set():
                raise ConnectionAbortedError
            self._name = SocketFolder.prefix(find_root(os.getcwd()) or ".") + str(os.getpid())
            make_private_directory(state_home())
            os.makedirs(SocketFolder.place(), mode=0o700, exist_ok=True)
            with SocketFolder() as folder:
                for name in folder.names():  # which clears those of killed servers
                    with suppress(OSError), socket.socket(socket.AF_UNIX) as client:
                        folder.connect(client, name)
                server.bind(folder.address(self._name))
                server.listen()

    def _accept(self, server: socket.socket) -> None:
        """Return when the socket is gone: a hook removes that of a server that seems hung."""
        server.settimeout(_CHECK_SECONDS)
        while os.path.exists(os.path.join(SocketFolder.place(), self._name)):
            with suppress(TimeoutError):
                call = _Call(server.accept()[0])
                threading.Thread(target=call.take, args=[self._resident], daemon=True).start()


class _Call:
    """One hook's event. Hanging up tells the hook to answer by itself."""

    def __init__(self, hook: socket.socket) -> None:
        self._hook = hook
        self._sending = threading.Lock()
        self._has_replied = False
        self._marks: dict[str, str] = {}

    def take(self, resident: Resident) -> None:
        with self._hook, suppress(OSError, ValueError, RecursionError):
            self._hook.settimeout(relay.SILENCE_SECONDS)
            relay.check_peer(self._hook)
            *fields, event = relay.receive(self._hook).split(b"\0", 5 + len(relay.HOST_MARKS))
            circumstances, folder, host_name, part, scope, *marks = map(os.fsdecode, fields)
            if circumstances != relay.circumstances() or resident.busy_seconds > _BEAT_SECONDS:
                return
            self._marks = dict(zip(relay.HOST_MARKS, marks, strict=True))
            payload = decoded(event)
            job = partial(self._answer, payload, host_name or None, int(part or 0), scope, folder)
            future = resident.submit(job)
            while wait([future], _BEAT_SECONDS).not_done and not future.cancel():
                with self._sending, suppress(OSError):
                    if not self._has_replied:
                        self._hook.sendall(relay.WORKING)

    def _answer(
        self, payload: Json, host_name: str | None, part: int, scope: str, folder: str
    ) -> None:
        with suppress(delivery.LeftToHook), delivery.awaiting(self._marks) as awaited:
            if self._is_printed(printed_reply(payload, host_name, part, scope, folder)):
                try:
                    awaited.confirm()
                except Exception as error:
                    report_hook_error("hook", error)
                awaited.locks.close()
                self._hook.sendall(relay.RECORDED)

    def _is_printed(self, reply: str) -> bool:
        try:
            with self._sending:
                self._has_replied = True
                self._hook.sendall(relay.REPLY)
                relay.send(self._hook, reply.encode())
            return self._hook.recv(1) == relay.PRINTED
        except OSError:
            return False
