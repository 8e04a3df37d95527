"""The library's index: batches saved outside the working tree, each with its files' stamps.

A saved batch is never changed. Where a file's stamp differs, its rows are passed over and the file
is read instead, so an index that is old, partial or gone gives the same answers. Once enough files
are read that way, they are saved as a new batch.
"""

import marshal
import os
import time
from collections.abc import Callable, Set
from contextlib import suppress
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

from git_pmem import progress
from git_pmem.memory.layout import LIBRARY, is_library_file
from git_pmem.memory.syntax.document import Document
from git_pmem.memory.text import checksum
from git_pmem.store.catalogue.batch import Batch
from git_pmem.store.folder import Folder, Source
from git_pmem.store.stamps import Stamp
from git_pmem.store.state import cache
from git_pmem.store.state.places import checkout_cache

WORTH_SAVING = 8  # files
_BATCH_FILES = 2_000  # so that a first run that is cut off has still made progress
_SUFFIX = ".batch"

# The files among these that can be read, parsed.
Reader = Callable[[list[str]], dict[str, Document]]
_Loaded = tuple[str, list[str], list[Stamp], Batch]


class Saved(NamedTuple):
    batch: Batch
    names: list[str]
    outdated: Set[str]
    path: str

    @property
    def current(self) -> int:
        return len(self.names) - len(self.outdated)


class Index:
    def __init__(self, folder: Folder, source: Source, read: Reader) -> None:
        self._read = read
        self._is_searched = source is folder  # commits are never ranked
        self._directory = checkout_cache(folder.path, "disk" if self._is_searched else "git")
        loaded = self._load()  # first, since the stamps may still be on their way
        self.stamps, self._can_be_kept = source.stamps(LIBRARY)

        unclaimed = dict(self.stamps)
        self.saved = [self._claim(unclaimed, *each) for each in loaded]
        self.unindexed = sorted(filter(is_library_file, unclaimed))  # the files to read
        self.foreign_files = sorted(
            unclaimed.keys() - self.unindexed
        )  # and those that are not ours
        self.is_partial = False  # whether a hook ran out of time, and left files unread
        self._renew()

    def _load(self) -> list[_Loaded]:
        """Load the saved batches.

        The largest come first, since two runs at once can each save the same files.
        """
        loaded: list[_Loaded] = []
        with suppress(OSError):
            for name in sorted(os.listdir(self._directory)):
                path = os.path.join(self._directory, name)
                if name.endswith(_SUFFIX) and (batch := _batch_at(path)):
                    loaded.append(batch)
                elif name.endswith(_SUFFIX):
                    cache.discard(path)
        return sorted(loaded, key=lambda each: -len(each[1]))

    @staticmethod
    def _claim(
        unclaimed: dict[str, Stamp],
        path: str,
        names: list[str],
        stamps: list[Stamp],
        batch: Batch,
    ) -> Saved:
        now, outdated = list(map(unclaimed.pop, names, repeat(None))), set()
        if now != stamps:
            for name, old, new in zip(names, stamps, now, strict=True):
                if old != new:
                    outdated.add(name)
                    if new is not None:
                        unclaimed[name] = new
        return Saved(batch, names, outdated, path)

    def _renew(self) -> None:
        if len(self.unindexed) < WORTH_SAVING:
            return
        names = list(filter(self._can_be_kept, self.unindexed))
        if len(names) < WORTH_SAVING or not self._prepare_directory():
            return
        # Small batches are taken in as they are outgrown, which keeps their number logarithmic.
        for saved in sorted(self.saved, key=lambda saved: saved.current):
            is_outgrown = saved.current <= len(names) <= _BATCH_FILES - saved.current
            if is_outgrown or saved.current < len(saved.outdated):
                names += [name for name in saved.names if name not in saved.outdated]
                self.saved.remove(saved)
                cache.discard(saved.path)
        unindexed = {*self.unindexed, *names}
        names.sort()
        start = 0
        with progress.doing(lambda: f"indexing the library: {start:,} of {len(names):,}"):
            while start < len(names) and not self.is_partial:
                began = time.monotonic()
                unindexed.difference_update(self._save(names[start : start + _BATCH_FILES]))
                start += _BATCH_FILES
                next_would_end = 2 * time.monotonic() - began
                is_late = next_would_end > progress.deadline.get(next_would_end)
                self.is_partial = is_late and start < len(names)
        self.unindexed = sorted(unindexed.difference(names[start:]))

    def _save(self, names: list[str]) -> list[str]:
        documents = self._read(names)
        names, stamps = list(documents), [self.stamps[name] for name in documents]
        if names:
            packed: cache.Parts = Batch(documents).pack(with_terms=self._is_searched)
            path = os.path.join(self._directory, f"{checksum(repr(stamps)):08x}{_SUFFIX}")
            cache.save(path, {**packed, "stamps": marshal.dumps((names, stamps))})
            packed = cache.load(path) or packed  # mapped, it takes no memory until it is used
            self.saved.append(Saved(Batch({}, packed), names, frozenset(), path))
        return names

    def _prepare_directory(self) -> bool:
        with suppress(OSError):
            cache.make_folder(self._directory)
        return os.access(self._directory, os.W_OK)


def _batch_at(path: str) -> _Loaded | None:
    with suppress(OSError):
        status = os.stat(path)
        return _unpacked(path, (status.st_ino, status.st_size, status.st_ctime_ns))
    return None


@lru_cache(32)  # a server asks again at every request
def _unpacked(path: str, _version: object) -> _Loaded | None:
    if not (packed := cache.load(path)):
        return None
    names, stamps = marshal.loads(packed["stamps"])
    return path, names, stamps, Batch({}, packed)
