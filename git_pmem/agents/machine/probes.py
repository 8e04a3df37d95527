"""Asking installed tools for their versions. Nothing that a repository holds or names is run."""

import os
import re
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from git_pmem.agents.machine.manifests import asked_version, satisfies, wanted_tools
from git_pmem.repo.discovery import common_directory, find_root
from git_pmem.store.clock import today
from git_pmem.store.state.machine import Tool, stamp_of

_SECONDS = 5
_ARGUMENTS = {"go": "version", "java": "-version"}  # the rest take --version
_ENDINGS = (".exe", ".cmd", ".bat") if sys.platform == "win32" else ("",)
# Others, such as NODE_OPTIONS, can make a tool load a repository's code.
_PASSED_ON = """
    HOME USERPROFILE APPDATA LOCALAPPDATA SYSTEMROOT PATHEXT JAVA_HOME RUSTUP_HOME CARGO_HOME
    PYENV_ROOT ASDF_DATA_DIR VOLTA_HOME
""".split()
_NO_DOWNLOADS = {"GOTOOLCHAIN": "local", "COREPACK_ENABLE_NETWORK": "0", "RUSTUP_AUTO_INSTALL": "0"}


def probe(root: str) -> list[Tool]:
    checkouts = [root, os.path.dirname(common_directory(root))] if find_root(root) else [root]

    def is_outside(path: str) -> bool:
        places = (Path(path), Path(path).resolve())
        return os.path.isabs(path) and not any(
            p.is_relative_to(c) for p in places for c in checkouts
        )

    folders = list(filter(is_outside, os.get_exec_path()))
    given = {key: os.environ[key] for key in _PASSED_ON if key in os.environ}
    environment = {k: v for k, v in given.items() if k == "PATHEXT" or is_outside(v)}
    environment |= _NO_DOWNLOADS | {"PATH": os.pathsep.join(folders)}

    def found(name: str) -> Tool:
        paths = (os.path.join(folder, name + ending) for folder in folders for ending in _ENDINGS)
        programs = (p for p in paths if os.path.isfile(p) and os.access(p, os.X_OK))
        path = next(filter(is_outside, programs), "")
        version = path and _version([path, _ARGUMENTS.get(name, "--version")], environment)
        asked = asked_version(root, name)
        differs = asked and version and not satisfies(version, asked)
        return Tool(name, version, path, today(), asked if differs else "", stamp_of(path))

    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(found, wanted_tools(root)))


def _version(command: list[str], environment: dict[str, str]) -> str:
    """Run a program to ask for its version.

    It runs outside the repository, whose files can tell yarn, rustup or go what to start.
    """
    with tempfile.TemporaryFile() as output:  # a pipe would wait for the tool's children too
        try:
            process = subprocess.Popen(
                command,
                cwd=os.path.abspath(os.sep),
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            status = process.wait(_SECONDS)
        except subprocess.TimeoutExpired:
            _end(process)
            return ""
        except OSError:
            return ""
        output.seek(0)
        match = re.search(rb"\d{1,6}(?:\.\d{1,6}){1,3}|(?<=version \")\d{1,3}", output.read(4_000))
    if match and not status:
        return match[0].decode()
    return ""


def _end(process: subprocess.Popen[bytes]) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
