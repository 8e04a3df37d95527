"""Running the user's `pmem.summarizer` on a turn, in a process that no host waits for."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable

from git_pmem.entry.text import clipped, one_line, visible
from git_pmem.errors import PmemError
from git_pmem.extras.notes import load_notes, share_note
from git_pmem.rules.credentials import redact
from git_pmem.store import state
from git_pmem.store.disk import now
from git_pmem.store.settings import NOTE_CHARS, SUMMARIZER, SUMMARIZER_TIMEOUT
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

RUNNING = "PMEM_SUMMARIZING"  # a summarizer may be an agent with our hooks, which then do nothing
MAX_CHARS = 6_000  # of the prompt and of the reply
_FAILURE = "summarizer-failure"
_NOT_FROM_HERE = "NoDefaultCurrentDirectoryInExePath"  # or cmd.exe prefers a clone's programs

if sys.platform == "win32":
    _APART = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW

    def _gather_children() -> Callable[[], object]:
        """Return a function that ends this process and every process that it starts from now on."""
        import ctypes

        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(kernel.GetCurrentProcess()))
        return lambda: kernel.TerminateJobObject(job, 1)

else:
    _APART = 0

    def _gather_children() -> Callable[[], object]:
        return lambda: os.killpg(os.getpid(), signal.SIGKILL)  # we lead the group


def start_summarizer(root: str, session: str, prompt: str, reply: str) -> None:
    """Hand a turn to a new process, which runs this module."""
    with tempfile.TemporaryFile() as turn:  # a pipe would hold us up until it is read
        for note in load_notes(root):
            if note.conversation == session:
                turn.write(f"Earlier note: {note.text}\n\n".encode())
        turn.write(f"User: {prompt}\n\nAgent: {redact(reply)[-MAX_CHARS:]}\n".encode())
        turn.seek(0)
        process = subprocess.Popen(
            [sys.executable, "-X", "utf8", "-P", "-m", __name__, root, session],
            stdin=turn,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {RUNNING: "1", _NOT_FROM_HERE: "1"},
            start_new_session=True,
            creationflags=_APART,
        )
    # A hook exits at once, but a server would be left with a zombie for each turn.
    threading.Thread(target=process.wait, daemon=True).start()


def summarizer_failure(root: str) -> str:
    """Return when and why the summarizer failed, unless it has worked since."""
    return state.load(root, _FAILURE) or ""


def _summarize(workspace: Workspace, session: str) -> None:
    note = one_line(visible(redact(_run_command(workspace)).replace("\r", "")))
    if not note:
        return
    limit = Snapshot(workspace.project).config[NOTE_CHARS]
    try:
        share_note(workspace.project, session, clipped(note, limit))
    except PmemError as error:
        _record_failure(workspace.root, error.message)
    else:
        state.save(workspace.root, _FAILURE, "")


def _run_command(workspace: Workspace) -> str:
    """Return the output of the user's command, or an empty string if it fails.

    If it is late, it is ended together with its children and this process.
    """
    command, seconds = workspace.personal[SUMMARIZER], workspace.personal[SUMMARIZER_TIMEOUT]
    end_all = _gather_children()
    process = subprocess.Popen(command, shell=True, cwd=workspace.root, stdout=subprocess.PIPE)
    try:
        output, _ = process.communicate(timeout=seconds)
    except subprocess.TimeoutExpired:
        _record_failure(workspace.root, f"it took over {seconds} s")
        end_all()
        raise
    if process.returncode:
        _record_failure(workspace.root, f"it exited with status {process.returncode}")
        return ""
    return output.decode(errors="replace")


def _record_failure(root: str, cause: str) -> None:
    state.save(root, _FAILURE, f"at {now()}, {cause}")


if __name__ == "__main__":
    _summarize(Workspace(sys.argv[1]), sys.argv[2])
