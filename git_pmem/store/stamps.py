"""Noticing changed files as git's index does, from `stat` alone.

In a large library this is most of what a prompt costs. So a child process can do it while we are
still starting up, which is why this module imports next to nothing.
"""

import marshal
import os
import sys
import time
from operator import attrgetter

from git_pmem.git.run import is_link

Stamp = int | str  # differs whenever a file's content does

# A second change within one tick of the file system's clock can leave the same times.
_TICK_NS, _COARSE_TICK_NS = 50_000_000, 2_500_000_000
_MAX_DEPTH = 32  # as in `layout`, which is slower to load
_USEFUL_FOR_NS = 1_000_000_000
_COMPARED = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size", "st_ino")

_begun: dict[tuple[str, str], tuple[int, int, int, str]] = {}  # child, pipe, time and witness


def take_stamps(root: str, folder: str) -> tuple[dict[str, Stamp], int]:
    """Return the stamps of the files below `folder`, which is no symlink, and
    when they were taken.
    """
    if begun := _begun.pop((root, folder), None):
        child, pipe, started, witness = begun
        with open(pipe, "rb") as file:
            content = file.read()
        is_fresh = time.time_ns() - started < _USEFUL_FOR_NS and is_older(witness, started)
        if os.waitpid(child, 0)[1] == 0 and is_fresh:
            return marshal.loads(content), started
    started = time.time_ns()
    return _scan(root, folder), started


def begin_stamps(root: str, folder: str, witness: str) -> None:
    """Start taking the stamps in a child process.

    Call before any thread starts. The result is not used if `witness` changes meanwhile.
    """
    path = os.path.join(root, folder)
    if sys.platform == "win32" or os.path.realpath(path) != path or not os.path.isdir(path):
        return
    started, (reader, writer) = time.time_ns(), os.pipe()
    try:
        child = os.fork()
    except OSError:
        os.close(reader)
    else:
        if not child:
            _report(root, folder, writer)
        _begun[root, folder] = child, reader, started, os.path.join(root, witness)
    os.close(writer)


def is_older(path: str, moment: int) -> bool:
    """Whether the last change, if any, was so long before `moment` that a later one would show."""
    try:
        status = os.lstat(path)
    except OSError:
        return True
    tick = _TICK_NS if status.st_ctime_ns % 1_000_000_000 else _COARSE_TICK_NS
    racy = range(moment - tick, time.time_ns() + tick)
    return status.st_ctime_ns not in racy and status.st_mtime_ns not in racy


def _report(root: str, folder: str, pipe: int) -> None:
    try:
        os.closerange(0, pipe)  # or a host would wait for this process too
        with open(pipe, "wb") as file:
            file.write(marshal.dumps(_scan(root, folder), 2))  # the quickest version
        os._exit(0)
    finally:
        os._exit(1)


def _scan(root: str, folder: str) -> dict[str, Stamp]:
    stamps: dict[str, Stamp] = {}
    prefixes = [f"{folder}/"]
    while prefixes:
        prefix = prefixes.pop()
        try:
            files, folders = _listing(os.path.join(root, prefix), prefix)
        except FileNotFoundError:  # something went just now
            if os.path.isdir(os.path.join(root, prefix)):
                prefixes.append(prefix)
        else:
            stamps.update(files)
            folders = [prefix + name for name in folders if name[0] != "."]
            if prefix.count("/") < _MAX_DEPTH:
                prefixes += [f"{name}/" for name in folders]
            else:
                stamps.update(dict.fromkeys(folders, 0))
    return stamps


def _listing(path: str, prefix: str) -> tuple[dict[str, int], list[str]]:
    """The stamps of a folder's files, by their names after `prefix`, and its folders."""
    stamps, folders = {}, []
    # `stat` is quicker within an open folder than on a whole path. Windows opens no folder.
    opened = None if sys.platform == "win32" else os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    start = path if opened is None else ""
    try:
        with os.scandir(path if opened is None else opened) as children:
            for child in children:
                name = child.name
                if child.is_dir(follow_symlinks=False) and not is_link(path + name):
                    folders.append(name)
                else:
                    stamps[prefix + name] = hash(_COMPARED(os.lstat(start + name, dir_fd=opened)))
    finally:
        if opened is not None:
            os.close(opened)
    return stamps, folders
