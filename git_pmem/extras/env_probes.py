"""Which tools a repository calls for, and their versions. Nothing of its own is run."""

import operator
import os
import re
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from git_pmem.extras.env import Tool, stamp_of
from git_pmem.git.discover import common_directory, find_root
from git_pmem.git.files import text_on_disk
from git_pmem.store.disk import today

_ALWAYS = ("git",)
_TOOLS = {
    "pyproject.toml setup.py requirements.txt Pipfile .python-version": "python3 python pip uv",
    "poetry.lock": "poetry",
    "package.json .nvmrc .node-version": "node npm",
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock bun.lockb": "bun",
    "deno.json": "deno",
    "go.mod": "go",
    "Cargo.toml rust-toolchain.toml": "rustc cargo",
    "Gemfile .ruby-version": "ruby bundle",
    "pom.xml": "java mvn",
    "build.gradle build.gradle.kts": "java gradle",
    "composer.json": "php composer",
    "global.json": "dotnet",
    "Makefile": "make",
    "CMakeLists.txt": "cmake cc",
    "Dockerfile compose.yaml docker-compose.yml": "docker",
    ".pre-commit-config.yaml": "pre-commit",
}
_RANGE = r"v?([\d<>=^~!][\d.<>=^~!|,x* ]{0,39})"
# The tools, the file, and what stands before the version. An exact pin comes before a range.
_ASKED = (
    ("python3 python", ".python-version", r"\A\s*"),
    ("python3 python", "pyproject.toml", r"""^requires-python *= *["']"""),
    ("node", ".nvmrc", r"\A\s*"),
    ("node", ".node-version", r"\A\s*"),
    ("node npm pnpm yarn bun", "package.json", r'"engines"\s*:[^}]{0,400}?"NAME"\s*:\s*"'),
    ("npm pnpm yarn bun", "package.json", r'"packageManager"\s*:\s*"NAME@'),
    ("go", "go.mod", r"^go +"),
    ("rustc", "rust-toolchain.toml", r'^channel *= *"'),
    ("rustc", "Cargo.toml", r'^rust-version *= *"'),
    ("ruby", ".ruby-version", r"\A\s*(?:ruby-)?"),
    ("php", "composer.json", r'"php"\s*:\s*"'),
)
_GIVE_A_MINIMUM = ("go.mod", "Cargo.toml")
_COMPARISONS = {
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
    "!=": operator.ne,
}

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
    """Find each tool that the repository calls for, and ask it for its version."""
    checkouts = [root]
    if find_root(root):
        checkouts.append(os.path.dirname(common_directory(root)))
    folders = [folder for folder in os.get_exec_path() if _is_outside(folder, checkouts)]
    environment = _NO_DOWNLOADS | {"PATH": os.pathsep.join(folders)}
    for key in _PASSED_ON:
        if key in os.environ and (key == "PATHEXT" or _is_outside(os.environ[key], checkouts)):
            environment[key] = os.environ[key]

    def found(name: str) -> Tool:
        path = _find_program(name, folders, checkouts)
        version = path and _version([path, _ARGUMENTS.get(name, "--version")], environment)
        asked = asked_version(root, name)
        differs = asked and version and not satisfies(version, asked)
        return Tool(name, version, path, today(), asked if differs else "", stamp_of(path))

    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(found, _wanted_tools(root)))


def asked_version(root: str, name: str) -> str:
    """Return the version or range of a tool that the repository's manifests ask for."""
    for tools, file, before in _ASKED:
        if name not in tools.split():
            continue
        text = (text_on_disk(root, file) or "").removeprefix("\ufeff")
        match = re.search(before.replace("NAME", name) + _RANGE, text[:200_000], re.MULTILINE)
        if match:
            sign = ">=" if file in _GIVE_A_MINIMUM else ""
            return sign + match[1].strip()
    return ""


def satisfies(version: str, asked: str) -> bool:
    """Whether a version is in the range that a manifest asks for.

    For the ranges of pip, npm and Composer, which differ only at their edges.
    """
    for choice in re.split(r"\|+", asked):
        clauses = re.findall(r"([<>=^~!]*) *(\d+(?:\.\d+)*)(?:\.[x*])*", choice)
        if all(_meets(_numbers(version), sign, wanted) for sign, wanted in clauses):
            return True
    return False


def _meets(have: list[int], sign: str, version: str) -> bool:
    want = _numbers(version)
    have = (have + [0] * len(want))[: len(want)]
    if sign in _COMPARISONS:
        return bool(_COMPARISONS[sign](have, want))
    fixed = {"^": 1 if want[0] else 2, "~": 2, "~=": len(want) - 1}.get(sign, len(want))
    return have[:fixed] == want[:fixed] and have >= want


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def _wanted_tools(root: str) -> list[str]:
    names = []
    for files, tools in _TOOLS.items():
        if any(Path(root, file).is_file() for file in files.split()):
            names += tools.split()
    return list(dict.fromkeys([*names, *_ALWAYS]))


def _find_program(name: str, folders: list[str], checkouts: list[str]) -> str:
    for folder in folders:
        for ending in _ENDINGS:
            path = os.path.join(folder, name + ending)
            if os.path.isfile(path) and os.access(path, os.X_OK) and _is_outside(path, checkouts):
                return path
    return ""


def _is_outside(path: str, checkouts: list[str]) -> bool:
    """Whether a path is absolute, and neither in a checkout nor a link into one."""
    for checkout in checkouts:
        if Path(path).is_relative_to(checkout) or Path(path).resolve().is_relative_to(checkout):
            return False
    return os.path.isabs(path)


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
