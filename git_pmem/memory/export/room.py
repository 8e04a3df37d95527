"""Which rules fit, where a host loads for a file all those that match it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from git_pmem.memory.paths import FileSet


class Candidate(NamedTuple):
    globs: tuple[str, ...]  # with none, it is always loaded
    short: int  # its size without its details
    whole: int


def fitting(candidates: Sequence[Candidate], files: FileSet, limit: int) -> dict[int, bool]:
    """By index, those that fit and whether whole. Every rule's line comes before any details."""
    if sum(each.whole for each in candidates) <= limit:
        return dict.fromkeys(range(len(candidates)), True)
    loads = _Loads({glob for each in candidates for glob in each.globs}, files, limit)
    kept = [n for n, each in enumerate(candidates) if loads.add(each.globs, each.short)]
    return {
        n: loads.add(candidates[n].globs, candidates[n].whole - candidates[n].short) for n in kept
    }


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
        groups = {group for glob in globs for group in self._groups[glob]}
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
