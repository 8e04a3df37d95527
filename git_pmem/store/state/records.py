"""What the code was like when this user wrote an entry.

The code may change again before a commit has the entry, so this cannot be found out later. That
makes it a record, which stays when the cache is deleted.
"""

import json
import os
from contextlib import suppress
from typing import NamedTuple

from git_pmem.memory.citations import CitedLines
from git_pmem.memory.text import checksum
from git_pmem.store.state import cache
from git_pmem.store.state.places import make_private_directory, repository_state

_KEPT_DAYS, _KEPT_ENTRIES, _KEPT_FOR_AN_ENTRY = 365, 20_000, 100


class WriteRecord(NamedTuple):
    citation: str  # empty for the conclusion
    grounds: list[str]  # the entry's evidence, or else its conclusion
    conclusion: str
    lines: CitedLines | None  # None for a folder, or a file that could not be read
    checkout: str
    head: str  # the commit that was checked out, if any
    time: float


class WriteRecords:
    """The records of one layer's writes."""

    def __init__(self, root: str, layer: str) -> None:
        self._folder = os.path.join(repository_state(root), "records")
        self._layer = layer

    def of(self, entry_id: str) -> list[WriteRecord]:
        """Return an entry's records, the oldest first."""
        with suppress(OSError, ValueError, TypeError, KeyError), open(self._path(entry_id)) as file:
            records = (WriteRecord(*fields) for fields in json.load(file)[entry_id])
            return [each._replace(lines=each.lines and CitedLines(*each.lines)) for each in records]
        return []

    def add(self, entry_id: str, new: list[WriteRecord]) -> None:
        records = [*self.of(entry_id), *new][-max(_KEPT_FOR_AN_ENTRY, len(new)) :]
        path = self._path(entry_id)
        with suppress(OSError):  # then git's history serves, once there is a commit
            make_private_directory(self._folder)
            with open(f"{path}.tmp", "w") as file:
                json.dump({entry_id: records}, file)
            os.replace(f"{path}.tmp", path)
        if path.endswith("00"):  # now and then
            for old in cache.expired(self._folder, days=_KEPT_DAYS, at_most=_KEPT_ENTRIES):
                cache.discard(old)

    def _path(self, entry_id: str) -> str:
        return os.path.join(self._folder, f"{self._layer}-{checksum(entry_id):08x}")
