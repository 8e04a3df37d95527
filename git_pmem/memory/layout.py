"""The files of a layer."""

from git_pmem.errors import UnreadableFileError, UsageError

FOLDER = ".ai"
CONFIG = "config"
PAGES = "pages"
FIXED_PAGES = ("brief", "handoff", "status", "plan", "design")
SOUL = "SOUL.md"  # in the global layer
LOCAL = ".local"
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


def memory_file(spelling: str) -> str:
    """The file that `bugs`, `Bugs.md` or `.ai/bugs.md` means."""
    name = spelling.replace("\\", "/").lower().removeprefix("./").removeprefix(f"{FOLDER}/")
    name = name.removesuffix(".md") + ".md"
    if name not in FILES:
        raise UsageError(f"'{spelling}' is not a memory file", f"use one of {', '.join(FILES)}")
    return name


def is_guarded(name: str) -> bool:
    """Whether we read and write this path in a layer. Other files are none of our business."""
    return name in FILES or name in (CONFIG, SOUL) or is_page(name)


def is_page(name: str) -> bool:
    folder, *parts = name.replace("\\", "/").split("/")
    # On Windows, `C:x` would leave the folder.
    is_plain = all(part and part[0] != "." and part[1:2] != ":" for part in parts)
    return folder == PAGES and name.endswith(".md") and is_plain and "\0" not in name


def too_large(size: int) -> UnreadableFileError:
    return UnreadableFileError(
        "too-large",
        f"the file has {size:,} bytes, and none over 8 MiB is read",
        "move the bulk of it elsewhere, or restore it from git",
    )


def through_symlink() -> UnreadableFileError:
    return UnreadableFileError(
        "symlink",
        "the file or its folder is a symlink, and none is followed",
        "replace the link with what it points to",
    )


def not_a_file() -> UnreadableFileError:
    return UnreadableFileError("unreadable", "this is not a regular file", "move it out of the way")
