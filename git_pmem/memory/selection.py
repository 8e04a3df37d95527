"""Choosing entries by their fields."""

from typing import NamedTuple

from git_pmem.memory.collection import Located


class Selection(NamedTuple):
    """Every criterion that is given must match; within one, any of its values."""

    ids: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    statuses: tuple[str, ...] = ()
    file: str | None = None
    query: str | None = None
    date: str | None = None
    before: str | None = None

    def matches(self, located: Located) -> bool:
        entry = located.entry
        return (
            (not self.ids or entry.id in self.ids)
            and (not self.kinds or entry.kind in self.kinds)
            and (not self.statuses or entry.status in self.statuses)
            and self.file in (None, located.file)
            and self.date in (None, entry.date)
            and (self.before is None or entry.date < self.before)
            and (
                self.query is None
                or self.query.casefold()
                in "\n".join([entry.id, entry.conclusion, *entry.details]).casefold()
            )
        )
