"""The globs of exported rules, and how many rules fit among those loaded for one file.

Hosts agree on `*` and `**` in a glob that starts at the root. They differ on braces, classes, `?`,
commas, quotes and `!`, so those are spelled out or widened: a glob may match more than its entry
covers, and never less.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from git_pmem.entry.paths import (
    FileSet,
    alternatives,
    choice_start,
    fixed_part,
    is_glob,
    readings,
)

_MAX_GLOBS = 50
_ALL = "**"
_UNSAFE = r"\[.*\]|[^\w.+=~$%*-]"


class Candidate(NamedTuple):
    globs: tuple[str, ...]  # with none, it is always loaded
    short: int  # its size without its details
    whole: int


def globs_for(paths: Iterable[str], files: FileSet) -> tuple[str, ...]:
    """Return the globs that an exported rule applies to.

    Empty for a rule that holds everywhere. `files` tells a folder from a file.
    """
    found: list[str] = []
    for path in paths:
        for pattern in _spelled_out(path, files):
            found += _globs(pattern, files)
    globs = dict.fromkeys(found)
    if len(globs) > _MAX_GLOBS:
        globs = dict.fromkeys(map(_top_folder, globs))
    if _ALL in globs or len(globs) > _MAX_GLOBS:
        return ()
    return tuple(globs)


def floating(glob: str) -> str:
    """What it means in .gitignore, where a lone name matches at any depth."""
    if "/" in glob.removesuffix("/**"):
        return glob
    return f"**/{glob}"


def fitting(candidates: Sequence[Candidate], files: FileSet, limit: int) -> dict[int, bool]:
    """By index, those that fit and whether whole. Every rule's line comes before any details."""
    if sum(each.whole for each in candidates) <= limit:
        return dict.fromkeys(range(len(candidates)), True)
    globs: set[str] = set()
    for candidate in candidates:
        globs.update(candidate.globs)
    loads = _Loads(globs, files, limit)
    kept = {}
    for index, candidate in enumerate(candidates):
        if loads.add(candidate.globs, candidate.short):
            kept[index] = False
    for index in kept:
        candidate = candidates[index]
        kept[index] = loads.add(candidate.globs, candidate.whole - candidate.short)
    return kept


def _spelled_out(path: str, files: FileSet) -> list[str]:
    if choice_start(path) is None:
        return [path]
    if alternatives(path) == (path,):  # too many to list
        return [f"{fixed_part(path)}/**".removeprefix("./")]
    *spelled, literal = readings(path)
    if any("{" in file for file in files.covered_by(path)):
        spelled.append(literal)
    return spelled


def _globs(pattern: str, files: FileSet) -> Iterator[str]:
    if pattern == "." or not pattern.strip("*"):
        yield _ALL
        return
    is_wild = is_glob(pattern)
    if is_wild and "/" not in pattern:
        pattern = f"**/{pattern}"
    glob = "/".join(map(_portable, pattern.split("/")))
    folder, _, name = pattern.rpartition("/")
    if folder and not name.strip("*"):
        above = glob.rpartition("/")[0]
        if name == _ALL and (is_glob(folder) or next(files.covered_by(folder), "") == folder):
            yield above  # our `**` may stand for nothing, at the end too
        yield f"{above}/**".replace("**/**", _ALL)
        return
    # Our patterns cover all that is below a match. A host's must say so.
    has_folder = files.has(f"{pattern}/*")
    if is_wild or not has_folder:
        yield glob
    may_be_folder = "." not in name[1:] and (is_wild or not files.has(pattern))
    if has_folder or may_be_folder:
        yield f"{glob}/**"


def _portable(part: str) -> str:
    if part == _ALL:
        return part
    return re.sub(r"\*+", "*", re.sub(_UNSAFE, "*", part))


def _top_folder(glob: str) -> str:
    top, is_nested, _ = glob.partition("/")
    if not is_nested or top == _ALL:
        return _ALL
    return f"{top}/**"


class _Loads:
    """How much is loaded for each group of files that the same globs match."""

    def __init__(self, globs: set[str], files: FileSet, limit: int) -> None:
        self._groups = _groups(globs, files)
        self._limit = limit
        self._always = 0
        self._scoped: dict[int, int] = {}
        self._heaviest = 0

    def add(self, globs: tuple[str, ...], size: int) -> bool:
        """Count a rule against the files of these globs, unless that would take one over the limit.

        Return whether it was counted.
        """
        if not globs:
            fits = self._always + self._heaviest + size <= self._limit
            if fits:
                self._always += size
            return fits
        groups: set[int] = set()
        for glob in globs:
            groups |= self._groups[glob]
        heaviest = max(self._scoped.get(group, 0) for group in groups) + size
        if self._always + heaviest > self._limit:
            return False
        for group in groups:
            self._scoped[group] = self._scoped.get(group, 0) + size
        self._heaviest = max(self._heaviest, heaviest)
        return True


def _groups(globs: Iterable[str], files: FileSet) -> dict[str, set[int]]:
    """Group the files by the globs that match them.

    Each glob also stands for a file that is yet to be made, so none has no group.
    """
    ordered = sorted(globs)
    future = FileSet(ordered)
    matching: dict[str, list[str]] = {}
    for glob in ordered:
        for file in {glob, *files.covered_by(glob), *future.covered_by(glob)}:
            matching.setdefault(file, []).append(glob)
    groups: dict[str, set[int]] = {glob: set() for glob in ordered}
    for number, together in enumerate(set(map(tuple, matching.values()))):
        for glob in together:
            groups[glob].add(number)
    return groups
