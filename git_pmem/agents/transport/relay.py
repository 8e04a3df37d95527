"""The hook's first try: hand the event to a running MCP server, whose side is `listener.py`.

Each import here delays every event, so there are only those that cost next to nothing.

The hook sends one message. The server sends `WORKING` now and then, and at last `REPLY` and a
message, or else hangs up. The hook prints the reply and sends `PRINTED`. Only then does the server
record what was told, so at any earlier moment the hook can give up and answer by itself. Without a
last `RECORDED` from the server, the hook does the recording.
"""

import _socket
import os
import select
import sys
import time

from git_pmem import __version__

WORKING, REPLY, PRINTED, RECORDED = b".", b"=", b"p", b"r"
MAX_EVENT_BYTES = 16 * 1024 * 1024
SILENCE_SECONDS = 0.5  # after which the other side counts as hung
# What hosts tell only their hooks about an event, in variables. These go with the event.
HOST_MARKS = ("CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_CODE_ENTRYPOINT", "COPILOT_CLI")

_WORK_SECONDS = 3.5  # which leaves the hook its own 5, of the 10 that hosts wait
_LENGTH_BYTES = 4
_PLACES = ("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "DSH_HOME", "COPILOT_HOME")
# Git's variables for terminals, remotes and new commits. Hosts set some for their hooks alone.
_IDLE_GIT_VARIABLES = (
    *("GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GIT_PAGER", "GIT_TERMINAL_PROMPT", "GIT_ASKPASS"),
    *("GIT_SSH", "GIT_SSL", "GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_PREFIX", "GIT_EXEC_PATH"),
)
# Taken on loading, so that a server keeps that of the program it runs, through an upgrade.
_INSTALLATION = __version__, sys.hexversion, __file__, os.stat(__file__).st_ctime_ns


class Relay:
    """One try, and what it leaves for a hook that must then answer by itself."""

    def __init__(self, arguments: list[str]) -> None:
        words = []
        for argument in arguments:
            words += argument.split("=")
        self.options = dict(zip(words[::2], words[1::2], strict=False))
        self.received = b""  # from stdin
        self.printed: bytes | None = None  # a server's reply
        self.hung_server = ""  # its process id

    def is_answered(self) -> bool:
        if not hasattr(_socket, "AF_UNIX") or not expects_event():
            return False
        try:
            with SocketFolder() as folder:
                names = folder.servers_for(os.getcwd())
                if not names or not self._read_event():
                    return False
                fields = [circumstances(), os.getcwd()]
                for option in ("--host", "--part", "--scope"):
                    fields.append(self.options.get(option, ""))
                for mark in HOST_MARKS:
                    fields.append(os.environ.get(mark, ""))
                request = os.fsencode("\0".join(fields)) + b"\0" + self.received
                for name in names:
                    if self._ask(folder, name, request):
                        return True
                    if self.hung_server or self.printed is not None:
                        break
        except OSError:
            pass
        return False

    def _read_event(self) -> bool:
        """Read until the event seems whole, since not every host closes stdin.

        If it only seems so, the server cannot parse it and hangs up.
        """
        chunks = [b""]
        for _ in range(MAX_EVENT_BYTES // 65536):
            if not select.select([0], [], [], SILENCE_SECONDS)[0]:
                break
            chunks.append(os.read(0, 65536))
            if not chunks[-1] or chunks[-1].rstrip().endswith(b"}"):
                break
        self.received = b"".join(chunks)
        return self.received.rstrip().endswith(b"}")

    def _ask(self, folder: "SocketFolder", name: str, request: bytes) -> bool:
        server = _socket.socket(_socket.AF_UNIX)
        try:
            folder.connect(server, name)
            send(server, request)
            reply = _reply_of(server)
            if reply is None:
                return False
            self.printed = reply
            sys.stdout.buffer.write(reply)
            sys.stdout.buffer.flush()
            server.sendall(PRINTED)
            return server.recv(1) == RECORDED
        except TimeoutError:
            folder.remove(name)  # so that no other event waits; it listens anew if it recovers
            self.hung_server = name.partition("-")[2]
        except OSError:
            pass
        finally:
            server.close()
        return False


def expects_event() -> bool:
    return "PMEM_SUMMARIZING" not in os.environ and sys.stdin is not None and not sys.stdin.isatty()


def _reply_of(server: _socket.socket) -> bytes | None:
    deadline = time.monotonic() + _WORK_SECONDS
    while (sign := server.recv(1)) == WORKING:
        if time.monotonic() > deadline:
            raise TimeoutError
    return receive(server) if sign == REPLY else None


def circumstances() -> str:
    """All that an answer depends on, besides the event and the files. Both sides must agree."""
    variables = []
    for name in sorted(os.environ):
        is_for_git = name.startswith("GIT_") and not name.startswith(_IDLE_GIT_VARIABLES)
        is_for_us = name in _PLACES or name.startswith("PMEM_")
        if is_for_git or (is_for_us and os.environ[name]):  # to us, empty is unset
            variables.append((name, os.environ[name]))
    top = os.stat(os.sep)  # differs in a container that shares the home folder
    return ascii((_INSTALLATION, top.st_dev, top.st_ino, _git_file(), variables))


def _git_file() -> int:
    """Which git is on PATH, which is all that PATH decides."""
    for folder in os.environ.get("PATH", os.defpath).split(os.pathsep):
        if folder == os.environ.get("GIT_EXEC_PATH"):  # added by the git that started us
            continue
        path = os.path.join(folder, "git")
        if os.path.isabs(path) and os.path.isfile(path) and os.access(path, os.X_OK):
            return os.stat(path).st_ino
    return 0


class SocketFolder:
    """The user's sockets, each named after the folder that it serves and its server's process."""

    def __init__(self) -> None:
        self.path = self.place()
        self._descriptor = os.open(self.path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        status = os.fstat(self._descriptor)
        if status.st_uid != os.geteuid() or status.st_mode & 0o077:
            os.close(self._descriptor)
            raise PermissionError(f"others can enter {self.path}")

    def __enter__(self) -> "SocketFolder":
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._descriptor)

    @staticmethod
    def place() -> str:
        """In `state_home`, whose module is slower to load."""
        base = os.environ.get("XDG_STATE_HOME") or os.path.join(".local", "state")
        return os.path.join(os.path.expanduser("~"), base, "git-pmem", "sockets")

    @staticmethod
    def prefix(served: str) -> str:
        return f"{os.stat(served).st_ino:x}-"

    def names(self) -> list[str]:
        return sorted(os.listdir(self._descriptor))

    def servers_for(self, folder: str) -> list[str]:
        """Those of this folder and the ones above. Another project's may not see these files."""
        names, found = self.names(), []
        while names:
            prefix = self.prefix(folder)
            found += [name for name in names if name.startswith(prefix)]
            if folder == os.path.dirname(folder):
                break
            folder = os.path.dirname(folder)
        return found

    def address(self, name: str) -> str:
        if os.path.isdir(opened := f"/proc/self/fd/{self._descriptor}"):
            return f"{opened}/{name}"  # short, and surely the folder that was checked
        return os.path.join(self.path, name)  # if this is too long, there is no socket

    def connect(self, client: _socket.socket, name: str) -> None:
        client.settimeout(SILENCE_SECONDS)
        try:
            client.connect(self.address(name))
        except ConnectionRefusedError:  # its server was killed
            self.remove(name)
            raise
        check_peer(client)

    def remove(self, name: str) -> None:
        try:  # noqa: SIM105, as `contextlib` is slow to load
            os.unlink(name, dir_fd=self._descriptor)
        except OSError:
            pass


def check_peer(connection: _socket.socket) -> None:
    if sys.platform == "linux":
        credentials = connection.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)
        if int.from_bytes(credentials[4:8], sys.byteorder) != os.geteuid():  # after the process id
            raise PermissionError("the other side is another user's")


def send(connection: _socket.socket, message: bytes) -> None:
    connection.sendall(len(message).to_bytes(_LENGTH_BYTES) + message)


def receive(connection: _socket.socket) -> bytes:
    length = int.from_bytes(_exactly(connection, _LENGTH_BYTES))
    if length > 2 * MAX_EVENT_BYTES:
        raise ConnectionError("the message is too long")
    return _exactly(connection, length)


def _exactly(connection: _socket.socket, length: int) -> bytes:
    received = bytearray()
    while len(received) < length:
        if not (chunk := connection.recv(length - len(received))):
            raise ConnectionError("the message is cut off")
        received += chunk
    return bytes(received)
