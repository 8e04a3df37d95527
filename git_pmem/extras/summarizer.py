"""Running the user's `pmem.summarizer` on a turn, in a process that no host waits for."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial

from git_pmem.entry.text import clipped, one_line, visible
from git_pmem.errors import PmemError
from git_pmem.extras.notes import load_notes, record_summarizer_failure, share_note
from git_pmem.rules.credentials import redact
from git_pmem.store.settings import NOTE_CHARS, SUMMARIZER, SUMMARIZER_TIMEOUT
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

RUNNING = "PMEM_SUMMARIZING"  # a summarizer may be an agent with our hooks, which then do nothing
MAX_CHARS = 6_000  # of the prompt and of the reply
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
    with tempfile.TemporaryFile() as turn:  # a pipe would hold us up until it is read
        for note in (note for note in load_notes(root) if note.conversation == session):
            turn.write(f"Earlier note: {note.text}\n\n".encode())
        turn.write(f"User: {prompt}\n\nAgent: {redact(reply)[-MAX_CHARS:]}\n".encode())
        turn.seek(0)
        subprocess.Popen(
            [sys.executable, "-X", "utf8", "-P", "-m", __name__, root, session],
            stdin=turn,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {RUNNING: "1", _NOT_FROM_HERE: "1"},
            start_new_session=True,
            creationflags=_APART,
        )


def output_within(
    seconds: float, command: str, folder: str, on_failure: Callable[[str], object]
) -> str:
    """Run a command and return its output, or an empty string if it fails.

    If it is late, it is ended together with its children and this process.
    """
    end_all = _gather_children()
    process = subprocess.Popen(command, shell=True, cwd=folder, stdout=subprocess.PIPE)
    try:
        output, _ = process.communicate(timeout=seconds)
    except subprocess.TimeoutExpired:
        on_failure(f"it took over {seconds} s")
        end_all()
        raise
    if process.returncode:
        on_failure(f"it exited with status {process.returncode}")
        return ""
    return output.decode(errors="replace")


def _summarize(workspace: Workspace, session: str) -> None:
    settings = workspace.personal
    record = partial(record_summarizer_failure, workspace.root)
    output = output_within(
        settings[SUMMARIZER_TIMEOUT], settings[SUMMARIZER], workspace.root, record
    )
    note = one_line(visible(redact(output).replace("\r", "")))
    limit = Snapshot(workspace.project).config[NOTE_CHARS]
    if note:
        try:
            share_note(workspace.project, session, clipped(note, limit))
        except PmemError as error:
            record(error.message)
        else:
            record("")


if __name__ == "__main__":
    _summarize(Workspace(sys.argv[1]), sys.argv[2])
