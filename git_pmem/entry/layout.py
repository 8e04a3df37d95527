"""The files of a layer."""

from collections.abc import Callable
from typing import NamedTuple

from git_pmem.entry.text import find_hidden, one_line
from git_pmem.errors import UnreadableFileError, UsageError

FOLDER = ".ai"
CONFIG = "config"
PAGES = "pages"
IMPORTED = "imported"  # the folder of pages that an import made
LIBRARY = "library"
SHARED = "shared"  # holds other repositories' memories, a folder for each
FIXED_PAGES = ("brief", "handoff", "status", "plan", "design")
SOUL = "SOUL.md"  # in the global layer
LOCAL = ".local"
PENDING = f"{LOCAL}/pending.record"  # a write that is under way, or was cut off
OUR_BLOCK = ("<!-- git pmem: begin -->", "<!-- git pmem: end -->")  # around our part of AGENTS.md
MAX_DEPTH = 32  # of folders
FORMAT = 2  # the newest that this release knows
MAX_FILE_BYTES = 8 * 1024 * 1024

QUOTAS = {
    "project.md": 4000,
    "decisions.md": 6000,
    "tasks.md": 5000,
    "bugs.md": 5000,
    "memory.md": 4000,
}
FILES = tuple(QUOTAS)
FILE_PATHS = tuple(f"{FOLDER}/{name}" for name in FILES)
LIBRARY_PATH = f"{FOLDER}/{LIBRARY}"
MEMORY_NAMES = (*FILES, LIBRARY, CONFIG, PAGES)  # a folder with any of these holds a memory

DEFAULT_FILES = {
    "constraint": "decisions.md",
    "decision": "decisions.md",
    "task": "tasks.md",
    "bug": "bugs.md",
    "fact": "memory.md",
    "history": "memory.md",
}

TEMPLATES = {
    "project.md": "# Project\n\nWhat this project is, and the phase it is in.\n",
    "decisions.md": "# Decisions\n\nStanding constraints, and decisions with their reasons.\n",
    "tasks.md": "# Tasks\n\nWork that outlasts one conversation.\n",
    "bugs.md": "# Bugs\n\nFaults, their causes, and fixes that failed.\n",
    "memory.md": "# Memory\n\nFacts that the code does not show.\n",
}


class Stamps(NamedTuple):
    """For each file, a value that differs whenever its content does."""

    by_name: dict[str, int | str]
    can_be_kept: Callable[[str], bool] = lambda _: True  # not if a change might leave it the same


def memory_file(spelling: str) -> str:
    """The file that `bugs`, `Bugs.md` or `.ai/bugs.md` means; or the library, or a part of it."""
    path = spelling.replace("\\", "/").removeprefix("./").rstrip("/")
    if path.startswith("/") or path[1:3] == ":/":  # as the global layer's files are shown
        _, is_in_library, rest = path.rpartition(f"/{LIBRARY}/")
        name = path.rpartition("/")[2]
        if name in FILES:
            path = name
        elif is_in_library:
            path = f"{LIBRARY}/{rest}"
    if path.lower().startswith(f"{FOLDER}/"):
        path = path[len(FOLDER) + 1 :]
    folder, slash, rest = path.partition("/")
    if folder.lower() == LIBRARY and _is_plain(path):
        return LIBRARY + slash + rest
    name = path.lower().removesuffix(".md") + ".md"
    if name not in FILES:
        choices = ", ".join([*FILES, LIBRARY])
        raise UsageError(f"'{spelling}' is not a memory file", f"use one of {choices}")
    return name


def is_guarded(name: str) -> bool:
    """Whether we read and write this path in a layer."""
    return holds_entries(name) or name in (CONFIG, SOUL) or is_page(name)


def holds_entries(name: str) -> bool:
    return name in FILES or is_library_file(name)


def is_library_file(name: str) -> bool:
    return name.startswith(f"{LIBRARY}/") and name[-3:].lower() == ".md" and _is_plain(name)


def is_page(name: str) -> bool:
    return name.startswith(f"{PAGES}/") and name.endswith(".md") and _is_plain(name)


def reading_order(file: str, line: int) -> tuple[int, str, int]:
    """Return a key that sorts the core first, and then the library by name."""
    return (FILES.index(file) if file in QUOTAS else len(FILES)), file, line


def is_fit_name(name: str) -> bool:
    """Whether a name is one line of visible text, so that it can be shown, linked and reviewed."""
    return name.isprintable() or not (find_hidden(name) or one_line(name) != name)


def _is_plain(name: str) -> bool:
    """Whether a path has no hidden part and stays inside its folder.

    On Windows, `C:x` would leave it.
    """
    parts = name.replace("\\", "/").split("/")
    is_plain = all(part and part[0] != "." and part[1:2] != ":" for part in parts)
    return is_plain and len(parts) <= MAX_DEPTH + 1 and is_fit_name(name)


def too_large_error(size: int) -> UnreadableFileError:
    return UnreadableFileError(
        "too-large",
        f"the file has {size:,} bytes, and none over 8 MiB is read",
        "move the bulk of it elsewhere, or restore it from git",
    )


def symlink_error() -> UnreadableFileError:
    return UnreadableFileError(
        "symlink",
        "the file or its folder is a symlink, and none is followed",
        "replace the link with what it points to",
    )


def not_a_file_error() -> UnreadableFileError:
    return UnreadableFileError("unreadable", "this is not a regular file", "move it out of the way")
