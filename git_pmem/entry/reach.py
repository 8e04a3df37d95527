"""What entries forbid and where, in a form that can be compared before and after a change."""

from collections.abc import Iterable
from typing import NamedTuple

from git_pmem.entry.entry import BAN_LABELS, Entry, label_of
from git_pmem.entry.paths import excluded_paths, is_left_out, tied_paths


class Reach(NamedTuple):
    """One ban in one path."""

    ban: str
    path: str  # `.` for the whole repository
    excluded: frozenset[str]

    def __str__(self) -> str:
        place = "everywhere" if self.path == "." else f"in {self.path}"
        if self.excluded:
            place += f" except {', '.join(sorted(self.excluded))}"
        return f"`{self.ban}` {place}"

    def includes(self, other: "Reach") -> bool:
        if self.ban != other.ban or not self.excluded <= other.excluded:
            return False
        return self.path == other.path or is_left_out(other.path, [self.path])


def bans_of(entry: Entry) -> list[str]:
    return [detail for detail in entry.details if label_of(detail) in BAN_LABELS]


def places_of(entry: Entry) -> list[str]:
    return tied_paths(entry) if entry.values("path") else ["."]


def in_force(entries: Iterable[Entry]) -> list[Reach]:
    reaches = []
    for entry in entries:
        if entry.is_enforced:
            excluded = frozenset(excluded_paths(entry))
            for ban in bans_of(entry):
                reaches += [Reach(ban, path, excluded) for path in places_of(entry)]
    return reaches


def beyond(some: Iterable[Entry], others: Iterable[Entry]) -> list[Reach]:
    """What some entries forbid, and the others cannot be shown to."""
    known = in_force(others)
    return [each for each in in_force(some) if not any(one.includes(each) for one in known)]
