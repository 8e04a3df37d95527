"""What the project's own files hold, now and in a commit."""

import os
from collections import Counter
from collections.abc import Collection
from contextlib import suppress

from git_pmem.memory.layout import FOLDER, MAX_FILE_BYTES
from git_pmem.repo.discovery import git_directory
from git_pmem.repo.program import Git, decode, records

# These speak of code, and go on naming what is gone from it.
_NOT_CODE = (".md", ".mdx", ".rst", ".jsonl")
_CODE = ("--", f":(exclude){FOLDER}", *(f":(exclude)*{ending}" for ending in _NOT_CODE))
_GREP = ("grep", "-I", "-F", "-w", "--no-color", "--no-line-number")


def is_code(path: str) -> bool:
    return not path.endswith(_NOT_CODE) and not path.startswith(f"{FOLDER}/")


def text_on_disk(root: str, path: str) -> str | None:
    """Never through a symlink, which a clone could aim anywhere."""
    place = os.path.join(root, os.path.normpath(path))
    if not place.startswith(os.path.join(root, "")):  # it names a drive or a server
        return None
    with suppress(OSError):
        is_plain = os.path.realpath(place) == place and os.path.isfile(place)
        if is_plain and os.path.getsize(place) <= MAX_FILE_BYTES:
            with open(place, "rb") as file:
                return decode(file.read())
    return None


def text_in_commit(git: Git, commit: str, path: str) -> str | None:
    status, output = git.run("cat-file", "blob", f"{commit}:{path}", ok=range(129))
    return None if status else decode(output)


def file_with_word(git: Git, word: str) -> str | None:
    """One in the working tree. The search ends at the first."""
    with git.start(*_GREP, "-l", "-z", "--untracked", "-e", word, *_CODE) as search:
        assert search.stdout
        name, is_whole, _ = search.stdout.read(4096).partition(b"\0")
        search.kill()
    return decode(name) if is_whole else None


def words_in_commit(git: Git, commit: str, words: Collection[str]) -> set[str]:
    patterns = "\n".join(words).encode()
    output = git.run(*_GREP, "-h", "-o", "-f", "-", commit, *_CODE, stdin=patterns, ok=range(2))[1]
    return set(decode(output).split())


def renames_since(git: Git, commit: str) -> dict[str, str]:
    """Committed or staged."""
    options = ("--cached", "-z", "--name-status", "-M", "--diff-filter=R")
    fields = records(decode(git.run("diff-index", *options, commit, ok=range(129))[1]))
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def changed_below(git: Git, commit: str, folder: str) -> list[str]:
    options = ("-z", "--name-only", "--no-renames", commit, "--", f":(literal){folder}")
    return records(decode(git.run("diff", *options, ok=range(129))[1]))


def file_names(git: Git) -> Counter[str]:
    """How many tracked files have each."""
    return Counter(path.rpartition("/")[2] for path in records(git.text("ls-files", "-z")))


def index_header(root: str) -> bytes:
    """It holds the number of tracked files, and so tells cheaply that some came or went."""
    with suppress(OSError), open(os.path.join(git_directory(root), "index"), "rb") as file:
        return file.read(12)
    return b""


def index_time(root: str) -> int:
    with suppress(OSError):
        return os.stat(os.path.join(git_directory(root), "index")).st_mtime_ns
    return 0
